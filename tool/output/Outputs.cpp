//===- Outputs.cpp - Which files an output may replace --------------------===//

#include "tool/output/Outputs.h"
#include "rules/core/Paths.h"
#include "tool/project/Tokens.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <sys/xattr.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace rowmap::cli {

static Error refuse(StringRef Option, StringRef Path, const Twine &Reason) {
  return createStringError(Option + " would overwrite '" +
                           displayPath(realPath(Path)) + "', which " + Reason);
}

static bool hasContent(StringRef Path) {
  fs::file_status Status;
  return Path != "-" && !fs::status(Path, Status) &&
         fs::is_regular_file(Status) && Status.getSize() > 0;
}

Error checkOutput(StringRef Option, StringRef Path,
                  ArrayRef<std::string> Inputs, StringRef Kind,
                  function_ref<bool(const std::string &)> IsEarlier) {
  if (Path == "-")
    return Error::success();
  std::string Target = realPath(Path);
  for (const std::string &Input : Inputs)
    if (realPath(Input) == Target || fs::equivalent(Input, Target))
      return refuse(Option, Path, "is an input; name another file");
  if (!hasContent(Path) || IsEarlier(Target))
    return Error::success();
  return refuse(Option, Path,
                "is not " + Kind +
                    "; name another file, or remove that one first");
}

constexpr char ChecksumAttribute[] = "user.rowmap.copy";

static std::string checksumOf(StringRef Source, StringRef Text) {
  return utohexstr(xxh3_64bits(Source)) + "-" + utohexstr(xxh3_64bits(Text));
}

static std::string storedChecksum(const std::string &File) {
  char Value[64];
  ssize_t Size = getxattr(File.c_str(), ChecksumAttribute, Value, sizeof Value);
  return Size < 0 ? "" : std::string(Value, Size);
}

/// The distinct lines of \p Code, without comments and layout.
static StringSet<> linesOf(StringRef Code) {
  StringSet<> Lines;
  const std::string Terminated = Code.str();
  const RawTokens Tokens(Terminated);
  for (ArrayRef<StringRef> Line : Tokens.lines())
    Lines.insert(join(Line, ""));
  return Lines;
}

/// Whether \p Old is a fixed copy of \p Original. It may be from before an edit
/// of the original, or of another strategy, so it need only have most of the
/// lines that the fix keeps. But a file that still has every line that the fix
/// replaces was never fixed: it is another source, however similar.
static bool isEarlierCopy(StringRef Old, StringRef Original, StringRef Fixed) {
  if (Old == Original || Old == Fixed)
    return true;
  StringSet<> InOld = linesOf(Old), InOriginal = linesOf(Original),
              InFixed = linesOf(Fixed);
  size_t Kept = 0, KeptInOld = 0, Replaced = 0, ReplacedInOld = 0;
  for (StringRef Line : InOriginal.keys()) {
    bool IsKept = InFixed.contains(Line);
    (IsKept ? Kept : Replaced) += Line.size();
    if (InOld.contains(Line))
      (IsKept ? KeptInOld : ReplacedInOld) += Line.size();
  }
  return 3 * KeptInOld > 2 * Kept && (!Replaced || ReplacedInOld < Replaced);
}

Error checkCopyOutput(StringRef Path, ArrayRef<std::string> Inputs,
                      StringRef Original, StringRef Fixed) {
  return checkOutput("-o", Path, Inputs, "an earlier copy of the input",
                     [&](const std::string &File) {
                       return !storedChecksum(File).empty() ||
                              isEarlierCopy(textOrEmpty(File), Original, Fixed);
                     });
}

/// Saves \p Text, which \p File holds, under the first name that is free.
static Error backUp(const std::string &File, StringRef Text) {
  ErrorOr<fs::perms> Mode = fs::getPermissions(File);
  if (!Mode)
    return createFileError(displayPath(File), Mode.getError());
  for (unsigned Number = 1;; ++Number) {
    std::string Backup = File + ".~" + utostr(Number) + "~";
    int FD = -1;
    std::error_code EC =
        fs::openFileForWrite(Backup, FD, fs::CD_CreateNew, fs::OF_None, *Mode);
    if (EC == std::errc::file_exists)
      continue;
    if (EC)
      return createFileError(displayPath(Backup), EC);
    std::ignore = fs::closeFile(FD);
    if (Error E = writeFile(Backup, Text))
      return E;
    errs() << "rowmap: warning: -o replaces '" << displayPath(File)
           << "', which may not be an earlier copy; its text is kept in '"
           << displayPath(Backup) << "'\n";
    return Error::success();
  }
}

Error writeFixedCopy(StringRef Path, StringRef Source, StringRef Text) {
  std::string Target = realPath(Path);
  if (hasContent(Path)) {
    auto Buffer = MemoryBuffer::getFile(Target);
    if (!Buffer)
      return refuse("-o", Path,
                    "can't be read: " + Buffer.getError().message());
    StringRef Old = (*Buffer)->getBuffer();
    if (Old != Text && storedChecksum(Target) != checksumOf(Source, Old))
      if (Error E = backUp(Target, Old))
        return E;
  }
  if (Error E = writeFile(Path, Text))
    return E;
  // Where this fails, the next run merely makes a backup.
  if (std::string Sum = checksumOf(Source, Text); hasContent(Path))
    setxattr(Target.c_str(), ChecksumAttribute, Sum.c_str(), Sum.size(), 0);
  return Error::success();
}

} // namespace rowmap::cli
