//===- Planner.h - Decides how a directive is rewritten ---------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_PLANNER_H
#define ROWMAP_FIX_DIRECTIVES_PLANNER_H

#include "rules/analysis/tables/FileFacts.h"
#include "rules/fix/directives/emit/Plan.h"

namespace rowmap {

/// The most dimensions of a section, and the most directives around one.
constexpr unsigned MaxDimensions = 8, MaxNesting = 32;

/// The plan that meets \p Requests on \p D, or a Refusal.
llvm::Expected<Plan> makePlan(const Directive &D,
                              llvm::ArrayRef<Request> Requests, Strategy Chosen,
                              FileFacts &File);

} // namespace rowmap

#endif
