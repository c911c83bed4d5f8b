//===- Cuda.h - Flags for code that uses CUDA or HIP ------------*- C++ -*-===//
//
// A toolkit's headers are used where there is one that Clang can read, and the
// fallback declarations otherwise. Only the host side of a file is parsed,
// which still has the bodies of its kernels.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_CUDA_H
#define ROWMAP_PROJECT_CUDA_H

#include "rules/core/Job.h"

namespace rowmap::cli {

/// Whether \p J, with the translated flags \p Args, is in the language CUDA or
/// HIP.
bool isCuda(const Job &J, llvm::ArrayRef<std::string> Args);

/// \p Args, the translated flags of \p J, with what CUDA or HIP needs around
/// them. `-nogpuinc` among them rules a toolkit out, and `--cuda-path` or
/// `--rocm-path` names one.
std::vector<std::string> withCudaFlags(const Job &J,
                                       llvm::ArrayRef<std::string> Args,
                                       llvm::StringRef FallbackDir);

/// For a CUDA or HIP file that gets the fallback declarations, a line that says
/// how to name a toolkit. Else nothing.
llvm::StringRef toolkitAdvice(const Job &J, llvm::ArrayRef<std::string> Args);

/// \p Text with each `<< <...>> >(`, which nvcc takes and formatters write, as
/// Clang needs it. Every other character keeps its offset.
std::string withJoinedChevrons(llvm::StringRef Text);

} // namespace rowmap::cli

#endif
