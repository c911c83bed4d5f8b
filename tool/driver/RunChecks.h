//===- RunChecks.h - One parse, with the checks -----------------*- C++ -*-===//
//
// Runs the clang-tidy checks over one translation unit, and turns what they
// and the compiler say into plain data.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_RUNCHECKS_H
#define ROWMAP_DRIVER_RUNCHECKS_H

#include "rules/model/parse/DirectiveTrimmer.h"
#include "tool/project/Invocation.h"

namespace rowmap::cli {

/// An analysis, and what tells whether another parse could avoid its errors.
struct Parse {
  Analysis Result;
  unsigned ErrorCount = 0;
  bool HasErrorInOpenMPDirective = false;
  /// Whether the user's files have an OpenACC directive or test `_OPENACC`.
  /// Set only after an error.
  bool MentionsOpenACC = false;
  /// How to trim more directives, so that the next parse may succeed.
  Trims Cures;
  /// For each file, the first error that \c Cures are for, as a remark.
  std::map<std::string, std::string> CuredErrors;
};

/// Parses with \p Args, and then the flags of \p Setup.
Parse runChecks(const Job &J, std::vector<std::string> Args,
                const ClangSetup &Setup, const Overlay &Files,
                const Trims &Trimmed);

} // namespace rowmap::cli

#endif
