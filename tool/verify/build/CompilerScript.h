//===- CompilerScript.h - What a project's build takes for $CC --*- C++ -*-===//
//
// A script that adds the device's flags to each call, and records the call, so
// that rowmap can read each file with the flags that it was compiled with.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_BUILD_COMPILERSCRIPT_H
#define ROWMAP_VERIFY_BUILD_COMPILERSCRIPT_H

#include "tool/support/Json.h"
#include "tool/verify/build/OffloadFlags.h"
#include "tool/verify/build/Toolchain.h"

namespace rowmap::verify {

/// The script makes \p Changes to the build's arguments, and puts \p Added
/// around them. \p File lies in a program's folder, which also takes the
/// records.
llvm::Error writeScript(const std::string &File, const std::string &Compiler,
                        FlagChanges Changes, const Recipe &Added);

struct CompilerCall {
  std::string Directory, Compiler;
  Strings Args;
};

struct Recording {
  /// The copy of the sources that was built.
  std::string Copy;
  std::vector<CompilerCall> Calls;
};

/// What the scripts in the program's folder \p Home have recorded.
Recording readRecording(const std::string &Home);

/// A compilation database for those of \p Units that \p Built compiled, as they
/// are in another \p Copy. Headers that the build generated are read where it
/// left them. \p Flags go on each command.
llvm::json::Array databaseFor(const Recording &Built, const Strings &Units,
                              const std::string &Copy, const Strings &Flags);

} // namespace rowmap::verify

#endif
