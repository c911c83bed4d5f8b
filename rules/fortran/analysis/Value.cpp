//===- Value.cpp - Symbolic integers and conditions -----------------------===//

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

Value Values::calculate(Kind Operator, ArrayRef<Value> Operands) {
  if (Operator == Kind::Other || Operands.empty())
    return fresh();
  const Value A = Operands.front(), B = Operands.back();
  const bool AreConstant = A.isConstant() && B.isConstant();
  switch (Operator) {
  case Kind::ExprParentheses:
  case Kind::ExprUnaryPlus:
    return A;
  case Kind::ExprNegate:
    return subtract({}, A);
  case Kind::ExprNOT:
    return A.negation();
  case Kind::ExprAdd:
    return add(A, B);
  case Kind::ExprSubtract:
    return subtract(A, B);
  case Kind::ExprNE:
    return calculate(Kind::ExprEQ, {A, B}).negation();
  case Kind::ExprGE:
    return calculate(Kind::ExprLT, {A, B}).negation();
  case Kind::ExprGT:
    return calculate(Kind::ExprLT, {B, A});
  case Kind::ExprLE:
    return calculate(Kind::ExprLT, {B, A}).negation();
  default:
    break;
  }
  if (Operator == Kind::ExprMultiply && AreConstant)
    return number(A.Offset * B.Offset);
  // Only an exact quotient is the same for integers and reals.
  if (Operator == Kind::ExprDivide && AreConstant && B.Offset &&
      A.Offset % B.Offset == 0)
    return number(A.Offset / B.Offset);
  if (Operator == Kind::ExprEQ && A.Base == B.Base)
    return Value::constant(A == B);
  if (Operator == Kind::ExprLT && A.Base == B.Base)
    return Value::constant(isBelow(A, B));
  return apply("operator", {Value::constant(static_cast<int>(Operator)), A, B});
}

} // namespace rowmap::fortran
