//===- Project.h - Which files to analyse, and how --------------*- C++ -*-===//
//
// Turns file names or a compilation database into jobs.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_PROJECT_H
#define ROWMAP_PROJECT_PROJECT_H

#include "rules/core/Job.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

enum class Language { CFamily, Fortran, Other };

/// Goes by the file's name, and else by the command's `-x`.
Language languageOf(const Job &J);

/// Which files the user asked for, and with which flags.
struct Selection {
  /// Files, or with a \c BuildDir the files and directories to keep to.
  std::vector<std::string> Paths;
  /// A compilation database, or its directory; or empty.
  std::string BuildDir;
  /// What follows `--`. If set, no database is looked for above the files.
  std::optional<std::vector<std::string>> CompilerFlags;
  std::vector<std::string> ExtraArgs;
};

/// A path that the user gave with -p.
struct Filter {
  std::string Path;
  /// Whether the database lists a file at or below it.
  bool HasSources = false;
  /// For a file that it doesn't list, the command of the most similar one.
  std::optional<Job> Guess;
};

struct Project {
  /// What the user asked for, sorted by file.
  std::vector<Job> Jobs;
  /// The rest of the database.
  std::vector<Job> Others;
  std::vector<Filter> Filters;
  /// The files that were asked for, but whose language rowmap doesn't know.
  std::set<std::string> OtherLanguages;
  /// The directory that holds the sources, whichever of them are asked for.
  std::string Root;
};

/// Fails if a database can't be read.
llvm::Expected<Project> loadProject(const Selection &Asked);

} // namespace rowmap::cli

#endif
