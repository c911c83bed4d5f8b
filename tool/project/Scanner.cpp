//===- Scanner.cpp - Tells which files need no parse ----------------------===//

#include "tool/project/Scanner.h"
#include "rules/core/Paths.h"
#include "rules/core/Routines.h"
#include "tool/project/Invocation.h"
#include "tool/project/Tokens.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

unsigned signsOfWord(StringRef Word) {
  return StringSwitch<unsigned>(Word)
      .Case("omp", FileScan::Omp)
      .Case("target", FileScan::Target)
      .Case("acc", FileScan::Acc)
      .Cases({"_Pragma", "__pragma"}, FileScan::Pragma)
      .Cases({"<<<", "__global__"}, FileScan::Offload)
      .StartsWith("ROWMAP_", FileScan::Offload)
      .Default(isOffloadRoutine(Word) ? FileScan::Offload : 0U);
}

/// A string counts by its words, since `_Pragma` takes one.
unsigned signsOfToken(StringRef Token) {
  if (!Token.ends_with("\""))
    return signsOfWord(Token);
  SmallVector<StringRef> Words;
  SplitString(Token, Words, "\" \t(");
  unsigned Signs = 0;
  for (StringRef Word : Words)
    Signs |= signsOfWord(Word);
  return Signs & ~FileScan::Offload;
}

bool showsOffload(unsigned Signs) {
  auto Has = [&](unsigned Wanted) { return (Signs & Wanted) == Wanted; };
  return Has(FileScan::Offload) || Has(FileScan::Omp | FileScan::Target) ||
         Has(FileScan::Acc | FileScan::Pragma);
}

/// Reads the tokens after `#include`.
std::optional<FileScan::Include> readInclude(ArrayRef<StringRef> Tokens) {
  std::string Joined = join(Tokens, "");
  StringRef Name = Joined;
  bool IsQuoted = Name.consume_front("\"") && Name.consume_back("\"");
  if (!IsQuoted && !(Name.consume_front("<") && Name.consume_back(">")))
    return std::nullopt;
  return FileScan::Include{Name.str(), IsQuoted};
}

struct SearchDir {
  std::string Path;
  bool IsSystem = false;
  /// The compiler's own directories, whose headers offload nothing.
  bool IsStandard = false;
};

std::vector<SearchDir> searchDirs(const clang::CompilerInvocation &Invocation,
                                  const Job &J, ArrayRef<std::string> Args) {
  std::vector<SearchDir> Dirs;
  for (const auto &Entry : Invocation.getHeaderSearchOpts().UserEntries) {
    bool IsSystem = Entry.Group > clang::frontend::Angled;
    bool IsGiven =
        any_of(Args, [&](StringRef Arg) { return Arg.ends_with(Entry.Path); });
    Dirs.push_back({sys::path::is_absolute(Entry.Path)
                        ? Entry.Path
                        : joinPath(J.Directory, Entry.Path),
                    IsSystem, IsSystem && !IsGiven});
  }
  return Dirs;
}

} // namespace

bool FileScan::mayOffload() const { return showsOffload(Signs); }

FileScan scanText(StringRef Code) {
  FileScan Scan;
  int OpenConditions = 0, OpenBrackets = 0;
  forEachLine(Code, [&](ArrayRef<StringRef> Line) {
    StringRef Directive = Line.size() > 1 && Line[0] == "#" ? Line[1] : "";
    if (Directive.starts_with("include") || Directive == "import") {
      if (auto Included = readInclude(Line.drop_front(2))) {
        Included->IsConditional = OpenConditions > 0;
        Scan.Includes.push_back(std::move(*Included));
      } else {
        Scan.Signs |= FileScan::Doubt;
      }
      return;
    }
    OpenConditions += Directive.starts_with("if") - (Directive == "endif");
    if (Directive == "error" && OpenConditions == 0)
      Scan.Signs |= FileScan::Doubt;
    if (Directive == "pragma" && Line.size() > 2 && Line[2] == "acc")
      Scan.Signs |= FileScan::Offload;
    for (StringRef Token : Line) {
      unsigned Signs = signsOfToken(Token);
      Scan.Signs |= Signs;
      if (Directive == "define")
        Scan.MacroSigns |= Signs & ~FileScan::Offload;
      if (Directive.empty() && Token.size() == 1)
        OpenBrackets += StringRef("([{").contains(Token[0]) -
                        StringRef(")]}").contains(Token[0]);
    }
  });
  if (OpenBrackets != 0 || OpenConditions != 0)
    Scan.Signs |= FileScan::Doubt;
  return Scan;
}

const FileScan *Prescan::scanFile(const std::string &Path) {
  {
    std::scoped_lock Guard(Lock);
    if (auto Entry = Known.find(Path); Entry != Known.end())
      return &Entry->second;
  }
  auto Text = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!Text)
    return nullptr;
  FileScan Scan = scanText((*Text)->getBuffer());
  std::scoped_lock Guard(Lock);
  return &Known.try_emplace(Path, std::move(Scan)).first->second;
}

Prescan::Result Prescan::scan(const Job &J) {
  Result Out;
  if (languageOf(J) != Language::CFamily || !sys::fs::is_regular_file(J.File))
    return Out;
  // The parse will meet the same errors, and report them.
  std::optional<ClangSetup> Setup = expectedToOptional(prepareClang(J, S));
  if (!Setup || J.File.ends_with(".hip"))
    return Out;
  auto Invocation = expectedToOptional(
      makeInvocation(J, Setup->Flags.Args, makeFileSystem(J, {})));
  if (!Invocation)
    return Out;
  std::vector<SearchDir> Dirs = searchDirs(**Invocation, J, Setup->Flags.Args);

  unsigned Signs = 0;
  std::vector<std::pair<std::string, bool>> Pending = {{J.File, false}};
  std::set<std::string> Seen = {J.File};
  // Follows every match, and not only the first, as #include_next would.
  auto Follow = [&](const FileScan &From, const SearchDir &Beside) {
    for (const FileScan::Include &Included : From.Includes) {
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
        if (Path = absolutePath(Path); Seen.insert(Path).second)
          Pending.emplace_back(Path, Dir.IsSystem);
      };
      if (Included.IsQuoted)
        Try(Beside);
      for_each(Dirs, Try);
      if (!IsFound && !Beside.IsSystem &&
          (Included.IsQuoted || !Included.IsConditional))
        Signs |= FileScan::Doubt;
    }
  };

  const clang::PreprocessorOptions &Given =
      (*Invocation)->getPreprocessorOpts();
  for (const auto &[Definition, IsUndef] : Given.Macros)
    Signs |= scanText(Definition).Signs & ~FileScan::Doubt;
  FileScan Forced;
  for (const std::string &Name :
       concat<const std::string>(Given.Includes, Given.MacroIncludes))
    Forced.Includes.push_back({Name, /*IsQuoted=*/true});
  Follow(Forced, {J.Directory});

  while (!Pending.empty()) {
    auto [Path, IsSystem] = std::move(Pending.back());
    Pending.pop_back();
    const FileScan *File = scanFile(Path);
    if (!File) {
      Signs |= FileScan::Doubt;
      continue;
    }
    Signs |= IsSystem ? File->MacroSigns : File->Signs;
    if (!IsSystem)
      Out.Files.insert(realPath(Path));
    Follow(*File, {sys::path::parent_path(Path).str(), IsSystem});
  }
  Out.IsHostOnly = !showsOffload(Signs);
  Out.NeedsParse = (Signs & FileScan::Doubt) || showsOffload(Signs);
  return Out;
}

} // namespace rowmap::cli
