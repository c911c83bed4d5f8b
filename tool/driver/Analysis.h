//===- Analysis.h - How one file is analysed --------------------*- C++ -*-===//
//
// The seam between the command and the readers of each language: a job goes
// in, plain findings come out.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_ANALYSIS_H
#define ROWMAP_DRIVER_ANALYSIS_H

#include "tool/project/Settings.h"

namespace rowmap::cli {

class Workspace;

/// Runs the checks on \p J alone, with the reader for its language. An AST
/// stays in \p In.
Analysis analyze(const Job &J, const Settings &S, const Overlay &Files,
                 Workspace &In);

/// Finds the OpenMP and OpenACC settings under which a file of C, C++ or CUDA
/// parses, whatever its command says, and runs the checks under them.
Analysis analyzeWithClang(const Job &J, const Settings &S, const Overlay &Files,
                          Workspace &In);

/// Runs rowmap-fortran, and fails if this build has none.
Analysis analyzeWithFlang(const Job &J, const Settings &S,
                          const Overlay &Files);

/// Adds to \p Into what another parse of the same file found.
void combine(Analysis &Into, Analysis From);

/// Accepts \p Built alone, since the build ignores the model that failed.
Analysis withoutModel(Analysis Built, llvm::StringRef Model,
                      const Analysis &Failed, const Job &J);

} // namespace rowmap::cli

#endif
