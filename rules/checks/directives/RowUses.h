//===- RowUses.h - What kernels do with the rows of tables ------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_ROWUSES_H
#define ROWMAP_CHECKS_DIRECTIVES_ROWUSES_H

#include "rules/fix/directives/repair/Mentions.h"

namespace rowmap {

/// The uses of host rows, through a table, for which \p IsWanted holds.
std::vector<RowUse>
findRowUses(const DataFlow &Flow,
            llvm::function_ref<bool(const Access &)> IsWanted);

} // namespace rowmap

#endif
