//===- MapLifetime.cpp - The life of one block's device copy --------------===//

#include "rules/core/MapLifetime.h"
#include <algorithm>

namespace rowmap {

/// Whether \p Part surely starts within \p Outer.
static bool startsIn(const BlockPart &Part, const BlockPart &Outer) {
  if (Outer.IsWhole)
    return true;
  if (Part.Origin != Outer.Origin || !Part.Begin || !Outer.Begin)
    return false;
  return *Part.Begin == *Outer.Begin ||
         (*Part.Begin > *Outer.Begin && Outer.End && *Part.Begin < *Outer.End);
}

static bool areApart(const BlockPart &A, const BlockPart &B) {
  const auto Precedes = [](const BlockPart &First, const BlockPart &Second) {
    return First.End && Second.Begin && *First.End <= *Second.Begin;
  };
  return A.Origin == B.Origin && (Precedes(A, B) || Precedes(B, A));
}

MapStep MapStep::of(SiteId Site, MapType Type, BlockPart Part) {
  MapStep Step{Site, Part};
  Step.Fetches = copiesOut(Type);
  Step.Deletes = Type == MapType::Delete;
  return Step;
}

void MapStep::merge(const MapStep &Other) {
  if ((Other.Deletes && !Deletes) || (Other.Fetches && !Fetches))
    Site = Other.Site;
  if (Other.Part.IsWhole || startsIn(Part, Other.Part))
    Part = Other.Part;
  else if (!startsIn(Other.Part, Part))
    Part = {};
  Always |= Other.Always && Other.Fetches;
  Fetches |= Other.Fetches;
  Deletes |= Other.Deletes;
}

void MapLifetime::Count::add(unsigned MostReferences) {
  ++Least;
  if (Most != Many)
    Most += MostReferences;
}

void MapLifetime::Count::remove(unsigned MostReferences) {
  Least -= std::min(Least, MostReferences);
  if (Most != Many && Most > 0)
    --Most;
}

void MapLifetime::Count::join(const Count &Other) {
  Least = std::min(Least, Other.Least);
  Most = std::max(Most, Other.Most);
}

MapLifetime MapLifetime::unknown() {
  MapLifetime Result;
  Result.Counted.Most = Count::Many;
  return Result;
}

MapLifetime MapLifetime::permanent(SiteId Site) {
  MapLifetime Result;
  Result.Held = {1, Count::Many};
  Result.Extent = BlockPart::whole();
  Result.Mapped = Site;
  return Result;
}

bool MapLifetime::hasOneReference() const {
  return isMapped() && std::max(Counted.Most, Held.Most) == 1 &&
         std::min(Counted.Most, Held.Most) == 0;
}

void MapLifetime::enter(const MapStep &Step) {
  if (isUnmapped())
    *this = {};
  if (IsInPieces)
    return;
  if (Extent ? !startsIn(Step.Part, *Extent)
             : !Step.Part.IsWhole && !Step.Part.Begin) {
    *this = unknown();
    IsInPieces = true;
    return;
  }
  if (!Extent) {
    Extent = Step.Part;
    Mapped = Step.Site;
  }
  Dropped = 0;
  (Step.Holds ? Held : Counted).add(Step.MostReferences);
}

std::optional<LostCopy> MapLifetime::exit(const MapStep &Step) {
  if (isUnmapped())
    return Step.Fetches ? fetchFromNothing(Step.Site, Step.Part) : std::nullopt;
  if (!Extent || areApart(Step.Part, *Extent))
    return std::nullopt;

  Count &Taken = Step.Holds ? Held : Counted;
  if (Step.Deletes)
    Taken = {};
  else
    Taken.remove(Step.MostReferences);

  if (Step.Fetches && (Step.Always || !isMapped()))
    markFetched();
  else if (Step.Fetches && Written && !Step.IsStructured)
    Skipped = Step.Site;
  if (!isUnmapped() || !Written)
    return std::nullopt;
  Dropped = Step.Site;
  if (!Skipped)
    return std::nullopt;
  const LostCopy Lost{Mapped, Written, Dropped, Skipped, true};
  discardResults();
  return Lost;
}

std::optional<LostCopy> MapLifetime::fetch(SiteId Site, const BlockPart &Part) {
  if (isUnmapped())
    return fetchFromNothing(Site, Part);
  markFetched();
  return std::nullopt;
}

std::optional<LostCopy> MapLifetime::fetchFromNothing(SiteId Site,
                                                      const BlockPart &Part) {
  if (!Written || !Dropped || !Extent || areApart(Part, *Extent))
    return std::nullopt;
  return LostCopy{Mapped, Written, Dropped, Site, false};
}

void MapLifetime::markFetched() {
  if (Written)
    Saved = Written;
  discardResults();
}

void MapLifetime::kernelWrites(SiteId Site) {
  if (!isMapped())
    return;
  Written = Site;
  Saved = Skipped = 0;
}

void MapLifetime::discardResults() { Written = Dropped = Skipped = 0; }

void MapLifetime::join(const MapLifetime &Other) {
  if (IsInPieces || Other.IsInPieces ||
      (Extent && Other.Extent && *Extent != *Other.Extent && !isUnmapped() &&
       !Other.isUnmapped())) {
    *this = unknown();
    IsInPieces = true;
    return;
  }
  if (Other.Extent && (!Extent || (isUnmapped() && !Other.isUnmapped()))) {
    Extent = Other.Extent;
    Mapped = Other.Mapped;
  }
  Counted.join(Other.Counted);
  Held.join(Other.Held);

  // Results that one path fetches may be fetched whenever they are made.
  if (Other.Saved && (!Saved || Other.Saved == Written))
    Saved = Other.Saved;
  if (Skipped != Other.Skipped)
    Skipped = 0;
  if (!Written) {
    Written = Other.Written;
    Dropped = Other.Dropped;
  }
  if (Written == Saved)
    discardResults();
}

void MapLifetime::widen(const MapLifetime &Next) {
  const MapLifetime Before = *this;
  join(Next);
  for (const auto Member : {&MapLifetime::Counted, &MapLifetime::Held}) {
    if ((this->*Member).Most > (Before.*Member).Most)
      (this->*Member).Most = Count::Many;
    if ((this->*Member).Least < (Before.*Member).Least)
      (this->*Member).Least = 0;
  }
}

} // namespace rowmap
