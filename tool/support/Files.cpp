//===- Files.cpp - Reads, copies and finds files --------------------------===//

#include "tool/support/Files.h"
#include "tool/support/WriteFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace llvm::sys;

namespace rowmap {

static Error fileError(StringRef Path, std::error_code EC) {
  return EC ? createFileError(Path, EC) : Error::success();
}

std::string ownExecutable() { return fs::getMainExecutable(nullptr, nullptr); }

std::string installedPath(const Twine &Path) {
  return cli::realPath(("../" + Path).str(),
                       path::parent_path(ownExecutable()));
}

Error flushOutput() {
  std::error_code EC = cli::flush(outs());
  return EC ? createStringError("can't write the output: " + EC.message())
            : Error::success();
}

std::string textOrEmpty(const Twine &File) {
  auto Buffer = MemoryBuffer::getFile(File);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

Error makeDirectory(StringRef Path) {
  return fileError(Path, fs::create_directories(Path, true, fs::all_all));
}

Error writeText(StringRef File, StringRef Text) {
  if (Error E = makeDirectory(path::parent_path(File)))
    return E;
  return cli::overwriteFile(File, Text);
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
