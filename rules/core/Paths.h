//===- Paths.h - File names -------------------------------------*- C++ -*-===//
//
// The command knows a file by its real path, and shows it by a short one.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_PATHS_H
#define ROWMAP_CORE_PATHS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace rowmap::cli {

/// The absolute path of \p Path, free of links as far as it exists. A relative
/// path starts at \p Base, or else at the working directory.
std::string realPath(llvm::StringRef Path, llvm::StringRef Base = {});

/// Like realPath(), but a link in the last component stays: a compiler looks
/// for quoted includes beside the link.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Base = {});

std::string joinPath(llvm::StringRef Directory, llvm::StringRef Name);

/// Whether \p Path is \p Directory or lies below it. Both are absolute.
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);

/// The deepest directory that holds all of \p Files, which is not empty.
std::string commonDirectory(llvm::ArrayRef<std::string> Files);

/// The top of the Git repository that holds the absolute \p Directory, if any.
std::optional<std::string> repositoryOf(llvm::StringRef Directory);

/// The way from \p Directory to \p Path. Both are absolute.
std::string relativePath(llvm::StringRef Path, llvm::StringRef Directory);

/// \p Path from the working directory if it lies there, and else as it is.
std::string displayPath(llvm::StringRef Path);

/// \p Path as part of a URI.
std::string percentEncoded(llvm::StringRef Path);

} // namespace rowmap::cli

#endif
