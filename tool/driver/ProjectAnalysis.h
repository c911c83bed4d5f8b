//===- ProjectAnalysis.h - Analyses a project -------------------*- C++ -*-===//
//
// Runs the jobs that were asked for, and some other jobs of the database as
// witnesses. A witness that includes a header which is to be edited must agree
// to the edit. One that has offload code may hold the other end of a table's
// entry or exit. Jobs then run again where the others' facts may matter.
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

class Survey {
public:
  Survey(const Request &R, const Project &P, const Settings &S)
      : R(R), P(P), S(S), Scanner(S), Jobs(P.Jobs), Merged(Jobs) {}

  /// Call once. Fails if one of the paths leads to no file of the project.
  llvm::Expected<Report> run();

  /// The jobs that the report's indices refer to.
  llvm::ArrayRef<Job> jobs() const { return Jobs; }
  /// The files of the project that were seen, whether analysed or not.
  const std::set<std::string> &files() const { return AllFiles; }
  ProcessPool pool() const { return {Jobs, R.Threads, R.Timeout}; }

  /// Analyses a job over \p Files, with the scope that it has in the report.
  Analysis analyzeJob(unsigned Index, const Overlay &Files) const;

private:
  /// The jobs from \p First on that need a parse.
  std::vector<unsigned> scanJobs(unsigned First);
  Analysis analyzeWhole(unsigned Index, const Overlay &Files) const;
  /// Leaves a witness only what it is heard about.
  void keepToScope(unsigned Index, Analysis &A) const;
  void runJobs(unsigned First);
  void merge(unsigned Index, Analysis A);
  void findPartners();
  void settleFacts();
  void scanOthers();
  llvm::Error addGuesses();
  bool isAskedFor(llvm::StringRef File) const;

  const Request &R;
  const Project &P;
  const Settings &S;
  Prescan Scanner;
  std::vector<Job> Jobs;
  /// For each witness, by index, the files that it is heard about.
  std::map<unsigned, std::set<std::string>> Witnesses;
  /// The files and offsets of witnesses' items that go with an asked file's.
  std::set<std::pair<std::string, unsigned>> PartnerItems;
  /// The analyses that have facts, until all jobs have reported theirs.
  std::map<unsigned, Analysis> Pending;
  FactsByJob Reported, Heard;

  std::mutex Lock;
  Merger Merged;
  unsigned Skipped = 0;
  std::set<std::string> FilesWithFixes;
  /// All files of the program that were seen, whether analysed or not.
  std::set<std::string> AllFiles;
};

} // namespace rowmap::cli

#endif
