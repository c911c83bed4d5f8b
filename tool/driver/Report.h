//===- Report.h - The merged findings of all jobs ---------------*- C++ -*-===//
//
// Text, patches, SARIF, YAML and edited files all come from one report. In it
// a header's finding appears once, and a file's fixes are kept or withheld as a
// whole, since an entry must not be rewritten without its exit.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_REPORT_H
#define ROWMAP_DRIVER_REPORT_H

#include "rules/core/Job.h"
#include "llvm/ADT/ArrayRef.h"

namespace rowmap::cli {

struct Report {
  /// Sorted by file, offset and check.
  std::vector<Diagnostic> Findings;
  /// Findings in code that no command compiles. They don't count as findings.
  std::vector<Diagnostic> Inactive;
  /// The files that \c Findings mention, as they were read.
  FileTexts Texts;
  /// For each file, the jobs that read it and succeeded, by index.
  std::map<std::string, std::set<unsigned>> Readers;
  /// What failed jobs have to say, and the others' remarks, by index.
  std::map<unsigned, std::string> Errors, Remarks;
  /// What the jobs that succeeded left out.
  std::set<Gap> Gaps;
  /// How many jobs were not parsed, for want of offload code.
  unsigned Skipped = 0;

  /// The edits of all fixes, by file, each once and in order.
  std::map<std::string, std::vector<Edit>> edits() const;
  /// The edited files, as they would be after the fixes.
  FileTexts fixedTexts() const;
  /// Refuses every fix in each file of \p Files, and in the files that share a
  /// fix with it.
  void withhold(std::map<std::string, Refusal> Files);
  /// Moves the findings in code that no job parsed to \c Inactive. Call only if
  /// the jobs have the build's own flags.
  void setInactiveAside();
};

/// Builds a report. The order of the calls to add() makes no difference.
class Merger {
public:
  /// \p Jobs may still grow.
  explicit Merger(const std::vector<Job> &Jobs) : Jobs(Jobs) {}

  void add(unsigned Index, Analysis A);
  Report finish() &&;

private:
  /// A file, an offset and a check.
  using Place = std::tuple<std::string, unsigned, std::string>;
  /// What a job wants done at a place: whether to fix it, and how.
  using Proposal = std::pair<bool, std::vector<Edit>>;

  struct Entry {
    /// As the first job that reported the place has them.
    std::vector<Diagnostic> Findings;
    unsigned FirstJob = ~0U;
    /// Each proposal, and the first job that made it.
    std::map<Proposal, unsigned> Proposals;
    /// The edits on which jobs need not agree, from all of them.
    std::set<Edit> Additions;
  };

  static void addFindings(unsigned Index, Entry &E,
                          std::vector<Diagnostic> Found);
  void addAcceptedDirectives(unsigned Index, const Analysis &A);
  /// The first job that found the directive at \p At right.
  std::optional<unsigned> acceptingJob(const Place &At) const;
  std::optional<Refusal> disagreement(const Place &At, const Entry &E) const;

  const std::vector<Job> &Jobs;
  Report Result;
  std::map<Place, Entry> Entries;
  /// Findings of jobs that instantiate none of a file's faulty templates. They
  /// count where no job knows the types.
  std::map<Place, Entry> NotInstantiated;
  /// Findings in inactive branches. They count where no job parsed the branch.
  std::map<Place, Entry> NotParsed;
  /// The directives that some job found right, and the first such job.
  std::map<std::string, std::map<Span, unsigned>> Accepted;
  std::map<std::string, Refusal> Withheld;
};

} // namespace rowmap::cli

#endif
