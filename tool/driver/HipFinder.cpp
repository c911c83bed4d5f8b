//===- HipFinder.cpp - Finds HIP, which no check knows --------------------===//

#include "tool/driver/HipFinder.h"
#include "rules/core/Paths.h"
#include "rules/core/Routines.h"
#include "rules/model/parse/PragmaTokens.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {

void HipFinder::watch(const Token &Next) {
  if (isOffloadRoutine(nameOf(Next), Runtime::Hip))
    add(SM.getExpansionLoc(Next.getLocation()));
}

void HipFinder::InclusionDirective(SourceLocation Hash, const Token &,
                                   StringRef Name, bool, CharSourceRange,
                                   OptionalFileEntryRef File, StringRef,
                                   StringRef, const clang::Module *, bool,
                                   SrcMgr::CharacteristicKind) {
  if (!File &&
      (Name.starts_with("hip/") || isOffloadRoutine(Name, Runtime::Hip)))
    add(Hash);
}

void HipFinder::add(SourceLocation At) {
  if (SM.isInSystemHeader(At) || !Listed.insert(SM.getFileID(At)).second)
    return;
  SmallString<128> File = SM.getFilename(At);
  SM.getFileManager().makeAbsolutePath(File);
  Gaps.insert({Gap::Kind::Hip, realPath(File), SM.getExpansionLineNumber(At)});
}

Analysis onlyHip(const Job &J, std::set<Gap> Gaps) {
  std::string File = realPath(J.File);
  if (none_of(Gaps, [&](const Gap &G) { return G.File == File; }))
    Gaps.insert({Gap::Kind::Hip, File});
  return {.Gaps = std::move(Gaps)};
}

} // namespace rowmap::cli
