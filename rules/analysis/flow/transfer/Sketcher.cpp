//===- Sketcher.cpp - What the assignments of C and C++ store -------------===//

#include "rules/analysis/flow/transfer/Sketcher.h"
#include "rules/model/Program.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap::flow {

using timeline::Sketch;

static Sketch number(double Value) {
  return {.Is = Sketch::Number, .Value = Value};
}

static Sketch name(const NamedDecl &Named) {
  return {.Is = Sketch::Name,
          .Label = llvm::hash_value(Named.getNameAsString())};
}

static Sketch apply(BinaryOperatorKind Op, std::vector<Sketch> Operands) {
  return {Op == BO_Add   ? Sketch::Add
          : Op == BO_Sub ? Sketch::Subtract
          : Op == BO_Mul ? Sketch::Multiply
                         : Sketch::Other,
          std::move(Operands), Op};
}

static Sketch assignment(const void *Source, std::vector<Sketch> Sides) {
  return {.Is = Sketch::Assign, .Operands = std::move(Sides), .Source = Source};
}

/// `a += b` as `a = a + b`.
static Sketch update(const Expr &Source, BinaryOperatorKind Op,
                     std::vector<Sketch> Sides) {
  Sides.back() = apply(Op, Sides);
  return assignment(&Source, std::move(Sides));
}

static Sketch unary(const UnaryOperator &Node, Sketch Operand) {
  if (Node.isIncrementDecrementOp())
    return update(Node, Node.isIncrementOp() ? BO_Add : BO_Sub,
                  {std::move(Operand), number(1)});
  if (Node.getOpcode() == UO_Minus)
    return apply(BO_Sub, {number(0), std::move(Operand)});
  if (Node.getOpcode() == UO_Deref)
    return {Sketch::Element, {std::move(Operand), number(0)}};
  return {Sketch::Other, {std::move(Operand)}, Node.getOpcode()};
}

static Sketch binary(const BinaryOperator &Node, std::vector<Sketch> Sides) {
  if (Node.isCompoundAssignmentOp())
    return update(Node,
                  BinaryOperator::getOpForCompoundAssignment(Node.getOpcode()),
                  std::move(Sides));
  // The division of integers is an operation of its own.
  if (Node.getOpcode() == BO_Div && Node.getType()->isIntegerType())
    return {Sketch::Other, std::move(Sides), hash_value(StringRef("div"))};
  return Node.isAssignmentOp() ? assignment(&Node, std::move(Sides))
                               : apply(Node.getOpcode(), std::move(Sides));
}

static Sketch leaf(const Expr &Node) {
  if (const auto *Whole = dyn_cast<IntegerLiteral>(&Node))
    return number(Whole->getValue().roundToDouble());
  if (const auto *Real = dyn_cast<FloatingLiteral>(&Node))
    return number(Real->getValueAsApproximateDouble());
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Node.printPretty(Out, nullptr, LangOptions());
  return {.Label = llvm::hash_value(Text)};
}

static Sketch::Kind kindOf(const Stmt &Node) {
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(Node))
    return Sketch::Loop;
  if (isa<BreakStmt, ContinueStmt>(Node))
    return Sketch::Break;
  if (isa<GotoStmt, ReturnStmt>(Node))
    return Sketch::Jump;
  return isa<CompoundStmt>(Node) ? Sketch::Scope : Sketch::Other;
}

bool Sketcher::mayChange(const VarDecl &Variable) {
  if (!Changing) {
    Changing.emplace();
    for (const FunctionDecl *Function : Link.functions())
      walk(Function->getBody(), [&](const Stmt &Node, const Stmt *Parent) {
        const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
        const auto *Cast = dyn_cast_or_null<CastExpr>(Parent);
        if (Ref && !Ref->getType().isConstQualified() &&
            !(Cast && Cast->getCastKind() == CK_LValueToRValue))
          Changing->insert(Link.canonical(*Ref->getDecl()));
      });
  }
  return Changing->contains(Link.canonical(Variable));
}

/// Whether \p Function depends on its arguments alone, as `sin` does.
static bool isMathematical(const FunctionDecl &Function) {
  const unsigned Id = Function.getBuiltinID();
  const Builtin::Context &Builtins = Function.getASTContext().BuiltinInfo;
  return Id && (Builtins.isConst(Id) ||
                Builtins.isConstWithoutErrnoAndExceptions(Id));
}

Sketcher::Sources Sketcher::sourcesOf(const FunctionDecl &Function) {
  if (isMathematical(Function))
    return Sources(std::in_place);
  // A recursive call finds this entry still empty.
  if (const auto [Known, IsNew] = Read.try_emplace(&Function); !IsNew)
    return Known->second;
  const FunctionDecl *Defined = Link.definition(&Function);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (!Defined || (Method && Method->isVirtual()))
    return std::nullopt;
  llvm::SmallSetVector<const ValueDecl *, 4> All;
  bool IsKnown = true;
  walk(Defined->getBody(), [&](const Stmt &Node, const Stmt *) {
    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    IsKnown &= !isa<ArraySubscriptExpr>(Node) &&
               !(Unary && Unary->getOpcode() == UO_Deref);
    const ValueDecl *Named = nullptr;
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      Named = Ref->getDecl();
    else if (const auto *Member = dyn_cast<MemberExpr>(&Node))
      Named = Member->getMemberDecl();
    if (!Named || !IsKnown)
      return;
    if (const auto *Callee = dyn_cast<FunctionDecl>(Named)) {
      const Sources More = sourcesOf(*Callee);
      IsKnown = More.has_value();
      if (More)
        All.insert_range(*More);
    } else if (const auto *Variable = dyn_cast<VarDecl>(Named);
               !Variable || Variable->hasGlobalStorage() ||
               Variable->getDeclContext() != Defined) {
      All.insert(Named);
    }
  });
  return Read[&Function] = IsKnown ? Sources(All.takeVector()) : std::nullopt;
}

/// A function has the version of a variable that nothing changes, and what it
/// reads as its operands.
Sketch Sketcher::withVersion(Sketch Name, const ValueDecl &Named) {
  if (const auto *Function = dyn_cast<FunctionDecl>(&Named)) {
    const Sources All = sourcesOf(*Function);
    if (!All)
      return Name;
    for (const ValueDecl *Source : *All)
      Name.Operands.push_back(withVersion(name(*Source), *Source));
  }
  unsigned &Version = Versions[Link.canonical(Named)];
  if (!Version)
    Version = ++LastVersion;
  Name.Version = Version;
  return Name;
}

void Sketcher::change(const ValueDecl &Named) {
  const auto Old = Versions.find(Link.canonical(Named));
  if (Old == Versions.end())
    return;
  Line.Expiries[Old->second] = Line.Events.size();
  Versions.erase(Old);
}

Sketch Sketcher::sketchName(const ValueDecl &Named, Room Left) {
  if (const auto *Constant = dyn_cast<EnumConstantDecl>(&Named))
    return number(Constant->getInitVal().signedRoundToDouble());
  Sketch Own = withVersion(name(Named), Named);
  const auto *Variable = dyn_cast<VarDecl>(&Named);
  if (!Variable || !Left.Substitutions)
    return Own;
  // An integer that changes is mostly a counter, or a size from the input.
  if (mayChange(*Variable)) {
    Own.IsReassigned =
        Variable->getType().getNonReferenceType()->isFloatingType();
    return Own;
  }
  const Expr *Given = Arguments.lookup(Variable);
  const bool IsNumber = Variable->getType()->isArithmeticType();
  if (!isa<ParmVarDecl>(Variable) && IsNumber)
    Given = Variable->getAnyInitializer();
  if (!Given)
    return Own;
  Sketch Value = sketch(*Given, {Left.Depth, Left.Substitutions - 1});
  if (!IsNumber)
    return Value;
  Sketch Copy{.Is = Sketch::Copy, .Version = Own.Version};
  Copy.Operands.push_back(std::move(Value));
  return Copy;
}

Sketch Sketcher::sketchExpr(const Expr &Node, Room Left) {
  if (isa<CXXThrowExpr>(Node))
    return {Sketch::Jump};
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
    return sketchName(*Ref->getDecl(), Left);
  std::vector<Sketch> Operands;
  for (const Stmt *Child : children(Node))
    Operands.push_back(sketch(*Child, Left));
  if (Operands.empty())
    return leaf(Node);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return unary(*Unary, std::move(Operands.front()));
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return binary(*Binary, std::move(Operands));
  if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    return withVersion({Sketch::Name, std::move(Operands),
                        name(*Member->getMemberDecl()).Label},
                       *Member->getMemberDecl());
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(&Node);
  const bool IsAccessor =
      Call && Call->isGLValue() &&
      llvm::is_contained({OO_Subscript, OO_Call}, Call->getOperator());
  if (IsAccessor)
    Operands.erase(Operands.begin());
  if (IsAccessor || isa<ArraySubscriptExpr>(Node))
    return {Sketch::Element, std::move(Operands)};
  return {isa<CallExpr>(Node) ? Sketch::Call : Sketch::Other,
          std::move(Operands), Node.getStmtClass()};
}

Sketch Sketcher::sketch(const Stmt &Node, Room Left) {
  if (!Left.Depth)
    return {.Is = Sketch::Name, .Label = llvm::hash_value(&Node)};
  --Left.Depth;
  if (const auto *Value = dyn_cast<Expr>(&Node))
    return sketchExpr(*Value->IgnoreParenCasts(), Left);
  Sketch Whole{kindOf(Node)};
  if (const auto *Locals = dyn_cast<DeclStmt>(&Node)) {
    for (const Decl *Next : Locals->decls())
      if (const auto *Local = dyn_cast<VarDecl>(Next);
          Local && Local->hasInit())
        Whole.Operands.push_back(
            assignment(Local, {name(*Local), sketch(*Local->getInit(), Left)}));
    return Whole;
  }
  for (const Stmt *Child : children(Node)) {
    // A branch or a body may not run, with braces or without.
    Sketch &Around = Whole.Is == Sketch::Scope
                         ? Whole
                         : Whole.Operands.emplace_back(Sketch::Scope);
    Around.Operands.push_back(sketch(*Child, Left));
  }
  return Whole;
}

timeline::Store Sketcher::storeOf(const Expr &Assignment,
                                  const FunctionDecl &Function) {
  if (Searched.insert(&Function).second)
    findUndoers(sketch(*Function.getBody(), {}), Undoers);
  Sketch Own = sketch(Assignment, {.Substitutions = Sketch::MaxSubstitutions});
  return Own.Is == Sketch::Assign ? timeline::storeOf(std::move(Own), Undoers)
                                  : timeline::Store();
}

} // namespace rowmap::flow
