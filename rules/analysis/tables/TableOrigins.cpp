//===- TableOrigins.cpp - Which names may hold the same table -------------===//

#include "rules/analysis/tables/TableOrigins.h"
#include "rules/analysis/scope/Variables.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

Path pathOf(const Expr *E) {
  Path Result;
  while (E) {
    E = E->IgnoreParenCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(E);
    const auto *Binary = dyn_cast<BinaryOperator>(E);
    if (const auto *Member = dyn_cast<MemberExpr>(E)) {
      Result.Field = Result.Field ? Result.Field : namedBy(Member);
      E = Member->getBase();
    } else if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
      E = Subscript->getBase();
    } else if (Unary && !Unary->isArithmeticOp()) {
      E = Unary->getSubExpr();
    } else if (Binary && Binary->isAdditiveOp()) {
      E = Binary->getRHS()->getType()->isPointerType() ? Binary->getRHS()
                                                       : Binary->getLHS();
    } else {
      Result.Root = namedBy(E);
      break;
    }
  }
  return Result;
}

void forEachAssignment(
    const Stmt &Node,
    llvm::function_ref<void(Path, QualType, const Expr &)> Visit) {
  if (const auto *Declarations = dyn_cast<DeclStmt>(&Node))
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D);
          Variable && Variable->hasInit())
        Visit({Variable}, Variable->getType().getNonReferenceType(),
              *Variable->getInit());
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    if (Binary->getOpcode() == BO_Assign)
      Visit(pathOf(Binary->getLHS()), Binary->getLHS()->getType(),
            *Binary->getRHS());
  if (const auto *List = dyn_cast<InitListExpr>(&Node))
    if (const RecordDecl *Record = List->getType()->getAsRecordDecl())
      for (const auto [Field, Value] :
           llvm::zip(Record->fields(), List->inits()))
        if (Value)
          Visit({nullptr, Field}, Field->getType(), *Value);
  if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && Callee->getIdentifier() && Callee->getName() == "swap" &&
        Call->getNumArgs() == 2)
      for (const unsigned I : {0, 1})
        Visit(pathOf(Call->getArg(I)), Call->getArg(I)->getType(),
              *Call->getArg(1 - I));
  }
}

std::pair<const FunctionDecl *, ArrayRef<const Expr *>>
calleeOf(const Stmt &Node) {
  const FunctionDecl *Callee = nullptr;
  ArrayRef<const Expr *> Arguments;
  if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    Callee = Call->getDirectCallee();
    Arguments = {Call->getArgs(), Call->getNumArgs()};
    if (isa<CXXOperatorCallExpr>(Call) &&
        isa_and_nonnull<CXXMethodDecl>(Callee))
      Arguments = Arguments.drop_front();
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node)) {
    Callee = Construct->getConstructor();
    Arguments = {Construct->getArgs(), Construct->getNumArgs()};
  }
  return {Callee, Arguments};
}

bool holdsTables(QualType Type) {
  Type = Type.getNonReferenceType();
  while (!elementOf(Type).isNull() && elementOf(Type)->isArrayType())
    Type = elementOf(Type);
  return isTableType(Type);
}

void TableOrigins::addFlow(const ValueDecl *To, const Expr &Value) {
  const Expr *Bare = Value.IgnoreParenCasts();
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Bare)) {
    addFlow(To, *Choice->getTrueExpr());
    addFlow(To, *Choice->getFalseExpr());
    return;
  }
  const ValueDecl *From = pathOf(Bare).holder();
  if (From && holdsTables(From->getType()))
    Sources[To].insert(From);
  else if (!isa<IntegerLiteral, GNUNullExpr, CXXNullPtrLiteralExpr>(Bare))
    Fresh.insert(To);
}

void TableOrigins::readFlows(const FunctionDecl &Function) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      if (Init->getMember() && holdsTables(Init->getMember()->getType()))
        addFlow(Init->getMember(), *Init->getInit());

  walk(Function.getBody(), [&](const Stmt &Node, const Stmt *) {
    forEachAssignment(Node, [&](Path To, QualType Type, const Expr &Value) {
      if (!To.holder() || !holdsTables(To.holder()->getType()))
        return;
      const ValueDecl *From = pathOf(&Value).holder();
      if (holdsTables(Type))
        addFlow(To.holder(), Value);
      else if (Type->isPointerType() && From && !holdsTables(From->getType()))
        Slabs[To.holder()].insert(From);
    });
    const auto [Callee, Arguments] = calleeOf(Node);
    if (const FunctionDecl *Body = nullptr; Callee && Callee->hasBody(Body))
      for (const auto [Parameter, Argument] :
           llvm::zip(Body->parameters(), Arguments))
        if (holdsTables(Parameter->getType()))
          addFlow(Parameter, *Argument);
  });
}

TableOrigins::TableOrigins(const Program &In) {
  for (const FunctionDecl *Function : In.functions())
    readFlows(*Function);
  for (const auto &[Holder, Cut] : Slabs)
    for (const Origin From : of(Holder))
      SlabsOfOrigin[From].insert_range(Cut);
}

ArrayRef<TableOrigins::Origin> TableOrigins::of(const ValueDecl *Holder) {
  const auto [Entry, IsNew] = Known.try_emplace(Holder);
  llvm::SmallSetVector<Origin, 2> &Result = Entry->second;
  if (!IsNew || !Holder)
    return Result.getArrayRef();
  Holders Reached;
  Reached.insert(Holder);
  for (size_t I = 0; I < Reached.size(); ++I) {
    const ValueDecl *Next = Reached[I];
    const auto Found = Sources.find(Next);
    if (Found != Sources.end())
      Reached.insert_range(Found->second);
    if (Found != Sources.end() && !Fresh.contains(Next))
      continue;
    if (Fresh.contains(Next) || !isa<ParmVarDecl>(Next)) {
      Result.insert(Next);
      continue;
    }
    const Origin Type =
        Next->getType().getNonReferenceType().getCanonicalType().getTypePtr();
    Types.insert(Type);
    Result.insert(Type);
  }
  // Names that are only swapped with each other all stand for one another.
  if (Result.empty())
    Result.insert_range(Reached);
  return Result.getArrayRef();
}

bool TableOrigins::mayBeSame(const Expr &A, const Expr &B) {
  return llvm::any_of(of(A),
                      [&](Origin O) { return llvm::is_contained(of(B), O); });
}

bool TableOrigins::isFromElsewhere(const Expr &Table) {
  return llvm::any_of(of(Table), [&](Origin O) { return Types.contains(O); });
}

SmallVector<const ValueDecl *> TableOrigins::slabsOf(const Expr &Table) {
  Holders Result;
  for (const Origin From : of(Table))
    if (const auto Found = SlabsOfOrigin.find(From);
        Found != SlabsOfOrigin.end() && !Types.contains(From))
      Result.insert_range(Found->second);
  const auto Own = Slabs.find(pathOf(&Table).holder());
  if (Own != Slabs.end())
    Result.insert_range(Own->second);
  return SmallVector<const ValueDecl *>(Result.getArrayRef());
}

} // namespace rowmap
