//===- Recorder.cpp - Writes a run's timeline -----------------------------===//

#include "rules/analysis/flow/transfer/Recorder.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/ScopeExit.h"

using namespace clang;

namespace rowmap::flow {

using timeline::Event;
using timeline::Part;

/// Clang keeps just one variant of a metadirective, and the build may choose
/// another.
static bool hasMetadirective(const Linkage &Link) {
  llvm::SmallDenseSet<FileID> Seen;
  return llvm::any_of(Link.directives(), [&](const Directive *D) {
    const SourceManager &Sources =
        D->Function->getASTContext().getSourceManager();
    const FileID File =
        Sources.getFileID(Sources.getExpansionLoc(D->location()));
    return Seen.insert(File).second &&
           Sources.getBufferData(File).contains("metadirective");
  });
}

Recorder::Recorder(AbstractHeap &Heap, State &Now)
    : Heap(Heap), Now(Now), Line(Heap.Events),
      IsOn(!Heap.Link.directives().empty() && !hasMetadirective(Heap.Link)) {
  for (const Directive *D : Heap.Link.directives())
    for (const DataItem &Named : dataItems(*D))
      if (const ValueDecl *Scalar = namedBy(Named.Entry->Base.Source);
          isa_and_nonnull<VarDecl>(Scalar) &&
          Scalar->getType()->isArithmeticType())
        MappedScalars.insert(Heap.Link.canonical(*Scalar));
}

timeline::EventId Recorder::pass(timeline::EventId After) {
  return Now.Last = IsOn ? Line.add({}, After) : 0;
}

void Recorder::add(Event Next) {
  if (IsOn)
    Now.Last = Line.add(std::move(Next), Now.Last);
}

bool Recorder::isFollowed(const Target &T) const {
  const Block &Which = Heap.block(T.Block);
  const BlockState Status = Heap.status(Now, T.Block);
  return Which.Where == Space::Host && Which.Kind != BlockKind::Opaque &&
         !Which.IsDeclared && !T.IsCopy && !Status.HasEscaped &&
         !Status.IsUntracked && !Status.IsRedirected &&
         (!Which.IsExposed || Now.IsPristine) && !(Now.Traits & SharesMemory);
}

void Recorder::add(Event Next, const Value &Place, const Term *Bytes,
                   llvm::function_ref<void(Part &)> Adjust) {
  if (!IsOn)
    return;
  const Term *Identity = Place.Identity;
  for (const Target &T : Place.Targets) {
    if (!isFollowed(T))
      Next.Is = Event::Lose;
    Part &Named = Next.Parts.emplace_back(partOf(Place, T, Bytes));
    if (Adjust)
      Adjust(Named);
    if (Named.Table)
      Identity = T.Via->Identity;
  }
  if (Identity && Next.Parts.size() > 1 && Next.Is != Event::Lose)
    Next.Pointer = Identity->Id;
  Next.IsSure &= !Place.MayBeOther && !Next.Parts.empty();
  // A write through a pointer of which nothing is known may go anywhere.
  if (Next.Parts.empty() && !(Next.Is == Event::Write && Place.MayBeOther))
    Next.Parts.emplace_back();
  add(std::move(Next));
}

void Recorder::allocate(BlockId Id, bool HasValues) {
  if (!Heap.isSummary(Now, Id) || HasValues)
    add({.Is = Heap.isSummary(Now, Id) ? Event::Write : Event::Allocate,
         .Parts = {{.Block = Id, .IsExact = false}},
         .IsSure = false,
         .Copies = HasValues});
}

void Recorder::lose(const Value &Pointer) {
  add({Event::Lose}, Pointer, nullptr);
}

Event Recorder::accessBy(const Expr *Object, Use How) {
  Event Next{How == Read ? Event::Read : Event::Write};
  if (Object) {
    Next.Site = Heap.site({Object, nullptr, {}, Heap.Running});
    Next.Place = Object->getBeginLoc().getRawEncoding();
  }
  Next.Kernel = Now.Kernel;
  if (Now.Kernel && KernelDevice)
    Next.Device = KernelDevice->Plain->Id;
  else if (Now.Kernel)
    Next.Is = Event::Lose;
  return Next;
}

/// Whether the kernel under way uses the device's copy of \p Scalar.
Recorder::Sharing Recorder::sharingOf(const VarDecl &Scalar) const {
  const Directive &Kernel = *Now.Kernel;
  for (const Directive *D = &Kernel; D;
       D = D->Model == Model::OpenACC ? D->Enclosing : nullptr)
    for (const DataItem &Named : dataItems(*D))
      if (namedBy(Named.Entry->Base.Source) == &Scalar)
        return Sharing::Shared;
  const bool IsFirstprivate =
      Kernel.Model == Model::OpenMP && !Scalar.getType()->isReferenceType() &&
      llvm::none_of(Kernel.Clauses,
                    [](const Clause &C) { return C.Name == "defaultmap"; });
  return IsFirstprivate ? Sharing::Private : Sharing::Unknown;
}

void Recorder::change(const Value &Place) {
  for (const Target &T : Place.Targets)
    if (const ValueDecl *Named = Heap.nameOf(T))
      Values.change(*Named);
}

void Recorder::access(const Expr &Object, const Value &Place, Use How,
                      const Expr *By) {
  const QualType Type = Object.getType();
  // The value that it stores is that from before the change.
  const llvm::scope_exit Afterwards([&] {
    if (How == Write)
      change(Place);
  });
  if (!IsOn || Type->isPointerType())
    return;
  const auto *Name = dyn_cast<DeclRefExpr>(Object.IgnoreParens());
  if (const auto *Scalar = Name && Type->isScalarType()
                               ? dyn_cast<VarDecl>(Name->getDecl())
                               : nullptr) {
    const bool IsNamed = MappedScalars.contains(Heap.Link.canonical(*Scalar));
    if (!IsNamed && isVariable(Object))
      return;
    if (const Sharing Is = Now.Kernel ? sharingOf(*Scalar) : Sharing::Shared;
        Is != Sharing::Shared)
      return Is == Sharing::Private ? void() : lose(Place);
  }
  Event Next = accessBy(&Object, How);
  if (By)
    Next.Stores = Values.storeOf(*By, Heap.functionOf(Heap.Running));
  // A struct may be copied before all its members are set.
  Next.IsSure = How == Write || !Type->isRecordType();
  add(std::move(Next), Place, Heap.sizeOf(Type));
}

void Recorder::accessBytes(const Expr &Given, const Value &Pointer,
                           const Term *Bytes, Use How, bool IsExact) {
  if (How == Write)
    change(Pointer);
  add(accessBy(&Given, How), Pointer, Bytes,
      [&](Part &Named) { Named.IsExact &= IsExact; });
}

void Recorder::lend(const Value &Given, bool MayWrite) {
  if (!IsOn || Given.Targets.empty())
    return;
  if (llvm::any_of(Given.Targets, std::mem_fn(&Target::IsCopy)))
    return lose(Given);
  if (MayWrite)
    change(Given);
  const auto MayUse = [&](BlockId Id, Use How) {
    Event Next = accessBy(nullptr, How);
    Next.IsSure = false;
    add(std::move(Next), Value::to({Id}), nullptr);
  };
  for (const BlockId Id : Heap.reachable(Now, Given)) {
    MayUse(Id, Read);
    if (MayWrite)
      MayUse(Id, Write);
  }
}

void Recorder::addMap(Event::Kind What, const Mapping &Asked, bool IsRepeat) {
  const FlowSite &Site = Heap.site(Asked.Step.Site);
  const Stmt &Text = Site.On ? *Site.Written.Entry->Whole.Source : *Site.Node;
  // The rows stand for their table. Only the reads of a named scalar are seen.
  const bool IsUnnamedScalar =
      llvm::any_of(Asked.Start.Targets, [&](const Target &T) {
        const VarDecl *Variable = Heap.block(T.Block).Variable;
        return Variable && Variable->getType()->isScalarType() &&
               !MappedScalars.contains(Heap.Link.canonical(*Variable));
      });
  Event Next{.Is = Asked.IsTable || IsUnnamedScalar || !Asked.Device
                       ? Event::Lose
                       : What,
             .IsSure = Asked.IsExact && !Asked.IsConditional && !Asked.Guard &&
                       !(Asked.IsAsEntered && Asked.isUpdate()),
             .Site = Asked.Step.Site,
             .Place = Asked.IsTable ? 0 : Text.getBeginLoc().getRawEncoding(),
             .Device = Asked.Device ? Asked.Device->Plain->Id : 0,
             .Copies = What == Event::Enter ? Asked.Sends : Asked.Step.Fetches,
             .Always = Asked.Step.Always,
             .Deletes = Asked.Step.Deletes,
             .Holds = Asked.Step.Holds,
             .NeedsCopy = Asked.NeedsCopy && What != Event::Exit,
             .IsRepeat = IsRepeat};
  add(std::move(Next), Asked.Start, Asked.Start.Number, [&](Part &Named) {
    if (Asked.IsAsEntered) {
      Named.Axes.clear();
      Named.IsExact = true;
    }
    for (const timeline::Axis &Next : Named.Axes)
      for (const Formula &Bound : {Next.First, Next.Length})
        Line.Space.addSize(Bound);
    if (Named.Axes.empty())
      return;
    Named.Axes.back().Unit = Asked.Unit;
    Named.Axes.back().IsAll |= Asked.HasWholeRows;
    Named.IsExact &= Asked.IsExact && (Named.Table || !Asked.IsAllRows);
  });
}

void Recorder::map(const Mapping &Asked, bool IsRepeat) {
  constexpr Event::Kind Kinds[] = {Event::Enter, Event::Exit, Event::Fetch,
                                   Event::Send};
  addMap(Kinds[Asked.What], Asked, IsRepeat);
}

void Recorder::expect(const Mapping &Asked) {
  addMap(Event::Expect, Asked, false);
}

void Recorder::startKernel(const Directive &Kernel, const Term *Device) {
  KernelDevice = Device;
  if (!assumesPresence(Kernel))
    return;
  llvm::SmallPtrSet<const Decl *, 4> Seen;
  walk(Kernel.Body, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Local = dyn_cast<DeclStmt>(&Node))
      Seen.insert_range(Local->decls());
    const auto *Name = dyn_cast<DeclRefExpr>(&Node);
    const auto *Array = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (!Array || !Array->getType()->isArrayType() ||
        Array->getType().isConstant(Heap.AST) || !Seen.insert(Array).second)
      return;
    Event Next = accessBy(Name, Read);
    if (Next.Is == Event::Read)
      Next.Is = Event::Expect;
    Next.NeedsCopy = true;
    add(std::move(Next), Value::to({Heap.variable(*Array)}), nullptr);
  });
}

timeline::Pointee Recorder::pointeeIn(const State &Then, CellId Cell) const {
  const Value *Held = Heap.lookup(Then, Cell);
  if (!Held || Held->MayBeOther)
    return {};
  if (Held->only())
    return {Held->only()->Block};
  return {0, Held->Identity ? Held->Identity->Id : 0};
}

/// Whether a loop ends on a test of real numbers, or after a number of rounds
/// that the input gives and the program hasn't looked at.
bool Recorder::mayEndAnywhere(const Vertex &At, const LoopHead &Head) {
  bool Converges = false;
  const auto Test = [&](const Stmt *Condition) {
    walk(Condition, [&](const Stmt &Node, const Stmt *) {
      const auto *Compare = dyn_cast<BinaryOperator>(&Node);
      Converges |= Compare && Compare->isRelationalOp() &&
                   Compare->getLHS()->getType()->isFloatingType();
    });
  };
  walk(At.Loop, [&](const Stmt &Node, const Stmt *Parent) {
    const auto *If = dyn_cast<IfStmt>(&Node);
    if (Parent == At.Loop && isa<Expr>(Node))
      Test(&Node);
    else if (If && (isa<BreakStmt>(If->getThen()) ||
                    llvm::any_of(If->getThen()->children(),
                                 llvm::IsaAndPresentPred<BreakStmt>)))
      Test(If->getCond());
  });
  if (Converges || !Head.Counter)
    return Converges;
  const Formula Rounds =
      formula(Head.Counter->Right) - formula(Head.Counter->Left);
  if (!Rounds || Rounds.constant() || Rounds.terms().rbegin()->second != 1 ||
      Rounds.mentions([&](unsigned Id) {
        return Line.Births.lookup(Id) != Id || Id > Head.Name->Id;
      }))
    return false;
  const ValueDecl *Bound = namedBy(At.Counted->Bound->IgnoreParenImpCasts());
  bool IsTested = false;
  for (const FunctionDecl *Function : Heap.Link.functions())
    walk(Function->getBody(), [&](const Stmt &Node, const Stmt *) {
      const auto *Test = dyn_cast<BinaryOperator>(&Node);
      const ValueDecl *Number =
          Test && (Test->getOpcode() == BO_Rem || Test->getOpcode() == BO_And)
              ? namedBy(Test->getLHS()->IgnoreParenImpCasts())
              : nullptr;
      // Parameters pass it on under other names, but a counter is never it.
      IsTested |=
          Number && Number != At.Counted->Counter &&
          (Number == Bound || Operand{Test->getRHS()}.value(Heap.AST) ==
                                  (Test->getOpcode() == BO_Rem ? 2 : 1));
    });
  return !IsTested;
}

void Recorder::endLoop(const Vertex &At, const LoopHead &Head,
                       timeline::EventId Opened, const State &AtEntry) {
  if (!IsOn)
    return;
  timeline::Loop Closed{.Head = Opened, .Epoch = Head.Name->Id};
  if (const Term *Counter = Head.Counter) {
    Closed.Counter = Counter->Id;
    Closed.Begin = size(Counter->Left);
    Closed.Limit = size(Counter->Right);
    Closed.Descends = At.Counted->Descends;
  }
  for (const CellId Cell : Heap.Carried.lookup(Head.Name))
    Closed.Pointers.push_back({Heap.Pool.symbol(Head.Name, Cell)->Id,
                               pointeeIn(AtEntry, Cell), pointeeIn(Now, Cell)});
  Closed.MayEndAnywhere = !Closed.Pointers.empty() && mayEndAnywhere(At, Head);
  Now.Last = Line.close(std::move(Closed), Now.Last);
}

} // namespace rowmap::flow
