//===- Delivery.h - Writes fixes in the form asked for ----------*- C++ -*-===//

#ifndef ROWMAP_OUTPUT_DELIVERY_H
#define ROWMAP_OUTPUT_DELIVERY_H

#include "tool/output/Proposal.h"

namespace rowmap::cli {

/// Fails if delivering \p Made would overwrite or edit a file that it must not.
llvm::Error checkDelivery(const Request &R, const Project &P,
                          const Proposal &Made);

/// Edits the files, or writes the copy, the patch or the YAML. A write that
/// fails is reported, and withholds its fixes from \p Made.
void deliver(const Request &R, Proposal &Made);

/// Carries out \p Plan, which is for the header at \p Path, and says what it
/// did.
llvm::Error writeHeaders(const HeaderPlan &Plan, llvm::StringRef Path);

} // namespace rowmap::cli

#endif
