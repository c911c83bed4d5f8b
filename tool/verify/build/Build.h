//===- Build.h - Builds the programs of a plan ------------------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_BUILD_BUILD_H
#define ROWMAP_VERIFY_BUILD_BUILD_H

#include "tool/verify/build/Toolchain.h"

namespace rowmap::verify {

/// The options, tools and folder that every build of one run shares.
struct BuildSetup {
  const Options &Given;
  /// The executable that rewrites, and the folder with its probes.
  std::string Rowmap, Support;
  /// Each program is built in a folder of its name below this one.
  std::string Folder;
  /// Set for each step of a build.
  std::map<std::string, std::string> Environment;
};

/// Builds the reference, the original and each distinct rewriting. A program
/// that doesn't compile is part of the plan, and no error.
llvm::Expected<Plan> buildPlan(const BuildSetup &W, const Sources &S,
                               const Toolchain &T);

/// Builds the sources for the host, with their directives if \p T takes them.
llvm::Expected<Program> buildReference(const BuildSetup &W, const Sources &S,
                                       const Toolchain &T);

/// Builds the sources without their directives. \p T must have a reference.
llvm::Expected<Program> buildSerial(const BuildSetup &W, const Sources &S,
                                    const Toolchain &T);

} // namespace rowmap::verify

#endif
