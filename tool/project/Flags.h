//===- Flags.h - Any compiler's command, for Clang --------------*- C++ -*-===//
//
// Offload projects are built by many compilers. Of their commands, only what
// changes the meaning of the source is kept, in Clang's spelling.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_FLAGS_H
#define ROWMAP_PROJECT_FLAGS_H

#include "rules/core/Job.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

struct ClangFlags {
  /// No compiler, input or output, and nothing that turns a model on.
  std::vector<std::string> Args;
  /// The models that the command itself turns on.
  bool OpenMP = false;
  bool OpenACC = false;
  /// The value of -fopenmp-version, or zero.
  unsigned OpenMPVersion = 0;
  /// Whether the compiler is one whose commands Clang can't take as they are.
  bool IsForeign = false;
  /// Whether it is nvc, nvc++ or pgcc, which map the rows of a section.
  bool IsNvhpc = false;
};

/// Translates the command of \p J. Fails if a response file can't be read.
/// An MPI or Cray wrapper is run, once, to ask for the flags that it adds.
llvm::Expected<ClangFlags> translateCommand(const Job &J);

/// The value of the last `-x` in the translated \p Args, or else nothing.
llvm::StringRef languageFlag(llvm::ArrayRef<std::string> Args);

/// Drops ccache and its kind, with their settings, from before the compiler.
llvm::ArrayRef<std::string> skipLaunchers(llvm::ArrayRef<std::string> Command);

/// \p Args as a `main` takes them, for as long as they live.
llvm::SmallVector<const char *> cStrings(llvm::ArrayRef<std::string> Args);

} // namespace rowmap::cli

#endif
