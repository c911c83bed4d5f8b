//===- OpenedFiles.h - The files that a command opens -----------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_OPENEDFILES_H
#define ROWMAP_VERIFY_RUN_OPENEDFILES_H

#include "tool/verify/run/Process.h"
#include <set>

namespace rowmap::verify {

/// The library that lists them; see guard/FileLog.cpp.
constexpr char FileLogProbe[] = "librowmap-file-log.so";

enum class Access { Read, Write };

/// Has \p C list in the file \p Log what it opens in the way \p How.
/// \p Probes is the folder with the library.
llvm::Error logOpenedFiles(Command &C, Access How, const std::string &Probes,
                           const std::string &Log);

/// The real paths of the files in \p Log.
std::set<std::string> readOpenedFiles(const std::string &Log);

} // namespace rowmap::verify

#endif
