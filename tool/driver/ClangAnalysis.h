//===- ClangAnalysis.h - Analyses a C, C++ or CUDA file ---------*- C++ -*-===//
//
// Finds the OpenMP and OpenACC settings under which a file parses, whatever
// its command says, and runs the checks under them.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_CLANGANALYSIS_H
#define ROWMAP_DRIVER_CLANGANALYSIS_H

#include "tool/driver/Analysis.h"

namespace rowmap::cli {

Analysis analyzeWithClang(const Job &J, const Settings &S,
                          const Overlay &Files);

} // namespace rowmap::cli

#endif
