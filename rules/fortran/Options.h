//===- Options.h - How a Fortran file is read -------------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_OPTIONS_H
#define ROWMAP_FORTRAN_OPTIONS_H

#include "rules/core/Models.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace rowmap::cli {
struct Job;
} // namespace rowmap::cli

namespace rowmap::fortran {

/// What a compiler's command says about the meaning of a source file.
struct Options {
  cli::Models Reads;
  bool IsFixedForm = false;
  /// The last column that the compiler reads.
  int Columns = 132;
  /// Absolute; searched for included files and for modules.
  std::vector<std::string> Directories;
  /// `NAME=VALUE` defines a macro, and a bare `NAME` removes one.
  std::vector<std::string> Macros;
  int IntegerKind = 4, RealKind = 4, DoubleKind = 8;
  /// 5.2 is the last version that has both the old and the new spellings of
  /// clauses.
  unsigned OpenMPVersion = 52;
  bool HasBackslashEscapes = false;
  bool IsCUDA = false;
  /// Whether the build asks for unified shared memory.
  bool SharesMemory = false;
  /// Whether the compiler is known to map an object's allocatable components
  /// along with it, as OpenMP 5 asks.
  bool MapsAllocatables = false;
};

/// Reads the command of \p J, as GNU's, LLVM's, Intel's, NVIDIA's or Cray's
/// compiler takes it. Fails if a response file can't be read.
llvm::Expected<Options> readOptions(const cli::Job &J, cli::Models Reads);

} // namespace rowmap::fortran

#endif
