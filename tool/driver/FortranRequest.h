//===- FortranRequest.h - What passes to and from rowmap-fortran *- C++ -*-===//
//
// Flang keeps global state and aborts on an internal error, so each Fortran job
// runs in a process of its own. The request and the analysis pass through a
// file in a scratch directory.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_FORTRANREQUEST_H
#define ROWMAP_DRIVER_FORTRANREQUEST_H

#include "tool/driver/Analysis.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

/// The one check that there is for Fortran.
constexpr llvm::StringLiteral FortranCheck = "rowmap-lost-copy-back";

struct FortranRequest {
  /// Unless it is named, it is passed over if it has no `target` directive, and
  /// is no main program whose modules have one.
  Job Wanted;
  /// Where to look for the sources of modules first.
  std::vector<Job> Project;
  FileTexts Edited;
};

bool hasFortranName(llvm::StringRef File);

llvm::Error saveText(llvm::StringRef File, llvm::StringRef Text);

/// \p T is FortranRequest or Analysis.
template <typename T> llvm::Error send(llvm::StringRef Scratch, T Data);
template <typename T> llvm::Error receive(llvm::StringRef Scratch, T &Data);

} // namespace rowmap::cli

#endif
