//===- Losses.h - Finds results that never reach the host -------*- C++ -*-===//
//
// rules/core/MapLifetime.h holds the rule, which is that for C and C++ too.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_LOSSES_H
#define ROWMAP_FORTRAN_ANALYSIS_LOSSES_H

#include "rules/fortran/Directive.h"

namespace rowmap::fortran {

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

} // namespace rowmap::fortran

#endif
