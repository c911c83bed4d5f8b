//===- Slots.cpp - Copies single slots of a device table ------------------===//

#include "rules/fix/cuda/Planning.h"
#include "rules/model/SourceText.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

constexpr StringRef UseManaged =
    "choose the 'managed' strategy, whose tables the host may index";

class SlotPlanner {
public:
  SlotPlanner(SlotPlan &Plan, Unit &File)
      : File(File), Index(File.get<UseIndex>()),
        Context(File.program().context()), Plan(Plan) {}

  /// The text of \p Outer, with a new variable for each slot under it.
  Expected<std::string> rewrite(const Stmt &Outer) {
    const CharSourceRange Whole = fileRange(Outer.getSourceRange(), Context);
    if (Whole.isInvalid())
      return refuse(Outer.getBeginLoc(), "a macro hides this access",
                    UseManaged);
    SmallVector<const SlotAccess *> Slots;
    collect(Outer, Slots);
    std::vector<Edit> Edits;
    for (const SlotAccess *Used : Slots) {
      Expected<std::string> Name = add(*Used, Outer);
      if (!Name)
        return Name;
      const CharSourceRange Own =
          fileRange(Used->Slot->getSourceRange(), Context);
      Edits.push_back({Own.getBegin(), Own.getEnd(), *Name});
    }
    return editedText(Whole, std::move(Edits), Context.getSourceManager());
  }

private:
  /// The outermost slots under \p Outer, in source order.
  void collect(const Stmt &Outer,
               SmallVectorImpl<const SlotAccess *> &Slots) const {
    for (const Stmt *Child : children(Outer))
      if (const SlotAccess *Used = File.get<CudaEvents>().slot(*Child))
        Slots.push_back(Used);
      else
        collect(*Child, Slots);
    llvm::stable_sort(Slots, [&](const SlotAccess *A, const SlotAccess *B) {
      const SourceManager &Sources = Context.getSourceManager();
      return Sources.getFileLoc(A->Slot->getBeginLoc()) <
             Sources.getFileLoc(B->Slot->getBeginLoc());
    });
  }

  /// Whether \p Outer always evaluates \p Used, and only reads it or sets it.
  bool isPlain(const SlotAccess &Used, const Stmt &Outer) const {
    for (const Stmt *Node = Used.Slot; Node != &Outer;) {
      Node = Index.parent(*Node);
      const auto *Binary = dyn_cast<BinaryOperator>(Node);
      const auto *Unary = dyn_cast<UnaryOperator>(Node);
      if (!isa<Expr>(Node) || isa<AbstractConditionalOperator>(Node) ||
          (Unary && Unary->isIncrementDecrementOp()) ||
          (Binary && (Binary->isLogicalOp() || Binary->isCommaOp() ||
                      Binary->isCompoundAssignmentOp())))
        return false;
    }
    return true;
  }

  Expected<std::string> typeOf(const SlotAccess &Used) const {
    const QualType Table = Used.Table->getType();
    Expected<std::string> Element = elementName(*Used.Table, File);
    if (!Element)
      return Element;
    return pointerTo((innermost(Table).isConstQualified() ? "const " : "") +
                         *Element,
                     depthOf(Table) - 1);
  }

  /// Returns what stands in the place of \p Used.
  Expected<std::string> add(const SlotAccess &Used, const Stmt &Outer) {
    if (!isPlain(Used, Outer))
      return refuse(Used.Slot->getBeginLoc(),
                    "this access is a part of a larger expression", UseManaged);
    SlotPlan::Slot New;
    New.IsWritten = Used.Made->IsWrite;
    New.IsRead = !Used.IsReplaced;
    if (llvm::Error Why = repeatable(*Used.Slot, File).takeError())
      return Why;
    if (llvm::Error Why = typeOf(Used).moveInto(New.Type))
      return Why;
    if (llvm::Error Why = rewrite(*Used.Slot).moveInto(New.Address))
      return Why;
    const bool IsAddress = Used.Slot == Used.Table;
    if (!IsAddress)
      New.Address.insert(0, "&");
    const std::string Number =
        Plan.Slots.empty() ? "" : "_" + std::to_string(Plan.Slots.size() + 1);
    New.Name = Plan.Place.localName("row" + Number);
    Plan.Slots.push_back(New);
    return IsAddress ? "&" + New.Name : New.Name;
  }

  Unit &File;
  const UseIndex &Index;
  const ASTContext &Context;
  SlotPlan &Plan;
};

/// Copies the slots that the statement of \p First names.
Expected<SlotPlan> planSlots(const SlotAccess &First, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const Stmt *Outer = First.Slot;
  std::optional<CudaCall> Call;
  while (!Call && isa_and_nonnull<Expr>(Index.parent(*Outer))) {
    Outer = Index.parent(*Outer);
    Call = readCudaCall(*Outer);
  }
  const bool HasStatus = Call && Call->Action != RoutineKind::Blas &&
                         Call->Action != RoutineKind::Launch;
  Expected<Statement> Place = HasStatus ? Statement::around(*Outer, File)
                                        : Statement::alone(*Outer, File);
  if (!Place || (!HasStatus && !isa<Expr>(Place->node()))) {
    llvm::consumeError(Place.takeError());
    return refuse(First.Slot->getBeginLoc(),
                  "this access is a part of a larger statement", UseManaged);
  }
  SlotPlan Plan{std::move(*Place)};
  if (HasStatus)
    if (llvm::Error Why =
            readCheckedCall(*Call->Node, File).moveInto(Plan.Call))
      return Why;
  if (llvm::Error Why = SlotPlanner(Plan, File)
                            .rewrite(HasStatus ? *Outer : Plan.Place.node())
                            .moveInto(Plan.Text))
    return Why;
  return Plan;
}

} // namespace

Expected<Fix> copySlots(ArrayRef<const SlotAccess *> Slots, Unit &File) {
  Fix Result;
  for (const SlotAccess *Used : Slots) {
    Expected<SlotPlan> Plan = planSlots(*Used, File);
    if (!Plan)
      return Plan.takeError();
    // The slots of one statement give the same edits, which are merged.
    Result.append(emit(*Plan));
  }
  return Result;
}

} // namespace rowmap::cuda
