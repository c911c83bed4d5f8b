//===- Reach.cpp - The elements that an event touches in its loops --------===//

#include "rules/core/timeline/Outline.h"
#include "llvm/ADT/STLExtras.h"

namespace rowmap::timeline {

/// What \p Sum gains with each step of \p Counter.
static Formula slope(const Formula &Sum, unsigned Counter) {
  return Sum.with(Counter, Formula::variable(Counter) + 1) - Sum;
}

Formula Outline::evaluate(Formula Sum, EventId Id,
                          const Counters &Known) const {
  unsigned Epoch = Timeline::Never - 1;
  llvm::SmallVector<unsigned, 4> Counting;
  for (const LoopFacts *In = loopOf(Id); In; In = In->Outer) {
    const unsigned Counter = In->Source->Counter;
    Epoch = In->Source->Epoch;
    Counting.push_back(Counter);
    if (const auto Value = Known.find(Counter); Value != Known.end())
      Sum = Sum.with(Counter, Value->second);
  }
  const bool Varies = Sum.mentions([&](unsigned Variable) {
    return Line.Births.lookup(Variable) > Epoch &&
           !llvm::is_contained(Counting, Variable);
  });
  return Varies ? Formula() : Sum;
}

llvm::SmallVector<Outline::Sweep, 3>
Outline::sweepsAround(EventId Id, const Part &Named,
                      const Counters &Known) const {
  llvm::SmallVector<Formula> Used;
  for (const Axis &Next : Named.Axes)
    llvm::append_values(Used, Next.First, Next.Length);
  llvm::SmallVector<Sweep, 3> Around;
  size_t Needed = 0;
  for (const LoopFacts *In = loopOf(Id); In; In = In->Outer) {
    const Loop &Source = *In->Source;
    Around.push_back({In, evaluate(Source.Begin, Id, Known),
                      evaluate(Source.Limit, Id, Known)});
    if (llvm::none_of(Used, [&](const Formula &Sum) {
          return Sum.mentions(Source.Counter);
        }))
      continue;
    llvm::append_values(Used, Source.Begin, Source.Limit);
    if (!Known.contains(Source.Counter))
      Needed = Around.size();
  }
  Around.truncate(Needed);
  return Around;
}

/// Whether \p Id happens once for each combination of the counters.
bool Outline::isRegular(EventId Id, llvm::ArrayRef<Sweep> Around) const {
  const auto IsFixed = [&](const Formula &Bound) {
    return Bound && !Bound.mentions([&](unsigned Variable) {
      return Line.Births.lookup(Variable) == Timeline::Never;
    });
  };
  return Around.empty() ||
         (surelyFollows(Id, Around.back().Over->Source->Head) &&
          llvm::all_of(Around, [&](const Sweep &Next) {
            return IsFixed(Next.Begin) && IsFixed(Next.Limit) &&
                   llvm::all_of(Next.Over->Exits, [&](EventId From) {
                     return From == Next.Over->Source->End;
                   });
          }));
}

Formula Outline::extreme(Formula Sum, llvm::ArrayRef<Sweep> Around,
                         bool Greatest) const {
  for (const Sweep &Next : Around) {
    const unsigned Counter = Next.Over->Source->Counter;
    if (!Sum.mentions(Counter))
      continue;
    const Formula Step = slope(Sum, Counter);
    const bool Rises = Line.Space.isBelow(0, Step);
    if (!Rises && !Line.Space.isBelow(Step, 0))
      return {};
    Sum = Sum.with(Counter, Rises == Greatest ? Next.Limit - 1 : Next.Begin);
  }
  return Sum;
}

/// Whether the access \p Id runs through all rows from the first, as in
/// `fwrite(a[0], size, n * m, file)`.
bool Outline::spansSlab(EventId Id, const Part &Named,
                        const Counters &Known) const {
  if (!Named.Slab || Named.Axes.empty() || !Line.Events[Id].isAccess() ||
      llvm::any_of(llvm::drop_end(Named.Axes),
                   [](const Axis &Next) { return !areEqual(Next.First, 0); }))
    return false;
  Part Flat{Named.Block, 0, {Named.Axes.back()}, Named.IsExact};
  Flat.Axes[0].Size = Named.Slab;
  Flat.Axes[0].MayRunOn = Flat.Axes[0].IsAll = false;
  const Reach Whole = reach(Id, Flat, Known);
  return Whole.IsDense && Whole.Hull.range(0).IsWhole;
}

Reach Outline::reach(EventId Id, const Part &Named,
                     const Counters &Known) const {
  if (spansSlab(Id, Named, Known))
    return {{Named.Table}, true};
  const llvm::SmallVector<Sweep, 3> Around = sweepsAround(Id, Named, Known);
  const Geometry &Space = Line.Space;
  Reach Result{{Named.Table}, true};
  Region Lowest{Named.Table}, Highest{Named.Table};
  bool HasEnds = Named.IsExact && isRegular(Id, Around);
  llvm::SmallDenseSet<unsigned, 4> Used;
  for (const Axis &Next : Named.Axes) {
    const Formula First = evaluate(Next.First, Id, Known);
    const Formula Length = evaluate(Next.Length, Id, Known);
    Formula Size = evaluate(Next.Size, Id, Known);
    if (extreme(Size, Around, true) != Size)
      Size = {};
    Range Own{extreme(First, Around, false),
              extreme(First + Length, Around, true)};
    Own.IsWhole =
        Next.IsAll || (areEqual(Own.Begin, 0) && areEqual(Own.End, Size));
    const bool IsKnown = Own.IsWhole || (Own.Begin && Own.End);
    if (Next.MayRunOn && !Own.IsWhole &&
        !(Space.isAtMost(0, Own.Begin) && Space.isAtMost(Own.End, Size)))
      return {};
    Result.Hull.Ranges.push_back(IsKnown ? Own : Range{0, Size});
    Lowest.Ranges.push_back({Own.Begin, Own.Begin + Length, Next.IsAll});
    Highest.Ranges.push_back({Own.End - Length, Own.End, Next.IsAll});

    // It is dense if each loop steps over just what the ones inside it cover.
    llvm::SmallVector<const Sweep *, 3> Left;
    for (const Sweep &Loop : Around)
      if (First.mentions(Loop.Over->Source->Counter)) {
        HasEnds &= Used.insert(Loop.Over->Source->Counter).second;
        Left.push_back(&Loop);
      }
    if (Named.Axes.size() == 1) {
      Result.Places.First = Own.Begin;
      for (const Sweep *Loop : Left)
        Result.Places.Levels.push_back(
            {slope(First, Loop->Over->Source->Counter),
             Loop->Limit - Loop->Begin});
      llvm::stable_sort(Result.Places.Levels,
                        [&](const auto &A, const auto &B) {
                          return Space.isBelow(B.Step, A.Step);
                        });
    }
    for (Formula Covered = Length; !Left.empty();) {
      auto *Fits = llvm::find_if(Left, [&](const Sweep *Loop) {
        const Formula Step = slope(First, Loop->Over->Source->Counter);
        return areEqual(Step, Covered) || areEqual(Step * -1, Covered);
      });
      if (Fits == Left.end())
        break;
      Covered = Covered * ((*Fits)->Limit - (*Fits)->Begin);
      Left.erase(Fits);
    }
    HasEnds &=
        IsKnown && (Next.IsAll || extreme(Length, Around, true) == Length);
    Result.IsDense &= Left.empty();
  }
  for (const LoopFacts *In = loopOf(Id); In && !Result.RepeatedBy;
       In = In->Outer)
    if (!mentions(Id, In->Source->Counter))
      Result.RepeatedBy = In->Source->Head;
  Result.IsDense &= HasEnds;
  if (HasEnds)
    Result.Ends = {Lowest, Highest};
  if (!HasEnds || Result.IsDense)
    Result.Places = {};
  return Result;
}

std::optional<Reach> Outline::reachOfRead(EventId Id, const Part &Named,
                                          const Counters &Known) const {
  const LoopFacts *Writing = nullptr;
  for (const LoopFacts *In = loopOf(Id); In && !In->IsTimeLoop; In = In->Outer)
    if (In->LastWrites.lookup(Named.Block) > Id ||
        In->LastWrites.lookup(0) > Id)
      Writing = In;
  if (!Writing)
    return reach(Id, Named, Known);
  // Only the first round surely comes before those writes.
  if (!surelyFollows(Id, Writing->Source->Head))
    return std::nullopt;
  llvm::SmallVector<const Loop *, 3> Nest;
  for (const LoopFacts *In = loopOf(Id); In != Writing->Outer; In = In->Outer)
    Nest.push_back(In->Source);
  Counters InFirstRound = Known;
  for (const Loop *Next : llvm::reverse(Nest)) {
    const Formula Begin = evaluate(Next->Begin, Id, InFirstRound);
    const Formula Limit = evaluate(Next->Limit, Id, InFirstRound);
    if (Next != Writing->Source && !Line.Space.isBelow(Begin, Limit))
      return std::nullopt;
    InFirstRound[Next->Counter] = Next->Descends ? Limit - 1 : Begin;
  }
  return reach(Id, Named, InFirstRound);
}

} // namespace rowmap::timeline
