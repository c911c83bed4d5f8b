//===- TextReport.h - Findings for people to read ---------------*- C++ -*-===//
//
// Diagnostics in Clang's form, and the closing summary.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_TEXTREPORT_H
#define ROWMAP_OUTPUT_TEXTREPORT_H

#include "tool/driver/Report.h"
#include "llvm/Support/raw_ostream.h"

namespace rowmap::cli {

/// Prints each finding with its source line and notes. A file that has an
/// entry in \p Names is shown by that name.
void printFindings(llvm::raw_ostream &OS, const Report &R,
                   const std::map<std::string, std::string> &Names);

/// Prints how many findings there are, how many have a fix, and why the others
/// have none. \p Outcome says what became of the fixes, as in "fixed".
void printSummary(llvm::raw_ostream &OS, const Report &R,
                  llvm::ArrayRef<Job> Jobs, llvm::StringRef Outcome);

} // namespace rowmap::cli

#endif
