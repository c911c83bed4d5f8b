//===- Request.h - What the user asked for ----------------------*- C++ -*-===//

#ifndef ROWMAP_OUTPUT_REQUEST_H
#define ROWMAP_OUTPUT_REQUEST_H

#include "tool/project/Project.h"
#include "tool/project/Settings.h"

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
  /// Whether code that rowmap has no checks for leaves the exit status alone.
  bool AllowUnchecked = false;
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

} // namespace rowmap::cli

#endif
