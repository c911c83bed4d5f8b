//===- FlowNotes.h - Notes that show the path to a fault --------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_FLOWNOTES_H
#define ROWMAP_CHECKS_FLOWNOTES_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/checks/Finding.h"

namespace rowmap {

/// Adds "\p Subject allocated here", or "declared", with \p Rest after it. The
/// subject includes its verb: "the rows are".
void noteOrigin(Finding &Found, const Memory &Block, const llvm::Twine &Subject,
                llvm::StringRef Rest = "");

/// Adds the calls that lead to \p When.
void noteCallers(Finding &Found, const ProgramPoint &When);

} // namespace rowmap

#endif
