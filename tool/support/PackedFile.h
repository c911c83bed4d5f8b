//===- PackedFile.h - Passes data to another program ------------*- C++ -*-===//

#ifndef ROWMAP_SUPPORT_PACKEDFILE_H
#define ROWMAP_SUPPORT_PACKEDFILE_H

#include "rules/core/Packing.h"
#include "tool/support/WriteFile.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rowmap {

template <typename T>
llvm::Error savePacked(llvm::StringRef File, const T &Data) {
  return cli::writeFile(File, pack(Data));
}

/// Reads what savePacked() has left in \p File.
template <typename T> llvm::Expected<T> loadPacked(llvm::StringRef File) {
  auto Buffer = llvm::MemoryBuffer::getFile(File);
  if (!Buffer)
    return llvm::createFileError(File, Buffer.getError());
  if (std::optional<T> Data = unpack<T>((*Buffer)->getBuffer()))
    return std::move(*Data);
  return llvm::createStringError(
      "'" + File + "' is damaged, or was written by another build of rowmap");
}

} // namespace rowmap

#endif
