//===- Finder.h - The rules for CUDA and cuBLAS -----------------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_CUDA_FINDER_H
#define ROWMAP_CHECKS_CUDA_FINDER_H

#include "rules/analysis/cuda/CudaEvents.h"
#include "rules/checks/FlowNotes.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// The findings of rowmap-cuda-host-table.
std::vector<Finding> findCudaHostTables(Unit &File);

/// Those of them that have no fix: rows that a kernel reaches through a struct
/// or a symbol, in vectors, or not at all. The blocks \p Known have a finding.
std::vector<Finding> findStrandedRows(const CudaEvents &Events,
                                      const llvm::DenseSet<unsigned> &Known);

/// Those of rowmap-wrong-memory-space that concern a call to CUDA or cuBLAS.
std::vector<Finding> findCudaSpaceFaults(Unit &File);

/// The one CudaEvents of \p File; null if the file can't make a CUDA call.
const CudaEvents *cudaEvents(Unit &File);

} // namespace rowmap

#endif
