//===- Toolchain.h - Chooses the compiler and the device --------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_BUILD_TOOLCHAIN_H
#define ROWMAP_VERIFY_BUILD_TOOLCHAIN_H

#include "tool/verify/build/Sources.h"

namespace rowmap::verify {

/// hipcc is used as nvcc is, and is of its family.
enum class Family { Clang, Gcc, Nvcc, Other };

/// One way to build: the flags that go before the user's, and after them.
struct Recipe {
  Strings Before, After;
};

struct Toolchain {
  Family Kind = Family::Other;
  /// The compiler as found or named; driverFor() derives its siblings.
  std::string Compiler;
  /// Its file name and version, for the report.
  std::string Description;
  unsigned MajorVersion = 0;
  Device Target = Device::Host;
  /// The user's flags, and whether those that choose a device apply.
  Strings Flags;
  bool KeepsOffloadFlags = false;
  Recipe ForDevice;
  /// The first that builds makes the reference, and the last the serial build.
  /// Empty for CUDA.
  std::vector<Recipe> ForReference;
  /// For CUDA beside directives: compiles the .cu files. Else empty.
  std::string Nvcc;
  /// What the user should know about this choice.
  Strings Notes;

  std::string driverFor(Language L) const;
  /// Fails if no program at all builds for the device.
  llvm::Error checkDevice(const std::string &Folder) const;
};

/// \p Folder takes the files that trying a compiler leaves, and that the
/// recipes name.
llvm::Expected<Toolchain> chooseToolchain(const Options &O, const Sources &S,
                                          const std::string &Folder);

} // namespace rowmap::verify

#endif
