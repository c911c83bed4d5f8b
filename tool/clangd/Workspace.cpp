//===- Workspace.cpp - What the hooks know of the editor's files ----------===//

#include "tool/clangd/Workspace.h"
#include "tool/project/Database.h"
#include "tool/project/Project.h"
#include "tool/project/Scanner.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::clangd {

class DraftStore;
using AddDraft = std::string(DraftStore *, StringRef, StringRef, StringRef);
using RemoveDraft = void(DraftStore *, StringRef);

AddDraft realAddDraft asm("__real_" ROWMAP_ADD_DRAFT);
AddDraft addDraft asm("__wrap_" ROWMAP_ADD_DRAFT);
RemoveDraft realRemoveDraft asm("__real_" ROWMAP_REMOVE_DRAFT);
RemoveDraft removeDraft asm("__wrap_" ROWMAP_REMOVE_DRAFT);

namespace {

struct OpenFile {
  std::string Text;
  cli::Job Command;
  cli::HeaderPlace Header;
};

std::mutex Lock;
/// By real path.
std::map<std::string, OpenFile> Open;

OpenFile copyOf(StringRef File) {
  std::scoped_lock Guard(Lock);
  auto Found = Open.find(cli::realPath(File));
  return Found == Open.end() ? OpenFile() : Found->second;
}

void update(StringRef File, function_ref<void(OpenFile &)> Change) {
  std::scoped_lock Guard(Lock);
  if (auto Found = Open.find(cli::realPath(File)); Found != Open.end())
    Change(Found->second);
}

/// The database that clangd takes for \p File, unless it is told of another.
std::optional<std::string> databaseOf(StringRef File) {
  for (StringRef Home = sys::path::parent_path(File); !Home.empty();
       Home = sys::path::parent_path(Home))
    for (StringRef Below : {"", "build"})
      if (std::string Path =
              cli::joinPath(cli::joinPath(Home, Below), cli::DatabaseName);
          sys::fs::exists(Path))
        return Path;
  return std::nullopt;
}

/// Where `rowmap -p` would put the header, and the copies that sources include.
cli::HeaderPlace scanProject(const std::string &Database) {
  std::optional<cli::Project> P =
      expectedToOptional(cli::loadProject({.BuildDir = Database}));
  if (!P)
    return {};
  cli::HeaderPlace Place{cli::joinPath(P->Root, cli::HeaderName)};
  cli::Scanner Sources;
  // The user waits, so only the sources that name the header are followed.
  for (const cli::Job &J : P->Jobs)
    if (StringRef(textOrEmpty(J.File)).contains(cli::HeaderName))
      Place.addIncluded(Sources.scan(J, {}).Files);
  return Place;
}

/// Scans the project of \p File, once.
cli::HeaderPlace projectHeader(StringRef File) {
  static std::mutex ScanLock;
  static std::map<std::string, cli::HeaderPlace> Scanned;
  std::optional<std::string> Database = databaseOf(File);
  if (!Database)
    return {};
  std::scoped_lock Guard(ScanLock);
  if (!Scanned.contains(*Database))
    Scanned[*Database] = scanProject(*Database);
  return Scanned[*Database];
}

} // namespace

std::string addDraft(DraftStore *Store, StringRef File, StringRef Version,
                     StringRef Text) {
  std::scoped_lock Guard(Lock);
  Open[cli::realPath(File)].Text = Text;
  return realAddDraft(Store, File, Version, Text);
}

void removeDraft(DraftStore *Store, StringRef File) {
  std::scoped_lock Guard(Lock);
  Open.erase(cli::realPath(File));
  realRemoveDraft(Store, File);
}

void noteCommand(const cli::Job &J) {
  update(J.File, [&](OpenFile &F) { F.Command = J; });
}

std::string placeHeader(StringRef File, StringRef Configured) {
  std::string Path = cli::absolutePath(File);
  cli::HeaderPlace Place{Configured.str(), /*IsChosen=*/!Configured.empty()};
  if (!Place.IsChosen)
    Place.Path = cli::joinPath(sys::path::parent_path(Path), cli::HeaderName);

  if (OpenFile Known = copyOf(File); cli::scanText(Known.Text).mayOffload()) {
    cli::HeaderPlace Shared = projectHeader(Path);
    if (!Place.IsChosen && !Shared.Path.empty() &&
        !sys::fs::exists(Place.Path) &&
        cli::isWithin(Path, sys::path::parent_path(Shared.Path)))
      Place.Path = Shared.Path;
    cli::Settings Defaults;
    Place.addIncluded(cli::Scanner().scan(Known.Command, Defaults).Files);
    Place.addIncluded({Shared.Included.begin(), Shared.Included.end()});
    Place.preferExisting(Known.Command, Defaults);
  }
  update(File, [&](OpenFile &F) { F.Header = Place; });
  return Place.Path;
}

cli::HeaderPlace headerPlaceOf(StringRef File) { return copyOf(File).Header; }

cli::FileTexts openHeaders() {
  std::scoped_lock Guard(Lock);
  cli::FileTexts Texts;
  for (const auto &[Path, File] : Open)
    if (sys::path::filename(Path) == cli::HeaderName)
      Texts[Path] = File.Text;
  return Texts;
}

} // namespace rowmap::clangd
