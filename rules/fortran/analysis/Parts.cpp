//===- Parts.cpp - Subscripts and sections in the timeline's words --------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// Whether an implied or a concurrent loop in \p N has the counter \p Name.
static bool counts(const Node &N, StringRef Name) {
  return any_of(N.findAll({Kind::ConcurrentControl, Kind::LoopBounds}),
                [&](const Node *Loop) {
                  const Node *Counter = Loop->child(Kind::Name);
                  return Counter && Counter->Text == Name;
                });
}

bool Interpreter::isSteady(const Block &Scalar) const {
  return !LoopStart ||
         std::max(Scalar.ChangedAt, Scalar.Root->CreatedAt) <= LoopStart;
}

Formula Interpreter::formulaOfScalar(const Node &Designator) {
  const Reference Read = locate(Designator);
  const Symbol *Last = lastEntity(Designator);
  // Those loops are not iterated, so their counters look fixed.
  if (!Read.Of || !Read.isWhole() || Read.Rank || !Last ||
      !Last->Shape.empty() ||
      (Statement->child(Kind::ActionStmt) && counts(*Statement, Last->Name)) ||
      any_of(Constructs, [&](const Node *N) {
        return N->first().find(Kind::ConcurrentHeader) &&
               counts(N->first(), Last->Name);
      }))
    return {};
  if (const auto Known = Now.Formulas.find(Read.Of);
      Known != Now.Formulas.end())
    return Known->second;
  if (!isSteady(*Read.Of))
    return {};
  const Value Held = Read.Of->Content;
  return Held.Base ? Formula::variable(Held.Base) + Held.Offset : Held.Offset;
}

Formula Interpreter::formulaOfCall(const Node &Call) {
  const Symbol *Callee = calleeOf(Call).Entity;
  const std::vector<Argument> Given = argumentsOf(Call, nullptr);
  if (!Callee || !Callee->IsIntrinsic || Given.empty() || Given.size() > 2 ||
      !Given[0].Variable ||
      !is_contained({"size", "lbound", "ubound"}, Callee->Name))
    return {};
  const Dimensions All = dimensionsOf(locate(*Given[0].Variable));
  const int64_t Which = Given.size() == 2 ? Given[1].Tree->Value.value_or(0)
                        : All.size() == 1 ? 1
                                          : 0;
  if (Which < 1 || size_t(Which) > All.size() ||
      (Given.size() == 2 && Given[1].Keyword == "kind"))
    return {};
  const auto &[Lower, Extent] = All[Which - 1];
  return Callee->Name == "size"     ? Extent
         : Callee->Name == "lbound" ? Lower
                                    : Lower + Extent - 1;
}

Formula Interpreter::formulaOf(const Node &N) {
  if (!N.is(Kind::Expr))
    return {};
  if (N.Value)
    return *N.Value;
  const Node &Inner = N.first();
  const auto Left = [&] { return formulaOf(Inner.first()); };
  const auto Right = [&] { return formulaOf(Inner.last()); };
  switch (Inner.Tag) {
  case Kind::Designator:
    return formulaOfScalar(Inner);
  case Kind::FunctionReference:
    return formulaOfCall(Inner.first());
  case Kind::ExprParentheses:
  case Kind::ExprUnaryPlus:
    return Left();
  case Kind::ExprNegate:
    return Left() * -1;
  case Kind::ExprAdd:
    return Left() + Right();
  case Kind::ExprSubtract:
    return Left() - Right();
  case Kind::ExprMultiply:
    return Left() * Right();
  case Kind::ExprDivide:
    if (const auto A = Left().constant(), B = Right().constant(); A && B > 0)
      return *A / *B;
    return {};
  default:
    return {};
  }
}

unsigned Interpreter::numberOf(Storage &Root) {
  const auto [Entry, IsNew] = Numbers.try_emplace(&Root, Arrays.size() + 1);
  if (!IsNew)
    return Entry->second;
  Dimensions &Shape = Arrays.emplace_back();
  if (!Root.Variable)
    return Entry->second;
  for (const auto &[Lower, Upper] : Root.Variable->Shape)
    Shape.push_back(
        {Lower ? Formula(*Lower) : Formula(),
         Lower && Upper ? Formula(*Upper - *Lower + 1) : Formula()});
  return Entry->second;
}

void Interpreter::noteShape(const Node &Request, const Reference &New) {
  Dimensions Shape;
  for (const Node *Bounds : Request.findAll(Kind::AllocateShapeSpec)) {
    const Formula Lower =
        Bounds->Children.size() == 2 ? formulaOf(Bounds->first()) : 1;
    Shape.push_back({Lower, formulaOf(Bounds->last()) - Lower + 1});
    Log.Line.Space.addSize(Shape.back().Extent);
  }
  Arrays[numberOf(*New.Of->Root) - 1] = std::move(Shape);
}

void Interpreter::noteReshaping(const Node &Variable, const Node &Source) {
  const Reference Array = isSlot(Variable) ? locate(Variable) : Reference();
  if (!Array.Of || !Array.Rank || lastEntity(Variable)->IsPointer)
    return;
  const Dimensions Own = dimensionsOf(Array);
  const bool KeepsShape =
      !Source.find(Kind::FunctionReference) && !Source.Text.contains('[') &&
      !Source.Text.contains("(/") &&
      all_of(Source.findAll(Kind::Designator), [&](const Node *Operand) {
        const Reference Other = locate(*Operand);
        return !Other.Rank || dimensionsOf(Other) == Own;
      });
  if (!KeepsShape)
    for (Dimension &Next : Arrays[numberOf(*Array.Of->Root) - 1])
      Next = {areEqual(Next.Lower, 1) ? Next.Lower : Formula(), {}};
}

Interpreter::Dimensions Interpreter::dimensionsOf(const Reference &Array) {
  if (!Array.Of || !Array.IsArray || Array.Of->Parent)
    return {};
  Dimensions Shape = Arrays[numberOf(*Array.Of->Root) - 1];
  Shape.resize(Array.Rank);
  if (!Array.View)
    return Shape;
  for (auto [Own, Declared] : zip(Shape, Array.View->Shape)) {
    Own.Lower = Declared.Lower ? Formula(*Declared.Lower) : Formula();
    // An explicit shape may be smaller than the array.
    if (!Array.View->IsAssumedShape &&
        !(Declared.Upper &&
          areEqual(Own.Lower + Own.Extent - 1, *Declared.Upper)))
      Own.Extent = {};
  }
  return Shape;
}

std::pair<Reference, timeline::Part>
Interpreter::partOf(const Node &Designator) {
  const Node &Inner = Designator.unwrap();
  const bool HasSubscripts = Inner.is(Kind::ArrayElement);
  const Reference Array = locate(HasSubscripts ? Inner.first() : Inner);
  const Dimensions Shape = dimensionsOf(Array);
  const bool MayBeShorter = Array.View && !Array.View->IsAssumedShape;
  timeline::Part Named{.IsExact = !Shape.empty()};
  if (HasSubscripts && Inner.Children.size() != Shape.size() + 1)
    return {Array, {.IsExact = false}};
  for (const auto [I, Bounds] : enumerate(Shape)) {
    const auto &[Lower, Extent] = Bounds;
    timeline::Axis &Own = Named.Axes.emplace_back(0, Extent, Extent);
    const Node *Subscript = HasSubscripts ? &Inner.Children[I + 1] : nullptr;
    const Node *Range =
        Subscript ? Subscript->child(Kind::SubscriptTriplet) : nullptr;
    const auto IsGiven = [&](size_t Which) {
      return Range && !Range->Children[Which].is(Kind::Absent);
    };
    if (Subscript && !Range) {
      std::tie(Own.First, Own.Length) =
          std::pair(formulaOf(Subscript->first()) - Lower, Formula(1));
      continue;
    }
    if (IsGiven(0))
      Own.First = formulaOf(Range->first()) - Lower;
    Own.Length =
        (IsGiven(1) ? formulaOf(Range->Children[1]) - Lower + 1 : Extent) -
        Own.First;
    Own.IsAll = !IsGiven(0) && !IsGiven(1) && !Extent && !MayBeShorter;
    if (IsGiven(2) && Range->last().Value != 1)
      Own.First = {};
  }
  return {Array, std::move(Named)};
}

} // namespace rowmap::fortran
