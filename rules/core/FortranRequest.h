//===- FortranRequest.h - What passes to and from rowmap-fortran *- C++ -*-===//
//
// Flang keeps global state and aborts on an internal error, so each Fortran job
// runs in a process of its own. The request and the analysis pass through a
// file in a scratch directory.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_FORTRANREQUEST_H
#define ROWMAP_CORE_FORTRANREQUEST_H

#include "rules/core/Job.h"
#include "rules/core/Models.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace rowmap::cli {

/// The checks that there are for Fortran.
constexpr llvm::StringLiteral FortranLossCheck = "rowmap-lost-copy-back";
constexpr llvm::StringLiteral FortranShallowCheck = "rowmap-shallow-map";

/// The file in the scratch directory that holds the request, then the analysis.
constexpr llvm::StringLiteral FortranMessage = "message";

struct FortranRequest {
  /// Unless it is named, it is passed over if it has no directive that
  /// offloads, and is no main program whose modules have one.
  Job Wanted;
  /// Where to look for the sources of modules first.
  std::vector<Job> Project;
  FileTexts Edited;
  Models Reads;
};

inline bool hasFortranName(llvm::StringRef File) {
  return llvm::is_contained({".f", ".for", ".ftn", ".fpp", ".f77", ".f90",
                             ".f95", ".f03", ".f08", ".f18", ".cuf"},
                            llvm::sys::path::extension(File).lower());
}

} // namespace rowmap::cli

#endif
