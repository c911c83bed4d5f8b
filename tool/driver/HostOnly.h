//===- HostOnly.h - Files that rowmap need not understand -------*- C++ -*-===//
//
// A commit hook hands rowmap every changed file, often without its flags. One
// that has no offload code must not stop the commit because it doesn't parse.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_HOSTONLY_H
#define ROWMAP_DRIVER_HOSTONLY_H

#include "tool/driver/Report.h"

namespace rowmap::cli {

/// Whether the text of \p File, in any language, has words of offload code.
bool mentionsOffload(llvm::StringRef File);

/// Turns the errors of the jobs without offload code into remarks.
void passOverHostOnly(Report &R, llvm::ArrayRef<Job> Jobs, const Settings &S);

} // namespace rowmap::cli

#endif
