//===- Recheck.cpp - Analyses the fixed text before it is written ---------===//

#include "tool/driver/Recheck.h"
#include "tool/driver/Followers.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

/// How many findings there are, by file and check.
using Counts = std::map<std::pair<std::string, std::string>, unsigned>;

/// The edited files whose fixes fail in one job, and why.
using Verdict = std::map<std::string, Refusal>;

constexpr char ByHand[] = "rewrite the directive by hand, as 'rowmap "
                          "--explain' shows, and please report this";

/// Judges the analysis \p After of a job that reads the \p Edited files. \p
/// Unfixed counts the findings that are expected to remain.
Verdict judge(const Analysis &After, ArrayRef<std::string> Edited,
              const Counts &Unfixed) {
  Verdict V;
  // The fault lies with the edits in \p File if it has any, and else with all.
  auto Blame = [&](const std::string &File, const Refusal &Why) {
    for (const std::string &Suspect :
         is_contained(Edited, File) ? ArrayRef(File) : Edited)
      V.try_emplace(Suspect, Why);
  };

  if (After.failed()) {
    Blame(
        After.FirstError.File,
        {"the fixed code would not compile: " + After.FirstError.Text, ByHand});
    return V;
  }
  Counts Found;
  for (const Diagnostic &F : After.Findings) {
    if (F.wasNotParsed())
      continue;
    Counts::key_type Key(F.Warning.File, F.Check);
    auto Allowed = Unfixed.find(Key);
    if (++Found[Key] > (Allowed == Unfixed.end() ? 0 : Allowed->second))
      Blame(F.Warning.File,
            {"the fixed code would still be reported by " + F.Check, ByHand});
  }
  return V;
}

} // namespace

void recheck(Report &R, const Overlay &Headers, const Reanalysis &Project) {
  // A verdict holds for as long as the same files of its job stay edited.
  std::map<unsigned, std::pair<std::vector<std::string>, Verdict>> Verdicts;
  for (bool IsFirst = true;; IsFirst = false) {
    FileTexts Fixed = R.fixedTexts();
    std::map<unsigned, std::vector<std::string>> EditedByJob;
    for (const auto &[File, Text] : Fixed)
      for (const unsigned Index :
           Project.withPeers(to_vector(R.Readers.at(File))))
        EditedByJob[Index].push_back(File);
    std::vector<unsigned> Due;
    for (const auto &[Index, Edited] : EditedByJob)
      if (std::exchange(Verdicts[Index].first, Edited) != Edited)
        Due.push_back(Index);

    Counts Unfixed;
    for (const Diagnostic &F : R.Findings)
      Unfixed[{F.Warning.File, F.Check}] += !F.hasFix() && !F.wasNotParsed();
    Overlay Files = Headers;
    for (const auto &[File, Text] : Fixed)
      Files.Edited[File] = Text;
    std::vector<Diagnostic> Followers;
    Project.analyzeAgain(
        Due, Files, [&](unsigned Index, const Analysis &After) {
          auto &[Edited, V] = Verdicts.at(Index);
          V = judge(After, Edited, Unfixed);
          if (IsFirst && !V.empty())
            append_range(Followers, findFollowers(R, After.Findings));
        });
    if (!Followers.empty()) {
      addFollowers(R, std::move(Followers));
      Verdicts.clear();
      continue;
    }

    Verdict Failures;
    for (const auto &[Index, Edited] : EditedByJob) {
      const Verdict &V = Verdicts.at(Index).second;
      Failures.insert(V.begin(), V.end());
    }
    if (Failures.empty())
      return;
    R.withhold(std::move(Failures));
  }
}

} // namespace rowmap::cli
