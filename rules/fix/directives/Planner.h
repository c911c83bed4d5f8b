//===- Planner.h - Decides how a directive is rewritten ---------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_PLANNER_H
#define ROWMAP_FIX_DIRECTIVES_PLANNER_H

#include "rules/analysis/tables/FileFacts.h"
#include "rules/fix/directives/emit/Plan.h"

namespace rowmap {

/// The most dimensions of a section, and the most directives around one.
constexpr unsigned MaxDimensions = 8, MaxNesting = 32;

/// Whether a declaration may go anywhere among the children of \p Parent. It
/// can't be the body of a statement, follow one in C89, or be jumped over in
/// C++.
bool allowsDeclarations(const clang::Stmt *Parent, const Language &Written);

/// The plan that meets \p Requests on \p D, or a Refusal. \p HasNewHeader says
/// that rowmap.h is today's.
llvm::Expected<Plan> makePlan(const Directive &D,
                              llvm::ArrayRef<Request> Requests, Strategy Chosen,
                              bool HasNewHeader, FileFacts &File);

} // namespace rowmap

#endif
