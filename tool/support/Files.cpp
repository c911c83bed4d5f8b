//===- Files.cpp - Reads, writes, copies and finds files ------------------===//

#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <unistd.h>

using namespace llvm;
using namespace llvm::sys;

namespace rowmap {

Error fileError(StringRef Path, std::error_code EC) {
  return EC ? createFileError(Path, EC) : Error::success();
}

const std::string &ownExecutable() {
  static const std::string Path = fs::getMainExecutable(nullptr, nullptr);
  return Path;
}

std::string installedPath(const Twine &Path) {
  return cli::realPath(("../" + Path).str(),
                       path::parent_path(ownExecutable()));
}

/// Flushes \p Stream, and takes from it the error of any write so far.
static std::error_code flush(raw_fd_ostream &Stream) {
  Stream.flush();
  std::error_code EC = Stream.error();
  Stream.clear_error();
  return EC;
}

Error flushOutput() {
  std::error_code EC = flush(outs());
  return EC ? createStringError("can't write the output: " + EC.message())
            : Error::success();
}

std::string textOrEmpty(const Twine &File) {
  auto Buffer = MemoryBuffer::getFile(File);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

static Error cannotWrite(StringRef Path, const Twine &Cause) {
  return createStringError("can't write '" + cli::displayPath(Path) +
                           "': " + Cause);
}

/// Writes into \p Path itself, so that a failure may leave part of the text.
static Error overwriteFile(StringRef Path, StringRef Text) {
  std::error_code EC;
  raw_fd_ostream Stream(Path, EC);
  if (EC)
    return cannotWrite(Path, EC.message());
  Stream << Text;
  EC = flush(Stream);
  return EC ? cannotWrite(Path, EC.message()) : Error::success();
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

/// Asks \p MayReplace at the last moment. llvm::writeToOutput() would reset the
/// mode, replace a link, and skip fsync.
static Error writeAtomically(StringRef Path, StringRef Text,
                             function_ref<bool()> MayReplace) {
  std::string Target = cli::realPath(Path);
  // Every '%' in the model is replaced, even one in a directory's name.
  StringRef Home = path::parent_path(Target);
  while (Home.contains('%'))
    Home = path::parent_path(Home);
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

Error replaceFile(StringRef Path, StringRef Old, StringRef New) {
  return writeAtomically(Path, New, [&] {
    auto Now = MemoryBuffer::getFileAsStream(Path);
    return Now && (*Now)->getBuffer() == Old;
  });
}

Error makeDirectory(StringRef Path) {
  return fileError(Path, fs::create_directories(Path, true, fs::all_all));
}

Error writeText(StringRef File, StringRef Text) {
  if (Error E = makeDirectory(path::parent_path(File)))
    return E;
  return overwriteFile(File, Text);
}

Error copyFile(StringRef From, StringRef To) {
  ErrorOr<fs::perms> Mode = fs::getPermissions(From);
  if (!Mode)
    return fileError(From, Mode.getError());
  if (Error E = makeDirectory(path::parent_path(To)))
    return E;
  if (std::error_code EC = fs::copy_file(From, To))
    return createStringError("can't copy '" + From + "' to '" + To +
                             "': " + EC.message());
  return fileError(To, fs::setPermissions(To, *Mode | fs::owner_write));
}

Expected<std::vector<std::string>>
listTree(StringRef Directory, function_ref<bool(StringRef)> Skip) {
  std::vector<std::string> Entries;
  std::error_code EC;
  for (fs::recursive_directory_iterator I(Directory, EC, false), End;
       !EC && I != End; I.increment(EC)) {
    if (Skip && fs::is_directory(I->path()) && Skip(I->path()))
      I.no_push();
    else
      Entries.push_back(I->path());
  }
  if (EC)
    return createFileError(Directory, EC);
  sort(Entries);
  return Entries;
}

static Error copyEntry(StringRef Root, StringRef Entry, StringRef Copy) {
  if (fs::is_symlink_file(Entry)) {
    std::string Target = cli::realPath(Entry);
    if (cli::isWithin(Target, Root))
      Target = cli::relativePath(Target, path::parent_path(Entry));
    else if (fs::is_regular_file(Target))
      return copyFile(Target, Copy);
    return fileError(Copy,
                     fs::create_link(Target.empty() ? "." : Target, Copy));
  }
  if (fs::is_directory(Entry))
    return makeDirectory(Copy);
  return fs::is_regular_file(Entry) ? copyFile(Entry, Copy) : Error::success();
}

Error copyTree(StringRef From, ArrayRef<std::string> Entries, StringRef To) {
  if (Error E = makeDirectory(To))
    return E;
  for (const std::string &Entry : Entries)
    if (Error E = copyEntry(From, Entry,
                            joinPath(To, cli::relativePath(Entry, From))))
      return E;
  return Error::success();
}

Scratch::~Scratch() {
  if (!Path.empty())
    std::ignore = fs::remove_directories(Path);
}

Error Scratch::create() {
  SmallString<128> Created;
  if (std::error_code EC = fs::createUniqueDirectory("rowmap", Created))
    return createStringError("can't create a scratch folder: " + EC.message());
  Path = cli::realPath(Created);
  return Error::success();
}

} // namespace rowmap
