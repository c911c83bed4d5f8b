//===- Followers.h - Faults that show only in the fixed text ----*- C++ -*-===//
//
// Once a fix has mapped a table's rows, it may turn out that they are never
// copied back. Such a finding joins the report, and its edits join those of the
// fix.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_FOLLOWERS_H
#define ROWMAP_DRIVER_FOLLOWERS_H

#include "tool/driver/Report.h"

namespace rowmap::cli {

/// Those of \p After, which are in the fixed text, that \p R should have too.
std::vector<Diagnostic> findFollowers(const Report &R,
                                      llvm::ArrayRef<Diagnostic> After);

/// Adds \p Followers to \p R, with their places in the original text.
void addFollowers(Report &R, std::vector<Diagnostic> Followers);

} // namespace rowmap::cli

#endif
