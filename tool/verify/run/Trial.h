//===- Trial.h - Runs the programs of a plan --------------------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_TRIAL_H
#define ROWMAP_VERIFY_RUN_TRIAL_H

#include "tool/verify/run/Compare.h"
#include "tool/verify/run/Measurement.h"

namespace rowmap::verify {

/// The name of the first GPU that a driver here offers.
std::optional<std::string> findGpu();

/// What became of one program.
struct Outcome {
  Program What;
  /// Unset if it didn't run.
  std::optional<Ending> End;
  /// Unset if it ran without a probe, or died before the probe could report.
  std::optional<Measurement> Counts;
  /// Whether there was something to compare with, and what came of it.
  bool IsCompared = false;
  std::optional<Difference> Differs;
  /// Whether it differs only where the reference and the serial build do too.
  bool IsExcused = false;
  /// The line of its standard error that most likely says why it failed.
  std::string Complaint;
  /// Whether that line is the one with which rewritten code stops a program.
  bool IsStopped = false;

  /// Whether it ran to its end, with no sign of trouble but perhaps its output.
  bool ranWell() const {
    return End && End->succeeded() && !IsStopped &&
           (!Counts || Counts->Fault.empty());
  }
};

struct Trial {
  Plan Setup;
  /// The GPU that the plan ran on; unset if it wants none, or there is none.
  std::optional<std::string> Gpu;
  /// In the order of the plan's programs.
  std::vector<Outcome> Outcomes;
  /// The serial build's run, if the reference was in doubt.
  std::optional<Outcome> Serial;
  /// A run of the original that shows what it leaves on the device. Set if a
  /// rewritten program leaves something, and there is such a run.
  std::optional<Outcome> LeakBaseline;
  /// Whether there is no text and no file to compare with.
  bool ExpectsSilence = false;

  bool hasDevice() const { return Setup.Target == Device::Guarded || Gpu; }
  const Outcome *find(llvm::StringRef Name) const;
  /// The rewritten programs, or the original if nothing was rewritten.
  llvm::ArrayRef<Outcome> judged() const;
};

/// Absolute paths.
struct Folders {
  /// What the plan's paths are relative to.
  std::string Programs;
  std::string Probes;
  /// Libraries to prefer to the machine's; may be empty.
  std::string Runtime;
  /// Receives each program's output and report, in a folder of its name.
  std::string Results;
};

/// Runs each built program once, one after the other, and then those that the
/// verdict needs. \p SupplySerial says whether the serial build is there.
llvm::Expected<Trial>
runTrial(Plan Setup, const Folders &Where,
         llvm::function_ref<llvm::Expected<bool>()> SupplySerial);

/// The line of \p Log that says "error" first, or else its last.
std::string mainComplaint(llvm::StringRef Log);

} // namespace rowmap::verify

#endif
