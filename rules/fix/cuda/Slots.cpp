//===- Slots.cpp - Plans copies of single slots of a device table ---------===//

#include "rules/fix/cuda/Planning.h"
#include "rules/model/SourceText.h"

using namespace clang;

namespace rowmap {
namespace {

constexpr StringRef UseManaged =
    "choose the 'managed' strategy, whose tables the host may index";

class SlotPlanner {
public:
  SlotPlanner(const CudaEvents &Events, SlotPlan &Plan)
      : Events(Events), Index(Events.index()),
        Context(Index.program().context()), Plan(Plan) {}

  /// The text of \p Outer, with a new variable for each slot under it.
  Expected<std::string> rewrite(const Stmt &Outer) {
    const CharSourceRange Whole = fileRange(Outer.getSourceRange(), Context);
    if (Whole.isInvalid())
      return refuse(Outer.getBeginLoc(), "a macro hides this access",
                    UseManaged);
    SmallVector<const SlotAccess *> Slots;
    collect(Outer, Slots);
    std::string Text;
    SourceLocation Done = Whole.getBegin();
    for (const SlotAccess *Used : Slots) {
      Expected<std::string> Name = add(*Used, Outer);
      if (!Name)
        return Name;
      const CharSourceRange Own =
          fileRange(Used->Slot->getSourceRange(), Context);
      Text += between(Done, Own.getBegin()) + *Name;
      Done = Own.getEnd();
    }
    return Text + between(Done, Whole.getEnd());
  }

private:
  std::string between(SourceLocation Begin, SourceLocation End) const {
    const SourceManager &Sources = Context.getSourceManager();
    return {Sources.getCharacterData(Begin), Sources.getCharacterData(End)};
  }

  /// The outermost slots under \p Outer, in source order.
  void collect(const Stmt &Outer,
               SmallVectorImpl<const SlotAccess *> &Slots) const {
    for (const Stmt *Child : children(Outer))
      if (const SlotAccess *Used = Events.slot(*Child))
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
    Expected<std::string> Element = elementName(*Used.Table, Index);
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
    if (llvm::Error Why = repeatable(*Used.Slot, Index).takeError())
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
    New.Name = freshName("row" + Number, &Plan.Place.node(), Index);
    Plan.Slots.push_back(New);
    return IsAddress ? "&" + New.Name : New.Name;
  }

  const CudaEvents &Events;
  const UseIndex &Index;
  const ASTContext &Context;
  SlotPlan &Plan;
};

} // namespace

Expected<SlotPlan> planSlots(const SlotAccess &First,
                             const CudaEvents &Events) {
  const UseIndex &Index = Events.index();
  const Stmt *Outer = First.Slot;
  std::optional<CudaCall> Call;
  while (!Call && isa_and_nonnull<Expr>(Index.parent(*Outer))) {
    Outer = Index.parent(*Outer);
    Call = readCudaCall(*Outer);
  }
  const bool HasStatus = Call && Call->Action != CudaAction::Blas &&
                         Call->Action != CudaAction::Launch;
  Expected<Statement> Place = HasStatus ? Statement::around(*Outer, Index)
                                        : Statement::alone(*Outer, Index);
  if (!Place || (!HasStatus && !isa<Expr>(Place->node()))) {
    llvm::consumeError(Place.takeError());
    return refuse(First.Slot->getBeginLoc(),
                  "this access is a part of a larger statement", UseManaged);
  }
  SlotPlan Plan{std::move(*Place)};
  if (HasStatus)
    if (llvm::Error Why =
            CheckedCall::of(*Call->Node, Index).moveInto(Plan.Call))
      return Why;
  if (llvm::Error Why = SlotPlanner(Events, Plan)
                            .rewrite(HasStatus ? *Outer : Plan.Place.node())
                            .moveInto(Plan.Text))
    return Why;
  return Plan;
}

} // namespace rowmap
