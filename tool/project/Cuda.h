//===- Cuda.h - Flags for code that uses CUDA -------------------*- C++ -*-===//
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

/// Whether \p J, with the translated flags \p Args, is in the CUDA language.
bool isCuda(const Job &J, llvm::ArrayRef<std::string> Args);

/// \p Args, the translated flags of \p J, with what CUDA needs around them.
/// `-nocudainc` among them rules a toolkit out, and `--cuda-path` names one.
std::vector<std::string> withCudaFlags(const Job &J,
                                       llvm::ArrayRef<std::string> Args,
                                       llvm::StringRef FallbackDir);

/// Whether \p J is a CUDA file that gets the fallback declarations.
bool lacksToolkit(const Job &J, llvm::ArrayRef<std::string> Args);

/// \p Text with each `<< <...>> >(`, which nvcc takes and formatters write, as
/// Clang needs it. Every other character keeps its offset.
std::string withJoinedChevrons(llvm::StringRef Text);

} // namespace rowmap::cli

#endif
