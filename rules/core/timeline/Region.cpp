//===- Region.cpp - Boxes of elements, and how they overlap ---------------===//

#include "rules/core/timeline/Region.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace rowmap::timeline {

static auto axesOf(const Region &A, const Region &B) {
  return llvm::seq(std::max(A.Ranges.size(), B.Ranges.size()));
}

static bool isWholeBlock(const Region &Part) {
  return !Part.Table && llvm::all_of(Part.Ranges, std::mem_fn(&Range::IsWhole));
}

static llvm::SmallVector<unsigned> variablesOf(const Formula &Sum) {
  llvm::SmallVector<unsigned> All;
  for (const Formula::Product &Factors : llvm::make_first_range(Sum.terms()))
    llvm::append_range(All, Factors);
  llvm::sort(All);
  All.erase(llvm::unique(All), All.end());
  return All;
}

void Geometry::addSize(const Formula &Extent) {
  Sizes.insert_range(variablesOf(Extent));
}

void Geometry::addQuotient(unsigned Variable, const Formula &Dividend,
                           int64_t Divisor) {
  for (const unsigned Id : variablesOf(Dividend))
    if (const Formula Rest = Dividend - Formula::variable(Id); Rest.constant())
      Quotients[Variable] = {Id, Formula::variable(Variable) * Divisor - Rest};
}

bool Geometry::isSize(unsigned Variable) const {
  const auto Found = Quotients.find(Variable);
  return Sizes.contains(Variable) ||
         (Found != Quotients.end() && isSize(Found->second.Replaced));
}

Formula Geometry::inQuotients(Formula Difference) const {
  for (const unsigned Id : variablesOf(Difference))
    if (const auto Found = Quotients.find(Id); Found != Quotients.end())
      Difference = Difference.with(Found->second.Replaced, Found->second.Value);
  return Difference;
}

/// Whether each negative product is outgrown by a positive one.
bool Geometry::grows(const Formula &Difference) const {
  if (!Difference || Difference.constant() ||
      Difference.mentions([&](unsigned Id) { return !isSize(Id); }))
    return false;
  return llvm::all_of(Difference.terms(), [&](const auto &Lesser) {
    return llvm::any_of(Difference.terms(), [&](const auto &Greater) {
      return Greater.second > 0 &&
             std::ranges::includes(Greater.first, Lesser.first);
    });
  });
}

bool Geometry::isBelow(const Formula &A, const Formula &B) const {
  const Formula Room = B - A;
  return Room.constant() > 0 || grows(Room) || grows(inQuotients(Room));
}

bool Geometry::exceeds(const Formula &A, const Formula &B) const {
  if (!isBelow(B, A))
    return false;
  // Sizes start at 1. Counted from 0, no coefficient may be negative.
  Formula Excess = inQuotients(A - B);
  // But what is only added to a size, as in `n + pad`, may be nothing.
  if (Excess.terms().size() == 1 && !areEqual(B, 0) && Excess == A - B &&
      Excess.mentions([&](unsigned Id) { return !B.mentions(Id); }))
    return false;
  for (const unsigned Id : variablesOf(Excess))
    Excess = Excess.with(Id, Formula::variable(Id) + 1);
  return Excess && llvm::all_of(llvm::make_second_range(Excess.terms()),
                                [](int64_t Scale) { return Scale > 0; });
}

bool Geometry::covers(const Range &Outer, const Range &Inner) const {
  return Outer.IsWhole ||
         ((!Outer.Begin || isAtMost(Outer.Begin, Inner.Begin)) &&
          (!Outer.End || isAtMost(Inner.End, Outer.End)));
}

bool Geometry::overlap(const Range &A, const Range &B) const {
  // A range with an open side may lie outside the whole.
  const auto Exists = [](const Range &R) {
    return R.IsWhole || (R.Begin && R.End);
  };
  const auto StartsBeforeEnd = [&](const Range &First, const Range &Second) {
    return !First.Begin || !Second.End || isBelow(First.Begin, Second.End);
  };
  if (A.IsWhole || B.IsWhole)
    return Exists(A) && Exists(B);
  return StartsBeforeEnd(A, B) && StartsBeforeEnd(B, A);
}

std::optional<Range> Geometry::intersect(const Range &A, const Range &B) const {
  if (covers(B, A))
    return A;
  if (covers(A, B))
    return B;
  for (const auto &[Low, High] : {std::tie(A, B), std::tie(B, A)})
    if (isBelow(High.Begin, Low.End) &&
        (!Low.Begin || isAtMost(Low.Begin, High.Begin)) &&
        (!High.End || isAtMost(Low.End, High.End)))
      return Range{High.Begin, Low.End, false};
  return std::nullopt;
}

bool Geometry::covers(const Region &Outer, const Region &Inner) const {
  return isWholeBlock(Outer) ||
         (Outer.Table == Inner.Table &&
          llvm::all_of(axesOf(Outer, Inner), [&](size_t I) {
            return covers(Outer.range(I), Inner.range(I));
          }));
}

bool Region::fills(const Region &Other) const {
  return isWholeBlock(*this) ||
         (Table == Other.Table &&
          llvm::all_of(axesOf(*this, Other), [&](size_t I) {
            return range(I).IsWhole || range(I) == Other.range(I);
          }));
}

bool Geometry::areApart(const Region &A, const Region &B) const {
  return A.Table == B.Table &&
         llvm::any_of(llvm::zip(A.Ranges, B.Ranges), [&](const auto &Both) {
           const auto &[X, Y] = Both;
           return isAtMost(X.End, Y.Begin) || isAtMost(Y.End, X.Begin);
         });
}

bool Geometry::overlap(const Region &A, const Region &B) const {
  if (A.Table != B.Table)
    return isWholeBlock(A) || isWholeBlock(B);
  return llvm::all_of(
      axesOf(A, B), [&](size_t I) { return overlap(A.range(I), B.range(I)); });
}

/// The terms of \p Sum that are multiples of \p Step, which must be one
/// product, divided by it.
static Formula quotientOf(const Formula &Sum, const Formula &Step) {
  if (Step.terms().size() != 1)
    return {};
  const auto &[Divisor, Unit] = *Step.terms().begin();
  Formula Result = 0;
  for (const auto &[Factors, Scale] : Sum.terms()) {
    if (!std::ranges::includes(Factors, Divisor))
      continue;
    Formula::Product Rest;
    std::ranges::set_difference(Factors, Divisor, std::back_inserter(Rest));
    Formula Next = Scale / Unit;
    for (const unsigned Id : Rest)
      Next = Next * Formula::variable(Id);
    Result = Result + Next;
  }
  return Result;
}

bool Geometry::contains(const Lattice &Places, const Formula &Place) const {
  Formula Rest = Place - Places.First;
  for (const auto &[Step, Count] : Places.Levels) {
    const Formula Index = quotientOf(Rest, Step);
    if (!isAtMost(0, Index) || !isBelow(Index, Count))
      return false;
    Rest = Rest - Index * Step;
  }
  return areEqual(Rest, 0);
}

std::optional<Region> Geometry::intersect(const Region &A,
                                          const Region &B) const {
  if (covers(B, A))
    return A;
  if (covers(A, B))
    return B;
  if (A.Table != B.Table)
    return std::nullopt;
  Region Common{A.Table};
  for (const size_t I : axesOf(A, B)) {
    std::optional<Range> Next = intersect(A.range(I), B.range(I));
    if (!Next)
      return std::nullopt;
    Common.Ranges.push_back(std::move(*Next));
  }
  return Common;
}

llvm::SmallVector<Region, 2> Geometry::subtract(Region From,
                                                const Region &Cut) const {
  if (areApart(From, Cut))
    return {From};
  llvm::SmallVector<Region, 2> Left;
  if (From.Table != Cut.Table)
    return Left;
  From.Ranges.resize(axesOf(From, Cut).size());
  // Each axis gives the two slices beside the cut, and passes on the middle.
  for (const auto [I, Hole] : llvm::enumerate(Cut.Ranges)) {
    const Range Own = From.Ranges[I];
    if (covers(Hole, Own))
      continue;
    const auto Keep = [&](const Range &Slice) {
      Left.push_back(From);
      Left.back().Ranges[I] = Slice;
    };
    if (Hole.Begin && (!Own.Begin || isBelow(Own.Begin, Hole.Begin)) &&
        (Own.IsWhole || !Own.End || isAtMost(Hole.Begin, Own.End)))
      Keep({Own.Begin, Hole.Begin, false});
    if (Hole.End && (!Own.End || isBelow(Hole.End, Own.End)) &&
        (Own.IsWhole || !Own.Begin || isAtMost(Own.Begin, Hole.End)))
      Keep({Hole.End, Own.End, false});
    std::optional<Range> Middle = intersect(Own, Hole);
    if (!Middle)
      break;
    From.Ranges[I] = std::move(*Middle);
  }
  return Left;
}

} // namespace rowmap::timeline
