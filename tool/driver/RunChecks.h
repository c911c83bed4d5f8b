//===- RunChecks.h - One parse, with the checks -----------------*- C++ -*-===//
//
// Runs the clang-tidy checks over one translation unit, and turns what they
// and the compiler say into plain data.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_RUNCHECKS_H
#define ROWMAP_DRIVER_RUNCHECKS_H

#include "rules/model/Linkage.h"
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

/// Parses files into one SourceManager, and keeps their ASTs, so that they can
/// be checked again as one program.
class Workspace {
public:
  /// \p Files must outlive this.
  Workspace(const Job &First, const Overlay &Files);
  ~Workspace();

  /// Parses with \p Args, and then the flags of \p Setup, and checks the file
  /// alone. \p J must outlive this workspace.
  Parse runChecks(const Job &J, std::vector<std::string> Args,
                  const ClangSetup &Setup, const Trims &Trimmed);

  /// Whether one parse of \p J has succeeded, and has all of its code.
  bool canLink(const Job &J) const;

  struct Member {
    const Job *Which;
    Analysis *Result;
    /// If set, why no fix may span this file and another.
    std::optional<Refusal> ReadOnly;
  };
  /// Replaces the findings of each of \p Members, which are in the order of
  /// their parses, by those that the checks have for all together.
  void link(llvm::ArrayRef<Member> Members, UnlinkedFiles Others);

private:
  struct Shared;
  struct Tree;
  void parse(Tree &Into, clang::DiagnosticConsumer &Errors);

  std::unique_ptr<Shared> All;
  std::multimap<const Job *, std::unique_ptr<Tree>> Trees;
};

} // namespace rowmap::cli

#endif
