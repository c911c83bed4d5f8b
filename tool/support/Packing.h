//===- Packing.h - Data as bytes, for another process -----------*- C++ -*-===//
//
// Strings pass byte for byte, whatever their encoding.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_SUPPORT_PACKING_H
#define ROWMAP_SUPPORT_PACKING_H

#include "llvm/ADT/StringRef.h"

namespace rowmap::cli {

/// \p T is FortranRequest or Analysis.
template <typename T> std::string pack(T Data);

/// Returns whether \p Bytes are the whole of what pack() made.
template <typename T> bool unpack(llvm::StringRef Bytes, T &Data);

} // namespace rowmap::cli

#endif
