//===- DeviceVariable.cpp - All uses of a CUDA pointer variable -----------===//

#include "rules/analysis/cuda/DeviceVariable.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace rowmap {

/// Whether \p Name only gives its type, or is compared.
static bool isOnlyTested(const Expr &Name, const UseIndex &Index) {
  const QualType Type = Index.withCasts(Name).getType();
  const Stmt *User = Index.user(Name);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(User);
  return isInSizeof(Name, Index) || Type->isBooleanType() ||
         Type->isVoidType() || isa_and_nonnull<IfStmt>(User) ||
         asOperator(User, UO_LNot) ||
         (Binary && (Binary->isEqualityOp() || Binary->isLogicalOp()));
}

static DeviceUse::Kind roleIn(const CudaCall &Call, const Expr &Name) {
  if (Call.Action == RoutineKind::Allocate)
    return Call.allocated() == &Name ? DeviceUse::Allocate : DeviceUse::Other;
  if (Call.Source == &Name)
    return DeviceUse::CopyFrom;
  if (Call.Target != &Name || Call.Action == RoutineKind::Register)
    return DeviceUse::Other;
  if (Call.Action == RoutineKind::Copy)
    return DeviceUse::CopyTo;
  return Call.Action == RoutineKind::Free ? DeviceUse::Free : DeviceUse::Fill;
}

static DeviceUse classify(const DeclRefExpr &Name, const UseIndex &Index) {
  DeviceUse Use{DeviceUse::Other, &Name};
  const Stmt *User = Index.user(Name);
  const UnaryOperator *Address = asOperator(User, UO_AddrOf);
  if (const std::optional<CudaCall> Call =
          readCudaCall(Address ? Index.user(*Address) : User);
      Call && Call->Target)
    return {roleIn(*Call, Name), &Name, *Call};

  if (isa_and_nonnull<ArraySubscriptExpr>(User) || asOperator(User, UO_Deref) ||
      asOperator(User, BO_Add)) {
    Use.What = DeviceUse::Index;
  } else if (const BinaryOperator *Store = asOperator(User, BO_Assign)) {
    if (Store->getRHS()->IgnoreParenCasts()->isNullPointerConstant(
            Index.program().context(), Expr::NPC_ValueDependentIsNotNull))
      Use.What = DeviceUse::Reset;
  } else if (Address || isa_and_nonnull<CallExpr>(User)) {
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
  if (const UnaryOperator *Address = asOperator(Node, UO_AddrOf)) {
    const auto *Element =
        dyn_cast<ArraySubscriptExpr>(Address->getSubExpr()->IgnoreParens());
    return Element ? rootName(*Element->getBase()) : nullptr;
  }
  return namedVariable(Node) ? cast<DeclRefExpr>(Node) : nullptr;
}

} // namespace rowmap
