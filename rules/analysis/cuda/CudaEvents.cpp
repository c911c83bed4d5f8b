//===- CudaEvents.cpp - The CUDA calls that a file makes ------------------===//

#include "rules/analysis/cuda/CudaEvents.h"
#include "rules/analysis/cuda/DeviceVariable.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace rowmap {

static bool isAllocationTarget(const Expr &Address, const UseIndex &Index) {
  const std::optional<CudaCall> Call = readCudaCall(Index.user(Address));
  return Call && Call->Action == RoutineKind::Allocate &&
         Call->Target == &Address;
}

SmallVector<PassedPointer, 1> pointersIn(const CudaArgument &Given,
                                         const ProgramPoint &When) {
  SmallVector<PassedPointer, 1> Result;
  if (!elementOf(Given.Value->getType()).isNull())
    Result.push_back({Given.Value, nullptr, When.pointee(*Given.Value)});
  if (const RecordDecl *Record = Given.record())
    for (const FieldDecl *Field : Record->fields())
      if (Field->getType()->isObjectPointerType())
        Result.push_back(
            {Given.Value, Field, When.member(Given.object(), *Field)});
  return Result;
}

bool declaresCuda(const Program &File) {
  const ASTContext &Context = File.context();
  for (const StringRef Name :
       {"cudaMalloc", "cudaMemcpy", "cudaFree", "cublasHandle_t"})
    if (hasRuntimeName(Context, Name))
      return true;
  return false;
}

bool CudaEvents::mayOccurIn(const Unit &File) {
  return llvm::any_of(
      llvm::make_pointee_range(File.program().linkage().files()), declaresCuda);
}

CudaEvents::CudaEvents(Unit &File)
    : Flow(File.get<DataFlow>()), Index(File.get<UseIndex>()) {
  for (const ProgramPoint &When : Flow.points())
    if (std::optional<CudaCall> Call = readCudaCall(When.node());
        Call && !When.kernel() && !isDeviceCode(When.function()) &&
        Index.function(When.node()))
      Events.push_back({When, std::move(*Call)});

  for (CudaEvent &Event : Events) {
    const CudaCall &Call = Event.Call;
    ByCall[Call.Node].push_back(&Event);
    SmallVector<unsigned> Blocks;
    if (Call.Action == RoutineKind::Allocate)
      Blocks.push_back(Event.When.allocated());
    else
      for (const Expr *Pointer : {Call.Target, Call.Source})
        if (Pointer)
          llvm::append_range(Blocks, Event.When.pointee(*Pointer).Blocks);
    for (const CudaArgument &Argument : Call.Arguments)
      llvm::append_range(Event.Passed, pointersIn(Argument, Event.When));
    for (const PassedPointer &Pointer : Event.Passed)
      llvm::append_range(Blocks, Pointer.Block.Blocks);
    for (const unsigned Block : Blocks)
      if (EventList &List = ByBlock[Block];
          List.empty() || List.back() != &Event)
        List.push_back(&Event);
  }

  for (const Access &Made : Flow.accesses()) {
    if (!isPointerInCudaMemory(Made))
      continue;
    const auto &Slot = cast<Expr>(Made.When.node());
    const bool IsAddress = isAllocationTarget(Slot, Index);
    const Expr *Table = IsAddress ? &Slot : tableOf(Slot);
    if (!Table || !isTableType(Table->getType()))
      continue;
    // Any other call that writes a slot has it by reference.
    Slots.push_back(
        {&Made, &Slot, Table,
         Made.IsWrite && (IsAddress || !isa<CallExpr>(Index.user(Slot)))});
  }
  for (const SlotAccess &Used : Slots)
    SlotsByNode[Used.Slot] = &Used;
}

ArrayRef<const CudaEvent *> CudaEvents::at(const CallExpr &Call) const {
  const auto Found = ByCall.find(&Call);
  if (Found == ByCall.end())
    return {};
  return Found->second;
}

ArrayRef<const CudaEvent *> CudaEvents::on(unsigned Block) const {
  const auto Found = ByBlock.find(Block);
  if (Found == ByBlock.end())
    return {};
  return Found->second;
}

const CudaEvent *CudaEvents::allocationOf(unsigned Block) const {
  for (const CudaEvent *Event : on(Block))
    if (Event->Call.Action == RoutineKind::Allocate)
      return Event;
  return nullptr;
}

bool CudaEvents::mayComeFrom(const Memory &Block,
                             const Expr &Allocation) const {
  return llvm::any_of(Block.Blocks, [&](unsigned Id) {
    const CudaEvent *Made = allocationOf(Id);
    return Made && Made->Call.Node == &Allocation;
  });
}

ArrayRef<const CudaEvent *> CudaEvents::after(const CudaEvent &Event,
                                              const Memory &Block) const {
  if (Block.Blocks.empty())
    return {};
  const ArrayRef<const CudaEvent *> All = on(Block.Blocks.front());
  return {llvm::upper_bound(All, &Event), All.end()};
}

/// The local `std::vector` with the standard allocator that \p Pointer is the
/// `data()` of, or null.
static const VarDecl *vectorOf(const Expr &Pointer) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(&Pointer);
  const CXXMethodDecl *Method = Call ? Call->getMethodDecl() : nullptr;
  if (!Method || !Method->getIdentifier() || Method->getName() != "data")
    return nullptr;
  const auto *Class =
      dyn_cast<ClassTemplateSpecializationDecl>(Method->getParent());
  if (!Class || !Class->isInStdNamespace() || Class->getName() != "vector")
    return nullptr;
  const TagDecl *Allocator =
      Class->getTemplateArgs().asArray().back().getAsType()->getAsTagDecl();
  const VarDecl *Vector = namedVariable(Call->getImplicitObjectArgument());
  return Allocator && Allocator->isInStdNamespace() &&
                 Allocator->getName() == "allocator" && Vector &&
                 Vector->isLocalVarDecl() &&
                 !Vector->getType()->isReferenceType()
             ? Vector
             : nullptr;
}

/// Whether no function registers memory with CUDA, or replaces `new`.
static bool hasPlainHeap(const Program &In) {
  bool IsPlain = true;
  for (const FunctionDecl *Function : In.linkage().functions()) {
    IsPlain &= !Function->isReplaceableGlobalAllocationFunction();
    walk(Function->getBody(), [&](const Stmt &Node, const Stmt *) {
      const std::optional<CudaCall> Call = readCudaCall(Node);
      IsPlain &= !Call || Call->Action != RoutineKind::Register;
    });
  }
  return IsPlain;
}

Memory CudaEvents::pointee(const CudaEvent &Event, const Expr &Pointer) const {
  Memory Block = Event.When.pointee(Pointer);
  const VarDecl *Vector = vectorOf(Pointer);
  if (Vector && Block.Where == Space::Unknown &&
      hasPlainHeap(Index.program()) && !Flow.sharesMemory()) {
    Block.Where = Space::Host;
    Block.Variable = Vector;
  }
  return Block;
}

static const Expr *firstFollower(ArrayRef<const CudaEvent *> Events,
                                 const Memory &Table, const UseIndex &Index) {
  for (const CudaEvent *Event : Events)
    for (const PassedPointer &Given : Event->Passed)
      if (Given.Block.overlaps(Table) && Given.use(Index).TouchesRows)
        return Given.Argument;
  return nullptr;
}

const Expr *CudaEvents::follower(const CudaEvent &Event,
                                 const Expr &Device) const {
  const Memory Table = Event.When.pointee(Device);
  return firstFollower(after(Event, Table), Table, Index);
}

bool CudaEvents::isFollowed(const Memory &Table) const {
  return llvm::any_of(Table.Blocks, [&](unsigned Block) {
    return firstFollower(on(Block), Table, Index);
  });
}

bool CudaEvents::mayReachKernel(const Memory &Block) const {
  for (const CudaEvent &Event : Events)
    for (const PassedPointer &Given : Event.Passed)
      if (Given.Block.overlaps(Block) ||
          (!Given.Field && isTableType(Given.Argument->getType()) &&
           leavesOf(Event.When, *Given.Argument).overlaps(Block)))
        return true;
  return false;
}

bool CudaEvents::isHarmless(const CudaEvent &Upload) const {
  const Memory Block = Upload.When.pointee(*Upload.Call.Target);
  for (const SlotAccess &Used : slots())
    if (Used.IsReplaced && Used.Made->Accessed.overlaps(Block) &&
        mayPrecede(Upload.When, Used.Made->When))
      return true;
  bool IsOnlyData = false;
  for (const CudaEvent *Later : after(Upload, Block)) {
    const CudaCall &Call = Later->Call;
    if (Call.Action == RoutineKind::Copy && Call.Node != Upload.Call.Node &&
        Later->When.pointee(*Call.Target).overlaps(Block) &&
        Later->When.rows(*Call.Source).Where != Space::Host)
      return true;
    for (const PassedPointer &Given : Later->Passed) {
      if (!Given.Block.overlaps(Block))
        continue;
      const KernelUse Use = Given.use(Index);
      if (Use.MayWriteBlock && !Use.ReachesUnseenKernel)
        return true;
      // The host may have set the slots of a table that it can reach.
      if (Use.needsRows())
        return Block.Where != Space::Device && !Given.Field &&
               Later->When.rows(*Given.Argument).Where != Space::Host;
      IsOnlyData = true;
    }
  }
  return IsOnlyData;
}

bool CudaEvents::mayPrecede(const ProgramPoint &First,
                            const ProgramPoint &Later) const {
  const auto PathTo = [](const ProgramPoint &When) {
    SmallVector<const Stmt *> Path(llvm::reverse(When.callers()));
    Path.push_back(&When.node());
    return Path;
  };
  for (const auto [A, B] : llvm::zip(PathTo(First), PathTo(Later))) {
    for (const Stmt *Outer = A; Outer; Outer = Index.parent(*Outer))
      if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Outer) &&
          Index.contains(*Outer, *B))
        return true;
    if (A != B)
      return isBefore(A->getBeginLoc(), B->getBeginLoc(),
                      Index.program().sources());
  }
  return false;
}

Handover CudaEvents::origin(const CudaEvent &Event, const Expr &Argument,
                            bool AsItIs) const {
  Handover Found{Event.When, Event.Call.Node, &Argument};
  const Memory Block = Event.When.pointee(Argument);
  const SmallVector<const Stmt *> Callers = Event.When.callers();
  for (ArrayRef<const Stmt *> Rest = Callers; !Rest.empty();) {
    const auto *Call = dyn_cast<CallExpr>(Rest.consume_front());
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(
        namedVariable(AsItIs ? Found.Argument : rootName(*Found.Argument)));
    if (!Call || isa<CXXOperatorCallExpr>(Call) || !Parameter ||
        !declaresCuda(Index.program().linkage().fileOf(Call->getBeginLoc())) ||
        Parameter->getFunctionScopeIndex() >= Call->getNumArgs() ||
        !llvm::all_of(Index.uses(*Parameter), [&](const DeclRefExpr *Use) {
          return isRead(*Use, Index);
        }))
      break;
    const Expr *Given =
        Call->getArg(Parameter->getFunctionScopeIndex())->IgnoreParenCasts();
    const ArrayRef<ProgramPoint> Candidates = Flow.at(*Call);
    const auto *When = llvm::find_if(Candidates, [&](const ProgramPoint &Next) {
      return llvm::equal(Next.callers(), Rest);
    });
    if (When == Candidates.end() || !Index.function(*Given) ||
        When->pointee(*Given).Copy != Block.Copy ||
        kernelUse(*Given, Index).IsUsedByHost)
      break;
    Found = {*When, Call, Given};
  }
  return Found;
}

bool leadsKernelToHostRows(const ProgramPoint &When, const Expr &Argument,
                           const UseIndex &Index) {
  if (!isTableType(Argument.getType()) ||
      When.rows(Argument).Where != Space::Host)
    return false;
  const Memory Table = When.pointee(Argument);
  const KernelUse Use = kernelUse(Argument, Index);
  if (Table.Where == Space::Host)
    return Table.Copy != Presence::Mapped && Use.needsRows();
  // A kernel that can reach the table may point it elsewhere first.
  return Table.Where != Space::Unknown && !Table.IsDeviceCopy &&
         Use.needsRows() && (!Use.MayWriteBlock || Use.ReachesUnseenKernel);
}

bool isPointerInCudaMemory(const Access &Found) {
  const auto *Place = dyn_cast<Expr>(&Found.When.node());
  return Found.Accessed.Where == Space::Device && !Found.When.kernel() &&
         Place && Place->getType()->isPointerType() &&
         Found.Accessed.Allocation && readCudaCall(*Found.Accessed.Allocation);
}

bool isHostTableOfDeviceRows(const ProgramPoint &When, const Expr &Argument) {
  const Memory Table = When.pointee(Argument);
  return depthOf(Argument.getType()) == 2 && Table.Where == Space::Host &&
         Table.Copy != Presence::Mapped &&
         llvm::is_contained({Space::Device, Space::Managed, Space::Pinned},
                            When.rows(Argument).Where);
}

std::optional<CudaCall> rowCopyOf(const SlotAccess &Used,
                                  const UseIndex &Index) {
  std::optional<CudaCall> Call = readCudaCall(*Index.user(*Used.Slot));
  if (!Call || Call->Action != RoutineKind::Copy || Call->Height)
    return std::nullopt;
  return Call;
}

Memory leavesOf(const ProgramPoint &When, const Expr &Table) {
  return When.rows(Table, depthOf(Table.getType()) - 1);
}

const Expr *tableOf(const Expr &Slot) {
  const Expr *Node = Slot.IgnoreParens();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
    return Element->getBase()->IgnoreParenImpCasts();
  const UnaryOperator *Star = asOperator(Node, UO_Deref);
  return Star ? Star->getSubExpr()->IgnoreParenImpCasts() : nullptr;
}

const Expr *tableAround(const Expr &Pointer, const ProgramPoint &When) {
  const Expr *Inner = &Pointer;
  if (const UnaryOperator *Address = asOperator(Inner, UO_AddrOf))
    Inner = Address->getSubExpr()->IgnoreParens();
  const Expr *Table = isTableType(Inner->getType()) ? Inner : nullptr;
  for (const Expr *Outer; (Outer = tableOf(*Inner)); Inner = Outer) {
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Inner);
        Element && When.number(*Element->getIdx()) != 0)
      break;
    if (isTableType(Outer->getType()))
      Table = Outer;
  }
  return Table == &Pointer ? nullptr : Table;
}

bool isSameTable(QualType A, QualType B) {
  return isTableType(A) && isTableType(B) && depthOf(A) == depthOf(B) &&
         ASTContext::hasSameUnqualifiedType(innermost(A), innermost(B));
}

} // namespace rowmap
