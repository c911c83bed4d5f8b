//===- ShallowFindings.cpp - Words and fixes for missing components -------===//

#include "rules/fortran/Amendment.h"
#include "rules/fortran/Findings.h"
#include "rules/fortran/Layout.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

/// What the warning points at. That is in a directive, where NOLINT counts.
static Mention placeOf(const ShallowMap &Fault) {
  if (Fault.Culprit && !Fault.Culprit->IsImplicit)
    return *Fault.Culprit;
  const Node &Kernel = *Fault.Use->Directive;
  return {&Kernel, Kernel.directiveName()};
}

/// The faults of one group share their cause and their culprit.
static std::string headline(ArrayRef<ShallowMap> Group, Sources &Read) {
  const ShallowMap &Fault = Group.front();
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> Names;
  for (const ShallowMap &Each : Group)
    if (Each.Use == Each.First || Each.Why != Fault.Why)
      Names.insert("'" + shown(Each.Use->Slot.Path.back()->Name, Read) + "'");
  std::string Parts =
      (Names.size() > 1 ? "components " : "component ") + join(Names, ", ");
  const Node &Item =
      Fault.Culprit ? *Fault.Culprit->Item : *Fault.Use->Item->find(Kind::Name);
  std::string Name = "'" + shown(Item.Text, Read) + "'";
  StringRef Consequence = "so the kernel follows a host address";
  switch (Fault.Why) {
  case ShallowMap::Unmapped:
    if (Fault.Culprit && !Fault.Culprit->Data.holds(Fault.First->Slot))
      return Name + " is mapped, but not its parent's " + Parts +
             ", which the kernel uses too";
    return (Name + " is mapped without the data of its " + Parts + ", " +
            Consequence)
        .str();
  case ShallowMap::Allocatable:
    return "gfortran before 15 can't map " + Name +
           " with the data of its allocatable " + Parts +
           ", which the kernel uses";
  case ShallowMap::BeforeHolder:
    return Name +
           " is mapped before its parent, so the kernel finds the parent "
           "only partly present, or a host address in it";
  case ShallowMap::WithoutHolder:
    return Name + " is mapped without its parent, so the kernel finds the "
                  "parent only partly present, or a host address in it";
  case ShallowMap::Overwritten:
    return ("this update of " + Name + " undoes the attachment of its " +
            Parts + ", " + Consequence)
        .str();
  }
  llvm_unreachable("unknown cause");
}

static Diagnostic describe(ArrayRef<ShallowMap> Group, Sources &Read) {
  const ShallowMap &Fault = Group.front();
  Diagnostic F{FortranShallowCheck.str()};
  F.Warning = messageAt(*placeOf(Fault).Item, headline(Group, Read), Read);
  if (Fault.Why == ShallowMap::BeforeHolder)
    F.Notes.push_back(messageAt(
        *Fault.Run->holdersAt(*Fault.Use, Fault.Use->Slot).front()->Item,
        "the parent is mapped here", Read));
  std::set<const Symbol *> Shown;
  for (const ShallowMap &Each : Group)
    if (Shown.insert(Each.Use->Slot.Path.back()).second)
      F.Notes.push_back(messageAt(
          *Each.Use->Item,
          "the kernel uses '" + slotName(*Each.Use, Read) + "' here", Read));
  return F;
}

static OrRefusal<Plan> planFor(ArrayRef<ShallowMap> Group,
                               ArrayRef<History> Runs, Sources &Read) {
  Plan Whole;
  for (const ShallowMap &Fault : Group) {
    if (Fault.Why == ShallowMap::Allocatable)
      return Refusal{
          "OpenMP 5 maps allocatable components along with their parent, and "
          "no clause makes an older gfortran do so",
          "build with gfortran 15 or later, and tell rowmap by '-- "
          "-fopenmp-version=52'; or pass the component to the kernel's "
          "procedure as an array of its own"};
    OrRefusal<Plan> Own = planComponents(Fault, Runs, Read);
    if (std::holds_alternative<Refusal>(Own))
      return Own;
    for (const Amendment &A : std::get<Plan>(Own))
      merge(Whole, A);
  }
  if (std::optional<Refusal> Why = checkIdleDirectives(Whole, Runs, Read))
    return *Why;
  if (Error E = emitPlan(Whole, Read).takeError())
    return Refusal{toString(std::move(E)),
                   "name '" + slotName(*Group.front().Use, Read) +
                       "' in a directive of its own after its parent's entry, "
                       "and in another before the parent's exit"};
  return Whole;
}

void addShallowMaps(ArrayRef<History> Runs, Sources &Read, Analysis &Result) {
  MapVector<std::pair<const Node *, const Node *>, std::vector<ShallowMap>>
      Groups;
  for (const History &Run : Runs)
    for (const ShallowMap &Fault :
         findShallowMaps(Run, Read.ownOptions().MapsAllocatables))
      Groups[{placeOf(Fault).Item,
              Fault.Culprit ? Fault.Culprit->Item : nullptr}]
          .push_back(Fault);

  // Findings whose plans amend one directive are fixed together.
  std::map<size_t, Plan> Plans;
  EquivalenceClasses<size_t> Together;
  std::map<const Node *, size_t> Amenders;
  for (ArrayRef<ShallowMap> Group : make_second_range(Groups)) {
    size_t Index = Result.Findings.size();
    Diagnostic &F = Result.Findings.emplace_back(describe(Group, Read));
    Result.Directives[F.Warning.File].insert(
        spanOf(*placeOf(Group.front()).Directive, Read));
    OrRefusal<Plan> Planned = planFor(Group, Runs, Read);
    if (auto *Why = std::get_if<Refusal>(&Planned)) {
      F.refuse(*Why);
      continue;
    }
    F.Fix.Is = FixState::Fixed;
    for (const Amendment &A : Plans[Index] = std::get<Plan>(Planned))
      Together.unionSets(
          Amenders.try_emplace(A.At->Directive, Index).first->second, Index);
  }

  std::map<size_t, std::vector<size_t>> Sets;
  for (size_t Index : make_first_range(Plans))
    Sets[Together.getLeaderValue(Index)].push_back(Index);
  for (ArrayRef<size_t> Members : make_second_range(Sets)) {
    Plan Whole;
    for (size_t Index : Members)
      for (const Amendment &A : Plans[Index])
        merge(Whole, A);
    Diagnostic &Owner = Result.Findings[Members.front()];
    if (Error E = emitPlan(Whole, Read).moveInto(Owner.Edits)) {
      Refusal Why{
          toString(std::move(E)),
          "give each object a directive of its own, and run rowmap again"};
      for (size_t Index : Members)
        Result.Findings[Index].refuse(Why);
      continue;
    }
    for (size_t Index : Members.drop_front())
      shareFix(Result.Findings[Index], Owner);
  }
}

} // namespace rowmap::fortran
