//===- Polynomial.cpp - Formulas with their products multiplied out -------===//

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

} // namespace rowmap::flow
