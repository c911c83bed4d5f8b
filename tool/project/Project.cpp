//===- Project.cpp - Which files to analyse, and how ----------------------===//

#include "tool/project/Project.h"
#include "rules/core/FortranRequest.h"
#include "rules/core/Paths.h"
#include "tool/project/Database.h"
#include "tool/project/Scanner.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::tooling;

namespace rowmap::cli {
namespace {

/// A relative directory in \p Command starts at \p Home.
Job makeJob(CompileCommand Command, StringRef Home) {
  std::string Directory = realPath(Command.Directory, Home);
  return {absolutePath(Command.Filename, Directory), Directory,
          std::move(Command.CommandLine)};
}

std::vector<Job> jobsOf(const CompilationDatabase &Commands, StringRef Home) {
  std::vector<Job> Jobs;
  for (CompileCommand &Command : Commands.getAllCompileCommands())
    Jobs.push_back(makeJob(std::move(Command), Home));
  return Jobs;
}

/// The directory of the project's own sources: neither generated files nor a
/// few files from elsewhere move it.
std::string sourceRoot(std::vector<std::string> Files, StringRef BuildDir) {
  auto CountIn = [&](StringRef Directory) -> size_t {
    return count_if(Files, [&](StringRef F) { return isWithin(F, Directory); });
  };
  bool IsCMakeBuild = sys::fs::exists(joinPath(BuildDir, "CMakeCache.txt")) &&
                      !sys::fs::exists(joinPath(BuildDir, "CMakeLists.txt"));
  if (size_t Inside = CountIn(BuildDir);
      IsCMakeBuild ? Inside < Files.size() : 2 * Inside < Files.size())
    erase_if(Files, [&](StringRef F) { return isWithin(F, BuildDir); });

  StringRef Top = BuildDir;
  while (2 * CountIn(Top) < Files.size())
    Top = sys::path::parent_path(Top);
  erase_if(Files, [&](StringRef F) { return !isWithin(F, Top); });
  return commonDirectory(Files);
}

/// Gives each file that was asked for, but that \p Known doesn't list, the
/// command of the most similar one.
void guessCommands(std::vector<Filter> &Filters, Database Known,
                   StringRef Home) {
  auto IsUnlisted = [](const Filter &F) {
    return !F.HasSources && sys::fs::is_regular_file(F.Path);
  };
  if (none_of(Filters, IsUnlisted))
    return;
  Database Guesser = inferMissingCompileCommands(std::move(Known));
  for (Filter &F : make_filter_range(Filters, IsUnlisted)) {
    std::vector<CompileCommand> Guesses = Guesser->getCompileCommands(F.Path);
    if (Guesses.empty())
      continue;
    Job &J = F.Guess.emplace(makeJob(std::move(Guesses.front()), Home));
    // The guess ends in `-- FILE`, after which no flag could be added.
    J.Command.erase(find(J.Command, "--"), J.Command.end());
    J.IsNamed = true;
  }
}

Expected<Project> fromDatabase(const Selection &Asked) {
  std::string File = absolutePath(Asked.BuildDir);
  if (!sys::fs::is_regular_file(File))
    File = joinPath(realPath(File), DatabaseName);
  StringRef Home = sys::path::parent_path(File);
  if (!sys::fs::exists(File))
    return createStringError(
        "there is no '" + displayPath(File) +
        "'; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  Expected<Database> Read = readDatabase(File);
  if (!Read)
    return Read.takeError();

  std::vector<Job> All = jobsOf(**Read, Home);
  std::vector<std::string> Sources;
  for (const Job &J : All)
    if (languageOf(J) != Language::Other)
      Sources.push_back(J.File);
  if (Sources.empty())
    return createStringError(
        "'" + displayPath(File) +
        "' lists no sources in a language that rowmap reads");

  Project P;
  P.Root = sourceRoot(std::move(Sources), Home);
  for (const std::string &Path : Asked.Paths)
    P.Filters.push_back({realPath(Path)});
  for (Job &J : All) {
    std::string Real = realPath(J.File);
    bool IsWanted = P.Filters.empty();
    for (Filter &F : P.Filters)
      if (isWithin(Real, F.Path) || isWithin(J.File, F.Path)) {
        IsWanted = F.HasSources = true;
        J.IsNamed |= F.Path == Real;
      }
    // Offload code in an unknown language stays a job, whose analysis fails.
    if (languageOf(J) != Language::Other ||
        (IsWanted && (J.IsNamed || Scanner().mentionsOffload(J.File))))
      (IsWanted ? P.Jobs : P.Others).push_back(std::move(J));
    else if (IsWanted)
      P.OtherLanguages.insert(J.File);
  }
  guessCommands(P.Filters, std::move(*Read), Home);
  return P;
}

/// The database in \p Home, or null if it has none.
Expected<Database> databaseIn(StringRef Home) {
  if (std::string File = joinPath(Home, DatabaseName); sys::fs::exists(File))
    return readDatabase(File);
  std::string Ignored;
  return FixedCompilationDatabase::loadFromFile(
      joinPath(Home, "compile_flags.txt"), Ignored);
}

/// The databases in the directories above the files that the user named.
class NearbyDatabases {
public:
  /// The jobs for \p File from the nearest database that has any.
  Expected<std::vector<Job>> jobsFor(const std::string &File) {
    std::vector<Job> Jobs;
    for (StringRef Home = sys::path::parent_path(File);
         !Home.empty() && Jobs.empty(); Home = sys::path::parent_path(Home)) {
      auto [Entry, IsNew] = Loaded.try_emplace(Home);
      if (IsNew)
        if (Error E = databaseIn(Home).moveInto(Entry->second))
          return createStringError(toString(std::move(E)) +
                                   "; repair it, or give the flags after '--'");
      if (!Entry->second)
        continue;
      for (CompileCommand &Command : Entry->second->getCompileCommands(File))
        Jobs.push_back(makeJob(std::move(Command), Home));
      if (!Jobs.empty())
        Used.insert(Home.str());
    }
    return Jobs;
  }

  /// The jobs of the databases that jobsFor() drew on, but for \p Named.
  std::vector<Job> otherJobs(ArrayRef<Job> Named) const {
    std::set<std::string> Files;
    for (const Job &J : Named)
      Files.insert(J.File);
    std::vector<Job> Others;
    for (const std::string &Home : Used)
      for (Job &J : jobsOf(*Loaded.at(Home), Home))
        if (!Files.contains(J.File) && languageOf(J) != Language::Other)
          Others.push_back(std::move(J));
    return Others;
  }

private:
  StringMap<Database> Loaded;
  std::set<std::string> Used;
};

Expected<Project> fromFiles(const Selection &Asked) {
  Project P;
  NearbyDatabases Nearby;
  for (const std::string &Path : Asked.Paths) {
    std::string File = absolutePath(Path);
    std::vector<Job> Jobs;
    if (!Asked.CompilerFlags)
      if (Error E = Nearby.jobsFor(File).moveInto(Jobs))
        return E;
    if (Jobs.empty())
      Jobs.push_back({File, realPath("."), {"clang"}});
    for (Job &J : Jobs) {
      J.IsNamed = true;
      P.Jobs.push_back(std::move(J));
    }
  }
  P.Others = Nearby.otherJobs(P.Jobs);
  P.Root =
      commonDirectory(to_vector(map_range(P.Jobs, std::mem_fn(&Job::File))));
  return P;
}

} // namespace

Language languageOf(const Job &J) {
  if (hasFortranName(J.File))
    return Language::Fortran;
  std::string Extension = sys::path::extension(J.File).lower();
  if (is_contained({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".cu",
                    ".cuh", ".h", ".hh", ".hip", ".hpp", ".hxx", ".i", ".ii"},
                   Extension))
    return Language::CFamily;
  // -x c, -xc++, -x cu, -x hip and the like.
  StringRef Previous;
  for (StringRef Arg : J.Command) {
    if ((Previous == "-x" || Arg.consume_front("-x")) &&
        (Arg.starts_with("c") || Arg == "hip"))
      return Language::CFamily;
    Previous = Arg;
  }
  return Language::Other;
}

Expected<Project> loadProject(const Selection &Asked) {
  Expected<Project> P =
      Asked.BuildDir.empty() ? fromFiles(Asked) : fromDatabase(Asked);
  if (!P)
    return P;
  auto AddFlags = [&](Job &J) {
    if (Asked.CompilerFlags)
      append_range(J.Command, *Asked.CompilerFlags);
    append_range(J.Command, Asked.ExtraArgs);
  };
  for_each(concat<Job>(P->Jobs, P->Others), AddFlags);
  for (Filter &F : P->Filters)
    if (F.Guess)
      AddFlags(*F.Guess);

  auto Key = [](const Job &J) {
    return std::tie(J.File, J.Directory, J.Command);
  };
  sort(P->Jobs, [&](const Job &A, const Job &B) { return Key(A) < Key(B); });
  P->Jobs.erase(unique(P->Jobs, [&](const Job &A,
                                    const Job &B) { return Key(A) == Key(B); }),
                P->Jobs.end());
  return P;
}

} // namespace rowmap::cli
