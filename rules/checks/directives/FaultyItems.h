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

std::vector<ItemGroup> findFaultyItems(Model Dialect, const TableFacts &Known,
                                       FileFacts &File);

} // namespace rowmap

#endif
