//===- Formula.h - Polynomials over unknown integers ------------*- C++ -*-===//
//
// So that `(n + 2) * m` can be compared with `m * (n + 1) + m`.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_FORMULA_H
#define ROWMAP_CORE_FORMULA_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <optional>

namespace rowmap {

/// A sum of products of variables, which are a front end's own numbers. Like a
/// NaN, an invalid formula makes any result invalid.
class Formula {
public:
  /// Some variables, sorted.
  using Product = llvm::SmallVector<unsigned, 4>;

  Formula() = default;
  Formula(int64_t Number);
  static Formula variable(unsigned Id);

  explicit operator bool() const { return IsValid; }
  /// Each product with its coefficient, which isn't 0.
  const std::map<Product, int64_t> &terms() const { return Terms; }
  std::optional<int64_t> constant() const;
  bool mentions(llvm::function_ref<bool(unsigned)> IsWanted) const;
  bool mentions(unsigned Variable) const;

  Formula operator+(const Formula &Other) const;
  Formula operator-(const Formula &Other) const { return *this + Other * -1; }
  Formula operator*(const Formula &Other) const;
  /// With \p Value in place of \p Variable.
  Formula with(unsigned Variable, const Formula &Value) const;

  bool operator==(const Formula &) const = default;

private:
  void add(const Product &Factors, int64_t Scale);

  std::map<Product, int64_t> Terms;
  bool IsValid = false;
};

/// Whether both are valid, and equal.
inline bool areEqual(const Formula &A, const Formula &B) { return A && A == B; }

} // namespace rowmap

#endif
