//===- FileLog.cpp - Watches and undoes what a run does to files ----------===//

#include "tool/verify/run/FileLog.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

using namespace llvm;

namespace rowmap::verify {

Error logOpenedFiles(Command &C, Access How, const std::string &Probes,
                     const std::string &Log) {
  if (Error E = C.preload(Probes, FileLogProbe))
    return E;
  C.Environment[How == Access::Read ? "ROWMAP_READ_LOG" : "ROWMAP_WRITE_LOG"] =
      Log;
  return writeText(Log, "");
}

std::set<std::string> readOpenedFiles(const std::string &Log) {
  std::set<std::string> Files;
  std::string Text = textOrEmpty(Log);
  for (StringRef Record : split(Text, '\0'))
    if (!Record.empty())
      Files.emplace(Record);
  return Files;
}

/// Makes \p Path what \p Saved is: a file, a link, a folder or nothing.
static std::error_code restore(const std::string &Saved,
                               const std::string &Path) {
  namespace fs = std::filesystem;
  std::error_code EC, Absent;
  fs::file_type Was = fs::symlink_status(Saved, Absent).type();
  fs::file_type Is = fs::symlink_status(Path, Absent).type();
  if (Is != Was || Is == fs::file_type::symlink)
    fs::remove(Path, EC);
  if (Was == fs::file_type::not_found)
    // What else is in a new folder may be somebody else's.
    return EC == std::errc::directory_not_empty ? std::error_code() : EC;
  if (!EC)
    fs::create_directories(fs::path(Path).parent_path(), EC);
  if (EC)
    return EC;
  if (Was == fs::file_type::symlink) {
    fs::copy_symlink(Saved, Path, EC);
  } else if (Was == fs::file_type::directory) {
    fs::create_directory(Path, Saved, EC);
  } else {
    if (Is != Was || textOrEmpty(Saved) != textOrEmpty(Path))
      fs::copy_file(Saved, Path, fs::copy_options::overwrite_existing, EC);
    // Only its owner may set a file's time.
    fs::last_write_time(Path, fs::last_write_time(Saved, Absent), Absent);
  }
  return EC;
}

Expected<std::string> keepJournal(Command &C, const std::string &Spared) {
  SmallString<128> Folder;
  if (std::error_code EC =
          sys::fs::createUniqueDirectory("rowmap-undo", Folder))
    return createStringError("can't create a scratch folder: " + EC.message());
  C.Environment["ROWMAP_JOURNAL_SPARES"] = Spared + "/";
  return C.Environment["ROWMAP_JOURNAL"] = cli::realPath(Folder);
}

Error undoChanges(const std::string &Journal) {
  std::string Text = textOrEmpty(joinPath(Journal, "log"));
  SmallVector<StringRef> Fields(split(Text, '\0'));
  Error Failures = Error::success();
  for (size_t Record = (Fields.size() - 1) / 2; Record-- > 0;) {
    StringRef From = Fields[2 * Record], Path = Fields[(2 * Record) + 1];
    bool IsMove = From.starts_with("/");
    std::string Saved = IsMove ? From.str() : joinPath(Journal, From);
    if (std::error_code EC =
            IsMove ? sys::fs::rename(Saved, Path) : restore(Saved, Path.str()))
      Failures =
          joinErrors(std::move(Failures),
                     createStringError("the program changed '" + Path +
                                       "', which can't be put back from '" +
                                       Saved + "': " + EC.message()));
  }
  if (Failures)
    return Failures;
  std::ignore = sys::fs::remove_directories(Journal);
  return Error::success();
}

} // namespace rowmap::verify
