//===- Slabs.cpp - Gives device tables their rows -------------------------===//
//
// Each allocation of a table gets one more block, the slab, for all its rows.
// The copies of the table then copy its rows to or from that slab.
//
//===----------------------------------------------------------------------===//

#include "rules/fix/cuda/TableGroup.h"
#include "rules/model/SourceText.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

/// Whether \p Bytes can only be meant as the size of all of \p Host.
bool meansWholeTable(const Expr &Bytes, const HostTable &Host) {
  const auto &[When, Table] = Host;
  const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Bytes.IgnoreParens());
  if (Size && !Size->isArgumentType() &&
      isSameTable(Size->getTypeOfArgument(), Table->getType()))
    return true;
  return llvm::any_of(ArrayRef{1U, depthOf(Table->getType())}, [&](unsigned N) {
    return When.isSizeOf(Bytes, *Table, N) || When.isCountOf(Bytes, *Table, N);
  });
}

Expected<SlabPlan> planSlab(const CudaCall &Allocation, SlabShape Rows,
                            Unit &File) {
  Expected<CheckedCall> Checked = readCheckedCall(*Allocation.Node, File);
  if (!Checked)
    return Checked.takeError();
  SlabPlan Plan{"", std::move(Rows), std::move(*Checked)};
  Plan.How = Allocation.Memory == CudaMemory::Managed
                 ? CudaStrategy::Managed
                 : File.settings().CudaStrategy;
  if (llvm::Error Why =
          repeatable(*Allocation.Node->getArg(0), File).moveInto(Plan.Address))
    return Why;
  const Expr *Table = Allocation.allocated();
  if (llvm::Error Why =
          repeatableOperand(Table ? *Table : *Allocation.Target, File)
              .moveInto(Plan.Table))
    return Why;
  if (!Table)
    Plan.Table = "(*" + Plan.Table + ")";
  return Plan;
}

class SlabPlanner {
public:
  SlabPlanner(const TableGroup &Group, Unit &File)
      : File(File), Context(File.program().context()),
        Events(File.get<CudaEvents>()), Index(File.get<UseIndex>()),
        Group(Group), Table(Group.Table), Depth(depthOf(Table.getType())) {}

  Expected<Fix> run() {
    if (llvm::Error Why = readCopies())
      return Why;
    readRowCopies();
    shareShapes();
    for (const auto Stage :
         {&SlabPlanner::checkKernels, &SlabPlanner::checkSlotOrder,
          &SlabPlanner::fixAllocations, &SlabPlanner::fixCalls,
          &SlabPlanner::fixSlots, &SlabPlanner::checkResults})
      if (llvm::Error Why = (this->*Stage)())
        return Why;
    return std::move(Result);
  }

private:
  /// Refuses kernels that a slab won't suit, and notes what the others need.
  llvm::Error checkKernels() {
    const CharUnits Slot = Context.getTypeSizeInChars(Context.VoidPtrTy);
    // A kernel in another file may count on the alignment that malloc() gives.
    const CharUnits FromMalloc = CharUnits::fromQuantity(16);
    CharUnits Needed = Slot;
    if (const QualType Element = innermost(Table.getType());
        !Element->isIncompleteType())
      Needed = std::max(Needed, Context.getTypeAlignInChars(Element));
    for (const PassedPointer *Given : Group.Passed) {
      const KernelUse Use = Given->use(Index);
      if (Use.MayWriteBlock && !Use.ReachesUnseenKernel)
        return refuse(Given->Argument->getBeginLoc(),
                      "the kernel may change the pointers in " + Group.Name,
                      StageByHand);
      for (const unsigned Block : Given->Block.Blocks)
        for (const HostTable &Host : Sources[Block])
          if (llvm::Error Why = checkKernel(Host, Use, *Given->Argument, File))
            return Why;
      if (Use.MayWriteRows)
        Writers.push_back(Given);
      MayBeShuffled |= Use.MayWriteBlock;
      Needed = std::max({Needed, Use.RowAlignment,
                         Use.ReachesUnseenKernel ? FromMalloc : Slot});
    }
    Alignment = Needed / Slot;
    return llvm::Error::success();
  }

  /// Whether slot `i` may lead elsewhere than to row `i` of the slab.
  bool maySlotsMove() const { return Irregular.isIrregular() || MayBeShuffled; }

  /// Refuses what needs the rows in the slab's order, where they may not be.
  llvm::Error checkSlotOrder() {
    for (const unsigned Block : Group.Blocks)
      for (const HostTable &Host : Sources[Block])
        if (llvm::Error Why = mergeIrregularities(Irregular, Host, File))
          return Why;
    const StringRef Cause = Irregular.isIrregular()
                                ? "rows may be shared or null"
                                : "a kernel may change the pointers";
    for (const unsigned Block : Group.Blocks)
      if (Irregular.isIrregular() && !Uploaded.contains(Block))
        return refuse(Events.allocationOf(Block)->Call.Node->getBeginLoc(),
                      Cause + ", and no copy of a host table shows where in "
                              "this one",
                      "copy the host's table to this one before a kernel gets "
                      "it, and run rowmap again");
    for (const CallExpr *Node : Group.Calls) {
      const auto Own = AtCalls.find(Node);
      if (Own == AtCalls.end()
              ? maySlotsMove() && Events.at(*Node).front()->Call.Source
              : MayBeShuffled &&
                    (Depth > 2 || Own->second.Rows.Table.isJagged()))
        return refuse(Node->getBeginLoc(),
                      Cause + ", and this copy can't follow them", StageByHand);
    }
    return llvm::Error::success();
  }

  /// Whether a copy may take data from \p Block, or a table swapped with it.
  bool isFetched(unsigned Block) const {
    return Fetched.contains(Block) ||
           llvm::any_of(Group.Passed, [&](const PassedPointer *Given) {
             return llvm::is_contained(Given->Block.Blocks, Block) &&
                    llvm::any_of(Given->Block.Blocks, [&](unsigned Other) {
                      return Fetched.contains(Other);
                    });
           });
  }

  /// Refuses to move a kernel's results out of rows in which the host looks for
  /// them. Where the GPU can reach host memory, such a program works as it is.
  llvm::Error checkResults() {
    for (const PassedPointer *Given : Writers)
      for (const unsigned Block : Given->Block.Blocks)
        for (const auto &[When, Host] : Sources[Block])
          if (!isFetched(Block) &&
              Events.flow().isUsedWhileStale(leavesOf(When, *Host)))
            return refuse(
                Given->Argument->getBeginLoc(),
                "the host uses " + quoted(*Host, Context) +
                    " after this kernel may have written the rows, "
                    "and nothing copies them back",
                spelledFor(Context,
                           "copy the table back with 'cudaMemcpy' after the "
                           "kernel, and run rowmap again"));
    return llvm::Error::success();
  }

  /// Learns from the copies to and from host tables what shape each block has.
  llvm::Error readCopies() {
    for (const CallExpr *Node : Group.Calls)
      for (const CudaEvent *Run : Events.at(*Node)) {
        const CudaCall &Call = Run->Call;
        const SmallVector<const Expr *, 2> Tables = Group.tablesOf(Call);
        if (!Call.Source)
          continue;
        const bool ToDevice = Tables.front() == Call.Target;
        if (const std::optional<CopyKind> Kind = Call.kind(Context);
            Kind && Kind != CopyKind{Tables.back() == Call.Source, ToDevice})
          return refuse(Call.Direction->getBeginLoc(),
                        "this copy's kind and its pointers go different ways",
                        "make them agree, and run rowmap again");
        if (Tables.back() == Call.Source)
          Fetched.insert_range(Run->When.pointee(*Call.Source).Blocks);
        if (Tables.size() == 2)
          continue;
        HostTable Host{Run->When, ToDevice ? Call.Source : Call.Target};
        if (isFlatTwin(Host.Table->getType(), Table.getType(), Context)) {
          // A flat block takes the slab as it is.
          const Expr *Around = tableAround(*Host.Table, Run->When);
          if (!Around && !ToDevice)
            continue;
          if (Around && Run->When.isSizeOf(*Call.Bytes, *Around, Depth))
            Host.Table = Around;
        }
        if (!isSameTable(Host.Table->getType(), Table.getType()))
          return refuse(Host.Table->getBeginLoc(),
                        quoted(*Host.Table, Context) +
                            " is not a table of the same type",
                        StageByHand);
        if (llvm::Error Why = mergeShape(AtCalls[Node].Rows, Host, Run->When,
                                         *Host.Table, File))
          return Why;
        if (!meansWholeTable(*Call.Bytes, Host))
          return refuseSize(*Call.Bytes, "the table or of all its elements");
        AtCalls[Node].Table = Host.Table;
        for (const unsigned Block : Run->When.pointee(*Tables.front()).Blocks) {
          Sources[Block].push_back(Host);
          if (ToDevice)
            Uploaded.insert(Block);
        }
      }
    return llvm::Error::success();
  }

  /// Learns the same from copies between `d[i]` and all of a host's `a[i]`.
  void readRowCopies() {
    for (const SlotAccess &Used : Events.slots()) {
      const std::optional<CudaCall> Copy = rowCopyOf(Used, Index);
      if (!Copy || !Group.contains(Used.Made->Accessed))
        continue;
      const bool ToDevice = Copy->Target == Used.Slot;
      if (!ToDevice)
        Fetched.insert_range(Used.Made->Accessed.Blocks);
      const ProgramPoint &When = Used.Made->When;
      const auto *Own = dyn_cast<ArraySubscriptExpr>(Used.Slot);
      const auto *Row =
          dyn_cast<ArraySubscriptExpr>(ToDevice ? Copy->Source : Copy->Target);
      if (Own && Row &&
          isSameTable(tableOf(*Row)->getType(), Table.getType()) &&
          Expr::isSameComparisonOperand(Own->getIdx(), Row->getIdx()) &&
          When.isSizeOf(*Copy->Bytes, *Row, 1))
        for (const unsigned Block : Used.Made->Accessed.Blocks)
          suggest(Block, {When, tableOf(*Row)});
    }
  }

  /// Tables that reach a kernel under one name have one shape.
  void shareShapes() {
    for (const PassedPointer *Given : Group.Passed)
      for (const unsigned From : Given->Block.Blocks)
        for (const unsigned To : Given->Block.Blocks)
          if (!Sources[From].empty())
            suggest(To, Sources[From].front());
  }

  void suggest(unsigned Block, HostTable Host) {
    if (Sources[Block].empty() && Suggested.insert(Block).second)
      Sources[Block].push_back(std::move(Host));
  }

  /// Whether another file may get the table in \p Holder from \p Function.
  bool mayLeave(const FunctionDecl &Function, const VarDecl *Holder) const {
    const QualType Returned = Function.getReturnType();
    return !Group.Variable && Events.flow().hasUnseenCallers(Function) &&
           !(Holder && Holder->isLocalVarDecl() &&
             (Returned->isFundamentalType() || Returned->isEnumeralType()));
  }

  llvm::Error fixAllocation(ArrayRef<const CudaEvent *> Runs) {
    const CudaCall &Call = Runs.front()->Call;
    const Expr &Made = Call.allocated() ? *Call.allocated() : *Call.Target;
    if (!isSameTable(elementOf(Call.Target->getType()), Table.getType()))
      return Group.cantFollow(Made);
    if (mayLeave(Runs.front()->When.function(),
                 namedVariable(Call.allocated())))
      return refuse(Made.getBeginLoc(),
                    "other files may use " + Group.Name + " under another name",
                    StageByHand);

    SlabShape Rows;
    bool IsTableSize = Depth == 2, IsSlabSize = true;
    for (const CudaEvent *Run : Runs)
      for (const HostTable &Host : Sources[Run->When.allocated()]) {
        if (llvm::Error Why = mergeShape(Rows, Host, Run->When, Made, File))
          return Why;
        const auto IsSizeOf = [&](unsigned Levels) {
          return Host.When.isSizeOf(*Call.Bytes, *Host.Table, Levels,
                                    &Run->When);
        };
        IsTableSize &= IsSizeOf(1);
        IsSlabSize &= IsSizeOf(Depth);
        if (Suggested.contains(Run->When.allocated()) && !IsSizeOf(1) &&
            !IsSizeOf(Depth))
          return refuseSize(*Call.Bytes, "the table or of all its elements");
      }
    if (!Rows.isKnown())
      return refuse(Made.getBeginLoc(), "no copy shows the shape of this table",
                    StageByHand);
    Rows.Alignment = Alignment;
    if (IsTableSize || IsSlabSize)
      if (llvm::Error Why =
              repeatable(*Call.Bytes, File)
                  .moveInto(IsTableSize ? Rows.TableBytes : Rows.SlabBytes))
        return Why;
    Expected<SlabPlan> Plan = planSlab(Call, Rows, File);
    if (!Plan)
      return Plan.takeError();
    if (Group.Variable)
      Plan->Slab = planCompanion(*Group.Variable, pointerTo(Rows.element()),
                                 "_slab", File);
    if (Plan->Slab)
      Slab = Plan->Slab->Name;
    Result.Dropped.push_back(Call.Bytes);
    Result.append(emit(*Plan));
    return llvm::Error::success();
  }

  llvm::Error fixAllocations() {
    for (const CallExpr *Node : Group.Allocations)
      if (llvm::Error Why = fixAllocation(Events.at(*Node)))
        return Why;
    return llvm::Error::success();
  }

  /// Makes \p Pointer, in a call on all elements of a table, name their slab.
  llvm::Error nameSlab(const CudaCall &Call, const Expr &Pointer) {
    SlabShape Rows;
    for (const CudaEvent *Run : Events.at(*Call.Node))
      for (const unsigned Block : Run->When.pointee(Pointer).Blocks) {
        if (Sources[Block].empty())
          return Group.cantFollow(Pointer);
        const HostTable &Host = Sources[Block].front();
        if (!Host.When.isSizeOf(*Call.Bytes, *Host.Table, Depth, &Run->When))
          return refuseSize(*Call.Bytes, "all the table's elements");
        if (Slab.empty())
          if (llvm::Error Why =
                  mergeShape(Rows, Host, Run->When, Pointer, File))
            return Why;
      }
    Expected<std::string> Text = slabOf(Pointer, Rows);
    if (!Text)
      return Text.takeError();
    const CharSourceRange Range = fileRange(Pointer.getSourceRange(), Context);
    Result.Edits.push_back({Range.getBegin(), Range.getEnd(), *Text});
    return llvm::Error::success();
  }

  Expected<std::string> slabOf(const Expr &Pointer, SlabShape Rows) const {
    Expected<std::string> Text = repeatableOperand(Pointer, File);
    if (!Text)
      return Text;
    Rows.Alignment = Alignment;
    return Slab.empty()
               ? slabBehind(*Text, Rows,
                            elementOf(Pointer.getType()).isConstQualified())
               : Slab;
  }

  llvm::Error fixCalls() {
    for (const CallExpr *Node : Group.Calls) {
      const CudaCall &Call = Events.at(*Node).front()->Call;
      const SmallVector<const Expr *, 2> Tables = Group.tablesOf(Call);
      if (!AtCalls.contains(Node)) {
        for (const Expr *Pointer : Tables)
          if (llvm::Error Why = nameSlab(Call, *Pointer))
            return Why;
        continue;
      }
      const bool ToDevice = Tables.front() == Call.Target;
      Expected<RowCopy> Copy = planRowCopy(Call, *AtCalls[Node].Table, ToDevice,
                                           AtCalls[Node].Rows, File);
      if (!Copy)
        return Copy.takeError();
      if (llvm::Error Why =
              slabOf(*Tables.front(), Copy->Rows).moveInto(Copy->Device))
        return Why;
      Copy->Rows.MayRepeatRows = Irregular.MayRepeatRows;
      Copy->Rows.MayHaveNullRows = Irregular.MayHaveNullRows;
      if (maySlotsMove())
        if (llvm::Error Why =
                repeatableOperand(*Tables.front(), File).moveInto(Copy->Table))
          return Why;
      Result.Dropped.push_back(Call.Bytes);
      Result.append(emit(*Copy));
    }
    return llvm::Error::success();
  }

  /// The host may look up a row of the slab, but neither replace nor free it.
  llvm::Error fixSlots() {
    SmallVector<const SlotAccess *> Slots;
    for (const SlotAccess &Used : Events.slots()) {
      if (!Group.contains(Used.Made->Accessed))
        continue;
      const std::optional<CudaCall> Call =
          readCudaCall(*Index.user(*Used.Slot));
      if (Used.Made->IsWrite || Depth != 2 || !Call ||
          Call->Action == RoutineKind::Free)
        return Group.cantFollow(*Used.Slot);
      Slots.push_back(&Used);
    }
    if (File.settings().CudaStrategy == CudaStrategy::Managed)
      return llvm::Error::success();
    Expected<Fix> Copies = copySlots(Slots, File);
    if (!Copies)
      return Copies.takeError();
    Result.append(std::move(*Copies));
    return llvm::Error::success();
  }

  Unit &File;
  const ASTContext &Context;
  const CudaEvents &Events;
  const UseIndex &Index;
  const TableGroup &Group;
  const Expr &Table;
  const unsigned Depth;

  /// The host tables that each block is copied from or to.
  llvm::DenseMap<unsigned, SmallVector<HostTable, 2>> Sources;
  /// The blocks whose source is only a guess, which the size of their
  /// allocation must confirm.
  llvm::DenseSet<unsigned> Suggested;
  struct HostSide {
    const Expr *Table = nullptr;
    SlabShape Rows;
  };
  /// For each copy of a whole host table, that table and its shape there.
  llvm::DenseMap<const CallExpr *, HostSide> AtCalls;
  unsigned Alignment = 1;
  /// The slab's variable, if it has one.
  std::string Slab;
  /// The blocks that a whole host table is copied to, and those that any copy
  /// reads.
  llvm::DenseSet<unsigned> Uploaded, Fetched;
  /// Says whether any of the host tables may have repeated or null rows.
  SlabShape Irregular;
  /// The arguments whose rows a kernel may write.
  SmallVector<const PassedPointer *> Writers;
  /// Whether a kernel in another file may change the slots.
  bool MayBeShuffled = false;
  Fix Result;
};

} // namespace

Expected<Fix> giveRows(const ProgramPoint &When, const Expr &Table,
                       llvm::DenseSet<unsigned> &Blocks, Unit &File) {
  TableGroup Group(Table, File);
  llvm::Error Why = Group.gather(When);
  Blocks.insert_range(Group.Blocks);
  if (Why)
    return Why;
  return SlabPlanner(Group, File).run();
}

} // namespace rowmap::cuda
