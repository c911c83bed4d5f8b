//===- HostTables.cpp - Finds tables that CUDA takes for blocks -----------===//

#include "rules/fix/cuda/Indexing.h"
#include "rules/fix/cuda/TableGroup.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {
namespace {

/// Whether \p Pointer is a table, and not the address of one pointer.
bool isTable(const Expr &Pointer) {
  if (!isTableType(Pointer.getType()))
    return false;
  const auto *Address = dyn_cast<UnaryOperator>(&Pointer);
  if (!Address || Address->getOpcode() != UO_AddrOf || rootName(Pointer))
    return true;
  const auto *Element =
      dyn_cast<CXXOperatorCallExpr>(Address->getSubExpr()->IgnoreParens());
  return Element && Element->getOperator() == OO_Subscript;
}

class HostTableFinder {
public:
  HostTableFinder(Unit &File, const CudaEvents &Events)
      : Events(Events), Index(Events.index()),
        Context(File.program().context()), Fixer(File, Events) {}

  std::vector<Finding> run() {
    for (const CudaEvent &Event : Events.all()) {
      if (Event.Call.Action == CudaAction::Copy)
        checkCopy(Event);
      for (const CudaArgument &Argument : Event.Call.Arguments)
        checkArgument(Event, *Argument.Value);
    }
    for (const SlotAccess &Used : Events.slots())
      reportIndexing(Used);
    llvm::append_range(Findings, findStrandedRows(Events, Filled));
    for (const auto &[Call, Passed] : Launches) {
      Findings[Passed.First].resolve(
          Fixer.passCopies(*Call, Passed.Arguments.getArrayRef()));
      shareOutcome(Call, Passed.First);
    }
    Fixer.keepSizesUsed(Findings);
    return std::move(Findings);
  }

private:
  Finding &add(const Expr &At, const Twine &Message) {
    Findings.push_back({At.getSourceRange(), Message.str()});
    return Findings.back();
  }

  /// Gives the findings with \p Key the refusal of finding \p First, if any.
  void shareOutcome(const void *Key, size_t First) {
    if (Findings[First].Fix)
      return;
    for (Finding &Other : llvm::drop_begin(Findings, First + 1))
      if (Other.FixKey == Key) {
        Other.FixKey = nullptr;
        Other.Refused = Findings[First].Refused;
      }
  }

  void reportIndexing(const SlotAccess &Used) {
    const Memory &Block = Used.Made->Accessed;
    if (!Indexed.insert(Block.Allocation).second)
      return;
    const Expr *Table = Used.Table;
    if (const auto *Sum = dyn_cast<BinaryOperator>(Table))
      Table = Sum->getLHS()->IgnoreParenImpCasts();
    const std::string Name = quoted(*Table, Context);
    Finding &Found = add(*Used.Slot, "the host indexes " + Name +
                                         ", a table in device memory, which "
                                         "only kernels and copies may access");
    noteOrigin(Found, Block, Name + " is");
    if (Filled.contains(Block.Blocks.front()) ||
        (rowCopyOf(Used, Index) && Used.Made->When.hasNoRows(*Table)))
      giveRows(Found, Used.Made->When, *Table);
    else
      Found.resolve(Fixer.allowIndexing(Used));
  }

  void checkCopy(const CudaEvent &Event) {
    const CudaCall &Copy = Event.Call;
    const std::optional<CopyKind> Kind = Copy.kind(Context);
    for (const bool ToDevice : {true, false}) {
      const Expr &Host = ToDevice ? *Copy.Source : *Copy.Target;
      const Expr &Device = ToDevice ? *Copy.Target : *Copy.Source;
      const Space Near = Event.When.pointee(Host).Where;
      const Space Far = Event.When.pointee(Device).Where;
      const bool KindAgrees = Kind == copyKind(!ToDevice, ToDevice);
      if (Near == Space::Device ||
          (Far != Space::Device &&
           (!KindAgrees || Far == Space::Host || Far == Space::Pinned)))
        continue;
      const Expr *Table = tableAround(Host, Event.When);
      if (Table && takesTableForOneBlock(Event, *Table, Device))
        reportTableAsBlock(Event, Device);
      else if (Table && takesRowsForOneBlock(Event, *Table, Device))
        reportFlat(Event, *Table, ToDevice,
                   "overruns " + quoted(Host, Context));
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
    const Moment &When = Event.When;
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
    const Moment &When = Event.When;
    return isSameTable(Table.getType(), Device.getType()) &&
           leavesOf(When, Table).Where == Space::Host &&
           When.hasNoRows(Device) &&
           When.isSizeOf(*Event.Call.Bytes, Table, depthOf(Table.getType())) &&
           Events.isFollowed(When.pointee(Device));
  }

  void reportTableAsBlock(const CudaEvent &Event, const Expr &Device) {
    Filled.insert_range(Event.When.pointee(Device).Blocks);
    if (!Reported.insert(Event.Call.Node).second)
      return;
    const std::string Name = quoted(Device, Context);
    Finding &Found = add(Device, "this copy takes " + Name +
                                     " for one block, but a kernel takes it "
                                     "for a table, which was never given rows");
    noteOrigin(Found, Event.When.pointee(Device), Name + " is");
    giveRows(Found, Event.When, Device);
  }

  bool takesPointersForElements(const CudaEvent &Event, const Expr &Host,
                                const Expr &Device) const {
    const QualType Element = innermost(Host.getType());
    const QualType Cell = elementOf(Device.getType());
    if (Cell.isNull() || Element->isIncompleteType())
      return false;
    const Moment &When = Event.When;
    const Expr &Bytes = *Event.Call.Bytes;
    const Space Rows = When.rows(Host).Where;
    const bool IsTwin = isFlatTwin(Device.getType(), Host.getType(), Context);
    // Where nothing shows the rows, the size shows what was meant.
    if (Rows != Space::Host)
      return Rows == Space::Unknown &&
             (IsTwin || (isSameTable(Device.getType(), Host.getType()) &&
                         !Element->isCharType() && Event.Call.Source == &Host &&
                         Events.follower(Event, Device))) &&
             countsElementsOf(Bytes, Element, Index) &&
             !countsElementsOf(Bytes, elementOf(Host.getType()), Index) &&
             (Event.Call.Height || Context.getTypeSize(Element) !=
                                       Context.getTypeSize(Context.VoidPtrTy));
    if (Cell->isPointerType() || Events.follower(Event, Device))
      return false;
    return IsTwin ||
           (Event.Call.Height && countsElementsOf(Bytes, Element, Index)) ||
           (When.isSizeOf(Bytes, Host, depthOf(Host.getType())) &&
            !When.isSizeOf(Bytes, Host, 1));
  }

  void reportFlat(const CudaEvent &Event, const Expr &Host, bool ToDevice,
                  const Twine &Effect) {
    if (!Reported.insert(Event.Call.Node).second)
      return;
    Finding &Found =
        add(Host, quoted(Host, Context) +
                      " is a table of pointers, not one block, so this copy " +
                      Effect);
    noteRows(Found, Event.When, Host);
    const Expr &Device = ToDevice ? *Event.Call.Target : *Event.Call.Source;
    if (isTableType(Device.getType()))
      Found.leave({Host.getBeginLoc(),
                   "the rows of " + quoted(Host, Context) +
                       " are allocated out of sight",
                   StageByHand.str()});
    else
      Found.resolve(Fixer.copyByRows(Event.Call, Host, ToDevice));
  }

  void noteRows(Finding &Found, const Moment &When, const Expr &Table) const {
    noteOrigin(Found, When.rows(Table),
               "the rows of " + quoted(Table, Context) + " are");
  }

  void checkUpload(const CudaEvent &Event) {
    if (Events.isHarmless(Event))
      return;
    const Expr &Host = *Event.Call.Source, &Device = *Event.Call.Target;
    Filled.insert_range(Event.When.pointee(Device).Blocks);
    if (!Reported.insert(Event.Call.Node).second)
      return;
    Finding &Found =
        add(Host, "the rows of " + quoted(Host, Context) +
                      " never reach the device: this copy fills " +
                      quoted(Device, Context) + " with their host addresses");
    noteRows(Found, Event.When, Host);
    if (const Expr *Kernel = Events.follower(Event, Device))
      Found.Notes.push_back(
          {Kernel->getBeginLoc(), "a kernel follows those addresses here"});
    giveRows(Found, Event.When, Device);
  }

  /// Reports a copy back from a table whose slots nothing sets.
  void checkDownload(const CudaEvent &Event) {
    const Expr &Host = *Event.Call.Target, &Device = *Event.Call.Source;
    if (!isTableType(Device.getType()) || !Event.When.hasNoRows(Device))
      return;
    Filled.insert_range(Event.When.pointee(Device).Blocks);
    if (!Reported.insert(Event.Call.Node).second)
      return;
    Finding &Found =
        add(Host, "this copy overwrites the row pointers of " +
                      quoted(Host, Context) + ": " + quoted(Device, Context) +
                      " is a table that was never given rows");
    noteRows(Found, Event.When, Host);
    noteOrigin(Found, Event.When.pointee(Device),
               quoted(Device, Context) + " is");
    giveRows(Found, Event.When, Device);
  }

  void giveRows(Finding &Found, const Moment &When, const Expr &Device) {
    // Each finding has the whole fix; the merge drops the edits that repeat.
    Found.resolve(Fixer.giveRows(When, Device, Filled));
  }

  void checkArgument(const CudaEvent &Event, const Expr &Argument) {
    if (!leadsKernelToHostRows(Event.When, Argument, Index) ||
        llvm::any_of(Event.When.pointee(Argument).Blocks,
                     [&](unsigned Block) { return Filled.contains(Block); }))
      return;
    const Handover From = Events.origin(Event, Argument, /*AsItIs=*/true);
    Launch &Passed =
        Launches.try_emplace(From.Call, Launch{Findings.size()}).first->second;
    if (!Passed.Arguments.insert(From.Argument))
      return;
    Finding &Found =
        add(*From.Argument, "the rows of " + quoted(*From.Argument, Context) +
                                " never reach the device: the kernel gets a "
                                "table of their host addresses");
    noteRows(Found, From.When, *From.Argument);
    if (From.Argument != &Argument)
      Found.Notes.push_back({Argument.getBeginLoc(), "it is passed on here"});
    Found.FixKey = From.Call;
  }

  struct Launch {
    /// Its first finding.
    size_t First;
    llvm::SetVector<const Expr *> Arguments;
  };

  const CudaEvents &Events;
  const UseIndex &Index;
  const ASTContext &Context;
  CudaTableFixer Fixer;
  std::vector<Finding> Findings;
  llvm::MapVector<const CallExpr *, Launch> Launches;
  llvm::DenseSet<const CallExpr *> Reported;
  /// The allocations of the tables that the host indexes.
  llvm::DenseSet<const Expr *> Indexed;
  /// The device tables of reported copies.
  llvm::DenseSet<unsigned> Filled;
};

} // namespace

std::vector<Finding> findCudaHostTables(Unit &File) {
  const CudaEvents *Events = cudaEvents(File);
  return Events ? HostTableFinder(File, *Events).run() : std::vector<Finding>();
}

} // namespace rowmap
