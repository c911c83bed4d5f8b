//===- CudaHostTableCheck.h - Pointer tables in CUDA ------------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_CUDA_CUDAHOSTTABLECHECK_H
#define ROWMAP_CHECKS_CUDA_CUDAHOSTTABLECHECK_H

#include "rules/checks/RowmapCheck.h"
#include "rules/checks/cuda/Finder.h"

namespace rowmap {

/// Finds a table of host rows that is given to a CUDA device, and a device
/// table that the host indexes.
///
/// See docs/checks/rowmap-cuda-host-table.md.
class CudaHostTableCheck : public RowmapCheck {
public:
  using RowmapCheck::RowmapCheck;

private:
  std::vector<Finding> find(Unit &File) override {
    return cuda::findHostTables(File);
  }
};

} // namespace rowmap

#endif
