//===- KernelSwitches.cpp - Branches that a kernel may never take ---------===//

#include "rules/analysis/scope/KernelSwitches.h"

using namespace clang;

namespace rowmap {

/// Whether \p Test asks for a setting that lies beside one of \p Members, such
/// as the side that the data is on.
static bool testsSetting(const Expr &Test, MemberChain Members) {
  const Expr *Value = Test.IgnoreParenImpCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(Value))
    return testsSetting(*Not->getSubExpr(), Members);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
    const Expr &Left = *Binary->getLHS(), &Right = *Binary->getRHS();
    return Binary->isLogicalOp()
               ? testsSetting(Left, Members) || testsSetting(Right, Members)
               : !Binary->isRelationalOp() && testsSetting(Left, Members) &&
                     Right.isEvaluatable(Members.front()->getASTContext());
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(Value))
    return Name->refersToEnclosingVariableOrCapture();
  const auto *Member = dyn_cast<MemberExpr>(Value);
  return Member && llvm::any_of(Members, [&](const FieldDecl *Field) {
           const ValueDecl *Tested = Member->getMemberDecl();
           return Tested != Field &&
                  Tested->getDeclContext() == Field->getParent();
         });
}

bool KernelSwitches::mayTurnOff(const Stmt &Node) const {
  for (const Stmt *Inner = &Node; const Stmt *Outer = Index.parent(*Inner);
       Inner = Outer) {
    const auto *If = dyn_cast<IfStmt>(Outer);
    const auto *Choice = dyn_cast<ConditionalOperator>(Outer);
    const Expr *Test = If ? If->getCond() : nullptr;
    if (Choice)
      Test = Choice->getCond();
    if (!Members.empty() && isa<SwitchStmt>(Outer))
      return true;
    if (!Test || Test == Inner)
      continue;
    if (!Members.empty() && testsSetting(*Test, Members))
      return true;
    bool Wanted = Inner == (If ? If->getThen() : Choice->getTrueExpr());
    if (const auto *Not = asOperator(Test->IgnoreParenImpCasts(), UO_LNot)) {
      Test = Not->getSubExpr();
      Wanted = !Wanted;
    }
    if (const auto Flag = Flags.find(namedVariable(Test));
        Flag != Flags.end() && Flag->second == !Wanted)
      return true;
  }
  return false;
}

void KernelSwitches::noteLaunch(const CudaCall &Launch) {
  for (const CudaArgument &Given : Launch.Arguments) {
    std::optional<bool> Truth;
    if (bool Value = false;
        Given.Parameter && Given.Value->getType()->isIntegerType() &&
        Given.Value->EvaluateAsBooleanCondition(Value,
                                                Index.program().context()) &&
        llvm::all_of(Index.uses(*Given.Parameter),
                     [&](const Expr *Use) { return isRead(*Use, Index); }))
      Truth = Value;
    std::optional<bool> &Known =
        Flags.try_emplace(Given.Parameter, Truth).first->second;
    if (Known != Truth)
      Known.reset();
  }
}

} // namespace rowmap
