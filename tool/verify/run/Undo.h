//===- Undo.h - Takes back what a run did to files --------------*- C++ -*-===//
//
// A program runs among the user's files. They must stay as they were, and each
// program must start from the same ones. guard/Journal.h describes the record.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_RUN_UNDO_H
#define ROWMAP_VERIFY_RUN_UNDO_H

#include "tool/verify/run/Process.h"

namespace rowmap::verify {

/// Has \p C, which preloads the file log, save what it changes outside the
/// folder \p Spared. Returns the journal, a new temporary folder.
llvm::Expected<std::string> keepJournal(Command &C, const std::string &Spared);

/// Puts all back, and removes \p Journal. On failure the journal stays.
llvm::Error undoChanges(const std::string &Journal);

} // namespace rowmap::verify

#endif
