//===- UnattachedRowsCheck.h - Rows that no table leads to ------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_UNATTACHEDROWSCHECK_H
#define ROWMAP_CHECKS_DIRECTIVES_UNATTACHEDROWSCHECK_H

#include "rules/checks/RowmapCheck.h"

namespace rowmap {

/// Finds rows that are mapped while the device's table holds host addresses.
///
/// See docs/checks/rowmap-unattached-rows.md.
class UnattachedRowsCheck : public RowmapCheck {
public:
  using RowmapCheck::RowmapCheck;

private:
  std::vector<Finding> find(Unit &File) override;
};

} // namespace rowmap

#endif
