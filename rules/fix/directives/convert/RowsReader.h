//===- RowsReader.h - Reads the loops of `rows` back ------------*- C++ -*-===//
//
// The reader looks ahead for the names and the bounds of a table, and then
// checks that the code is what an emitter prints for those.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_CONVERT_ROWSREADER_H
#define ROWMAP_FIX_DIRECTIVES_CONVERT_ROWSREADER_H

#include "rules/fix/directives/convert/CodeCursor.h"
#include "rules/fix/directives/emit/Plan.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// What the loops of an earlier fix do, in the terms of the `table` strategy.
struct RowsBlock {
  Plan AsTable;
  /// For a standalone directive with other items, what the fix left of it.
  std::string Directive;
  /// For a data region, the loops after its statement, with their `#ifdef`.
  clang::CharSourceRange ExitRange;
};

/// Reads the block that \p Use is in. Gives nothing unless the block is, token
/// for token, what some release of rowmap writes.
std::optional<RowsBlock> readRowsBlock(const RewrittenUse &Use, Unit &File);

/// The names that the loops of rowmap 0.1 share.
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
