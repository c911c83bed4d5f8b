//===- Rewrite.cpp - Has rowmap fix a copy of the sources -----------------===//

#include "tool/verify/build/Rewrite.h"
#include "tool/driver/Report.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

std::string without(StringRef Text, StringRef Part) {
  return join(split(Text, Part), "");
}

/// The arguments that name the files in \p Copy, and their flags.
Expected<Strings> inputsOf(const Options &O, const Sources &S,
                           const std::string &Copy, const Recording &Recorded) {
  Strings Flags = redirectIncludes(O.Flags, Copy);
  if (json::Array Entries = databaseFor(Recorded, S.Units, Copy, Flags);
      !Entries.empty()) {
    std::string Folder = sys::path::parent_path(Copy).str();
    if (Error E = writeText(
            joinPath(Folder, "compile_commands.json"),
            formatv("{0:2}\n", json::Value(std::move(Entries))).str()))
      return E;
    return Strings{"-p", Folder};
  }
  Strings Args;
  for (const std::string &Unit : S.Units)
    Args.push_back(Copy + Unit);
  Args.emplace_back("--");
  append_range(Args, Flags);
  // A project's build knows its search path; here any folder will do.
  for (const std::string &Entry : S.Tree)
    if (sys::fs::is_directory(Entry))
      Args.insert(Args.end(), {"-idirafter", Copy + Entry});
  if (!S.Root.empty())
    Args.insert(Args.end(), {"-idirafter", Copy + S.Root});
  return Args;
}

/// Runs rowmap with \p Action before its other arguments.
Expected<cli::Report> call(Strings Args, Strings Action,
                           const std::string &Copy) {
  std::string Packed = Copy + "/../report.msgpack";
  Action.push_back("--pack-report=" + Packed);
  Args.insert(Args.begin() + 1, Action.begin(), Action.end());
  Command C{std::move(Args)};
  C.Activity = "rewriting the sources";
  C.Output = C.Errors = Copy + "/../rewrite.log";
  Expected<Ending> E = execute(C);
  if (!E)
    return E.takeError();
  if (E->How != Ending::Exited || E->Code > 1)
    return createStringError(
        "rowmap can't rewrite the sources:\n" +
        StringRef(without(textOrEmpty(C.Output), Copy)).trim());
  return loadPacked<cli::Report>(Packed);
}

/// The warnings of \p R, a report on \p Copy, at the lines of the user's files.
Strings warningsIn(const cli::Report &R, StringRef Copy,
                   const LineMaps &Edited) {
  Strings Warnings;
  for (const cli::Diagnostic &D : R.Findings) {
    const cli::Message &M = D.Warning;
    auto [Line, Column] = cli::lineAndColumn(R.Texts.at(M.File), M.Offset);
    std::string File = without(M.File, Copy);
    if (auto Map = Edited.find(File);
        Map != Edited.end() && Line <= Map->second.size())
      Line = Map->second[Line - 1];
    Warnings.push_back(formatv("{0}:{1}:{2}: {3} [{4}]", cli::displayPath(File),
                               Line, Column, M.Text, D.Check));
  }
  return Warnings;
}

/// The strategies of one kind that \p Chosen stands for, each with its
/// argument for rowmap. For the default there is none: rowmap chooses.
std::vector<Variant>
choices(StrategyChoice Chosen, StringRef Option, StringRef Default,
        ArrayRef<std::pair<StrategyChoice, StringRef>> All) {
  if (Chosen == StrategyChoice::Default)
    return {{Default.str(), {}}};
  std::vector<Variant> Variants;
  for (const auto &[Choice, Name] : All)
    if (Chosen == Choice || Chosen == StrategyChoice::Both)
      Variants.push_back({Name.str(), {(Option + Name).str()}});
  return Variants;
}

} // namespace

std::vector<Variant> variantsOf(const Options &O, const Sources &S) {
  using enum StrategyChoice;
  bool HasStrategies = (S.Uses.OpenMP || S.Uses.OpenACC) && S.hasC();
  if (!HasStrategies && !S.Uses.Cuda)
    return {{"rewritten", {}}};
  // rowmap itself explains a malformed '.clang-tidy'.
  auto Configured = expectedToOptional(cli::tidyOptions(S.Units.front(), {}));
  auto NameOf = [&](StringRef Option, const char *BuiltIn) -> std::string {
    std::string Value =
        Configured ? Configured->CheckOptions.lookup(Option).Value : "";
    return !Value.empty() && all_of(Value, isLower) ? Value : BuiltIn;
  };
  std::vector<Variant> Plain =
      choices(O.Strategy, "--strategy=", NameOf("rowmap.Strategy", "table"),
              {{Table, "table"}, {Rows, "rows"}});
  std::vector<Variant> Cuda = choices(
      O.CudaStrategy == Default && O.Strategy == Both ? Both : O.CudaStrategy,
      "--cuda-strategy=", NameOf("rowmap.CudaStrategy", "staged"),
      {{Staged, "staged"}, {Managed, "managed"}});

  std::vector<Variant> Variants;
  for (size_t I = 0; I < std::max(Plain.size(), Cuda.size()); ++I) {
    Variant V = Plain[I % Plain.size()];
    const Variant &ForCuda = Cuda[I % Cuda.size()];
    if (S.Uses.Cuda)
      V.Name = HasStrategies ? V.Name + "+" + ForCuda.Name : ForCuda.Name;
    append_range(V.Args, ForCuda.Args);
    if (Variants.empty() || Variants.back().Name != V.Name)
      Variants.push_back(std::move(V));
  }
  return Variants;
}

Expected<Rewritten> rewrite(const Options &O, const Sources &S,
                            const Variant &V, const std::string &Copy,
                            const Recording &Recorded) {
  Expected<Strings> Inputs = inputsOf(O, S, Copy, Recorded);
  if (!Inputs)
    return Inputs.takeError();
  Strings Args = {ownExecutable()};
  if (!O.Checks.empty())
    Args.push_back("--checks=" + O.Checks);
  append_range(Args, concat<const std::string>(V.Args, *Inputs));

  // An absolute include or a link can lead out of the copy.
  Expected<cli::Report> Report =
      call(Args, {"--fix", "--edit-only-in=" + Copy}, Copy);
  if (!Report)
    return Report.takeError();

  Rewritten Result;
  for (auto &[File, Text] : Report->fixedTexts()) {
    std::string Original = File.substr(Copy.size());
    Result.Texts[Original] = std::move(Text);
    if (Error E = mapLines(Original, File).moveInto(Result.Edited[Original]))
      return E;
  }
  if (all_of(Report->Findings, std::mem_fn(&cli::Diagnostic::hasFix)))
    return Result;
  // A fix may cure a finding that had none of its own, so look again.
  if (!Result.Texts.empty())
    if (Error E = call(Args, {}, Copy).moveInto(*Report))
      return E;
  Result.FindingsLeft = warningsIn(*Report, Copy, Result.Edited);
  return Result;
}

} // namespace rowmap::verify
