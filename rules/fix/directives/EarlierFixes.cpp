//===- EarlierFixes.cpp - One plan for the checks of a directive ----------===//

#include "rules/fix/directives/EarlierFixes.h"
#include "rules/model/SourceText.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {

std::vector<Rewrite> EarlierFixes::addTo(ArrayRef<Rewrite> Wanted) const {
  llvm::SmallSetVector<const Made *, 2> Sharing;
  for (const Rewrite &Next : Wanted)
    if (const Made *Earlier = ByDirective.lookup(Next.Target))
      Sharing.insert(Earlier);
  if (Sharing.empty())
    return Wanted.vec();

  llvm::MapVector<const Directive *, std::vector<Request>> Requests;
  const auto Add = [&](ArrayRef<Rewrite> Rewrites) {
    for (const Rewrite &Next : Rewrites) {
      std::vector<Request> &Own = Requests[Next.Target];
      for (const Request &Asked : Next.Requests)
        if (!Asked.Written.Entry || llvm::none_of(Own, [&](const Request &R) {
              return R.Written.Entry == Asked.Written.Entry;
            }))
          Own.push_back(Asked);
    }
  };
  for (const Made *Earlier : Sharing)
    Add(Earlier->Rewrites);
  Add(Wanted);
  std::vector<Rewrite> Result;
  for (auto &[Target, Own] : Requests)
    Result.push_back({Target, std::move(Own)});
  llvm::stable_sort(Result, [&](const Rewrite &A, const Rewrite &B) {
    return isBefore(A.Target->location(), B.Target->location(), In.sources());
  });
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
