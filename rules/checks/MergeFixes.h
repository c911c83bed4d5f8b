//===- MergeFixes.h - Gives each edit one owner -----------------*- C++ -*-===//
//
// clang-tidy misorders two insertions at one place and drops fixes that
// overlap, so the findings of a file are made independent before it sees them.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_MERGEFIXES_H
#define ROWMAP_CHECKS_MERGEFIXES_H

#include "rules/checks/Finding.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// Keeps the first of the findings with one location and message, with its fix
/// only if the others have the same.
std::vector<Finding> withoutRepeats(std::vector<Finding> Findings);

/// The indices of \p Findings, by location.
std::vector<size_t> sourceOrder(llvm::ArrayRef<Finding> Findings,
                                const clang::SourceManager &Sources);

/// Joins the fixes that share a key or touch, and turns their includes into
/// edits. The first finding in \p Order gets a joined fix, and the first fix an
/// include; in an editor, each gets all that it needs. A fix that contradicts
/// an earlier one is dropped, with a note.
void mergeFixes(std::vector<Finding> &Findings, llvm::ArrayRef<size_t> Order,
                Unit &File);

} // namespace rowmap

#endif
