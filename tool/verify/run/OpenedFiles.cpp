//===- OpenedFiles.cpp - The files that a command opens -------------------===//

#include "tool/verify/run/OpenedFiles.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap::verify {

Error logOpenedFiles(Command &C, Access How, const std::string &Probes,
                     const std::string &Log) {
  if (Error E = C.preload(Probes, FileLogProbe))
    return E;
  C.Environment[How == Access::Read ? "ROWMAP_READ_LOG" : "ROWMAP_WRITE_LOG"] =
      Log;
  return writeText(Log, "");
}

std::set<std::string> readOpenedFiles(const std::string &Log) {
  std::set<std::string> Files;
  std::string Text = textOrEmpty(Log);
  for (StringRef Record : split(Text, '\0'))
    if (!Record.empty())
      Files.emplace(Record);
  return Files;
}

} // namespace rowmap::verify
