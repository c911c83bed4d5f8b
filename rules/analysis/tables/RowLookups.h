//===- RowLookups.h - Whether the runtime must know each row ----*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_ROWLOOKUPS_H
#define ROWMAP_ANALYSIS_TABLES_ROWLOOKUPS_H

#include "rules/model/Program.h"

namespace rowmap {

/// False only if all that runs under \p D can be seen, and none of it has a way
/// to the device copy of a row of \p Table but through a table.
bool rowsMayBeNamed(const Directive &D, const clang::Expr &Table,
                    const Program &In);

} // namespace rowmap

#endif
