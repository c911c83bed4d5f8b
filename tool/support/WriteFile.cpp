//===- WriteFile.cpp - Writes a file whole, or not at all -----------------===//
//
// llvm::writeToOutput() would reset the mode, replace a link, and skip fsync.
//
//===----------------------------------------------------------------------===//

#include "tool/support/WriteFile.h"
#include "rules/core/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace rowmap::cli {

static Error cannotWrite(StringRef Path, const Twine &Cause) {
  return createStringError("can't write '" + displayPath(Path) + "': " + Cause);
}

std::error_code flush(raw_fd_ostream &Stream) {
  Stream.flush();
  std::error_code EC = Stream.error();
  Stream.clear_error();
  return EC;
}

/// Gives the open file \p FD the text, and the mode and owner of \p Target.
static std::error_code fill(int FD, StringRef Text, StringRef Target) {
  if (fs::file_status Old; !fs::status(Target, Old)) {
    // Only root may give a file away; others may still keep its group.
    if (fs::changeFileOwnership(FD, Old.getUser(), Old.getGroup()))
      std::ignore = fs::changeFileOwnership(FD, ~0U, Old.getGroup());
    if (std::error_code EC = fs::setPermissions(FD, Old.permissions()))
      return EC;
  }
  raw_fd_ostream Stream(FD, /*shouldClose=*/false);
  Stream << Text;
  if (std::error_code EC = flush(Stream))
    return EC;
  return ::fsync(FD) == 0 ? std::error_code() : errnoAsErrorCode();
}

/// Asks \p MayReplace at the last moment.
static Error writeAtomically(StringRef Path, StringRef Text,
                             function_ref<bool()> MayReplace) {
  std::string Target = realPath(Path);
  // Every '%' in the model is replaced, even one in a directory's name.
  StringRef Home = sys::path::parent_path(Target);
  while (Home.contains('%'))
    Home = sys::path::parent_path(Home);
  Expected<fs::TempFile> Temp =
      fs::TempFile::create(joinPath(Home, ".rowmap-%%%%%%%%.tmp"));
  if (!Temp)
    return cannotWrite(Target, toString(Temp.takeError()));

  std::string Problem;
  if (std::error_code EC = fill(Temp->FD, Text, Target))
    Problem = EC.message();
  else if (!MayReplace())
    Problem = "it changed after it was read";
  // Not TempFile::keep(Target), which copies in place when it can't rename.
  else if (std::error_code EC = fs::rename(Temp->TmpName, Target))
    Problem = EC.message();
  consumeError(Problem.empty() ? Temp->keep() : Temp->discard());
  return Problem.empty() ? Error::success() : cannotWrite(Target, Problem);
}

Error writeFile(StringRef Path, StringRef Text) {
  if (Path != "-" && (!fs::exists(Path) || fs::is_regular_file(Path)))
    return writeAtomically(Path, Text, [] { return true; });
  return overwriteFile(Path, Text);
}

Error overwriteFile(StringRef Path, StringRef Text) {
  std::error_code EC;
  raw_fd_ostream Stream(Path, EC);
  if (EC)
    return cannotWrite(Path, EC.message());
  Stream << Text;
  EC = flush(Stream);
  return EC ? cannotWrite(Path, EC.message()) : Error::success();
}

Error replaceFile(StringRef Path, StringRef Old, StringRef New) {
  return writeAtomically(Path, New, [&] {
    auto Now = MemoryBuffer::getFileAsStream(Path);
    return Now && (*Now)->getBuffer() == Old;
  });
}

} // namespace rowmap::cli
