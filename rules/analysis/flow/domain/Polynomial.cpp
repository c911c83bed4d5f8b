//===- Polynomial.cpp - Multiplies formulas out, and compares them --------===//

#include "rules/analysis/flow/domain/Polynomial.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;

namespace rowmap::flow {

/// Adds `Scale * Factors * T` to \p Sum. Returns false if that is too large.
static bool expand(const Term *T, int64_t Scale, Product Factors, Sizes Rule,
                   Polynomial &Sum) {
  constexpr size_t MaxProducts = 64;
  if (T->isName())
    return expand(T->Left, Scale, std::move(Factors), Rule, Sum);
  if (T->isOperator(BO_Add) || T->isOperator(BO_Sub))
    return expand(T->Left, Scale, Factors, Rule, Sum) &&
           !llvm::MulOverflow<int64_t>(Scale, T->Datum == BO_Add ? 1 : -1,
                                       Scale) &&
           expand(T->Right, Scale, Factors, Rule, Sum);
  if (T->isOperator(BO_Mul)) {
    Polynomial Left;
    return expand(T->Left, Scale, std::move(Factors), Rule, Left) &&
           llvm::all_of(Left, [&](const auto &Part) {
             return expand(T->Right, Part.second, Part.first, Rule, Sum);
           });
  }
  if (!T->Constant)
    Factors.insert(llvm::lower_bound(Factors, T->Plain->Id), T->Plain->Id);
  const bool IsOne = T->Kind == TermKind::Size && Rule == Sizes::AreOne;
  int64_t &Total = Sum[Factors];
  if (llvm::MulOverflow(Scale, IsOne ? 1 : T->Constant.value_or(1), Scale) ||
      llvm::AddOverflow(Total, Scale, Total))
    return false;
  if (Total == 0)
    Sum.erase(Factors);
  return Sum.size() <= MaxProducts;
}

std::optional<Polynomial> multiplyOut(ArrayRef<const Term *> Factors,
                                      Sizes Rule) {
  Polynomial Result = {{Product(), 1}};
  for (const Term *Factor : Factors) {
    if (!Factor)
      return std::nullopt;
    for (const auto &[Unknowns, Scale] : std::exchange(Result, {}))
      if (!expand(Factor, Scale, Unknowns, Rule, Result))
        return std::nullopt;
  }
  return Result;
}

std::optional<Polynomial> difference(const Term *A, const Term *B) {
  Polynomial Sum;
  if (A && B && expand(A->Plain, 1, {}, Sizes::Count, Sum) &&
      expand(B->Plain, -1, {}, Sizes::Count, Sum))
    return Sum;
  return std::nullopt;
}

static bool contains(const Term *T, const Term *Index) {
  return T && (T->HasCounter || T->HasRow) &&
         (same(T, Index) ||
          (T->Kind != TermKind::Counter &&
           (contains(T->Left, Index) || contains(T->Right, Index))));
}

bool isAtMost(const Term *A, const Term *B) {
  const std::optional<Polynomial> Room = difference(B, A);
  if (!Room)
    return false;
  int64_t Least = 0;
  for (const auto &[Factors, Scale] : *Room)
    if ((Scale < 0 && !Factors.empty()) ||
        llvm::AddOverflow(Least, Scale, Least))
      return false;
  return Least >= 0;
}

bool areEqual(const Term *A, const Term *B) {
  if (same(A, B))
    return true;
  const std::optional<Polynomial> Rest = difference(A, B);
  return Rest && Rest->empty();
}

const Term *Terms::slope(const Term *T, const Term *Index) {
  if (!contains(T, Index))
    return nullptr;
  if (same(T, Index))
    return number(1);
  if (T->isName())
    return slope(T->Left, Index);
  const bool InLeft = contains(T->Left, Index);
  if (T->Kind != TermKind::Binary || InLeft == contains(T->Right, Index))
    return nullptr;
  const Term *Inner = slope(InLeft ? T->Left : T->Right, Index);
  if (T->Datum == BO_Mul)
    return InLeft ? binary(BO_Mul, Inner, T->Right)
                  : binary(BO_Mul, T->Left, Inner);
  return T->Datum == BO_Add || (T->Datum == BO_Sub && InLeft) ? Inner : nullptr;
}

const Term *Terms::extreme(const Term *T, bool Greatest) {
  if (!T || (!T->HasCounter && !T->HasRow))
    return T;
  if (T->isName())
    return extreme(T->Left, Greatest);
  if (T->Kind == TermKind::Row)
    return Greatest ? nullptr : number(0);
  if (T->Kind == TermKind::Counter)
    return Greatest ? binary(BO_Sub, extreme(T->Right, true), number(1))
                    : extreme(T->Left, false);
  const bool Subtracts = T->isOperator(BO_Sub);
  const bool Grows =
      T->isOperator(BO_Add) ||
      (T->isOperator(BO_Mul) && T->Left->Constant.value_or(0) >= 0 &&
       T->Right->Constant.value_or(0) >= 0);
  if (!Subtracts && !Grows)
    return nullptr;
  return binary(BinaryOperatorKind(T->Datum), extreme(T->Left, Greatest),
                extreme(T->Right, Greatest != Subtracts));
}

} // namespace rowmap::flow
