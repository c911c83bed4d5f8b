//===- ProjectAnalysis.cpp - Analyses a project ---------------------------===//

#include "tool/driver/ProjectAnalysis.h"
#include "rules/core/Paths.h"
#include "rules/core/TidyText.h"
#include "tool/driver/Analysis.h"
#include "tool/support/Workers.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rowmap::cli {

bool ProjectAnalysis::isAskedFor(StringRef File) const {
  return any_of(P.Filters,
                [&](const Filter &F) { return isWithin(File, F.Path); });
}

Analysis ProjectAnalysis::analyzeWhole(unsigned Index,
                                       const Overlay &Files) const {
  Settings Own = S;
  auto Facts = Imported.find(Index);
  Own.CheckOptions[("rowmap." + TableFactsOption).str()] =
      toTidyText(Facts == Imported.end() ? ArrayRef<TableFact>()
                                         : ArrayRef(Facts->second));
  return analyze(Jobs[Index], Own, Files);
}

void ProjectAnalysis::keepToScope(unsigned Index, Analysis &A) const {
  auto Extra = ExtraJobs.find(Index);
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

Analysis ProjectAnalysis::analyzeJob(unsigned Index,
                                     const Overlay &Files) const {
  Analysis A = analyzeWhole(Index, Files);
  keepToScope(Index, A);
  return A;
}

std::vector<unsigned> ProjectAnalysis::scanJobs(unsigned First) {
  std::set<unsigned> Due;
  runInParallel("scanning", Jobs.size() - First, S.Threads, [&](unsigned N) {
    const Job &J = Jobs[First + N];
    JobScan Scan;
    if (!J.IsNamed && !S.ParseAll)
      Scan = Sources.scan(J, S);
    std::scoped_lock Guard(Lock);
    AllFiles.merge(Scan.Files);
    if (Scan.NeedsParse)
      Due.insert(First + N);
    else
      ++Skipped;
  });
  return {Due.begin(), Due.end()};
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

void ProjectAnalysis::runJobs(unsigned First) {
  auto Work = [&](unsigned Index) { return analyzeWhole(Index, {}); };
  pool().run("analysing", scanJobs(First), Work,
             [&](unsigned Index, Analysis A) {
               AllFiles.insert(A.Files.begin(), A.Files.end());
               for (const Diagnostic &F : A.Findings)
                 if (F.hasFix())
                   FilesWithFixes.insert(F.Warning.File);
               if (A.failed() || A.Facts.empty())
                 return merge(Index, std::move(A));
               Exported[Index] = A.Facts;
               Pending[Index] = std::move(A);
             });
}

void ProjectAnalysis::addExtraJobs() {
  const bool SeeksOtherEnds = !Exported.empty();
  std::vector<std::optional<std::set<std::string>>> Scopes(P.Others.size());
  runInParallel("scanning", P.Others.size(), S.Threads, [&](unsigned Index) {
    JobScan Scan = Sources.scan(P.Others[Index], S);
    std::set<std::string> Scope;
    for (const std::string &File : Scan.Files)
      if (FilesWithFixes.contains(File) || isAskedFor(File))
        Scope.insert(File);
    if (!Scope.empty() || (SeeksOtherEnds && Scan.NeedsParse &&
                           languageOf(P.Others[Index]) == Language::CFamily))
      Scopes[Index] = std::move(Scope);
    std::scoped_lock Guard(Lock);
    AllFiles.merge(Scan.Files);
  });
  for (auto [J, Scope] : zip(P.Others, Scopes))
    if (Scope) {
      ExtraJobs[Jobs.size()] = std::move(*Scope);
      Jobs.push_back(J);
    }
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
  pool().run(
      "matching entries and exits", to_vector(make_first_range(Imported)),
      [&](unsigned Index) { return analyzeWhole(Index, {}); },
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
  runJobs(0);
  unsigned Asked = Jobs.size();
  if (!FilesWithFixes.empty() || !Exported.empty() ||
      any_of(P.Filters, [](const Filter &F) {
        return !F.HasSources || sys::fs::is_directory(F.Path);
      }))
    addExtraJobs();
  if (Error E = addUnlistedFiles())
    return E;
  runJobs(Asked);
  exchangeFacts();

  Report Result = std::move(Merged).finish();
  Result.Skipped = Skipped;
  if (S.SkipHostOnly)
    passOverHostOnly(Result);
  return Result;
}

} // namespace rowmap::cli
