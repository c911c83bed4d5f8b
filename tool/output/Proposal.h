//===- Proposal.h - The fixes that a run may deliver ------------*- C++ -*-===//
//
// Has the driver analyse a project, decides where rowmap.h goes, and withholds
// the fixes that don't fit the form of output or that fail a second analysis.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_PROPOSAL_H
#define ROWMAP_OUTPUT_PROPOSAL_H

#include "tool/driver/Report.h"
#include "tool/output/HeaderPlan.h"
#include "tool/output/Request.h"

namespace rowmap::cli {

struct Proposal {
  Report Found;
  /// The jobs that the report's indices refer to.
  std::vector<Job> Jobs;
  /// Where rowmap.h is or will be, and what the fixes or --write-header need
  /// done about it.
  std::string HeaderPath;
  HeaderPlan Header;
  /// Whether a file couldn't be analysed or written.
  bool HadTrouble = false;

  /// The edited files whose fixes call the header.
  std::set<std::string> headerUsers() const;
  /// Refuses all fixes in \p Files, for one reason.
  void withhold(const std::set<std::string> &Files, const Refusal &Why);
};

/// Analyses \p P. It writes no file.
llvm::Expected<Proposal> propose(const Request &R, const Project &P);

} // namespace rowmap::cli

#endif
