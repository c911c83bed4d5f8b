//===- CompiledFiles.h - Finds the files that a build compiles --*- C++ -*-===//
//
// A project often holds one kernel for each of OpenMP, OpenACC and CUDA, and
// builds only one. The others must not choose the compiler and the device.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_BUILD_COMPILEDFILES_H
#define ROWMAP_VERIFY_BUILD_COMPILEDFILES_H

#include "tool/verify/build/Build.h"

namespace rowmap::verify {

/// If the sources call for several toolchains, builds them once for the host,
/// and narrows \p S to what that build reads. If it fails, \p S stays.
llvm::Error keepToCompiledFiles(const BuildSetup &W, Sources &S);

} // namespace rowmap::verify

#endif
