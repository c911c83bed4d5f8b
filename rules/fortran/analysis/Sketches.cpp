//===- Sketches.cpp - What assignments store ------------------------------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

using timeline::Sketch;

static Sketch literal(StringRef Text) {
  std::string Digits = Text.split('_').first.str();
  replace(Digits, 'd', 'e');
  if (double Value = 0; !StringRef(Digits).getAsDouble(Value))
    return {.Is = Sketch::Number, .Value = Value};
  return {.Label = hash_value(Text)};
}

static Sketch::Kind kindOf(const Node &N) {
  switch (N.Tag) {
  case Kind::ArrayElement:
    return Sketch::Element;
  case Kind::ExprAdd:
    return Sketch::Add;
  case Kind::ExprNegate:
  case Kind::ExprSubtract:
    return Sketch::Subtract;
  case Kind::ExprMultiply:
    return Sketch::Multiply;
  case Kind::FunctionReference:
    return Sketch::Call;
  case Kind::DoConstruct:
    return Sketch::Loop;
  case Kind::CycleStmt:
  case Kind::ExitStmt:
    return N.find(Kind::Name) ? Sketch::Jump : Sketch::Break;
  case Kind::GotoStmt:
  case Kind::ReturnStmt:
    return Sketch::Jump;
  case Kind::AssignmentStmt:
    return Sketch::Assign;
  case Kind::Block:
  case Kind::IfStmt:
    return Sketch::Scope;
  default:
    return Sketch::Other;
  }
}

/// \p Own, the sketch of \p Designator, with what is known of a scalar's value.
Sketch Interpreter::withValue(Sketch Own, const Node &Designator) {
  const Symbol *Last = lastEntity(Designator);
  if (!Last || Last->Kind != Symbol::Variable || !Last->Shape.empty() ||
      Last->IsDerived || Last->isSlot() || Designator.find(Kind::ArrayElement))
    return Own;
  const Reference Read = locate(Designator);
  if (!Read.Of || Read.Rank)
    return Own;
  // One that the loops under way leave alone is as good as a constant.
  const Value Held = Read.Of->Content;
  if (isSteady(*Read.Of))
    return {.Label = hash_combine(Held.Base, Held.Offset)};
  return {.Is = Sketch::Name,
          .Label = hash_value(Designator.fullText()),
          .Version = Held.Offset ? 0 : Held.Base};
}

Sketch Interpreter::sketchName(const Node &Name, unsigned Depth,
                               unsigned Substitutions) {
  const Symbol *Entity = Name.Entity;
  if (Entity && (Entity->Kind == Symbol::Constant || Entity->IsIntrinsic ||
                 Entity->IsPure))
    return {.Label = hash_value(Entity)};
  if (const Node *Actual = Substitutions ? Actuals.lookup(Entity) : nullptr)
    return sketch(*Actual, Depth, Substitutions - 1);
  Sketch Own{.Is = Sketch::Name, .Label = hash_value(Name.Text)};
  if (!Substitutions)
    return Own;
  return withValue(std::move(Own), Name);
}

Sketch Interpreter::sketch(const Node &N, unsigned Depth,
                           unsigned Substitutions) {
  if (!Depth)
    return {.Is = Sketch::Name, .Label = hash_value(&N)};
  if (N.is(Kind::Name))
    return sketchName(N, Depth - 1, Substitutions);
  if (N.is(Kind::Expr) && N.first().is(Kind::LiteralConstant))
    return literal(N.Text);
  const Sketch::Kind Is = kindOf(N);
  if (Is == Sketch::Other && N.Children.size() == 1 && !N.is(Kind::ExprNOT))
    return sketch(N.first(), Depth, Substitutions);
  Sketch Whole{.Is = Is, .Label = size_t(N.Tag), .Source = &N};
  if (N.is(Kind::ExprNegate))
    Whole.Operands.emplace_back(Sketch::Number);
  for (const Node &Child : N.Children)
    Whole.Operands.push_back(sketch(Child, Depth - 1, Substitutions));
  if (!N.is(Kind::StructureComponent))
    return Whole;
  // A component is a name within its object.
  Sketch Own{Sketch::Name,
             {std::move(Whole.Operands.front())},
             hash_value(N.last().Text)};
  if (!Substitutions)
    return Own;
  return withValue(std::move(Own), N);
}

timeline::Store Interpreter::storeOf(const Node &Assignment) {
  if (const Node *Procedure = Calls.back().Running.Tree;
      Searched.insert(Procedure).second)
    findUndoers(sketch(*Procedure, Sketch::MaxDepth, 0), Undoers);
  return timeline::storeOf(
      sketch(Assignment, Sketch::MaxDepth, Sketch::MaxSubstitutions), Undoers);
}

} // namespace rowmap::fortran
