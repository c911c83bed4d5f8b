//===- Build.cpp - Builds the programs of a plan --------------------------===//

#include "tool/verify/build/Build.h"
#include "tool/support/Files.h"
#include "tool/verify/build/Rewrite.h"
#include "tool/verify/run/FileLog.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

/// The routines that GCC would answer by itself, as if there were only the
/// host, and the first gfortran that takes a flag against that.
constexpr std::pair<const char *, unsigned> DeviceQueries[] = {
    {"acc_on_device", 15},
    {"omp_is_initial_device", 15},
    {"omp_get_initial_device", 16},
    {"omp_get_num_devices", 16}};

/// Builds one program, from a copy of the sources if its folder has one.
class Builder {
public:
  Builder(const BuildSetup &W, const Sources &S, const Toolchain &T,
          StringRef Name);

  Expected<Program> build(const Recipe &R);

private:
  Strings compileFlags(Language L, const Recipe &R) const;
  std::vector<Command> fileCommands(const Recipe &R) const;
  Expected<std::vector<Command>> projectCommands(const Recipe &R) const;

  const BuildSetup &W;
  const Options &O;
  const Sources &S;
  const Toolchain &T;
  std::string Name, Home;
  /// What precedes the sources' paths: the copy's folder, or nothing.
  std::string Copy;
  FlagChanges Changes;
  /// The user's flags, after those changes.
  Strings Flags;
};

Builder::Builder(const BuildSetup &W, const Sources &S, const Toolchain &T,
                 StringRef Name)
    : W(W), O(W.Given), S(S), T(T), Name(Name), Home(joinPath(W.Folder, Name)),
      Changes{.Translate = T.Kind == Family::Clang || T.Kind == Family::Gcc,
              .DropOffload = !T.KeepsOffloadFlags || Name == ReferenceName ||
                             Name == SerialName} {
  if (sys::fs::exists(joinPath(Home, CopyFolder)))
    Copy = joinPath(Home, CopyFolder);
}

Strings Builder::compileFlags(Language L, const Recipe &R) const {
  if (L == Language::Cuda && !T.Nvcc.empty()) {
    // The other flags are in the host compiler's spelling.
    Strings Shared;
    for (const auto &[Index, Flag] : enumerate(Flags))
      if (Flag.starts_with("-I") || Flag.starts_with("-D") ||
          Flag.starts_with("-std=c++") ||
          (Index > 0 && is_contained({"-I", "-D"}, Flags[Index - 1])))
        Shared.push_back(Flag);
    return Shared;
  }
  Strings Result = R.Before;
  copy_if(Flags, std::back_inserter(Result), [&](StringRef Flag) {
    // A standard belongs to one language of a mixed program.
    return !Flag.starts_with("-std=") ||
           Flag.contains("++") == (L == Language::Cxx || L == Language::Cuda);
  });
  append_range(Result, R.After);
  // Link flags are unused in a compile step, which -Werror would not pass.
  if (T.Kind == Family::Clang && L != Language::Fortran)
    Result.emplace_back("-Qunused-arguments");
  if (T.Kind == Family::Gcc && T.Target == Device::Guarded)
    for (auto [Routine, InFortranSince] : DeviceQueries)
      if (L != Language::Fortran || T.MajorVersion >= InFortranSince)
        Result.push_back(std::string("-fno-builtin-") + Routine);
  if (L == Language::Fortran && S.Root.empty() && T.Kind == Family::Gcc) {
    Result.push_back("-J" + Home);
    for (const std::string &Unit : S.Units) // modules that are built already
      Result.push_back(("-I" + sys::path::parent_path(Unit)).str());
  } else if (L != Language::Fortran && !Copy.empty() &&
             (T.Kind == Family::Clang || T.Kind == Family::Gcc)) {
    Result.push_back("-fmacro-prefix-map=" + Copy + "=");
  }
  return Result;
}

std::vector<Command> Builder::fileCommands(const Recipe &R) const {
  Language Main = S.mainLanguage();
  if (Main == Language::Cuda && !T.Nvcc.empty())
    Main = Language::Cxx;
  std::vector<Command> Steps;
  Command Link{{T.driverFor(Main), "-o", joinPath(Home, ExecutableFile)}};
  for (const std::string &Unit : S.Units) {
    Language L = *languageOf(Unit);
    if (L == Main) {
      Link.Args.push_back(Copy + Unit);
      continue;
    }
    Link.Args.push_back(joinPath(Home, utostr(Steps.size()) + ".o"));
    Steps.push_back(
        {{T.driverFor(L), "-c", Copy + Unit, "-o", Link.Args.back()}});
    append_range(Steps.back().Args, compileFlags(L, R));
  }
  append_range(Link.Args, O.LinkFlags);
  append_range(Link.Args, compileFlags(Main, R));
  Link.Args.emplace_back("-lm");
  if (Main == Language::Fortran && !Steps.empty())
    Link.Args.emplace_back("-lstdc++");
  Steps.push_back(std::move(Link));
  return Steps;
}

/// The compilers are scripts that add the flags, since a makefile overrides
/// CFLAGS more often than CC.
Expected<std::vector<Command>> Builder::projectCommands(const Recipe &R) const {
  Command Build{{"/bin/sh", "-c", O.BuildCommand}, Copy + S.Root};
  for (auto [Variable, L] : {std::pair{"CC", Language::C},
                             {"CXX", Language::Cxx},
                             {"FC", Language::Fortran}}) {
    if (T.Kind == Family::Nvcc)
      break;
    Recipe Added{R.Before, O.LinkFlags};
    append_range(Added.After, compileFlags(L, {{}, R.After}));
    std::string Script = joinPath(Home, StringRef(Variable).lower());
    if (Error E = writeScript(Script, T.driverFor(L), Changes, Added))
      return E;
    Build.Environment[Variable] = Script;
  }
  return std::vector{Build};
}

Expected<Program> Builder::build(const Recipe &R) {
  if (Error E = Changes.apply(T.Flags).moveInto(Flags))
    return E;
  if (!Copy.empty())
    Flags = redirectIncludes(Flags, Copy);
  if (Error E = makeDirectory(Home))
    return E;
  Expected<std::vector<Command>> Steps =
      S.Root.empty() ? fileCommands(R) : projectCommands(R);
  if (!Steps)
    return Steps.takeError();
  Program P{Name, /*Built=*/true};
  std::string Log;
  for (Command &Step : *Steps) {
    Step.Environment.insert(W.Environment.begin(), W.Environment.end());
    Step.Activity = "building '" + Name + "'";
    Expected<Transcript> Result = capture(Step);
    if (!Result)
      return Result.takeError();
    Log += "$ " + shellLine(Step.Args) + "\n" + Result->Text;
    if (Result->Succeeded)
      continue;
    P.Built = false;
    P.BuildError = mainComplaint(
        Copy.empty() ? Result->Text : join(split(Result->Text, Copy), ""));
    break;
  }
  if (Error E = writeText(joinPath(Home, "build.log"), Log))
    return E;
  return P;
}

std::string copyOf(const std::string &Folder, StringRef Name) {
  return joinPath(joinPath(Folder, Name), CopyFolder);
}

/// Builds the sources as they are, with the first of \p Recipes that works.
Expected<Program> buildUnchanged(const BuildSetup &W, const Sources &S,
                                 const Toolchain &T, StringRef Name,
                                 ArrayRef<Recipe> Recipes) {
  std::ignore = sys::fs::remove_directories(joinPath(W.Folder, Name));
  if (!S.Root.empty())
    if (Error E = copySources(S, copyOf(W.Folder, Name)))
      return E;
  Expected<Program> P = Builder(W, S, T, Name).build(Recipes.front());
  if (!P || P->Built || Recipes.size() == 1)
    return P;
  return buildUnchanged(W, S, T, Name, Recipes.drop_front());
}

std::string probeFor(const Toolchain &T, const Features &Uses) {
  if (T.Target == Device::Guarded)
    return "librowmap-guard.so";
  return T.Kind == Family::Clang && !Uses.Cuda ? "librowmap-count-ompt.so"
                                               : "librowmap-count-cuda.so";
}

} // namespace

Error keepToCompiledFiles(const BuildSetup &W, Sources &S) {
  if (!S.IsMixed)
    return Error::success();
  Options OnCpu = W.Given;
  OnCpu.Wanted = DeviceChoice::Cpu;
  BuildSetup Trial{OnCpu, joinPath(W.Folder, "survey")};
  std::string Log = joinPath(Trial.Folder, "read.log");
  std::string Copy = copyOf(Trial.Folder, ReferenceName);

  // The build's own flags may suit only Clang, or only GCC. OpenACC and
  // Fortran choose the second.
  for (Features Guess :
       {Features{.OpenMP = true}, Features{.OpenMP = true, .OpenACC = true}}) {
    Sources Assumed = S;
    Assumed.Uses = Guess;
    if (!Guess.OpenACC && S.hasC())
      erase_if(Assumed.Units, [](StringRef Unit) {
        return languageOf(Unit) == Language::Fortran;
      });
    std::optional<Toolchain> T =
        expectedToOptional(chooseToolchain(OnCpu, Assumed, Trial.Folder));
    if (!T || T->ForReference.empty())
      continue;
    Command Watch;
    if (Error E =
            logOpenedFiles(Watch, Access::Read, installedPath("lib"), Log))
      return E;
    Trial.Environment = Watch.Environment;
    Expected<Program> P =
        buildUnchanged(Trial, S, *T, ReferenceName, T->ForReference);
    if (!P)
      return P.takeError();
    if (!P->Built)
      continue;
    std::set<std::string> Read;
    for (const std::string &File : readOpenedFiles(Log))
      Read.insert(cli::isWithin(File, Copy) ? File.substr(Copy.size()) : File);
    keepToFiles(W.Given, Read, S);
    break;
  }
  std::ignore = sys::fs::remove_directories(Trial.Folder);
  return Error::success();
}

Expected<Program> buildSerial(const BuildSetup &W, const Sources &S,
                              const Toolchain &T) {
  return buildUnchanged(W, S, T, SerialName, T.ForReference.back());
}

Expected<Plan> buildPlan(const BuildSetup &W, const Sources &S,
                         const Toolchain &T) {
  const Options &O = W.Given;
  Plan P{.Target = T.Target,
         .Compiler = T.Description,
         .Probe = probeFor(T, S.Uses),
         .ProjectRoot = S.Root,
         .NeedsGpu = S.Uses.Cuda,
         .SharesMemory = S.Uses.UnifiedMemory,
         .Run = O.Run,
         .Notes = T.Notes};
  if (O.ExpectedOutput.empty() && !T.ForReference.empty())
    if (Error E = buildUnchanged(W, S, T, ReferenceName, T.ForReference)
                      .moveInto(P.Programs.emplace_back()))
      return E;
  if (Error E = buildUnchanged(W, S, T, OriginalName, T.ForDevice)
                    .moveInto(P.Programs.emplace_back()))
    return E;
  size_t Original = P.Programs.size() - 1;

  // Only a build that got to its end has named all of its files.
  Recording Recorded;
  auto Complete = find_if(P.Programs, [](const Program &P) { return P.Built; });
  if (!S.Root.empty() && Complete != P.Programs.end()) {
    Recorded = readRecording(joinPath(W.Folder, Complete->Name));
    for (const CompilerCall &Call : Recorded.Calls)
      P.SharesMemory |= featuresAskedBy(Call.Args).UnifiedMemory;
    if (Recorded.Calls.empty() && T.Kind != Family::Nvcc)
      P.Notes.emplace_back(
          "note: the build called none of $CC, $CXX and $FC, so it chose its "
          "own compiler and device; try --build='make CC=\"$CC\"'");
  }

  Rewritten Previous;
  for (const Variant &V : variantsOf(O, S)) {
    std::string Copy = copyOf(W.Folder, V.Name);
    if (Error E = copySources(S, Copy))
      return E;
    Expected<Rewritten> R = rewrite(O, S, V, Copy, Recorded);
    if (!R)
      return R.takeError();
    if (R->Texts.empty()) {
      P.Programs[Original].FindingsLeft = R->FindingsLeft;
      P.Notes.push_back(V.Name + ": rowmap changes nothing");
    } else if (R->Texts == Previous.Texts) {
      P.Notes.push_back(V.Name + ": the same text as " +
                        P.Programs.back().Name);
    } else {
      Program &Fixed = P.Programs.emplace_back();
      if (Error E = Builder(W, S, T, V.Name).build(T.ForDevice).moveInto(Fixed))
        return E;
      Fixed.BuildError = withUsersLines(Fixed.BuildError, R->Edited);
      Fixed.FindingsLeft = R->FindingsLeft;
      Fixed.Edited = R->Edited;
      Previous = std::move(*R);
    }
  }
  return P;
}

} // namespace rowmap::verify
