//===- Project.h - Which files to analyse, and how --------------*- C++ -*-===//
//
// Turns file names or a compilation database into jobs.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_PROJECT_H
#define ROWMAP_PROJECT_PROJECT_H

#include "tool/cli/CommandLine.h"
#include "tool/driver/Analysis.h"

namespace rowmap::cli {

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
llvm::Expected<Project> loadProject(const Request &R);

} // namespace rowmap::cli

#endif
