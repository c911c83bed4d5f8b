//===- Diff.h - Edits as a unified diff -------------------------*- C++ -*-===//
//
// The edits say where the changes are, so no search for them is needed, and
// the time is linear. The output suits `git apply` and `patch -p1`.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_DIFF_H
#define ROWMAP_OUTPUT_DIFF_H

#include "rules/core/Diagnostic.h"
#include "llvm/Support/raw_ostream.h"

namespace rowmap::cli {

/// Prints \p Edits of \p Text, which are in order, as a patch for \p Name.
void printDiff(llvm::raw_ostream &OS, llvm::StringRef Name,
               llvm::StringRef Text, const std::vector<Edit> &Edits);

/// Prints a patch that creates the file \p Name.
void printNewFile(llvm::raw_ostream &OS, llvm::StringRef Name,
                  llvm::StringRef Text);

/// The directory that a patch for \p Files starts from: the working directory
/// if it holds them all, else their repository or their common directory.
std::string patchRoot(const std::vector<std::string> &Files);

} // namespace rowmap::cli

#endif
