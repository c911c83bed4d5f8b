//===- FirstRelease.h - The loops that rowmap 0.1 wrote ---------*- C++ -*-===//
//
// `rows` was that release's default, so many sources have them. They map the
// rows only with the first reference to the table, and copy the rows' device
// addresses into it with the runtime's routines.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_CONVERT_FIRSTRELEASE_H
#define ROWMAP_FIX_DIRECTIVES_CONVERT_FIRSTRELEASE_H

#include "rules/fix/directives/convert/CodeCursor.h"
#include "rules/fix/directives/emit/Plan.h"

namespace rowmap {

/// The names that those loops share.
struct FirstReleaseNames {
  /// The variables with the numbers of the device and of the host.
  std::string Device, Host;
  /// The variables that say whether a table's pointer is on the device.
  std::vector<std::string> Attached;
};

/// Moves \p At past the loops that enter or exit \p Table, if they are as the
/// first release wrote them.
bool acceptFirstReleaseLoops(CodeCursor &At, const Plan &P,
                             const TablePlan &Table, bool AtExit,
                             const FirstReleaseNames &Names);

} // namespace rowmap

#endif
