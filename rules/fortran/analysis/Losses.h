//===- Losses.h - Finds results that never reach the host -------*- C++ -*-===//
//
// The analysis's public header. Interpreter.h says how it works, and
// rules/core/MapLifetime.h holds the rule that it shares with C and C++.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_LOSSES_H
#define ROWMAP_FORTRAN_ANALYSIS_LOSSES_H

#include "rules/fortran/Syntax.h"
#include <set>

namespace rowmap::fortran {

/// The clauses that say whether, where and when a directive takes effect.
constexpr Kind ControlClauses[] = {Kind::OmpClauseIf, Kind::OmpClauseDevice,
                                   Kind::OmpClauseDepend};

/// A list item with its directive, or a variable that a kernel assigns.
struct Mention {
  const Node *Directive = nullptr, *Item = nullptr;
};

/// Results that a kernel writes, and that are dropped before a `from` gets
/// them.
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

struct LossReport {
  /// One loss may come several times, from different callers.
  std::vector<Loss> Losses;
  /// The statements and conditions at which the analysis gave up.
  std::set<const Node *> GaveUpAt;
};

/// Analyses each procedure in \p Units, which are children of \p Program.
LossReport findLosses(const Node &Program,
                      const std::vector<const Node *> &Units);

} // namespace rowmap::fortran

#endif
