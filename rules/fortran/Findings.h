//===- Findings.h - Words and fixes for what the runs show ------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_FINDINGS_H
#define ROWMAP_FORTRAN_FINDINGS_H

#include "rules/fortran/Sources.h"
#include "rules/fortran/analysis/Runs.h"

namespace rowmap::fortran {

/// Adds to \p Result one finding for each dropped item and copy back, and a gap
/// for each place where the analysis gave up.
void addLosses(const Runs &Found, Sources &Read, cli::Analysis &Result);

/// Adds one finding for each item whose components a kernel lacks.
void addShallowMaps(llvm::ArrayRef<History> Runs, Sources &Read,
                    cli::Analysis &Result);

/// Adds the findings of stale data and of wrong bounds.
void addDataFaults(const Runs &Found, Sources &Read, cli::Analysis &Result);

/// The bytes of \p N, or none if its ends lie in different files.
cli::Span spanOf(const Node &N, Sources &Read);

/// \p Text, pointing at \p N.
cli::Message messageAt(const Node &N, const llvm::Twine &Text, Sources &Read);

/// Says that the edits of \p Owner fix \p F too.
void shareFix(cli::Diagnostic &F, const cli::Diagnostic &Owner);

} // namespace rowmap::fortran

#endif
