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

// What both strategies write.

/// The word that the halves of a map of type \p Type have in the plan's model,
/// and that an update has in the direction \p Type.
llvm::StringRef entryWord(const Plan &P, MapType Type);
llvm::StringRef exitWord(const Plan &P, MapType Type, bool Deletes = false);
llvm::StringRef updateWord(const Plan &P, MapType Type);

/// \p Text as one argument of a macro, which only parentheses can keep whole.
std::string macroArgument(llvm::StringRef Text);

/// The conjunction of two conditions, either of which may be empty.
std::string both(const std::string &A, const std::string &B);

/// A clause of the plan's model: "map(always, to: x)" or "copyin(x)".
std::string mapClause(const Plan &P, llvm::StringRef Word,
                      llvm::StringRef Items,
                      llvm::ArrayRef<std::string> Modifiers = {});

/// "#pragma omp target Name Clauses" or its like, for the plan's device. \p
/// When is a condition, or empty.
std::string pragma(const Plan &P, llvm::StringRef Name, llvm::StringRef Clauses,
                   llvm::StringRef When = "");

void enterContainers(Code &Out, const Plan &P, llvm::StringRef When);
void exitContainers(Code &Out, const Plan &P, llvm::StringRef When);

/// The plan's tables. Those that copy in enter first, and those that copy out
/// leave last, so that one matrix under two names moves both ways.
std::vector<const TablePlan *> entryOrder(const Plan &P);
std::vector<const TablePlan *> exitOrder(const Plan &P);

} // namespace rowmap

#endif
