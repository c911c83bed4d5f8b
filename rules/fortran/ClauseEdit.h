//===- ClauseEdit.h - Takes items from a directive, or adds -----*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_CLAUSEEDIT_H
#define ROWMAP_FORTRAN_CLAUSEEDIT_H

#include "rules/fortran/Directive.h"
#include "rules/fortran/Layout.h"

namespace rowmap::fortran {

/// The whole lines on which \p N lies, with the last one's line break. Fails if
/// they hold other code too, or no line can go beside them.
llvm::Expected<cli::Edit> linesOf(const Node &N, Sources &Read);

/// The lines of \p D without the designators \p Removed, and with the clauses
/// \p Added at the end. All else stays as it is written. Empty if no item is
/// left.
llvm::Expected<std::string> editClauses(const Directive &D,
                                        const std::set<const Node *> &Removed,
                                        llvm::ArrayRef<std::string> Added,
                                        const Layout &Style, Sources &Read);

} // namespace rowmap::fortran

#endif
