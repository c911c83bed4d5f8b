//===- Partners.h - The other end of an entry or an exit --------*- C++ -*-===//
//
// An entry and its exit work only if both are rewritten, and with one strategy.
// They may be in two files, and be rewritten by different runs.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_PARTNERS_H
#define ROWMAP_FIX_DIRECTIVES_PARTNERS_H

#include "rules/analysis/tables/TableFacts.h"
#include "rules/fix/directives/Request.h"

namespace rowmap {

/// A note that says \p What of \p Fact: at its place, or else at \p Fallback
/// with the other file's name.
Note noteOn(const LocatedFact &Fact, const llvm::Twine &What,
            clang::SourceLocation Fallback);

/// A refusal whose \p Reason is placed as noteOn() places it.
Refusal refusalAt(const LocatedFact &Fact, clang::SourceLocation Fallback,
                  const llvm::Twine &Reason, const llvm::Twine &Remedy);

/// An exit of the table of \p Entry that can't be rewritten with it.
/// \p ReplacesRows says that the entry takes the place of entries of single
/// rows, so that exits of single rows no longer have a match.
std::optional<Refusal> findUnfixableExit(const LocatedFact &Entry,
                                         bool ReplacesRows,
                                         const TableFacts &Known);

struct StrategyChoice {
  /// Unset if either strategy will do.
  std::optional<Strategy> Required;
  /// Whether that is because an earlier fix has used it for the other end.
  bool FollowsOtherEnd = false;
};

/// The strategy that \p Rewrites must have to fit the other ends of their
/// tables, or else the configured one, if any. Refuses if an end can't be made
/// to fit.
llvm::Expected<StrategyChoice> chooseStrategy(llvm::ArrayRef<Rewrite> Rewrites,
                                              Unit &File);

/// Refuses `rows` for the entries among \p Rewrites if an exit or an update
/// that doesn't name the rows may follow one.
llvm::Error checkFollowersOfRows(llvm::ArrayRef<Rewrite> Rewrites,
                                 const TableFacts &Known);

} // namespace rowmap

#endif
