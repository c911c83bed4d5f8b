//===- Emit.h - Prints a plan -----------------------------------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_EMIT_EMIT_H
#define ROWMAP_FIX_DIRECTIVES_EMIT_EMIT_H

#include "rules/edit/Layout.h"
#include "rules/fix/directives/emit/Plan.h"

namespace rowmap {

/// The lines that go before a directive, and after it or its statement.
struct Surround {
  Code Before, After;
};

/// The `rows` strategy: loops of directives.
Surround emitRows(const Plan &P);

/// The part of emitRows() that enters, exits or updates \p Table. These loops
/// are also read back, by convert/RowsReader: it must go on knowing those of
/// each release.
Code emitRowLoops(const Plan &P, const TablePlan &Table, bool AtExit);

/// The headers and macros that emitRows() counts on, for code at \p User.
std::vector<Include> includesOfRows(const Plan &P, clang::SourceLocation User);

/// The `table` strategy: macros of rowmap.h.
Surround emitTable(const Plan &P);

/// All edits that carry out \p P on the directive at \p Place.
std::vector<Edit> emit(const Plan &P, const Layout &Place);

} // namespace rowmap

#endif
