//===- ProjectAnalysis.cpp - Analyses a project ---------------------------===//

#include "tool/driver/ProjectAnalysis.h"
#include "rules/core/Paths.h"
#include "rules/core/TidyText.h"
#include "tool/support/Workers.h"

using namespace llvm;

namespace rowmap::cli {

bool Survey::isAskedFor(StringRef File) const {
  return any_of(P.Filters,
                [&](const Filter &F) { return isWithin(File, F.Path); });
}

Analysis Survey::analyzeWhole(unsigned Index, const Overlay &Files) const {
  Settings Own = S;
  auto Facts = Heard.find(Index);
  Own.CheckOptions[("rowmap." + TableFactsOption).str()] = toTidyText(
      Facts == Heard.end() ? ArrayRef<TableFact>() : ArrayRef(Facts->second));
  return analyze(Jobs[Index], Own, Files);
}

void Survey::keepToScope(unsigned Index, Analysis &A) const {
  auto Witness = Witnesses.find(Index);
  if (Witness == Witnesses.end())
    return;
  const std::set<std::string> &Scope = Witness->second;
  erase_if(A.Findings, [&](const Finding &F) {
    return !Scope.contains(F.Warning.File) &&
           !PartnerItems.contains({F.Warning.File, F.Warning.Offset});
  });
  for (Finding &F : A.Findings)
    if (!Scope.contains(F.Warning.File) && F.hasFix())
      F.refuse({"this file was not asked for, but it uses a table that an "
                "asked one enters or exits",
                "run rowmap --fix on it too; the program is wrong until then"});
  for (Finding &F : A.Findings)
    if (any_of(F.Edits, [&](const Edit &E) { return !Scope.contains(E.File); }))
      F.refuse({"it must be rewritten together with '" +
                    displayPath(Jobs[Index].File) +
                    "', which was not asked for",
                "run rowmap --fix on that file too"});
  std::erase_if(A.Directives,
                [&](const auto &In) { return !Scope.contains(In.first); });
  std::erase_if(A.Gaps, [&](const Gap &G) { return !Scope.contains(G.File); });
}

Analysis Survey::analyzeJob(unsigned Index, const Overlay &Files) const {
  Analysis A = analyzeWhole(Index, Files);
  keepToScope(Index, A);
  return A;
}

std::vector<unsigned> Survey::scanJobs(unsigned First) {
  std::set<unsigned> Due;
  runInParallel("scanning", Jobs.size() - First, R.Threads, [&](unsigned N) {
    const Job &J = Jobs[First + N];
    Prescan::Result Scan;
    if (!J.IsNamed && !R.ParseAll)
      Scan = Scanner.scan(J);
    std::scoped_lock Guard(Lock);
    AllFiles.merge(Scan.Files);
    if (Scan.NeedsParse)
      Due.insert(First + N);
    else
      ++Skipped;
  });
  return {Due.begin(), Due.end()};
}

void Survey::merge(unsigned Index, Analysis A) {
  // The user didn't ask about a witness's own errors.
  if (auto Witness = Witnesses.find(Index);
      A.failed() && Witness != Witnesses.end() &&
      none_of(Witness->second, [&](StringRef F) { return isAskedFor(F); }))
    A = {.Remarks = "rowmap: note: '" + displayPath(Jobs[Index].File) + "' " +
                    (Witness->second.empty() ? "may use the same tables"
                                             : "shares a header") +
                    ", but doesn't parse: " + A.FirstError.Text + "\n"};
  keepToScope(Index, A);
  Merged.add(Index, std::move(A));
}

void Survey::runJobs(unsigned First) {
  auto Work = [&](unsigned Index) { return analyzeWhole(Index, {}); };
  pool().run("analysing", scanJobs(First), Work,
             [&](unsigned Index, Analysis A) {
               AllFiles.insert(A.Files.begin(), A.Files.end());
               for (const Finding &F : A.Findings)
                 if (F.hasFix())
                   FilesWithFixes.insert(F.Warning.File);
               if (A.failed() || A.Facts.empty())
                 return merge(Index, std::move(A));
               Reported[Index] = A.Facts;
               Pending[Index] = std::move(A);
             });
}

void Survey::scanOthers() {
  const bool SeeksPartners = !Reported.empty();
  std::vector<std::optional<std::set<std::string>>> Scopes(P.Others.size());
  runInParallel("scanning", P.Others.size(), R.Threads, [&](unsigned Index) {
    Prescan::Result Scan = Scanner.scan(P.Others[Index]);
    std::set<std::string> Scope;
    for (const std::string &File : Scan.Files)
      if (FilesWithFixes.contains(File) || isAskedFor(File))
        Scope.insert(File);
    if (!Scope.empty() || (SeeksPartners && Scan.NeedsParse &&
                           languageOf(P.Others[Index]) == Language::CFamily))
      Scopes[Index] = std::move(Scope);
    std::scoped_lock Guard(Lock);
    AllFiles.merge(Scan.Files);
  });
  for (auto [J, Scope] : zip(P.Others, Scopes))
    if (Scope) {
      Witnesses[Jobs.size()] = std::move(*Scope);
      Jobs.push_back(J);
    }
}

void Survey::findPartners() {
  std::vector<const TableFact *> Asked;
  for (const auto &[Index, Facts] : Reported)
    if (!Witnesses.contains(Index))
      append_range(Asked, make_pointer_range(Facts));
  for (const auto &[Index, Facts] : Reported)
    for (const TableFact &Fact :
         Witnesses.contains(Index) ? ArrayRef(Facts) : ArrayRef<TableFact>())
      if (any_of(Asked,
                 [&](const TableFact *Own) { return isPartner(Fact, *Own); }))
        PartnerItems.emplace(Fact.File, Fact.Offset);
}

void Survey::settleFacts() {
  markStrays(Reported);
  findPartners();
  Heard = factsToHear(Reported);
  pool().run(
      "matching entries and exits", to_vector(make_first_range(Heard)),
      [&](unsigned Index) { return analyzeWhole(Index, {}); },
      [&](unsigned Index, Analysis A) { Pending[Index] = std::move(A); });
  for (auto &[Index, A] : std::exchange(Pending, {}))
    merge(Index, std::move(A));
}

Error Survey::addGuesses() {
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

Expected<Report> Survey::run() {
  runJobs(0);
  unsigned Asked = Jobs.size();
  if (!FilesWithFixes.empty() || !Reported.empty() ||
      any_of(P.Filters, [](const Filter &F) {
        return !F.HasSources || sys::fs::is_directory(F.Path);
      }))
    scanOthers();
  if (Error E = addGuesses())
    return E;
  runJobs(Asked);
  settleFacts();

  Report Result = std::move(Merged).finish();
  Result.Skipped = Skipped;
  return Result;
}

} // namespace rowmap::cli
