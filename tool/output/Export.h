//===- Export.h - Findings for other tools ----------------------*- C++ -*-===//
//
// SARIF for code scanners, and YAML for clang-apply-replacements.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_EXPORT_H
#define ROWMAP_OUTPUT_EXPORT_H

#include "tool/driver/Report.h"
#include "llvm/Support/raw_ostream.h"

namespace rowmap::cli {

/// Prints \p R as SARIF 2.1.0. Files in the repository, or else in the working
/// directory, get relative addresses.
void printSarif(llvm::raw_ostream &OS, const Report &R,
                llvm::ArrayRef<Job> Jobs);

/// \p R in the form of clang-tidy's --export-fixes.
std::string toReplacementsYaml(const Report &R, llvm::StringRef MainFile);

} // namespace rowmap::cli

#endif
