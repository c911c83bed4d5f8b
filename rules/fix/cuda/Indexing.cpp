//===- Indexing.cpp - Fixes tables in CUDA code ---------------------------===//

#include "rules/fix/cuda/Indexing.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace rowmap {

Expected<Fix> CudaTableFixer::copyByRows(const CudaCall &Copy, const Expr &Host,
                                         bool ToDevice) {
  const unsigned Depth = depthOf(Host.getType());
  SlabShape Shape;
  if (Copy.Height) {
    rowmap::Shape Element;
    std::string Rows;
    if (Depth != 2)
      return refuse(Host.getBeginLoc(),
                    "the table has more levels than the copy",
                    "copy each row to its place in the device's block");
    if (llvm::Error Why = elementName(Host, Index).moveInto(Element.Type))
      return Why;
    if (llvm::Error Why = repeatable(*Copy.Height, Index, true).moveInto(Rows))
      return Why;
    Shape.Table = Shape::of(Shape::Pointer, Bound(Rows),
                            Shape::of(Shape::Pointer, {}, Element));
    Shape.Table.Type = counterFor(Copy.Height->getType(), Context);
    for (const CudaEvent *Event : Events.at(*Copy.Node))
      if (llvm::Error Why =
              Shapes.noteIrregularities(Shape, {Event->When, &Host}))
        return Why;
    // A caller that isn't in sight may pass any table.
    const Moment &First = Events.at(*Copy.Node).front()->When;
    if (!Events.flow().comesOnlyFromHere(First.rows(Host), First))
      Shape.MayRepeatRows = Shape.MayHaveNullRows = true;
  } else {
    for (const CudaEvent *Event : Events.at(*Copy.Node)) {
      const Moment &When = Event->When;
      if (llvm::Error Why = Shapes.agree(Shape, {When, &Host}, When, Host))
        return Why;
      if (!When.isSizeOf(*Copy.Bytes, Host, Depth))
        return refuseSize(*Copy.Bytes, "all the table's elements");
    }
  }
  Expected<RowCopy> Plan = planRowCopy(Copy, Host, ToDevice, Shape, Index);
  if (!Plan)
    return Plan.takeError();
  Dropped.push_back(!Copy.Height ? Copy.Bytes
                    : ToDevice   ? Copy.SourcePitch
                                 : Copy.TargetPitch);
  return emitRowCopy(*Plan, Index);
}

llvm::Error CudaTableFixer::checkKernel(const HostTable &Host,
                                        const KernelUse &Use,
                                        const Expr &Argument) const {
  const auto &[When, Table] = Host;
  if (const int64_t Bytes = Use.RowAlignment.getQuantity();
      Bytes > 1 && !When.hasRowsInUnits(*Table, Bytes))
    return refuse(Argument.getBeginLoc(),
                  "the kernel needs each row at a multiple of " + Twine(Bytes) +
                      " bytes, which a row's size may not be",
                  StageByHand);
  if (Use.TestsRows && !When.isFull(*Table))
    return refuse(Argument.getBeginLoc(),
                  "the kernel tests the slots, and may look at more of them "
                  "than were given rows",
                  "set every slot, to a row or to null, in the loop that "
                  "fills the table, and run rowmap again");
  if (!Use.MayWriteRows)
    return llvm::Error::success();
  const Memory Slots = When.pointee(*Table), Rows = leavesOf(When, *Table);
  for (const CudaEvent &Event : Events.all()) {
    const CudaCall &Copy = Event.Call;
    if (Copy.Action != CudaAction::Copy)
      continue;
    const Memory To = Event.When.pointee(*Copy.Target);
    const Memory From = Event.When.pointee(*Copy.Source);
    if ((To.overlaps(Slots) || To.overlaps(Rows)) &&
        From.Where == Space::Device && Events.mayPrecede(When, Event.When) &&
        !Events.mayReachKernel(From))
      return refuse(Copy.Source->getBeginLoc(),
                    "the results are fetched from " +
                        quoted(*Copy.Source, Context) +
                        ", which no kernel gets",
                    "give the kernel that memory, if it is what was meant");
  }
  return llvm::Error::success();
}

Expected<Fix> CudaTableFixer::passCopies(const CallExpr &Call,
                                         ArrayRef<const Expr *> Arguments) {
  const ArrayRef<Moment> Runs = Events.flow().at(Call);
  std::vector<PassedTable> Tables;
  for (const Expr *Argument : Arguments) {
    auto Same = llvm::find_if(Tables, [&](const PassedTable &Other) {
      return quoted(*Other.Arguments.front(), Context) ==
             quoted(*Argument, Context);
    });
    if (Same != Tables.end()) {
      Same->Arguments.push_back(Argument);
      continue;
    }
    PassedTable Next{{Argument}};
    for (const Moment &When : Runs) {
      if (When.pointee(*Argument).Where == Space::Device)
        return refuse(Argument->getBeginLoc(),
                      "the host's addresses are in a device table already",
                      StageByHand);
      if (isHostTableOfDeviceRows(Runs.front(), *Argument)) {
        if (llvm::Error Why = Shapes.agreeOnSlots(Next.Shape, {When, Argument}))
          return Why;
        continue;
      }
      if (llvm::Error Why =
              Shapes.agree(Next.Shape, {When, Argument}, When, *Argument))
        return Why;
      if (llvm::Error Why = checkKernel({When, Argument},
                                        kernelUse(*Argument, Index), *Argument))
        return Why;
      for (const PassedTable &Other : Tables)
        if (leavesOf(When, *Argument)
                .overlaps(leavesOf(When, *Other.Arguments.front())))
          return refuse(Argument->getBeginLoc(),
                        "two arguments may share their rows", StageByHand);
    }
    Tables.push_back(std::move(Next));
  }
  Expected<LaunchPlan> Plan = planLaunch(Call, Tables, Index);
  if (!Plan)
    return Plan.takeError();
  return emitLaunch(*Plan, File.settings().CudaStrategy, Index);
}

llvm::Error CudaTableFixer::checkSlot(const SlotAccess &Used) const {
  const auto *Store = dyn_cast_or_null<BinaryOperator>(Index.user(*Used.Slot));
  if (Store && Used.Made->IsWrite)
    if (const Memory Row = Used.Made->When.pointee(*Store->getRHS());
        Row.Where == Space::Host ||
        (Row.Where == Space::Unknown &&
         !Store->getRHS()->isNullPointerConstant(
             Index.program().context(), Expr::NPC_ValueDependentIsNotNull)))
      return refuse(Store->getRHS()->getBeginLoc(),
                    "this row may not be device memory", StageByHand);
  const Stmt *User = Index.user(*Used.Slot);
  while (isa_and_nonnull<BinaryOperator>(User) &&
         cast<BinaryOperator>(User)->isAdditiveOp())
    User = Index.user(*cast<Expr>(User));
  const auto *Element = dyn_cast_or_null<Expr>(User);
  if (Element && (tableOf(*Element) || isa<MemberExpr>(Element)) &&
      !isTableType(Used.Slot->getType()))
    if (const auto *Address =
            dyn_cast_or_null<UnaryOperator>(Index.user(*Element));
        !Address || Address->getOpcode() != UO_AddrOf)
      return refuse(Used.Slot->getBeginLoc(),
                    "the host does more with this row than hand it to CUDA",
                    "allocate the table and its rows with 'cudaMallocManaged', "
                    "which both sides may index");
  return llvm::Error::success();
}

Expected<Fix>
CudaTableFixer::copySlots(ArrayRef<const SlotAccess *> Slots) const {
  Fix Result;
  for (const SlotAccess *Used : Slots) {
    Expected<SlotPlan> Plan = planSlots(*Used, Events);
    if (!Plan)
      return Plan.takeError();
    // The slots of one statement give the same edits, which are merged.
    Result.append(emitSlots(*Plan, Index));
  }
  return Result;
}

Expected<Fix>
CudaTableFixer::makeManaged(const Expr &Allocation,
                            ArrayRef<const SlotAccess *> Slots) const {
  const CudaCall &Call = Events.at(cast<CallExpr>(Allocation)).front()->Call;
  if (Call.Name != "cudaMalloc")
    return refuse(Allocation.getBeginLoc(),
                  "the table comes from '" + Call.Name + "'",
                  "allocate it with 'cudaMalloc', and run rowmap again");
  Expected<CheckedCall> Checked = CheckedCall::of(*Call.Node, Index);
  if (!Checked)
    return Checked.takeError();
  std::string Address, Bytes;
  if (llvm::Error Why =
          repeatable(*Call.Node->getArg(0), Index).moveInto(Address))
    return Why;
  if (llvm::Error Why = repeatable(*Call.Bytes, Index).moveInto(Bytes))
    return Why;

  // The host's accesses to managed memory don't wait for the device's.
  std::vector<Statement> Waits;
  for (const SlotAccess *Used : Slots) {
    const Memory &Table = Used->Made->Accessed;
    const auto Conflicts = [&](const CudaEvent *Event) {
      return Event->Call.IsAsync &&
             Events.mayPrecede(Event->When, Used->Made->When) &&
             (Used->Made->IsWrite || Event->Passed.empty() ||
              llvm::any_of(Event->Passed, [&](const PassedPointer &Given) {
                return Given.Block.overlaps(Table) &&
                       Given.use(Index).MayWriteBlock;
              }));
    };
    if (llvm::none_of(Table.Blocks, [&](unsigned Block) {
          return llvm::any_of(Events.on(Block), Conflicts);
        }))
      continue;
    Expected<Statement> Place = Statement::around(*Used->Slot, Index);
    if (!Place)
      return Place.takeError();
    Waits.push_back(std::move(*Place));
  }
  return emitManaged(*Checked, Address, Bytes, Waits, Index);
}

Expected<Fix> CudaTableFixer::allowIndexing(const SlotAccess &First) {
  const Expr *Allocation = First.Made->Accessed.Allocation;
  SmallVector<const SlotAccess *> Slots;
  bool IsWritten = false;
  for (const SlotAccess &Used : Events.slots()) {
    if (!Events.mayComeFrom(Used.Made->Accessed, *Allocation))
      continue;
    if (llvm::Error Why = checkSlot(Used))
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
    llvm::SetVector<const Expr *> Allocations;
    for (const SlotAccess *Used : Slots)
      for (const unsigned Block : Used->Made->Accessed.Blocks)
        if (const CudaEvent *Made = Events.allocationOf(Block))
          Allocations.insert(Made->Call.Node);
    for (const Expr *Next : Allocations) {
      Expected<Fix> Own = makeManaged(*Next, Slots);
      if (!Own)
        return Own;
      Result.append(std::move(*Own));
    }
    return Result;
  }
  const VarDecl *Variable = namedVariable(rootName(*First.Table));
  if (Variable && depthOf(Variable->getType()) == 2)
    if (const std::optional<MirrorPlan> Plan = llvm::expectedToOptional(
            planMirror(DeviceVariable::read(*Variable, Index), Index)))
      return emitMirror(*Plan);
  return copySlots(Slots);
}

void CudaTableFixer::keepSizesUsed(std::vector<Finding> &Findings) const {
  llvm::SetVector<const VarDecl *> Variables;
  llvm::DenseSet<const Stmt *> Gone;
  for (const Expr *Size : Dropped)
    walk(Size, [&](const Stmt &Node, const Stmt *) {
      if (const VarDecl *Variable = namedVariable(dyn_cast<DeclRefExpr>(&Node));
          Variable && Index.declaration(*Variable)) {
        Variables.insert(Variable);
        Gone.insert(&Node);
      }
    });
  const SourceManager &Sources = Index.program().sources();
  for (const VarDecl *Variable : Variables) {
    const ArrayRef<const DeclRefExpr *> Uses = Index.uses(*Variable);
    if (llvm::any_of(Uses, [&](const DeclRefExpr *Use) {
          return !Gone.contains(Use) && isRead(*Use, Index);
        }))
      continue;
    const llvm::Regex Word(("[^[:alnum:]_]" +
                            llvm::Regex::escape(Variable->getName()) +
                            "[^[:alnum:]_]"));
    const SourceLocation Last = Sources.getFileLoc(Uses.back()->getLocation());
    const SourceRange Scope = Index.function(*Uses.back())->getSourceRange();
    Fix *Owner = nullptr;
    bool IsNamed = false;
    for (Finding &Found : Findings)
      for (const Edit &Next :
           Found.Fix ? ArrayRef(Found.Fix->Edits) : ArrayRef<Edit>()) {
        IsNamed |= Scope.fullyContains(Next.Begin) && Word.match(Next.Text);
        if (SourceRange(Next.Begin, Next.End).fullyContains(Last))
          Owner = &*Found.Fix;
      }
    const auto Place = llvm::expectedToOptional(
        Statement::around(*Index.declaration(*Variable), Index));
    if (IsNamed || !Owner || !Place || !Place->isInBlock())
      continue;
    Code Line;
    Line.line("(void)" + Variable->getName() + ";");
    Owner->append(Place->after(Line));
  }
}

} // namespace rowmap
