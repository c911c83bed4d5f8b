//===- TimeLoops.h - Maps data once around a loop ---------------*- C++ -*-===//
//
// A fix on a kernel moves the data each time that the kernel runs. Where the
// host leaves that data alone all through a loop, a region around the loop has
// the same effect, and moves it once.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_TIMELOOPS_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_TIMELOOPS_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/fix/directives/Request.h"
#include "rules/model/Unit.h"
#include "rules/model/UseIndex.h"

namespace rowmap {

/// A loop, and the statement in it that is a point or a call on the way there.
struct LoopAround {
  const clang::Stmt *Loop, *Site;
};

/// The loops around \p When, through its callers too, the innermost first.
llvm::SmallVector<LoopAround> loopsAround(const ProgramPoint &When,
                                          const UseIndex &Index);

/// \p Rewrites map what the kernel at \p Start reaches from \p Root. If they do
/// that at each trip of a loop, changes them to do it once around the loop, or
/// else returns a note on the cost.
std::optional<Note> mapAroundLoop(std::vector<Rewrite> &Rewrites,
                                  const ProgramPoint &Start,
                                  const clang::Expr &Root, Unit &File);

} // namespace rowmap

#endif
