//===- SharedTables.h - Pairs the entries and exits of all files -*- C++ -*-===//
//
// Each analysis reports what its file does with tables. This says which of
// those facts another file must hear, to judge its own end of the same table.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_SHAREDTABLES_H
#define ROWMAP_DRIVER_SHAREDTABLES_H

#include "rules/core/TableFact.h"
#include <map>

namespace rowmap::cli {

/// The facts of each job, by its index.
using FactsByJob = std::map<unsigned, std::vector<TableFact>>;

/// Sets \c IsStray, which takes the facts of all files to tell.
void markStrays(FactsByJob &Reported);

/// For each job whose findings the others' facts may change, those facts.
FactsByJob factsToHear(const FactsByJob &Reported);

/// Whether \p Other, which its own file doesn't pair, must be rewritten if
/// \p Asked is.
bool isPartner(const TableFact &Other, const TableFact &Asked);

} // namespace rowmap::cli

#endif
