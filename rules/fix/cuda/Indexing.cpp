//===- Indexing.cpp - Lets the host index a device table ------------------===//
//
// The `managed` strategy moves the table to managed memory. Otherwise the host
// gets a mirror of the whole table if it can, or else copies slot by slot.
//
//===----------------------------------------------------------------------===//

#include "rules/fix/cuda/Planning.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap::cuda {

/// Refuses a slot that a table of device rows wouldn't make right.
static llvm::Error checkSlot(const SlotAccess &Used, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const auto *Store = dyn_cast_or_null<BinaryOperator>(Index.user(*Used.Slot));
  if (Store && Used.Made->IsWrite)
    if (const Memory Row = Used.Made->When.pointee(*Store->getRHS());
        Row.Where == Space::Host ||
        (Row.Where == Space::Unknown &&
         !Store->getRHS()->isNullPointerConstant(
             File.program().context(), Expr::NPC_ValueDependentIsNotNull)))
      return refuse(Store->getRHS()->getBeginLoc(),
                    "this row may not be device memory", StageByHand);
  const Stmt *User = Index.user(*Used.Slot);
  while (isa_and_nonnull<BinaryOperator>(User) &&
         cast<BinaryOperator>(User)->isAdditiveOp())
    User = Index.user(*cast<Expr>(User));
  const auto *Element = dyn_cast_or_null<Expr>(User);
  if (Element && (tableOf(*Element) || isa<MemberExpr>(Element)) &&
      !isTableType(Used.Slot->getType()) &&
      !asOperator(Index.user(*Element), UO_AddrOf))
    return refuse(
        Used.Slot->getBeginLoc(),
        spelledFor(File.program().context(),
                   "the host does more with this row than hand it to CUDA"),
        spelledFor(File.program().context(),
                   "allocate the table and its rows with 'cudaMallocManaged', "
                   "which both sides may index"));
  return llvm::Error::success();
}

/// Makes the allocation \p Node managed, for the host's accesses \p Slots.
static Expected<Fix> makeManaged(const CallExpr &Node,
                                 ArrayRef<const SlotAccess *> Slots,
                                 Unit &File) {
  const CudaEvents &Events = File.get<CudaEvents>();
  const CudaCall &Call = Events.at(Node).front()->Call;
  if (!Call.is("cudaMalloc"))
    return refuse(
        Node.getBeginLoc(), "the table comes from '" + Call.Name + "'",
        spelledFor(File.program().context(),
                   "allocate it with 'cudaMalloc', and run rowmap again"));
  Expected<CheckedCall> Checked = readCheckedCall(*Call.Node, File);
  if (!Checked)
    return Checked.takeError();
  ManagedPlan Plan{std::move(*Checked)};
  if (llvm::Error Why =
          repeatable(*Call.Node->getArg(0), File).moveInto(Plan.Address))
    return Why;
  if (llvm::Error Why = repeatable(*Call.Bytes, File).moveInto(Plan.Bytes))
    return Why;

  // The host's accesses to managed memory don't wait for the device's.
  for (const SlotAccess *Used : Slots) {
    const Memory &Table = Used->Made->Accessed;
    const auto Conflicts = [&](const CudaEvent *Event) {
      return Event->Call.IsAsync &&
             Events.mayPrecede(Event->When, Used->Made->When) &&
             (Used->Made->IsWrite || Event->Passed.empty() ||
              llvm::any_of(Event->Passed, [&](const PassedPointer &Given) {
                return Given.Block.overlaps(Table) &&
                       Given.use(File.get<UseIndex>()).MayWriteBlock;
              }));
    };
    if (llvm::none_of(Table.Blocks, [&](unsigned Block) {
          return llvm::any_of(Events.on(Block), Conflicts);
        }))
      continue;
    Expected<Statement> Place = Statement::around(*Used->Slot, File);
    if (!Place)
      return Place.takeError();
    Plan.Waits.push_back(std::move(*Place));
  }
  return emit(Plan);
}

Expected<Fix> allowIndexing(const SlotAccess &First, Unit &File) {
  const CudaEvents &Events = File.get<CudaEvents>();
  const Expr *Allocation = First.Made->Accessed.Allocation;
  SmallVector<const SlotAccess *> Slots;
  bool IsWritten = false;
  for (const SlotAccess &Used : Events.slots()) {
    if (!Events.mayComeFrom(Used.Made->Accessed, *Allocation))
      continue;
    if (llvm::Error Why = checkSlot(Used, File))
      return Why;
    Slots.push_back(&Used);
    IsWritten |= Used.Made->IsWrite;
  }
  for (const SlotAccess *Used : Slots)
    if (!IsWritten && Used->Made->When.rows(*Used->Table).Where == Space::Host)
      return refuse(Used->Slot->getBeginLoc(),
                    "the table is filled with host addresses", StageByHand);

  if (File.settings().CudaStrategy == CudaStrategy::Managed) {
    Fix Result;
    llvm::SetVector<const CallExpr *> Allocations;
    for (const SlotAccess *Used : Slots)
      for (const unsigned Block : Used->Made->Accessed.Blocks)
        if (const CudaEvent *Made = Events.allocationOf(Block))
          Allocations.insert(Made->Call.Node);
    for (const CallExpr *Next : Allocations) {
      Expected<Fix> Own = makeManaged(*Next, Slots, File);
      if (!Own)
        return Own;
      Result.append(std::move(*Own));
    }
    return Result;
  }
  const VarDecl *Variable = namedVariable(rootName(*First.Table));
  if (Variable && depthOf(Variable->getType()) == 2)
    if (const std::optional<MirrorPlan> Plan = planMirror(
            DeviceVariable::read(*Variable, File.get<UseIndex>()), File))
      return emit(*Plan);
  return copySlots(Slots, File);
}

} // namespace rowmap::cuda
