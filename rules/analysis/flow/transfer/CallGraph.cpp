//===- CallGraph.cpp - Which functions are worth running ------------------===//

#include "rules/analysis/flow/transfer/CallGraph.h"
#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/core/Routines.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::flow {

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

/// The text names neither an object's end nor the overrider of a call.
void CallGraph::linkLife(const FunctionDecl &Caller,
                         const CXXConstructExpr &Made) {
  link(Caller, Made.getConstructor());
  for (const CXXMethodDecl *Method :
       Made.getConstructor()->getParent()->methods())
    if (Method->isVirtual() || isa<CXXDestructorDecl>(Method))
      link(Caller, Method);
}

void CallGraph::read(const FunctionDecl &Function) {
  const Expr *Called = nullptr;
  const auto Visit = [&](const Stmt &Node, const Stmt *) {
    ++Size;
    if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      link(Function, Call->getDirectCallee());
      if (libraryName(*Call) == "make_unique")
        walk(Call->getDirectCallee()->getBody(),
             [&](const Stmt &Inner, const Stmt *) {
               if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Inner))
                 linkLife(Function, *Construct);
             });
      Called = Call->getCallee()->IgnoreParenImpCasts();
      if (isIndirect(*Call))
        Indirect.push_back(Call);
      if (isa<CUDAKernelCallExpr>(Call) || isOffloadRoutine(libraryName(*Call)))
        Offloading.insert(&Function);
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node)) {
      linkLife(Function, *Construct);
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
  for (const Directive *D : Link.directives())
    Offloading.insert(D->Function);
  for (const FunctionDecl *Function : Link.functions())
    if (!Function->isDependentContext())
      read(*Function);
  close(Offloading, Callers);
}

} // namespace rowmap::flow
