//===- WriteFile.h - Writes a file whole, or not at all ---------*- C++ -*-===//
//
// The text goes into a temporary file beside the target, which then takes the
// target's place, with its mode and owner. A link is followed, and stays.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_SUPPORT_WRITEFILE_H
#define ROWMAP_SUPPORT_WRITEFILE_H

#include "llvm/Support/Error.h"

namespace rowmap::cli {

/// Creates or replaces \p Path. "-" is the standard output; a device or a pipe
/// is written to as it is.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Text);

/// Writes into \p Path itself, so that a failure may leave part of the text.
llvm::Error overwriteFile(llvm::StringRef Path, llvm::StringRef Text);

/// Flushes \p Stream, and takes from it the error of any write so far.
std::error_code flush(llvm::raw_fd_ostream &Stream);

/// Replaces \p Path, unless it no longer holds \p Old.
llvm::Error replaceFile(llvm::StringRef Path, llvm::StringRef Old,
                        llvm::StringRef New);

} // namespace rowmap::cli

#endif
