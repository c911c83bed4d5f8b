//===- SharedTables.h - Pairs entries and exits across files ----*- C++ -*-===//
//
// One file may enter a table, and another exit it. So each analysis exports
// facts about the tables that its file maps, and is run again with the facts
// of other files where those may change its findings.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_SHAREDTABLES_H
#define ROWMAP_DRIVER_SHAREDTABLES_H

#include "rules/core/TableFact.h"
#include <map>

namespace rowmap::cli {

/// The facts of each job, by its index.
using FactsByJob = std::map<unsigned, std::vector<TableFact>>;

/// Sets \c IsStray in each fact that needs an entry which no file has.
void markStrays(FactsByJob &Exported);

/// For each job whose findings the others' facts may change, those facts.
FactsByJob factsToImport(const FactsByJob &Exported);

/// Whether a finding on \p Other, in another file, must be fixed if one on
/// \p Asked is.
bool isOtherEnd(const TableFact &Other, const TableFact &Asked);

} // namespace rowmap::cli

#endif
