//===- Mirror.cpp - Gives the host its own copy of a device table ---------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/fix/cuda/Planning.h"
#include "rules/model/SourceText.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

/// What host code does with one slot of the table.
enum class SlotUse {
  Read,       ///< Hands the row to CUDA.
  Write,      ///< Stores a device address.
  CopiedTo,   ///< Gives the slot's device address to a copy, as its target.
  CopiedFrom, ///< The same as its source.
  Other,
};

/// Whether \p Size, written again before \p Place, has the value that it had.
bool isSteady(const Expr &Size, const Stmt &Place, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const Program &In = File.program();
  const FunctionDecl &Function = *Index.function(Place);
  const FunctionVariables &Known = File.get<Variables>().of(Function);
  const Span There = spanOf(Place, In.sources());
  const Stmt *Last = &Place;
  while (Index.parent(*Last) && !Index.contains(*Index.parent(*Last), Size))
    Last = Index.parent(*Last);
  const Span Between{spanOf(Size, In.sources()).Begin,
                     spanOf(*Last, In.sources()).End};

  const bool IsConstant = Size.isEvaluatable(In.context());
  bool Steady = IsConstant || (Index.function(Size) == &Function &&
                               Between.Begin < There.Begin);
  walk(&Size, [&](const Stmt &Node, const Stmt *) {
    if (isa<CallExpr, ArraySubscriptExpr, UnaryOperator>(Node))
      Steady &= IsConstant || isInSizeof(Node, Index);
    if (!isa<DeclRefExpr, MemberExpr>(Node))
      return;
    const ValueDecl *Named = namedBy(cast<Expr>(&Node));
    if (!Named || !Named->getIdentifier())
      return;
    const bool IsLocal = Named->getParentFunctionOrMethod();
    if (isa<DeclRefExpr>(Node))
      Steady &= Known.visible(Named->getName(), There.Begin) ==
                (IsLocal ? Named : nullptr);
    Steady &= IsConstant || isInSizeof(Node, Index) ||
              !Known.mayChange(*Named, Between);
  });
  return Steady;
}

class MirrorPlanner {
public:
  MirrorPlanner(const DeviceVariable &Table, MirrorPlan &Plan, Unit &File)
      : Table(Table), Plan(Plan), File(File), Index(File.get<UseIndex>()) {}

  /// Adds all uses of the table to the plan. Returns whether it could.
  bool addUses() {
    if (!llvm::all_of(Table.Uses,
                      [&](const DeviceUse &Use) { return addUse(Use); }))
      return false;
    if (Writes.empty())
      return true;
    // If copies set slots too, neither table is known to be the newer.
    if (!Plan.Refreshes.empty())
      return false;
    for (const Stmt *Reader : Readers) {
      std::optional<Statement> Place =
          llvm::expectedToOptional(Statement::around(hoisted(*Reader), File));
      if (!Place)
        return false;
      if (!isUploaded(Place->node()))
        Plan.Uploads.push_back(std::move(*Place));
    }
    return true;
  }

private:
  /// Whether \p Pointer is in a block that only CUDA allocates.
  bool isDeviceAddress(const Expr &Pointer) const {
    const VarDecl *Root = namedVariable(rootName(Pointer));
    if (!Root || isa<ParmVarDecl>(Root))
      return false;
    const DeviceVariable Block = DeviceVariable::read(*Root, Index);
    return !Block.all(DeviceUse::Allocate).empty() &&
           llvm::none_of(Block.all(DeviceUse::Other), [&](const auto &Use) {
             return !isa_and_nonnull<ImplicitCastExpr>(Index.parent(*Use.Name));
           });
  }

  SlotUse addressUse(const Expr &Address) const {
    const std::optional<CudaCall> Call = readCudaCall(Index.user(Address));
    if (Call && Call->Action == RoutineKind::Allocate)
      return SlotUse::Write;
    if (!Call || Call->Action != RoutineKind::Copy)
      return SlotUse::Other;
    return Call->Target == &Address ? SlotUse::CopiedTo : SlotUse::CopiedFrom;
  }

  SlotUse rowUse(const Expr &Row) const {
    const Stmt *User = Index.user(Row);
    if (asOperator(User, BO_Add))
      return rowUse(*cast<Expr>(User));
    if (const auto *Element = dyn_cast_or_null<ArraySubscriptExpr>(User);
        Element && asOperator(Index.user(*Element), UO_AddrOf))
      return rowUse(*cast<Expr>(Index.user(*Element)));
    if (readCudaCall(User))
      return SlotUse::Read;
    return kernelUse(Row, Index).IsUsedByHost ? SlotUse::Other : SlotUse::Read;
  }

  SlotUse slotUse(const Expr &Name) const {
    const auto *Slot = cast<Expr>(Index.user(Name));
    if (asOperator(Slot, BO_Add)) {
      if (!asOperator(Index.user(*Slot), UO_Deref))
        return addressUse(*Slot);
      Slot = cast<Expr>(Index.user(*Slot));
    }
    const Stmt *User = Index.user(*Slot);
    if (asOperator(User, UO_AddrOf))
      return addressUse(*cast<Expr>(User));
    if (const BinaryOperator *Store = asOperator(User, BO_Assign);
        Store && Store->getLHS()->IgnoreParens() == Slot)
      return isDeviceAddress(*Store->getRHS()) ? SlotUse::Write
                                               : SlotUse::Other;
    return rowUse(*Slot);
  }

  /// The mirror can't follow an asynchronous \p Copy.
  bool addRefresh(const Stmt &Copy) {
    const std::optional<CudaCall> Call = readCudaCall(Copy);
    if (!Call || Call->IsAsync)
      return false;
    std::optional<CheckedCall> Checked =
        llvm::expectedToOptional(readCheckedCall(*Call->Node, File));
    if (Checked)
      Plan.Refreshes.push_back(*Checked);
    return Checked.has_value();
  }

  bool addUse(const DeviceUse &Use) {
    if (Use.What == DeviceUse::CopyTo || Use.What == DeviceUse::Fill)
      return addRefresh(*Use.Call.Node);
    if (Use.What == DeviceUse::Pass || Use.What == DeviceUse::CopyFrom)
      Readers.push_back(Use.Name);
    if (Use.What != DeviceUse::Index)
      return true;

    const CharSourceRange Name =
        fileRange(Use.Name->getSourceRange(), File.program().context());
    const SlotUse What = Name.isValid() ? slotUse(*Use.Name) : SlotUse::Other;
    if (What == SlotUse::CopiedTo) {
      const Stmt *Copy = Use.Name;
      while (!isa<CallExpr>(Copy))
        Copy = Index.parent(*Copy);
      return addRefresh(*Copy);
    }
    if (What == SlotUse::Write)
      Writes.push_back(Use.Name);
    if (What == SlotUse::CopiedFrom)
      Readers.push_back(Use.Name);
    else
      Plan.Indexed.push_back(Name);
    return What != SlotUse::Other;
  }

  bool writesIn(const Stmt &Outer) const {
    return llvm::any_of(Writes, [&](const Stmt *Write) {
      return Index.contains(Outer, *Write);
    });
  }

  /// The outermost loop around \p Reader that leaves the table alone.
  const Stmt &hoisted(const Stmt &Reader) const {
    const Stmt *Best = &Reader;
    if (!Index.declaration(*Table.Variable) || hasJumps(Reader, Index))
      return *Best;
    for (const Stmt *Outer = &Reader; Outer && !writesIn(*Outer);
         Outer = Index.parent(*Outer))
      if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Outer) &&
          isa_and_nonnull<CompoundStmt>(Index.parent(*Outer)))
        Best = Outer;
    return *Best;
  }

  /// Whether an upload earlier in the block of \p Place still holds there.
  bool isUploaded(const Stmt &Place) const {
    if (Plan.Uploads.empty())
      return false;
    const Stmt *Last = &Plan.Uploads.back().node();
    const auto *Block = dyn_cast<CompoundStmt>(Index.parent(Place));
    if (!Block || Index.parent(*Last) != Block ||
        !Index.declaration(*Table.Variable) || hasJumps(Place, Index))
      return Last == &Place;
    return std::none_of(llvm::find(Block->body(), Last),
                        llvm::find(Block->body(), &Place),
                        [&](const Stmt *Next) { return writesIn(*Next); });
  }

  const DeviceVariable &Table;
  MirrorPlan &Plan;
  Unit &File;
  const UseIndex &Index;
  /// Where the host sets a slot, and where the device needs the slots.
  SmallVector<const Stmt *> Writes, Readers;
};

} // namespace

std::optional<MirrorPlan> planMirror(const DeviceVariable &Table, Unit &File) {
  const DeviceUse *Allocation = soleAllocation(Table, File);
  if (!Allocation)
    return std::nullopt;
  const Expr &Size = *Allocation->Call.Bytes;
  const auto Checked =
      llvm::expectedToOptional(readCheckedCall(*Allocation->Call.Node, File));
  const auto Bytes = llvm::expectedToOptional(repeatable(Size, File));
  const auto Element =
      llvm::expectedToOptional(elementName(*Allocation->Name, File));
  if (!Checked || !Bytes || !Element)
    return std::nullopt;
  MirrorPlan Plan{Table.Variable->getNameAsString(), *Bytes, *Checked};
  const auto KnowsSize = [&](const Statement &Copy) {
    return isSteady(Size, Copy.node(), File);
  };
  if (!MirrorPlanner(Table, Plan, File).addUses() ||
      !llvm::all_of(Plan.Uploads, KnowsSize) ||
      !llvm::all_of(Plan.Refreshes, [&](const CheckedCall &Copy) {
        return KnowsSize(Copy.Place);
      }))
    return std::nullopt;
  std::optional<Companion> Mirror =
      planCompanion(Table, pointerTo(*Element, 2), "_host", File);
  if (!Mirror)
    return std::nullopt;
  Plan.Mirror = std::move(*Mirror);
  return Plan;
}

} // namespace rowmap::cuda
