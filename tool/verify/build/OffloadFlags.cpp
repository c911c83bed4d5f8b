//===- OffloadFlags.cpp - The user's flags, for another device ------------===//

#include "tool/verify/build/OffloadFlags.h"
#include "tool/project/Flags.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include <fnmatch.h>

using namespace llvm;

namespace rowmap::verify {
namespace {

/// Shell patterns.
using Patterns = std::initializer_list<const char *>;

bool matches(const std::string &Flag, Patterns Any) {
  return any_of(Any, [&](const char *Pattern) {
    return fnmatch(Pattern, Flag.c_str(), 0) == 0;
  });
}

/// Flags of NVIDIA's, Intel's and Cray's compilers that choose a device.
const Patterns ForeignOffload = {"-mp",       "-mp=*", "-acc",    "-acc=*",
                                 "-gpu=*",    "-ta=*", "-Minfo*", "-qopenmp",
                                 "-fiopenmp", "-homp", "-hacc",   "-stdpar",
                                 "-stdpar=*"};
const Patterns ForeignOthers = {"-fast", "-M[a-z]*", "-tp",
                                "-tp=*", "-cuda",    "-xHost"};
const Patterns OwnOffload = {
    "-fopenmp=*",         "-fopenmp-targets=*",         "--offload-arch=*",
    "-fopenmp-cuda-mode", "-fopenmp-offload-mandatory", "-foffload*"};

/// How one stage of a build is told to write a file.
struct OutputFlags {
  /// Those whose next word belongs to them, and those that are one word.
  Patterns WithValue, Alone;
};
const OutputFlags DriverOutputs = {
    {"-o", "--output", "--output-file", "-M[FJTQ]", "-dumpdir", "-dumpbase",
     "-aux-info", "*-serialize-diagnostics"},
    {"-o?*", "--output=*", "--output-file=*", "-M[FJTQ]?*", "-M[DP]", "-MMD",
     "--write-*dependencies", "*-save-temps*", "-save-stats*", "-fdump-*",
     "-fopt-info*", "-ftime-trace*", "-fproc-stat-report=*",
     "-f*optimization-record*", "-fprofile-note=*", "-aux-info=*"}};
/// These only look like -o with a file.
const Patterns NoOutputs = {"-openmp*", "-opt-*", "-optf*", "-offload*"};
const OutputFlags PreprocessorOutputs = {{"-o", "-M[DFTQ]", "-MMD"},
                                         {"-MP", "-M[FTQ]?*"}};
const OutputFlags LinkerOutputs = {
    {"-o", "--output", "-Map", "--Map", "--dependency-file"},
    {"--output=*", "-Map=*", "--Map=*", "--dependency-file=*"}};

/// Sees the words for one stage in order, and tells which to drop.
class OutputFilter {
public:
  explicit OutputFilter(const OutputFlags &Known) : Known(Known) {}

  bool drops(const std::string &Word) {
    if (std::exchange(AwaitsValue, false))
      return true;
    AwaitsValue = matches(Word, Known.WithValue);
    return AwaitsValue ||
           (matches(Word, Known.Alone) && !matches(Word, NoOutputs));
  }

private:
  const OutputFlags &Known;
  bool AwaitsValue = false;
};

Expected<cli::ClangFlags> asClangs(const Strings &Flags) {
  cli::Job Job{.Directory = cli::realPath("."), .Command = {"cc"}};
  append_range(Job.Command, Flags);
  return cli::translateCommand(Job);
}

/// rowmap's translation keeps what bears on the meaning of the source. A build
/// also needs its files, and what says which steps to take and what to link.
Expected<Strings> translate(const Strings &Args) {
  Strings Kept, Rest;
  for (size_t I = 0; I < Args.size(); ++I) {
    const std::string &Arg = Args[I];
    if (matches(Arg, {"-[olLJ]", "-M[FTQ]", "-module"}) && I + 1 < Args.size())
      Kept.insert(Kept.end(), {Arg == "-module" ? "-J" : Arg, Args[++I]});
    else if (matches(Arg, {"-Mpreprocess"}))
      Kept.emplace_back("-cpp");
    else if (matches(Arg,
                     {"-[cSEgM]", "-M[MDP]", "-MMD", "-[lLJ]?*", "-Wl,*",
                      "-shared", "[!-]*.[oa]", "[!-]*.so", "[!-]*.so.*"}) ||
             (!Arg.starts_with("-") && languageOf(Arg)))
      Kept.push_back(Arg);
    else if (Arg != "-fast") // Clang knows the name, but not as nvc means it
      Rest.push_back(Arg);
  }
  Expected<cli::ClangFlags> Translated = asClangs(Rest);
  if (!Translated)
    return Translated.takeError();
  // What is meant for Clang's front end alone has no place in a build.
  for (size_t I = 0; I < Translated->Args.size(); ++I)
    if (Translated->Args[I] == "-Xclang")
      ++I;
    else
      Kept.push_back(Translated->Args[I]);
  return Kept;
}

} // namespace

SortedFlags sortFlags(const Strings &Flags) {
  SortedFlags Sorted;
  bool IsOperand = false;
  for (const std::string &Flag : Flags) {
    bool TakesOperand = !IsOperand && Flag.starts_with("-Xopenmp-target");
    bool IsOffload = IsOperand || TakesOperand || matches(Flag, OwnOffload) ||
                     matches(Flag, ForeignOffload);
    (IsOffload ? Sorted.Offload : Sorted.Others).push_back(Flag);
    IsOperand = TakesOperand;
  }
  return Sorted;
}

Expected<Strings> withoutOutputs(const Strings &Flags) {
  SmallVector<const char *> Words = cli::cStrings(Flags);
  BumpPtrAllocator Arena;
  if (Error E = cl::ExpansionContext(Arena, cl::TokenizeGNUCommandLine)
                    .expandResponseFiles(Words))
    return E;
  OutputFilter Driver(DriverOutputs), Preprocessor(PreprocessorOutputs),
      Linker(LinkerOutputs);
  Strings Kept;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    bool HasNext = I + 1 < Words.size();
    if (Driver.drops(Word.str()))
      continue;
    if (Word == "-Xlinker" && HasNext) {
      if (!Linker.drops(Words[++I]))
        Kept.insert(Kept.end(), {Word.str(), Words[I]});
    } else if (Word.starts_with("-Wl,") || Word.starts_with("-Wp,")) {
      std::string Rest;
      for (StringRef Part : split(Word.drop_front(4), ','))
        if (!(Word[2] == 'l' ? Linker : Preprocessor).drops(Part.str()))
          Rest += "," + Part.str();
      if (!Rest.empty())
        Kept.push_back(Word.take_front(3).str() + Rest);
    } else if (Word == "-module" || Word.consume_front("-J")) {
      // Fortran's modules are still read from there.
      Kept.emplace_back("-I");
      if (!Word.empty() && Word != "-module")
        Kept.push_back(Word.str());
    } else {
      Kept.push_back(Word.str());
    }
  }
  return Kept;
}

Features featuresAskedBy(const Strings &Flags) {
  // The rewriting reports flags that can't be read.
  cli::ClangFlags Asked =
      expectedToOptional(asClangs(Flags)).value_or(cli::ClangFlags());
  return {.OpenMP = Asked.OpenMP,
          .OpenACC = Asked.OpenACC,
          .UnifiedMemory = is_contained(Asked.Args, "-fopenmp-force-usm")};
}

Expected<Strings> FlagChanges::apply(const Strings &Args) const {
  if (Translate && any_of(Args, [](const std::string &Arg) {
        return matches(Arg, ForeignOffload) || matches(Arg, ForeignOthers);
      }))
    return translate(Args);
  return DropOffload ? sortFlags(Args).Others : Args;
}

std::string FlagChanges::asShellCode() const {
  return formatv("words=$({0} \"$@\") || exit\neval \"set -- $words\"\n",
                 shellLine({ownExecutable(), "verify", ChangeFlagsOption,
                            Translate ? "translate" : "-",
                            DropOffload ? "drop-offload" : "-"}));
}

Error printChangedFlags(ArrayRef<const char *> Args) {
  if (Args.size() < 2)
    return createStringError(Twine(ChangeFlagsOption) + " is not for users");
  FlagChanges Changes{StringRef(Args[0]) != "-", StringRef(Args[1]) != "-"};
  Expected<Strings> Changed = Changes.apply({Args.begin() + 2, Args.end()});
  if (Changed)
    outs() << shellLine(*Changed);
  return Changed.takeError();
}

} // namespace rowmap::verify
