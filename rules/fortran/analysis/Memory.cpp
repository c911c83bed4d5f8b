//===- Memory.cpp - Pieces of host memory, and how they overlap -----------===//

#include "rules/fortran/analysis/Memory.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace rowmap::fortran {

bool Block::liesIn(const Block *Outer) const {
  return this == Outer || (Parent && Parent->liesIn(Outer));
}

/// Whether two blocks of one root lie in different components or elements.
static bool diverge(const Block *A, const Block *B) {
  assert(A->Root == B->Root);
  auto PathTo = [](const Block *Last) {
    SmallVector<const Block *> Path;
    for (; Last->Parent; Last = Last->Parent)
      Path.insert(Path.begin(), Last);
    return Path;
  };
  for (auto [X, Y] : zip(PathTo(A), PathTo(B))) {
    if (!X->Component != !Y->Component)
      return false;
    if (X->Component != Y->Component || isBelow(X->Index, Y->Index) ||
        isBelow(Y->Index, X->Index))
      return true;
  }
  return false;
}

/// Whether \p A may be reached as, or along with, \p B of another root.
static bool mayAlias(Block *A, Block *B) {
  const Storage &One = *A->Root, &Other = *B->Root;
  if (One.IsTarget && Other.IsTarget && One.isUnknownTarget())
    return true;
  if (const Symbol *X = One.Variable, *Y = Other.Variable; X && Y)
    return (X->IsOverlaid && Y->IsOverlaid) ||
           (X->Common && Y->Common && X->Common->overlaps(*Y->Common));
  if (!One.Holder)
    return false;
  if (One.IsSymbolic && Other.Holder &&
      mayOverlap({One.Holder}, {Other.Holder}))
    return true;
  // Some compilers map an object's allocatable components along with it.
  return One.Holder->Parent && mayOverlap({One.Holder}, {B});
}

bool mayOverlap(const Extent &A, const Extent &B) {
  if (!A.Of || !B.Of)
    return false;
  if (A.Of->Root != B.Of->Root)
    return mayAlias(A.Of, B.Of) || mayAlias(B.Of, A.Of);
  if (A.Of != B.Of)
    return !diverge(A.Of, B.Of);
  return !(A.End && isAtMost(*A.End, B.Begin)) &&
         !(B.End && isAtMost(*B.End, A.Begin));
}

bool covers(const Extent &Outer, const Extent &Inner) {
  assert(Inner.Of && "an extent of nothing");
  if (Outer.isWhole())
    return Inner.Of->liesIn(Outer.Of);
  return Outer.Of == Inner.Of && isAtMost(Outer.Begin, Inner.Begin) &&
         (!Outer.End || (Inner.End && isAtMost(*Inner.End, *Outer.End)));
}

bool startsIn(const Extent &Inner, const Extent &Outer) {
  return covers(Outer, Inner) ||
         (Inner.Of == Outer.Of &&
          (Inner.Begin == Outer.Begin ||
           (isBelow(Outer.Begin, Inner.Begin) && Outer.End &&
            isBelow(Inner.Begin, *Outer.End))));
}

Block *Memory::addBlock(Block New) {
  New.Identity = fresh();
  New.Content = fresh();
  return New.Root->Blocks.emplace_back(&Blocks.emplace_back(New));
}

Block *Memory::addRoot(Storage Traits) {
  return addBlock({&Roots.emplace_back(std::move(Traits))});
}

Block *Memory::component(const Extent &Object, const Symbol &Part) {
  auto PartOf = [&](Block *Parent, const Symbol *Component, Value Index) {
    Block *&Made = Parts[{Parent, Component, Index}];
    if (!Made)
      Made = addBlock({Parent->Root, Parent, Component, Index});
    return Made;
  };
  Block *Parent = Object.Of;
  if (Object.End == add(Object.Begin, Value::constant(1)))
    Parent = PartOf(Parent, {}, Object.Begin);
  else if (!Object.isWhole())
    Parent =
        PartOf(Parent, {},
               apply("range", {Object.Begin, Object.End.value_or(Value())}));
  return PartOf(Parent, &Part, {});
}

Reference Memory::whole(Block *Of, const Symbol &Declared) {
  if (Declared.Shape.empty())
    return {{Of}};
  auto Bound = [&](std::optional<int64_t> Known, StringRef Name) {
    return Known ? number(*Known) : apply(Name, {Of->Identity});
  };
  return {{Of},
          Bound(Declared.Shape.back().Lower, "lower"),
          Bound(Declared.Shape.back().Upper, "upper"),
          static_cast<unsigned>(Declared.Shape.size()),
          /*IsArray=*/true};
}

void Memory::change(Block *Of) {
  const auto Renew = [&](Block &Part) {
    if (mayOverlap({Of}, {&Part})) {
      Part.Content = fresh();
      Part.ChangedAt = tick();
    }
  };
  // `common` and `equivalence` give its storage other names.
  if (const Symbol *Variable = Of->Root->Variable;
      Variable && (Variable->Common || Variable->IsOverlaid))
    for_each(Blocks, Renew);
  else
    for_each(make_pointee_range(Of->Root->Blocks), Renew);
}

} // namespace rowmap::fortran
