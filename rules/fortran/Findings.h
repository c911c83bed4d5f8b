//===- Findings.h - Words and fixes for lost results ------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_FINDINGS_H
#define ROWMAP_FORTRAN_FINDINGS_H

#include "rules/fortran/Sources.h"
#include "rules/fortran/analysis/Losses.h"

namespace rowmap::fortran {

/// Adds to \p Result one finding for each dropped item and copy back, and a gap
/// for each place where the analysis gave up.
void addFindings(const LossReport &Found, Sources &Read, cli::Analysis &Result);

} // namespace rowmap::fortran

#endif
