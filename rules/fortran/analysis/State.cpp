//===- State.cpp - The abstract state at a program point ------------------===//

#include "rules/fortran/analysis/State.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

bool mayOverlap(const Mapping &A, const Mapping &B) {
  return !isBelow(A.Device, B.Device) && !isBelow(B.Device, A.Device) &&
         mayOverlap(A.Where, B.Where);
}

MapLifetime State::lifetime(const Mapping &Key) const {
  if (auto Known = Copies.find(Key); Known != Copies.end())
    return Known->second;
  const Storage &Root = *Key.Where.Of->Root;
  if (Root.Variable && Root.Variable->IsDeclareTarget)
    return MapLifetime::permanent(0);
  bool MayBeMapped =
      Root.MayBeMapped || Mem->ForgottenAt > Root.CreatedAt ||
      (Root.IsShared && Mem->UnseenCodeAt > Root.CreatedAt) ||
      any_of(Copies, [&](const auto &Other) {
        return !Other.second.isUnmapped() && mayOverlap(Key, Other.first);
      });
  return MayBeMapped ? MapLifetime::unknown() : MapLifetime();
}

Reference State::dereference(Block *Slot, const Symbol &Declared) {
  assert(Declared.isSlot());
  auto [Entry, IsNew] = Targets.try_emplace(Slot);
  if (!IsNew)
    return Entry->second;
  // The first use of an allocatable may be the assignment that allocates it.
  bool IsFresh = !Declared.IsPointer && !Slot->Root->MayBeMapped &&
                 !Slot->ChangedAt && !std::exchange(Slot->WasAllocated, true);
  return Entry->second = Mem->whole(
             Mem->addRoot(
                 {.Holder = Declared.IsPointer ? nullptr : Slot,
                  .Via = Slot,
                  .IsTarget = Declared.IsPointer || Slot->Root->IsTarget,
                  .IsSymbolic = true,
                  .IsShared = Declared.IsPointer || Slot->Root->IsShared,
                  .MayBeMapped = !IsFresh,
                  .CreatedAt = Slot->Root->CreatedAt}),
             Declared);
}

void State::point(Block *Slot, std::optional<Reference> Target) {
  std::erase_if(Targets, [&](const auto &Entry) {
    Block *Other = Entry.first;
    return Other == Slot ||
           (Slot->Parent && Other->Component == Slot->Component &&
            mayOverlap(Extent{Other}, Extent{Slot}));
  });
  Slot->ChangedAt = Mem->tick();
  if (Target)
    Targets[Slot] = *Target;
}

/// Drops what \p Known says of the blocks that \p Where may overlap.
template <typename Map> static void forget(Map &Known, const Extent &Where) {
  std::erase_if(Known, [&](const auto &Entry) {
    return mayOverlap(Extent{Entry.first}, Where);
  });
}

void State::write(const Extent &Where) {
  Mem->change(Where.Of);
  forget(Formulas, Where);
  forgetConstants(Where);
  for (auto &[Key, Life] : Copies)
    if (mayOverlap(Key.Where, Where))
      Life.discardResults();
}

void State::forgetConstants(const Extent &Where) { forget(Constants, Where); }

void State::forgetPointers(Block *Object) {
  std::erase_if(Targets, [&](const auto &Entry) {
    return Entry.first->Parent &&
           mayOverlap(Extent{Entry.first}, Extent{Object});
  });
}

void State::escape(SmallVector<Block *> Reached) {
  erase(Reached, nullptr);
  while (!Reached.empty()) {
    Block *Next = Reached.pop_back_val();
    Next->Root->MayBeMapped = true;
    forgetConstants({Next});
    std::erase_if(Copies, [&](const auto &Copy) {
      bool IsHit = mayOverlap(Copy.first.Where, Extent{Next});
      Copy.first.Where.Of->Root->MayBeMapped |= IsHit;
      return IsHit;
    });
    std::erase_if(Targets, [&](const auto &Entry) {
      const auto &[Slot, Target] = Entry;
      if (Slot->Root != Next->Root || !mayOverlap(Extent{Slot}, Extent{Next}))
        return false;
      Slot->ChangedAt = Mem->tick();
      if (Target.Of) {
        Target.Of->Root->IsShared |= Slot->Root->IsShared;
        Reached.push_back(Target.Of);
      }
      return true;
    });
  }
}

void State::runUnseenCode(SmallVector<Block *> Arguments) {
  Mem->UnseenCodeAt = Mem->tick();
  Constants.clear();
  std::erase_if(Formulas,
                [](const auto &Entry) { return Entry.first->Root->IsShared; });
  for (Block *Slot : make_first_range(Targets))
    if (Slot->Root->IsShared)
      Arguments.push_back(Slot);
  escape(std::move(Arguments));
  std::erase_if(Copies, [](const auto &Copy) {
    return Copy.first.Where.Of->Root->IsShared;
  });
}

void State::forgetEverything() {
  Mem->ForgottenAt = Mem->tick();
  Targets.clear();
  Constants.clear();
  Formulas.clear();
  Copies.clear();
}

template <typename Map> static void keepCommon(Map &Own, const Map &Other) {
  std::erase_if(Own, [&](const auto &Entry) {
    auto Same = Other.find(Entry.first);
    return Same == Other.end() || Same->second != Entry.second;
  });
}

void State::merge(const State &Other,
                  void (MapLifetime::*Merge)(const MapLifetime &)) {
  assert(Mem == Other.Mem && "states of different runs");
  if (!Other.IsReachable)
    return;
  if (!IsReachable) {
    *this = Other;
    return;
  }
  std::map<Mapping, MapLifetime> Joined;
  for (const Mapping &Key : concat<const Mapping>(
           make_first_range(Copies), make_first_range(Other.Copies)))
    if (!Joined.contains(Key))
      ((Joined[Key] = lifetime(Key)).*Merge)(Other.lifetime(Key));
  Copies = std::move(Joined);
  std::erase_if(Targets, [&](const auto &Entry) {
    auto Same = Other.Targets.find(Entry.first);
    Reference Theirs = Same == Other.Targets.end() ? Reference() : Same->second;
    if (Same != Other.Targets.end() && Theirs == Entry.second)
      return false;
    for (Block *Target : {Entry.second.Of, Theirs.Of})
      if (Target)
        Target->Root->LostPointerAtJoin = true;
    return true;
  });
  keepCommon(Constants, Other.Constants);
  keepCommon(Formulas, Other.Formulas);
  if (Mem->Line)
    Last = Mem->Line->join(Last, Other.Last);
  Resident.join(Other.Resident);
  if (DefaultDevice != Other.DefaultDevice)
    DefaultDevice = Mem->fresh();
}

} // namespace rowmap::fortran
