//===- Mailbox.h - Passes data to another program in a file -----*- C++ -*-===//

#ifndef ROWMAP_SUPPORT_MAILBOX_H
#define ROWMAP_SUPPORT_MAILBOX_H

#include "rules/core/Paths.h"
#include "tool/support/Packing.h"
#include "tool/support/WriteFile.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rowmap::cli {

/// Leaves \p Data in the directory \p Scratch, in place of what was sent
/// before.
template <typename T> llvm::Error send(llvm::StringRef Scratch, T Data) {
  return writeFile(joinPath(Scratch, "message"), pack(std::move(Data)));
}

/// Reads what was last sent to \p Scratch.
template <typename T> llvm::Error receive(llvm::StringRef Scratch, T &Data) {
  std::string File = joinPath(Scratch, "message");
  auto Buffer = llvm::MemoryBuffer::getFile(File);
  if (!Buffer)
    return llvm::createFileError(File, Buffer.getError());
  if (!unpack((*Buffer)->getBuffer(), Data))
    return llvm::createStringError(
        "rowmap and rowmap-fortran are of different builds");
  return llvm::Error::success();
}

} // namespace rowmap::cli

#endif
