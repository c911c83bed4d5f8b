//===- HeaderPlan.cpp - Gives a project the rowmap.h it needs -------------===//

#include "tool/output/HeaderPlan.h"
#include "rules/core/Paths.h"
#include "tool/output/Header.h"
#include "tool/project/Invocation.h"
#include "tool/support/WriteFile.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::cli {

static std::optional<std::string> textOf(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return std::nullopt;
  auto Text = MemoryBuffer::getFileAsStream(Path);
  return Text ? std::optional((*Text)->getBuffer().str()) : std::nullopt;
}

static bool holdsOurHeader(StringRef Path) {
  return isOurHeader(textOf(Path).value_or(""));
}

bool isForeignHeader(StringRef Path) {
  // An editor leaves an empty file when a quick fix is not saved.
  return sys::fs::exists(Path) && !holdsOurHeader(Path) && textOf(Path) != "";
}

void HeaderPlace::addIncluded(const std::set<std::string> &Files) {
  for (const std::string &File : Files)
    if (sys::path::filename(File) == HeaderName &&
        !is_contained(Included, File))
      Included.push_back(File);
}

/// Rowmap's header on the include path of \p J, if it is there.
static std::optional<std::string> headerOnIncludePath(const Job &J,
                                                      const Settings &S) {
  std::optional<ClangSetup> Setup = expectedToOptional(prepareClang(J, S));
  if (!Setup)
    return std::nullopt;
  auto Invocation = expectedToOptional(
      makeInvocation(J, Setup->Flags.Args, makeFileSystem(J, {})));
  if (!Invocation)
    return std::nullopt;
  std::string Name = Setup->Options.CheckOptions.lookup("rowmap.Header").Value;
  if (Name.empty())
    Name = HeaderName;
  for (const auto &Entry : (*Invocation)->getHeaderSearchOpts().UserEntries)
    if (std::string Path = realPath(joinPath(Entry.Path, Name), J.Directory);
        holdsOurHeader(Path))
      return Path;
  return std::nullopt;
}

void HeaderPlace::preferExisting(ArrayRef<Job> Jobs, const Settings &S) {
  if (IsChosen)
    return;
  if (auto Used = find_if(Included, holdsOurHeader); Used != Included.end()) {
    if (*Used != realPath(Path))
      Path = *Used;
    return;
  }
  if (holdsOurHeader(Path))
    return;
  for (const Job &J : Jobs)
    if (std::optional<std::string> Found = headerOnIncludePath(J, S)) {
      Path = std::move(*Found);
      return;
    }
}

Error HeaderWrite::perform() const {
  if (Old)
    return replaceFile(Path, *Old, New);
  StringRef Directory = sys::path::parent_path(Path);
  if (std::error_code EC = sys::fs::create_directories(
          Directory, /*IgnoreExisting=*/true, sys::fs::all_all))
    return createStringError("can't create '" + displayPath(Directory) +
                             "': " + EC.message());
  return writeFile(Path, New);
}

static HeaderPlan blockedByForeign(StringRef Path) {
  return {{},
          Refusal{"'" + displayPath(Path) + "' is not rowmap's header",
                  "rename it, or choose another place with --header-dir"}};
}

static HeaderPlan blockedByEdits(StringRef Path, bool IsOlder) {
  return {{},
          Refusal{"'" + displayPath(Path) + "' " +
                      (IsOlder ? "is of an older version, and " : "") +
                      "has edits that renewing it would discard",
                  "move it away, have --write-header write a new one, and "
                  "repeat the edits there"}};
}

HeaderPlan planHeader(const HeaderPlace &Place, HeaderGoal Goal,
                      const FileTexts &Unsaved) {
  std::string Used = realPath(Place.Path);
  if (isForeignHeader(Used))
    return blockedByForeign(Used);
  // A new file could hide another of its name from the files that include that.
  if (auto Namesake = find_if(Place.Included, isForeignHeader);
      Namesake != Place.Included.end() && !Place.IsChosen &&
      !sys::fs::exists(Used))
    return blockedByForeign(*Namesake);

  std::set<std::string> Copies(Place.Included.begin(), Place.Included.end());
  Copies.insert(Used);
  HeaderPlan Plan;
  for (const std::string &Path : Copies) {
    std::optional<std::string> Old =
        Unsaved.contains(Path) ? Unsaved.at(Path) : textOf(Path);
    std::optional<HeaderIdentity> Is = identifyHeader(Old.value_or(""));
    if (!Is && Path != Used)
      continue;
    if (!Old || Old->empty()) {
      Plan.Writes.push_back({Path, Old, headerText().str()});
      continue;
    }
    if (!Is)
      return blockedByForeign(Path);
    bool IsOlder = Is->Version < headerVersion();
    if (!IsOlder && (Goal == HeaderGoal::Sufficient || Path != Used ||
                     Is->Version > headerVersion()))
      continue;
    if (Is->IsEdited)
      return blockedByEdits(Path, IsOlder);
    if (std::string New = renewedHeader(*Old); New != *Old)
      Plan.Writes.push_back({Path, Old, std::move(New)});
  }
  return Plan;
}

} // namespace rowmap::cli
