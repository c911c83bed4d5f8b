//===- Analysis.h - How one file is analysed --------------------*- C++ -*-===//
//
// The seam between the command and the readers of each language: a job goes
// in, plain findings come out. Jobs share nothing.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_ANALYSIS_H
#define ROWMAP_DRIVER_ANALYSIS_H

#include "rules/core/Job.h"

namespace rowmap::cli {

/// What the command line adds to, or changes in, the `.clang-tidy` files.
struct Settings {
  std::string Checks;
  std::map<std::string, std::string> CheckOptions;
  bool ParseAll = false;
  /// The project's Fortran files, in which modules are looked for.
  std::vector<Job> FortranJobs;
};

/// Text that a reader sees in place of what is on the disk.
struct Overlay {
  FileTexts Edited;
  FileTexts Created;
};

enum class Language { CFamily, Fortran, Other };

/// Goes by the command's `-x`, and else by the file's name.
Language languageOf(const Job &J);

/// Runs the checks on \p J with the reader for its language.
Analysis analyze(const Job &J, const Settings &S, const Overlay &Files);

} // namespace rowmap::cli

#endif
