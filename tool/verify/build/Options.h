//===- Options.h - What the user asked of verify ----------------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_BUILD_OPTIONS_H
#define ROWMAP_VERIFY_BUILD_OPTIONS_H

#include "tool/verify/run/Verdict.h"

namespace rowmap::verify {

enum class DeviceChoice { Auto, Gpu, Cpu };
enum class StrategyChoice { Default, Rows, Table, Staged, Managed, Both };

struct Options {
  /// Source files; for a project, also the folder that holds it.
  Strings Paths;
  /// What follows '--'.
  Strings Flags;
  Strings LinkFlags;
  DeviceChoice Wanted = DeviceChoice::Auto;
  StrategyChoice Strategy = StrategyChoice::Default;
  StrategyChoice CudaStrategy = StrategyChoice::Default;
  std::string Compiler, Checks;
  /// The shell command that builds a project; empty for loose files.
  std::string BuildCommand;
  RunSettings Run;
  std::string Input, ExpectedOutput;
  std::string Keep, Bundle, EntryName;
  Format As = Format::Text;
};

/// \p Args are those after the word 'verify'. Exits after printing '--help'.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Args);

} // namespace rowmap::verify

#endif
