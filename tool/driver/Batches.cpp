//===- Batches.cpp - Analyses the files of a program together -------------===//

#include "rules/core/Paths.h"
#include "rules/core/TidyText.h"
#include "tool/driver/Analysis.h"
#include "tool/driver/ProjectAnalysis.h"
#include "tool/driver/RunChecks.h"

using namespace llvm;

namespace rowmap::cli {

/// A batch has at most 96 files of C, or 24 of C++, whose ASTs are far larger.
constexpr unsigned MaxWeight = 96, WeightOfCxx = 4;

void ProjectAnalysis::formBatches() {
  std::vector<Source> All(Scans.size());
  std::map<std::pair<const Outline *, size_t>, unsigned> Firsts;
  std::map<unsigned, unsigned> Repeats;
  for (const auto [Index, Scan] : enumerate(Scans))
    if (const auto [First, IsNew] =
            Firsts.try_emplace({Scan.Own, Scan.Meaning}, Index);
        IsNew)
      All[Index] = {Scan.Own, Scan.Headers, !Scan.IsHostOnly,
                    Scan.IsCxx ? WeightOfCxx : 1};
    else if (Scan.Own)
      Repeats[Index] = First->second;

  std::vector<Group> Groups = Names.emplace(std::move(All)).groups(MaxWeight);
  erase_if(Groups,
           [&](const Group &G) { return *G.Members.begin() >= P.Jobs.size(); });
  // A file's own batch is the one that was made for it, or else its first.
  std::map<unsigned, size_t> Homes;
  for (const auto [In, G] : enumerate(Groups))
    for (const unsigned Source : G.Members)
      if (G.Subjects.contains(Source) || !Homes.contains(Source))
        Homes[Source] = In;
  for (const unsigned Source : make_first_range(Homes))
    if (!JobOf.contains(Source))
      addExtraJob(Source);

  for (const auto [In, G] : enumerate(Groups)) {
    Batch &Together = Batches.emplace_back();
    for (const unsigned Source : G.Members) {
      unsigned Index = JobOf.at(Source);
      Member Made{Source, unsigned(In)};
      Made.IsContext =
          !Scans[Source].NeedsParse &&
          (Source >= P.Jobs.size() || (!Jobs[Index].IsNamed && !S.ParseAll));
      if (Homes.at(Source) != In) {
        Made.CopyOf = std::exchange(Index, Jobs.size());
        Jobs.push_back(Job(Jobs[*Made.CopyOf]));
      }
      Members[Index] = Made;
      Together.push_back(Index);
    }
  }
  // A file that several targets compile alike is one definition, not two.
  for (const auto &[Repeat, First] : Repeats)
    if (Homes.contains(First))
      Twins.insert(Repeat);
}

unsigned ProjectAnalysis::originalOf(unsigned Index) const {
  const auto Found = Members.find(Index);
  return Found == Members.end() ? Index : Found->second.CopyOf.value_or(Index);
}

std::vector<Batch>
ProjectAnalysis::batchesOf(ArrayRef<unsigned> Indices) const {
  std::vector<Batch> All;
  std::set<unsigned> Seen;
  for (const unsigned Index : Indices)
    if (const auto Found = Members.find(Index); Found == Members.end())
      All.push_back({Index});
    else if (Seen.insert(Found->second.In).second)
      All.push_back(Batches[Found->second.In]);
  // The largest go first, so that the processes end at about the same time.
  stable_sort(
      All, [](const Batch &A, const Batch &B) { return A.size() > B.size(); });
  return All;
}

std::optional<Refusal> ProjectAnalysis::whyReadOnly(unsigned Index) const {
  const std::string Lead = "it must be rewritten together with '" +
                           displayPath(Jobs[Index].File) + "', which ";
  if (ExtraJobs.contains(originalOf(Index)))
    return Refusal{Lead + "was not asked for",
                   "run rowmap --fix on that file too"};
  if (originalOf(Index) != Index)
    return Refusal{Lead + "belongs to another part of this large program",
                   "run rowmap --fix on just the files that share this data, "
                   "with their flags after '--'"};
  return std::nullopt;
}

std::vector<Analysis>
ProjectAnalysis::analyzeBatch(const Batch &Together,
                              const Overlay &Files) const {
  // The process ends with the batch, and needs no time to free its ASTs.
  Workspace &In = *new Workspace(Jobs[Together.front()], Files);
  std::vector<Analysis> Results(Together.size());
  std::vector<Workspace::Member> Linked;
  std::set<unsigned> LinkedSources;
  for (auto [Index, Result] : zip_equal(Together, Results)) {
    Settings Own = S;
    const auto Facts = Imported.find(originalOf(Index));
    Own.CheckOptions[("rowmap." + TableFactsOption).str()] = toTidyText(
        Facts == Imported.end() ? std::vector<TableFact>() : Facts->second);
    pool().restartClock();
    Result = analyze(Jobs[Index], Own, Files, In);
    if (Together.size() > 1 && !Result.failed() && In.canLink(Jobs[Index])) {
      Linked.push_back({&Jobs[Index], &Result, whyReadOnly(Index)});
      LinkedSources.insert(Members.at(Index).Source);
    }
  }
  pool().restartClock();
  if (Linked.size() < 2)
    return Results;
  // Nothing tells whom a file without an outline calls, such as one in Fortran.
  const bool HasOpaque =
      any_of(Scans, [](const JobScan &Scan) { return !Scan.Own; });
  In.link(Linked, {[&](StringRef Name) {
                     return HasOpaque ||
                            Names->isUsedOutside(LinkedSources, Name);
                   },
                   [&](StringRef Class, StringRef Name) {
                     return Names->isDefinedOutside(LinkedSources, Class, Name);
                   },
                   LinkedSources.size() < Scans.size()});
  return Results;
}

void ProjectAnalysis::analyzeJobs(
    StringRef Activity, ArrayRef<unsigned> Due, const Overlay &Files,
    function_ref<void(unsigned, Analysis)> Take) const {
  const std::set<unsigned> Wanted(Due.begin(), Due.end());
  pool().run(
      Activity, batchesOf(Due),
      [&](const Batch &Together) { return analyzeBatch(Together, Files); },
      [&](unsigned Index, Analysis A) {
        if (Wanted.contains(Index))
          Take(Index, std::move(A));
      });
}

} // namespace rowmap::cli
