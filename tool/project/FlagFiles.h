//===- FlagFiles.h - Flags that a command keeps in files --------*- C++ -*-===//

#ifndef ROWMAP_PROJECT_FLAGFILES_H
#define ROWMAP_PROJECT_FLAGFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

using Words = std::vector<std::string>;

/// \p Args with the words of each `@FILE` in its place. A relative name starts
/// at \p Directory. \p IsWindows chooses the rules for quotes.
llvm::Expected<Words> expandResponseFiles(llvm::ArrayRef<std::string> Args,
                                          llvm::StringRef Directory,
                                          bool IsWindows);

/// The words of the files that \p Args name with Clang's --config.
llvm::Expected<Words> configuredFlags(llvm::StringRef Compiler,
                                      llvm::ArrayRef<std::string> Args,
                                      llvm::StringRef Directory);

} // namespace rowmap::cli

#endif
