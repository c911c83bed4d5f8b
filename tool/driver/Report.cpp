//===- Report.cpp - The merged findings of all jobs -----------------------===//

#include "tool/driver/Report.h"
#include "rules/core/Paths.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::cli {

std::map<std::string, std::vector<Edit>> Report::edits() const {
  std::map<std::string, std::vector<Edit>> ByFile;
  for (const Diagnostic &F : Findings)
    for (const Edit &E : F.Edits)
      ByFile[E.File].push_back(E);
  // Insertions at one offset stay in the order of their findings.
  for (auto &[File, Edits] : ByFile)
    stable_sort(Edits, [](const Edit &A, const Edit &B) {
      return A.Old != B.Old ? A.Old < B.Old
                            : A.addsInclude() && !B.addsInclude();
    });
  return ByFile;
}

FileTexts Report::fixedTexts() const {
  FileTexts Fixed;
  for (const auto &[File, Edits] : edits())
    Fixed[File] = applyEdits(Texts.at(File), Edits);
  return Fixed;
}

void Report::withhold(std::map<std::string, Refusal> Files) {
  for (size_t Known = 0; Known != Files.size();) {
    Known = Files.size();
    for (Diagnostic &F : Findings) {
      if (!F.hasFix())
        continue;
      std::set<std::string> Touched = {F.Warning.File};
      for (const Edit &E : F.Edits)
        Touched.insert(E.File);
      // The finding that holds its edits.
      for (const Message &Note : F.FixNotes)
        Touched.insert(Note.File);
      auto Cause = find_if(
          Touched, [&](const std::string &T) { return Files.contains(T); });
      if (Cause == Touched.end())
        continue;
      const Refusal &Why = Files.at(*Cause);
      F.refuse(Why);
      for (const std::string &File : Touched)
        Files.try_emplace(File, Why);
    }
  }
}

void Report::setInactiveAside() {
  copy_if(Findings, std::back_inserter(Inactive),
          std::mem_fn(&Diagnostic::wasNotParsed));
  erase_if(Findings, std::mem_fn(&Diagnostic::wasNotParsed));
}

template <typename Map>
static void keepFirstJob(Map &Jobs, typename Map::key_type Key, unsigned Job) {
  unsigned &First = Jobs.try_emplace(std::move(Key), Job).first->second;
  First = std::min(First, Job);
}

/// Whether \p F is on a section whose types \p A doesn't know.
static bool isInUnusedTemplate(const Diagnostic &F, const Analysis &A) {
  if (!StringRef(F.Check).ends_with("pointer-section"))
    return false;
  auto Known = A.Directives.find(F.Warning.File);
  if (Known == A.Directives.end())
    return true;
  auto After = Known->second.upper_bound({F.Warning.Offset, ~0U});
  return After == Known->second.begin() ||
         std::prev(After)->end() < F.Warning.Offset;
}

void Merger::add(unsigned Index, Analysis A) {
  if (A.failed()) {
    Result.Errors[Index] = std::move(A.Errors);
    return;
  }
  if (!A.Remarks.empty())
    Result.Remarks[Index] = std::move(A.Remarks);
  Result.Gaps.merge(A.Gaps);
  for (const std::string &File : A.Files)
    Result.Readers[File].insert(Index);
  for (const auto &[File, Text] : A.Texts)
    if (Result.Texts.try_emplace(File, Text).first->second != Text)
      Withheld[File] = {"'" + displayPath(File) + "' changed while it was read",
                        "run rowmap again"};
  addAcceptedDirectives(Index, A);

  std::map<Place, std::vector<Diagnostic>> ByPlace;
  std::set<std::string> InUse;
  for (Diagnostic &F : A.Findings) {
    if (!F.wasNotParsed() && !isInUnusedTemplate(F, A))
      InUse.insert(F.Warning.File);
    ByPlace[{F.Warning.File, F.Warning.Offset, F.Check}].push_back(
        std::move(F));
  }
  for (auto &[At, Found] : ByPlace) {
    auto &Group = Found.front().wasNotParsed()      ? NotParsed
                  : InUse.contains(std::get<0>(At)) ? Entries
                                                    : NotInstantiated;
    addFindings(Index, Group[At], std::move(Found));
  }
}

void Merger::addAcceptedDirectives(unsigned Index, const Analysis &A) {
  std::map<std::string, std::set<unsigned>> Reported;
  for (const Diagnostic &F : A.Findings)
    Reported[F.Warning.File].insert(F.Warning.Offset);
  for (const auto &[File, Directives] : A.Directives) {
    const std::set<unsigned> &Offsets = Reported[File];
    for (Span Directive : Directives)
      if (auto Next = Offsets.lower_bound(Directive.Offset);
          Next == Offsets.end() || *Next > Directive.end())
        keepFirstJob(Accepted[File], Directive, Index);
  }
}

/// Whether jobs may differ on \p Change of \p F without disagreeing. Any
/// finding may bring the file's #include, and an edit in another file may be
/// known to one job only.
static bool isAddition(const Edit &Change, const Diagnostic &F) {
  return Change.addsInclude() || Change.File != F.Warning.File;
}

void Merger::addFindings(unsigned Index, Entry &E,
                         std::vector<Diagnostic> Found) {
  Proposal W;
  for (Diagnostic &F : Found) {
    W.first |= F.hasFix();
    for (const Edit &Change : F.Edits)
      if (isAddition(Change, F))
        E.Additions.insert(Change);
      else
        W.second.push_back(Change);
  }
  keepFirstJob(E.Proposals, std::move(W), Index);
  if (Index < E.FirstJob) {
    E.FirstJob = Index;
    E.Findings = std::move(Found);
  }
}

std::optional<unsigned> Merger::acceptingJob(const Place &At) const {
  const auto &[File, Offset, Check] = At;
  auto InFile = Accepted.find(File);
  if (InFile == Accepted.end())
    return std::nullopt;
  auto After = InFile->second.upper_bound({Offset, ~0U});
  if (After == InFile->second.begin())
    return std::nullopt;
  const auto &[Directive, Job] = *std::prev(After);
  return Offset <= Directive.end() ? std::optional(Job) : std::nullopt;
}

std::optional<Refusal> Merger::disagreement(const Place &At,
                                            const Entry &E) const {
  const std::string &File = std::get<0>(At);
  if (none_of(E.Proposals, [](const auto &W) { return W.first.first; }))
    return std::nullopt;
  std::set<unsigned> Differing;
  for (const auto &[Wanted, Job] : E.Proposals)
    Differing.insert(Job);
  if (std::optional<unsigned> Job = acceptingJob(At))
    Differing.insert(*Job);
  if (Differing.size() < 2)
    return std::nullopt;

  std::string One = displayPath(Jobs[*Differing.begin()].File);
  std::string Other = displayPath(Jobs[*Differing.rbegin()].File);
  std::string Who = One == Other ? "two compile commands of '" + One + "'"
                                 : "'" + One + "' and '" + Other + "'";
  return Refusal{Who + " need different edits in '" + displayPath(File) + "'",
                 "give each use a directive of its own, or run rowmap on the "
                 "one use that counts"};
}

static bool anyOverlap(ArrayRef<Edit> Edits) {
  return adjacent_find(Edits, [](const Edit &A, const Edit &B) {
           return A.Old.end() > B.Old.Offset;
         }) != Edits.end();
}

Report Merger::finish() && {
  for (auto &[At, E] : NotInstantiated)
    Entries.try_emplace(At, std::move(E));
  for (auto &[At, E] : NotParsed)
    if (!acceptingJob(At))
      Entries.try_emplace(At, std::move(E));
  for (auto &[At, E] : Entries) {
    if (std::optional<Refusal> Why = disagreement(At, E))
      Withheld.try_emplace(std::get<0>(At), std::move(*Why));
    if (auto Owner = find_if(E.Findings, std::mem_fn(&Diagnostic::hasFix));
        Owner != E.Findings.end()) {
      for (Diagnostic &F : E.Findings)
        erase_if(F.Edits,
                 [&](const Edit &Change) { return isAddition(Change, F); });
      Owner->Edits.insert(Owner->Edits.begin(), E.Additions.begin(),
                          E.Additions.end());
    }
    std::ranges::move(E.Findings, std::back_inserter(Result.Findings));
  }
  // An #include goes with the first finding that needs it, and no other.
  std::set<Edit> Included;
  for (Diagnostic &F : Result.Findings)
    erase_if(F.Edits, [&](const Edit &E) {
      return E.addsInclude() && !Included.insert(E).second;
    });

  for (const auto &[File, Edits] : Result.edits())
    if (anyOverlap(Edits))
      Withheld.try_emplace(
          File, Refusal{"fixes in '" + displayPath(File) + "' overlap",
                        "fix one check at a time, with --checks"});
    else if (!Result.Readers.contains(File))
      Withheld.try_emplace(
          File, Refusal{"'" + displayPath(File) + "' is a system header",
                        "include its directory with -I to have it edited"});
  Result.withhold(std::move(Withheld));
  return std::move(Result);
}

} // namespace rowmap::cli
