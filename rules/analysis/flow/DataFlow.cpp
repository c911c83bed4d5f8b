//===- DataFlow.cpp - Where pointers lead at each point of a file ---------===//

#include "rules/analysis/flow/DataFlow.h"
#include "rules/analysis/flow/transfer/CallGraph.h"
#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/core/Routines.h"
#include "rules/model/CudaCall.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap {

using flow::CallGraph;
using flow::Evaluator;
using flow::Value;

StringRef libraryName(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier())
    return "";
  const DeclContext *Scope = Callee->getDeclContext()->getRedeclContext();
  if (!Scope->isTranslationUnit() && !Scope->isStdNamespace())
    return "";
  const FunctionDecl *Definition = Callee->getDefinition();
  if (Definition &&
      !Callee->getASTContext().getSourceManager().isInSystemHeader(
          Definition->getLocation()))
    return "";
  StringRef Name = Callee->getName();
  Name.consume_front("__builtin_");
  return Name;
}

bool isUserCall(const CallExpr &Call, const Program &In) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee && !Callee->isDefined() && !isa<CUDAKernelCallExpr>(Call) &&
         !In.linkage().candidates(*Callee).empty();
}

SourceLocation Memory::origin() const {
  if (Allocation)
    return Allocation->getBeginLoc();
  return Variable ? Variable->getLocation() : SourceLocation();
}

bool Memory::overlaps(const Memory &Other) const {
  return llvm::any_of(Blocks, [&](unsigned Id) {
    return llvm::is_contained(Other.Blocks, Id);
  });
}

const Stmt &ProgramPoint::node() const { return Taken->Node; }
const FunctionDecl &ProgramPoint::function() const { return Taken->Function; }
const Directive *ProgramPoint::kernel() const { return Taken->Now.Kernel; }
unsigned ProgramPoint::context() const { return Taken->Context; }

unsigned ProgramPoint::time() const {
  return Taken->Heap.FirstRuns.lookup({&node(), context()});
}

unsigned ProgramPoint::kernelContext() const {
  assert(kernel() && "the host has no kernel context");
  return Taken->Heap.contextOf(*kernel(), context());
}

SmallVector<const Stmt *> ProgramPoint::callers() const {
  return Taken->Heap.calls(Taken->Context);
}

void ProgramPoint::dump(raw_ostream &Out) const {
  const SourceManager &Sources = function().getASTContext().getSourceManager();
  Out << node().getBeginLoc().printToString(Sources);
  for (const Stmt *Call : callers())
    Out << ", called at " << Call->getBeginLoc().printToString(Sources);
  Out << '\n';
  Taken->Heap.dump(Taken->Now, Out);
}

Memory ProgramPoint::pointee(const Expr &Pointer) const {
  return Taken->Heap.describe(Taken->Now, Evaluator(*Taken).value(Pointer));
}

Memory ProgramPoint::rows(const Expr &Table, unsigned Depth) const {
  Value Next = Evaluator(*Taken).value(Table);
  for (; Depth; --Depth) {
    Next.IsElement = true;
    Next = Taken->Heap.loadSlot(Taken->Now, Next);
  }
  return Taken->Heap.describe(Taken->Now, Next);
}

Memory ProgramPoint::storage(const Expr &Object) const {
  return Taken->Heap.describe(Taken->Now, Evaluator(*Taken).place(Object));
}

std::optional<int64_t> ProgramPoint::number(const Expr &Integer) const {
  return flow::constant(Evaluator(*Taken).number(Integer));
}

Space ProgramPoint::side(const Expr &DeviceNumber) const {
  return flow::sideOf(Evaluator(*Taken).number(DeviceNumber));
}

bool ProgramPoint::isSame(const Expr &Here, const ProgramPoint &Other,
                          const Expr &There) const {
  const Value A = Evaluator(*Taken).value(Here);
  const Value B = Evaluator(*Other.Taken).value(There);
  if (flow::isNumberType(Here.getType()))
    return flow::same(A.Number, B.Number);
  if (A.Identity)
    return A.Identity == B.Identity && A.Targets == B.Targets &&
           llvm::all_of(A.Targets,
                        [](const flow::Target &T) { return T.Offset; });
  return A.only() && B.only() && A.only()->Block == B.only()->Block &&
         A.only()->Path == B.only()->Path &&
         flow::same(A.only()->Offset, B.only()->Offset) &&
         !Taken->Heap.isSummary(Taken->Now, A.only()->Block);
}

/// Whether the file can have anything for the analysis to find.
static bool mayOffload(const Program &In) {
  const ASTContext &Context = In.context();
  if (!In.directives().empty() || Context.getLangOpts().CUDA)
    return true;
  return Context.getExternalSource() ||
         llvm::any_of(allRoutines(), [&](const Routine &Row) {
           return Row.Kind == RoutineKind::Allocate &&
                  hasRuntimeName(Context, Row.Pattern);
         });
}

DataFlow::DataFlow(const Program &In) {
  const Linkage &Link = In.linkage();
  if (llvm::none_of(llvm::make_pointee_range(Link.files()), mayOffload))
    return;
  const CallGraph Calls(Link);
  Heap = std::make_unique<flow::AbstractHeap>(In);
  // Following calls can take exponential time, so it stops at a linear one.
  constexpr size_t WorkPerFile = 50000;
  flow::Interpreter Runner(
      *Heap, Calls, (WorkPerFile * Link.files().size()) + (4 * Calls.Size));
  flow::Trace All;
  const auto Run = [&](const FunctionDecl *Function) {
    if (!Calls.isHostOnly(Function) && !Function->isDependentContext() &&
        !Function->isInvalidDecl() && !isDeviceCode(*Function) &&
        !Runner.Entered.contains(Function)) {
      All.append(Runner.runAlone(*Function));
      CalledUnseen.insert(Function);
    }
  };
  for (const FunctionDecl *Function : Link.functions())
    if (!Calls.Callers.contains(Function))
      Run(Function);
  // What `main` had no budget left for is still run, as in a file by itself.
  Runner.extendBudget(WorkPerFile * (Link.files().size() - 1));
  // Callers go first, since they know more of a function's arguments.
  CallGraph::Functions Visited;
  const auto Visit = [&](const auto &Self, const FunctionDecl *Function) {
    if (!Visited.insert(Function).second)
      return;
    for (const FunctionDecl *Caller : Calls.Callers.lookup(Function))
      Self(Self, Caller);
    Run(Function);
  };
  for (const FunctionDecl *Function : llvm::reverse(Link.functions()))
    Visit(Visit, Function);

  // What a function that wasn't run passes on is unknown.
  CallGraph::Functions Unrun;
  for (const FunctionDecl *Function : Link.functions())
    if (!Runner.Entered.contains(Function) && !Function->isDependentContext() &&
        !isDeviceCode(*Function) && !Calls.Callers.contains(Function) &&
        Calls.Offloading.contains(Function))
      Unrun.insert(Function);
  Unrun.insert_range(Runner.Skipped);
  CalledUnseen.insert_range(Calls.Ambiguous);
  for (const Program *File : Link.files())
    for (const FunctionDecl *Function : File->exposedFunctions())
      CalledUnseen.insert_range(Link.candidates(*Function));
  CallGraph::close(Unrun, Calls.Callees);
  CalledUnseen.insert_range(Unrun);

  const bool IsProgram =
      llvm::any_of(Link.files(), std::mem_fn(&Program::hasMain));
  const bool KnowsAllCallees =
      IsProgram && !Link.hasUnlinkedFiles() && !Calls.Indirect.empty() &&
      !Runner.HasUnresolved && Runner.Skipped.empty() &&
      llvm::all_of(Calls.Indirect, [&](const CallExpr *Call) {
        return Runner.Resolved.contains(Call);
      });
  for (const FunctionDecl *Function : Link.functions()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    const bool IsCalledIndirectly = Calls.AddressTaken.contains(Function) ||
                                    (Method && Method->isVirtual());
    if (Function->isMain())
      CalledUnseen.erase(Function);
    else if ((IsCalledIndirectly && !KnowsAllCallees) ||
             isLambdaCallOperator(Function) ||
             (Function->isExternallyVisible() &&
              (!IsProgram || Link.mayBeCalledElsewhere(*Function))))
      CalledUnseen.insert(Function);
    else if (Function->isExternallyVisible() &&
             !In.sources().isInMainFile(Function->getLocation()))
      InHeaders.insert(Function);
  }

  Points = std::move(All.Points);
  Accesses = std::move(All.Accesses);
  Lost = std::move(All.Lost);
  Heap->Events.Ends = std::move(All.LastEvents);
  for (const auto &[Node, Reason] : Runner.Omitted)
    Omissions.push_back({Node->getBeginLoc(), Reason});
  const char *Watched = std::getenv("ROWMAP_DUMP_FLOW");
  for (const ProgramPoint &Next : Points) {
    ByNode[&Next.node()].push_back(Next);
    if (Watched && Next.function().getNameAsString() == Watched)
      Next.dump(llvm::errs());
  }
  for (const ProgramPoint &Next : All.Loops)
    ByNode[&Next.node()].push_back(Next);
  for (const ProgramPoint &Next : All.Ends)
    EndsByNode[&Next.node()].push_back(Next);
  gatherFootprints(All.Touches);
}

void DataFlow::gatherFootprints(ArrayRef<flow::Touch> Touches) {
  llvm::MapVector<const ProgramPoint *, Footprint> ByStart;
  for (const flow::Touch &Next : Touches) {
    const flow::ContextId Context = Heap->contextOf(*Next.Kernel, Next.Context);
    const auto HasContext = [&](const ProgramPoint &When) {
      return When.context() == Context;
    };
    const ProgramPoint *Start = pointOf(*Next.Kernel->Node, Context, *this);
    const ArrayRef<ProgramPoint> Ends = after(*Next.Kernel->Node);
    const ProgramPoint *End = llvm::find_if(Ends, HasContext);
    if (!Start || End == Ends.end())
      continue;
    Footprint &Run =
        ByStart.try_emplace(Start, Next.Kernel, Start, End).first->second;
    if (Next.What == flow::Touch::VirtualCall)
      if (Memory Called = Heap->describe(Start->Taken->Now, Next.Place);
          Called.Where == Space::Host && !Called.HasEscaped)
        Run.VirtualCalls.emplace_back(Next.Node, std::move(Called));
    if (Next.What == flow::Touch::Write && Next.Place.Root)
      Run.WritesThrough.insert(namedBy(Next.Place.Root));
    Run.LeavesSight |= Next.Place.MayBeOther;
    for (const flow::Target &T : Next.Place.Targets)
      for (Footprint::Use *Use :
           {&Run.Blocks[T.Block], &Run.Cells[Heap->cell(T)]}) {
        if (!Use->First)
          Use->First = Next.Node;
        if (!Use->Write && Next.What == flow::Touch::Write)
          Use->Write = Next.Node;
      }
  }
  for (auto &[Start, Run] : ByStart)
    Footprints.push_back(std::move(Run));
}

DataFlow::~DataFlow() = default;

ArrayRef<ProgramPoint> DataFlow::at(const Stmt &Node) const {
  const auto Found = ByNode.find(&Node);
  return Found == ByNode.end() ? ArrayRef<ProgramPoint>() : Found->second;
}

ArrayRef<ProgramPoint> DataFlow::after(const Stmt &Node) const {
  const auto Found = EndsByNode.find(&Node);
  return Found == EndsByNode.end() ? ArrayRef<ProgramPoint>() : Found->second;
}

const timeline::Timeline *DataFlow::timeline() const {
  return Heap ? &Heap->Events : nullptr;
}

const FlowSite &DataFlow::site(unsigned Id) const { return Heap->site(Id); }

SmallVector<const Stmt *> DataFlow::callers(unsigned Context) const {
  return Heap->calls(Context);
}

bool DataFlow::isUsedWhileStale(const Memory &Block) const {
  return llvm::any_of(Block.Blocks, [&](flow::BlockId Id) {
    return Heap->UsedWhileStale.contains(Id);
  });
}

const Stmt *
DataFlow::findHostUse(unsigned Block, bool OnlyWrites,
                      llvm::function_ref<bool(const Stmt &)> IsWanted) const {
  const Stmt *First = nullptr;
  for (const auto &[Where, Use] : Heap->HostUses.lookup(Block)) {
    SmallVector<const Stmt *> Chain = Heap->calls(Where.second);
    Chain.push_back(Where.first);
    for (const Stmt *Next : Chain)
      if ((Use.What != flow::HostUse::Read || !OnlyWrites) && IsWanted(*Next) &&
          (!First || Next->getBeginLoc() < First->getBeginLoc()))
        First = Next;
  }
  return First;
}

const Stmt *DataFlow::findHostStore(unsigned Block, unsigned After,
                                    unsigned Before) const {
  const Stmt *First = nullptr;
  for (const auto &[Where, Use] : Heap->HostUses.lookup(Block))
    if (Use.What == flow::HostUse::Write && After < Use.Time &&
        Use.Time < Before)
      std::tie(First, Before) = std::pair(Where.first, Use.Time);
  return First;
}

bool DataFlow::escapesWhileMapped(const Memory &Block) const {
  return llvm::any_of(Block.Blocks, [&](flow::BlockId Id) {
    return Heap->EscapedWhileMapped.contains(Id);
  });
}

ArrayRef<const OMPDeclareMapperDecl *> DataFlow::mappers() const {
  return Heap->Mappers;
}

bool DataFlow::isMappedByMapper(const FieldDecl &Field) const {
  return Heap->MappedByMapper.contains(Heap->Link.canonical(Field));
}

bool DataFlow::sharesMemory() const {
  return Heap && llvm::any_of(Heap->Traits, [](const auto &File) {
           return File.second & flow::SharesMemory;
         });
}

bool DataFlow::hasUnseenCallers(const FunctionDecl &Function) const {
  return CalledUnseen.contains(&Function) || InHeaders.contains(&Function);
}

bool DataFlow::comesOnlyFromHere(const Memory &Block, const ProgramPoint &When,
                                 bool TrustsHeaders) const {
  return llvm::all_of(Block.Blocks, [&](flow::BlockId Id) {
    const flow::Block &Made = Heap->block(Id);
    for (flow::ContextId At = When.context(); Heap->callerOf(At);
         At = Heap->callerOf(At)) {
      const FunctionDecl &Function = Heap->functionOf(At);
      for (flow::ContextId From = Made.Context; From;
           From = Heap->callerOf(From))
        if (From == At)
          return true;
      if (Made.Variable && Function.Encloses(Made.Variable->getDeclContext()))
        return true;
      if (TrustsHeaders ? CalledUnseen.contains(&Function)
                        : hasUnseenCallers(Function))
        return false;
    }
    return true;
  });
}

const ProgramPoint *pointOf(const Stmt &Node, unsigned Context,
                            const DataFlow &Flow) {
  for (const ProgramPoint &When : Flow.at(Node))
    if (When.context() == Context)
      return &When;
  return nullptr;
}

const ProgramPoint *startOfKernel(const ProgramPoint &Inside,
                                  const DataFlow &Flow) {
  return pointOf(*Inside.kernel()->Node, Inside.kernelContext(), Flow);
}

} // namespace rowmap
