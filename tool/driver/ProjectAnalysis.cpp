//===- ProjectAnalysis.cpp - Analyses a project ---------------------------===//

#include "tool/driver/ProjectAnalysis.h"
#include "rules/core/Paths.h"
#include "tool/support/Workers.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rowmap::cli {

bool ProjectAnalysis::isAskedFor(StringRef File) const {
  return any_of(P.Filters,
                [&](const Filter &F) { return isWithin(File, F.Path); });
}

void ProjectAnalysis::keepToScope(unsigned Index, Analysis &A) const {
  if (const auto Part = Members.find(Index); Part != Members.end()) {
    const Member &Is = Part->second;
    // A file with offload code is judged in its own batch.
    if (Is.CopyOf && !Scans[Is.Source].IsHostOnly)
      A = {.Files = std::move(A.Files)};
    // It would not have been parsed for its own sake.
    if (A.failed() && (Is.IsContext || Is.CopyOf))
      A = {.Remarks = Is.CopyOf
                          ? ""
                          : "rowmap: note: calls into and from '" +
                                displayPath(Jobs[Index].File) +
                                "' are not followed, as it doesn't parse: " +
                                A.FirstError.Text + "\n"};
  }
  auto Extra = ExtraJobs.find(originalOf(Index));
  if (Extra == ExtraJobs.end())
    return;
  const std::set<std::string> &Scope = Extra->second;
  erase_if(A.Findings, [&](const Diagnostic &F) {
    return !Scope.contains(F.Warning.File) &&
           !OtherEnds.contains({F.Warning.File, F.Warning.Offset});
  });
  for (Diagnostic &F : A.Findings)
    if (!Scope.contains(F.Warning.File) && F.hasFix())
      F.refuse({"this file was not asked for, but it uses a table that an "
                "asked one enters or exits",
                "run rowmap --fix on it too; the program is wrong until then"});
    else if (any_of(F.Edits,
                    [&](const Edit &E) { return !Scope.contains(E.File); }))
      F.refuse({"it must be rewritten together with '" +
                    displayPath(Jobs[Index].File) +
                    "', which was not asked for",
                "run rowmap --fix on that file too"});
  std::erase_if(A.Directives,
                [&](const auto &In) { return !Scope.contains(In.first); });
  std::erase_if(A.Gaps, [&](const Gap &G) { return !Scope.contains(G.File); });
}

std::vector<unsigned>
ProjectAnalysis::withPeers(ArrayRef<unsigned> Indices) const {
  std::vector<unsigned> All;
  for (const Batch &Together : batchesOf(Indices))
    append_range(All, Together);
  // An error that was there before the edits is none of theirs.
  erase_if(All, [&](unsigned Index) { return Unparsable.contains(Index); });
  return All;
}

void ProjectAnalysis::analyzeAgain(
    ArrayRef<unsigned> Due, const Overlay &Files,
    function_ref<void(unsigned, Analysis)> Take) const {
  analyzeJobs("checking the fixes", Due, Files,
              [&](unsigned Index, Analysis A) {
                if (!A.failed())
                  keepToScope(Index, A);
                Take(Index, std::move(A));
              });
}

void ProjectAnalysis::scanProject() {
  Scans.resize(P.Jobs.size() + P.Others.size());
  if (P.Others.empty() && P.Jobs.size() == 1 && P.Jobs.front().IsNamed)
    return;
  std::mutex Lock;
  runInParallel("scanning", Scans.size(), S.Threads, [&](unsigned N) {
    const bool IsAsked = N < P.Jobs.size();
    Scans[N] =
        Sources.scan(IsAsked ? P.Jobs[N] : P.Others[N - P.Jobs.size()], S);
    const std::scoped_lock Guard(Lock);
    AllFiles.insert(Scans[N].Files.begin(), Scans[N].Files.end());
    if (IsAsked)
      Scans[N].Files.clear();
  });
}

void ProjectAnalysis::merge(unsigned Index, Analysis A) {
  // The user didn't ask about the errors of an extra job.
  if (auto Extra = ExtraJobs.find(Index);
      A.failed() && Extra != ExtraJobs.end() &&
      none_of(Extra->second, [&](StringRef F) { return isAskedFor(F); }))
    A = {.Remarks = "rowmap: note: '" + displayPath(Jobs[Index].File) + "' " +
                    (Extra->second.empty() ? "may use the same tables"
                                           : "shares a header") +
                    ", but doesn't parse: " + A.FirstError.Text + "\n"};
  keepToScope(Index, A);
  Merged.add(Index, std::move(A));
}

void ProjectAnalysis::runJobs(ArrayRef<unsigned> Due) {
  analyzeJobs("analysing", Due, {}, [&](unsigned Index, Analysis A) {
    AllFiles.insert(A.Files.begin(), A.Files.end());
    for (const Diagnostic &F : A.Findings)
      if (F.hasFix() && !ExtraJobs.contains(originalOf(Index)))
        FilesWithFixes.insert(F.Warning.File);
    if (A.failed())
      Unparsable.insert(Index);
    else if (!A.Facts.empty() && originalOf(Index) == Index)
      Exported[Index] = A.Facts;
    // An extra job's scope depends on the fixes of the others.
    if (Exported.contains(Index) || ExtraJobs.contains(originalOf(Index)))
      Pending[Index] = std::move(A);
    else
      merge(Index, std::move(A));
  });
}

unsigned ProjectAnalysis::addExtraJob(unsigned Source) {
  ExtraJobs.try_emplace(Jobs.size());
  Jobs.push_back(P.Others[Source - P.Jobs.size()]);
  return JobOf[Source] = Jobs.size() - 1;
}

std::vector<unsigned> ProjectAnalysis::addExtraJobs() {
  const bool SeeksOtherEnds =
      any_of(make_first_range(Exported),
             [&](unsigned Index) { return !ExtraJobs.contains(Index); });
  std::vector<unsigned> Due;
  for (const unsigned Source : seq(P.Jobs.size(), Scans.size())) {
    const JobScan &Scan = Scans[Source];
    std::set<std::string> Scope;
    for (const std::string &File : Scan.Files)
      if (FilesWithFixes.contains(File) || isAskedFor(File))
        Scope.insert(File);
    const bool IsWanted =
        !Scope.empty() ||
        (SeeksOtherEnds &&
         languageOf(P.Others[Source - P.Jobs.size()]) == Language::CFamily);
    if (!JobOf.contains(Source) && !Twins.contains(Source) && IsWanted &&
        (Scan.NeedsParse || (S.ParseAll && !Scope.empty())))
      Due.push_back(addExtraJob(Source));
    if (JobOf.contains(Source))
      ExtraJobs[JobOf[Source]] = std::move(Scope);
  }
  return Due;
}

void ProjectAnalysis::findOtherEnds() {
  std::vector<const TableFact *> Asked;
  for (const auto &[Index, Facts] : Exported)
    if (!ExtraJobs.contains(Index))
      append_range(Asked, make_pointer_range(Facts));
  for (const auto &[Index, Facts] : Exported)
    for (const TableFact &Fact :
         ExtraJobs.contains(Index) ? ArrayRef(Facts) : ArrayRef<TableFact>())
      if (any_of(Asked,
                 [&](const TableFact *Own) { return isOtherEnd(Fact, *Own); }))
        OtherEnds.emplace(Fact.File, Fact.Offset);
}

void ProjectAnalysis::exchangeFacts() {
  markStrays(Exported);
  findOtherEnds();
  Imported = factsToImport(Exported);
  analyzeJobs(
      "matching entries and exits", to_vector(make_first_range(Imported)), {},
      [&](unsigned Index, Analysis A) { Pending[Index] = std::move(A); });
  for (auto &[Index, A] : std::exchange(Pending, {}))
    merge(Index, std::move(A));
}

Error ProjectAnalysis::addUnlistedFiles() {
  for (const Filter &F : P.Filters) {
    if (F.HasSources || any_of(AllFiles, [&](StringRef File) {
          return isWithin(File, F.Path);
        }))
      continue;
    if (!F.Guess)
      return createStringError("'" + displayPath(F.Path) +
                               "' matches no file of the project");
    Jobs.push_back(*F.Guess);
  }
  return Error::success();
}

void ProjectAnalysis::passOverHostOnly(Report &Result) {
  std::erase_if(Result.Errors, [&](const auto &Failed) {
    const Job &J = Jobs[Failed.first];
    if (!Sources.scan(J, S).IsHostOnly)
      return false;
    Result.Remarks[Failed.first] =
        "rowmap: note: passed over '" + displayPath(J.File) +
        "', which doesn't parse and shows no offload code\n";
    ++Result.Skipped;
    return true;
  });
}

Expected<Report> ProjectAnalysis::run() {
  scanProject();
  for (const unsigned Index : seq(P.Jobs.size()))
    JobOf[Index] = Index;
  formBatches();
  std::vector<unsigned> Due;
  for (const unsigned Index : seq(Jobs.size()))
    if (Members.contains(Index) ||
        (!Twins.contains(Index) &&
         (Jobs[Index].IsNamed || S.ParseAll || Scans[Index].NeedsParse)))
      Due.push_back(Index);
    else
      Skipped += !Twins.contains(Index);
  runJobs(Due);

  Due = addExtraJobs();
  const size_t Listed = Jobs.size();
  if (Error E = addUnlistedFiles())
    return E;
  append_range(Due, seq(Listed, Jobs.size()));
  runJobs(Due);
  exchangeFacts();

  Report Result = std::move(Merged).finish();
  Result.Skipped = Skipped;
  if (S.SkipHostOnly)
    passOverHostOnly(Result);
  return Result;
}

} // namespace rowmap::cli
