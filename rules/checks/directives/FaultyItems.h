//===- FaultyItems.h - The items that must change together ------*- C++ -*-===//
//
// Once an entry is rewritten, so must be every exit and update of its table,
// even one that names only the table or the bare pointer.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_FAULTYITEMS_H
#define ROWMAP_CHECKS_DIRECTIVES_FAULTYITEMS_H

#include "rules/analysis/tables/FileFacts.h"
#include "rules/analysis/tables/TableFacts.h"
#include "rules/fix/directives/Request.h"

namespace rowmap {

struct FaultyItem {
  const Directive *On;
  Request Wanted;
  /// For an item that is wrong only because an entry names its rows, that
  /// entry. Its location is invalid if it is in another file.
  std::optional<LocatedFact> Entry;
};

/// Items of which all or none are to be rewritten, in the order of
/// Program::directives().
using ItemGroup = std::vector<FaultyItem>;

/// The sections in \p Dialect that cross a table, and the items that must
/// change with them. Each group has an item that is no update of a single row.
std::vector<ItemGroup> findFaultyItems(Model Dialect, Unit &File);

} // namespace rowmap

#endif
