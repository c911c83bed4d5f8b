//===- Losses.h - Finds results that never reach the host -------*- C++ -*-===//
//
// Runs through each procedure, into its callees, and feeds what the directives
// do to MapLifetime, which holds the rule.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_LOSSES_H
#define ROWMAP_FORTRAN_ANALYSIS_LOSSES_H

#include "rules/fortran/Syntax.h"
#include <set>

namespace rowmap::fortran {

/// The clauses that say whether, where and when a directive takes effect.
constexpr llvm::StringRef ControlClauses[] = {
    "OmpClause::If", "OmpClause::Device", "OmpClause::Depend"};

/// A list item with its directive, or a variable that a kernel assigns.
struct Mention {
  const Node *Directive = nullptr, *Item = nullptr;
};

struct Loss {
  Mention Mapped, Written, Dropped, Fetched;
  /// As in LostCopy.
  bool FetchIsEarly = false;
  /// Whether the `from` depends on a condition that the drop does not.
  bool IsConditional = false;

  /// The directive or the statement before which an update would save the
  /// results, and the directive whose clauses it would need, if any.
  const Node *Anchor = nullptr, *Model = nullptr;
  /// Items that name the data there, if their names are in scope; best first.
  std::vector<const Node *> Names;
  /// Why an update there would be wrong; empty if it wouldn't.
  llvm::StringRef Obstacle;
};

struct Verdict {
  /// One loss may come several times, from different callers.
  std::vector<Loss> Losses;
  /// The statements and conditions at which the analysis gave up.
  std::set<const Node *> Omitted;
};

/// What the runs of all procedures in \p Units show, which are children of
/// \p Program.
Verdict findLosses(const Node &Program, const std::vector<const Node *> &Units);

} // namespace rowmap::fortran

#endif
