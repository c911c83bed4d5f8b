//===- Value.cpp - Integers and conditions, known or not ------------------===//

#include "rules/fortran/analysis/Value.h"

using namespace llvm;

namespace rowmap::fortran {

Value Values::apply(StringRef Operation, std::vector<Value> Operands) {
  auto [Entry, IsNew] = Applied.try_emplace({Operation, std::move(Operands)});
  if (IsNew)
    Entry->second = fresh();
  return Entry->second;
}

Value Values::number(int64_t Number) {
  constexpr int64_t Limit = int64_t{1} << 31;
  Value Exact = Value::constant(Number);
  return -Limit < Number && Number < Limit ? Exact : apply("large", {Exact});
}

Value Values::add(Value A, Value B) {
  Value Sum = number(A.Offset + B.Offset);
  if (!Sum.isConstant())
    return fresh();
  Sum.Base = A.Base && B.Base ? apply("+", {{A.Base}, {B.Base}}).Base
                              : A.Base + B.Base;
  return Sum;
}

Value Values::subtract(Value A, Value B) {
  if (A.Base == B.Base)
    return number(A.Offset - B.Offset);
  return add(B.Base ? apply("-", {{A.Base}, {B.Base}}) : Value{A.Base},
             number(A.Offset - B.Offset));
}

Value Values::binary(StringRef Kind, Value A, Value B) {
  bool AreConstant = A.isConstant() && B.isConstant();
  if (Kind == "Expr::Add")
    return add(A, B);
  if (Kind == "Expr::Subtract")
    return subtract(A, B);
  if (Kind == "Expr::Multiply" && AreConstant)
    return number(A.Offset * B.Offset);
  // Only an exact quotient is the same for integers and reals.
  if (Kind == "Expr::Divide" && AreConstant && B.Offset &&
      A.Offset % B.Offset == 0)
    return number(A.Offset / B.Offset);
  if (Kind == "Expr::EQ" && A.Base == B.Base)
    return Value::constant(A == B);
  if (Kind == "Expr::LT" && A.Base == B.Base)
    return Value::constant(isBelow(A, B));
  if (Kind == "Expr::NE")
    return binary("Expr::EQ", A, B).negation();
  if (Kind == "Expr::GE")
    return binary("Expr::LT", A, B).negation();
  if (Kind == "Expr::GT")
    return binary("Expr::LT", B, A);
  if (Kind == "Expr::LE")
    return binary("Expr::LT", B, A).negation();
  return apply(Kind, {A, B});
}

Value Values::calculate(StringRef Kind, const std::vector<Value> &Operands) {
  if (Operands.empty())
    return fresh();
  if (Operands.size() == 2)
    return binary(Kind, Operands[0], Operands[1]);
  if (Kind == "Expr::Parentheses" || Kind == "Expr::UnaryPlus")
    return Operands.front();
  if (Kind == "Expr::Negate")
    return subtract({}, Operands.front());
  return Kind == "Expr::NOT" ? Operands.front().negation() : fresh();
}

} // namespace rowmap::fortran
