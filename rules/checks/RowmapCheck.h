//===- RowmapCheck.h - The base of every check ------------------*- C++ -*-===//
//
// The checks of a file run as one group: they share a Unit, and their fixes
// are merged before any is reported, so that no two edits conflict.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_ROWMAPCHECK_H
#define ROWMAP_CHECKS_ROWMAPCHECK_H

#include "clang-tidy/ClangTidyCheck.h"
#include "rules/checks/Finding.h"
#include "rules/checks/Together.h"
#include "rules/model/Unit.h"

namespace rowmap {

class RowmapCheck : public clang::tidy::ClangTidyCheck {
public:
  RowmapCheck(llvm::StringRef Name, clang::tidy::ClangTidyContext *Context);
  ~RowmapCheck() override;

  void registerPPCallbacks(const clang::SourceManager &,
                           clang::Preprocessor *PP,
                           clang::Preprocessor *) final;
  void registerMatchers(clang::ast_matchers::MatchFinder *Finder) final;
  void check(const clang::ast_matchers::MatchFinder::MatchResult &Result) final;
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) final;

protected:
  /// All findings of this check. Of several with one location and message, as
  /// from the instantiations of a template, the first is reported, and is fixed
  /// only if all have the same edits.
  virtual std::vector<Finding> find(Unit &File) = 0;

  /// Whether a finding at \p Location would be dropped, and so needs no fix:
  /// under NOLINT, or where another unit than \p File reports it.
  bool isLeftOut(clang::SourceLocation Location, const Unit &File);
  /// Whether a NOLINT comment silences this check at \p Location.
  bool isSilenced(clang::SourceLocation Location);

private:
  friend void checkTogether(llvm::ArrayRef<LinkedFile> Files,
                            UnlinkedFiles Others);
  void addUnit(Unit::Set &To, std::optional<cli::Refusal> ReadOnly);
  bool isSilenced(clang::SourceLocation Location, llvm::StringRef Check);
  void readOtherFiles();
  /// Whether the command runs the checks; see rules/core/TidyText.h.
  bool answersWithData() const;
  void report(const Finding &Found);
  void reportFacts(Unit &File);

  clang::tidy::ClangTidyContext &Tidy;
  Settings Configured;
  std::shared_ptr<FileChecks> Peers;
};

} // namespace rowmap

#endif
