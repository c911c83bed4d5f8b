//===- ShallowMaps.cpp - Finds components that a kernel lacks -------------===//

#include "rules/fortran/analysis/ShallowMaps.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

std::vector<const Event *> entriesOf(const Event &Use, const History &Run) {
  return Run.entriesAt(Use, [&](const Event &E) { return E.Slot == Use.Slot; });
}

/// Whether the slot of \p Use may be attached under a name that the run
/// couldn't tell from it.
static bool mayHaveAlias(const Event &Use, const History &Run) {
  return !Run.entriesAt(Use,
                        [&](const Event &E) {
                          return E.Slot.Root && E.Slot != Use.Slot &&
                                 E.Slot.Path.back() == Use.Slot.Path.back() &&
                                 (E.IsVague || Use.IsVague);
                        })
              .empty();
}

/// The update that puts the host's address back into the slot after all of its
/// \p Entries. OpenMP keeps an attached pointer from that.
static const Event *findOverwrite(const Event &Use,
                                  ArrayRef<const Event *> Entries,
                                  const History &Run) {
  for (const Event &E : Run.Events)
    if (E.Is == Event::Update && copiesIn(E.Type) && isOpenACC(*E.Directive) &&
        E.Data.holds(Use.Slot) && !E.IsPart && E.When < Use.When &&
        entriesOf(Use, Run) ==
            Run.entriesAt(
                E,
                [&](const Event &Entry) { return Entry.Slot == Use.Slot; }) &&
        all_of(
            Entries, [&](const Event *Entry) { return Entry->When < E.When; }))
      return &E;
  return nullptr;
}

/// Judges a use whose slot some \p Entries name.
static std::optional<ShallowMap> judgeOrder(const Event &Use,
                                            ArrayRef<const Event *> Entries,
                                            const History &Run) {
  if (const Event *Update = findOverwrite(Use, Entries, Run))
    return ShallowMap{ShallowMap::Overwritten, &Run, &Use, &Use, Update};
  std::vector<const Event *> Orphans = Run.orphansAt(Use, Use.Slot),
                             Holders = Run.holdersAt(Use, Use.Slot);
  if (Holders.empty() || any_of(Entries, [&](const Event *E) {
        return !is_contained(Orphans, E) || E->Directive == Use.Directive;
      }))
    return std::nullopt;
  if (!Holders.front()->IsImplicit)
    return ShallowMap{ShallowMap::BeforeHolder, &Run, &Use, &Use, Entries[0]};
  if (isOpenACC(*Use.Directive))
    return ShallowMap{ShallowMap::WithoutHolder, &Run, &Use, &Use, Entries[0]};
  return std::nullopt;
}

std::vector<ShallowMap> findShallowMaps(const History &Run,
                                        bool MapsAllocatables) {
  std::vector<ShallowMap> Found;
  std::map<const Event *, ShallowMap> Unmapped;
  for (const Event &Use : Run.Events) {
    if (Use.Is != Event::Use || Use.IsExposed || mayHaveAlias(Use, Run))
      continue;
    if (std::vector<const Event *> Entries = entriesOf(Use, Run);
        !Entries.empty()) {
      if (std::optional<ShallowMap> Fault = judgeOrder(Use, Entries, Run))
        Found.push_back(*Fault);
      continue;
    }

    ShallowMap Fault{ShallowMap::Unmapped, &Run, &Use, &Use};
    std::vector<const Event *> Holders = Run.holdersAt(Use, Use.Slot),
                               Orphans = Run.orphansAt(Use, Use.Slot);
    auto Outer = Unmapped.find(Use.Outer ? &Run.Events[*Use.Outer] : nullptr);
    bool IsNamed = !Holders.empty() && !Holders.front()->IsImplicit;
    if (Use.IsPermanent && !Use.Outer) {
      Fault.Culprit = nullptr;
    } else if (!IsNamed && !Orphans.empty()) {
      Fault.Culprit = Orphans.front();
    } else if (!Holders.empty()) {
      Fault.Culprit = Holders.front();
    } else if (Outer != Unmapped.end()) {
      Fault = Outer->second;
      Fault.Use = &Use;
    } else {
      continue;
    }
    if (!isOpenACC(*Use.Directive) && Use.Slot.Path.back()->IsAllocatable) {
      if (MapsAllocatables)
        continue;
      Fault.Why = ShallowMap::Allocatable;
    }
    Found.push_back(Unmapped[&Use] = Fault);
  }
  return Found;
}

} // namespace rowmap::fortran
