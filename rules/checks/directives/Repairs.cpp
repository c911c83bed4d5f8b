//===- Repairs.cpp - One fix for the findings on a directive --------------===//

#include "rules/checks/directives/Repairs.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/fix/directives/NamedParts.h"
#include "rules/model/SourceText.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace rowmap {

void Repair::resolve(Expected<std::vector<Rewrite>> Result) {
  if (Result)
    Rewrites = std::move(*Result);
  else
    Found.resolve(Result.takeError());
}

static int countSubscripts(const Expr *Base) {
  const Expr *Table = tableOfSlot(Base);
  return Table ? 1 + countSubscripts(Table) : 0;
}

/// Whether \p Other has the section that both requests for one item need.
static bool prevails(const Request &Other, const Request &Own) {
  const auto IsCorrection = [](const Request &R) {
    return R.HasNewType || R.HasNewBounds;
  };
  // `a[r:1][0:m]` says more than `a[r][0:m]`.
  if (const int Fewer = countSubscripts(Own.Section.Base.Source) -
                        countSubscripts(Other.Section.Base.Source))
    return Fewer > 0;
  if (IsCorrection(Own) != IsCorrection(Other))
    return IsCorrection(Own) && Own.IsPlain;
  return Other.Deep && !Own.Deep;
}

/// Makes \p Into serve \p Other too, which is for the same item.
static void merge(Request &Into, Request Other) {
  if (prevails(Other, Into))
    std::swap(Into, Other);
  if (Other.HasNewType || (!Into.HasNewType && copiesOut(Other.Type)))
    Into.Type = Other.Type;
  const size_t Slots = countSubscripts(Other.Section.Base.Source) -
                       countSubscripts(Into.Section.Base.Source);
  if (Other.HasNewBounds && Slots + Other.Section.Dimensions.size() <=
                                Into.Section.Dimensions.size()) {
    llvm::copy(Other.Section.Dimensions,
               Into.Section.Dimensions.begin() + Slots);
    if (Into.IsPlain)
      Into.Section.Whole = Other.Section.Whole;
  }
  Into.HasNewType |= Other.HasNewType;
  Into.HasNewBounds |= Other.HasNewBounds;
}

/// \p Rewrites with each directive and each item once, and in source order. A
/// directive of a template comes with all its instantiations.
static std::vector<Rewrite> merged(ArrayRef<Rewrite> Rewrites, Unit &File) {
  llvm::MapVector<const Directive *, Rewrite> ByDirective;
  for (const Rewrite &Next : Rewrites) {
    Rewrite &All =
        ByDirective.try_emplace(Next.Target, Next.Target).first->second;
    llvm::append_range(All.OtherEdits, Next.OtherEdits);
    for (const Request &Wanted : Next.Requests) {
      const auto Same =
          llvm::find_if(All.Requests, [&](const Request &Earlier) {
            return Earlier.Written.Entry == Wanted.Written.Entry &&
                   (Wanted.Written.Entry ||
                    Earlier.Section.Base.Text == Wanted.Section.Base.Text);
          });
      if (Same == All.Requests.end())
        All.Requests.push_back(Wanted);
      else
        merge(*Same, Wanted);
    }
  }
  for (const Rewrite &Next : Rewrites)
    for (const Directive *Twin : File.at(Next.Target->location())
                                     .get<FileFacts>()
                                     .instancesOf(*Next.Target))
      ByDirective.try_emplace(Twin, Twin);
  std::vector<Rewrite> Result;
  llvm::append_range(Result, llvm::make_second_range(ByDirective));
  llvm::stable_sort(Result, [&](const Rewrite &A, const Rewrite &B) {
    return isBefore(A.Target->location(), B.Target->location(),
                    File.program().sources());
  });
  return Result;
}

/// A finding that holds only the fix for \p Wanted with its key, or the
/// refusal.
static Finding fixTogether(ArrayRef<Rewrite> Wanted, Unit &File) {
  EarlierFixes &Earlier = File.get<EarlierFixes>();
  std::vector<Rewrite> All = merged(Wanted, File);
  const std::vector<Rewrite> Absorbed = Earlier.touchedBy(All);
  All.insert(All.begin(), Absorbed.begin(), Absorbed.end());
  All = merged(All, File);
  Finding Shared;
  Shared.resolve(fixTables(All, File));
  Shared.FixKey = Shared.Fix ? Earlier.record(All) : nullptr;
  return Shared;
}

std::vector<Finding> fixRepairs(std::vector<Repair> Repairs, Unit &File) {
  llvm::EquivalenceClasses<SourceLocation> Together;
  llvm::DenseMap<SourceLocation, Repair *> Kept;
  for (Repair &Next : Repairs) {
    const SourceLocation At = Next.Found.Range.getBegin();
    Together.insert(At);
    Next.resolve(withParts(std::exchange(Next.Rewrites, {}), File));
    for (const Rewrite &Wanted : Next.Rewrites)
      Together.unionSets(At, Wanted.Target->location());
    // A refusal for one call of a function holds for the others too.
    Repair *&First = Kept[At];
    if (!First || (Next.Rewrites.empty() && !First->Rewrites.empty()))
      First = &Next;
  }

  struct Group {
    std::vector<Rewrite> Rewrites;
    std::vector<Finding *> Findings;
  };
  llvm::MapVector<SourceLocation, Group> Groups;
  for (Repair &Next : Repairs) {
    const SourceLocation At = Next.Found.Range.getBegin();
    if (Kept[At]->Rewrites.empty())
      continue;
    Group &Own = Groups[Together.getLeaderValue(At)];
    llvm::append_range(Own.Rewrites, Next.Rewrites);
    if (Kept[At] == &Next)
      Own.Findings.push_back(&Next.Found);
  }
  for (const Group &Next : llvm::make_second_range(Groups)) {
    Finding Shared = fixTogether(Next.Rewrites, File);
    Next.Findings.front()->Fix = std::move(Shared.Fix);
    for (Finding *Found : Next.Findings) {
      Found->Refused = Shared.Refused;
      Found->FixKey = Shared.FixKey;
    }
  }

  std::vector<Finding> Result;
  for (Repair &Next : Repairs)
    if (Kept[Next.Found.Range.getBegin()] == &Next)
      Result.push_back(std::move(Next.Found));
  return Result;
}

std::vector<Rewrite> EarlierFixes::touchedBy(ArrayRef<Rewrite> Wanted) const {
  llvm::SmallPtrSet<const Made *, 2> Seen;
  std::vector<Rewrite> Result;
  for (const Rewrite &Next : Wanted)
    if (const Made *Earlier = ByDirective.lookup(Next.Target);
        Earlier && Seen.insert(Earlier).second)
      llvm::append_range(Result, Earlier->Rewrites);
  return Result;
}

const void *EarlierFixes::record(ArrayRef<Rewrite> Rewrites) {
  Made &New = All.emplace_back(Made{Rewrites.vec(), Rewrites.front().Target});
  for (const Rewrite &Next : Rewrites)
    if (const Made *Earlier = std::exchange(ByDirective[Next.Target], &New)) {
      New.Key = &New;
      AbsorbedBy[Earlier->Key] = &New;
    }
  return New.Key;
}

void EarlierFixes::dropAbsorbed(std::vector<Finding> &Findings) const {
  llvm::DenseSet<const void *> Fixed;
  for (const Finding &Found : Findings)
    if (Found.Fix)
      Fixed.insert(Found.FixKey);
  for (Finding &Found : Findings)
    for (const void *Later = AbsorbedBy.lookup(Found.FixKey); Later;
         Later = AbsorbedBy.lookup(Later))
      if (Fixed.contains(Later)) {
        Found.Fix.reset();
        Found.FixKey = Later;
      }
}

} // namespace rowmap
