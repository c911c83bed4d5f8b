//===- Gpu.h - Whether this machine has a GPU -------------------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_GPU_H
#define ROWMAP_VERIFY_RUN_GPU_H

#include <optional>
#include <string>

namespace rowmap::verify {

/// The name of the first GPU that a driver here offers.
std::optional<std::string> findGpu();

} // namespace rowmap::verify

#endif
