//===- RowRepairs.h - From rows that a kernel can't reach to rewrites -*- C++
//-*-===//
//
// Each function says what the directives should name instead, or refuses.
// fixTables() then makes the edits.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_REPAIR_ROWREPAIRS_H
#define ROWMAP_FIX_DIRECTIVES_REPAIR_ROWREPAIRS_H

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

} // namespace rowmap

#endif
