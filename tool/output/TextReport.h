//===- TextReport.h - Findings for people to read ---------------*- C++ -*-===//
//
// Diagnostics in Clang's form, and the closing summary.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_TEXTREPORT_H
#define ROWMAP_OUTPUT_TEXTREPORT_H

#include "tool/output/Proposal.h"

namespace rowmap::cli {

/// Prints the findings, as text or as SARIF. Errors, remarks and the summary
/// follow on the standard error.
void printReport(const Request &R, const Project &P, const Proposal &Made);

void printError(llvm::StringRef Text);

} // namespace rowmap::cli

#endif
