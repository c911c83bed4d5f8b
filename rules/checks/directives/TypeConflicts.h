//===- TypeConflicts.h - Two map types for one item -------------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_TYPECONFLICTS_H
#define ROWMAP_CHECKS_DIRECTIVES_TYPECONFLICTS_H

#include "rules/checks/Finding.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// The items that an OpenMP directive names twice, with types in an order in
/// which Clang doesn't copy them back.
std::vector<Finding> findTypeConflicts(Unit &File);

} // namespace rowmap

#endif
