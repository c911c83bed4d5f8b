//===- LlvmPaths.cpp - The LLVM that rowmap was built with ----------------===//

#include "tool/support/LlvmPaths.h"
#include "rules/core/Paths.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

namespace rowmap {

// When conda installs a package, it writes shorter paths over these in the
// program's file. So the compiler must not know their text or their length.
static const char *const volatile Tools = ROWMAP_LLVM_TOOLS;
static const char *const volatile Libraries = ROWMAP_LLVM_LIBRARIES;

std::string llvmTool(llvm::StringRef Name) {
  return cli::joinPath(Tools, Name);
}

std::string llvmLibraryDir() { return Libraries; }

std::string clangResourceDir() {
  return llvmLibraryDir() + "/clang/" + std::to_string(LLVM_VERSION_MAJOR);
}

std::vector<std::string> unsearchedSystemHeaders() {
  if (!llvm::sys::fs::exists(llvmTool("../conda-meta")))
    return {};
  llvm::StringRef Processor =
      llvm::StringRef(LLVM_HOST_TRIPLE).split('-').first;
  return {"/usr/local/include",
          "/usr/include/" + Processor.str() + "-linux-gnu", "/usr/include"};
}

} // namespace rowmap
