//===- OffloadFlags.h - The user's flags, for another device ----*- C++ -*-===//
//
// Users pass the flags that they always build with. Those that name a GPU must
// not reach a build for the CPU device, or the reference, and those of another
// maker's compiler must not reach Clang or GCC.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_BUILD_OFFLOADFLAGS_H
#define ROWMAP_VERIFY_BUILD_OFFLOADFLAGS_H

#include "tool/verify/build/Sources.h"

namespace rowmap::verify {

struct SortedFlags {
  Strings Offload, Others;
};

SortedFlags sortFlags(const Strings &Flags);

/// \p Flags without those that have the compiler or the linker write a file of
/// the user's, such as -o and -MF. Response files are expanded.
llvm::Expected<Strings> withoutOutputs(const Strings &Flags);

/// The models and the memory that \p Flags, of any compiler, turn on.
Features featuresAskedBy(const Strings &Flags);

/// What becomes of the user's flags in one build.
struct FlagChanges {
  /// Whether flags for nvc, icx or Cray's compilers are put as Clang's.
  bool Translate = false;
  bool DropOffload = false;

  /// \p Args may be a whole command line, without the compiler.
  llvm::Expected<Strings> apply(const Strings &Args) const;

  /// Shell code that makes these changes to "$@", by calling rowmap.
  std::string asShellCode() const;
};

/// The first argument of 'rowmap verify' in that call, which is not for users.
constexpr char ChangeFlagsOption[] = "--change-flags";

/// Answers that call. \p Args are those after the option.
llvm::Error printChangedFlags(llvm::ArrayRef<const char *> Args);

} // namespace rowmap::verify

#endif
