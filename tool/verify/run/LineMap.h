//===- LineMap.h - From rewritten lines to the user's -----------*- C++ -*-===//
//
// The user never sees the rewritten copy, so a message about it must name the
// line of the user's own file.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_RUN_LINEMAP_H
#define ROWMAP_VERIFY_RUN_LINEMAP_H

#include "tool/verify/run/Process.h"

namespace rowmap::verify {

/// The number of the old line for each line of the new text, in order.
using LineMap = std::vector<uint64_t>;
/// For each edited file, by the absolute path of its original.
using LineMaps = std::map<std::string, LineMap>;

/// A line that the fix added goes to the directive that it stands before, or
/// else to the line that it follows.
llvm::Expected<LineMap> mapLines(const std::string &OldFile,
                                 const std::string &NewFile);

/// Renumbers each FILE:LINE in \p Message that names an edited file, be it by
/// its whole path or by a relative one.
std::string withUsersLines(llvm::StringRef Message, const LineMaps &Edited);

} // namespace rowmap::verify

#endif
