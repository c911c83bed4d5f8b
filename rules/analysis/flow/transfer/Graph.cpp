//===- Graph.cpp - A function's CFG, reduced to what matters --------------===//

#include "rules/analysis/flow/transfer/Graph.h"
#include "rules/model/MacroCall.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Analysis/CFG.h"

using namespace clang;

namespace rowmap::flow {

const CXXConstructExpr *asConstruction(const Expr *Init) {
  while (Init) {
    Init = Init->IgnoreImplicit()->IgnoreParens();
    if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Init);
        Cast && Cast->getCastKind() == CK_ConstructorConversion)
      Init = Cast->getSubExpr();
    else
      return dyn_cast<CXXConstructExpr>(Init);
  }
  return nullptr;
}

bool isVariable(const Expr &Object) {
  const auto *Ref = dyn_cast<DeclRefExpr>(Object.IgnoreParens());
  return Ref && !Ref->getDecl()->getType()->isReferenceType();
}

const CastExpr *undoneCast(const Stmt &Node) {
  const auto *Back = dyn_cast<CastExpr>(&Node);
  if (!Back || Back->getCastKind() != CK_IntegralToPointer)
    return nullptr;
  const auto *Forth = dyn_cast<CastExpr>(Back->getSubExpr()->IgnoreParens());
  return Forth && Forth->getCastKind() == CK_PointerToIntegral ? Forth
                                                               : nullptr;
}

bool hasContinue(const Stmt &Body) {
  bool Found = false;
  walk(&Body, [&](const Stmt &Node, const Stmt *) {
    Found |= isa<ContinueStmt, GotoStmt>(Node);
  });
  return Found;
}

namespace {

const VarDecl *variableOf(const Expr *E) {
  const auto *Ref = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
  return Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
}

/// The operand that \p Node changes or takes the address of, or null.
const Expr *changedBy(const Stmt &Node) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  const auto *Unary = dyn_cast<UnaryOperator>(&Node);
  return Unary && (Unary->isIncrementDecrementOp() ||
                   Unary->getOpcode() == UO_AddrOf)
             ? Unary->getSubExpr()
             : nullptr;
}

std::optional<CountedLoop> readLoop(const Expr *Condition,
                                    const Expr *Increment) {
  if (!Condition || !Increment)
    return std::nullopt;
  const auto *Test = dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
  const Expr *Next = Increment->IgnoreParens();
  if (const auto *Comma = dyn_cast<BinaryOperator>(Next);
      Comma && Comma->isCommaOp())
    Next = Comma->getLHS();
  CountedLoop Result;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Next);
      Unary && Unary->isIncrementDecrementOp()) {
    Result.Descends = Unary->isDecrementOp();
  } else if (const auto *Add = dyn_cast<CompoundAssignOperator>(Next)) {
    const auto *One = dyn_cast<IntegerLiteral>(Add->getRHS()->IgnoreImpCasts());
    Result.Descends = Add->getOpcode() == BO_SubAssign;
    if (!One || One->getValue() != 1 ||
        (!Result.Descends && Add->getOpcode() != BO_AddAssign))
      return std::nullopt;
  } else {
    return std::nullopt;
  }
  Result.Counter = variableOf(changedBy(*Next));
  if (!Test || !Result.Counter ||
      Result.Counter != variableOf(Test->getLHS()) ||
      !Result.Counter->getType()->isIntegerType())
    return std::nullopt;
  const BinaryOperatorKind Op = Test->getOpcode();
  Result.Bound = Test->getRHS();
  Result.Increment = Next;
  Result.IncludesBound = Op == (Result.Descends ? BO_GE : BO_LE);
  if (!Result.IncludesBound && Op != BO_NE &&
      Op != (Result.Descends ? BO_GT : BO_LT))
    return std::nullopt;
  return Result;
}

/// A `for` loop, or a `while` loop whose last statement counts.
std::optional<CountedLoop> readLoop(const Stmt &Loop) {
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    return readLoop(For->getCond(), For->getInc());
  const auto &While = cast<WhileStmt>(Loop);
  const auto *Body = dyn_cast<CompoundStmt>(While.getBody());
  const std::optional<CountedLoop> Counted =
      readLoop(While.getCond(),
               dyn_cast_or_null<Expr>(Body ? Body->body_back() : nullptr));
  return Counted && !hasContinue(*Body) ? Counted : std::nullopt;
}

/// The body of a `for` or a `while`; otherwise null.
const Stmt *bodyOf(const Stmt &Node) {
  if (const auto *For = dyn_cast<ForStmt>(&Node))
    return For->getBody();
  const auto *While = dyn_cast<WhileStmt>(&Node);
  return While ? While->getBody() : nullptr;
}

/// Whether the interpreter has anything to do for \p Node.
bool hasEffect(const Stmt &Node) {
  if (const auto *Cast = dyn_cast<CastExpr>(&Node)) {
    if (Cast->getCastKind() != CK_LValueToRValue)
      return Cast->getCastKind() == CK_PointerToIntegral;
    return !isVariable(*Cast->getSubExpr());
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return Unary->isIncrementDecrementOp();
  if (const auto *List = dyn_cast<InitListExpr>(&Node))
    return !List->getType()->isScalarType() && !List->isTransparent();
  return changedBy(Node) ||
         isa<DeclStmt, ReturnStmt, CallExpr, CXXConstructExpr, CXXNewExpr,
             CXXDeleteExpr, LambdaExpr, CompoundLiteralExpr, AtomicExpr,
             AsmStmt>(Node);
}

/// What the CFG doesn't say about a function's statements.
struct Nesting {
  llvm::DenseMap<const Stmt *, Surroundings> Around;
  llvm::DenseMap<const Stmt *, CountedLoop> Loops;
  /// The constructor calls and lists that are run by the declaration,
  /// initialiser or `new` that they belong to, where their object is known.
  llvm::DenseSet<const Stmt *> Consumed;

  const Linkage &Link;
  const Declarations &Watched;

  bool isStep(const Stmt &Node) const {
    const auto *Load = dyn_cast<ImplicitCastExpr>(&Node);
    const VarDecl *Read = Load && Load->getCastKind() == CK_LValueToRValue
                              ? variableOf(Load)
                              : nullptr;
    return hasEffect(Node) || (Read && !Watched.empty() &&
                               Watched.contains(Link.canonical(*Read)));
  }
  /// What a macro of rowmap.h does to describe its section is no use of that.
  void consumeSection(const CallExpr &Macro) {
    for (const Expr *Given : Macro.arguments())
      walk(Given, [&](const Stmt &Node, const Stmt *) {
        if (isa<CastExpr, CXXConstructExpr>(Node) ||
            !headerFunction(Node).empty())
          Consumed.insert(&Node);
        else if (isa<StmtExpr>(Node))
          walk(&Node, [&](const Stmt &Inner, const Stmt *) {
            Consumed.insert(&Inner);
          });
      });
  }
  void consume(const Expr *Init) {
    if (const CXXConstructExpr *Construct = asConstruction(Init))
      Consumed.insert(Construct);
    else if (Init && isa<InitListExpr>(Init->IgnoreImplicit()))
      Consumed.insert(Init->IgnoreImplicit());
  }

  Nesting(const FunctionDecl &Function, const Program &In,
          const Declarations &Watched);
};

Nesting::Nesting(const FunctionDecl &Function, const Program &In,
                 const Declarations &Watched)
    : Link(In.linkage()), Watched(Watched) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      consume(Init->getInit());

  struct Visit {
    const Stmt *Node;
    Surroundings Here;
    /// For the mark after a loop's body, that loop.
    const Stmt *Ends = nullptr;
    const Stmt *Starts = nullptr;
  };
  llvm::DenseMap<const VarDecl *, const Stmt *> Counting;
  SmallVector<Visit, 64> Pending{{Function.getBody(), {}}};
  while (!Pending.empty()) {
    auto [Node, Here, Ends, Starts] = Pending.pop_back_val();
    if (const auto Loop = Loops.find(Ends ? Ends : Starts); Loop != Loops.end())
      Counting[Loop->second.Counter] = Starts;
    if (!Node)
      continue;
    if ((Here.Region || Here.IsConcurrent) &&
        (!isa<Expr>(Node) || isStep(*Node) ||
         isa<BinaryOperator, AbstractConditionalOperator>(Node)))
      Around[Node] = Here;
    if (const Expr *Changed = changedBy(*Node))
      if (const Stmt *Loop = Counting.lookup(variableOf(Changed)))
        if (Loops.lookup(Loop).Increment != Node)
          Loops.erase(Loop);

    const Stmt *Body = bodyOf(*Node);
    if (const auto *Declared = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *D : Declared->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D))
          if (!Variable->getType()->isReferenceType())
            consume(Variable->getInit());
    } else if (const CastExpr *Undone = undoneCast(*Node)) {
      Consumed.insert(Undone);
    } else if (const auto *New = dyn_cast<CXXNewExpr>(Node)) {
      consume(New->getInitializer());
    } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
      consume(Return->getRetValue());
    } else if (const auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
      for (const Expr *Init : Lambda->capture_inits())
        consume(Init);
    } else if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Node)) {
      consume(Literal->getInitializer());
    } else if (const auto *List = dyn_cast<InitListExpr>(Node)) {
      for (const Expr *Init : List->inits())
        if (isa_and_nonnull<InitListExpr>(Init))
          consume(Init);
    } else if (isMacroCall(*Node)) {
      consumeSection(cast<CallExpr>(*Node));
    } else if (Body) {
      if (const std::optional<CountedLoop> Counted = readLoop(*Node))
        Loops[Node] = *Counted;
    } else if (!isa<Expr>(Node)) {
      if (const Directive *D = In.directive(Node))
        Here.Region = D;
      else if (isa<OMPExecutableDirective>(Node))
        Here.IsConcurrent = true;
    }
    for (const Stmt *Child : children(*Node)) {
      if (Child == Body)
        Pending.push_back({nullptr, {}, Node});
      Pending.push_back({Child, Here, nullptr, Child == Body ? Node : nullptr});
    }
  }
}

std::unique_ptr<CFG> buildCFG(const FunctionDecl &Function) {
  CFG::BuildOptions Options;
  Options.AddInitializers = Options.AddImplicitDtors = true;
  for (const Stmt::StmtClass Class :
       {Stmt::BinaryOperatorClass, Stmt::CompoundAssignOperatorClass,
        Stmt::UnaryOperatorClass, Stmt::ImplicitCastExprClass,
        Stmt::CStyleCastExprClass, Stmt::CXXReinterpretCastExprClass,
        Stmt::CXXFunctionalCastExprClass, Stmt::CompoundLiteralExprClass,
        Stmt::AtomicExprClass, Stmt::InitListExprClass, Stmt::LambdaExprClass,
        Stmt::GCCAsmStmtClass})
    Options.setAlwaysAdd(Class);
  for (const auto &[First, Last] :
       {std::pair{Stmt::firstOpenACCConstructStmtConstant,
                  Stmt::lastOpenACCConstructStmtConstant},
        std::pair{Stmt::firstOMPExecutableDirectiveConstant,
                  Stmt::lastOMPExecutableDirectiveConstant}})
    for (unsigned Class = First; Class <= Last; ++Class)
      Options.setAlwaysAdd(Stmt::StmtClass(Class));
  return CFG::buildCFG(&Function, Function.getBody(), &Function.getASTContext(),
                       Options);
}

void markBackEdges(Graph &G) {
  enum Mark : char { New, Open, Done };
  std::vector<Mark> Marks(G.Vertices.size(), New);
  SmallVector<std::pair<unsigned, unsigned>, 32> Path{{G.Entry, 0}};
  while (!Path.empty()) {
    const auto [At, Next] = Path.back();
    const bool IsDone = Next == G.Vertices[At].Out.size();
    Marks[At] = IsDone ? Done : Open;
    if (IsDone) {
      Path.pop_back();
      continue;
    }
    ++Path.back().second;
    Edge &Out = G.Edges[G.Vertices[At].Out[Next]];
    if (Marks[Out.To] == Open)
      Out.IsBack = G.Vertices[Out.To].IsHead = true;
    else if (Marks[Out.To] == New)
      Path.emplace_back(Out.To, 0);
  }
}

void readSteps(const CFGBlock &Block, const Nesting &Known, const Program &In,
               Vertex &Into) {
  for (const CFGElement &Element : Block) {
    if (const auto Init = Element.getAs<CFGInitializer>()) {
      Into.Steps.push_back({nullptr, Init->getInitializer()});
    } else if (const auto End = Element.getAs<CFGAutomaticObjDtor>()) {
      Into.Steps.push_back({nullptr, nullptr, End->getVarDecl()});
    } else if (const auto Statement = Element.getAs<CFGStmt>()) {
      const Stmt *Node = Statement->getStmt();
      if (Known.isStep(*Node) ? !Known.Consumed.contains(Node)
                              : !isa<Expr>(Node) && In.directive(Node))
        Into.Steps.push_back(
            {Node, nullptr, nullptr, Known.Around.lookup(Node)});
    }
  }
}

} // namespace

Graph::~Graph() = default;

std::unique_ptr<Graph> Graph::of(const FunctionDecl &Function,
                                 const Program &In,
                                 const Declarations &Watched) {
  auto G = std::make_unique<Graph>();
  G->Source = buildCFG(Function);
  if (!G->Source)
    return nullptr;
  Nesting Known(Function, In, Watched);
  for (const auto &[Part, Whole] : G->Source->synthetic_stmts()) {
    const Surroundings Here = Known.Around.lookup(Whole);
    Known.Around[Part] = Here;
  }
  G->Entry = G->Source->getEntry().getBlockID();
  G->Exit = G->Source->getExit().getBlockID();
  G->Vertices.resize(G->Source->getNumBlockIDs());

  std::vector<const CFGBlock *> Blocks(G->Vertices.size());
  for (const CFGBlock *Block : *G->Source) {
    const unsigned Id = Block->getBlockID();
    Blocks[Id] = Block;
    Vertex &Made = G->Vertices[Id];
    readSteps(*Block, Known, In, Made);
    const Stmt *Branch = Block->getTerminatorStmt();
    Made.BranchRegion = Known.Around.lookup(Branch).Region;
    const bool IsTwoWay =
        Block->succ_size() == 2 &&
        isa_and_nonnull<IfStmt, ForStmt, WhileStmt, DoStmt, BinaryOperator,
                        ConditionalOperator>(Branch);
    if (IsTwoWay)
      Made.Condition = dyn_cast_or_null<Expr>(Block->getTerminatorCondition());
    if (const auto *Switch = dyn_cast_or_null<SwitchStmt>(Branch))
      Made.Selector = Switch->getCond();
    // Neither a call that ends the program nor a throw returns to the caller.
    if (Block->hasNoReturnElement() ||
        (!Block->empty() && Block->back().getAs<CFGStmt>() &&
         isa<CXXThrowExpr>(Block->back().castAs<CFGStmt>().getStmt())))
      continue;
    for (const auto [I, Next] : llvm::enumerate(Block->succs())) {
      if (!Next.getReachableBlock())
        continue;
      Made.Out.push_back(G->Edges.size());
      G->Vertices[Next->getBlockID()].In.push_back(G->Edges.size());
      G->Edges.push_back({Id, Next->getBlockID(),
                          IsTwoWay ? std::optional(I == 0) : std::nullopt});
      const auto *Label = dyn_cast_or_null<CaseStmt>(Next->getLabel());
      if (!Made.Selector || !Label || I + 1 == Block->succ_size())
        continue;
      G->Edges.back().Case = Operand{Label->getLHS()}.value(In.context());
      if (!G->Edges.back().Case || Label->getRHS())
        Made.Selector = nullptr;
    }
  }

  markBackEdges(*G);
  for (const Edge &Back : G->Edges) {
    if (!Back.IsBack)
      continue;
    Vertex &Head = G->Vertices[Back.To];
    const Stmt *Test = Blocks[Back.To]->getTerminatorStmt();
    const Stmt *Loop = Blocks[Back.From]->getLoopTarget();
    if (!Loop)
      Loop = Blocks[Back.To]->getLabel() ? Blocks[Back.To]->getLabel() : Test;
    if (isa_and_nonnull<ForStmt, WhileStmt, DoStmt>(Loop))
      Head.Loop = Loop;
    Head.IsJumpedTo |= !Head.Loop && !isa_and_nonnull<CXXForRangeStmt>(Loop);
    Head.LoopRegion = Known.Around.lookup(Loop).Region;
    if (const auto Found = Known.Loops.find(Test);
        Found != Known.Loops.end() && Loop == Test)
      Head.Counted = Found->second;
  }
  return G;
}

} // namespace rowmap::flow
