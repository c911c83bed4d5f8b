//===- Recheck.h - Analyses the fixed text before it is written -*- C++ -*-===//
//
// Each job that reads an edited file is analysed again, in memory. Fixes that
// bring an error, or leave a finding that they claim to cure, are withheld.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_RECHECK_H
#define ROWMAP_DRIVER_RECHECK_H

#include "tool/driver/ProjectAnalysis.h"

namespace rowmap::cli {

/// Withholds the fixes that fail in \p R, the report of \p Run. \p Headers has
/// the text that rowmap.h will have by then.
void recheck(Report &R, const Overlay &Headers, const ProjectAnalysis &Run);

} // namespace rowmap::cli

#endif
