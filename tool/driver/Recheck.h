//===- Recheck.h - Analyses the fixed text before it is written -*- C++ -*-===//
//
// Each job that reads an edited file is analysed again, in memory. Fixes that
// bring an error, or leave a finding that they claim to cure, are withheld.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_RECHECK_H
#define ROWMAP_DRIVER_RECHECK_H

#include "tool/driver/Report.h"
#include "tool/project/Settings.h"

namespace rowmap::cli {

/// The jobs of a report, which can be analysed again.
class Reanalysis {
public:
  virtual ~Reanalysis() = default;

  /// The jobs \p Indices, and those that are analysed together with them.
  virtual std::vector<unsigned>
  withPeers(llvm::ArrayRef<unsigned> Indices) const = 0;
  /// Analyses the jobs \p Due over \p Files, and gives \p Take each result with
  /// the scope that it has in the report.
  virtual void
  analyzeAgain(llvm::ArrayRef<unsigned> Due, const Overlay &Files,
               llvm::function_ref<void(unsigned, Analysis)> Take) const = 0;
};

/// Withholds the fixes of \p R that fail. \p Headers has the text that rowmap.h
/// will have by then.
void recheck(Report &R, const Overlay &Headers, const Reanalysis &Project);

} // namespace rowmap::cli

#endif
