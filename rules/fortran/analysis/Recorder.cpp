//===- Recorder.cpp - Writes the History of a run -------------------------===//

#include "rules/fortran/analysis/Recorder.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

/// The block that holds \p Part, or the slot that leads to it; or null.
static const Block *above(const Block *Part) {
  return Part->Parent ? Part->Parent : Part->Root->Via;
}

static const Storage &variableOf(const Block *Part) {
  while (above(Part))
    Part = above(Part);
  return *Part->Root;
}

static bool liesInElement(const Block *Part) {
  for (; Part; Part = above(Part))
    if (Part->Parent && !Part->Component)
      return true;
  return false;
}

Place Recorder::placeOf(const Block *Part) const {
  if (!Part)
    return {};
  if (!above(Part))
    return {Part->Identity.Base};
  Place Outer = placeOf(above(Part));
  if (Part->Component)
    Outer.Path.push_back(Part->Component);
  return Outer;
}

bool Recorder::isVague(const Block *Part) const {
  for (; Part; Part = above(Part))
    if (!Part->Parent && Part->Root->IsSymbolic && Part->Root->Via &&
        any_of(Log.Repointed, [Own = placeOf(Part)](const Place &Changed) {
          return Own.startsWith(Changed);
        }))
      return true;
  return false;
}

bool Recorder::isExposed(const Block *Part) const {
  const Storage &Root = variableOf(Part);
  Place Own = placeOf(Part);
  return !Root.Variable || Root.IsForeign || Mem.ForgottenAt > Root.CreatedAt ||
         (Root.IsShared && Mem.UnseenCodeAt > Root.CreatedAt) ||
         any_of(Escaped, [&](const Place &P) { return Own.startsWith(P); });
}

EventId Recorder::add(Event::Role Is, Mention Item, const Extent &Data,
                      Block *Slot, std::vector<const void *> Key) {
  Event E = Context();
  static_cast<Mention &>(E) = Item;
  E.Is = Is;
  E.Data = placeOf(Data.Of ? Data.Of : Slot);
  if (Slot && Slot->Component)
    E.Slot = placeOf(Slot);
  if (const Block *Named = E.Slot.Root || !Data.Of ? Slot : Data.Of) {
    const Symbol *Variable = variableOf(Named).Variable;
    E.IsPart = liesInElement(Named) || !Data.isWhole();
    E.IsVague = isVague(Named);
    E.IsExposed = isExposed(Named);
    E.IsPermanent = Variable && Variable->IsDeclareTarget;
  }
  E.Before.Entries = Now.Resident.Entries;
  for (const auto &Fact : Now.Resident.Allocations)
    if (Fact.first.overlaps(E.Data))
      E.Before.Allocations.insert(Fact);

  append_values(Key, Item.Directive, Item.Item);
  append_range(Key, E.Callers);
  auto [Entry, IsNew] = Ids.try_emplace(std::move(Key), Log.Events.size());
  (IsNew ? Log.Events.emplace_back() : Log.Events[Entry->second]) =
      std::move(E);
  if (Data.Of && variableOf(Data.Of).IsShared && Is <= Event::Region)
    SharedEntries[Entry->second] = Data.Of;
  return Entry->second;
}

bool Recorder::mayHaveEnded(EventId Id) const {
  return !Now.Resident.Entries.at(Id).IsSure && Log.Events[Id].WasExited;
}

/// A join forgets that an entry was made, but code under the same conditions
/// can still count on it.
bool Recorder::isSure(EventId Id, const Event &At) const {
  const Event &Entry = Log.Events[Id];
  return Now.Resident.Entries.at(Id).IsSure ||
         (!Entry.WasExited && !Entry.Guards.empty() &&
          all_of(Entry.Guards,
                 [&](Outcome G) { return is_contained(At.Guards, G); }));
}

bool Recorder::isCovered(const Event &E) const {
  return any_of(make_first_range(Now.Resident.Entries), [&](EventId Id) {
    const Event &Entry = Log.Events[Id];
    bool Covers = E.Is == Event::Free ? Entry.Data.holds(E.Slot)
                                      : Entry.Data.contains(E.Data);
    return Entry.isEntry() && Covers && isSure(Id, E) &&
           (!Entry.IsPart || E.IsImplicit || Entry.Item->Text == E.Item->Text);
  });
}

void Recorder::enter(EventId Id) {
  unsigned Object =
      Objects.try_emplace(Log.Events[Id].Data, Objects.size()).first->second;
  bool IsRepeated = Now.Resident.Entries.contains(Id);
  Now.Resident.Entries[Id] = {Object, /*IsSure=*/true, IsRepeated};
}

/// Ends the latest entry of the same place, and its alternatives on other
/// paths. Where that isn't one sure reference, the others may end too.
void Recorder::exit(Event &E, bool Deletes) {
  auto &Entries = Now.Resident.Entries;
  std::vector<EventId> Same;
  for (EventId Id : make_first_range(Entries))
    if (const Event &Entry = Log.Events[Id];
        Entry.Is == Event::Enter &&
        (E.Slot.Root && Entry.Slot.Root ? Entry.Slot == E.Slot
                                        : Entry.Data == E.Data))
      Same.push_back(Id);
  if (Same.empty())
    return;
  EventId Latest = *max_element(Same, [&](EventId A, EventId B) {
    return Log.Events[A].When < Log.Events[B].When;
  });
  bool EndsAll = Deletes && !E.IsPart;
  bool IsRepeated = Entries[Latest].IsRepeated;
  bool IsExact = isSure(Latest, E) && !IsRepeated;
  for (EventId Id : Same) {
    bool IsOuter =
        Id != Latest && (Log.Events[Latest].Before.Entries.contains(Id));
    if (IsOuter && IsExact && !EndsAll)
      continue;
    Log.Events[Id].WasExited = true;
    if (EndsAll || !(IsOuter || IsRepeated))
      Entries.erase(Id);
    else
      Entries[Id].IsSure = false;
  }
}

void Recorder::leave(ArrayRef<EventId> Entries) {
  for (EventId Id : Entries)
    Now.Resident.Entries.erase(Id);
}

/// The event that \p Item makes in \p D, if any.
static std::optional<Event::Role> roleOf(const ListItem &Item,
                                         const Directive &D) {
  if (Item.Does == ListItem::Attaches && D.Is != Directive::Exit)
    return Event::Attach;
  if (Item.Does != ListItem::Maps)
    return std::nullopt;
  switch (D.Is) {
  case Directive::Enter:
    return Event::Enter;
  case Directive::Exit:
    return Event::Exit;
  case Directive::Update:
    return Event::Update;
  default:
    return Event::Region;
  }
}

std::vector<EventId> Recorder::apply(const Directive &D, const Node &Construct,
                                     Items Named) {
  std::vector<EventId> Entries;
  for (const auto &[Item, Object] : Named) {
    const Symbol *Last = lastEntity(*Object.Designator);
    Place Data = placeOf(Object.Data.Of);
    std::optional<Event::Role> Is = roleOf(Item, D);
    // `present` attaches a slot whose data is on the device under any name.
    if (Item.Does == ListItem::Asserts && Object.Slot &&
        Object.Slot->Component &&
        (isVague(Object.Data.Of) ||
         any_of(make_first_range(Now.Resident.Entries), [&](EventId Id) {
           return Log.Events[Id].Data.contains(Data);
         })))
      Is = Event::Attach;
    if (Item.Does == ListItem::TakesAddress || !Item.IsPlain)
      escape(*D.Tree, Object);
    // Other data can be neither a holder nor what a component leads to.
    if (!Is || !Last ||
        !(Last->IsDerived || !Data.Path.empty() ||
          Object.Designator->find(Kind::StructureComponent) ||
          (Object.Data.Of && Object.Data.Of->Root->IsTarget)))
      continue;

    EventId Id =
        add(*Is, {D.Tree, Object.Designator}, Object.Data, Object.Slot);
    Event &E = Log.Events[Id];
    E.Type = Item.Type;
    E.Construct = &Construct;
    E.IsCovered = isCovered(E);
    if (E.Is == Event::Exit)
      exit(E, Item.Deletes);
    else if (E.Is != Event::Update)
      Entries.push_back(Id);
  }
  for (EventId Id : Entries)
    enter(Id);
  for (EventId Id : Entries)
    Log.Events[Id].Before.Entries = Now.Resident.Entries;
  return Entries;
}

/// Adds an event for each slot on the way from \p Object to the part that
/// \p Use names. \p Seen has those of the same kernel.
void Recorder::follow(const Node &Kernel, const DeviceUse &Use,
                      Reference Object, std::map<Place, EventId> &Seen) {
  std::optional<EventId> Outer;
  std::vector<const void *> Key(Use.Parts.begin(), Use.Parts.end());
  for (auto [Index, Part] : enumerate(Use.Parts)) {
    Block *Own = Mem.component(Object, *Part);
    Object =
        Part->isSlot() ? Now.dereference(Own, *Part) : Mem.whole(Own, *Part);
    if (Part->IsInDeviceMemory)
      return;
    if (Use.Repoints && Index + 1 == Use.Parts.size())
      return enter(add(Event::Attach, {&Kernel, Use.Where}, {}, Own, Key));
    if (!Object.Of)
      return;
    if (!Part->isSlot())
      continue;
    auto [Entry, IsNew] = Seen.try_emplace(placeOf(Own));
    if (IsNew) {
      Entry->second = add(Event::Use, {&Kernel, Use.Where}, Object, Own,
                          {Key.begin(), Key.begin() + Index + 1});
      Log.Events[Entry->second].Outer = Outer;
    }
    Outer = Entry->second;
    Log.Events[*Outer].Reads |= Use.Reads;
    Log.Events[*Outer].Writes |= Use.Writes;
  }
  if (Use.Writes)
    Log.DeviceWrites.insert(placeOf(Object.Of));
}

std::vector<EventId>
Recorder::runKernel(const Directive &D, const Node &Construct,
                    ArrayRef<std::pair<DeviceUse, Reference>> Uses) {
  std::set<const Symbol *> Named;
  for (const ListItem &Item : D.Items)
    Named.insert(Item.Object->find(Kind::Name)->Entity);
  std::vector<EventId> Entries;
  for (const auto &[Use, Object] : Uses) {
    if (Use.IsInCallee || D.AssumesPresence ||
        !Named.insert(Use.Base->Entity).second)
      continue;
    Entries.push_back(add(Event::Region, {D.Tree, Use.Base}, Object, nullptr));
    Event &E = Log.Events[Entries.back()];
    E.Type = MapType::ToFrom;
    E.Construct = &Construct;
    E.IsImplicit = true;
    E.IsCovered = isCovered(E);
    enter(Entries.back());
  }
  // A kernel that sets a slot does so for its own uses too.
  std::map<Place, EventId> Seen;
  for (bool Repoints : {true, false})
    for (const auto &[Use, Object] : Uses)
      if (Use.Repoints == Repoints)
        follow(*D.Tree, Use, Object, Seen);
  return Entries;
}

void Recorder::change(const Node &Statement, const Located &Object,
                      Event::Role How, Allocation Has, bool Shares) {
  const Block *Named = Object.Slot ? Object.Slot : Object.Data.Of;
  if (!Named)
    return;
  Place Own = placeOf(Named);
  Changed.insert(Own);
  if (Shares)
    Log.Repointed.insert(Own);
  if (How == Event::Free ||
      any_of(make_first_range(Now.Resident.Entries), [&](EventId Id) {
        return Log.Events[Id].Data.overlaps(Own) && !mayHaveEnded(Id);
      })) {
    Event &E = Log.Events[add(How, {&Statement, Object.Designator},
                              Object.Slot ? Extent() : Extent(Object.Data),
                              Object.Slot)];
    E.IsCovered = isCovered(E);
    std::erase_if(E.Before.Entries,
                  [&](const auto &Entry) { return mayHaveEnded(Entry.first); });
  }
  std::erase_if(Now.Resident.Allocations,
                [&](const auto &Fact) { return Fact.first.startsWith(Own); });
  if (Object.Slot && !liesInElement(Named))
    Now.Resident.Allocations[Own] = Has;
}

void Recorder::touch(const Place &Data, std::set<Place> Event::*List) {
  for (EventId Id : make_first_range(Now.Resident.Entries))
    if (!mayHaveEnded(Id))
      (Log.Events[Id].*List).insert(Data);
}

/// Whether \p Data may be an object, a component or a pointer's target.
static bool matters(const Reference &Data) {
  if (!Data.Of)
    return false;
  const Symbol *Variable = Data.Of->Root->Variable;
  return !Variable || Variable->IsDerived || Variable->IsTarget;
}

void Recorder::read(const Reference &Data) {
  if (!matters(Data))
    return;
  Place Own = placeOf(Data.Of);
  Log.LastReads[Own] = Mem.tick();
  touch(Own, &Event::HostReads);
}

void Recorder::assign(const Node &Statement, const Located &Object) {
  if (matters(Object.Data))
    touch(placeOf(Object.Data.Of), &Event::HostWrites);
  const Symbol *Last = lastEntity(*Object.Designator);
  if (Last && Last->Type && holdsSlots(*Last))
    return change(Statement, Object, Event::Repoint, Allocation::Some,
                  /*Shares=*/true);
  // An assignment allocates an allocatable that has no data.
  if (Object.Slot && Last->IsAllocatable &&
      (!Object.Data.Of || !Changed.contains(placeOf(Object.Slot))))
    change(Statement, Object, Event::Repoint, Allocation::Some,
           /*Shares=*/false);
}

void Recorder::escape(const Node &Statement, const Located &Object) {
  const Symbol *Last = lastEntity(*Object.Designator);
  if (!Object.Data.Of || !Last || !Last->IsDerived)
    return;
  EventId Id = add(Event::Escape, {&Statement, Object.Designator}, Object.Data,
                   nullptr, {&Escaped});
  Escaped.insert(Log.Events[Id].Data);
}

void Recorder::escapeShared(const Node &Statement) {
  for (const auto &[Id, Data] : SharedEntries)
    if (Now.Resident.Entries.contains(Id) && !mayHaveEnded(Id))
      add(Event::Escape, {&Statement, Log.Events[Id].Item}, {Data}, nullptr);
}

} // namespace rowmap::fortran
