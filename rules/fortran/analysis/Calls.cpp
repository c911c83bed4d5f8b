//===- Calls.cpp - Transfer functions of calls ----------------------------===//

#include "rules/core/Routines.h"
#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// Beyond this, a callee is not followed.
constexpr unsigned MaxDepth = 12;
/// The statements that a host-only call may take if it changes no pointer.
constexpr unsigned SmallAllowance = 200;

std::vector<const Node *> Interpreter::writtenBy(const Node &Call) const {
  const Symbol *Callee = procedureOf(Call);
  Summary::Procedure Body = Program.bodyOf(Callee);
  std::vector<const Node *> Written;
  for (const Argument &A : argumentsOf(Call, Body.Tree ? Body.Entity : Callee))
    if (A.Variable && A.Dummy && !A.Dummy->IsInput &&
        A.Variable->is(Kind::Designator) &&
        (!Body.Tree || Program.effectsOf(Body).Written.contains(A.Dummy)))
      Written.push_back(A.Variable);
  return Written;
}

Extent Interpreter::dataAt(const Node &Address) {
  const Node *Inner = Address.child(Kind::FunctionReference);
  if (Inner && calleeOf(Inner->first()).Text == "c_loc")
    for (const Argument &A : argumentsOf(Inner->first(), nullptr))
      if (A.Variable)
        return locate(*A.Variable);
  return {};
}

/// A program that asks whether dropped data is present knows that it may not
/// be, and its `from` may depend on the answer.
void Interpreter::testPresence(const Extent &Asked) {
  if (Statement->find(Kind::OutputItem))
    return;
  for (auto &[Key, Life] : Now.Copies)
    if (Life.isUnmapped() &&
        (!Asked.Of || mayOverlap(Key.Where, Extent{Asked.Of}))) {
      Life.discardResults();
      addEvent({timeline::Event::Lose}, {Key.Where}, {});
    }
}

/// `c_f_pointer`, which is followed where its address is a plain `c_loc`.
void Interpreter::convertAddress(const Node &Address, const Node &Pointer) {
  ++Transitions;
  std::optional<Reference> Target;
  if (Extent Data = dataAt(Address); Data.Of)
    Target = {{Data.Of, Data.Begin, Mem.fresh()}, Mem.fresh(), Mem.fresh()};
  else
    evaluate(Address);
  recordChange(Pointer, Event::Repoint, Allocation::Some, &Address);
  point(Pointer, Target);
}

void Interpreter::callIntrinsic(const Node &Call, StringRef Name,
                                bool IsFunction) {
  std::vector<Argument> Arguments = argumentsOf(Call, nullptr);
  if (Name == "move_alloc" && Arguments.size() >= 2) {
    if (Arguments[0].Keyword == "to")
      std::swap(Arguments[0], Arguments[1]);
    const Node *From = Arguments[0].Variable, *To = Arguments[1].Variable;
    if (!From || !To || !locateSlot(*To).Of)
      return Now.forgetEverything();
    recordChange(*To, Event::Repoint, Allocation::Unknown, Arguments[0].Tree);
    Now.point(locateSlot(*To).Of, locate(*From));
    return release(*From, /*Frees=*/false);
  }
  if (Name == "omp_set_default_device" && !Arguments.empty()) {
    ++Transitions;
    Now.DefaultDevice = valueOf(*Arguments.front().Tree);
    return;
  }
  if ((Name == "omp_target_is_present" || Name == "omp_get_mapped_ptr") &&
      !Arguments.empty())
    testPresence(dataAt(*Arguments.front().Tree));
  HasAssociations |= Name == "omp_target_associate_ptr";
  if (Name.starts_with("omp_target_mem"))
    Now.runUnseenCode({});

  // These may take a mask.
  SaveAndRestore Masked(MayReadLess,
                        MayReadLess || (Arguments.size() > 1 &&
                                        !is_contained({"max", "min", "mod",
                                                       "dot_product", "matmul"},
                                                      Name)));
  for (const Argument &A : Arguments) {
    if (A.Variable && Name.ends_with("c_f_pointer") && isSlot(*A.Variable)) {
      convertAddress(*Arguments.front().Tree, *A.Variable);
    } else if (A.Variable && (Name.ends_with("_loc") || Name == "loc")) {
      if (Block *Shown = locate(*A.Variable).Of)
        Shown->Root->IsShared = true;
      Notes.escape(*Statement, resolve(*A.Variable));
    } else if (A.Variable && !IsFunction) {
      write(*A.Variable);
    } else if (!A.Variable || !isInquiry(Name)) {
      evaluate(*A.Tree);
    }
  }
}

/// The directive that a routine of \p Kind acts as, and the type of its item.
static std::pair<Directive::Role, MapType> directiveFor(RoutineKind Kind) {
  switch (Kind) {
  case RoutineKind::Enter:
    return {Directive::Enter, MapType::To};
  case RoutineKind::CopyOut:
    return {Directive::Exit, MapType::From};
  case RoutineKind::Delete:
    return {Directive::Exit, MapType::Alloc};
  case RoutineKind::UpdateDevice:
    return {Directive::Update, MapType::To};
  default:
    assert(Kind == RoutineKind::UpdateHost);
    return {Directive::Update, MapType::From};
  }
}

bool Interpreter::callOpenACC(const Node &Call) {
  StringRef Name = calleeOf(Call).Text;
  if (!isOffloadRoutine(Name, Runtime::OpenACC))
    return false;
  ++Transitions;
  const Routine &Called = *findRoutine(Name);
  std::vector<Argument> Arguments = argumentsOf(Call, nullptr);
  const Node *Data = Arguments.empty() ? nullptr : Arguments.front().Variable;
  // With a length in bytes, the extent is unknown.
  if (Called.actsAsDirective() && Data &&
      Arguments.size() == (Name.ends_with("_async") ? 2 : 1)) {
    auto [Role, Type] = directiveFor(Called.Kind);
    executeStandalone(
        {.Is = Role,
         .IsOpenACC = true,
         .Tree = Statement,
         .Items = {{.Object = Data,
                    .Designator = Data,
                    .Type = Name.contains("create") ? MapType::Alloc : Type,
                    .Deletes = Name.contains("finalize")}}});
  } else if (Called.Kind == RoutineKind::IsPresent) {
    testPresence(Data ? locate(*Data) : Extent());
  } else if (Called.Kind == RoutineKind::SetDevice) {
    Now.DefaultDevice = Mem.fresh();
  } else if (Called.Kind == RoutineKind::Shutdown) {
    Now.forgetEverything();
  } else {
    HasAssociations |= Called.Kind == RoutineKind::Associate;
    if (Data)
      recordItems({.Is = Directive::Enter,
                   .IsOpenACC = true,
                   .Tree = Statement,
                   .Items = {{ListItem::Attaches, nullptr, Data, Data}}},
                  *Statement);
    return false;
  }
  return true;
}

void Interpreter::callUnseen(const Node &Call, const Symbol *Callee) {
  // Without an interface, a pointer is passed as its target.
  bool IsImplicit = Callee && Callee->Kind == Symbol::Procedure &&
                    !Callee->IsPointer && !Callee->IsDummy;
  bool IsLibrary =
      isLibraryProcedure(calleeOf(Call).Text) && !Program.bodyOf(Callee).Tree;
  SmallVector<Block *> Reached;
  SaveAndRestore Lending(MayReadLess, true);
  for (const Argument &A : argumentsOf(Call, Callee)) {
    evaluate(*A.Tree);
    if (!A.Variable)
      continue;
    // An internal procedure reaches all of its host's variables.
    if (const Symbol *Passed = lastEntity(*A.Variable);
        Passed && Passed->Kind == Symbol::Procedure && Passed->Owner &&
        !Passed->Owner->IsModule && Program.Procedures.contains(Passed))
      Now.forgetEverything();
    if (!IsLibrary)
      Notes.escape(*Statement, resolve(*A.Variable));
    if (!A.Dummy || !A.Dummy->IsInput)
      write(*A.Variable);
    if (A.Dummy && A.Dummy->isSlot() && !A.Dummy->IsInput)
      recordChange(*A.Variable, Event::Repoint, Allocation::Unknown, &Call);
    Reached.push_back(locate(*A.Variable).Of);
    if (A.Dummy ? A.Dummy->isSlot() : !IsImplicit)
      Reached.push_back(locateSlot(*A.Variable).Of);
  }
  if (IsLibrary)
    return Now.escape(std::move(Reached));
  Notes.escapeShared(*Statement);
  Now.runUnseenCode(std::move(Reached));
}

Reference Interpreter::bind(const Argument &Actual) {
  const Symbol &Dummy = *Actual.Dummy;
  Actuals[&Dummy] = Actual.Tree;
  if (!Actual.Variable || Dummy.IsValue || Actual.Tree->Value) {
    evaluate(*Actual.Tree);
    Block *Temporary = Mem.addRoot({.CreatedAt = Mem.tick()});
    Temporary->Content = valueOf(*Actual.Tree);
    if (Mem.Line)
      Now.Formulas[Temporary] = formulaOf(*Actual.Tree);
    return Mem.whole(Temporary, Dummy);
  }
  if (Dummy.isSlot() && isSlot(*Actual.Variable))
    return locateSlot(*Actual.Variable);
  Reference Meant = locate(*Actual.Variable);
  if (Dummy.isSlot()) {
    Block *Temporary = Mem.addRoot({});
    Now.point(Temporary, Meant);
    return {{Temporary}};
  }
  if (!Meant.Of || Dummy.Shape.empty())
    return Meant;

  Reference Own = Mem.whole(Mem.addRoot({}), Dummy);
  Value Span = Mem.subtract(Meant.Upper, Meant.Lower);
  if (Own.Rank != Meant.Rank)
    return {{Meant.Of, Meant.Begin, Mem.fresh(), Meant.Pointer},
            Mem.fresh(),
            Mem.fresh()};
  if (Dummy.IsAssumedShape)
    Own.Upper = Mem.add(Own.Lower, Span);
  else if (Mem.subtract(Own.Upper, Own.Lower) != Span)
    Meant.End = Mem.apply("dummy", {Meant.Begin});
  // A shape that is explicit anywhere on the way hides the array's own.
  const bool IsArray =
      Meant.IsArray &&
      (!Meant.View || Meant.View->IsAssumedShape || !Dummy.IsAssumedShape);
  return {Meant, Own.Lower, Own.Upper, Own.Rank, IsArray, &Dummy};
}

/// The name of the variable that holds the result of \p Callee.
static StringRef resultName(const Summary::Procedure &Callee) {
  const Node *Suffix = Callee.Tree->first().find(Kind::Suffix);
  if (const Node *Name = Suffix ? Suffix->child(Kind::Name) : nullptr)
    return Name->Text;
  return Callee.Entity ? Callee.Entity->Name : "";
}

std::optional<Reference> Interpreter::invoke(const Summary::Procedure &Callee) {
  assert(Callee.Tree && mayEnter(Callee));
  const Node *Caller = Statement;
  Calls.push_back({Callee, Caller, Mem.tick()});
  if (Caller)
    Notes.Log.Entered.insert(Callee.Tree);
  declare(*Callee.Tree);
  // Labels and constructs are each procedure's own.
  auto OuterJumps = std::exchange(Jumps, {});
  execute(*Callee.Tree->child(Kind::ExecutionPart));
  execute(Callee.Tree->last());
  arrive({Callee.Tree});
  Jumps = std::move(OuterJumps);
  std::erase_if(JumpTimes, [&](const auto &Jump) {
    return Jump.first.first >= Calls.size();
  });
  Calls.pop_back();
  Statement = Caller;
  std::optional<Reference> Result;
  std::erase_if(Variables, [&](const auto &Entry) {
    const Symbol &Variable = *Entry.first;
    bool Ends = Variable.Owner == Callee.Entity && !Variable.IsSaved &&
                !Variable.Common;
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

void Interpreter::call(const Node &Call, bool IsFunction,
                       std::optional<Reference> *Target) {
  const Symbol *Callee = calleeOf(Call).Entity;
  if (Callee && (Callee->IsIntrinsic || Callee->Name.starts_with("omp_")))
    return callIntrinsic(Call, Callee->Name, IsFunction);
  if (!Program.bodyOf(Callee).Tree && callOpenACC(Call))
    return;
  bool MayBeOverridden = Program.mayBeOverridden(Callee);
  if (MayBeOverridden) {
    const Symbol *Object =
        lastEntity(Call.first().find(Kind::StructureComponent)->first());
    MayBeOverridden = !Object || Object->IsPolymorphic;
  }
  Callee = procedureOf(Call);
  if (IsFunction && !Target && Callee && Callee->IsPure) {
    SaveAndRestore Lending(MayReadLess, true);
    for (const Node &Child : Call.Children)
      evaluate(Child);
    return;
  }

  Summary::Procedure Body = Program.bodyOf(Callee);
  if (!Body.Tree || MayBeOverridden)
    return callUnseen(Call, Callee);
  if (!Program.effectsOf(Body).Offloads)
    return callOnHost(Call, Body, Target);
  if (mayEnter(Body) && Steps <= Budget.Offload)
    return inlineCall(Call, Body, Target);
  GaveUpAt.push_back(Statement);
  if (Body.Entity->Owner && !Body.Entity->Owner->IsModule)
    Now.forgetEverything();
  callUnseen(Call, Callee);
}

bool Interpreter::mayEnter(const Summary::Procedure &Callee) const {
  return Calls.size() <= MaxDepth && none_of(Calls, [&](const Frame &F) {
           return F.Running.Tree == Callee.Tree;
         });
}

void Interpreter::inlineCall(const Node &Call, const Summary::Procedure &Callee,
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

/// A host-only call has its own allowance of statements, which its callees
/// share. But a callee that changes no pointer gets a small allowance of its
/// own, so that it can't use up that of a caller which does.
void Interpreter::callOnHost(const Node &Call, const Summary::Procedure &Callee,
                             std::optional<Reference> *Target) {
  bool MayRepoint = Target || Program.effectsOf(Callee).mayRepoint();
  bool IsNested = HostCall && (MayRepoint || !HostCall->MayRepoint);
  unsigned Share = MayRepoint ? Budget.Host : Budget.Host / 2;
  if (!mayEnter(Callee) ||
      (IsNested ? Steps > HostCall->Until : HostSteps > Share))
    return applySummary(Call, Callee);
  if (IsNested)
    return inlineCall(Call, Callee, Target);
  unsigned Start = Steps;
  SaveAndRestore<std::optional<Allowance>> Own(
      HostCall,
      Allowance{Start + (MayRepoint ? Budget.Host / 2 : SmallAllowance),
                MayRepoint});
  inlineCall(Call, Callee, Target);
  HostSteps += std::exchange(Steps, Start) - Start;
}

/// Applies the effects of a host-only \p Callee without entering it.
void Interpreter::applySummary(const Node &Call,
                               const Summary::Procedure &Callee) {
  auto CountKnown = [&] {
    return count_if(make_second_range(Now.Copies),
                    [](const MapLifetime &Life) { return Life.hasResults(); }) +
           Now.Copies.size();
  };
  size_t Known = CountKnown();
  SaveAndRestore Lending(MayReadLess, true);
  const Effects &May = Program.effectsOf(Callee);
  SmallVector<Block *> Escaped;
  for (const Argument &A : argumentsOf(Call, Callee.Entity)) {
    evaluate(*A.Tree);
    bool Escapes = A.Variable && May.Escaped.contains(A.Dummy);
    if (Escapes || (A.Variable && May.Written.contains(A.Dummy)))
      write(*A.Variable);
    if (Escapes) {
      Notes.escape(*Statement, resolve(*A.Variable));
      append_values(Escaped, locate(*A.Variable).Of,
                    locateSlot(*A.Variable).Of);
    }
  }
  for (const Symbol *Outer :
       concat<const Symbol *const>(May.Written, May.Escaped)) {
    Block *Own = Outer->Owner == Callee.Entity && Outer->IsDummy
                     ? nullptr
                     : storageOf(*Outer).Of;
    if (!Own)
      continue;
    if (Block *Data = Outer->isSlot() ? Now.dereference(Own, *Outer).Of : Own) {
      Now.write({Data});
      addUnsureWrite(Outer->isSlot() ? Now.dereference(Own, *Outer)
                                     : Reference{{Data}});
    }
    if (May.Escaped.contains(Outer))
      Escaped.push_back(Own);
  }
  Now.escape(std::move(Escaped));
  if (May.RunsUnseen || May.mayRepoint())
    Notes.escapeShared(*Statement);
  if (May.RunsUnseen)
    Now.runUnseenCode({});
  SummarizedAt = Mem.tick();
  // A recursive call is like unseen code: it is listed only if facts were lost.
  bool IsRecursive = !mayEnter(Callee) && Calls.size() <= MaxDepth;
  if (CountKnown() < Known || (May.mayRepoint() && !IsRecursive))
    GaveUpAt.push_back(Statement);
}

void Interpreter::run(const Summary::Procedure &Start) {
  bool Assumes = Assumed.first;
  Notes.Log.Start = Start.Tree;
  invoke(Start);
  assert(Calls.empty() && Constructs.empty() && Guards.empty());
  if (HasAssociations)
    Losses.clear();
  // The assumption may rule out every path to a conditional `from`.
  if (Assumes)
    erase_if(Losses, [](const Loss &L) { return L.IsConditional; });
}

} // namespace rowmap::fortran
