//===- Polynomial.h - Formulas with their products multiplied out -*- C++ -*-=//
//
// So that `(n + 2) * m` can be compared with `m * (n + 1) + m`.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_DOMAIN_POLYNOMIAL_H
#define ROWMAP_ANALYSIS_FLOW_DOMAIN_POLYNOMIAL_H

#include "rules/analysis/flow/domain/Terms.h"
#include <map>

namespace rowmap::flow {

/// The sorted Ids of some unknowns.
using Product = llvm::SmallVector<unsigned, 4>;
/// Each product with its coefficient, which isn't 0.
using Polynomial = std::map<Product, int64_t>;

/// What a `sizeof` stands for.
enum class Sizes { Count, AreOne };

/// The product of \p Factors; nothing if one is unknown, or it is too large.
std::optional<Polynomial> multiplyOut(llvm::ArrayRef<const Term *> Factors,
                                      Sizes Rule = Sizes::Count);

/// `A - B`; nothing if either is unknown, or it is too large.
std::optional<Polynomial> difference(const Term *A, const Term *B);

} // namespace rowmap::flow

#endif
