//===- History.cpp - What a run does to objects and components ------------===//

#include "rules/fortran/analysis/History.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

bool Place::startsWith(const Place &Outer) const {
  return Root && Root == Outer.Root &&
         ArrayRef(Path).take_front(Outer.Path.size()) == ArrayRef(Outer.Path);
}

bool Place::contains(const Place &Data) const {
  return Data.startsWith(*this) &&
         none_of(drop_begin(Data.Path, Path.size()),
                 [](const Symbol *Part) { return Part->isSlot(); });
}

bool Place::holds(const Place &Slot) const {
  return Root == Slot.Root && Path.size() < Slot.Path.size() &&
         contains({Root, {Slot.Path.begin(), Slot.Path.end() - 1}});
}

Place Place::holder() const {
  Place Outer = *this;
  while (!Outer.Path.empty() &&
         (Outer.Path.size() == Path.size() || !Outer.Path.back()->isSlot()))
    Outer.Path.pop_back();
  return Outer;
}

Place Place::below(ArrayRef<const Symbol *> Parts) const {
  Place Inner = *this;
  append_range(Inner.Path, Parts);
  return Inner;
}

ComponentPath Place::after(const Place &Outer) const {
  assert(startsWith(Outer));
  return ArrayRef(Path).drop_front(Outer.Path.size());
}

Allocation either(Allocation A, Allocation B) {
  Allocation Least = std::min(A, B);
  return A == B || Least >= Allocation::Some ? Least : Allocation::Unknown;
}

Allocation Residence::allocationOf(const Place &Slot) const {
  auto Known = Allocations.find(Slot);
  return Known == Allocations.end() ? Allocation::Unknown : Known->second;
}

static std::set<unsigned> sureObjects(const Residence &R) {
  std::set<unsigned> Sure;
  for (const Residence::Standing &Entry : make_second_range(R.Entries))
    if (Entry.IsSure)
      Sure.insert(Entry.Object);
  return Sure;
}

void Residence::join(const Residence &Other) {
  std::set<unsigned> Mine = sureObjects(*this), Theirs = sureObjects(Other);
  for (const auto &[Id, Entry] : Other.Entries) {
    Standing &Joined = Entries.try_emplace(Id, Entry).first->second;
    Joined.IsSure &= Entry.IsSure;
    Joined.IsRepeated |= Entry.IsRepeated;
  }
  for (Standing &Entry : make_second_range(Entries))
    Entry.IsSure &=
        Mine.contains(Entry.Object) && Theirs.contains(Entry.Object);
  for (auto &[Slot, Has] : Allocations)
    Has = either(Has, Other.allocationOf(Slot));
}

bool Event::isInKernel() const {
  const Node *Name = Directive->directiveName();
  return Name && roleOf(*Name) == Directive::Kernel;
}

std::vector<const Event *>
History::entriesAt(const Event &At,
                   function_ref<bool(const Event &)> Wanted) const {
  std::vector<const Event *> Found;
  for (EventId Id : make_first_range(At.Before.Entries))
    if (Wanted(Events[Id]))
      Found.push_back(&Events[Id]);
  return Found;
}

std::vector<const Event *> History::holdersAt(const Event &At,
                                              const Place &Slot) const {
  return entriesAt(
      At, [&](const Event &E) { return E.isEntry() && E.Data.holds(Slot); });
}

std::vector<const Event *> History::orphansAt(const Event &At,
                                              const Place &Slot) const {
  Place Holder = Slot.holder();
  return entriesAt(At, [&](const Event &E) {
    const Place &Named = E.Slot.Root ? E.Slot : E.Data;
    return E.isEntry() && Holder.holds(Named) && !E.Data.holds(Slot) &&
           !E.IsPermanent && E.Item->find(Kind::StructureComponent) &&
           holdersAt(E, Named).empty();
  });
}

bool History::isWrittenOnDevice(const Place &Object) const {
  return any_of(DeviceWrites,
                [&](const Place &Data) { return Object.contains(Data); });
}

} // namespace rowmap::fortran
