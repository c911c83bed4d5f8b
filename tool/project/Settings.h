//===- Settings.h - How the files of a run are read -------------*- C++ -*-===//

#ifndef ROWMAP_PROJECT_SETTINGS_H
#define ROWMAP_PROJECT_SETTINGS_H

#include "rules/core/Job.h"

namespace rowmap::cli {

/// What the command line says about how to analyse each job.
struct Settings {
  /// These add to the `.clang-tidy` files, or override them.
  std::string Checks;
  std::map<std::string, std::string> CheckOptions;
  /// Whether to parse even the files whose scan shows no offload code.
  bool ParseAll = false;
  /// Whether such a file may fail to parse without failing the run.
  bool SkipHostOnly = false;
  /// Whether a language that this build lacks is listed, and no failure.
  bool AllowUnchecked = false;
  /// How many jobs run at a time; zero for one a core.
  unsigned Threads = 0;
  /// Seconds of processor time for each job; zero for no limit.
  unsigned Timeout = 0;
  /// The project's Fortran files, in which modules are looked for.
  std::vector<Job> FortranJobs;
};

/// Text that a reader sees in place of what is on the disk.
struct Overlay {
  FileTexts Edited;
  FileTexts Created;
};

} // namespace rowmap::cli

#endif
