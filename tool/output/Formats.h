//===- Formats.h - Findings for people and for other tools ------*- C++ -*-===//
//
// Diagnostics in Clang's form with a closing summary, SARIF for code scanners,
// and YAML for clang-apply-replacements.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_FORMATS_H
#define ROWMAP_OUTPUT_FORMATS_H

#include "tool/output/Proposal.h"
#include "llvm/Support/raw_ostream.h"

namespace rowmap::cli {

/// Prints the findings, as text or as SARIF. Errors, remarks and the summary
/// follow on the standard error.
void printReport(const Request &R, const Project &P, const Proposal &Made);

/// Prints \p R as SARIF 2.1.0. Files in the repository, or else in the working
/// directory, get relative addresses.
void printSarif(llvm::raw_ostream &OS, const Report &R,
                llvm::ArrayRef<Job> Jobs);

/// \p R in the form of clang-tidy's --export-fixes.
std::string toReplacementsYaml(const Report &R, llvm::StringRef MainFile);

} // namespace rowmap::cli

#endif
