//===- FortranAnalysis.h - Analyses a Fortran file --------------*- C++ -*-===//

#ifndef ROWMAP_DRIVER_FORTRANANALYSIS_H
#define ROWMAP_DRIVER_FORTRANANALYSIS_H

#include "tool/driver/Analysis.h"

namespace rowmap::cli {

/// Runs rowmap-fortran, and fails if this build has none.
Analysis analyzeWithFlang(const Job &J, const Settings &S,
                          const Overlay &Files);

} // namespace rowmap::cli

#endif
