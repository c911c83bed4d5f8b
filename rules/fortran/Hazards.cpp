//===- Hazards.cpp - Why a component can't follow its holder --------------===//

#include "rules/fortran/Hazards.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {
namespace {

using Hazard = std::optional<Refusal>;

/// Whether the data of the pointer \p Slot may be any target.
bool pointsAnywhere(const Place &Slot, const Place &Data, const History &Run) {
  return Slot == Data && Slot.Path.back()->IsPointer &&
         any_of(Run.Repointed,
                [&](const Place &P) { return Slot.startsWith(P); });
}

bool leadsTo(const Symbol *From, const Symbol *Type,
             std::set<const Symbol *> &Seen) {
  return From && Seen.insert(From).second &&
         any_of(From->Components, [&](const Symbol *Part) {
           return Part->Type == Type || leadsTo(Part->Type, Type, Seen);
         });
}

class HazardFinder {
public:
  HazardFinder(const Need &N, const Web &Life)
      : N(N), Life(Life), Run(Life.Run), Name("'" + N.Name + "'"),
        IsOpenACC(isOpenACC(*Life.Directives.front()->Directive)) {}

  Hazard find() const {
    for (auto Check : {&HazardFinder::inType, &HazardFinder::inOpenMP,
                       &HazardFinder::inSight, &HazardFinder::inChanges,
                       &HazardFinder::inPairing, &HazardFinder::inTarget,
                       &HazardFinder::inDirection})
      if (Hazard Why = (this->*Check)())
        return Why;
    return std::nullopt;
  }

private:
  /// The remedy where nothing more specific is known.
  Refusal byHand(const Twine &Reason) const {
    return {Reason.str(),
            IsOpenACC ? "add 'enter data copyin(" + N.Name +
                            ")' once its parent is on the device, and 'exit "
                            "data copyout(" +
                            N.Name + ")' before the parent leaves"
                      : "add 'map(tofrom: " + N.Name +
                            ")' to each kernel that uses it, and map its "
                            "parent only 'to'"};
  }

  bool anyDirective(function_ref<bool(const Event &)> Wanted) const {
    return any_of(Life.Directives, [&](const Event *E) { return Wanted(*E); });
  }
  bool namesSlot(const Event &E) const { return E.Slot == N.Slot; }
  bool spansAny(Event::Role Is,
                function_ref<bool(const Event &)> Wanted) const {
    return !Life.find(Is, Wanted).empty();
  }

  Hazard inType() const {
    if (std::set<const Symbol *> Seen;
        leadsTo(N.entity().Type, N.entity().Type, Seen))
      return Refusal{
          Name + " is a link of a list or a tree, whose extent "
                 "rowmap can't know",
          "map each node in a loop, after the one that points to it, "
          "or keep the nodes in an array and link them by index"};
    return std::nullopt;
  }

  /// gfortran 12 attaches a pointer only in a region, and never detaches it.
  Hazard inOpenMP() const {
    if (IsOpenACC)
      return std::nullopt;
    if (anyDirective([](const Event &E) {
          return E.Is == Event::Enter || E.Is == Event::Exit;
        }))
      return Refusal{
          "gfortran 12 attaches no component in 'target enter data'",
          "use a 'target data' region and run rowmap again; or, for a later "
          "compiler, add 'target enter data map(to: " +
              N.Name +
              ")' after the parent's, and 'target exit data map(from: " +
              N.Name + ")' before it leaves"};
    Place Holder = N.First.below(N.Rest).holder();
    if (Run.isWrittenOnDevice(Holder) && anyDirective([](const Event &E) {
          return E.Is == Event::Region && !E.IsCovered && copiesOut(E.Type);
        }))
      return Refusal{
          "a kernel writes the parent of " + Name +
              " too, and copying that back would give the host a device "
              "address under gfortran 12",
          "let the kernel put those results into variables of their own, and "
          "run rowmap again"};
    return std::nullopt;
  }

  Hazard inSight() const {
    const Symbol *Type = lastEntity(*Life.Directives.front()->Item)->Type;
    auto MayBeHolder = [&](const Event &E) {
      return E.IsVague && !E.Data.holds(N.First) &&
             lastEntity(*E.Item)->Type == Type;
    };
    if (anyDirective([](const Event &E) { return E.IsVague; }) ||
        spansAny(Event::Exit, MayBeHolder) ||
        spansAny(Event::Update, MayBeHolder))
      return byHand("a pointer that may have several targets leads to the "
                    "parent of " +
                    Name);
    if (anyDirective([](const Event &E) { return E.IsExposed; }) ||
        spansAny(Event::Escape,
                 [&](const Event &E) { return E.Data.overlaps(N.Slot); }))
      return byHand("code that rowmap can't see may update or release the "
                    "parent of " +
                    Name);
    if (anyDirective([](const Event &E) {
          return E.Is == Event::Update && !E.Directive->directiveName();
        }))
      return Refusal{"a call updates the whole parent of " + Name,
                     "use an 'update' directive, and run rowmap again"};
    return std::nullopt;
  }

  Hazard inChanges() const {
    auto Reaches = [&](const Event &E) {
      return (N.Slot.startsWith(E.Data) || N.First.startsWith(E.Data)) &&
             anyDirective(
                 [&](const Event &D) { return E.Data.overlaps(D.Data); });
    };
    bool Ends = anyDirective([](const Event &E) {
      return (E.Is == Event::Region && !E.IsCovered) || E.Is == Event::Exit;
    });
    bool IsHeld = anyDirective(
        [](const Event &E) { return E.Is == Event::Region && !E.IsCovered; });
    if (spansAny(Event::Repoint, Reaches))
      return Refusal{Name + " is allocated or pointed elsewhere while its "
                            "parent is on the device",
                     "give it its data before the parent is mapped, and run "
                     "rowmap again"};
    if (spansAny(Event::Free, [&](const Event &E) {
          if (!Reaches(E))
            return false;
          return namesSlot(E) && !N.entity().IsDerived ? IsHeld || !E.IsCovered
                                                       : Ends;
        }))
      return Refusal{Name + " is deallocated while its parent is on the device",
                     "let the parent leave the device first, and run rowmap "
                     "again"};
    if (anyDirective([](const Event &E) { return E.IsUnstable; }))
      return byHand("the region changes its own condition or bounds");
    return std::nullopt;
  }

  /// gfortran 12 stops at the exit of a component that wasn't entered.
  Hazard inPairing() const {
    auto IsByHand = [&](const Event &E) {
      return namesSlot(E) && !is_contained(N.Moved, &E);
    };
    if (spansAny(Event::Enter, IsByHand) || spansAny(Event::Region, IsByHand) ||
        spansAny(Event::Attach, IsByHand))
      return byHand(Name +
                    " is mapped for other kernels, but not for this one");
    if (N.entity().IsDerived &&
        (spansAny(Event::Exit, IsByHand) || spansAny(Event::Update, IsByHand)))
      return byHand("other directives name " + Name +
                    ", which holds components");
    std::set<bool> Extents;
    for (const Event *E : Life.Directives)
      if (E->Is == Event::Enter || E->Is == Event::Exit)
        Extents.insert(E->IsPart);
    if (Extents.size() > 1)
      return byHand("the parents enter and leave the device in different "
                    "portions");
    if (anyDirective([](const Event &E) {
          return E.Is == Event::Exit && !E.IsCovered && !E.IsPart;
        }))
      return byHand("the parent of " + Name +
                    " may not be on the device at its exit");
    return std::nullopt;
  }

  Hazard inTarget() const {
    if (Run.Strided.contains(N.Slot))
      return Refusal{Name + " may point to a section with gaps, which no "
                            "clause can map",
                     "point it to contiguous data, and run rowmap again"};
    if (!N.IsAttached && !otherEntries(N, Life).empty())
      return Refusal{"the data of " + Name +
                         " may be mapped under another name",
                     IsOpenACC ? "add 'attach(" + N.Name +
                                     ")' where both that data and the parent "
                                     "are on the device"
                               : byHand("").Remedy};
    for (const Event *Other : sharers(N, Run))
      if (Life.spans(*Other) && !N.IsAttached &&
          (Run.Sliced.contains(N.Slot) || Run.Sliced.contains(Other->Slot) ||
           ((N.IsWritten || Other->Writes) &&
            Other->Slot.holder() != N.Slot.holder())))
        return Refusal{
            Name + " may share its data with another pointer",
            "map the shared array by itself, before the objects that "
            "point to it, and run rowmap again"};
    return std::nullopt;
  }

  /// The parent may be mapped for its own sake, in ways that don't suit the
  /// component.
  Hazard inDirection() const {
    if (N.IsAttached)
      return std::nullopt;
    auto Updates = [&](bool (*Moves)(MapType)) {
      return spansAny(Event::Update, [&](const Event &E) {
        return Moves(E.Type) && (E.Data.holds(N.First) || E.Data == N.Data);
      });
    };
    if (N.IsRead && Life.hostTouches(&Event::HostWrites, N.Data) &&
        !Updates(copiesIn))
      return Refusal{
          "the host writes " + Name +
              " while its parent is on the device, and no update "
              "sends it",
          "update " + Name +
              " on the device after that write, and run rowmap again"};
    if (!N.IsWritten || Updates(copiesOut))
      return std::nullopt;
    if (Life.hostTouches(&Event::HostReads, N.Data))
      return Refusal{"the host reads " + Name +
                         " while its parent is on the device, and no update "
                         "fetches it",
                     "update " + Name +
                         " on the host before that read, and run rowmap again"};
    bool IsFetched = anyDirective([](const Event &E) {
      return copiesOut(E.Type) && !(E.Is == Event::Region && E.IsCovered);
    });
    IsFetched |= any_of(Run.Events, [&](const Event &E) {
      return E.Is == Event::Exit && namesSlot(E) && copiesOut(E.Type);
    });
    if (!IsFetched && N.Moved.empty() &&
        any_of(Run.LastReads, [&](const auto &Read) {
          return (Read.first.contains(N.Data) || N.Data.contains(Read.first)) &&
                 Read.second > Life.Directives.front()->When;
        }))
      return Refusal{"the kernel writes " + Name +
                         " and the host reads it, but its parent is never "
                         "copied back",
                     "if the results are wanted, copy the parent back, and run "
                     "rowmap again"};
    return std::nullopt;
  }

  const Need &N;
  const Web &Life;
  const History &Run;
  std::string Name;
  bool IsOpenACC;
};

} // namespace

std::optional<Refusal> findHazard(const Need &N, const Web &Life) {
  return HazardFinder(N, Life).find();
}

std::vector<const Event *> otherEntries(const Need &N, const Web &Life) {
  bool IsUnknown = pointsAnywhere(N.Slot, N.Data, Life.Run);
  std::vector<const Event *> Found;
  for (const Event &E : Life.Run.Events) {
    if (!E.isEntry() || E.Slot == N.Slot || E.IsImplicit)
      continue;
    const Symbol *Named = lastEntity(*E.Item);
    bool MayBeSame =
        E.Data.contains(N.Data) ||
        (IsUnknown && Named->Type == N.entity().Type && !E.Data.holds(N.First));
    if (MayBeSame &&
        (Life.spans(E) || any_of(Life.Directives, [&](const Event *D) {
           return !Life.Run
                       .entriesAt(
                           *D, [&](const Event &Live) { return &Live == &E; })
                       .empty();
         })))
      Found.push_back(&E);
  }
  return Found;
}

std::vector<const Event *> sharers(const Need &N, const History &Run) {
  bool IsUnknown = pointsAnywhere(N.Slot, N.Data, Run);
  std::vector<const Event *> Found;
  for (const Event &E : Run.Events)
    if (E.Is == Event::Use && E.Slot != N.Slot &&
        (E.Data == N.Data ||
         (E.Slot.Path.back()->Type == N.entity().Type &&
          ((IsUnknown && E.Slot.Path.back()->IsPointer) ||
           (N.entity().IsPointer && pointsAnywhere(E.Slot, E.Data, Run))))))
      Found.push_back(&E);
  return Found;
}

} // namespace rowmap::fortran
