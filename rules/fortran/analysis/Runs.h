//===- Runs.h - Runs the interpreter over a file ----------------*- C++ -*-===//
//
// Interpreter.h says how the analysis works.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_RUNS_H
#define ROWMAP_FORTRAN_ANALYSIS_RUNS_H

#include "rules/fortran/analysis/Chronicle.h"
#include "rules/fortran/analysis/History.h"
#include "rules/fortran/analysis/Losses.h"

namespace rowmap::fortran {

struct Runs {
  /// One loss may come several times, from different callers.
  std::vector<Loss> Losses;
  /// One for each procedure that no other run has entered.
  std::vector<History> Histories;
  std::deque<Chronicle> Chronicles;
  /// The statements and conditions at which the analysis gave up.
  std::set<const Node *> GaveUpAt;
};

/// Analyses each procedure in \p Units, which are children of \p Program.
Runs interpret(const Node &Program, const std::vector<const Node *> &Units);

} // namespace rowmap::fortran

#endif
