//===- Inlining.cpp - Which calls are followed, and how far ---------------===//
//
// Inlining every call can take exponential time. Calls that offload share one
// budget. A host-only call has an allowance of its own, and if it needs more,
// its Effects stand in for it. Whatever may hide a fault goes into Omitted.
//
//===----------------------------------------------------------------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace rowmap::flow {

constexpr size_t MaxCallDepth = 32;
/// The allowance of a host-only call that can't change where pointers lead.
constexpr size_t SmallAllowance = 2000;
/// How many budgets all host-only calls may spend together. Those with a small
/// allowance stop at half of that, so that they leave the others room.
constexpr size_t HostBudgets = 8;

constexpr StringRef TooMuchWork = "following this call is too much work";
constexpr StringRef TooDeep = "the calls are nested too deeply";

/// Why the callee can't be entered, whatever the budget; empty if it can.
StringRef Interpreter::obstacleTo(const Invocation &Asked) {
  const FunctionDecl &Callee = Asked.Callee;
  if (Active.contains(&Callee))
    return "this call is recursive";
  if (Callee.isVariadic() || Asked.Given.size() != Callee.getNumParams())
    return "it can't match the arguments with the parameters";
  if (Callee.isInvalidDecl() || !graphOf(Callee))
    return "it can't read the function that is called";
  return Active.size() >= MaxCallDepth ? TooDeep : "";
}

void Interpreter::enter(const Invocation &Asked) {
  const auto &[Callee, Call, Given, Object] = Asked;
  Frame Next{Callee, Heap.context(Current->Context, Call, Callee)};
  Next.IsConcurrent = IsConcurrent;
  if (!Callee.getReturnType()->isVoidType())
    Next.Result = newTemporary(&Call);
  const auto Bind = [&](BlockId Id) {
    Heap.reset(Now, Id);
    Next.Locals.insert(Id);
    return Heap.address(Id);
  };
  if (Object)
    Heap.storePointer(Now, Bind(Heap.temporary(&Callee)), *Object, &Asked.Call);
  for (const auto [Parameter, Value] : llvm::zip(Callee.parameters(), Given)) {
    Log.bind(*Parameter, *Value);
    if (!Parameter->getType()->isFloatingType())
      store(Bind(Heap.variable(*Parameter)), Parameter->getType(),
            Parameter->getType()->isReferenceType() ? eval().place(*Value)
                                                    : eval().value(*Value),
            Call);
  }
  const size_t Since = Heap.Pointed.size();
  run(Next);
  if (IsLive)
    Heap.collectGarbage(Now, Next.Made, Since, Next.Context);
  Current->Made.insert_range(Next.Made);
}

/// Enters a host-only callee. If it can't be finished within \p Allowance,
/// leaves all as it was and returns false.
bool Interpreter::tryToEnter(const Invocation &Asked, size_t Allowance) {
  const State Before = Now;
  const size_t Start = Heap.Work;
  Trace Own;
  {
    const llvm::SaveAndRestore Into(Seen, &Own);
    const llvm::SaveAndRestore OwnLimit(Limit, Start + Allowance);
    const llvm::SaveAndRestore Inside(IsInHostCall, true);
    enter(Asked);
  }
  const bool HasFailed = std::exchange(HasGivenUp, false);
  const bool IsTooCostly = HasFailed || Heap.Work - Start > Allowance;
  if (IsTooCostly)
    TooCostly.insert(&Asked.Callee);
  // A host-only caller pays for its cheap callees; no other caller pays at all.
  if (IsTooCostly || !IsInHostCall)
    HostWork += std::exchange(Heap.Work, Start) - Start;
  if (HasFailed) {
    Now = Before;
    IsLive = true;
  } else {
    Seen->append(std::move(Own));
  }
  return !HasFailed;
}

/// The memory that a call's object and arguments give the callee.
Value Interpreter::operandsOf(const Invocation &Asked) {
  Value All;
  if (Asked.Object)
    All.Targets = Asked.Object->Targets;
  for (const Expr *Given : Asked.Given)
    llvm::append_range(All.Targets, argument(*Given).Targets);
  return All;
}

/// Gives the numbers in a block new values, and leaves its pointers alone.
static void forgetNumbers(AbstractHeap &Heap, State &Now, BlockId Id) {
  Heap.cell({Id});
  for (const CellId Cell : Heap.block(Id).Cells) {
    const Value *Held = Heap.lookup(Now, Cell);
    if (Held ? !Held->Number : !Heap.isExposed(Now, Id))
      continue;
    Heap.Clobbered.insert(Cell);
    Value New = Value::unknown();
    New.Number = Heap.Pool.fresh();
    (Heap.isExposed(Now, Id) ? Now.Exposed : Now.Private).set(Cell, New);
  }
}

/// Does what a host-only call \p May do to what it has \p Reached. Returns
/// whether that has cost any knowledge of device memory or of results.
bool Interpreter::summarize(const Invocation &Asked, const Effects &May,
                            const Value &Reached) {
  bool HasLost = false;
  lend(Asked.Call, Reached);
  Log.lend(Reached, true);
  for (const BlockId Id : Heap.reachable(Now, Reached)) {
    BlockState Status = Heap.status(Now, Id);
    const VarDecl *Variable = Heap.block(Id).Variable;
    HasLost |= Heap.block(Id).Where == Space::Device ||
               (May.MovesPointers && Status.Life.isMapped()) ||
               (May.WritesData && Status.Life.hasResults());
    Heap.use(Now, Id);
    if (May.WritesData ||
        (Variable &&
         May.Globals.contains(cast<VarDecl>(Heap.Link.canonical(*Variable))) &&
         Variable->getType()->isArithmeticType())) {
      Status.Life.discardResults();
      Heap.setStatus(Now, Id, Status);
      forgetNumbers(Heap, Now, Id);
    }
  }
  const QualType Result = Asked.Callee.getReturnType();
  if (May.MovesPointers || isAddressType(Result) || holdsPointers(Result))
    Heap.escape(Now, Reached);
  if (May.RunsUnseen && !Now.Kernel)
    Heap.havoc(Now);
  // A function that builds a tree by calling itself makes all its nodes alike.
  if (Active.contains(&Asked.Callee) && !May.RunsUnseen &&
      Result->isPointerType() && Result->getPointeeType()->isRecordType() &&
      Heap.reachable(Now, Reached).size() == May.Globals.size())
    setResult(cast<Expr>(Asked.Call),
              Heap.address(Heap.opaque(Pool.symbol(&Asked.Call, 0))));
  else if (!isa<CXXConstructorDecl, CXXDestructorDecl>(Asked.Callee))
    setUnknownResult(cast<Expr>(Asked.Call));
  return HasLost;
}

void Interpreter::followOnHost(const Invocation &Asked, Value Reached) {
  const Effects &May = HostEffects.of(Asked.Callee);
  bool ReachesData = !Reached.Targets.empty();
  for (const VarDecl *Global : May.Globals) {
    ReachesData |= !Global->getType()->isArithmeticType();
    Reached.Targets.push_back({Heap.variable(*Global)});
  }
  const QualType Result = Asked.Callee.getReturnType();
  const bool MayMovePointers = (May.MovesPointers && ReachesData) ||
                               isAddressType(Result) || holdsPointers(Result);

  StringRef Obstacle = obstacleTo(Asked);
  if (Obstacle.empty()) {
    if (!TooCostly.contains(&Asked.Callee) &&
        HostWork < Budget * (MayMovePointers ? HostBudgets : HostBudgets / 2) &&
        tryToEnter(Asked, MayMovePointers ? Budget : SmallAllowance))
      return;
    Obstacle = TooMuchWork;
  }
  Skipped.insert(&Asked.Callee);
  // Recursion and variable arguments are as opaque as a call into another file,
  // so they count only where something that was known is lost.
  const bool IsLimit = Obstacle == TooMuchWork || Obstacle == TooDeep;
  if (summarize(Asked, May, Reached) || (IsLimit && MayMovePointers))
    Omitted.try_emplace(&Asked.Call, Obstacle);
}

/// Whether \p Function is a `std::make_unique` that calls a user's constructor.
static bool makesOneObject(const FunctionDecl &Function) {
  if (!Function.isInStdNamespace() || !Function.getIdentifier() ||
      Function.getName() != "make_unique")
    return false;
  const QualType Made =
      Function.getTemplateSpecializationArgs()->get(0).getAsType();
  return Made->isRecordType() && !Made->getAsRecordDecl()->isInStdNamespace();
}

bool Interpreter::follow(const FunctionDecl *Callee, const Stmt &Call,
                         Arguments Given, const Value *Object) {
  Callee = Heap.Link.definition(Callee, Now.Main);
  if (!Callee || !Callee->getBody() || HasGivenUp ||
      (isFromSystem(*Callee) && !makesOneObject(*Callee)))
    return false;
  if (Callee->getIdentifier() && Callee->getName().starts_with(GeneratedName)) {
    Skipped.insert(Callee);
    return false;
  }
  const Invocation Asked{*Callee, Call, Given, Object};
  // What a kernel's callee does with the kernel's data is part of the kernel.
  if (!isFromSystem(*Callee) && Calls.isHostOnly(Callee))
    if (Value Reached = operandsOf(Asked);
        !Now.Kernel ||
        (Reached.Targets.empty() && HostEffects.of(*Callee).Globals.empty())) {
      followOnHost(Asked, std::move(Reached));
      return true;
    }

  StringRef Obstacle = obstacleTo(Asked);
  if (Obstacle.empty() && Heap.Work > Budget)
    Obstacle = TooMuchWork;
  if (Obstacle.empty()) {
    enter(Asked);
    return true;
  }
  Skipped.insert(Callee);
  Omitted.try_emplace(&Call, Obstacle);
  return false;
}

} // namespace rowmap::flow
