//===- CudaNames.h - CUDA's names, and HIP's for them -----------*- C++ -*-===//
//
// HIP is CUDA under other names. rowmap's own tables, messages and fixes use
// CUDA's, and are translated here on their way in and out.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_CUDANAMES_H
#define ROWMAP_CORE_CUDANAMES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace rowmap {

/// \p Text with HIP's words in place of CUDA's. It must hold no text of the
/// user's, whose names may have "cuda" in them.
std::string inHipWords(llvm::StringRef Text);

/// CUDA's name for the routine \p Name of HIP. Any other name stays.
std::string cudaNameOf(llvm::StringRef Name);

/// \p Name without what the headers add to it for a default stream per thread,
/// and for versions.
llvm::StringRef withoutVariant(llvm::StringRef Name);

} // namespace rowmap

#endif
