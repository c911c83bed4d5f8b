//===- ShallowMapCheck.h - Tables mapped without their rows -----*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_SHALLOWMAPCHECK_H
#define ROWMAP_CHECKS_DIRECTIVES_SHALLOWMAPCHECK_H

#include "rules/checks/RowmapCheck.h"

namespace rowmap {

/// Finds kernels that follow a table into rows that nothing has mapped.
///
/// See docs/checks/rowmap-shallow-map.md.
class ShallowMapCheck : public RowmapCheck {
public:
  using RowmapCheck::RowmapCheck;

private:
  std::vector<Finding> find(Unit &File) override;
};

} // namespace rowmap

#endif
