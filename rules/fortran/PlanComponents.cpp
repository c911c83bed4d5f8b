//===- PlanComponents.cpp - Decides where components follow their holder --===//

#include "rules/fortran/Amendment.h"
#include "rules/fortran/Hazards.h"
#include "rules/fortran/Layout.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {
namespace {

/// Adds to \p Object all that lies in its own storage, but for slots.
void addPlainParts(Part &Object, MapType Type) {
  for (const Symbol *Component : Object.Entity->Type->Components)
    if (Component->isSlot())
      continue;
    else if (holdsSlots(*Component))
      addPlainParts(Object.at(Component), Type);
    else
      Object.at(Component).Type = Type;
}

bool hasAllocatables(const Symbol &Object) {
  return Object.Type && any_of(Object.Type->Components, [](const Symbol *Part) {
           return Part->IsAllocatable ||
                  (!Part->IsPointer && hasAllocatables(*Part));
         });
}

/// The item of \p E, with no parts yet.
Part objectOf(const Event &E) {
  Part Object{lastEntity(*E.Item), E.Type};
  if (isSlot(*E.Item) && !E.IsImplicit && E.Before.Allocations.contains(E.Data))
    Object.Has = E.Before.allocationOf(E.Data);
  return Object;
}

/// Whether two directives of one call of a procedure run under the same
/// conditions, apart from loops.
bool runTogether(const Event &A, const Event &B) {
  auto Branches = [](const Event &E) {
    return filter_to_vector(
        E.Guards, [](Outcome G) { return !G.first->is(Kind::DoConstruct); });
  };
  return A.Callers == B.Callers && Branches(A) == Branches(B) &&
         A.Directive->directiveName() && B.Directive->directiveName() &&
         A.Directive->findAll(ControlClauses).empty() &&
         B.Directive->findAll(ControlClauses).empty();
}

class Planner {
public:
  Planner(const ShallowMap &Fault, ArrayRef<History> Runs, Sources &Read)
      : Fault(Fault), Runs(Runs), Read(Read) {}

  OrRefusal<Plan> plan() {
    if (Fault.Why == ShallowMap::Overwritten)
      keepAttachments();
    else if (Fault.Why == ShallowMap::Unmapped)
      mapComponent();
    else if (!moveComponents())
      return planHolder(Fault, Read);
    for (const Amendment &A : Result)
      if (A.Does == Amendment::Follow)
        refuse(checkNames(*A.At, A.Object));
    if (Refused)
      return *Refused;
    return Result;
  }

private:
  void refuse(std::optional<Refusal> Why) {
    if (!Refused)
      Refused = std::move(Why);
  }

  /// The components were mapped by hand, so the update is for the rest.
  void keepAttachments() {
    const Event &Update = *Fault.Culprit;
    if (!Update.Directive->directiveName())
      return refuse(Refusal{"a call updates the whole object",
                            "update its other components one by one"});
    Part Object = objectOf(Update);
    addPlainParts(Object, Update.Type);
    Result = {{Amendment::Follow, &Update, Object}};
  }

  Need needOf(const Place &Slot, const Place &Data, std::string Name) const {
    Need N{Slot, {}, Slot, Data, std::move(Name)};
    for (const Event &E : Fault.Run->Events)
      if (E.Is == Event::Use && (E.Slot == Slot || E.Data == Data)) {
        N.IsRead |= E.Reads;
        N.IsWritten |= E.Writes;
      }
    if (N.entity().IsDerived)
      N.IsWritten = Fault.Run->isWrittenOnDevice(Data);
    return N;
  }

  void mapComponent() {
    const History &Run = *Fault.Run;
    Need N =
        needOf(Fault.Use->Slot, Fault.Use->Data, slotName(*Fault.Use, Read));
    N.First = Fault.First->Slot;
    for (const Event *Link = Fault.Use; Link != Fault.First;) {
      const Event &Outer = Run.Events[*Link->Outer];
      ComponentPath Step = Link->Slot.after(Link->Slot.holder());
      if (Link->Slot.startsWith(Outer.Data))
        Step = Link->Slot.after(Outer.Data);
      N.Rest.insert(N.Rest.begin(), Step.begin(), Step.end());
      Link = &Outer;
    }
    if (!Fault.Culprit)
      return refuse(Refusal{
          "'declare' puts the parent of '" + N.Name +
              "' on the device before the component has any data",
          isOpenACC(*Fault.Use->Directive)
              ? "once it is allocated, add 'update device' of the parent and "
                "then 'enter data copyin(" +
                    N.Name + ")'"
              : "add 'map(tofrom: " + N.Name +
                    ")' to each kernel that uses it"});
    if (!Fault.Culprit->Data.holds(N.First))
      return joinSiblings(N);
    follow(N, Run, Run.holdersAt(*Fault.First, N.First));
  }

  /// Only components of the holder are mapped, and \p N is missing among them.
  void joinSiblings(const Need &N) {
    const Event &Sibling = *Fault.Culprit;
    if (isOpenACC(*Sibling.Directive) || !N.Rest.empty() ||
        Sibling.Directive != Fault.Use->Directive)
      return refuse(Refusal{
          "other components are mapped one by one, without their parent",
          "name '" + N.Name + "' wherever '" + shown(Sibling.Item->Text, Read) +
              "' is named, and map the parent first"});
    OrRefusal<Plan> Holder = planHolder(Fault, Read);
    if (auto *Why = std::get_if<Refusal>(&Holder))
      return refuse(*Why);
    Result = std::get<Plan>(Holder);
    Result.front().Object.at(N.First.after(N.First.holder())).Type =
        N.IsWritten ? MapType::ToFrom : MapType::To;
  }

  /// Moves the entries of the components after that of their holder, if it is
  /// a directive nearby.
  bool moveComponents() {
    const History &Run = *Fault.Run;
    const Event &Holder = *Run.holdersAt(*Fault.Use, Fault.Use->Slot).front();
    std::vector<const Event *> Orphans = Run.orphansAt(Holder, Fault.Use->Slot);
    if (Holder.Is != Event::Enter || !isOpenACC(*Holder.Directive) ||
        Holder.IsPart || any_of(Orphans, [&](const Event *E) {
          return E->Is != Event::Enter || !Holder.Data.holds(E->Slot) ||
                 !isSlot(*E->Item) || E->Slot.Path.back()->IsDerived ||
                 !runTogether(*E, Holder) ||
                 count_if(Orphans, [&](const Event *Other) {
                   return Other->Slot == E->Slot;
                 }) > 1;
        }))
      return false;
    for (const Event *E : Orphans) {
      Need N = needOf(E->Slot, E->Data, shown(E->Item->Text, Read));
      N.Moved = {E};
      merge(Result, {Amendment::Remove, E});
      follow(N, Run, &Holder);
    }
    return true;
  }

  /// Gives each directive in the web of \p Seeds a counterpart for \p N.
  void follow(Need N, const History &Run, ArrayRef<const Event *> Seeds) {
    Web Life(Run, N.First, Seeds);
    Visited.insert(Life.Directives.begin(), Life.Directives.end());
    std::vector<const Event *> Others = otherEntries(N, Life);
    N.IsAttached = !Others.empty() && all_of(Others, [&](const Event *Other) {
      return Other->Data.contains(N.Data) && precedesAll(*Other, Life);
    });
    refuse(findHazard(N, Life));
    if (Refused)
      return;

    std::vector<const Event *> Mirrored;
    std::optional<MapType> ExitType;
    bool LeavesByHand = checkExits(N, Life, ExitType);
    for (const Event *E : Life.Directives) {
      if (!needsCounterpart(*E, N, Life) ||
          (E->Is == Event::Exit && LeavesByHand))
        continue;
      amend(*E, N, Run,
            E->Is == Event::Exit && ExitType ? *ExitType : typeAt(*E, N, Run));
      Mirrored.push_back(E);
    }
    if (!LeavesByHand)
      for (const Event *Free : Life.find(Event::Free, [&](const Event &E) {
             return E.Slot == N.Slot && !N.entity().IsDerived;
           })) {
        Visited.insert(Free);
        Mirrored.push_back(Free);
        merge(Result, {Amendment::Follow,
                       Free,
                       {&N.entity(), MapType::Alloc, N.IsAttached,
                        std::max(Free->Before.allocationOf(N.Slot),
                                 Allocation::Some)}});
      }
    for (const Event *E : Mirrored)
      followOtherCalls(*E, N);
  }

  /// Whether the data that \p Other maps is there at each entry of \p Life.
  static bool precedesAll(const Event &Other, const Web &Life) {
    return all_of(Life.Directives, [&](const Event *E) {
      return !E->isEntry() || any_of(E->Before.Entries, [&](const auto &Entry) {
        return &Life.Run.Events[Entry.first] == &Other && Entry.second.IsSure &&
               !Other.IsPart &&
               (Other.Directive != E->Directive || !E->isInKernel() ||
                !isOpenACC(*E->Directive));
      });
    });
  }

  static bool needsCounterpart(const Event &E, const Need &N, const Web &Life) {
    if (E.Is != Event::Region)
      return true;
    return !E.IsCovered && (!E.isInKernel() ||
                            !Life.find(Event::Use,
                                       [&](const Event &Use) {
                                         return Use.Directive == E.Directive &&
                                                Use.Slot == N.Slot;
                                       })
                                 .empty());
  }

  /// Returns whether the program already lets the component leave in time. An
  /// exit that comes after the holder's moves before it, as a \p Type.
  bool checkExits(const Need &N, const Web &Life,
                  std::optional<MapType> &Type) {
    auto Exits = filter_to_vector(
        Life.Directives, [](const Event *E) { return E->Is == Event::Exit; });
    std::vector<const Event *> InTime, Late;
    for (const Event &E : Life.Run.Events)
      if (E.Slot == N.Slot && (E.Is == Event::Exit || E.Is == Event::Update)) {
        if (Life.Run.holdersAt(E, N.First).empty())
          Late.push_back(&E);
        else if (E.Is == Event::Exit && Life.spans(E))
          InTime.push_back(&E);
      }
    if (Late.size() == 1 && InTime.empty() && Exits.size() == 1 &&
        Late[0]->Is == Event::Exit && isSlot(*Late[0]->Item) &&
        Exits[0]->When < Late[0]->When && runTogether(*Late[0], *Exits[0])) {
      merge(Result, {Amendment::Remove, Late[0]});
      Type = Late[0]->Type;
    } else if (!Late.empty() ||
               (!InTime.empty() &&
                (InTime.size() < Exits.size() || !N.Rest.empty() ||
                 any_of(Life.Directives, [](const Event *E) {
                   return E->Is == Event::Region && !E->IsCovered;
                 })))) {
      refuse(Refusal{"other directives name '" + N.Name +
                         "', out of step with those on its parent",
                     "enter it after its parent, and update it and let it "
                     "leave while the parent is on the device"});
    }
    return !InTime.empty();
  }

  MapType typeAt(const Event &E, const Need &N, const History &Run) const {
    if (E.Is == Event::Exit || E.Is == Event::Update)
      return N.entity().IsDerived && E.Is == Event::Exit && !N.IsWritten
                 ? MapType::Alloc
                 : E.Type;
    if (!N.Moved.empty() && E.Is == Event::Enter)
      return combine(N.Moved.front()->Type,
                     N.IsRead ? MapType::To : MapType::Alloc);
    // A kernel needs the bounds in a holder, whatever else it reads.
    bool In = copiesIn(E.Type) || N.IsRead || N.entity().IsDerived;
    bool Out = copiesOut(E.Type);
    if (N.entity().IsDerived)
      Out &= N.IsWritten;
    else if (E.IsImplicit && sharers(N, Run).empty())
      Out = any_of(Run.Events, [&](const Event &Use) {
        return Use.Directive == E.Directive && Use.Slot == N.Slot && Use.Writes;
      });
    return combine(In ? MapType::To : MapType::Alloc,
                   Out ? MapType::From : MapType::Alloc);
  }

  void amend(const Event &E, const Need &N, const History &Run, MapType Type) {
    const bool IsOpenACC = isOpenACC(*E.Directive);
    Part Object = objectOf(E);
    if (E.isEntry())
      Object.Type = IsOpenACC ? combine(E.Type, MapType::To) : MapType::To;
    if (E.Is == Event::Update)
      addPlainParts(Object, Type);
    if (!IsOpenACC && hasAllocatables(*Object.Entity))
      refuse(Refusal{"gfortran 12 maps no object that has allocatable "
                     "components",
                     "add 'map(tofrom: " + N.Name + ")' for a later compiler"});

    Part *Last = &Object;
    Place Here = E.Data;
    for (const Symbol *Component : N.First.below(N.Rest).after(E.Data)) {
      if (!IsOpenACC &&
          (!Last->Entity->Shape.empty() || Last->Has < Allocation::Some))
        refuse(Refusal{
            "gfortran 12 has no way to map '" + N.Name +
                "' for each element, or only if it exists",
            "for a later compiler, add a loop of 'target enter data map(to: " +
                N.Name +
                ")' after the parent's entry, and one of exits before "
                "it leaves"});
      Last = &Last->at(Component);
      Here.Path.push_back(Component);
      if (!Component->isSlot())
        continue;
      Last->Has = E.Before.allocationOf(Here);
      if (Last->Has == Allocation::Unknown && Component->IsPointer &&
          !Component->IsInitialized && !Run.Defined.contains(Here) &&
          !Run.Defined.contains(N.Slot))
        refuse(Refusal{"the pointer '" + N.Name + "' may be undefined",
                       "declare '" + Component->Name.str() +
                           "' with '=> null()', and run rowmap again"});
    }
    if (E.Is == Event::Update && N.entity().IsDerived && holdsSlots(N.entity()))
      addPlainParts(*Last, Type);
    else
      Last->Type = Type;
    Last->Attaches = N.IsAttached && E.Is != Event::Update;
    merge(Result, {Amendment::Follow, &E, Object});
  }

  /// A directive in a procedure serves each object that is passed there.
  void followOtherCalls(const Event &Amended, const Need &N) {
    bool IsWholeProgram = Fault.Run->Start->is(Kind::MainProgram);
    for (const History &Run : Runs)
      for (const Event &E : Run.Events) {
        if (Refused || E.Item != Amended.Item ||
            E.Directive != Amended.Directive || E.Is != Amended.Is ||
            &E == &Amended || !E.Data.Root ||
            (IsWholeProgram && &Run != Fault.Run))
          continue;
        Need Theirs{E.Slot};
        if (E.Is != Event::Free)
          Theirs = {E.Data.below(N.First.after(Amended.Data)), N.Rest};
        Theirs.Slot = Theirs.Data = Theirs.First.below(Theirs.Rest);
        Theirs.Name = N.Name;
        Theirs.IsRead = N.IsRead;
        for (const Event &Use : Run.Events)
          if (Use.Is == Event::Use && Use.Slot == Theirs.Slot)
            Theirs.Data = Use.Data;
        std::vector<const Event *> Seeds = Run.holdersAt(E, Theirs.First);
        if (Seeds.empty())
          refuse(
              Refusal{"code that releases or updates '" + N.Name +
                          "' also serves objects that may not be on the device",
                      "name the component in each directive on its parent"});
        else if (E.Is == Event::Region && E.IsCovered)
          amend(E, Theirs, Run, typeAt(E, Theirs, Run));
        else if (!Visited.contains(&E))
          follow(Theirs, Run, Seeds);
      }
  }

  const ShallowMap &Fault;
  ArrayRef<History> Runs;
  Sources &Read;
  Plan Result;
  std::optional<Refusal> Refused;
  std::set<const Event *> Visited;
};

} // namespace

OrRefusal<Plan> planComponents(const ShallowMap &Fault, ArrayRef<History> Runs,
                               Sources &Read) {
  return Planner(Fault, Runs, Read).plan();
}

} // namespace rowmap::fortran
