//===- Options.cpp - What the user asked of verify ------------------------===//

#include "tool/verify/build/Options.h"
#include "tool/verify/build/OffloadFlags.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"
#include <cmath>

using namespace llvm;

namespace rowmap::verify {
namespace {

constexpr char Overview[] =
    R"(builds and runs a program before and after rowmap's fix

  rowmap verify [options] FILE... [-- COMPILER FLAGS]
  rowmap verify [options] --build=COMMAND --run=COMMAND [DIR] [FILE...]

It works on copies, and never edits the sources.
Exit status: 0 verified, 1 not verified, 2 could not tell.
)";

struct Parser {
  template <typename Base> struct Own : Base {
    template <typename... More>
    Own(Parser &P, const char *Name, StringRef Value, StringRef Help,
        const More &...Rest)
        : Base(StringRef(Name), cl::value_desc(Value), cl::desc(Help),
               cl::cat(P.Category), Rest...) {}
  };
  template <typename T> using One = Own<cl::opt<T>>;
  using Text = One<std::string>;
  using Many = Own<cl::list<std::string>>;

  cl::OptionCategory Category{"rowmap verify options"};
  Many Paths{*this, "", "", "FILE...", cl::Positional};
  One<DeviceChoice> Wanted{
      *this, "device", "DEVICE", "Where kernels run",
      cl::values(
          clEnumValN(DeviceChoice::Auto, "auto",
                     "a GPU if there is one, or for a bundle"),
          clEnumValN(DeviceChoice::Gpu, "gpu", "a GPU"),
          clEnumValN(DeviceChoice::Cpu, "cpu", "the guarded CPU device"))};
  One<StrategyChoice> Strategy{
      *this, "strategy", "STRATEGY", "The fix to try",
      cl::values(clEnumValN(StrategyChoice::Rows, "rows", "directives alone"),
                 clEnumValN(StrategyChoice::Table, "table", "through rowmap.h"),
                 clEnumValN(StrategyChoice::Both, "both",
                            "side by side, also for CUDA"))};
  One<StrategyChoice> CudaStrategy{
      *this, "cuda-strategy", "STRATEGY", "The fix to try for CUDA and HIP",
      cl::values(
          clEnumValN(StrategyChoice::Staged, "staged",
                     "a table copied from the host"),
          clEnumValN(StrategyChoice::Managed, "managed", "a managed table"),
          clEnumValN(StrategyChoice::Both, "both", "side by side"))};
  One<Format> As{*this, "format", "FORMAT", "The form of the report",
                 cl::values(clEnumValN(Format::Text, "text", "a table"),
                            clEnumValN(Format::Json, "json", "one object"))};
  Text Compiler{*this, "cc", "COMPILER", "Build with this compiler"};
  Text Checks{*this, "checks", "GLOBS", "The checks whose fixes are applied"};
  Many LinkFlags{*this, "link-flag", "FLAG", "Add a flag to the link"};
  Many Args{*this, "arg", "TEXT", "Add an argument for the program"};
  Text Input{*this, "stdin", "FILE", "The program's input ('-': this one's)"};
  One<double> TimeLimit{*this, "timeout", "SECONDS",
                        "The limit for each run (default: 60)", cl::init(60)};
  One<double> Tolerance{*this, "tolerance", "T",
                        "Numbers may differ by T * max(1, size) (default: 0)"};
  Many Ignored{*this, "ignore-lines", "REGEX",
               "Don't compare output lines that match"};
  Text ExpectedOutput{*this, "expect-output", "FILE",
                      "Compare with this text, and build no reference"};
  Text Build{*this, "build", "COMMAND", "Build a copy of the project thus"};
  Text Run{*this, "run", "COMMAND", "Run the built project thus"};
  Text Keep{*this, "keep", "DIR", "Work in this new folder, and keep it"};
  Text Bundle{*this, "bundle", "FILE",
              "Don't run: pack into this archive, or add to this DIR/"};
  Text EntryName{*this, "name", "NAME", "The program's name in the bundle"};
};

Error checkValues(const Parser &P) {
  for (const Parser::Text *Option :
       {&P.Compiler, &P.Input, &P.ExpectedOutput, &P.Build, &P.Run, &P.Keep,
        &P.Bundle, &P.EntryName})
    if (Option->getNumOccurrences() && Option->empty())
      return createStringError("--" + Option->ArgStr + " needs a value");
  if (!(P.TimeLimit > 0) || !std::isfinite(P.TimeLimit))
    return createStringError("--timeout needs a number above 0");
  if (!(P.Tolerance >= 0) || !std::isfinite(P.Tolerance))
    return createStringError("--tolerance needs a number of 0 or more");
  for (const std::string &Pattern : P.Ignored)
    if (std::string Problem; !Regex(Pattern).isValid(Problem))
      return createStringError("--ignore-lines='" + Twine(Pattern) +
                               "': " + Problem);
  if (StringRef Name = P.EntryName; Name.contains('/') || Name.starts_with("."))
    return createStringError("--name can't hold a '/' or start with a '.'");
  return Error::success();
}

Error checkCombination(const Parser &P) {
  if (P.Build.empty() != P.Run.empty())
    return createStringError("--build and --run go together");
  if (P.Build.empty() && P.Paths.empty())
    return createStringError("no input files; see 'rowmap verify --help'");
  if (!P.Run.empty() && !P.Args.empty())
    return createStringError("with --run, arguments go into its command");
  if (P.Bundle.empty() && !P.EntryName.empty())
    return createStringError("--name needs --bundle");
  return Error::success();
}

} // namespace

Expected<Options> parseOptions(ArrayRef<const char *> Args) {
  const auto *Separator = find(Args, StringRef("--"));
  std::vector<const char *> Line = {"rowmap verify"};
  Line.insert(Line.end(), Args.begin(), Separator);
  Parser P;
  cl::HideUnrelatedOptions(P.Category);
  cl::getRegisteredOptions().erase("version"); // it would be LLVM's
  if (!cl::ParseCommandLineOptions(Line.size(), Line.data(), Overview, &errs()))
    return createStringError(
        "wrong arguments: see --help; flags for the compiler go after '--'");
  if (Error E = checkValues(P))
    return E;
  if (Error E = checkCombination(P))
    return E;
  Expected<Strings> Flags =
      withoutOutputs({Separator + (Separator != Args.end()), Args.end()});
  if (!Flags)
    return Flags.takeError();
  Expected<Strings> LinkFlags = withoutOutputs(P.LinkFlags);
  if (!LinkFlags)
    return LinkFlags.takeError();
  return Options{.Paths = P.Paths,
                 .Flags = *Flags,
                 .LinkFlags = *LinkFlags,
                 .Wanted = P.Wanted,
                 .Strategy = P.Strategy,
                 .CudaStrategy = P.CudaStrategy,
                 .Compiler = P.Compiler,
                 .Checks = P.Checks,
                 .BuildCommand = P.Build,
                 .Run = {P.Args, P.Run, P.TimeLimit, P.Tolerance, P.Ignored},
                 .Input = P.Input,
                 .ExpectedOutput = P.ExpectedOutput,
                 .Keep = P.Keep,
                 .Bundle = P.Bundle,
                 .EntryName = P.EntryName,
                 .As = P.As};
}

} // namespace rowmap::verify
