//===- Program.cpp - The functions and directives of a file ---------------===//

#include "rules/model/Program.h"
#include "rules/core/Routines.h"
#include "rules/model/Directive.h"
#include "rules/model/SourceText.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap {
namespace {

/// Lists the functions that aren't local to another, without entering bodies.
class FunctionFinder : public DynamicRecursiveASTVisitor {
public:
  explicit FunctionFinder(std::vector<const FunctionDecl *> &Found)
      : Found(Found) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || (D->getLocation().isValid() &&
               D->getASTContext().getSourceManager().isInSystemHeader(
                   D->getLocation())))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(D);
    if (!Function)
      return DynamicRecursiveASTVisitor::TraverseDecl(D);
    add(*Function);
    if (const auto *Alias = Function->getAttr<AliasAttr>())
      Aliased.push_back(Alias->getAliasee());
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Ref) override {
    if (const auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl()))
      Named.push_back(Function);
    return true;
  }

  /// The functions that are named outside any body, or by an alias.
  std::vector<const FunctionDecl *> exposed() && {
    for (const FunctionDecl *Function : Found)
      // The alias gives a mangled name, which holds the plain one.
      if (Function->getIdentifier() &&
          llvm::any_of(Aliased, [&](StringRef Symbol) {
            return Function->isExternC() ? Symbol == Function->getName()
                                         : Symbol.contains(Function->getName());
          }))
        Named.push_back(Function);
    return std::move(Named);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    addLambda(*Lambda);
    return true;
  }

  /// Adds the functions that \p Node, a part of a body, defines or calls.
  void addFunctionsOf(const Stmt &Node) {
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&Node))
      addLambda(*Lambda);
    else if (const auto *Call = dyn_cast<CallExpr>(&Node))
      addPrecompiled(Call->getDirectCallee());
    else if (const auto *Declarations = dyn_cast<DeclStmt>(&Node))
      for (Decl *D : Declarations->decls())
        if (isa<CXXRecordDecl>(D))
          TraverseDecl(D);
  }

private:
  void addLambda(const LambdaExpr &Lambda) {
    add(*Lambda.getCallOperator());
    if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
      for (const FunctionDecl *Instance : Generic->specializations())
        add(*Instance);
  }

  /// clangd keeps the headers out of the traversal.
  void addPrecompiled(const FunctionDecl *Callee) {
    Callee = Callee ? Callee->getDefinition() : nullptr;
    if (Callee && Callee->isFromASTFile() &&
        !Callee->getASTContext().getSourceManager().isInSystemHeader(
            Callee->getLocation()))
      add(*Callee);
  }

  void add(const FunctionDecl &Function) {
    if (Function.doesThisDeclarationHaveABody() && Function.getBody() &&
        Seen.insert(&Function).second)
      Found.push_back(&Function);
  }

  std::vector<const FunctionDecl *> &Found;
  llvm::DenseSet<const FunctionDecl *> Seen;
  std::vector<const FunctionDecl *> Named;
  std::vector<StringRef> Aliased;
};

} // namespace

template <typename Function>
static void forEachChild(const Stmt &Node, Function Visit) {
  const auto VisitAll = [&](const auto &Children) {
    for (const Stmt *Child : Children)
      if (Child)
        Visit(Child);
  };
  if (const auto *Pragma = dyn_cast<OMPExecutableDirective>(&Node)) {
    if (!Pragma->isStandaloneDirective())
      VisitAll(std::array{Pragma->getRawStmt()});
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(&Node)) {
    VisitAll(Lambda->capture_inits());
  } else if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&Node)) {
    // Most nodes are of these kinds, and need no generic iterator.
    Visit(Cast->getSubExpr());
  } else if (!isa<DeclRefExpr, IntegerLiteral>(Node)) {
    VisitAll(Node.children());
  }
}

SmallVector<const Stmt *, 4> children(const Stmt &Node) {
  SmallVector<const Stmt *, 4> Result;
  forEachChild(Node, [&](const Stmt *Child) { Result.push_back(Child); });
  return Result;
}

void walk(const Stmt *Root,
          llvm::function_ref<void(const Stmt &, const Stmt *)> Visit) {
  SmallVector<std::pair<const Stmt *, const Stmt *>, 64> Pending;
  if (Root)
    Pending.emplace_back(Root, nullptr);
  while (!Pending.empty()) {
    const auto [Node, Parent] = Pending.pop_back_val();
    Visit(*Node, Parent);
    const size_t Older = Pending.size();
    forEachChild(*Node,
                 [&](const Stmt *Child) { Pending.emplace_back(Child, Node); });
    std::reverse(Pending.begin() + Older, Pending.end());
  }
}

static bool isDataRoutineCall(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  const Routine *Known = Callee && Callee->getIdentifier()
                             ? findRoutine(Callee->getName())
                             : nullptr;
  return Known && Known->actsAsDirective() && Call->getNumArgs() >= 2;
}

/// Adds the directives and the earlier fixes of one function to a program.
class Program::FunctionReader {
public:
  FunctionReader(Program &Out, const FunctionDecl &Function,
                 GeneratedBlocks &Blocks)
      : Out(Out), Function(Function), Blocks(Blocks),
        Settled(Out.Rewritten.size()) {}

  /// Call with each node of the body, as walk() gives them.
  void read(const Stmt &Node, const Stmt *Parent) {
    if (isa<Expr>(Node)) {
      if (Out.Context.getLangOpts().OpenACC && isDataRoutineCall(Node))
        Out.DataRoutineCalls.push_back(cast<CallExpr>(&Node));
      if (const auto Use = readRowmapMacro(Node, Out.Context)) {
        Out.Rewritten.emplace_back(*Use).Function = &Function;
        FollowsMacro |=
            Use->Kind == DirectiveKind::DataRegion && !Use->IsObject;
      }
      return;
    }
    const Directive *Around = Enclosing.lookup(Parent);
    std::optional<Directive> Read = readOpenMP(Node, Out.Context);
    if (!Read)
      Read = readOpenACC(Node, Out.Context);
    if (Read) {
      Directive &D = Out.Directives.emplace_back(std::move(*Read));
      D.Parent = Parent;
      D.Function = &Function;
      D.Enclosing = Around;
      D.Range = preprocessorLineAt(Node.getBeginLoc(), Out.Context);
      noteEarlierFix(D);
      Around = &D;
    }
    if (Around)
      Enclosing[&Node] = Around;
  }

private:
  void noteEarlierFix(Directive &D) {
    const GeneratedBlock *Block = Blocks.of(D);
    D.IsRewritten =
        (D.isStructured() && std::exchange(FollowsMacro, false)) || Block;
    if (Block && showsTables(D, *Block))
      addTables(D, *Block);
    if (!D.isStructured() ||
        (Block && Out.sources().getDecomposedExpansionLoc(D.location()).second <
                      Block->End))
      return;
    // The entries just above are for this construct.
    for (; Settled < Out.Rewritten.size(); ++Settled)
      if (RewrittenUse &Use = Out.Rewritten[Settled];
          Use.Kind == DirectiveKind::DataRegion) {
        Use.Kind = D.Kind;
        Use.Construct = &D;
      }
  }

  /// Whether the items of \p D are what its block is there for. An update
  /// counts only if it has a kernel, which writes to the device's table.
  static bool showsTables(const Directive &D, const GeneratedBlock &Block) {
    if (Block.Kind == DirectiveKind::Update)
      return D.Kind == DirectiveKind::Kernel;
    return D.Kind == Block.Kind &&
           (Block.IsStandalone || D.Kind == DirectiveKind::EnterData);
  }

  /// A block maps each table alone, and then each of its rows.
  void addTables(const Directive &D, const GeneratedBlock &Block) {
    const FileID File =
        Out.sources().getDecomposedExpansionLoc(D.location()).first;
    const auto Range = CharSourceRange::getCharRange(
        Out.sources().getComposedLoc(File, Block.Begin),
        Out.sources().getComposedLoc(File, Block.End));
    for (const DataItem &Written : dataItems(D))
      if (Written.Entry->Dimensions.size() == 1)
        for (const Expr *Table :
             tablesBehind(*Written.Entry->Base.Source, Range))
          if (BlockTables.insert(Table).second)
            Out.Rewritten.push_back({.With = Block.With,
                                     .Model = D.Model,
                                     .Kind = Block.IsStandalone
                                                 ? Block.Kind
                                                 : DirectiveKind::DataRegion,
                                     .Table = Table,
                                     .Block = Range,
                                     .Inside = &D});
  }

  Program &Out;
  const FunctionDecl &Function;
  GeneratedBlocks &Blocks;
  /// The innermost directive around each statement that has one.
  llvm::DenseMap<const Stmt *, const Directive *> Enclosing;
  llvm::DenseSet<const Expr *> BlockTables;
  /// Whether a macro of rowmap.h has announced the next construct.
  bool FollowsMacro = false;
  /// How many of the rewritten uses can get no construct any more.
  size_t Settled;
};

Program::Program(ASTContext &Context, Preprocessor &PP, Linkage &Shared,
                 SourceLocation Begin)
    : Context(Context), PP(PP), Linked(Shared), Begin(Begin) {
  FunctionFinder Finder(Functions);
  Finder.TraverseAST(Context);
  GeneratedBlocks Blocks(sources());
  // The list grows as bodies show lambdas and local classes.
  for (size_t I = 0; I < Functions.size(); ++I) {
    FunctionReader Reader(*this, *Functions[I], Blocks);
    walk(Functions[I]->getBody(), [&](const Stmt &Node, const Stmt *Parent) {
      Finder.addFunctionsOf(Node);
      Reader.read(Node, Parent);
    });
  }
  llvm::copy_if(Rewritten, std::back_inserter(Promises),
                [](const RewrittenUse &Use) { return Use.Unnamed.isValid(); });
  llvm::erase_if(Rewritten, std::mem_fn(&RewrittenUse::IsObject));
  Exposed = std::move(Finder).exposed();
  HasMain = llvm::any_of(Functions, std::mem_fn(&FunctionDecl::isMain));
  Linked.add(*this);
}

const SourceManager &Program::sources() const {
  return Context.getSourceManager();
}

} // namespace rowmap
