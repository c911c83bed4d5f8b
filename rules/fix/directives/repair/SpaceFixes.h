//===- SpaceFixes.h - Fixes for addresses of the wrong side -----*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_REPAIR_SPACEFIXES_H
#define ROWMAP_FIX_DIRECTIVES_REPAIR_SPACEFIXES_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/edit/ClauseEdits.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// The name of the library routine that allocated \p Block, or empty.
llvm::StringRef allocatorOf(const Memory &Block);

/// Makes \p Kernel use the device copy of \p Listed, a host address that a
/// clause such as `is_device_ptr` hands to it as it is.
llvm::Expected<ItemChange> useMappedCopy(const Directive &Kernel,
                                         const DataItem &Listed, Unit &File);

/// Turns the `free` of \p Pointer at \p When into the routine that goes with
/// the allocation.
llvm::Expected<Fix> useOwnRelease(const ProgramPoint &When,
                                  const clang::Expr &Pointer, Unit &File);

} // namespace rowmap

#endif
