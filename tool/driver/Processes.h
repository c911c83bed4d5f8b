//===- Processes.h - Analyses jobs in processes of their own ----*- C++ -*-===//
//
// Some input crashes a parser, or keeps it busy without end. That must cost the
// one file, and not the run.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_PROCESSES_H
#define ROWMAP_DRIVER_PROCESSES_H

#include "rules/core/Job.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace rowmap::cli {

/// Jobs that are analysed together, by index.
using Batch = std::vector<unsigned>;

struct ProcessPool {
  /// The jobs that indices refer to.
  llvm::ArrayRef<Job> Jobs;
  /// How many run at a time; zero for one a core.
  unsigned Width = 0;
  /// The processor time that each job may take; zero for no limit.
  unsigned Seconds = 0;

  /// Calls \p Work in a fork for each batch in \p Due, and \p Take in this
  /// process, with the result or the failure of each job. If a batch's process
  /// dies, the jobs that are not to blame run again. No other thread may be
  /// running.
  void run(llvm::StringRef Activity, llvm::ArrayRef<Batch> Due,
           llvm::function_ref<std::vector<Analysis>(const Batch &)> Work,
           llvm::function_ref<void(unsigned, Analysis)> Take) const;

  /// For \p Work: gives what it does next a whole allowance of time.
  void restartClock() const;
};

} // namespace rowmap::cli

#endif
