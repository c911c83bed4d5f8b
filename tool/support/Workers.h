//===- Workers.h - Runs jobs side by side -----------------------*- C++ -*-===//
//
// A thread pool with a progress line, which shows only on a terminal.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_SUPPORT_WORKERS_H
#define ROWMAP_SUPPORT_WORKERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace rowmap::cli {

/// A line such as "[3/80] analysing", for as long as this lives.
class Progress {
public:
  Progress(llvm::StringRef Activity, unsigned Count);
  Progress(const Progress &) = delete;
  ~Progress();
  void advance(unsigned Steps = 1);

private:
  llvm::StringRef Activity;
  unsigned Count, Done = 0;
  bool IsShown;
};

/// Calls \p Work with each number below \p Count, on up to \p Threads threads
/// (zero: one a core). The progress line calls the work \p Activity.
/// The threads have ended when it returns.
void runInParallel(llvm::StringRef Activity, unsigned Count, unsigned Threads,
                   llvm::function_ref<void(unsigned)> Work);

} // namespace rowmap::cli

#endif
