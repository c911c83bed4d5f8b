//===- Build.h - Builds the programs of a plan ------------------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_BUILD_BUILD_H
#define ROWMAP_VERIFY_BUILD_BUILD_H

#include "tool/verify/build/Toolchain.h"

namespace rowmap::verify {

/// The options and the folder that every build of one run shares.
struct BuildSetup {
  const Options &Given;
  /// Each program is built in a folder of its name below this one.
  std::string Folder;
  /// Set for each step of a build.
  std::map<std::string, std::string> Environment;
};

/// A project often holds one kernel for each of OpenMP, OpenACC and CUDA, and
/// builds only one. The others must not choose the compiler and the device. So
/// if the sources call for several toolchains, this builds them once for the
/// host, and narrows \p S to what that build reads. If that fails, \p S stays.
llvm::Error keepToCompiledFiles(const BuildSetup &W, Sources &S);

/// Builds the reference, the original and each distinct rewriting. A program
/// that doesn't compile is part of the plan, and no error.
llvm::Expected<Plan> buildPlan(const BuildSetup &W, const Sources &S,
                               const Toolchain &T);

/// Builds the sources without their directives. \p T must have a reference.
llvm::Expected<Program> buildSerial(const BuildSetup &W, const Sources &S,
                                    const Toolchain &T);

} // namespace rowmap::verify

#endif
