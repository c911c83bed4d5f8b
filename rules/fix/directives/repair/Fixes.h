//===- Fixes.h - Fixes for what the data-flow analysis finds ----*- C++ -*-===//
//
// A function that gives rewrites says what the directives should name instead,
// or refuses. fixTables() then makes the edits.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_REPAIR_FIXES_H
#define ROWMAP_FIX_DIRECTIVES_REPAIR_FIXES_H

#include "rules/core/timeline/Faults.h"
#include "rules/edit/ClauseEdits.h"
#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/repair/Mentions.h"
#include "clang/AST/ExprOpenMP.h"

namespace rowmap {

/// Maps the rows of \p Use, which nothing maps.
llvm::Expected<std::vector<Rewrite>> mapMissingRows(const RowUse &Use,
                                                    Unit &File);

/// Makes the device's table lead to the rows of \p Use, which are mapped.
llvm::Expected<std::vector<Rewrite>> attachRows(const RowUse &Use, Unit &File);

/// Makes each `a[0][0:n * m]` a map of the table with its rows.
llvm::Expected<std::vector<Rewrite>>
replaceSlabs(const RowUse &Use, llvm::ArrayRef<Mention> Slabs, Unit &File);

/// Makes \p Row, `a[i][0:m]` under \p Iterators, one section of the table.
llvm::Expected<Rewrite> replaceIterator(const Mention &Row,
                                        const clang::OMPIteratorExpr &Iterators,
                                        const clang::ASTContext &Context);

/// The list item of \p Site, or the first argument of its call.
const clang::Expr &subjectOf(const FlowSite &Site);

/// Adds updates for \p Group, which are all the losses at one drop.
llvm::Expected<Fix> fetchInTime(llvm::ArrayRef<const LostResults *> Group,
                                Unit &File);

/// Makes \p Change to the item of \p Site. A macro of rowmap.h gets a rewrite
/// with edits alone, and no target. \p Axes are those of its event.
llvm::Expected<Rewrite> amendItem(const FlowSite &Site,
                                  const timeline::Amendment &Change,
                                  size_t Axes, Unit &File);

/// Adds the update that \p Found lacks.
llvm::Expected<Fix> addUpdate(const timeline::Fault &Found, Unit &File);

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
