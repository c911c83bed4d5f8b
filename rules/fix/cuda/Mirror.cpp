//===- Mirror.cpp - Plans the host's access to a device table -------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/fix/cuda/Planning.h"
#include "rules/model/SourceText.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace rowmap {
namespace {

/// What host code does with one slot of the table.
enum class SlotUse {
  Read,       ///< Hands the row to CUDA.
  Write,      ///< Stores a device address.
  CopiedTo,   ///< Gives the slot's device address to a copy, as its target.
  CopiedFrom, ///< The same as its source.
  Other,
};

bool isOperator(const Stmt *Node, UnaryOperatorKind Kind) {
  const auto *Operator = dyn_cast_or_null<UnaryOperator>(Node);
  return Operator && Operator->getOpcode() == Kind;
}

bool isOperator(const Stmt *Node, BinaryOperatorKind Kind) {
  const auto *Operator = dyn_cast_or_null<BinaryOperator>(Node);
  return Operator && Operator->getOpcode() == Kind;
}

/// Whether \p Size, written again before \p Place, has the value that it had.
bool isSteady(const Expr &Size, const Stmt &Place, const UseIndex &Index) {
  const Program &In = Index.program();
  const FunctionDecl &Function = *Index.function(Place);
  const FunctionVariables Known(Function, In);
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
  MirrorPlanner(const DeviceVariable &Table, const UseIndex &Index)
      : Table(Table), Index(Index) {}

  llvm::Error addUses(MirrorPlan &Plan) {
    for (const DeviceUse &Use : Table.Uses)
      if (llvm::Error Why = addHostUse(Use, Plan))
        return Why;
    if (Writes.empty())
      return llvm::Error::success();
    if (!Plan.Refreshes.empty())
      return refuse(Writes.front()->getBeginLoc(),
                    "both the host and a copy set the pointers in '" +
                        Plan.Table + "'",
                    StageByHand);
    for (const Stmt *Reader : Readers) {
      Expected<Statement> Place = Statement::around(hoisted(*Reader), Index);
      if (!Place)
        return Place.takeError();
      if (!isUploaded(Place->node(), Plan))
        Plan.Uploads.push_back(std::move(*Place));
    }
    return llvm::Error::success();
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
    const Stmt *User = Index.user(Address);
    const std::optional<CudaCall> Call =
        User ? readCudaCall(*User) : std::nullopt;
    if (Call && Call->Action == CudaAction::Allocate)
      return SlotUse::Write;
    if (!Call || Call->Action != CudaAction::Copy)
      return SlotUse::Other;
    return Call->Target == &Address ? SlotUse::CopiedTo : SlotUse::CopiedFrom;
  }

  SlotUse rowUse(const Expr &Row) const {
    const Stmt *User = Index.user(Row);
    if (isOperator(User, BO_Add))
      return rowUse(*cast<Expr>(User));
    if (const auto *Element = dyn_cast_or_null<ArraySubscriptExpr>(User);
        Element && isOperator(Index.user(*Element), UO_AddrOf))
      return rowUse(*cast<Expr>(Index.user(*Element)));
    if (User && readCudaCall(*User))
      return SlotUse::Read;
    return kernelUse(Row, Index).IsUsedByHost ? SlotUse::Other : SlotUse::Read;
  }

  SlotUse slotUse(const Expr &Name) const {
    const auto *Slot = cast<Expr>(Index.user(Name));
    if (isOperator(Slot, BO_Add)) {
      if (!isOperator(Index.user(*Slot), UO_Deref))
        return addressUse(*Slot);
      Slot = cast<Expr>(Index.user(*Slot));
    }
    const Stmt *User = Index.user(*Slot);
    if (isOperator(User, UO_AddrOf))
      return addressUse(*cast<Expr>(User));
    if (isOperator(User, BO_Assign))
      if (const auto *Store = cast<BinaryOperator>(User);
          Store->getLHS()->IgnoreParens() == Slot)
        return isDeviceAddress(*Store->getRHS()) ? SlotUse::Write
                                                 : SlotUse::Other;
    return rowUse(*Slot);
  }

  llvm::Error addRefresh(const Stmt &Copy, MirrorPlan &Plan) const {
    const std::optional<CudaCall> Call = readCudaCall(Copy);
    if (!Call || Call->IsAsync)
      return refuse(Copy.getBeginLoc(),
                    "an asynchronous call sets the pointers in '" + Plan.Table +
                        "'",
                    "index the host array that the table is copied from");
    Expected<CheckedCall> Checked = CheckedCall::of(*Call->Node, Index);
    if (!Checked)
      return Checked.takeError();
    Plan.Refreshes.push_back(std::move(*Checked));
    return llvm::Error::success();
  }

  llvm::Error addHostUse(const DeviceUse &Use, MirrorPlan &Plan) {
    if (Use.What == DeviceUse::CopyTo || Use.What == DeviceUse::Fill)
      return addRefresh(*Use.Call.Node, Plan);
    if (Use.What == DeviceUse::Pass || Use.What == DeviceUse::CopyFrom)
      Readers.push_back(Use.Name);
    if (Use.What != DeviceUse::Index)
      return llvm::Error::success();

    const CharSourceRange Name =
        fileRange(Use.Name->getSourceRange(), Index.program().context());
    switch (Name.isValid() ? slotUse(*Use.Name) : SlotUse::Other) {
    case SlotUse::Write:
      Writes.push_back(Use.Name);
      [[fallthrough]];
    case SlotUse::Read:
      Plan.Indexed.push_back(Name);
      return llvm::Error::success();
    case SlotUse::CopiedFrom:
      Readers.push_back(Use.Name);
      return llvm::Error::success();
    case SlotUse::CopiedTo: {
      const Stmt *Copy = Use.Name;
      while (!isa<CallExpr>(Copy))
        Copy = Index.parent(*Copy);
      return addRefresh(*Copy, Plan);
    }
    case SlotUse::Other:
      break;
    }
    return refuse(Use.Name->getBeginLoc(),
                  "the host does more with this row than hand it to CUDA",
                  "allocate the table and its rows with 'cudaMallocManaged', "
                  "which both sides may index");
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
  bool isUploaded(const Stmt &Place, const MirrorPlan &Plan) const {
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
  const UseIndex &Index;
  /// Where the host sets a slot, and where the device needs the slots.
  SmallVector<const Stmt *> Writes, Readers;
};

} // namespace

Expected<MirrorPlan> planMirror(const DeviceVariable &Table,
                                const UseIndex &Index) {
  Expected<const DeviceUse *> Allocation = soleAllocation(Table, Index);
  if (!Allocation)
    return Allocation.takeError();
  const CudaCall &Call = (*Allocation)->Call;
  Expected<CheckedCall> Checked = CheckedCall::of(*Call.Node, Index);
  if (!Checked)
    return Checked.takeError();
  MirrorPlan Plan{Table.Variable->getNameAsString(), "", std::move(*Checked)};
  if (llvm::Error Why = repeatable(*Call.Bytes, Index).moveInto(Plan.Bytes))
    return Why;
  if (llvm::Error Why = MirrorPlanner(Table, Index).addUses(Plan))
    return Why;

  SmallVector<const Stmt *> Copies;
  for (const Statement &Upload : Plan.Uploads)
    Copies.push_back(&Upload.node());
  for (const CheckedCall &Refresh : Plan.Refreshes)
    Copies.push_back(&Refresh.statement().node());
  if (!llvm::all_of(Copies, [&](const Stmt *Place) {
        return isSteady(*Call.Bytes, *Place, Index);
      }))
    return refuse(Call.Bytes->getBeginLoc(),
                  "this size may be another where the table must be copied",
                  "choose the 'managed' strategy, which needs no copy");
  Expected<std::string> Element = elementName(*(*Allocation)->Name, Index);
  if (!Element)
    return Element.takeError();
  if (llvm::Error Why =
          planCompanion(Table, pointerTo(*Element, 2), "_host", Index)
              .moveInto(Plan.Mirror))
    return Why;
  return Plan;
}

} // namespace rowmap
