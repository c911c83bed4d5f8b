//===- Wrappers.h - What a compiler wrapper hides ---------------*- C++ -*-===//
//
// mpicc and Cray's cc add include paths that no compilation database shows.
// 'nvcc' is often a script, or ccache, far from its toolkit.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_WRAPPERS_H
#define ROWMAP_PROJECT_WRAPPERS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace rowmap::cli {

/// The hidden flags of \p Compiler, as a command run in \p Directory names it.
/// Empty if it is no wrapper, or not installed. Safe on any thread.
std::vector<std::string> wrapperFlags(llvm::StringRef Compiler,
                                      llvm::StringRef Directory);

/// The CUDA toolkit that \p Nvcc belongs to, going by its path alone.
std::string toolkitAround(llvm::StringRef Nvcc);

/// The CUDA toolkit of \p Nvcc, which is run if it doesn't lie in one.
std::string toolkitOf(llvm::StringRef Nvcc);

} // namespace rowmap::cli

#endif
