//===- Bundle.cpp - Packs programs to run on another machine --------------===//

#include "tool/verify/Bundle.h"
#include "tool/output/Outputs.h"
#include "tool/support/Files.h"
#include "tool/verify/run/FileLog.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"
#include <unistd.h>

using namespace llvm;
using namespace llvm::sys;

namespace rowmap::verify {
namespace {

/// An empty file that marks a folder as a bundle. It is made first.
constexpr char MarkFile[] = ".rowmap-bundle";

/// In each entry, the lines of inventoryOf() as they were after packing.
constexpr char InventoryFile[] = ".rowmap-inventory";
/// The volume label of an archive, which one that a user repacks has lost.
constexpr char ArchiveLabel[] = "rowmap-bundle";

bool isFolder(StringRef Destination) {
  return Destination.ends_with("/") || fs::is_directory(Destination);
}

/// The paths of shared libraries, by the names that they are loaded under.
using Libraries = std::map<std::string, std::string>;

/// The C library and the GPU's driver belong to the machine that runs.
bool isSystemLibrary(StringRef Name) {
  static const Regex System(
      "^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv|cuda))\\.so");
  return System.match(Name);
}

Error addDependencies(const std::string &Binary, Libraries &Found) {
  Expected<Transcript> Listing = capture({{"ldd", Binary}});
  if (!Listing)
    return Listing.takeError();
  for (StringRef Line : split(Listing->Text, '\n')) {
    auto [Name, Rest] = Line.trim().split(" => ");
    if (Rest.empty() || isSystemLibrary(Name))
      continue;
    if (Rest == "not found")
      return createStringError("can't find '" + Name + "', which '" + Binary +
                               "' needs; add its folder to LD_LIBRARY_PATH");
    Found.try_emplace(Name.str(), Rest.rsplit(" (").first);
  }
  return Error::success();
}

/// Adds what the OpenMP runtimes load by name once they run.
Error addPlugins(const std::string &Compiler, Libraries &Found) {
  if (!Found.contains("libgomp.so.1"))
    return Error::success();
  for (const char *Name :
       {"libgomp-plugin-nvptx.so.1", "libgomp-plugin-gcn.so.1"}) {
    Expected<Transcript> Answer =
        capture({{Compiler, std::string("-print-file-name=") + Name}});
    if (!Answer)
      return Answer.takeError();
    if (StringRef Path = StringRef(Answer->Text).trim();
        path::is_absolute(Path))
      Found.try_emplace(Name, Path);
  }
  return Error::success();
}

bool isSameFile(StringRef From, StringRef To) {
  fs::file_status Old, New;
  return !fs::status(To, Old) && !fs::status(From, New) &&
         Old.getSize() == New.getSize() &&
         Old.getLastModificationTime() >= New.getLastModificationTime();
}

/// Copies a file that entries share. Nobody ever sees half of it.
Error share(StringRef From, const std::string &To) {
  if (isSameFile(From, To))
    return Error::success();
  std::string Partial = To + ".partial" + itostr(getpid());
  FileRemover Remover(Partial);
  if (Error E = copyFile(From, Partial))
    return E;
  return fileError(To, fs::rename(Partial, To));
}

Error shareLibrary(StringRef Name, StringRef Path, StringRef Folder) {
  if (Error E = share(Path, joinPath(Folder, Name)))
    return E;
  // LLVM's two runtimes find each other without their version numbers.
  StringRef Stem = Name.split(".so.").first;
  if (Stem != "libomp" && Stem != "libomptarget")
    return Error::success();
  std::string Link = joinPath(Folder, Stem) + ".so";
  std::error_code EC = fs::create_link(Name, Link);
  return EC == std::errc::file_exists ? Error::success() : fileError(Link, EC);
}

bool isElfExecutable(const std::string &File) {
  return !fs::is_symlink_file(File) && fs::can_execute(File) &&
         textOrEmpty(File).starts_with("\177ELF");
}

/// Copies the files that a run of one program needs, and returns its binaries.
Expected<Strings> copyProgram(const Plan &P, const std::string &From,
                              const std::string &To) {
  if (P.ProjectRoot.empty()) {
    std::string File = joinPath(From, ExecutableFile);
    if (Error E = copyFile(File, joinPath(To, ExecutableFile)))
      return E;
    return Strings{File};
  }
  std::string Tree = joinPath(From, CopyFolder);
  Expected<Strings> Files = listTree(Tree);
  if (!Files)
    return Files;
  if (Error E = copyTree(Tree, *Files, joinPath(To, CopyFolder)))
    return E;
  erase_if(*Files, std::not_fn(isElfExecutable));
  return Files;
}

Error addProgram(const BundleEntry &Entry, StringRef Name, StringRef Home,
                 Libraries &Shared) {
  std::string To = joinPath(Home, Name);
  Expected<Strings> Binaries =
      copyProgram(Entry.Contents, joinPath(Entry.Folder, Name), To);
  if (!Binaries)
    return Binaries.takeError();
  Libraries Needed;
  for (const std::string &Binary : *Binaries)
    if (Error E = addDependencies(Binary, Needed))
      return E;
  for (const auto &[Library, Path] : Needed) {
    // A project's own library differs from one program to the next.
    if (!cli::isWithin(cli::realPath(Path), Entry.Folder))
      Shared.try_emplace(Library, Path);
    else if (Error E =
                 copyFile(Path, joinPath(joinPath(To, LibraryFolder), Library)))
      return E;
  }
  return Error::success();
}

/// A checksum and a relative path for each file of the entry \p Home.
Expected<Strings> inventoryOf(const std::string &Home) {
  Expected<Strings> Files = listTree(Home);
  if (!Files)
    return Files;
  Strings Lines;
  for (const std::string &File : *Files)
    if (std::string Name = cli::relativePath(File, Home);
        Name != InventoryFile && !fs::is_directory(File))
      Lines.push_back(utohexstr(xxh3_64bits(
                          fs::is_regular_file(File) ? textOrEmpty(File) : "")) +
                      " " + Name);
  return Lines;
}

/// Fails if the entry \p Home holds anything that packing didn't put there.
Error removeEntry(const std::string &Home) {
  if (!fs::exists(Home))
    return Error::success();
  Expected<Strings> Now = inventoryOf(Home);
  if (!Now)
    return Now.takeError();
  std::string Text = textOrEmpty(joinPath(Home, InventoryFile));
  StringSet<> Packed(from_range, split(Text, '\0'));
  for (StringRef Line : *Now)
    if (!Packed.contains(Line))
      return createStringError(
          "--bundle would remove '" + joinPath(Home, Line.split(' ').second) +
          "', which is new or edited; move it, or choose another --name");
  std::ignore = fs::remove_directories(Home);
  return Error::success();
}

Error fillEntry(BundleEntry &Entry, StringRef Bundle, const std::string &Home) {
  Plan &P = Entry.Contents;
  P.Runtime = join(split(P.Compiler, ' '), "-");
  std::string Support = installedPath("lib");
  std::string LibraryRoot = joinPath(Bundle, LibraryFolder);
  if (Error E = makeDirectory(Home))
    return E;
  if (Error E = share(joinPath(Support, "rowmap-run"), joinPath(Bundle, "run")))
    return E;
  for (StringRef Probe : {StringRef(P.Probe), StringRef(FileLogProbe)})
    if (Error E = share(joinPath(Support, Probe), joinPath(LibraryRoot, Probe)))
      return E;
  Libraries Shared;
  for (const Program &Built : P.Programs)
    if (Built.Built)
      if (Error E = addProgram(Entry, Built.Name, Home, Shared))
        return E;
  if (Entry.HasSerial)
    if (Error E = addProgram(Entry, SerialName, Home, Shared))
      return E;
  if (Error E = addDependencies(joinPath(Support, P.Probe), Shared))
    return E;
  if (P.Target == Device::Gpu)
    if (Error E = addPlugins(Entry.Compiler, Shared))
      return E;
  for (const auto &[Name, Path] : Shared)
    if (Error E = shareLibrary(Name, Path, joinPath(LibraryRoot, P.Runtime)))
      return E;
  for (const char *File : {InputFile, ExpectedOutputFile})
    if (std::string From = joinPath(Entry.Folder, File); fs::exists(From))
      if (Error E = copyFile(From, joinPath(Home, File)))
        return E;
  return savePacked(joinPath(Home, PlanFile), P);
}

Error addEntry(BundleEntry &Entry, StringRef Bundle) {
  std::string Home =
      cli::realPath(joinPath(joinPath(Bundle, EntriesFolder), Entry.Name));
  if (Error E = writeText(joinPath(Bundle, MarkFile), ""))
    return E;
  if (Error E = removeEntry(Home))
    return E;
  if (Error E = fillEntry(Entry, Bundle, Home)) {
    std::ignore = fs::remove_directories(Home);
    return E;
  }
  Expected<Strings> Lines = inventoryOf(Home);
  if (!Lines)
    return Lines.takeError();
  return writeText(joinPath(Home, InventoryFile),
                   join(*Lines, StringRef("\0", 1)));
}

bool isBundleArchive(const std::string &File) {
  auto Answer = expectedToOptional(
      capture({{"tar", "--force-local", "--test-label", "-f", File}}));
  return Answer && StringRef(Answer->Text).trim() == ArchiveLabel;
}

Error writeArchive(StringRef Parent, const std::string &Top,
                   StringRef Archive) {
  // The same suffix, which tells tar how to compress.
  std::string Partial =
      joinPath(path::parent_path(Archive),
               ("." + itostr(getpid()) + "." + path::filename(Archive)).str());
  FileRemover Remover(Partial);
  Command Tar{{"tar", "--force-local", "--format=pax", "--label", ArchiveLabel,
               "-caf", Partial, "--", Top},
              Parent.str()};
  Tar.Environment["XZ_OPT"] = "-3 -T0";
  Expected<Transcript> Result = capture(Tar);
  if (!Result)
    return Result.takeError();
  if (!Result->Succeeded)
    return createStringError("can't write '" + Archive +
                             "': " + StringRef(Result->Text).trim());
  return fileError(Archive, fs::rename(Partial, Archive));
}

} // namespace

Error checkDestination(StringRef Destination, const Strings &Inputs) {
  if (!isFolder(Destination))
    return cli::checkOutput("--bundle", Destination, Inputs,
                            "an earlier bundle", isBundleArchive);
  std::string Folder = cli::realPath(Destination);
  if (!fs::exists(Folder))
    return Error::success();
  std::error_code EC;
  bool IsEmpty = fs::directory_iterator(Folder, EC) == fs::directory_iterator();
  if (EC)
    return createFileError(Destination, EC);
  if (!IsEmpty && !fs::exists(joinPath(Folder, MarkFile)))
    return createStringError("--bundle needs a new or empty folder, or a "
                             "bundle, and '" +
                             Destination + "' is none of these");
  for (const std::string &Input : Inputs)
    if (cli::isWithin(cli::realPath(Input), joinPath(Folder, EntriesFolder)))
      return createStringError("--bundle could overwrite '" + Input +
                               "', which is an input; name another folder");
  return Error::success();
}

Expected<std::string> writeBundle(BundleEntry Entry, StringRef Destination) {
  if (isFolder(Destination)) {
    if (Error E = addEntry(Entry, Destination))
      return E;
    return shellLine({joinPath(Destination, "run"), Entry.Name});
  }
  StringRef File = path::filename(Destination);
  std::string Top = File.split('.').first.str();
  if (Top.empty() || Top == File)
    Top += "-bundle";
  Scratch Staging;
  if (Error E = Staging.create())
    return E;
  if (Error E = addEntry(Entry, joinPath(Staging.path(), Top)))
    return E;
  if (Error E =
          writeArchive(Staging.path(), Top, cli::absolutePath(Destination)))
    return E;
  return shellLine({"tar", "-xf", File.str()}) + " && " +
         shellLine({Top + "/run"});
}

} // namespace rowmap::verify
