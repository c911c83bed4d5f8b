//===- Print.h - Shows a trial and its verdict ------------------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_PRINT_H
#define ROWMAP_VERIFY_RUN_PRINT_H

#include "tool/verify/run/Verdict.h"

namespace rowmap::verify {

enum class Format { Text, Json };

/// Judges \p T and prints it to standard output: as a table, or as one line of
/// JSON with the same facts.
Verdict conclude(const Trial &T, Format As);

/// Prints \p E to standard error. An error leaves the question open.
Verdict giveUp(llvm::Error E);

} // namespace rowmap::verify

#endif
