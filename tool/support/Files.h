//===- Files.h - Reads, copies and finds files ------------------*- C++ -*-===//

#ifndef ROWMAP_SUPPORT_FILES_H
#define ROWMAP_SUPPORT_FILES_H

#include "rules/core/Paths.h"
#include "llvm/Support/Error.h"

namespace rowmap {

using cli::joinPath;

std::string ownExecutable();

/// The real path of \p Path below rowmap's prefix, in the build tree as after
/// installation. The running program must lie in the prefix's 'bin'.
std::string installedPath(const llvm::Twine &Path);

/// Fails if anything that went to the standard output couldn't be written.
llvm::Error flushOutput();

/// What \p File holds; nothing if it can't be read.
std::string textOrEmpty(const llvm::Twine &File);

/// These create the directories that they need. A copy follows links, keeps
/// the mode, and is writable.
llvm::Error makeDirectory(llvm::StringRef Path);
llvm::Error writeText(llvm::StringRef File, llvm::StringRef Text);
llvm::Error copyFile(llvm::StringRef From, llvm::StringRef To);

/// Everything below \p Directory, sorted, parents first. It follows no link,
/// and leaves out each folder for which \p Skip holds.
llvm::Expected<std::vector<std::string>>
listTree(llvm::StringRef Directory,
         llvm::function_ref<bool(llvm::StringRef)> Skip = nullptr);

/// Copies \p Entries, as listTree() gave them for \p From. A link within the
/// tree stays within the copy; a linked file outside it is copied.
llvm::Error copyTree(llvm::StringRef From, llvm::ArrayRef<std::string> Entries,
                     llvm::StringRef To);

/// A temporary directory that is removed with this object.
class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  ~Scratch();

  llvm::Error create();
  /// Absolute, and free of links.
  const std::string &path() const { return Path; }

private:
  std::string Path;
};

} // namespace rowmap

#endif
