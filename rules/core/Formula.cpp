//===- Formula.cpp - Polynomials over unknown integers --------------------===//

#include "rules/core/Formula.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace rowmap {

/// No one writes a longer formula.
constexpr size_t MaxTerms = 64;

Formula::Formula(int64_t Number) : IsValid(true) { add({}, Number); }

Formula Formula::variable(unsigned Id) {
  Formula Result = 0;
  Result.add({Id}, 1);
  return Result;
}

void Formula::add(const Product &Factors, int64_t Scale) {
  int64_t &Total = Terms[Factors];
  IsValid &= !llvm::AddOverflow(Total, Scale, Total);
  if (Total == 0)
    Terms.erase(Factors);
  IsValid &= Terms.size() <= MaxTerms;
}

std::optional<int64_t> Formula::constant() const {
  if (!IsValid || Terms.size() > Terms.count({}))
    return std::nullopt;
  return Terms.empty() ? 0 : Terms.begin()->second;
}

bool Formula::mentions(llvm::function_ref<bool(unsigned)> IsWanted) const {
  return llvm::any_of(
      llvm::make_first_range(Terms),
      [&](const Product &Factors) { return llvm::any_of(Factors, IsWanted); });
}

bool Formula::mentions(unsigned Variable) const {
  return mentions([&](unsigned Id) { return Id == Variable; });
}

Formula Formula::operator+(const Formula &Other) const {
  Formula Sum = *this;
  for (const auto &[Factors, Scale] : Other.Terms)
    Sum.add(Factors, Scale);
  return Sum && Other ? Sum : Formula();
}

Formula Formula::operator*(const Formula &Other) const {
  Formula Result = 0;
  for (const auto &[Left, LeftScale] : Terms)
    for (const auto &[Right, RightScale] : Other.Terms) {
      Product Factors;
      std::ranges::merge(Left, Right, std::back_inserter(Factors));
      int64_t Scale = 0;
      Result.IsValid &= !llvm::MulOverflow(LeftScale, RightScale, Scale);
      Result.add(Factors, Scale);
    }
  return Result && *this && Other ? Result : Formula();
}

Formula Formula::with(unsigned Variable, const Formula &Value) const {
  if (!mentions(Variable))
    return *this;
  Formula Sum = 0;
  for (const auto &[Factors, Scale] : Terms) {
    Formula Next = Scale;
    for (const unsigned Id : Factors)
      Next = Next * (Id == Variable ? Value : variable(Id));
    Sum = Sum + Next;
  }
  return Sum;
}

} // namespace rowmap
