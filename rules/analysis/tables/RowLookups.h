//===- RowLookups.h - What may run while a table is mapped ------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_ROWLOOKUPS_H
#define ROWMAP_ANALYSIS_TABLES_ROWLOOKUPS_H

#include "rules/model/Program.h"

namespace rowmap {

/// Whether anything may look up a row of \p Table by its host address while
/// \p D keeps it mapped: under a construct, or from an entry up to an exit in
/// the same block. If \p IsObject, the rows are all that objects point to.
bool rowsMayBeNamed(const Directive &D, const clang::Expr &Table, bool IsObject,
                    const Program &In);
/// The same for a macro that has `ROWMAP_UNNAMED`.
bool rowsMayBeNamed(const RewrittenUse &Entry, const Program &In);

/// Whether an `exit data` of any table may run in the construct \p D: it has
/// one, or its host code calls a function that isn't a system library's.
bool mayExitInside(const Directive &D, const Program &In);

} // namespace rowmap

#endif
