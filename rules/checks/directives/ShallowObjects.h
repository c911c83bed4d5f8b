//===- ShallowObjects.h - Objects mapped without their targets --*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_SHALLOWOBJECTS_H
#define ROWMAP_CHECKS_DIRECTIVES_SHALLOWOBJECTS_H

#include "rules/analysis/objects/Gaps.h"
#include "rules/checks/directives/Repairs.h"

namespace rowmap {

/// The finding for \p Open, with its rewrites or the reason for none.
Repair repairGap(const Gap &Open, Unit &File);

/// The virtual calls that kernels make on objects of the host's.
std::vector<Repair> findVirtualCalls(const DataFlow &Flow);

} // namespace rowmap

#endif
