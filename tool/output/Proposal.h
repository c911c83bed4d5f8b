//===- Proposal.h - The fixes that a run may deliver ------------*- C++ -*-===//
//
// Has the driver analyse a project, decides where rowmap.h goes, and withholds
// the fixes that don't fit the form of output or that fail a second analysis.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_PROPOSAL_H
#define ROWMAP_OUTPUT_PROPOSAL_H

#include "tool/driver/Report.h"
#include "tool/output/Header.h"
#include "tool/project/Project.h"

namespace rowmap::cli {

enum class Action {
  Report,
  Fix,
  Copy,
  Diff,
  ExportFixes,
  WriteHeader,
  ListChecks,
  Explain
};

enum class Format { Text, Sarif };

struct Request : Selection {
  Action Do = Action::Report;
  /// The file of -o or --export-fixes, or the check of --explain.
  std::string Operand;
  Settings Options;
  std::string HeaderDir;
  Format OutputFormat = Format::Text;
  /// Whether to write the header as well as doing \c Do.
  bool AlsoWriteHeader = false;
  /// If set, the real path of a copy of the sources, which no edit may leave.
  std::string EditOnlyIn;
  /// If set, the file that gets the Report, packed for 'rowmap verify'.
  std::string PackedReport;

  bool editsFiles() const { return Do == Action::Fix || Do == Action::Copy; }
  /// Whether fixes leave the command in any form.
  bool givesFixes() const {
    return Do != Action::Report || OutputFormat == Format::Sarif;
  }
  /// Whether a patch or a file goes to the standard output.
  bool takesOutput() const { return Do == Action::Diff || Operand == "-"; }
};

struct Proposal {
  Report Found;
  /// The jobs that the report's indices refer to.
  std::vector<Job> Jobs;
  /// Where rowmap.h is or will be, and what the fixes or --write-header need
  /// done about it.
  std::string HeaderPath;
  HeaderPlan Header;
  /// Whether a file couldn't be analysed or written.
  bool HadTrouble = false;

  /// The edited files whose fixes call the header.
  std::set<std::string> headerUsers() const;
  /// Refuses all fixes in \p Files, for one reason.
  void withhold(const std::set<std::string> &Files, const Refusal &Why);
};

/// Analyses \p P. It writes no file.
llvm::Expected<Proposal> propose(const Request &R, const Project &P);

} // namespace rowmap::cli

#endif
