//===- DeepTransfers.cpp - Puts a deep copy in place of one cudaMemcpy ----===//

#include "rules/fix/cuda/DeepCopies.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap::cuda {

/// What takes a subscript in place of \p Pointer: `v` for `&v[0]` or
/// `v.data()`.
static const Expr *subscripted(const Expr &Pointer, const ASTContext &Context) {
  if (const auto *Call = dyn_cast<CXXMemberCallExpr>(&Pointer)) {
    const Expr &Owner = *Call->getImplicitObjectArgument()->IgnoreImpCasts();
    return isContainer(Owner.getType()) &&
                   Call->getMethodDecl()->getNameAsString() == "data"
               ? &Owner
               : &Pointer;
  }
  const UnaryOperator *Address = asOperator(&Pointer, UO_AddrOf);
  const Expr *Element = Address ? Address->getSubExpr() : nullptr;
  const auto *Plain = dyn_cast_or_null<ArraySubscriptExpr>(Element);
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Element);
  if (Plain && Operand{Plain->getIdx()}.value(Context) == 0)
    return Plain->getBase()->IgnoreImpCasts();
  if (Call && isContainer(Call->getArg(0)->getType()) &&
      Operand{Call->getArg(1)}.value(Context) == 0)
    return Call->getArg(0)->IgnoreImpCasts();
  return &Pointer;
}

/// Whether \p Stream is a parameter that only copies use.
static bool isOnlyForCopies(const Expr *Stream, const UseIndex &Index) {
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(namedVariable(Stream));
  return Parameter &&
         llvm::all_of(Index.uses(*Parameter), [&](const DeclRefExpr *Use) {
           const std::optional<CudaCall> Call = readCudaCall(Index.user(*Use));
           return Call && Call->Action == RoutineKind::Copy;
         });
}

Expected<Fix> replaceCopy(const CudaCall &Copy, const Expr &Host,
                          StringRef Macro, ArrayRef<const KernelLink *> Links,
                          Unit &File) {
  DeepCall New{Macro.str()};
  for (const Expr *Given : {Copy.Target, Copy.Source, Copy.Bytes})
    if (Error Why =
            argumentText(*Given, File).moveInto(New.Arguments.emplace_back()))
      return std::move(Why);
  // The macro waits for all streams, and so needs none.
  if (isOnlyForCopies(Copy.Stream, File.get<UseIndex>()))
    New.Unused = namedVariable(Copy.Stream)->getName();
  const auto Finish = [&](Expected<Fix> Made) {
    if (Made && Copy.IsAsync)
      Made->Notes.push_back(
          {Copy.Node->getBeginLoc(), "this copy now waits for the device"});
    for (const Expr *Unused : {Copy.Direction, Copy.Stream})
      if (Made && Unused)
        Made->Dropped.push_back(Unused);
    return Made;
  };
  if (Links.empty())
    return Finish(replaceWith(std::move(New), *Copy.Node, *Copy.Node, File));

  const ASTContext &Context = File.program().context();
  const int64_t Size =
      Context.getTypeSizeInChars(elementOf(Host.getType())).getQuantity();
  const UnaryOperator *Address = asOperator(&Host, UO_AddrOf);
  SmallVector<Object> Roots;
  bool IsOne = true, IsAtStart = true;
  for (const ProgramPoint &When : File.get<DataFlow>().at(*Copy.Node)) {
    Roots.push_back(objectBehind(Host, When));
    IsOne &= When.number(*Copy.Bytes) == Size &&
             (Address || !Roots.back().isElement());
    IsAtStart &= When.pointee(Host).IsAtStart;
  }
  Expected<Reach> Tree =
      treeOf(Roots, /*IsPointer=*/false, Links, Host.getBeginLoc(), File);
  if (!Tree)
    return Tree.takeError();
  bool IsSetInPart = false;
  Tree->forEachLink([&](const Reach &Link) {
    for (const auto &[Pointer, Root] : llvm::zip(Link.At, Roots))
      IsSetInPart |= !IsOne && (Link.Field || &Link == &*Tree) &&
                     !isZeroed(Root.storage()) &&
                     Pointer.storage().overlaps(Root.storage()) &&
                     Pointer.mayBeSetInPart(*Copy.Bytes, Size);
  });
  if (IsSetInPart)
    return refuseUnset(Copy.Bytes->getBeginLoc());

  WalkRoot Root{IsOne       ? Address ? WalkRoot::Object : WalkRoot::Pointer
                : IsAtStart ? WalkRoot::Elements
                            : WalkRoot::LaterElements,
                "", Host.getBeginLoc()};
  const Expr &Named = !IsOne    ? *subscripted(Host, Context)
                      : Address ? *Address->getSubExpr()
                                : Host;
  if (Error Why = repeatable(Named, File).moveInto(Root.Text))
    return std::move(Why);
  if (!IsOne)
    New.Macro += "_EACH";
  return Finish(
      replaceWith(std::move(New), *Copy.Node, *Copy.Node, File, &*Tree, Root));
}

} // namespace rowmap::cuda
