//===- CallGraph.cpp - Which functions are worth running ------------------===//

#include "rules/analysis/flow/transfer/CallGraph.h"
#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/core/Routines.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::flow {

static bool isNamedPointer(const Expr &Object) {
  const ValueDecl *Named = namedBy(&Object);
  return Named && !Named->getType()->isReferenceType();
}

/// Whether \p Node may put a row into a table.
static bool storesRow(const Stmt &Node) {
  if (const auto *Set = dyn_cast<BinaryOperator>(&Node))
    return Set->getOpcode() == BO_Assign && Set->getType()->isPointerType() &&
           !isNamedPointer(*Set->getLHS());
  if (const auto *List = dyn_cast<InitListExpr>(&Node))
    return isTableType(List->getType());
  const auto *Call = dyn_cast<CallExpr>(&Node);
  if (isa_and_nonnull<CXXMemberCallExpr>(Call))
    return Call->getNumArgs() == 1 &&
           Call->getArg(0)->getType()->isPointerType();
  return Call && libraryName(*Call) == "posix_memalign";
}

/// Whether \p D can be at fault without a table of known rows.
static bool mayBeAtFault(const Directive &D) {
  if (D.isStructured())
    return D.find(ClauseKind::DevicePtr) || D.find(ClauseKind::UseDevicePtr);
  return !D.IsRewritten &&
         llvm::any_of(dataItems(D), [](const DataItem &Named) {
           return (copiesOut(Named.List->Type) ||
                   Named.List->Type == MapType::Delete) &&
                  !Named.Entry->crossesTable();
         });
}

void CallGraph::close(Functions &Set, const Calls &Along) {
  SmallVector<const FunctionDecl *> Pending(Set.begin(), Set.end());
  while (!Pending.empty())
    for (const FunctionDecl *Next : Along.lookup(Pending.pop_back_val()))
      if (Set.insert(Next).second)
        Pending.push_back(Next);
}

void CallGraph::link(const FunctionDecl &Caller, const FunctionDecl *Callee) {
  if (!Callee)
    return;
  for (const FunctionDecl *Body : Link.candidates(*Callee)) {
    Callers[Body].push_back(&Caller);
    Callees[&Caller].push_back(Body);
    if (Link.definition(Callee) != Body)
      Ambiguous.insert(Body);
  }
}

void CallGraph::read(const FunctionDecl &Function) {
  const Expr *Called = nullptr;
  const auto Visit = [&](const Stmt &Node, const Stmt *) {
    ++Size;
    if (storesRow(Node))
      Storing.insert(&Function);
    if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      link(Function, Call->getDirectCallee());
      Called = Call->getCallee()->IgnoreParenImpCasts();
      if (isIndirect(*Call))
        Indirect.push_back(Call);
      if (isa<CUDAKernelCallExpr>(Call) || isOffloadRoutine(libraryName(*Call)))
        Suspect.insert(&Function);
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node)) {
      // The text names neither an object's end nor the overrider of a call.
      link(Function, Construct->getConstructor());
      for (const CXXMethodDecl *Method :
           Construct->getConstructor()->getParent()->methods())
        if (Method->isVirtual() || isa<CXXDestructorDecl>(Method))
          link(Function, Method);
    } else if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
      if (const auto *Named = dyn_cast<FunctionDecl>(Ref->getDecl());
          Named && Ref != Called) {
        AddressTaken.insert_range(Link.candidates(*Named));
        link(Function, Named);
      }
    }
  };
  walk(Function.getBody(), Visit);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      walk(Init->getInit(), Visit);
}

CallGraph::CallGraph(const Linkage &Link) : Link(Link) {
  for (const Directive &D : llvm::make_pointee_range(Link.directives())) {
    Offloading.insert(D.Function);
    if (!Suspect.contains(D.Function) && mayBeAtFault(D))
      Suspect.insert(D.Function);
  }
  for (const FunctionDecl *Function : Link.functions())
    if (!Function->isDependentContext())
      read(*Function);
  for (Functions *Set : {&Offloading, &Storing, &Suspect})
    close(*Set, Callers);
}

} // namespace rowmap::flow
