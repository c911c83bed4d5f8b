//===- TableFixer.h - Rewrites pointer tables for any check -----*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_TABLEFIXER_H
#define ROWMAP_FIX_DIRECTIVES_TABLEFIXER_H

#include "rules/checks/Finding.h"
#include "rules/fix/directives/Request.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// The requests for one directive. Each directive may be in one Rewrite only.
struct Rewrite {
  const Directive *Target;
  std::vector<Request> Requests;
};

/// Gives \p Found the fix that makes all of \p Wanted in the configured
/// strategy, or the reason why one of them can't be made. Ask for a data region
/// before the directives in it. The fix takes in any earlier one for the same
/// directives; its FixKey is the first Target unless it does.
void fixTables(Finding &Found, llvm::ArrayRef<Rewrite> Wanted, Unit &File);

} // namespace rowmap

#endif
