//===- ProjectAnalysis.h - Analyses a project -------------------*- C++ -*-===//
//
// Runs the jobs that were asked for, each in a batch with the files that call
// it or that it calls. Then it runs some more extra jobs of the database: those
// that include a header which is to be edited, since they must agree to the
// edit, and those that may enter or exit a table which an asked job maps. Last,
// a job runs again if the facts of the others may change its findings.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_PROJECTANALYSIS_H
#define ROWMAP_DRIVER_PROJECTANALYSIS_H

#include "tool/driver/Grouping.h"
#include "tool/driver/Processes.h"
#include "tool/driver/Recheck.h"
#include "tool/driver/SharedTables.h"
#include "tool/project/Project.h"
#include "tool/project/Scanner.h"

namespace rowmap::cli {

class ProjectAnalysis : public Reanalysis {
public:
  ProjectAnalysis(const Project &P, const Settings &S)
      : P(P), S(S),
        Sources(/*MakesOutlines=*/P.Jobs.size() + P.Others.size() > 1),
        Jobs(P.Jobs), Merged(Jobs) {}

  /// Call once. Fails if one of the paths leads to no file of the project.
  llvm::Expected<Report> run();

  /// The jobs that the report's indices refer to.
  llvm::ArrayRef<Job> jobs() const { return Jobs; }
  /// The files of the project that were seen, whether analysed or not.
  const std::set<std::string> &files() const { return AllFiles; }

  std::vector<unsigned>
  withPeers(llvm::ArrayRef<unsigned> Indices) const override;
  void analyzeAgain(
      llvm::ArrayRef<unsigned> Due, const Overlay &Files,
      llvm::function_ref<void(unsigned, Analysis)> Take) const override;

private:
  /// A job's part in a batch of several.
  struct Member {
    /// Its index in Scans.
    unsigned Source = 0;
    /// Its index in Batches.
    unsigned In = 0;
    /// For a job that is another batch's too, its index there.
    std::optional<unsigned> CopyOf;
    /// Whether it is parsed only for the sake of other files.
    bool IsContext = false;
  };

  void scanProject();
  void formBatches();
  /// The batches that the jobs \p Indices run in.
  std::vector<Batch> batchesOf(llvm::ArrayRef<unsigned> Indices) const;
  /// Adds a job for \p Source, one of the project's others.
  unsigned addExtraJob(unsigned Source);
  void runJobs(llvm::ArrayRef<unsigned> Due);
  void analyzeJobs(llvm::StringRef Activity, llvm::ArrayRef<unsigned> Due,
                   const Overlay &Files,
                   llvm::function_ref<void(unsigned, Analysis)> Take) const;
  std::vector<Analysis> analyzeBatch(const Batch &Together,
                                     const Overlay &Files) const;
  /// The job that \p Index is, or is a copy of.
  unsigned originalOf(unsigned Index) const;
  std::optional<Refusal> whyReadOnly(unsigned Index) const;
  ProcessPool pool() const { return {Jobs, S.Threads, S.Timeout}; }
  /// Drops what an extra job says of files outside its scope.
  void keepToScope(unsigned Index, Analysis &A) const;
  void merge(unsigned Index, Analysis A);
  /// Gives each extra job its scope, and returns those that have yet to run.
  std::vector<unsigned> addExtraJobs();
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
  /// Those of the project's jobs, and then of its others.
  std::vector<JobScan> Scans;
  std::optional<NameGraph> Names;
  std::vector<Job> Jobs;
  /// The job of each of Scans that has one.
  std::map<unsigned, unsigned> JobOf;
  std::vector<Batch> Batches;
  std::map<unsigned, Member> Members;
  /// The sources that are the same, and read the same, as a member.
  std::set<unsigned> Twins;
  /// The jobs that have failed.
  std::set<unsigned> Unparsable;
  /// The scope of each extra job, by index: the files where its findings count.
  std::map<unsigned, std::set<std::string>> ExtraJobs;
  /// Where extra jobs enter or exit a table of an asked job, by file and
  /// offset. Findings count there too.
  std::set<std::pair<std::string, unsigned>> OtherEnds;
  /// The analyses that other jobs may yet bear on.
  std::map<unsigned, Analysis> Pending;
  FactsByJob Exported, Imported;

  Merger Merged;
  unsigned Skipped = 0;
  std::set<std::string> FilesWithFixes, AllFiles;
};

} // namespace rowmap::cli

#endif
