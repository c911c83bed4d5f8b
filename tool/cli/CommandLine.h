//===- CommandLine.h - The command's arguments ------------------*- C++ -*-===//
//
// Reads the command's arguments, and rejects those that contradict each other.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_TOOL_CLI_COMMANDLINE_H
#define ROWMAP_TOOL_CLI_COMMANDLINE_H

#include "tool/output/Request.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

/// Parses the process's arguments, once. Exits after --help and --version.
llvm::Expected<Request> parseCommandLine(llvm::ArrayRef<const char *> Args);

} // namespace rowmap::cli

#endif
