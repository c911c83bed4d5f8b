//===- ProjectAnalysis.h - Analyses a project -------------------*- C++ -*-===//
//
// Runs the jobs that were asked for, and then some extra jobs of the database:
// those that include a header which is to be edited, since they must agree to
// the edit, and those that may enter or exit a table which an asked job maps.
// Last, a job runs again if the facts of the others may change its findings.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_PROJECTANALYSIS_H
#define ROWMAP_DRIVER_PROJECTANALYSIS_H

#include "tool/driver/Processes.h"
#include "tool/driver/Report.h"
#include "tool/driver/SharedTables.h"
#include "tool/project/Project.h"
#include "tool/project/Scanner.h"

namespace rowmap::cli {

class ProjectAnalysis {
public:
  ProjectAnalysis(const Project &P, const Settings &S)
      : P(P), S(S), Jobs(P.Jobs), Merged(Jobs) {}

  /// Call once. Fails if one of the paths leads to no file of the project.
  llvm::Expected<Report> run();

  /// The jobs that the report's indices refer to.
  llvm::ArrayRef<Job> jobs() const { return Jobs; }
  /// The files of the project that were seen, whether analysed or not.
  const std::set<std::string> &files() const { return AllFiles; }
  ProcessPool pool() const { return {Jobs, S.Threads, S.Timeout}; }

  /// Analyses a job over \p Files, with the scope that it has in the report.
  Analysis analyzeJob(unsigned Index, const Overlay &Files) const;

private:
  /// The jobs from \p First on that need a parse.
  std::vector<unsigned> scanJobs(unsigned First);
  void runJobs(unsigned First);
  Analysis analyzeWhole(unsigned Index, const Overlay &Files) const;
  /// Drops what an extra job says of files outside its scope.
  void keepToScope(unsigned Index, Analysis &A) const;
  void merge(unsigned Index, Analysis A);
  void addExtraJobs();
  /// Adds a job for each file that was asked for, and that no job has read.
  llvm::Error addUnlistedFiles();
  void findOtherEnds();
  void exchangeFacts();
  /// Turns the errors of the jobs without offload code into remarks. A commit
  /// hook passes every changed file, often without its flags, and such a file
  /// must not stop the commit.
  void passOverHostOnly(Report &Result);
  bool isAskedFor(llvm::StringRef File) const;

  const Project &P;
  const Settings &S;
  Scanner Sources;
  std::vector<Job> Jobs;
  /// The scope of each extra job, by index: the files where its findings count.
  std::map<unsigned, std::set<std::string>> ExtraJobs;
  /// Where extra jobs enter or exit a table of an asked job, by file and
  /// offset. Findings count there too.
  std::set<std::pair<std::string, unsigned>> OtherEnds;
  /// The analyses that have facts, until all jobs have exported theirs.
  std::map<unsigned, Analysis> Pending;
  FactsByJob Exported, Imported;

  /// Guards what the threads of a scan write.
  std::mutex Lock;
  Merger Merged;
  unsigned Skipped = 0;
  std::set<std::string> FilesWithFixes, AllFiles;
};

} // namespace rowmap::cli

#endif
