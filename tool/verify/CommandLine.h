//===- CommandLine.h - The arguments of 'rowmap verify' ---------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_COMMANDLINE_H
#define ROWMAP_VERIFY_COMMANDLINE_H

#include "tool/verify/build/Options.h"

namespace rowmap::verify {

/// \p Args are those after the word 'verify'. Exits after printing '--help'.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Args);

} // namespace rowmap::verify

#endif
