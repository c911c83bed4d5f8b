//===- TableGroup.cpp - Device tables that change together ----------------===//

#include "rules/fix/cuda/TableGroup.h"

using namespace clang;

namespace rowmap::cuda {

TableGroup::TableGroup(const Expr &Table, Unit &File)
    : Table(Table), Name(quoted(Table, File.program().context())), File(File),
      Events(File.get<CudaEvents>()) {}

llvm::Error TableGroup::cantFollow(const Stmt &Use) const {
  return refuse(Use.getBeginLoc(), "this use of " + Name + " can't be followed",
                StageByHand);
}

bool TableGroup::contains(const Memory &Block) const {
  return llvm::any_of(Block.Blocks,
                      [&](unsigned Id) { return Blocks.contains(Id); });
}

SmallVector<const Expr *, 2> TableGroup::tablesOf(const CudaCall &Call) const {
  SmallVector<const Expr *, 2> Tables;
  for (const Expr *Pointer : {Call.Target, Call.Source})
    if (Pointer && llvm::any_of(Events.at(*Call.Node), [&](const auto *Run) {
          return contains(Run->When.pointee(*Pointer));
        }))
      Tables.push_back(Pointer);
  return Tables;
}

llvm::Error TableGroup::addBlocks(const ProgramPoint &When,
                                  const Expr &Pointer) {
  const Memory Block = When.pointee(Pointer);
  if (Block.Where == Space::Unknown || !Block.IsAtStart ||
      !isSameTable(Pointer.getType(), Table.getType()) ||
      !Events.flow().comesOnlyFromHere(Block, When))
    return cantFollow(Pointer);
  Blocks.insert_range(Block.Blocks);
  return llvm::Error::success();
}

llvm::Error TableGroup::addEvent(const CudaEvent &Event) {
  const CudaCall &Call = Event.Call;
  if (Call.Action == RoutineKind::Allocate) {
    if (!Call.is("cudaMalloc") && !Call.is("cudaMallocManaged"))
      return refuse(
          Call.Node->getBeginLoc(), Name + " comes from '" + Call.Name + "'",
          spelledFor(File.program().context(),
                     "allocate it with 'cudaMalloc', and run rowmap again"));
    if (Allocations.insert(Call.Node))
      for (const CudaEvent *Run : Events.at(*Call.Node))
        Blocks.insert(Run->When.allocated());
  }
  for (const PassedPointer &Given : Event.Passed)
    if (contains(Given.Block)) {
      Blocks.insert_range(Given.Block.Blocks);
      Passed.push_back(&Given);
    }
  if (Call.Action == RoutineKind::CopyToSymbol)
    return cantFollow(*Call.Node);
  if (Call.Action != RoutineKind::Copy && Call.Action != RoutineKind::Fill)
    return llvm::Error::success();
  if (Call.Height)
    return cantFollow(*Call.Node);
  Calls.insert(Call.Node);
  for (const Expr *Pointer : {Call.Target, Call.Source})
    if (Pointer && (contains(Event.When.pointee(*Pointer)) ||
                    Event.When.pointee(*Pointer).Where == Space::Device))
      for (const CudaEvent *Run : Events.at(*Call.Node))
        if (llvm::Error Why = addBlocks(Run->When, *Pointer))
          return Why;
  return llvm::Error::success();
}

llvm::Error TableGroup::checkVariable() const {
  for (const DeviceUse &Use : Variable->Uses)
    if ((Use.Call.Source || Use.What == DeviceUse::Fill) &&
        !Calls.contains(Use.Call.Node))
      return cantFollow(*Use.Name);
  return llvm::Error::success();
}

llvm::Error TableGroup::checkUntracedCopies() const {
  for (const CudaEvent &Event : Events.all()) {
    const CudaCall &Call = Event.Call;
    if (Call.Action != RoutineKind::Copy && Call.Action != RoutineKind::Fill)
      continue;
    const std::optional<CopyKind> Kind = Call.kind(File.program().context());
    for (const auto &[Pointer, MayBeDevice] :
         {std::pair(Call.Target, !Kind || Kind->ToDevice),
          std::pair(Call.Source, !Kind || Kind->FromDevice)})
      if (Pointer && MayBeDevice &&
          (isSameTable(Pointer->getType(), Table.getType()) ||
           Pointer->getType()->isVoidPointerType()) &&
          Event.When.pointee(*Pointer).Where == Space::Unknown)
        return refuse(Pointer->getBeginLoc(),
                      "this may be " + Name + " under another name",
                      StageByHand);
  }
  return llvm::Error::success();
}

/// Refuses a table that goes to another file, whose copies can't be fixed too.
llvm::Error TableGroup::checkUnseenCall(const CallExpr &Call,
                                        const ProgramPoint &When) const {
  for (const Expr *Argument : Call.arguments())
    for (const PassedPointer &Given :
         pointersIn({Argument->IgnoreParenCasts()}, When))
      if (contains(Given.Block) ||
          (!Given.Field && isTableType(Given.Argument->getType()) &&
           contains(When.rows(*Given.Argument))))
        return refuse(Argument->getBeginLoc(),
                      "code in another file gets " + Name +
                          ", and may copy or fill it as one block",
                      StageByHand);
  return llvm::Error::success();
}

llvm::Error TableGroup::gather(const ProgramPoint &When) {
  if (!isTableType(Table.getType()))
    return refuse(Table.getBeginLoc(), Name + " doesn't have a table's type",
                  StageByHand);
  if (llvm::Error Why = addBlocks(When, Table))
    return Why;
  // The list grows on the way.
  for (size_t I = 0; I < Blocks.size(); ++I) {
    if (!Events.allocationOf(Blocks[I]))
      return refuse(Table.getBeginLoc(),
                    Name + spelledFor(File.program().context(),
                                      " isn't from 'cudaMalloc'"),
                    StageByHand);
    for (const CudaEvent *Event : Events.on(Blocks[I]))
      if (llvm::Error Why = addEvent(*Event))
        return Why;
  }

  if (const VarDecl *Named = namedVariable(&Table);
      Named && Allocations.size() == 1) {
    DeviceVariable Own = DeviceVariable::read(*Named, File.get<UseIndex>());
    if (soleAllocation(Own, File)) {
      Variable = std::move(Own);
      return checkVariable();
    }
  }
  for (const ProgramPoint &Next : Events.flow().points()) {
    const auto *Call = dyn_cast<CallExpr>(&Next.node());
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Call && !File.program().linkage().definition(Callee) &&
        !readCudaCall(*Call))
      if (llvm::Error Why = checkUnseenCall(*Call, Next))
        return Why;
  }
  return checkUntracedCopies();
}

} // namespace rowmap::cuda
