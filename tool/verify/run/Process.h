//===- Process.h - Runs other programs --------------------------*- C++ -*-===//
//
// Each program runs in a process group of its own, which ends with it, and
// with this process.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_RUN_PROCESS_H
#define ROWMAP_VERIFY_RUN_PROCESS_H

#include "llvm/Support/Error.h"
#include <map>
#include <string>
#include <vector>

namespace rowmap::verify {

using Strings = std::vector<std::string>;

struct Command {
  /// The first is looked up in PATH. No shell ever sees them.
  Strings Args;
  /// Empty for the current one.
  std::string Directory;
  /// Set on top of this process's own.
  std::map<std::string, std::string> Environment;
  std::string Input = "/dev/null";
  /// These two may name one file.
  std::string Output = "/dev/null", Errors = "/dev/null";
  /// In seconds; 0 for none.
  double TimeLimit = 0;
  /// What the program sees as its own name, if not the first of Args.
  std::string Alias;
  /// If set, what the user is told while it takes long: "building 'table'".
  std::string Activity;

  /// Puts \p Entry first in a variable that lists paths.
  void prepend(const char *Variable, const std::string &Entry);
  llvm::Error preload(const std::string &Folder, const std::string &Library);
};

struct Ending {
  enum { Exited, Signalled, TimedOut, Flooded } How = Exited;
  /// The exit status or the signal.
  int Code = 0;
  double Seconds = 0;

  bool succeeded() const { return How == Exited && Code == 0; }
};

/// Runs \p C to its end, to its time limit, or until it has printed 1 GiB.
/// Fails if it can't be started, or if the user interrupts this process.
llvm::Expected<Ending> execute(const Command &C);

struct Transcript {
  bool Succeeded = false;
  /// Standard output and error together.
  std::string Text;
};

/// Runs a tool, and returns what it printed.
llvm::Expected<Transcript> capture(Command C);

/// \p Words as a shell reads them back, whatever they hold.
std::string shellLine(const Strings &Words);

/// Turns SIGINT, SIGTERM and SIGHUP into failures of execute(), so that the
/// running program is ended and the callers clean up.
void catchInterrupts();

} // namespace rowmap::verify

#endif
