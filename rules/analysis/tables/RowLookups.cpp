//===- RowLookups.cpp - What may run while a table is mapped --------------===//

#include "rules/analysis/tables/RowLookups.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/analysis/tables/TableOrigins.h"
#include "rules/core/Routines.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {
namespace {

bool isVirtual(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && Method->isVirtual();
}

class LookupFinder {
public:
  LookupFinder(const Expr &Table, bool InTemplate, const Program &In)
      : SlotType(elementOf(objectType(&Table))), InTemplate(InTemplate),
        In(In) {}

  bool search(const Stmt &Root) {
    Pending.insert(&Root);
    for (size_t I = 0; I < Pending.size() && !Found; ++I)
      walk(Pending[I], [&](const Stmt &Node, const Stmt *) { visit(Node); });
    return Found;
  }

private:
  /// Whether an object of \p Type may be, or point to, a part of a row.
  bool mayReachRow(QualType Type) const {
    const QualType Target =
        elementOf(Type).isNull() ? Type->getPointeeType() : elementOf(Type);
    if (Target.isNull())
      return false;
    // All instantiations must get one answer.
    if (InTemplate && !Target->isPointerType())
      return true;
    for (QualType Part = SlotType; !Part.isNull() && !elementOf(Part).isNull();
         Part = elementOf(Part))
      if (In.context().hasSimilarType(Target, elementOf(Part)))
        return true;
    return Target->isVoidType() || Target->isCharType();
  }

  void visitDirective(const Directive &D) {
    const Span Own = spanOf(*D.Node, In.sources());
    const auto Look = [&](const Stmt &Node, const Stmt *) {
      const ValueDecl *Named = isa<DeclRefExpr, MemberExpr>(Node)
                                   ? namedBy(cast<Expr>(&Node))
                                   : nullptr;
      Found |=
          Named && mayReachRow(Named->getType()) &&
          !Own.contains(In.sources().getExpansionLoc(Named->getLocation()));
    };
    if (D.Kind == DirectiveKind::Kernel)
      walk(D.Body, Look);
    for (const Clause &C : D.Clauses)
      for (const Item &I : C.Items) {
        walk(I.Base.Source, Look);
        Found |= !isa<DeclRefExpr, MemberExpr, CXXThisExpr>(I.Base.Source);
      }
  }

  void visitCall(const Stmt &Node, const FunctionDecl *Callee) {
    if (Callee && (In.sources().isInSystemHeader(Callee->getLocation()) ||
                   Callee->getBuiltinID() || Callee->isTrivial())) {
      const StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
      Found |= isOffloadRoutine(Name, Runtime::OpenMP) &&
               findRoutine(Name)->Kind != RoutineKind::SetDevice;
      // The library may call back.
      if (const auto *Call = dyn_cast<CallExpr>(&Node);
          Call && !isa<CXXOperatorCallExpr>(Call))
        Found |= llvm::any_of(Call->arguments(), [&](const Expr *Argument) {
          const CXXRecordDecl *Class =
              Argument->getType()->getAsCXXRecordDecl();
          return Argument->getType()->isFunctionPointerType() ||
                 (Class &&
                  !In.sources().isInSystemHeader(Class->getLocation()));
        });
      else if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Node))
        Found |= Operator->getOperator() == OO_Call;
      return;
    }
    const FunctionDecl *Named = calleeOf(Node).first;
    const FunctionDecl *Definition =
        Named && Named->hasBody() ? Named->getDefinition() : nullptr;
    if (Definition && !isVirtual(*Definition) &&
        !isa<CXXConstructorDecl>(Definition))
      Pending.insert(Definition->getBody());
    else
      Found = true;
  }

  void visitDestruction(QualType Type) {
    const CXXRecordDecl *Class =
        Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    Found |= Class && Class->hasDefinition() &&
             !Class->hasTrivialDestructor() &&
             !In.sources().isInSystemHeader(Class->getLocation());
  }

  void visit(const Stmt &Node) {
    if (const Directive *D = In.directive(&Node)) {
      visitDirective(*D);
      if (D->Kind == DirectiveKind::Kernel)
        Kernels.push_back(spanOf(*D->Node, In.sources()));
    }
    // What a kernel calls has only what the kernel hands it.
    if (!Kernels.empty() &&
        Kernels.back().contains(
            In.sources().getExpansionLoc(Node.getBeginLoc())))
      return;
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      visitCall(Node, Call->getDirectCallee());
    else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node))
      visitCall(Node, Construct->getConstructor());
    else if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(&Node))
      visitDestruction(Bound->getType());
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&Node))
      Pending.insert(Default->getExpr());
    else if (const auto *Declarations = dyn_cast<DeclStmt>(&Node))
      for (const Decl *D : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D)) {
          visitDestruction(Variable->getType());
          Found |= Variable->hasAttr<CleanupAttr>();
        }
    Found |= isa<LambdaExpr, CXXDeleteExpr, CXXDefaultInitExpr>(Node);
  }

  const QualType SlotType;
  const bool InTemplate;
  const Program &In;
  llvm::SetVector<const Stmt *> Pending;
  std::vector<Span> Kernels;
  bool Found = false;
};

} // namespace

bool rowsMayBeNamed(const Directive &D, const Expr &Table, const Program &In) {
  const bool InTemplate = D.Function->isTemplateInstantiation();
  return !D.isStructured() || D.Function->isDependentContext() ||
         (InTemplate && D.Kind != DirectiveKind::Kernel) ||
         LookupFinder(Table, InTemplate, In).search(*D.Node);
}

bool mayExitInside(const Directive &D, const Program &In) {
  bool May = false;
  std::optional<Span> Kernel;
  walk(D.Node, [&](const Stmt &Node, const Stmt *) {
    const Directive *Inner = In.directive(&Node);
    if (Inner && Inner->Kind == DirectiveKind::Kernel)
      Kernel = spanOf(Node, In.sources());
    if (Kernel &&
        Kernel->contains(In.sources().getExpansionLoc(Node.getBeginLoc())))
      return;
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    May |= (Inner && Inner->Kind == DirectiveKind::ExitData) ||
           (Call &&
            !(Callee && In.sources().isInSystemHeader(Callee->getLocation())));
  });
  return May;
}

} // namespace rowmap
