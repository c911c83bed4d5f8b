//===- Scanner.cpp - Reads a project's sources without a parse ------------===//

#include "tool/project/Scanner.h"
#include "tool/project/Invocation.h"
#include "tool/project/Project.h"
#include "tool/project/TidyOptions.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::cli {

const FileScan *Scanner::scanFile(const std::string &Path, bool IsFortran) {
  StringMap<FileScan> &Known = IsFortran ? KnownAsFortran : KnownAsC;
  std::unique_lock Guard(Lock);
  if (auto Entry = Known.find(Path); Entry != Known.end())
    return &Entry->second;
  Guard.unlock();

  auto Text = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!Text)
    return nullptr;
  std::optional<RawTokens> Tokens;
  FileScan Scan = IsFortran ? scanFortran((*Text)->getBuffer())
                            : scanTokens(Tokens.emplace((*Text)->getBuffer()));
  if (Tokens && MakesOutlines)
    Scan.Entities = outlineOf(*Tokens);
  Guard.lock();
  return &Known.try_emplace(Path, std::move(Scan)).first->second;
}

bool Scanner::mentionsOffload(const std::string &Path) {
  return any_of(std::array{true, false}, [&](bool IsFortran) {
    const FileScan *File = scanFile(Path, IsFortran);
    return File && File->mayOffload();
  });
}

IncludeClosure Scanner::follow(ArrayRef<std::string> Files, StringRef Directory,
                               const IncludeSearch &How) {
  IncludeClosure Out;
  std::vector<std::pair<std::string, bool>> Pending;
  std::set<std::string> Seen;
  // Follows every match, and not only the first, as #include_next would.
  auto Find = [&](const FileScan::Include &Included, const SearchDir &Beside) {
    bool IsFound = false;
    auto Try = [&](const SearchDir &Dir) {
      std::string Path = sys::path::is_absolute(Included.Name)
                             ? Included.Name
                             : joinPath(Dir.Path, Included.Name);
      if (!sys::fs::is_regular_file(Path))
        return;
      IsFound = true;
      if (Dir.IsStandard)
        return;
      if (Path = How.NameOf(Path); Seen.insert(Path).second)
        Pending.emplace_back(Path, Dir.IsSystem);
    };
    if (Included.IsQuoted)
      Try(Beside);
    for_each(How.Dirs, Try);
    if (!IsFound && !Beside.IsSystem &&
        (Included.IsQuoted || !Included.IsConditional))
      Out.Whole.Signs |= FileScan::Doubt;
  };

  for (const std::string &File : Files)
    Find({File, /*IsQuoted=*/true}, {Directory.str()});
  while (!Pending.empty()) {
    auto [Path, IsSystem] = std::move(Pending.back());
    Pending.pop_back();
    const FileScan *File = scanFile(Path, How.IsFortran);
    if (!File) {
      Out.Whole.Signs |= FileScan::Doubt;
      continue;
    }
    Out.Whole.Signs |= IsSystem ? File->MacroSigns : File->Signs;
    if (!IsSystem)
      Out.Files[Path] = File;
    for (const FileScan::Include &Included : File->Includes)
      Find(Included, {sys::path::parent_path(Path).str(), IsSystem});
  }
  return Out;
}

static std::vector<SearchDir>
searchDirs(const clang::CompilerInvocation &Invocation, const Job &J,
           ArrayRef<std::string> Args) {
  std::vector<SearchDir> Dirs;
  for (const auto &Entry : Invocation.getHeaderSearchOpts().UserEntries) {
    bool IsSystem = Entry.Group > clang::frontend::Angled;
    StringRef AsGiven = Entry.Path;
    AsGiven.consume_front(J.Directory + "/");
    bool IsGiven =
        any_of(Args, [&](StringRef Arg) { return Arg.ends_with(AsGiven); });
    Dirs.push_back({Entry.Path, IsSystem, IsSystem && !IsGiven});
  }
  return Dirs;
}

JobScan Scanner::scan(const Job &J, const Settings &S) {
  if (!sys::fs::is_regular_file(J.File))
    return {};
  if (languageOf(J) != Language::CFamily)
    return {.IsHostOnly = !mentionsOffload(J.File) &&
                          expectedToOptional(tidyOptions(J.File, S))};
  // The parse will meet the same errors, and report them.
  std::optional<ClangSetup> Setup = expectedToOptional(prepareClang(J, S));
  if (!Setup)
    return {};
  auto Invocation = expectedToOptional(
      makeInvocation(J, Setup->Flags.Args, makeFileSystem(J, {})));
  if (!Invocation)
    return {};

  const clang::PreprocessorOptions &Given =
      (*Invocation)->getPreprocessorOpts();
  std::vector<std::string> Roots = {J.File};
  append_range(Roots,
               concat<const std::string>(Given.Includes, Given.MacroIncludes));
  auto [Files, Whole] = follow(
      Roots, J.Directory, {searchDirs(**Invocation, J, Setup->Flags.Args)});
  for (const auto &[Definition, IsUndef] : Given.Macros)
    Whole.Signs |= scanText(Definition).Signs & ~FileScan::Doubt;

  JobScan Out{.NeedsParse = Whole.mayOffload() || Whole.has(FileScan::Doubt),
              .IsHostOnly = !Whole.mayOffload()};
  for (const auto &[Path, File] : Files) {
    Out.Files.insert(realPath(Path));
    if (Path == J.File)
      Out.Own = &File->Entities;
    else
      Out.Headers.push_back(&File->Entities);
  }
  Out.IsCxx = (*Invocation)->getLangOpts().CPlusPlus;
  Out.Meaning = hash_combine_range(Out.Files);
  // A static and a shared library of one source differ in no more than these.
  for (const StringRef Arg : Setup->Flags.Args)
    if (Arg != "-D" && !Arg.starts_with_insensitive("-fpi") &&
        !Arg.ends_with("_EXPORTS"))
      Out.Meaning = hash_combine(Out.Meaning, Arg);
  return Out;
}

} // namespace rowmap::cli
