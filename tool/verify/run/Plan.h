//===- Plan.h - What was built, and how to run it ---------------*- C++ -*-===//
//
// Building ends in a plan, and running starts from one. In a bundle it crosses
// to another machine, so its paths are relative to its own folder.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_RUN_PLAN_H
#define ROWMAP_VERIFY_RUN_PLAN_H

#include "tool/verify/run/LineMap.h"

namespace rowmap::verify {

/// The names of the programs that aren't rewritten.
constexpr char ReferenceName[] = "reference";
constexpr char OriginalName[] = "original";
/// Built without directives. It runs only to check whether the reference is
/// right.
constexpr char SerialName[] = "serial";

// What a program's folder, which has the program's name, holds.
constexpr char ExecutableFile[] = "program";
/// The copied sources, each under its absolute path.
constexpr char CopyFolder[] = "copy";
constexpr char LibraryFolder[] = "lib";
// What the plan's folder may hold beside those.
constexpr char InputFile[] = "stdin.txt";
constexpr char ExpectedOutputFile[] = "expected.txt";
constexpr char PlanFile[] = "plan.msgpack";
/// The folder of a bundle that has a folder for each plan.
constexpr char EntriesFolder[] = "programs";

enum class Device {
  /// The host's processor with memory of its own, under the guard.
  Guarded,
  Gpu,
  /// None at all: kernels fall back to the host.
  Host
};

struct Program {
  std::string Name;
  bool Built = false;
  /// The compiler's first complaint, if it isn't built.
  std::string BuildError;
  /// The findings that rowmap left in this program's sources.
  Strings FindingsLeft;
  LineMaps Edited;
};

struct RunSettings {
  Strings Args;
  /// A shell command that stands for the executable and its arguments.
  std::string ShellCommand;
  double TimeLimit = 0;
  double Tolerance = 0;
  Strings IgnoredLines;
};

struct Plan {
  Device Target = Device::Guarded;
  std::string Compiler;
  /// The file name of the library to preload.
  std::string Probe;
  /// In a bundle, the folder below 'lib' with the compiler's libraries.
  std::string Runtime;
  /// For a project, its absolute path: the command runs in the copy of that.
  std::string ProjectRoot;
  /// Whether the programs call CUDA, and so can't run on the host alone.
  bool NeedsGpu = false;
  /// Whether kernels have a right to the host's heap.
  bool SharesMemory = false;
  RunSettings Run;
  /// The reference if there is one, the original, then each rewritten one.
  std::vector<Program> Programs;
  Strings Notes;
};

} // namespace rowmap::verify

#endif
