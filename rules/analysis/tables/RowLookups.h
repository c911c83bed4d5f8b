//===- RowLookups.h - What may run while a table is mapped ------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_ROWLOOKUPS_H
#define ROWMAP_ANALYSIS_TABLES_ROWLOOKUPS_H

#include "rules/model/Program.h"

namespace rowmap {

/// False only if all that runs under \p D can be seen, and none of it has a way
/// to the device copy of a row of \p Table but through a table.
bool rowsMayBeNamed(const Directive &D, const clang::Expr &Table,
                    const Program &In);

/// Whether an `exit data` of any table may run in the construct \p D: it has
/// one, or its host code calls a function that isn't a system library's.
bool mayExitInside(const Directive &D, const Program &In);

} // namespace rowmap

#endif
