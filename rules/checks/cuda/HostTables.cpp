//===- HostTables.cpp - Finds tables that CUDA takes for blocks -----------===//

#include "rules/analysis/cuda/DeviceVariable.h"
#include "rules/checks/cuda/Finder.h"
#include "rules/fix/cuda/Fixes.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

/// Whether \p Pointer is a table, and not the address of one pointer.
bool isTable(const Expr &Pointer) {
  if (!isTableType(Pointer.getType()))
    return false;
  const UnaryOperator *Address = asOperator(&Pointer, UO_AddrOf);
  if (!Address || rootName(Pointer))
    return true;
  const auto *Element =
      dyn_cast<CXXOperatorCallExpr>(Address->getSubExpr()->IgnoreParens());
  return Element && Element->getOperator() == OO_Subscript;
}

/// \p Slab, if that is a fix. Otherwise, for a \p Table of strings or of
/// structs with pointers, the fix that \p PlanDeep makes.
Expected<Fix> orDeeply(Expected<Fix> Slab, const Expr &Table,
                       llvm::function_ref<Expected<Fix>()> PlanDeep) {
  const QualType Element = innermost(Table.getType());
  if (Slab || !(Element->isCharType() || holdsPointers(Element)))
    return Slab;
  std::optional<Fix> Deep = llvm::expectedToOptional(PlanDeep());
  if (!Deep)
    return Slab;
  llvm::consumeError(Slab.takeError());
  return std::move(*Deep);
}

Expected<Fix> passTables(const CallExpr &Call, ArrayRef<const Expr *> Tables,
                         Unit &File) {
  Expected<Fix> Made = passCopies(Call, Tables, File);
  const auto PlanDeep = [&]() -> Expected<Fix> {
    Fix All;
    for (const Expr *Table : Tables) {
      Expected<Fix> Own = passDeeply(Call, *Table, File);
      if (!Own)
        return Own;
      All.append(std::move(*Own));
    }
    return All;
  };
  for (const Expr *Table : Tables)
    Made = orDeeply(std::move(Made), *Table, PlanDeep);
  return Made;
}

class HostTableFinder : Finder {
public:
  explicit HostTableFinder(Unit &File) : Finder(File) {}

  std::vector<Finding> run() {
    for (const CudaEvent &Event : Events.all()) {
      if (Event.Call.Action == RoutineKind::Copy)
        checkCopy(Event);
      for (const CudaArgument &Argument : Event.Call.Arguments)
        checkArgument(Event, *Argument.Value);
    }
    for (const SlotAccess &Used : Events.slots())
      reportIndexing(Used);
    llvm::append_range(Findings, findStrandedRows(File, Filled));
    fixArguments(passTables, /*NotesGoToEach=*/false);
    keepSizesUsed(fixes(), File);
    return std::move(Findings);
  }

private:
  /// Notes that the copy \p Event leaves the table \p Device without rows.
  /// Returns whether that copy has no finding yet.
  bool isFirstFault(const CudaEvent &Event, const Expr &Device) {
    Filled.insert_range(Event.When.pointee(Device).Blocks);
    return Reported.insert(Event.Call.Node).second;
  }

  void reportIndexing(const SlotAccess &Used) {
    const Memory &Block = Used.Made->Accessed;
    if (!Indexed.insert(Block.Allocation).second)
      return;
    const Expr *Table = Used.Table;
    if (const auto *Sum = dyn_cast<BinaryOperator>(Table))
      Table = Sum->getLHS()->IgnoreParenImpCasts();
    const std::string Name = quote(*Table);
    Finding &Found = add(*Used.Slot, "the host indexes " + Name +
                                         ", a table in device memory, which "
                                         "only kernels and copies may access");
    noteOrigin(Found, Block, Name + " is");
    if (Filled.contains(Block.Blocks.front()) ||
        (rowCopyOf(Used, Index) && Used.Made->When.hasNoRows(*Table)))
      Found.resolve(giveRows(Used.Made->When, *Table, Filled, File));
    else
      Found.resolve(allowIndexing(Used, File));
  }

  void checkCopy(const CudaEvent &Event) {
    const CudaCall &Copy = Event.Call;
    const std::optional<CopyKind> Kind = Copy.kind(Context);
    for (const bool ToDevice : {true, false}) {
      const Expr &Host = ToDevice ? *Copy.Source : *Copy.Target;
      const Expr &Device = ToDevice ? *Copy.Target : *Copy.Source;
      const Space Near = Event.When.pointee(Host).Where;
      const Space Far = Event.When.pointee(Device).Where;
      const bool KindAgrees = Kind == (ToDevice ? HostToDevice : DeviceToHost);
      if (Near == Space::Device ||
          (Far != Space::Device &&
           (!KindAgrees || Far == Space::Host || Far == Space::Pinned)))
        continue;
      const Expr *Table = tableAround(Host, Event.When);
      if (Table && takesTableForOneBlock(Event, *Table, Device))
        reportTableAsBlock(Event, Device);
      else if (Table && takesRowsForOneBlock(Event, *Table, Device))
        reportFlat(Event, *Table, ToDevice, "overruns " + quote(Host));
      else if (!isTable(Host))
        continue;
      else if (takesPointersForElements(Event, Host, Device))
        reportFlat(Event, Host, ToDevice,
                   ToDevice ? "sends its pointers in place of its elements"
                            : "overwrites its pointers with elements");
      else if (Event.When.rows(Host).Where == Space::Host)
        ToDevice ? checkUpload(Event) : checkDownload(Event);
    }
  }

  /// Whether a copy that starts in \p Table, whose rows are blocks of their
  /// own, has the size of all of them.
  static bool takesRowsForOneBlock(const CudaEvent &Event, const Expr &Table,
                                   const Expr &Device) {
    const ProgramPoint &When = Event.When;
    const Expr &Bytes = *Event.Call.Bytes;
    const Memory Rows = leavesOf(When, Table);
    const Expr &Host =
        Event.Call.Target == &Device ? *Event.Call.Source : *Event.Call.Target;
    const unsigned Depth = depthOf(Table.getType());
    return !Event.Call.Height && !isTableType(Device.getType()) &&
           Rows.Where == Space::Host && Rows.IsAtStart &&
           When.isSizeOf(Bytes, Table, Depth) && !When.isSizeOf(Bytes, Host, 1);
  }

  /// Whether all elements of \p Table are copied to or from the slots of
  /// \p Device, which has no rows for the kernel that follows them.
  bool takesTableForOneBlock(const CudaEvent &Event, const Expr &Table,
                             const Expr &Device) const {
    const ProgramPoint &When = Event.When;
    return isSameTable(Table.getType(), Device.getType()) &&
           leavesOf(When, Table).Where == Space::Host &&
           When.hasNoRows(Device) &&
           When.isSizeOf(*Event.Call.Bytes, Table, depthOf(Table.getType())) &&
           Events.isFollowed(When.pointee(Device));
  }

  void reportTableAsBlock(const CudaEvent &Event, const Expr &Device) {
    if (!isFirstFault(Event, Device))
      return;
    const std::string Name = quote(Device);
    Finding &Found = add(Device, "this copy takes " + Name +
                                     " for one block, but a kernel takes it "
                                     "for a table, which was never given rows");
    noteOrigin(Found, Event.When.pointee(Device), Name + " is");
    Found.resolve(giveRows(Event.When, Device, Filled, File));
  }

  bool takesPointersForElements(const CudaEvent &Event, const Expr &Host,
                                const Expr &Device) const {
    const QualType Element = innermost(Host.getType());
    const QualType Cell = elementOf(Device.getType());
    if (Cell.isNull() || Element->isIncompleteType())
      return false;
    const ProgramPoint &When = Event.When;
    const Expr &Bytes = *Event.Call.Bytes;
    const Space Rows = When.rows(Host).Where;
    const bool IsTwin = isFlatTwin(Device.getType(), Host.getType(), Context);
    // Where nothing shows the rows, the size shows what was meant.
    if (Rows != Space::Host)
      return Rows == Space::Unknown &&
             (IsTwin || (isSameTable(Device.getType(), Host.getType()) &&
                         !Element->isCharType() && Event.Call.Source == &Host &&
                         Events.follower(Event, Device))) &&
             countsElementsOf(Bytes, Element) &&
             !countsElementsOf(Bytes, elementOf(Host.getType())) &&
             (Event.Call.Height || Context.getTypeSize(Element) !=
                                       Context.getTypeSize(Context.VoidPtrTy));
    if (Cell->isPointerType() || Events.follower(Event, Device))
      return false;
    return IsTwin || (Event.Call.Height && countsElementsOf(Bytes, Element)) ||
           (When.isSizeOf(Bytes, Host, depthOf(Host.getType())) &&
            !When.isSizeOf(Bytes, Host, 1));
  }

  void reportFlat(const CudaEvent &Event, const Expr &Host, bool ToDevice,
                  const Twine &Effect) {
    if (!Reported.insert(Event.Call.Node).second)
      return;
    Finding &Found =
        add(Host, quote(Host) +
                      " is a table of pointers, not one block, so this copy " +
                      Effect);
    noteRows(Found, Event.When, Host);
    Found.resolve(copyByRows(Event.Call, Host, ToDevice, File));
  }

  void noteRows(Finding &Found, const ProgramPoint &When,
                const Expr &Table) const {
    noteOrigin(Found, When.rows(Table), "the rows of " + quote(Table) + " are");
  }

  void checkUpload(const CudaEvent &Event) {
    const Expr &Host = *Event.Call.Source, &Device = *Event.Call.Target;
    if (Events.isHarmless(Event) || !isFirstFault(Event, Device))
      return;
    Finding &Found =
        add(Host, "the rows of " + quote(Host) +
                      " never reach the device: this copy fills " +
                      quote(Device) + " with their host addresses");
    noteRows(Found, Event.When, Host);
    if (const Expr *Kernel = Events.follower(Event, Device))
      Found.Notes.push_back(
          {Kernel->getBeginLoc(), "a kernel follows those addresses here"});
    Found.resolve(
        orDeeply(giveRows(Event.When, Device, Filled, File), Host, [&] {
          return sendDeeply(Event.When.pointee(Device), Filled, File);
        }));
  }

  /// Reports a copy back from a table whose slots nothing sets.
  void checkDownload(const CudaEvent &Event) {
    const Expr &Host = *Event.Call.Target, &Device = *Event.Call.Source;
    if (!isTableType(Device.getType()) || !Event.When.hasNoRows(Device) ||
        !isFirstFault(Event, Device))
      return;
    Finding &Found = add(Host, "this copy overwrites the row pointers of " +
                                   quote(Host) + ": " + quote(Device) +
                                   " is a table that was never given rows");
    noteRows(Found, Event.When, Host);
    noteOrigin(Found, Event.When.pointee(Device), quote(Device) + " is");
    Found.resolve(giveRows(Event.When, Device, Filled, File));
  }

  void checkArgument(const CudaEvent &Event, const Expr &Argument) {
    if (!leadsKernelToHostRows(Event.When, Argument, Index) ||
        llvm::any_of(Event.When.pointee(Argument).Blocks,
                     [&](unsigned Block) { return Filled.contains(Block); }))
      return;
    const Handover From = Events.origin(Event, Argument, /*AsItIs=*/true);
    Finding Found{From.Argument->getSourceRange(),
                  "the rows of " + quote(*From.Argument) +
                      " never reach the device: the kernel gets a "
                      "table of their host addresses"};
    noteRows(Found, From.When, *From.Argument);
    addArgument(std::move(Found), From, Argument);
  }

  /// The copies that have a finding.
  llvm::DenseSet<const CallExpr *> Reported;
  /// The allocations of the tables that the host indexes.
  llvm::DenseSet<const Expr *> Indexed;
  /// The device tables of reported copies.
  llvm::DenseSet<unsigned> Filled;
};

} // namespace
} // namespace rowmap::cuda

std::vector<rowmap::Finding> rowmap::findCudaHostTables(Unit &File,
                                                        NoLintTest) {
  if (!CudaEvents::mayOccurIn(File))
    return {};
  std::vector<Finding> All =
      cuda::keptToFile(cuda::HostTableFinder(File).run(), File);
  llvm::append_range(All, File.get<cuda::HostLinks>().Tables);
  return All;
}
