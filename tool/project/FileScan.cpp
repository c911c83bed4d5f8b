//===- FileScan.cpp - What the text of one file shows ---------------------===//

#include "tool/project/FileScan.h"
#include "rules/core/Routines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

using enum FileScan::Sign;

unsigned signsOfWord(StringRef Word) {
  return StringSwitch<unsigned>(Word)
      .Case("omp", OmpWord)
      .Case("target", TargetWord)
      .Case("acc", AccWord)
      .Cases({"_Pragma", "__pragma"}, PragmaOperator)
      .Case("unified_shared_memory", RequiresUnifiedMemory)
      .Case("declare", DeclaresForDevice)
      .Case("_OPENACC", TestsOpenACC)
      .Cases({"<<<", "__global__"}, DeviceCode)
      .StartsWith("ROWMAP_", DeviceCode)
      .Default(isOffloadRoutine(Word) ? DeviceCode : 0U);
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
  return Signs & ~DeviceCode;
}

unsigned signsOfLine(ArrayRef<StringRef> Line) {
  unsigned Signs = 0, AfterPragma = 0;
  bool FollowsPragma = false;
  for (StringRef Token : Line) {
    const unsigned Own = signsOfToken(Token);
    Signs |= Own;
    if (FollowsPragma)
      AfterPragma |= Own;
    // As in `#pragma omp`, `_Pragma("omp")` and `DO_PRAGMA(omp)`.
    if (Token != "(")
      FollowsPragma = Token.ends_with_insensitive("pragma");
  }
  if (AfterPragma & AccWord && !(AfterPragma & OmpWord))
    Signs |= AccDirective;
  if (!(Signs & AccDirective) && !(AfterPragma & OmpWord && Signs & TargetWord))
    Signs &= ~DeclaresForDevice;
  if (!(AfterPragma & OmpWord))
    return Signs & ~RequiresUnifiedMemory;
  return Signs & TargetWord ? Signs | TargetDirective : Signs;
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

} // namespace

bool FileScan::mayOffload() const {
  return has(DeviceCode | AccDirective) || (has(OmpWord) && has(TargetWord)) ||
         (has(AccWord) && has(PragmaOperator));
}

bool mayOffload(ArrayRef<StringRef> Tokens) {
  return FileScan{signsOfLine(Tokens)}.mayOffload();
}

FileScan scanTokens(const RawTokens &Tokens) {
  FileScan Scan;
  int OpenConditions = 0, OpenBrackets = 0;
  for (ArrayRef<StringRef> Line : Tokens.lines()) {
    StringRef Directive = Line.size() > 1 && Line[0] == "#" ? Line[1] : "";
    if (Directive.starts_with("include") || Directive == "import") {
      if (auto Included = readInclude(Line.drop_front(2))) {
        Included->IsConditional = OpenConditions > 0;
        Scan.Includes.push_back(std::move(*Included));
      } else {
        Scan.Signs |= Doubt;
      }
      continue;
    }
    OpenConditions += Directive.starts_with("if") - (Directive == "endif");
    if (Directive == "error" && OpenConditions == 0)
      Scan.Signs |= Doubt;
    const unsigned Signs = signsOfLine(Line);
    Scan.Signs |= Signs;
    if (Directive == "define")
      Scan.MacroSigns |= Signs & ~DeviceCode;
    for (StringRef Token : Line)
      if (Directive.empty() && Token.size() == 1)
        OpenBrackets += StringRef("([{").contains(Token[0]) -
                        StringRef(")]}").contains(Token[0]);
  }
  if (OpenBrackets != 0 || OpenConditions != 0)
    Scan.Signs |= Doubt;
  return Scan;
}

FileScan scanText(StringRef Code) { return scanTokens(RawTokens(Code)); }

FileScan scanFortran(StringRef Code) {
  static const Regex OpenACC(
      "^([ \t]*!\\$acc|[c*]\\$acc|[ \t]*(!\\$ )?[ \t]*use[ \t:]+openacc|"
      "[ \t]*#[ \t]*define.*\\$acc)([^a-z_]|$)");
  static const Regex Include(
      "^[ \t#]*([!c*]\\$[ \t]+)?include[ \t]*['\"<]([^'\">]+)",
      Regex::IgnoreCase);
  FileScan Scan;
  Code.consume_front("\xEF\xBB\xBF");
  for (StringRef Written : split(Code, '\n')) {
    const std::string Line = Written.lower();
    const auto Has = [&](StringRef Text) {
      return StringRef(Line).contains(Text);
    };
    const auto Add = [&](bool IsShown, unsigned Signs) {
      Scan.Signs |= IsShown ? Signs : 0;
    };
    Add(Has("$omp"), OmpWord);
    Add(Has("target"), TargetWord);
    Add(Has("$acc"), AccWord | PragmaOperator);
    Add(Has("$omp") && Has("target"), TargetDirective);
    Add(Has("$omp") && Has("unified_shared_memory"), RequiresUnifiedMemory);
    Add(Has("declare") && (Has("$acc") || (Has("$omp") && Has("target"))),
        DeclaresForDevice);
    Add(Has("acc") && OpenACC.match(Line), AccDirective);
    if (SmallVector<StringRef> Parts;
        Has("include") && Include.match(Written, &Parts))
      Scan.Includes.push_back({Parts[2].str(), /*IsQuoted=*/true});
  }
  return Scan;
}

} // namespace rowmap::cli
