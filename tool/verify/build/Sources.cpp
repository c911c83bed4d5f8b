//===- Sources.cpp - The user's files, and copies of them -----------------===//

#include "tool/verify/build/Sources.h"
#include "tool/output/Header.h"
#include "tool/project/Scanner.h"
#include "tool/support/Files.h"
#include "tool/verify/build/OffloadFlags.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace llvm::sys;

namespace rowmap::verify {
namespace {

/// Absolute, with links kept: a compiler looks for includes beside the link.
std::string plainPath(StringRef Path) {
  SmallString<128> Result(Path);
  if (!path::is_absolute(Path))
    Result = joinPath(cli::realPath("."), Path);
  path::remove_dots(Result, /*remove_dot_dot=*/true);
  return Result.str().str();
}

/// The values of \p Option, whether joined to it or apart.
Strings valuesOf(StringRef Option, const Strings &Flags) {
  Strings Values;
  for (size_t I = 0; I < Flags.size(); ++I)
    if (StringRef Rest = Flags[I]; Rest.consume_front(Option))
      Values.emplace_back(Rest.empty() && I + 1 < Flags.size() ? Flags[++I]
                                                               : Rest);
  return Values;
}

/// The scan of each of \p Units, and of all that it may include.
std::multimap<std::string, const cli::FileScan *>
withHeaders(const Strings &Units, const Strings &Flags, cli::Scanner &Scanner) {
  cli::IncludeSearch How{.NameOf = plainPath};
  // Installed libraries are used where they are.
  for (StringRef Option : {"-I", "-iquote"})
    for (const std::string &Folder : valuesOf(Option, Flags))
      if (!Folder.starts_with("/usr/include") &&
          !Folder.starts_with("/usr/lib") && !Folder.starts_with("/usr/local/"))
        How.Dirs.push_back({Folder});
  std::multimap<std::string, const cli::FileScan *> Files;
  for (bool IsFortran : {false, true}) {
    Strings Roots = IsFortran ? Strings() : valuesOf("-include", Flags);
    copy_if(Units, std::back_inserter(Roots), [&](StringRef Unit) {
      return IsFortran == (languageOf(Unit) == Language::Fortran);
    });
    How.IsFortran = IsFortran;
    Files.merge(Scanner.follow(Roots, ".", How).Files);
  }
  return Files;
}

void addSettings(StringRef Folder, std::set<std::string> &Files) {
  for (; !Folder.empty(); Folder = path::parent_path(Folder))
    if (std::string File = joinPath(Folder, ".clang-tidy"); fs::exists(File))
      Files.insert(File);
}

bool isHipHeader(StringRef Path) {
  return path::filename(Path).starts_with("hip_runtime") ||
         path::filename(Path) == "hipblas.h";
}

bool isCudaHeader(StringRef Name) {
  static const Regex Known("^(cuda|cublas)[a-z_0-9]*\\.h");
  return Known.match(Name) || isHipHeader(Name);
}

bool isHeader(StringRef File) {
  return is_contained({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc"},
                      path::extension(File));
}

/// What the text of the units, and of the headers that may belong to them, has.
Features featuresOf(const Options &O, const Sources &S,
                    function_ref<bool(StringRef File)> Counts) {
  cli::Scanner Scanner;
  auto Files = withHeaders(S.Units, O.Flags, Scanner);
  for (const std::string &File : S.Tree)
    for (bool IsFortran : {false, true})
      if (isHeader(File) && fs::is_regular_file(File))
        Files.emplace(File, Scanner.scanFile(File, IsFortran));
  bool MayBeHip = false, MayBeCuda = false;
  Features Uses;
  for (const auto &[File, Scan] : Files) {
    // rowmap.h has a branch for each model, and follows the program's.
    if (!Scan || !Counts(File) || path::filename(File) == cli::HeaderName)
      continue;
    Uses.OpenMP |= Scan->has(cli::FileScan::TargetDirective);
    Uses.OpenACC |= Scan->has(cli::FileScan::AccDirective);
    Uses.UnifiedMemory |= Scan->has(cli::FileScan::RequiresUnifiedMemory);
    Uses.DeclaresForDevice |= Scan->has(cli::FileScan::DeclaresForDevice);
    Uses.Cuda |= languageOf(File) == Language::Cuda ||
                 any_of(Scan->Includes, [](const auto &Included) {
                   return isCudaHeader(Included.Name);
                 });
    Uses.Hip |= StringRef(File).ends_with(".hip");
    for (const cli::FileScan::Include &Included : Scan->Includes) {
      const bool IsHip = isHipHeader(Included.Name);
      Uses.Hip |= IsHip && !Included.IsConditional;
      MayBeHip |= IsHip;
      MayBeCuda |= !IsHip && isCudaHeader(Included.Name);
    }
    MayBeCuda |= StringRef(File).ends_with(".cu");
  }
  // Code that has a branch for each is CUDA, unless --cc names hipcc.
  Uses.Hip |=
      MayBeHip && (!MayBeCuda || StringRef(O.Compiler).contains("hipcc"));
  return Uses;
}

/// Sources that hold both models are built with the one that the flags name.
Features chooseModel(Features Uses, const Strings &Flags) {
  Features Asked = featuresAskedBy(Flags);
  if (Uses.OpenMP && Uses.OpenACC && Asked.OpenMP != Asked.OpenACC)
    (Asked.OpenACC ? Uses.OpenMP : Uses.OpenACC) = false;
  Uses.OpenACC |= Asked.OpenACC;
  Uses.OpenMP |= !Uses.OpenACC && !Uses.Cuda;
  Uses.UnifiedMemory |= Asked.UnifiedMemory;
  return Uses;
}

/// A CMake build folder is tied to the original tree by absolute paths.
bool isLeftOut(StringRef Folder) {
  return is_contained({".git", ".hg", ".svn"}, path::filename(Folder)) ||
         fs::exists(Folder + "/CMakeCache.txt");
}

Error addProject(const Options &O, Sources &S) {
  if (S.Root.empty())
    S.Root = cli::realPath(".");
  for (std::string &Unit : S.Units) {
    Unit = cli::absolutePath(Unit);
    if (!cli::isWithin(Unit, S.Root))
      return createStringError("'" + Unit + "' is outside the project");
  }
  if (Error E =
          listTree(S.Root, [&](StringRef Folder) {
            return isLeftOut(Folder) ||
                   (!O.Keep.empty() && Folder == cli::realPath(O.Keep)) ||
                   (!O.Bundle.empty() && Folder == cli::realPath(O.Bundle));
          }).moveInto(S.Tree))
    return E;
  if (S.Units.empty())
    copy_if(S.Tree, std::back_inserter(S.Units), [](StringRef File) {
      return languageOf(File) && fs::is_regular_file(File);
    });
  if (S.Units.empty())
    return createStringError("'" + S.Root + "' holds no source files");
  return Error::success();
}

Error addPath(const Options &O, const std::string &Path, Sources &S) {
  if (std::error_code EC = fs::access(Path, fs::AccessMode::Exist))
    return createFileError(Path, EC);
  if (fs::is_directory(Path)) {
    if (O.BuildCommand.empty() || !S.Root.empty())
      return createStringError("'" + Path +
                               "' is a folder; --build and --run take one");
    S.Root = cli::realPath(Path);
    return Error::success();
  }
  if (!languageOf(Path) || !fs::is_regular_file(Path))
    return createStringError(
        "'" + Path + "' is not a C, C++, CUDA, HIP or Fortran source file; " +
        "objects and libraries go into --link-flag");
  S.Units.push_back(plainPath(Path));
  return Error::success();
}

/// Makes a copied object or program older than every source, or 'make' would
/// take it for up to date. Such files keep their order, as Autotools needs.
Error backdate(const std::string &Original, const std::string &File) {
  fs::file_status Status;
  if (std::error_code EC = fs::status(Original, Status))
    return createFileError(Original, EC);
  int Descriptor;
  if (std::error_code EC = fs::openFileForRead(File, Descriptor))
    return createFileError(File, EC);
  std::error_code EC = fs::setLastAccessAndModificationTime(
      Descriptor, Status.getLastModificationTime() - std::chrono::hours(24));
  std::ignore = fs::closeFile(Descriptor);
  return fileError(File, EC);
}

} // namespace

std::optional<Language> languageOf(StringRef File) {
  if (File.ends_with(".C"))
    return Language::Cxx;
  return StringSwitch<std::optional<Language>>(path::extension(File).lower())
      .Case(".c", Language::C)
      .Cases({".cc", ".cpp", ".cxx", ".c++"}, Language::Cxx)
      .Cases({".cu", ".hip"}, Language::Cuda)
      .Cases({".f", ".for", ".f90", ".f95", ".f03", ".f08"}, Language::Fortran)
      .Default(std::nullopt);
}

Language Sources::mainLanguage() const {
  return *max_element(
      map_range(Units, [](StringRef Unit) { return *languageOf(Unit); }));
}

bool Sources::hasC() const {
  return any_of(Units, [](StringRef Unit) {
    return languageOf(Unit) != Language::Fortran;
  });
}

Expected<Sources> findSources(const Options &O) {
  Sources S;
  for (const std::string &Path : O.Paths)
    if (Error E = addPath(O, Path, S))
      return E;
  if (!O.BuildCommand.empty())
    if (Error E = addProject(O, S))
      return E;
  cli::Scanner Scanner;
  for (const auto &[File, Scan] : withHeaders(S.Units, O.Flags, Scanner))
    S.Loose.insert(File);
  for (const std::string &Unit : S.Units)
    addSettings(path::parent_path(Unit), S.Loose);
  if (!S.Root.empty())
    std::erase_if(S.Loose,
                  [&](StringRef File) { return cli::isWithin(File, S.Root); });
  Features Text = featuresOf(O, S, [](StringRef) { return true; });
  S.Uses = chooseModel(Text, O.Flags);
  bool HasTwoLanguages = S.mainLanguage() == Language::Fortran && S.hasC();
  // Files that the user names are all compiled, though not all they include.
  S.IsMixed = (S.Uses.OpenMP + S.Uses.OpenACC + S.Uses.Cuda > 1 ||
               Text.UnifiedMemory || HasTwoLanguages) &&
              (!S.Root.empty() || S.mainLanguage() < Language::Cuda);
  return S;
}

void keepToFiles(const Options &O, const std::set<std::string> &Read,
                 Sources &S) {
  auto IsRead = [&](StringRef File) {
    return Read.contains(cli::realPath(File));
  };
  if (none_of(S.Units, IsRead))
    return;
  erase_if(S.Units, std::not_fn(IsRead));
  Features Text = featuresOf(O, S, IsRead);
  // The '#include' may stand in a branch that is off.
  Text.Cuda &= any_of(
      Read, [](StringRef File) { return isCudaHeader(path::filename(File)); });
  S.Uses = chooseModel(Text, O.Flags);
}

Error copySources(const Sources &S, const std::string &Copy) {
  for (const std::string &File : S.Loose)
    if (Error E = copyFile(File, Copy + File))
      return E;
  if (S.Root.empty())
    return Error::success();
  if (Error E = copyTree(S.Root, S.Tree, Copy + S.Root))
    return E;
  for (const std::string &File : S.Tree)
    if (!languageOf(File) && !isHeader(File) &&
        fs::get_file_type(Copy + File, /*Follow=*/false) ==
            fs::file_type::regular_file)
      if (Error E = backdate(File, Copy + File))
        return E;
  return Error::success();
}

Strings redirectIncludes(const Strings &Flags,
                         function_ref<std::string(StringRef)> CopyOf) {
  Strings Result;
  for (StringRef Option : {"-iquote", "-I"})
    for (const std::string &Folder : valuesOf(Option, Flags))
      Result.insert(Result.end(), {Option.str(), CopyOf(Folder)});
  for (const auto &[Index, Flag] : enumerate(Flags)) {
    bool IsForced =
        Index > 0 && Flags[Index - 1] == "-include" && fs::exists(CopyOf(Flag));
    Result.push_back(IsForced ? CopyOf(Flag) : Flag);
  }
  return Result;
}

Strings redirectIncludes(const Strings &Flags, const std::string &Copy) {
  return redirectIncludes(
      Flags, [&](StringRef Path) { return Copy + plainPath(Path); });
}

} // namespace rowmap::verify
