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
  /// For objects, \p Table is one of them, or points to some.
  LookupFinder(const Expr &Table, bool IsObject, bool InTemplate,
               const Program &In)
      : Table(Table), IsObject(IsObject), InTemplate(InTemplate), In(In) {
    const QualType Type = objectType(&Table);
    const QualType Slot = elementOf(Type).isNull() ? Type : elementOf(Type);
    addTargets(IsObject ? In.context().getBaseElementType(Slot) : Slot);
  }

  bool search(const Stmt &Root) {
    Pending.insert(&Root);
    for (size_t I = 0; I < Pending.size() && !Found; ++I)
      walk(Pending[I], [&](const Stmt &Node, const Stmt *) { visit(Node); });
    return Found;
  }

private:
  /// Adds the types that a slot or an object of \p Type leads to.
  void addTargets(QualType Type) {
    if (const RecordDecl *Record = Type->getAsRecordDecl();
        IsObject && Record && targetOf(Type).isNull())
      for (const FieldDecl *Field : allFields(*Record))
        addTargets(Field->getType());
    const QualType Target =
        IsObject && !targetOf(Type).isNull() ? targetOf(Type) : elementOf(Type);
    if (!Target.isNull() && Targets.insert(Target.getCanonicalType()))
      addTargets(Target);
  }

  /// Whether an object of \p Type may be, or point to, a part of a row.
  bool mayReachRow(QualType Type) const {
    const QualType Target =
        elementOf(Type).isNull() ? Type->getPointeeType() : elementOf(Type);
    if (Target.isNull())
      return false;
    // All instantiations must get one answer.
    if (InTemplate && !Target->isPointerType())
      return true;
    if (llvm::any_of(Targets, [&](QualType Part) {
          return In.context().hasSimilarType(Target, Part);
        }))
      return true;
    return Target->isVoidType() || Target->isCharType();
  }

  /// Whether \p Holder is `this` or another struct variable, whose members the
  /// compiler or a fix may give clauses of their own.
  bool mayGetClauses(const Expr &Holder) const {
    const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(&Holder));
    return isa<CXXThisExpr>(Holder) ||
           (Variable && Variable->getType()->isRecordType() &&
            !refersTo(&Table, *Variable));
  }

  void visitDirective(const Directive &D) {
    const Span Own = spanOf(*D.Node, In.sources());
    bool IsInKernel = true;
    const auto Look = [&](const Stmt &Node, const Stmt *) {
      const ValueDecl *Named = isa<DeclRefExpr, MemberExpr>(Node)
                                   ? namedBy(cast<Expr>(&Node))
                                   : nullptr;
      // The runtime looks up no member that a kernel finds in an object.
      if (const auto *Member = dyn_cast<MemberExpr>(&Node);
          IsObject && Member && IsInKernel &&
          !mayGetClauses(*Member->getBase()->IgnoreParenImpCasts()))
        return;
      Found |=
          Named && mayReachRow(Named->getType()) &&
          !Own.contains(In.sources().getExpansionLoc(Named->getLocation()));
    };
    if (D.Kind == DirectiveKind::Kernel)
      walk(D.Body, Look);
    IsInKernel = false;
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
      Found |= (isOffloadRoutine(Name, Runtime::OpenMP) ||
                isOffloadRoutine(Name, Runtime::OpenACC)) &&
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

  const Expr &Table;
  llvm::SmallSetVector<QualType, 4> Targets;
  const bool IsObject, InTemplate;
  const Program &In;
  llvm::SetVector<const Stmt *> Pending;
  std::vector<Span> Kernels;
  bool Found = false;
};

} // namespace

/// Whether \p Node is a directive of \p Kind for \p Table, or its macro.
static bool isDirective(const Stmt &Node, DirectiveKind Kind,
                        const ValueDecl &Table, const Program &In) {
  if (const Directive *D = In.directive(&Node))
    return D->Kind == Kind && !D->find(ClauseKind::If) &&
           !D->find(ClauseKind::Device) &&
           llvm::any_of(dataItems(*D), [&](const DataItem &Named) {
             return namedBy(Named.Entry->Base.Source) == &Table;
           });
  bool Matches = false;
  walk(isa<DoStmt>(Node) ? &Node : nullptr, [&](const Stmt &Part,
                                                const Stmt *) {
    const std::optional<RewrittenUse> Use = readRowmapMacro(Part, In.context());
    Matches |= Use && Use->Kind == Kind && namedBy(Use->Table) == &Table;
  });
  return Matches && Node.getBeginLoc().isMacroID();
}

/// The statements from the entry at \p Entry to the exit of \p Table in the
/// same block, if each run of the one goes on to the other; otherwise none.
static SmallVector<const Stmt *> untilExit(SourceLocation Entry,
                                           const Expr &Table,
                                           const FunctionDecl &Function,
                                           const Program &In) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(&Table));
  if (!Variable || !Variable->hasLocalStorage() ||
      Variable->getType()->isReferenceType())
    return {};
  ArrayRef<const Stmt *> Rest;
  walk(Function.getBody(), [&](const Stmt &Node, const Stmt *Parent) {
    if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Parent);
        Block && Rest.empty() &&
        In.sources().getExpansionLoc(Node.getBeginLoc()) ==
            In.sources().getExpansionLoc(Entry))
      Rest = ArrayRef<const Stmt *>(Block->body_begin(), Block->size())
                 .drop_until([&](const Stmt *Next) { return Next == &Node; });
  });
  const auto *Exit = llvm::find_if(Rest, [&](const Stmt *Next) {
    return isDirective(*Next, DirectiveKind::ExitData, *Variable, In);
  });
  bool MayLeave = Exit == Rest.end();
  for (const Stmt *Next : ArrayRef(Rest.begin(), Exit))
    walk(Next, [&](const Stmt &Node, const Stmt *) {
      const auto *Set = dyn_cast<BinaryOperator>(&Node);
      MayLeave |=
          isa<ReturnStmt, GotoStmt, IndirectGotoStmt, CXXThrowExpr>(Node) ||
          (isa<BreakStmt, ContinueStmt>(Node) &&
           !isa<ForStmt, WhileStmt, DoStmt>(Next) && !In.directive(Next)) ||
          (Set && Set->isAssignmentOp() &&
           namedBy(Set->getLHS()) == Variable) ||
          // The exit would be that of the later entry.
          (Next != Rest.front() &&
           isDirective(Node, DirectiveKind::EnterData, *Variable, In));
    });
  return MayLeave ? SmallVector<const Stmt *>()
                  : SmallVector<const Stmt *>(Rest.begin(), Exit + 1);
}

static bool mayBeNamedIn(ArrayRef<const Stmt *> Code, const Expr &Table,
                         bool IsObject, const FunctionDecl &Function,
                         bool IsKernel, const Program &In) {
  const bool InTemplate = Function.isTemplateInstantiation();
  LookupFinder Finder(Table, IsObject, InTemplate, In);
  return Code.empty() || Function.isDependentContext() ||
         (InTemplate && !IsKernel) || llvm::any_of(Code, [&](const Stmt *Next) {
           return Finder.search(*Next);
         });
}

bool rowsMayBeNamed(const Directive &D, const Expr &Table, bool IsObject,
                    const Program &In) {
  SmallVector<const Stmt *> Code;
  if (D.isStructured())
    Code = {D.Node};
  else if (D.Kind == DirectiveKind::EnterData && !IsObject &&
           !D.find(ClauseKind::If) && !D.find(ClauseKind::Device))
    Code = untilExit(D.location(), Table, *D.Function, In);
  return mayBeNamedIn(Code, Table, IsObject, *D.Function,
                      D.Kind == DirectiveKind::Kernel, In);
}

bool rowsMayBeNamed(const RewrittenUse &Entry, const Program &In) {
  if (Entry.Construct)
    return rowsMayBeNamed(*Entry.Construct, *Entry.Table, Entry.IsObject, In);
  // With no exit in sight, the promise is the user's.
  const SmallVector<const Stmt *> Code =
      untilExit(Entry.Unnamed.getBegin(), *Entry.Table, *Entry.Function, In);
  return !Code.empty() && mayBeNamedIn(Code, *Entry.Table, Entry.IsObject,
                                       *Entry.Function, /*IsKernel=*/false, In);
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
