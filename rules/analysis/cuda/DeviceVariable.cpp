//===- DeviceVariable.cpp - All uses of a CUDA pointer variable -----------===//

#include "rules/analysis/cuda/DeviceVariable.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace rowmap {

/// Whether \p Name only gives its type, or is compared.
static bool isOnlyTested(const Expr &Name, const UseIndex &Index) {
  const QualType Type = Index.withCasts(Name).getType();
  const Stmt *User = Index.user(Name);
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(User);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(User);
  return isInSizeof(Name, Index) || Type->isBooleanType() ||
         Type->isVoidType() || isa_and_nonnull<IfStmt>(User) ||
         (Unary && Unary->getOpcode() == UO_LNot) ||
         (Binary && (Binary->isEqualityOp() || Binary->isLogicalOp()));
}

static DeviceUse::Kind roleIn(const CudaCall &Call, const Expr &Name) {
  if (Call.Action == CudaAction::Allocate)
    return Call.allocated() == &Name ? DeviceUse::Allocate : DeviceUse::Other;
  if (Call.Source == &Name)
    return DeviceUse::CopyFrom;
  if (Call.Target != &Name || Call.Action == CudaAction::Register)
    return DeviceUse::Other;
  if (Call.Action == CudaAction::Copy)
    return DeviceUse::CopyTo;
  return Call.Action == CudaAction::Free ? DeviceUse::Free : DeviceUse::Fill;
}

static DeviceUse classify(const DeclRefExpr &Name, const UseIndex &Index) {
  DeviceUse Use{DeviceUse::Other, &Name};
  const Stmt *User = Index.user(Name);
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(User);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(User);
  const bool IsAddressed = Unary && Unary->getOpcode() == UO_AddrOf;
  if (const Stmt *Outer = IsAddressed ? Index.user(*Unary) : User)
    if (const std::optional<CudaCall> Call = readCudaCall(*Outer);
        Call && Call->Target) {
      Use.Call = *Call;
      Use.What = roleIn(*Call, Name);
      return Use;
    }

  if (isa_and_nonnull<ArraySubscriptExpr>(User) ||
      (Unary && Unary->getOpcode() == UO_Deref) ||
      (Binary && Binary->getOpcode() == BO_Add)) {
    Use.What = DeviceUse::Index;
  } else if (Binary && Binary->getOpcode() == BO_Assign) {
    if (Binary->getRHS()->IgnoreParenCasts()->isNullPointerConstant(
            Index.program().context(), Expr::NPC_ValueDependentIsNotNull))
      Use.What = DeviceUse::Reset;
  } else if (IsAddressed || isa_and_nonnull<CallExpr>(User)) {
    Use.Kernel = kernelUse(Name, Index);
    if (!Use.Kernel.IsUsedByHost)
      Use.What = DeviceUse::Pass;
  }
  return Use;
}

DeviceVariable DeviceVariable::read(const VarDecl &Variable,
                                    const UseIndex &Index) {
  DeviceVariable Result{&Variable};
  for (const DeclRefExpr *Name : Index.uses(Variable))
    if (!isOnlyTested(*Name, Index))
      Result.Uses.push_back(classify(*Name, Index));
  return Result;
}

const DeclRefExpr *rootName(const Expr &Pointer) {
  const Expr *Node = Pointer.IgnoreParenCasts();
  if (const auto *Sum = dyn_cast<BinaryOperator>(Node);
      Sum && Sum->isAdditiveOp())
    return rootName(Sum->getLHS()->getType()->isPointerType() ? *Sum->getLHS()
                                                              : *Sum->getRHS());
  if (const auto *Address = dyn_cast<UnaryOperator>(Node);
      Address && Address->getOpcode() == UO_AddrOf) {
    const auto *Element =
        dyn_cast<ArraySubscriptExpr>(Address->getSubExpr()->IgnoreParens());
    return Element ? rootName(*Element->getBase()) : nullptr;
  }
  return namedVariable(Node) ? cast<DeclRefExpr>(Node) : nullptr;
}

} // namespace rowmap
