//===- LostCopyBackCheck.h - Results that are dropped -----------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_LOSTCOPYBACKCHECK_H
#define ROWMAP_CHECKS_DIRECTIVES_LOSTCOPYBACKCHECK_H

#include "rules/checks/RowmapCheck.h"

namespace rowmap {

/// Finds results that are dropped before the copy that was to fetch them.
///
/// See docs/checks/rowmap-lost-copy-back.md.
class LostCopyBackCheck : public RowmapCheck {
public:
  using RowmapCheck::RowmapCheck;

private:
  std::vector<Finding> find(Unit &File) override;
};

} // namespace rowmap

#endif
