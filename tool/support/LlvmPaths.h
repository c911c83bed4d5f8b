//===- LlvmPaths.h - The LLVM that rowmap was built with --------*- C++ -*-===//

#ifndef ROWMAP_SUPPORT_LLVMPATHS_H
#define ROWMAP_SUPPORT_LLVMPATHS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace rowmap {

/// The path that the program \p Name has if it lies among LLVM's own. In a
/// conda environment all programs do, GCC too.
std::string llvmTool(llvm::StringRef Name);

std::string llvmLibraryDir();

/// Holds Clang's own headers.
std::string clangResourceDir();

/// The folders of the system's headers, if Clang doesn't search them by itself.
/// In a conda environment it sees only the C library that comes with it.
std::vector<std::string> unsearchedSystemHeaders();

} // namespace rowmap

#endif
