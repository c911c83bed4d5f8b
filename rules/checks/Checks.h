//===- Checks.h - The checks, and the notes that they share -----*- C++ -*-===//
//
// A check is a function that returns the findings of one file. Module.cpp gives
// each its name, and docs/checks has a page of that name.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_CHECKS_H
#define ROWMAP_CHECKS_CHECKS_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/checks/Finding.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// Says whether a NOLINT comment silences the running check at a place, or
/// another unit reports what is there. Such findings are dropped anyway; a
/// check asks if other fixes depend on it.
using NoLintTest = llvm::function_ref<bool(clang::SourceLocation)>;

/// `a[0:n][0:m]` where `a` is a table of pointers, in one model.
std::vector<Finding> findPointerSections(Unit &File, NoLintTest IsSilenced,
                                         Model Dialect);
/// Kernels that follow a table into rows that nothing has mapped.
std::vector<Finding> findShallowMaps(Unit &File, NoLintTest IsSilenced);
/// Rows that are mapped while the device's table holds host addresses.
std::vector<Finding> findUnattachedRows(Unit &File, NoLintTest IsSilenced);
/// Results that are dropped before the copy that was to fetch them.
std::vector<Finding> findLostCopyBacks(Unit &File, NoLintTest);
/// Whether that check reports \p Lost. A `from` and then a plain release are a
/// balanced pair, and the program may mean just what they do.
bool isReported(const LostResults &Lost);
/// Values that are read on the side that lacks them.
std::vector<Finding> findStaleData(Unit &File, NoLintTest IsSilenced);
/// Sections that are too short, too long, or in pieces.
std::vector<Finding> findSectionBounds(Unit &File, NoLintTest IsSilenced);
/// Host addresses where the device's are needed, and the reverse.
std::vector<Finding> findWrongMemorySpaces(Unit &File, NoLintTest);
/// Tables of host rows that are given to a CUDA device, and device tables that
/// the host indexes.
std::vector<Finding> findCudaHostTables(Unit &File, NoLintTest);

/// Adds \p Call, which leads to the place last shown, unless it is null.
inline void noteCall(Finding &Found, const clang::Stmt *Call) {
  if (Call)
    Found.Notes.push_back({Call->getBeginLoc(), "reached through this call"});
}

/// Adds "\p Subject allocated here", or "declared", with \p Rest after it. The
/// subject includes its verb: "the rows are".
inline void noteOrigin(Finding &Found, const Memory &Block,
                       const llvm::Twine &Subject, llvm::StringRef Rest = "") {
  const char *Verb = Block.Allocation ? " allocated here" : " declared here";
  if (Block.origin().isValid())
    Found.Notes.push_back({Block.origin(), (Subject + Verb + Rest).str()});
  noteCall(Found, Block.AllocatedThrough);
}

/// Adds the calls that lead to \p When.
inline void noteCallers(Finding &Found, const ProgramPoint &When) {
  constexpr size_t Most = 4;
  const llvm::SmallVector<const clang::Stmt *> Calls = When.callers();
  for (const clang::Stmt *Call : llvm::ArrayRef(Calls).take_front(Most))
    noteCall(Found, Call);
}

} // namespace rowmap

#endif
