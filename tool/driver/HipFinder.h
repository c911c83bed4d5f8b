//===- HipFinder.h - Finds HIP, which no check knows ------------*- C++ -*-===//
//
// Code that was not checked must not look clean, so HIP is listed as a gap.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_HIPFINDER_H
#define ROWMAP_DRIVER_HIPFINDER_H

#include "rules/core/Job.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/DenseSet.h"

namespace rowmap::cli {

/// Lists where HIP starts in each of the user's files. Inactive branches don't
/// count, since portable code has one for each vendor.
class HipFinder : public clang::PPCallbacks {
public:
  HipFinder(const clang::SourceManager &SM, std::set<Gap> &Gaps)
      : SM(SM), Gaps(Gaps) {}

  /// Call with each token that the parser gets.
  void watch(const clang::Token &Next);
  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &,
                          llvm::StringRef Name, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;

private:
  void add(clang::SourceLocation At);

  const clang::SourceManager &SM;
  std::set<Gap> &Gaps;
  llvm::DenseSet<clang::FileID> Listed;
};

/// The analysis of a file that doesn't parse because of the HIP in \p Gaps.
Analysis onlyHip(const Job &J, std::set<Gap> Gaps);

} // namespace rowmap::cli

#endif
