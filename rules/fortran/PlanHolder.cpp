//===- PlanHolder.cpp - Decides on entering a holder first, or refuses ----===//

#include "rules/fortran/Amendment.h"
#include "rules/fortran/Layout.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

/// Why one copy of \p Holder, made at \p First, would not do until its end.
static StringRef findObstacle(const Place &Holder, const Event &First,
                              const History &Run) {
  if (Run.isWrittenOnDevice(Holder))
    return "a kernel writes its other components";
  if (any_of(First.HostWrites,
             [&](const Place &Data) { return Holder.contains(Data); }))
    return "the host changes it while the component is on the device";
  for (const Event &E : Run.Events) {
    if (!is_contained(Run.entriesAt(E, [](const Event &) { return true; }),
                      &First))
      continue;
    if (E.Is == Event::Update && E.Data.overlaps(Holder) &&
        (Holder.contains(E.Data) || E.Data.contains(Holder)))
      return "an update names it";
    if (E.Is == Event::Escape && E.Data.overlaps(Holder))
      return "code that rowmap can't see gets it";
    if (E.Is == Event::Repoint &&
        (Holder.holds(E.Slot) || E.Data.contains(Holder)))
      return "the host changes it while the component is on the device";
  }
  return {};
}

OrRefusal<Plan> planHolder(const ShallowMap &Fault, Sources &Read) {
  const History &Run = *Fault.Run;
  const Place Holder = Fault.First->Slot.holder();
  std::vector<const Event *> Orphans =
      Run.orphansAt(*Fault.First, Fault.First->Slot);
  const Event &First =
      **min_element(Orphans, [](const Event *A, const Event *B) {
        return A->When < B->When;
      });
  const bool IsOpenACC = isOpenACC(*First.Directive);
  const std::string Name = shown(holderText(*First.Item), Read);
  auto Refuse = [&](const Twine &Reason) {
    return Refusal{
        Reason.str(),
        IsOpenACC
            ? "enter '" + Name +
                  "' before its components, and let it leave after them"
            : "map both in one region, with 'target data map(to: " + Name +
                  ") map(tofrom: " + shown(First.Item->Text, Read) + ")'"};
  };
  auto IsOnlyVisit = [&](const Event &E) {
    return count_if(Run.Events, [&](const Event &Other) {
             return Other.Item == E.Item && Other.Is == E.Is;
           }) == 1;
  };

  if (!IsOpenACC && First.Is != Event::Region)
    return Refuse("gfortran 12 attaches no component in 'target enter data'");
  if (First.IsVague || holderText(*First.Item).contains('(') ||
      (First.IsPart && !First.Item->unwrap().is(Kind::ArrayElement)))
    return Refuse("'" + Name + "' may be one of several objects");
  if (StringRef Why = findObstacle(Holder, First, Run); !Why.empty())
    return Refuse("'" + Name + "' can't be entered earlier: " + Why);
  Part Object{lastEntity(holderIn(*First.Item)), MapType::To};
  if (std::optional<Refusal> Why = checkNames(First, Object))
    return *Why;
  if (!IsOpenACC &&
      any_of(Orphans, [](const Event *E) { return !E->Slot.Root; }))
    return Refuse("other components of '" + Name + "' are mapped one by one");

  Plan Result{{Amendment::AddHolder, &First, Object}};
  if (First.Is == Event::Region)
    return Result;
  // One reference is to span the lives of all components.
  const Event *Last = nullptr;
  for (const Event &E : Run.Events) {
    if (!Holder.holds(E.Slot) || (E.Is != Event::Enter && E.Is != Event::Exit))
      continue;
    if (E.Is == Event::Exit && (!Last || Last->When < E.When))
      Last = &E;
    if (E.Is == Event::Enter && !is_contained(Run.orphansAt(E, E.Slot), &First))
      return Refuse("the components of '" + Name +
                    "' are entered several times");
  }
  if (!IsOnlyVisit(First) ||
      (Last && (!IsOnlyVisit(*Last) || Last->Guards != First.Guards ||
                !Last->Item->find(Kind::StructureComponent))))
    return Refuse("the entry and the exit of the component don't pair up");
  if (Last)
    Result.push_back({Amendment::AddHolder, Last, Object});
  return Result;
}

} // namespace rowmap::fortran
