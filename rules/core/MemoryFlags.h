//===- MemoryFlags.h - Flags that share the host's memory -------*- C++ -*-===//

#ifndef ROWMAP_CORE_MEMORYFLAGS_H
#define ROWMAP_CORE_MEMORYFLAGS_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <optional>

namespace rowmap::cli {

/// Whether \p Flag lets the device use the host's heap unless another flag has
/// a say. NVIDIA's compilers need that for the standard's parallel algorithms.
inline bool impliesSharedMemory(llvm::StringRef Flag) {
  return Flag == "-stdpar" ||
         (Flag.starts_with("-stdpar=") && Flag.contains("gpu"));
}

/// Whether \p Flag lets the device use the host's heap, or takes that back;
/// nothing if it has no say. The last flag that has a say decides.
inline std::optional<bool> sharesMemory(llvm::StringRef Flag) {
  if (Flag == "-fopenmp-force-usm" || Flag == "-foffload-memory=unified")
    return true;
  if (!Flag.consume_front("-gpu=") && !Flag.consume_front("-ta="))
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> Parts;
  llvm::SplitString(Flag, Parts, ",:");
  // `unified,nomanaged` only changes how the shared memory is allocated.
  if (llvm::is_contained(Parts, "unified"))
    return true;
  for (llvm::StringRef Part : llvm::reverse(Parts))
    if (llvm::is_contained({"managed", "nomanaged", "separate"}, Part))
      return Part == "managed";
  return std::nullopt;
}

} // namespace rowmap::cli

#endif
