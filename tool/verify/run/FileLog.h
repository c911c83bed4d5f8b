//===- FileLog.h - Watches and undoes what a run does to files --*- C++ -*-===//
//
// A program runs among the user's files. They must stay as they were, and each
// program must start from the same ones. guard/FileLog.cpp has the format.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_RUN_FILELOG_H
#define ROWMAP_VERIFY_RUN_FILELOG_H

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

/// Has \p C, which preloads the file log, save what it changes outside the
/// folder \p Spared. Returns the journal, a new temporary folder.
llvm::Expected<std::string> keepJournal(Command &C, const std::string &Spared);

/// Puts all back, and removes \p Journal. On failure the journal stays.
llvm::Error undoChanges(const std::string &Journal);

} // namespace rowmap::verify

#endif
