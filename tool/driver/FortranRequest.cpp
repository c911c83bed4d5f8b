//===- FortranRequest.cpp - What passes to and from rowmap-fortran --------===//

#include "tool/driver/FortranRequest.h"
#include "tool/support/Packing.h"
#include "tool/support/Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace rowmap::cli {

constexpr StringLiteral MessageName = "message";

bool hasFortranName(StringRef File) {
  return is_contained({".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95",
                       ".f03", ".f08", ".f18", ".cuf"},
                      sys::path::extension(File).lower());
}

Error saveText(StringRef File, StringRef Text) {
  return writeToOutput(File, [&](raw_ostream &OS) {
    OS << Text;
    return Error::success();
  });
}

template <typename T> Error send(StringRef Scratch, T Data) {
  return saveText(joinPath(Scratch, MessageName), pack(std::move(Data)));
}

template <typename T> Error receive(StringRef Scratch, T &Data) {
  std::string File = joinPath(Scratch, MessageName);
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    return createFileError(File, Buffer.getError());
  if (!unpack((*Buffer)->getBuffer(), Data))
    return createStringError(
        "rowmap and rowmap-fortran are of different builds");
  return Error::success();
}

template Error send(StringRef, FortranRequest);
template Error send(StringRef, Analysis);
template Error receive(StringRef, FortranRequest &);
template Error receive(StringRef, Analysis &);

} // namespace rowmap::cli
