//===- Processes.h - Analyses each job in a process of its own --*- C++ -*-===//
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

struct ProcessPool {
  /// The jobs that indices refer to.
  llvm::ArrayRef<Job> Jobs;
  /// How many run at a time; zero for one a core.
  unsigned Width = 0;
  /// The processor time that each may take; zero for no limit.
  unsigned Seconds = 0;

  /// Calls \p Work in a fork for each index in \p Due, and \p Take in this
  /// process, with the result or a failure. No other thread may be running.
  void run(llvm::StringRef Activity, llvm::ArrayRef<unsigned> Due,
           llvm::function_ref<Analysis(unsigned)> Work,
           llvm::function_ref<void(unsigned, Analysis)> Take) const;
};

} // namespace rowmap::cli

#endif
