//===- Paths.cpp - File names ---------------------------------------------===//

#include "rules/core/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace rowmap::cli {

static SmallString<256> anchored(StringRef Path, StringRef Base) {
  SmallString<256> Result(path::is_absolute(Path) ? "" : Base);
  path::append(Result, Path);
  // Without a working directory the path stays relative, and fails when used.
  std::ignore = sys::fs::make_absolute(Result);
  return Result;
}

std::string realPath(StringRef Path, StringRef Base) {
  SmallString<256> Real;
  if (!sys::fs::real_path(anchored(Path, Base), Real))
    return Real.str().str();
  return absolutePath(Path, Base);
}

std::string absolutePath(StringRef Path, StringRef Base) {
  SmallString<256> Whole = anchored(Path, Base);
  if (!path::has_parent_path(Whole))
    return Whole.str().str();
  SmallString<256> Result(realPath(path::parent_path(Whole)));
  path::append(Result, path::filename(Whole));
  path::remove_dots(Result, /*remove_dot_dot=*/true);
  return Result.str().str();
}

std::string joinPath(StringRef Directory, StringRef Name) {
  SmallString<256> Result(Directory);
  path::append(Result, Name);
  return Result.str().str();
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

std::string commonDirectory(ArrayRef<std::string> Files) {
  StringRef Common = path::parent_path(Files.front());
  for (const std::string &File : Files)
    while (!Common.empty() && !isWithin(File, Common))
      Common = path::parent_path(Common);
  return Common.str();
}

std::optional<std::string> repositoryOf(StringRef Directory) {
  for (; !Directory.empty(); Directory = path::parent_path(Directory))
    if (sys::fs::exists(joinPath(Directory, ".git")))
      return Directory.str();
  return std::nullopt;
}

std::string relativePath(StringRef Path, StringRef Directory) {
  std::string Result;
  for (; !Directory.empty() && !isWithin(Path, Directory);
       Directory = path::parent_path(Directory))
    Result += "../";
  Result += Path.substr(Directory.size()).ltrim('/');
  return Result.empty() ? "." : Result;
}

std::string displayPath(StringRef Path) {
  std::string Here = realPath(".");
  return Here != "/" && isWithin(Path, Here) ? relativePath(Path, Here)
                                             : Path.str();
}

std::string percentEncoded(StringRef Path) {
  std::string Uri;
  for (char C : Path)
    if (isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + toHex(StringRef(&C, 1));
  return Uri;
}

} // namespace rowmap::cli
