//===- Polynomial.h - Formulas with their products multiplied out -*- C++ -*-=//

#ifndef ROWMAP_ANALYSIS_FLOW_DOMAIN_POLYNOMIAL_H
#define ROWMAP_ANALYSIS_FLOW_DOMAIN_POLYNOMIAL_H

#include "rules/analysis/flow/domain/Terms.h"
#include "rules/core/Formula.h"

namespace rowmap::flow {

/// What a `sizeof` stands for.
enum class Sizes { Count, AreOne };

/// \p T, with what \p Other gives for each part that is no sum, no product and
/// no constant.
Formula multiplyOut(const Term *T,
                    llvm::function_ref<Formula(const Term &)> Other,
                    Sizes Rule = Sizes::Count);

/// The product of \p Factors, in which each such part is a variable.
Formula multiplyOut(llvm::ArrayRef<const Term *> Factors,
                    Sizes Rule = Sizes::Count);

} // namespace rowmap::flow

#endif
