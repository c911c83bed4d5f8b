//===- Recheck.h - Analyses the fixed text before it is written -*- C++ -*-===//
//
// Each job that reads an edited file is analysed again, in memory. Fixes that
// bring an error, or leave a finding that they claim to cure, are withheld.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_RECHECK_H
#define ROWMAP_DRIVER_RECHECK_H

#include "tool/driver/Processes.h"
#include "tool/driver/Report.h"
#include "tool/project/Settings.h"

namespace rowmap::cli {

/// Analyses the job with the given index over the given text.
using Reanalyze = llvm::function_ref<Analysis(unsigned, const Overlay &)>;

/// Withholds the fixes of \p R that fail. \p Headers has the text that rowmap.h
/// will have by then.
void recheck(Report &R, const Overlay &Headers, const ProcessPool &Pool,
             Reanalyze Analyze);

} // namespace rowmap::cli

#endif
