//===- Effects.cpp - What host-only functions may change ------------------===//

#include "rules/analysis/flow/transfer/Effects.h"
#include "rules/analysis/flow/transfer/Interpreter.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap::flow {

/// The variable that \p Object is, or is an element or a field of; null if a
/// pointer or a reference leads to it.
static const VarDecl *variableAround(const Expr &Object) {
  const Expr *Whole = Object.IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Whole))
    return Member->isArrow() ||
                   Member->getMemberDecl()->getType()->isReferenceType()
               ? nullptr
               : variableAround(*Member->getBase());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Whole)) {
    const Expr &Base = *Element->getBase()->IgnoreParenImpCasts();
    return Base.getType()->isArrayType() ? variableAround(Base) : nullptr;
  }
  const auto *Ref = dyn_cast<DeclRefExpr>(Whole);
  return Ref && isVariable(*Ref) && !Ref->refersToEnclosingVariableOrCapture()
             ? dyn_cast<VarDecl>(Ref->getDecl())
             : nullptr;
}

static void addStore(const Expr &Object, Effects &Into) {
  const VarDecl *Variable = variableAround(Object);
  if (Variable &&
      (Variable->hasLocalStorage() || Variable->getType()->isArithmeticType()))
    return;
  Into.WritesData = true;
  Into.MovesPointers |= holdsPointers(Object.getType());
}

/// Adds a call of \p Callee, whose body is not at hand.
static void addUnseenCall(const FunctionDecl *Callee,
                          ArrayRef<const Expr *> Arguments, Effects &Into) {
  Into.RunsUnseen |= mayChangeGlobals(Callee);
  Into.MovesPointers |= !Callee;
  for (const Expr *Given : Arguments) {
    const QualType Type = Given->getType();
    if (isa<StringLiteral>(Given->IgnoreParenCasts()) ||
        (Type->isArithmeticType() && !Given->isGLValue()))
      continue;
    // The routines of C that Clang knows keep no pointer to numbers.
    const QualType Data = pointeeOf(*Given);
    Into.MovesPointers |= !Callee || !Callee->getBuiltinID() || Data.isNull() ||
                          !Data->isArithmeticType();
    Into.WritesData |=
        !Type->isPointerType() || !Type->getPointeeType().isConstQualified();
  }
}

static bool hasOwnBody(const FunctionDecl *Callee, const Linkage &Link) {
  const FunctionDecl *Definition = Link.definition(Callee);
  return Definition && !isFromSystem(*Definition) && !Definition->isTrivial();
}

static void addNode(const Stmt &Node, const Stmt *Parent, const Linkage &Link,
                    Effects &Into) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node)) {
    if (Binary->isAssignmentOp())
      addStore(*Binary->getLHS(), Into);
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&Node)) {
    if (Unary->isIncrementDecrementOp())
      addStore(*Unary->getSubExpr(), Into);
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    const FunctionDecl *Callee =
        isIndirect(*Call) ? nullptr : Call->getDirectCallee();
    if (hasOwnBody(Callee, Link))
      return;
    addUnseenCall(Callee, {Call->getArgs(), Call->getNumArgs()}, Into);
    Into.MovesPointers |= isa<CXXMemberCallExpr>(Call);
  } else if (const auto *Made = dyn_cast<CXXConstructExpr>(&Node)) {
    if (!hasOwnBody(Made->getConstructor(), Link) &&
        !Made->getConstructor()->isTrivial())
      addUnseenCall(Made->getConstructor(),
                    {Made->getArgs(), Made->getNumArgs()}, Into);
  } else if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
    const auto *Global = dyn_cast<VarDecl>(Ref->getDecl());
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
    const bool ReadsNumber = Cast && Cast->getCastKind() == CK_LValueToRValue &&
                             Cast->getType()->isArithmeticType();
    if (Global && Global->hasGlobalStorage() && !ReadsNumber &&
        !Global->getASTContext().getSourceManager().isInSystemHeader(
            Global->getLocation()))
      Into.Globals.insert(cast<VarDecl>(Link.canonical(*Global)));
  } else {
    const auto *Cast = dyn_cast<CastExpr>(&Node);
    Into.WritesData |= isa<CXXDeleteExpr>(Node);
    Into.MovesPointers |= isa<AsmStmt, AtomicExpr>(Node) ||
                          (Cast && Cast->getCastKind() == CK_PointerToIntegral);
  }
}

static Effects ownEffects(const FunctionDecl &Function, const Linkage &Link) {
  Effects Result;
  const auto Add = [&](const Stmt &Node, const Stmt *Parent) {
    addNode(Node, Parent, Link, Result);
  };
  walk(Function.getBody(), Add);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Init : Constructor->inits()) {
      walk(Init->getInit(), Add);
      Result.WritesData = Result.MovesPointers = true;
    }
  return Result;
}

const Effects &EffectTable::of(const FunctionDecl &Function) {
  const auto [Slot, IsNew] = Whole.try_emplace(&Function);
  Effects &Result = Slot->second;
  if (!IsNew)
    return Result;
  llvm::SetVector<const FunctionDecl *> Tree;
  Tree.insert(&Function);
  // The list grows on the way.
  for (size_t I = 0; I < Tree.size(); ++I) {
    if (!hasOwnBody(Tree[I], Link))
      continue;
    Tree.insert_range(Calls.Callees.lookup(Tree[I]));
    if (!Own.contains(Tree[I]))
      Own[Tree[I]] = ownEffects(*Tree[I], Link);
    const Effects &Part = Own[Tree[I]];
    Result.Globals.insert_range(Part.Globals);
    Result.WritesData |= Part.WritesData;
    Result.MovesPointers |= Part.MovesPointers;
    Result.RunsUnseen |= Part.RunsUnseen;
  }
  return Result;
}

} // namespace rowmap::flow
