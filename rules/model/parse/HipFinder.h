//===- HipFinder.h - Finds HIP, which no check knows ------------*- C++ -*-===//

#ifndef ROWMAP_MODEL_PARSE_HIPFINDER_H
#define ROWMAP_MODEL_PARSE_HIPFINDER_H

#include "rules/core/Routines.h"
#include "rules/model/parse/PragmaTokens.h"

namespace rowmap {

/// Finds where HIP starts in each of the user's files. Inactive branches don't
/// count, since portable code has one for each vendor.
class HipFinder : public clang::PPCallbacks {
public:
  explicit HipFinder(const clang::SourceManager &SM) : SM(SM) {}

  /// Call with each token that the parser gets.
  void watch(const clang::Token &Next) {
    if (isOffloadRoutine(nameOf(Next), Runtime::Hip))
      add(SM.getExpansionLoc(Next.getLocation()));
  }

  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &,
                          llvm::StringRef Name, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (!File &&
        (Name.starts_with("hip/") || isOffloadRoutine(Name, Runtime::Hip)))
      add(Hash);
  }

  auto starts() const { return llvm::make_second_range(Starts); }

private:
  void add(clang::SourceLocation At) {
    if (!SM.isInSystemHeader(At))
      Starts.try_emplace(SM.getFileID(At), At);
  }

  const clang::SourceManager &SM;
  llvm::DenseMap<clang::FileID, clang::SourceLocation> Starts;
};

} // namespace rowmap

#endif
