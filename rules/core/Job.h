//===- Job.h - A file to analyse, and what comes of it ----------*- C++ -*-===//

#ifndef ROWMAP_CORE_JOB_H
#define ROWMAP_CORE_JOB_H

#include "rules/core/Diagnostic.h"
#include "rules/core/TableFact.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"
#include <set>

namespace rowmap::cli {

/// One source file, and one way to compile it.
struct Job {
  /// As absolutePath() gives it.
  std::string File;
  std::string Directory;
  /// The command as the project has it, for whichever compiler.
  std::vector<std::string> Command;
  /// Whether the user named this very file.
  bool IsNamed = false;
};

/// Code that the checks did not judge, and which must not look clean.
struct Gap {
  enum class Kind {
    ModelLeftOff, ///< Directives of a model that the command leaves off.
    GaveUp,       ///< An analysis ran out of budget.
    NotLinked,    ///< Its analysis together with other files has failed.
    NoReader,     ///< Fortran, in a build without Flang.
  };

  Kind Why = Kind::GaveUp;
  /// The real path of the file in which the code starts.
  std::string File;
  /// Counts from 1, and is 0 for the whole file.
  unsigned Line = 0;

  /// Says why, in a few words that fit after "not checked: ".
  llvm::StringRef reason() const {
    switch (Why) {
    case Kind::ModelLeftOff:
      return "the command leaves these directives off";
    case Kind::NotLinked:
      return "its calls to and from other files, whose analysis failed";
    case Kind::NoReader:
      return "this build of rowmap can't read Fortran";
    case Kind::GaveUp:
      return "the analysis gave up";
    }
    llvm_unreachable("unknown kind of gap");
  }
  auto operator<=>(const Gap &) const = default;
};

struct Analysis {
  std::vector<Diagnostic> Findings;
  /// The files that \c Findings mention, as they were read.
  FileTexts Texts;
  /// Every file that was read, but for system headers.
  std::set<std::string> Files;
  /// The directives that the checks could judge, by file. One without a
  /// finding is right as this job compiles it.
  std::map<std::string, std::set<Span>> Directives;
  /// What an analysis that succeeded left out.
  std::set<Gap> Gaps;
  /// What the file does with the tables that other files may use too.
  std::vector<TableFact> Facts;

  /// Why the file couldn't be analysed, ready to print; or else empty.
  std::string Errors;
  /// The first of \c Errors, and the file that it lies in.
  Message FirstError;
  /// What the user should know of an analysis that succeeded, ready to print.
  std::string Remarks;

  bool failed() const { return !Errors.empty(); }
  static Analysis failure(const llvm::Twine &Reason) {
    Analysis Result;
    Result.FirstError.Text = Reason.str();
    Result.Errors = "rowmap: error: " + Result.FirstError.Text + "\n";
    return Result;
  }
};

} // namespace rowmap::cli

#endif
