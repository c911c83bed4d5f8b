//===- Rewrite.cpp - Has rowmap fix a copy of the sources -----------------===//

#include "tool/verify/build/Rewrite.h"
#include "rules/model/Unit.h"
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

/// Runs rowmap, and returns what it printed if findings remain, with the copy's
/// paths made the original's.
Expected<std::string> call(Strings Args, const Strings &Action,
                           const std::string &Copy) {
  Args.insert(Args.begin() + 1, Action.begin(), Action.end());
  Command C{std::move(Args)};
  C.Activity = "rewriting the sources";
  C.Output = C.Errors = Copy + "/../rewrite.log";
  Expected<Ending> E = execute(C);
  if (!E)
    return E.takeError();
  std::string Text = without(textOrEmpty(C.Output), Copy);
  if (E->How != Ending::Exited || E->Code > 1)
    return createStringError("rowmap can't rewrite the sources:\n" +
                             StringRef(Text).trim());
  return E->succeeded() ? "" : Text;
}

/// Differs after a file has been written.
using Stamp = std::pair<sys::TimePoint<>, uint64_t>;

Stamp stampOf(const std::string &File) {
  sys::fs::file_status Status;
  if (sys::fs::status(File, Status, /*follow=*/false) ||
      !sys::fs::is_regular_file(Status))
    return {};
  return {Status.getLastModificationTime(), Status.getSize()};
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

Strings warningsIn(StringRef Report) {
  Strings Warnings;
  for (StringRef Line : split(Report, '\n'))
    if (auto [Place, Message] = Line.split(": warning: ");
        Message.contains("[rowmap-") && !Place.starts_with(" "))
      Warnings.push_back((cli::displayPath(Place) + ": " + Message).str());
  return Warnings;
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
  const rowmap::Settings BuiltIn;
  std::vector<Variant> Plain =
      choices(O.Strategy, "--strategy=", NameOf("rowmap.Strategy", "table"),
              {{Table, "table"}, {Rows, "rows"}});
  std::vector<Variant> Cuda = choices(
      O.CudaStrategy == Default && O.Strategy == Both ? Both : O.CudaStrategy,
      "--cuda-strategy=",
      NameOf("rowmap.CudaStrategy", BuiltIn.CudaStrategy == CudaStrategy::Staged
                                        ? "staged"
                                        : "managed"),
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

Expected<Rewritten> rewrite(const std::string &Rowmap, const Options &O,
                            const Sources &S, const Variant &V,
                            const std::string &Copy,
                            const Recording &Recorded) {
  Expected<Strings> Inputs = inputsOf(O, S, Copy, Recorded);
  if (!Inputs)
    return Inputs.takeError();
  Strings Args = {Rowmap, "--allow-unchecked"};
  if (!O.Checks.empty())
    Args.push_back("--checks=" + O.Checks);
  append_range(Args, concat<const std::string>(V.Args, *Inputs));

  Expected<Strings> Files = listTree(Copy);
  if (!Files)
    return Files.takeError();
  auto Stamps = to_vector(map_range(*Files, stampOf));
  // An absolute include or a link can lead out of the copy.
  Expected<std::string> Report =
      call(Args, {"--fix", "--edit-only-in=" + Copy}, Copy);
  if (!Report)
    return Report.takeError();

  Rewritten Result;
  for (const auto &[File, Before] : zip(*Files, Stamps)) {
    if (stampOf(File) == Before)
      continue;
    std::string Original = File.substr(Copy.size());
    Result.Texts[Original] = textOrEmpty(File);
    if (Error E = mapLines(Original, File).moveInto(Result.Edited[Original]))
      return E;
  }
  if (!Result.Texts.empty() && !Report->empty()) // it lists the fixed ones too
    if (Error E = call(Args, {}, Copy).moveInto(*Report))
      return E;
  Result.FindingsLeft = warningsIn(withUsersLines(*Report, Result.Edited));
  return Result;
}

} // namespace rowmap::verify
