//===- HipFinder.cpp - Offload code that no check knows -------------------===//

#include "tool/driver/HipFinder.h"
#include "rules/core/Paths.h"
#include "rules/core/Routines.h"
#include "rules/model/parse/DirectiveWords.h"
#include "tool/project/Flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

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

std::set<Gap> findFortranOpenACC(const Job &J) {
  static const Regex OpenACC(
      "^([ \t]*!\\$acc|[c*]\\$acc|[ \t]*(!\\$ )?[ \t]*use[ \t:]+openacc|"
      "[ \t]*#[ \t]*define.*\\$acc)([^a-z_]|$)",
      Regex::IgnoreCase);
  static const Regex Include("^[ \t#]*include[ \t]*['\"<]([^'\">]+)",
                             Regex::IgnoreCase);
  ClangFlags Flags =
      expectedToOptional(translateCommand(J)).value_or(ClangFlags());
  Gap::Kind Why = Flags.OpenMP && !Flags.OpenACC ? Gap::Kind::ModelLeftOff
                                                 : Gap::Kind::FortranOpenACC;
  std::vector<std::string> Directories = {sys::path::parent_path(J.File).str()};
  std::set<Gap> Gaps;
  for (auto [Flag, Value] :
       zip(Flags.Args, drop_begin(Flags.Args, !Flags.Args.empty())))
    if (Flag == "-I")
      Directories.push_back(realPath(Value, J.Directory));
    else if (Flag == "-D" && OpenACC.match("#define " + Value))
      Gaps.insert({Why, realPath(J.File)});

  std::vector<std::string> Files = {realPath(J.File)};
  for (size_t Next = 0; Next < Files.size(); ++Next) {
    auto Text = MemoryBuffer::getFile(Files[Next]);
    if (!Text)
      continue;
    bool IsListed = false;
    for (line_iterator Line(**Text); !Line.is_at_end(); ++Line) {
      if (!IsListed && OpenACC.match(*Line)) {
        Gaps.insert({Why, Files[Next], unsigned(Line.line_number())});
        IsListed = true;
      }
      SmallVector<StringRef> Parts;
      if (!Include.match(*Line, &Parts))
        continue;
      for (StringRef Directory : Directories)
        if (std::string Path = realPath(Parts[1], Directory);
            sys::fs::is_regular_file(Path) && !is_contained(Files, Path))
          Files.push_back(std::move(Path));
    }
  }
  return Gaps;
}

} // namespace rowmap::cli
