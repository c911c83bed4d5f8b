//===- EarlierOutput.h - Faults in rowmap's own output ----------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_EARLIEROUTPUT_H
#define ROWMAP_CHECKS_DIRECTIVES_EARLIEROUTPUT_H

#include "rules/checks/Finding.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// The earlier fixes in \p Dialect that their other end doesn't fit, or that a
/// later edit has made wrong.
std::vector<Finding> findFaultsInEarlierOutput(Model Dialect, Unit &File);

} // namespace rowmap

#endif
