//===- StrandedRows.cpp - Faults of CUDA tables that have no fix ----------===//

#include "rules/checks/cuda/Finder.h"
#include "rules/fix/cuda/Fixes.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

class StrandedRowsFinder : Finder {
public:
  StrandedRowsFinder(Unit &File, const llvm::DenseSet<unsigned> &Known)
      : Finder(File), Known(Known) {}

  std::vector<Finding> run() {
    for (const CudaEvent &Event : Events.all()) {
      if (Event.Call.Action == RoutineKind::CopyToSymbol)
        checkSymbol(Event);
      if (Event.Call.Action == RoutineKind::Copy) {
        checkVectors(Event.Call);
        checkCopyBack(Event);
        checkElementsInTable(Event);
      }
      for (const PassedPointer &Given : Event.Passed)
        if (!Given.Field)
          checkEmpty(Event, Given);
    }
    return std::move(Findings);
  }

private:
  void checkSymbol(const CudaEvent &Event) {
    const Expr &Host = *Event.Call.Source;
    const VarDecl *Symbol = namedVariable(Event.Call.Target);
    if (!Symbol || !Symbol->getType()->isArrayType() ||
        !isTableType(Symbol->getType()) || !isTableType(Host.getType()))
      return;
    const Memory Rows = Event.When.rows(Host);
    const KernelUse Use = kernelUse(*Symbol, Index);
    const auto OnHost = [&](const DeclRefExpr *Name) {
      return !isDeviceCode(*Index.function(*Name)) && !isInSizeof(*Name, Index);
    };
    if (Rows.Where == Space::Host && Use.TouchesRows && !Use.MayWriteBlock &&
        llvm::count_if(Index.uses(*Symbol), OnHost) == 1)
      addUnfixed(Host,
                 "the rows of " + quote(Host) +
                     " never reach the device: this copy fills '" +
                     Symbol->getName() + "' with their host addresses",
                 Rows, "the rows are",
                 "nothing shows when the rows could be freed", StageByHand);
  }

  void checkVectors(const CudaCall &Copy) {
    for (const auto &[Host, Device] : {std::pair(Copy.Source, Copy.Target),
                                       std::pair(Copy.Target, Copy.Source)})
      if (const QualType Cell = innermost(Device->getType());
          shapeOf(elementOf(Host->getType())).What == Shape::Container &&
          !Cell.isNull() && Cell->isArithmeticType() && !Cell->isCharType())
        addUnfixed(
            *Host,
            quote(*Host) + " points to vectors, not to their "
                           "elements, which this copy never reaches",
            {}, "", "the vectors may differ in length",
            "copy the 'data()' of each vector to or from its place on the "
            "device");
  }

  /// `T a[n][m]`, or a flat block, is copied to a `T **`.
  void checkElementsInTable(const CudaEvent &Event) {
    const Expr &Host = *Event.Call.Source, &Device = *Event.Call.Target;
    const QualType Row = elementOf(Host.getType());
    if (Row.isNull() || !isTableType(Device.getType()))
      return;
    const bool HasRows = Row->isArrayType();
    const bool HoldsElements =
        (HasRows && Context.getBaseElementType(Row)->isRealType()) ||
        (isFlatTwin(Host.getType(), Device.getType(), Context) &&
         Row->isRealType());
    const Expr *Kernel =
        HoldsElements ? Events.follower(Event, Device) : nullptr;
    if (!Kernel || Events.isHarmless(Event) ||
        Known.contains(Event.When.pointee(Device).Blocks.front()))
      return;
    Finding &Found =
        add(Host,
            quote(Host) +
                " is one block, not a table of pointers, so this copy fills " +
                quote(Device) + " with elements in place of addresses");
    Found.Notes.push_back(
        {Kernel->getBeginLoc(), "a kernel follows them as addresses here"});
    Found.leave(
        {Device.getBeginLoc(), "the kernel's parameter has the wrong type",
         "declare it and the device's pointer as '" +
             Context.getPointerType(Row).getAsString(
                 Context.getPrintingPolicy()) +
             (HasRows ? "'"
                      : "', and index it as '[row * columns + column]'")});
  }

  /// A table of device rows is copied back with the size of its elements.
  void checkCopyBack(const CudaEvent &Event) {
    const ProgramPoint &When = Event.When;
    const Expr &Host = *Event.Call.Target, &Device = *Event.Call.Source;
    if (isTableType(Host.getType()) && isTableType(Device.getType()) &&
        When.rows(Host).Where == Space::Host &&
        When.pointee(Device).Where == Space::Device &&
        When.rows(Device).Where == Space::Device &&
        When.isSizeOf(*Event.Call.Bytes, Host, depthOf(Host.getType())) &&
        !When.isSizeOf(*Event.Call.Bytes, Host, 1))
      addUnfixed(Host,
                 "this copy overwrites the row pointers of " + quote(Host) +
                     " with device addresses, and fetches no element",
                 When.rows(Host), "the rows are",
                 "the addresses of the device's rows aren't at hand",
                 "copy each row back from its own device address");
  }

  /// A table that is allocated for the device alone, as if it had elements.
  void checkEmpty(const CudaEvent &Event, const PassedPointer &Given) {
    const Memory &Table = Given.Block;
    if (Table.Where != Space::Device || Table.IsDeviceCopy ||
        Table.Blocks.size() != 1 || Known.contains(Table.Blocks.front()) ||
        !Event.When.hasNoRows(*Given.Argument) ||
        !Index.program().linkage().directives().empty())
      return;
    const KernelUse Use = Given.use(Index);
    // A table that is cleared as one of pointers may be meant to have no rows.
    const auto Sets = [&](const CudaEvent *Other) {
      const CudaCall &Call = Other->Call;
      return Call.Source ||
             (Call.Action == RoutineKind::Fill &&
              !countsElementsOf(*Call.Bytes,
                                innermost(Given.Argument->getType())));
    };
    if (!isTableType(Given.Argument->getType()) || !Use.TouchesRows ||
        Use.MayWriteBlock ||
        llvm::any_of(Events.on(Table.Blocks.front()), Sets) ||
        !Empty.insert(Table.Allocation).second)
      return;
    addUnfixed(*Given.Argument,
               "the kernel follows the pointers in " + quote(*Given.Argument) +
                   ", a table that was never given rows",
               Table, "it is", "no copy shows the shape of this table",
               StageByHand);
  }

  const llvm::DenseSet<unsigned> &Known;
  /// The allocations of the tables that were reported as never given rows.
  llvm::DenseSet<const Expr *> Empty;
};

} // namespace

std::vector<Finding> findStrandedRows(Unit &File,
                                      const llvm::DenseSet<unsigned> &Known) {
  return StrandedRowsFinder(File, Known).run();
}

} // namespace rowmap::cuda
