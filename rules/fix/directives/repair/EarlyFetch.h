//===- EarlyFetch.h - The update that saves lost results --------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_REPAIR_EARLYFETCH_H
#define ROWMAP_FIX_DIRECTIVES_REPAIR_EARLYFETCH_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/edit/Fix.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// The list item of \p Site, or the first argument of its call.
const clang::Expr &subjectOf(const FlowSite &Site);

/// Adds updates for \p Group, which are all the losses at one drop.
llvm::Expected<Fix> fetchInTime(llvm::ArrayRef<const LostResults *> Group,
                                Unit &File);

} // namespace rowmap

#endif
