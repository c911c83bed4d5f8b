//===- NewSections.h - Sections that the user didn't write ------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_REPAIR_NEWSECTIONS_H
#define ROWMAP_FIX_DIRECTIVES_REPAIR_NEWSECTIONS_H

#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/repair/Mentions.h"
#include "rules/model/UseIndex.h"

namespace rowmap {

/// Whether the pointers in \p Table begin as null.
bool isZeroed(const Memory &Table);

/// Whether the loop around \p Store may leave slots out.
bool skipsSlots(const clang::Stmt *Store, const UseIndex &Index,
                const clang::ASTContext &Context);

/// The table as the kernel's directive can name it.
llvm::Expected<Operand> tableAtKernel(const RowUse &Use, Unit &File);

/// The section of \p Table with all its rows, as their allocation shows them at
/// each point of \p On. \p Written, if not null, gives the first dimension.
/// The rows must be host memory that is \p Wanted at all those points.
llvm::Expected<Item> wholeSection(const Directive &On, const Operand &Table,
                                  const Item *Written, Presence Wanted,
                                  Unit &File);

/// For \p Row, `a[i][0:m]` with `i` as \p Index, the section of all rows from
/// \p Lower up to \p End.
llvm::Expected<Item> sectionOfRows(const Item &Row, const clang::Decl &Index,
                                   const Operand &Lower, const Operand &End,
                                   const clang::ASTContext &Context);

/// The rewrite that puts \p Section in place of \p Named, with the same map
/// type.
llvm::Expected<Rewrite> replaceWith(llvm::Expected<Item> Section,
                                    const Mention &Named);

} // namespace rowmap

#endif
