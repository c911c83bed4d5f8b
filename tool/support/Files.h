//===- Files.h - Reads, writes, copies and finds files ----------*- C++ -*-===//

#ifndef ROWMAP_SUPPORT_FILES_H
#define ROWMAP_SUPPORT_FILES_H

#include "rules/core/Packing.h"
#include "rules/core/Paths.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rowmap {

using cli::joinPath;

/// Succeeds unless \p EC is an error, which it then blames on \p Path.
llvm::Error fileError(llvm::StringRef Path, std::error_code EC);

const std::string &ownExecutable();

/// The real path of \p Path below rowmap's prefix, in the build tree as after
/// installation. The running program must lie in the prefix's 'bin'.
std::string installedPath(const llvm::Twine &Path);

/// Fails if anything that went to the standard output couldn't be written.
llvm::Error flushOutput();

/// What \p File holds; nothing if it can't be read.
std::string textOrEmpty(const llvm::Twine &File);

/// Creates or replaces \p Path, whole or not at all: a temporary file takes its
/// place, with its mode and owner. A link is followed, and stays. "-" is the
/// standard output; a device or a pipe is written to as it is.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Text);

/// Replaces \p Path in the same way, unless it no longer holds \p Old.
llvm::Error replaceFile(llvm::StringRef Path, llvm::StringRef Old,
                        llvm::StringRef New);

/// Leaves \p Data in \p File for another of rowmap's programs.
template <typename T>
llvm::Error savePacked(llvm::StringRef File, const T &Data) {
  return writeFile(File, pack(Data));
}

/// Reads what savePacked() has left in \p File.
template <typename T> llvm::Expected<T> loadPacked(llvm::StringRef File) {
  auto Buffer = llvm::MemoryBuffer::getFile(File);
  if (!Buffer)
    return llvm::createFileError(File, Buffer.getError());
  if (std::optional<T> Data = unpack<T>((*Buffer)->getBuffer()))
    return std::move(*Data);
  return llvm::createStringError(
      "'" + File + "' is damaged, or was written by another build of rowmap");
}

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
