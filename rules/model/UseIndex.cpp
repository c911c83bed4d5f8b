//===- UseIndex.cpp - Where each variable is named ------------------------===//

#include "rules/model/UseIndex.h"

using namespace clang;

namespace rowmap {

UseIndex::UseIndex(const Program &In) : In(In) {
  for (const FunctionDecl *Function : In.linkage().functions()) {
    if (Function->isDependentContext())
      continue;
    Bodies[Function->getBody()] = Function;
    walk(Function->getBody(), [&](const Stmt &Node, const Stmt *Parent) {
      Parents[&Node] = Parent;
      if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
        if (isa<VarDecl>(Name->getDecl()))
          Uses[In.linkage().canonical(*Name->getDecl())].push_back(Name);
      if (const auto *Statement = dyn_cast<DeclStmt>(&Node))
        for (const Decl *Declared : Statement->decls())
          Declarations[Declared] = Statement;
    });
  }
}

ArrayRef<const DeclRefExpr *> UseIndex::uses(const VarDecl &Variable) const {
  const auto Found = Uses.find(In.linkage().canonical(Variable));
  if (Found == Uses.end())
    return {};
  return Found->second;
}

const Expr &UseIndex::withCasts(const Expr &Node) const {
  const Expr *Outer = &Node;
  while (isa_and_nonnull<ParenExpr, CastExpr, FullExpr>(parent(*Outer)))
    Outer = cast<Expr>(parent(*Outer));
  return *Outer;
}

bool UseIndex::contains(const Stmt &Outer, const Stmt &Inner) const {
  const Stmt *Node = &Inner;
  while (Node && Node != &Outer)
    Node = parent(*Node);
  return Node != nullptr;
}

const FunctionDecl *UseIndex::function(const Stmt &Node) const {
  const Stmt *Root = &Node;
  while (const Stmt *Next = parent(*Root))
    Root = Next;
  return Bodies.lookup(Root);
}

bool isInSizeof(const Stmt &Node, const UseIndex &Index) {
  for (const Stmt *Outer = &Node; isa_and_nonnull<Expr>(Outer);
       Outer = Index.parent(*Outer))
    if (isa<UnaryExprOrTypeTraitExpr>(Outer))
      return true;
  return false;
}

bool isRead(const Expr &Name, const UseIndex &Index) {
  const Stmt *User = Index.parent(Name);
  if (isa_and_nonnull<ParenExpr>(User))
    return isRead(*cast<Expr>(User), Index);
  const auto *Cast = dyn_cast_or_null<CastExpr>(User);
  return Name.getType().isConstQualified() || isInSizeof(Name, Index) ||
         (Cast && (Cast->getCastKind() == CK_LValueToRValue ||
                   Cast->getCastKind() == CK_ToVoid));
}

const VarDecl *namedVariable(const Expr *Value) {
  const auto *Name = dyn_cast_or_null<DeclRefExpr>(
      Value ? Value->IgnoreParenCasts() : nullptr);
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable ? Variable->getCanonicalDecl() : nullptr;
}

} // namespace rowmap
