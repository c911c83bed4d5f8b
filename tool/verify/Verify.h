//===- Verify.h - The 'rowmap verify' command -------------------*- C++ -*-===//
//
// build/ copies, rewrites and compiles the sources, which gives a Plan. run/
// runs the plan's programs with the libraries of guard/ preloaded, and judges
// them. A Bundle carries a plan to another machine, with a copy of run/.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_TOOL_VERIFY_VERIFY_H
#define ROWMAP_TOOL_VERIFY_VERIFY_H

#include "llvm/ADT/ArrayRef.h"

namespace rowmap::verify {

/// Returns the exit status. \p Args are those after the word 'verify'.
int run(llvm::ArrayRef<const char *> Args);

} // namespace rowmap::verify

#endif
