//===- Variables.cpp - Where variables are seen and changed ---------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace rowmap {

Span spanOf(const Stmt &Node, const SourceManager &Sources) {
  // A directive's own range is its line, and so is the end of a statement that
  // ends with one.
  SourceLocation End = Sources.getExpansionRange(Node.getEndLoc()).getEnd();
  for (const Stmt *Last = &Node; !isa<Expr, CompoundStmt>(Last);) {
    const SmallVector<const Stmt *, 4> Parts = children(*Last);
    if (Parts.empty())
      break;
    Last = Parts.back();
    End = std::max(End, Sources.getExpansionRange(Last->getEndLoc()).getEnd());
  }
  return {Sources.getExpansionLoc(Node.getBeginLoc()), End};
}

const ValueDecl *namedBy(const Expr *E) {
  E = E ? E->IgnoreParenImpCasts() : nullptr;
  const ValueDecl *Named = nullptr;
  if (const auto *Ref = dyn_cast_or_null<DeclRefExpr>(E))
    Named = Ref->getDecl();
  else if (const auto *Member = dyn_cast_or_null<MemberExpr>(E))
    Named = Member->getMemberDecl();
  if (!isa_and_nonnull<VarDecl, FieldDecl, BindingDecl>(Named))
    return nullptr;
  return cast<ValueDecl>(Named->getCanonicalDecl());
}

bool refersTo(const Expr *E, const Decl &Variable) {
  bool Found = false;
  walk(E, [&](const Stmt &Node, const Stmt *) {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    Found |= Ref && Ref->getDecl() == &Variable;
  });
  return Found;
}

bool isPure(const Operand &E) {
  bool Pure = true;
  walk(E.Source, [&](const Stmt &Node, const Stmt *) {
    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    const auto *Value = dyn_cast<Expr>(&Node);
    Pure &= Value && !isa<CallExpr, CXXNewExpr, LambdaExpr>(Node) &&
            !(Unary && Unary->isIncrementDecrementOp()) &&
            !(Binary && Binary->isAssignmentOp()) &&
            !Value->getType().isVolatileQualified();
  });
  return Pure;
}

bool hasPureBounds(const Item &Section) {
  return llvm::all_of(Section.Dimensions, [](const Dimension &Level) {
    return isPure(Level.Lower) && isPure(Level.Length);
  });
}

const FunctionDecl *outerFunction(const FunctionDecl &Function) {
  for (const DeclContext *Outer = Function.getParent(); Outer;
       Outer = Outer->getParent())
    if (const auto *Found = dyn_cast<FunctionDecl>(Outer))
      return Found;
  return nullptr;
}

Usage usageOf(const Expr &Use, const Stmt *User) {
  if (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(User))
    if (Cast->isPRValue() || Cast->getType().isConstQualified())
      return Usage::Read;
  if (const auto *Cast = dyn_cast_or_null<ExplicitCastExpr>(User))
    if (Cast->getCastKind() == CK_ToVoid)
      return Usage::Read;
  if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(User)) {
    if (Unary->getOpcode() == UO_AddrOf)
      return Usage::Escape;
    return Unary->isIncrementDecrementOp() ? Usage::Write : Usage::Read;
  }
  if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(User))
    return Binary->isAssignmentOp() && Binary->getLHS()->IgnoreParens() == &Use
               ? Usage::Write
               : Usage::Read;
  if (!User || Use.getType().isConstQualified() ||
      isa<MemberExpr, ArraySubscriptExpr, UnaryExprOrTypeTraitExpr>(User))
    return Usage::Read;
  // What is left binds a reference: a call's for now, any other for good.
  return isa<CallExpr>(User) ? Usage::Write : Usage::Escape;
}

static SourceLocation firstWithin(ArrayRef<SourceLocation> Sorted, Span Where) {
  const auto *Found = llvm::lower_bound(Sorted, Where.Begin);
  return Found != Sorted.end() && Where.contains(*Found) ? *Found
                                                         : SourceLocation();
}

FunctionVariables::FunctionVariables(const FunctionDecl &Function,
                                     const Program &In) {
  const SourceManager &Sources = In.sources();
  for (const ParmVarDecl *Parameter : Function.parameters())
    Locals[Parameter->getName()].push_back(
        {Parameter, spanOf(*Function.getBody(), Sources)});

  llvm::DenseMap<const Stmt *, const Stmt *> UserOfParens;
  walk(Function.getBody(), [&](const Stmt &Node, const Stmt *Parent) {
    const Stmt *User = UserOfParens.lookup_or(Parent, Parent);
    if (isa<ParenExpr, LabelStmt, SwitchCase>(Node)) {
      UserOfParens[&Node] = User;
      return;
    }
    const SourceLocation At = Sources.getExpansionLoc(Node.getBeginLoc());
    if (const auto *Declarations = dyn_cast<DeclStmt>(&Node))
      for (const Decl *D : Declarations->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(D);
            Named && Named->getIdentifier())
          Locals[Named->getName()].push_back(
              {Named, {At, spanOf(*User, Sources).End}});
    if (!isa<DeclRefExpr, MemberExpr>(Node))
      return;
    const ValueDecl *Variable = namedBy(cast<Expr>(&Node));
    if (!Variable)
      return;
    Uses[Variable].push_back(At);
    const Usage How = usageOf(*cast<Expr>(&Node), User);
    if (How == Usage::Write)
      Writes[Variable].push_back(At);
    if (How == Usage::Escape)
      Escaped.insert(Variable);
  });
  for (Positions *Table : {&Uses, &Writes})
    for (auto &Entry : *Table)
      llvm::sort(Entry.second);
}

const NamedDecl *FunctionVariables::visible(StringRef Name,
                                            SourceLocation At) const {
  const auto Found = Locals.find(Name);
  if (Found == Locals.end())
    return nullptr;
  const ArrayRef<Local> Earlier =
      ArrayRef(Found->second)
          .take_front(llvm::partition_point(Found->second,
                                            [&](const Local &L) {
                                              return !(At < L.Scope.Begin);
                                            }) -
                      Found->second.begin());
  for (const Local &Candidate : llvm::reverse(Earlier))
    if (Candidate.Scope.contains(At))
      return Candidate.Declaration;
  return nullptr;
}

bool FunctionVariables::mayChange(const ValueDecl &Variable, Span Where) const {
  const auto Found = Writes.find(&Variable);
  return Escaped.contains(&Variable) ||
         (Found != Writes.end() && firstWithin(Found->second, Where).isValid());
}

SourceLocation FunctionVariables::firstUse(const ValueDecl &Variable,
                                           Span Where) const {
  const auto Found = Uses.find(&Variable);
  return Found == Uses.end() ? SourceLocation()
                             : firstWithin(Found->second, Where);
}

const FunctionVariables &Variables::of(const FunctionDecl &Function) {
  return Functions.try_emplace(&Function, Function, In).first->second;
}

bool Variables::reserve(StringRef Name, const FunctionDecl &Function,
                        SourceLocation Fix) {
  const FunctionDecl *Outermost = &Function;
  while (const FunctionDecl *Outer = outerFunction(*Outermost))
    Outermost = Outer;
  const SourceLocation Place = Outermost->hasBody()
                                   ? Outermost->getBody()->getBeginLoc()
                                   : Outermost->getLocation();
  return Reserved[Place].try_emplace(Name, Fix).first->second == Fix;
}

bool Variables::isSteadyLocal(const Operand &E, const Directive &D) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(E.Source));
  return Variable && Variable->hasLocalStorage() &&
         Variable->getName() == E.Text && isPure(E) &&
         !Variable->getType()->isReferenceType() &&
         of(*D.Function).visible(E.Text, D.location()) == Variable &&
         !of(*D.Function).mayChange(*Variable, spanOf(*D.Node, In.sources()));
}

std::vector<std::string>
Variables::usedOnlyInClauses(ArrayRef<Dimension> Levels,
                             const FunctionDecl &Function) {
  const Span Body = spanOf(*Function.getBody(), In.sources());
  std::vector<std::string> Names;
  for (const Dimension &Level : Levels)
    for (const Expr *Bound : {Level.Lower.Source, Level.Length.Source})
      walk(Bound, [&](const Stmt &Node, const Stmt *) {
        const auto *Variable =
            dyn_cast_or_null<VarDecl>(namedBy(dyn_cast<DeclRefExpr>(&Node)));
        if (Variable && Variable->hasLocalStorage() &&
            Node.getBeginLoc().isFileID() &&
            of(Function).firstUse(*Variable, Body).isInvalid())
          Names.push_back(Variable->getNameAsString());
      });
  return Names;
}

} // namespace rowmap
