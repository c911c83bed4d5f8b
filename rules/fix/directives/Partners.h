//===- Partners.h - The other end of an entry or an exit --------*- C++ -*-===//
//
// An entry and its exit work only if both are rewritten, and with one strategy.
// They may be in two files, and be rewritten by different runs.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_PARTNERS_H
#define ROWMAP_FIX_DIRECTIVES_PARTNERS_H

#include "rules/analysis/tables/TableFacts.h"
#include "rules/fix/directives/TableFixer.h"

namespace rowmap {

/// Get it with `Unit::get<Partners>()`.
class Partners {
public:
  explicit Partners(Unit &File);

  const TableFacts &facts() const { return Facts; }

  /// The earlier fix that is the other end of what \p Rewrites enter or exit,
  /// and whose strategy they must therefore have; or null.
  const LocatedFact *rewrittenEnd(llvm::ArrayRef<Rewrite> Rewrites) const;

  /// Refuses an entry among \p Rewrites whose exit can't be rewritten with it.
  llvm::Error checkExits(llvm::ArrayRef<Rewrite> Rewrites) const;

  /// Refuses an end among \p Rewrites whose other end, in another file, would
  /// not get the same strategy.
  llvm::Error checkOtherFiles(llvm::ArrayRef<Rewrite> Rewrites) const;

  /// The earlier fixes of this file that their other end doesn't fit.
  std::vector<Finding> findMisfits(Model Dialect) const;

private:
  const LocatedFact *silencedExit(const TableFact &Entry) const;
  const LocatedFact *routineOn(const TableFact &Entry) const;
  const LocatedFact *exitOfRows(const TableFact &Entry,
                                bool ReplacesRows) const;
  const LocatedFact *onlyRewritten(const TableFact &Subject,
                                   TableRole Role) const;

  const bool ChoosesRows;
  TableFacts Facts;
};

/// A note that says \p What of \p Fact: at its place, or else at \p Fallback
/// with the other file's name.
Note noteOn(const LocatedFact &Fact, const llvm::Twine &What,
            clang::SourceLocation Fallback);

/// A refusal whose \p Reason is placed as noteOn() places it.
llvm::Error refuseFor(const LocatedFact &Fact, clang::SourceLocation Fallback,
                      const llvm::Twine &Reason, const llvm::Twine &Remedy);

} // namespace rowmap

#endif
