//===- Calls.cpp - Follows calls ------------------------------------------===//

#include "rules/fortran/Libraries.h"
#include "rules/fortran/analysis/Walker.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace rowmap::fortran {

/// Beyond this, a callee is not followed.
constexpr unsigned MostDepth = 12;
/// The statements that a host-only call may take if it only computes.
constexpr unsigned SmallAllowance = 200;

bool isInquiry(StringRef Name) {
  return is_contained({"allocated", "associated", "present", "size", "shape",
                       "lbound", "ubound", "is_contiguous", "sizeof"},
                      Name);
}

std::vector<const Node *> Walker::writtenBy(const Node &Call) const {
  const Symbol *Callee = calleeOf(Call).Entity;
  if (Callee && Callee->Bound)
    Callee = Callee->Bound;
  Outline::Procedure Body = Program.bodyOf(Callee);
  std::vector<const Node *> Written;
  for (const Argument &A : argumentsOf(Call, Body.Tree ? Body.Entity : Callee))
    if (A.Variable && A.Dummy && !A.Dummy->IsIntentIn && !A.Dummy->IsValue &&
        A.Variable->Kind == "Designator" &&
        (!Body.Tree || Program.effectsOf(Body).Written.contains(A.Dummy)))
      Written.push_back(A.Variable);
  return Written;
}

/// A program that asks whether dropped data is present knows that it may not
/// be, and its `from` may depend on the answer.
void Walker::testPresence(ArrayRef<Argument> Arguments) {
  if (Arguments.empty() || Statement->find("OutputItem"))
    return;
  Extent Asked;
  const Node *Inner = Arguments.front().Tree->child("FunctionReference");
  if (Inner && calleeOf(Inner->Children.front()).Text == "c_loc")
    for (const Argument &A : argumentsOf(Inner->Children.front(), nullptr))
      if (A.Variable)
        Asked = locate(*A.Variable);
  for (auto &[Key, Life] : Now.Copies)
    if (Life.isUnmapped() &&
        (!Asked.Of || mayOverlap(Key.Where, Extent{Asked.Of})))
      Life.discardResults();
}

/// `c_f_pointer`, which is followed where its address is a plain `c_loc`.
void Walker::convertAddress(const Node &Address, const Node &Pointer) {
  ++Events;
  std::optional<Reference> Target;
  const Node *Inner = Address.child("FunctionReference");
  if (Inner && calleeOf(Inner->Children.front()).Text == "c_loc")
    for (const Argument &A : argumentsOf(Inner->Children.front(), nullptr))
      if (Extent Data = A.Variable ? locate(*A.Variable) : Extent(); Data.Of)
        Target = {{Data.Of, Data.Begin, Mem.fresh()}, Mem.fresh(), Mem.fresh()};
  if (!Target)
    evaluate(Address);
  if (Block *Slot = locateSlot(Pointer).Of)
    Now.point(Slot, Target);
}

void Walker::callIntrinsic(const Node &Call, StringRef Name, bool IsFunction) {
  std::vector<Argument> Arguments = argumentsOf(Call, nullptr);
  if (Name == "move_alloc" && Arguments.size() >= 2) {
    if (Arguments[0].Keyword == "to")
      std::swap(Arguments[0], Arguments[1]);
    const Node *From = Arguments[0].Variable, *To = Arguments[1].Variable;
    if (!From || !To || !locateSlot(*To).Of)
      return Now.forgetEverything();
    Now.point(locateSlot(*To).Of, locate(*From));
    return release(*From, /*Frees=*/false);
  }
  if (Name == "omp_set_default_device" && !Arguments.empty()) {
    ++Events;
    Now.DefaultDevice = valueOf(*Arguments.front().Tree);
    return;
  }
  if (Name == "omp_target_is_present" || Name == "omp_get_mapped_ptr")
    testPresence(Arguments);
  HasAssociations |= Name == "omp_target_associate_ptr";
  if (Name.starts_with("omp_target_mem"))
    Now.runUnseenCode({});

  for (const Argument &A : Arguments) {
    if (A.Variable && Name.ends_with("c_f_pointer") && isSlot(*A.Variable)) {
      convertAddress(*Arguments.front().Tree, *A.Variable);
    } else if (A.Variable && (Name.ends_with("_loc") || Name == "loc")) {
      if (Block *Shown = locate(*A.Variable).Of)
        Shown->Root->IsShared = true;
    } else if (A.Variable && !IsFunction) {
      write(*A.Variable);
    } else if (!A.Variable || !isInquiry(Name)) {
      evaluate(*A.Tree);
    }
  }
}

void Walker::callUnseen(const Node &Call, const Symbol *Callee) {
  // Without an interface, a pointer is passed as its target.
  bool IsImplicit = Callee && Callee->Kind == Symbol::Procedure &&
                    !Callee->IsPointer && !Callee->IsDummy;
  std::vector<Block *> Reached;
  for (const Argument &A : argumentsOf(Call, Callee)) {
    evaluate(*A.Tree);
    if (!A.Variable)
      continue;
    // An internal procedure reaches all of its host's variables.
    if (const Symbol *Passed = lastEntity(*A.Variable);
        Passed && Passed->Kind == Symbol::Procedure && Passed->Owner &&
        !Passed->Owner->IsModule && Program.Procedures.contains(Passed))
      Now.forgetEverything();
    if (!A.Dummy || !(A.Dummy->IsIntentIn || A.Dummy->IsValue))
      write(*A.Variable);
    Reached.push_back(locate(*A.Variable).Of);
    if (A.Dummy ? A.Dummy->IsPointer || A.Dummy->IsAllocatable : !IsImplicit)
      Reached.push_back(locateSlot(*A.Variable).Of);
  }
  erase(Reached, nullptr);
  if (isLibraryProcedure(calleeOf(Call).Text) && !Program.bodyOf(Callee).Tree)
    Now.surrender(std::move(Reached));
  else
    Now.runUnseenCode(std::move(Reached));
}

Reference Walker::bind(const Argument &Actual) {
  const Symbol &Dummy = *Actual.Dummy;
  bool WantsSlot = Dummy.IsPointer || Dummy.IsAllocatable;
  if (!Actual.Variable || Dummy.IsValue || Actual.Tree->Value) {
    evaluate(*Actual.Tree);
    Block *Temporary = Mem.addRoot({.Born = Mem.tick()});
    Temporary->Content = valueOf(*Actual.Tree);
    return Mem.whole(Temporary, Dummy);
  }
  if (WantsSlot && isSlot(*Actual.Variable))
    return locateSlot(*Actual.Variable);
  Reference Meant = locate(*Actual.Variable);
  if (WantsSlot) {
    Block *Temporary = Mem.addRoot({});
    Now.point(Temporary, Meant);
    return {{Temporary}};
  }
  if (!Meant.Of || Dummy.Shape.empty())
    return Meant;

  Reference Own = Mem.whole(Mem.addRoot({}), Dummy);
  Value Span = Mem.subtract(Meant.Upper, Meant.Lower);
  if (Own.Rank != Meant.Rank)
    return {{Meant.Of, Meant.Begin, Mem.fresh()}, Mem.fresh(), Mem.fresh()};
  if (Dummy.IsAssumedShape)
    Own.Upper = Mem.add(Own.Lower, Span);
  else if (Mem.subtract(Own.Upper, Own.Lower) != Span)
    Meant.End = Mem.apply("dummy", {Meant.Begin});
  return {Meant, Own.Lower, Own.Upper, Own.Rank};
}

/// The name of the variable that holds the result of \p Callee.
static StringRef resultName(const Outline::Procedure &Callee) {
  const Node *Suffix = Callee.Tree->Children.front().find("Suffix");
  if (const Node *Name = Suffix ? Suffix->child("Name") : nullptr)
    return Name->Text;
  return Callee.Entity ? Callee.Entity->Name : "";
}

std::optional<Reference> Walker::invoke(const Outline::Procedure &Callee) {
  const Node *Caller = Statement;
  Calls.push_back({Callee, Caller, Mem.tick()});
  // Labels and constructs are each procedure's own.
  auto OuterJumps = std::exchange(Jumps, {});
  execute(*Callee.Tree->child("ExecutionPart"));
  execute(Callee.Tree->Children.back());
  arrive({Callee.Tree, 0});
  Jumps = std::move(OuterJumps);
  JumpTimes.erase(JumpTimes.lower_bound({Calls.size(), {nullptr, 0}}),
                  JumpTimes.end());
  Calls.pop_back();
  Statement = Caller;
  std::optional<Reference> Result;
  std::erase_if(Variables, [&](const auto &Entry) {
    const Symbol &Variable = *Entry.first;
    bool Ends = Variable.Owner == Callee.Entity && !Variable.IsSaved &&
                !Variable.IsInCommon;
    if (!Ends || Variable.IsDummy)
      return Ends;
    Now.forgetConstants(Entry.second);
    if (auto Target = Now.Targets.extract(Entry.second.Of);
        Target && Variable.Name == resultName(Callee))
      Result = Target.mapped();
    return true;
  });
  return Result;
}

void Walker::call(const Node &Call, bool IsFunction,
                  std::optional<Reference> *Target) {
  const Symbol *Callee = calleeOf(Call).Entity;
  if (Callee && (Callee->IsIntrinsic || Callee->Name.starts_with("omp_")))
    return callIntrinsic(Call, Callee->Name, IsFunction);
  bool MayBeOverridden = false;
  if (Callee && Callee->Kind == Symbol::Binding) {
    const Symbol *Object = lastEntity(
        Call.Children.front().find("StructureComponent")->Children.front());
    auto Bindings = Program.Bindings.find(Callee->Name);
    MayBeOverridden =
        (!Object || Object->IsPolymorphic) &&
        (Bindings == Program.Bindings.end() || Bindings->second > 1);
    Callee = Callee->Bound;
  }
  if (IsFunction && !Target && Callee && Callee->IsPure) {
    for (const Node &Child : Call.Children)
      evaluate(Child);
    return;
  }

  Outline::Procedure Body = Program.bodyOf(Callee);
  if (!Body.Tree || MayBeOverridden)
    return callUnseen(Call, Callee);
  if (!Program.effectsOf(Body).Offloads)
    return followOnHost(Call, Body, Target);
  if (mayEnter(Body) && Steps <= Budget.Offload)
    return follow(Call, Body, Target);
  Omitted.push_back(Statement);
  if (Body.Entity->Owner && !Body.Entity->Owner->IsModule)
    Now.forgetEverything();
  callUnseen(Call, Callee);
}

bool Walker::mayEnter(const Outline::Procedure &Callee) const {
  return Calls.size() <= MostDepth && none_of(Calls, [&](const Frame &F) {
           return F.Running.Tree == Callee.Tree;
         });
}

void Walker::follow(const Node &Call, const Outline::Procedure &Callee,
                    std::optional<Reference> *Target) {
  // An absent argument refers to nothing.
  std::map<const Symbol *, Reference> Bound;
  for (const Symbol *Dummy : Callee.Entity->Dummies)
    if (Dummy)
      Bound.try_emplace(Dummy);
  for (const Argument &A : argumentsOf(Call, Callee.Entity))
    if (A.Dummy)
      Bound[A.Dummy] = bind(A);
  Variables.merge(Bound);
  if (std::optional<Reference> Result = invoke(Callee); Target)
    *Target = Result;
}

/// A host-only call has an allowance of its own, which its callees share. One
/// that only computes needs little, and takes none of a caller's that does
/// more.
void Walker::followOnHost(const Node &Call, const Outline::Procedure &Callee,
                          std::optional<Reference> *Target) {
  bool MovesPointers = Target || Program.effectsOf(Callee).movesPointers();
  bool IsNested = HostCall && (MovesPointers || !HostCall->MovesPointers);
  unsigned Share = MovesPointers ? Budget.Host : Budget.Host / 2;
  if (!mayEnter(Callee) ||
      (IsNested ? Steps > HostCall->Until : HostSteps > Share))
    return summarize(Call, Callee);
  if (IsNested)
    return follow(Call, Callee, Target);
  unsigned Start = Steps;
  SaveAndRestore<std::optional<Allowance>> Own(
      HostCall,
      Allowance{Start + (MovesPointers ? Budget.Host / 2 : SmallAllowance),
                MovesPointers});
  follow(Call, Callee, Target);
  HostSteps += std::exchange(Steps, Start) - Start;
}

/// Does what the text of a host-only \p Callee says that it may do.
void Walker::summarize(const Node &Call, const Outline::Procedure &Callee) {
  auto CountKnown = [&] {
    return count_if(make_second_range(Now.Copies),
                    [](const MapLifetime &Life) { return Life.hasResults(); }) +
           Now.Copies.size();
  };
  size_t Known = CountKnown();
  const Effects &May = Program.effectsOf(Callee);
  std::vector<Block *> Moved;
  for (const Argument &A : argumentsOf(Call, Callee.Entity)) {
    evaluate(*A.Tree);
    if (!A.Variable || !May.changes(A.Dummy))
      continue;
    write(*A.Variable);
    if (May.Moved.contains(A.Dummy))
      append_values(Moved, locate(*A.Variable).Of, locateSlot(*A.Variable).Of);
  }
  for (const Symbol *Outer :
       concat<const Symbol *const>(May.Written, May.Moved)) {
    Block *Own = Outer->Owner == Callee.Entity && Outer->IsDummy
                     ? nullptr
                     : storageOf(*Outer).Of;
    if (!Own)
      continue;
    bool IsSlot = Outer->IsPointer || Outer->IsAllocatable;
    if (Block *Data = IsSlot ? Now.follow(Own, *Outer).Of : Own)
      Now.write({Data});
    if (May.Moved.contains(Outer))
      Moved.push_back(Own);
  }
  erase(Moved, nullptr);
  Now.surrender(std::move(Moved));
  if (May.RunsUnseen)
    Now.runUnseenCode({});
  SummarizedAt = Mem.tick();
  // Recursion is as opaque as unseen code, and counts only for what it costs.
  bool IsRecursive = !mayEnter(Callee) && Calls.size() <= MostDepth;
  if (CountKnown() < Known || (May.movesPointers() && !IsRecursive))
    Omitted.push_back(Statement);
}

void Walker::run(const Outline::Procedure &Start) {
  bool Assumes = Assumed.first;
  invoke(Start);
  if (HasAssociations)
    Losses.clear();
  // What is assumed may rule out the way to such a `from`.
  if (Assumes)
    erase_if(Losses, [](const Loss &L) { return L.IsConditional; });
}

} // namespace rowmap::fortran
