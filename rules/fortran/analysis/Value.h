//===- Value.h - Symbolic integers and conditions ---------------*- C++ -*-===//
//
// Enough symbolic arithmetic to tell that `t(1:n)` and `t(n+1:)` lie apart, or
// that two directives test the same condition.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_VALUE_H
#define ROWMAP_FORTRAN_ANALYSIS_VALUE_H

#include "rules/fortran/Syntax.h"
#include <compare>
#include <map>

namespace rowmap::fortran {

/// An unknown plus a constant. For a condition, an offset of 1 negates it.
struct Value {
  /// The unknown's number; 0 for none.
  unsigned Base = 0;
  int64_t Offset = 0;

  static Value constant(int64_t Number) { return {0, Number}; }
  bool isConstant() const { return Base == 0; }
  Value negation() const { return {Base, Offset == 0}; }
  auto operator<=>(const Value &) const = default;
};

/// Whether \p A is surely less than \p B.
inline bool isBelow(Value A, Value B) {
  return A.Base == B.Base && A.Offset < B.Offset;
}

inline bool isAtMost(Value A, Value B) { return A == B || isBelow(A, B); }

/// Makes the unknowns, by value numbering.
class Values {
public:
  /// A value that equals no other.
  Value fresh() { return {++Count}; }
  /// The same value whenever the operation and the operands are the same.
  Value apply(llvm::StringRef Operation, std::vector<Value> Operands = {});
  /// A constant, or an unknown if sums and products of it could overflow.
  Value number(int64_t Number);

  Value add(Value A, Value B);
  Value subtract(Value A, Value B);
  /// Applies an operator such as Kind::ExprAdd. Kind::Other gives a fresh
  /// value.
  Value calculate(Kind Operator, llvm::ArrayRef<Value> Operands);

private:
  unsigned Count = 0;
  std::map<std::pair<llvm::StringRef, std::vector<Value>>, Value> Applied;
};

} // namespace rowmap::fortran

#endif
