//===- Tokens.cpp - Source text as raw tokens -----------------------------===//

#include "tool/project/Tokens.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {

static std::string withoutContinuations(StringRef Spelling) {
  std::string Joined;
  while (!Spelling.empty())
    if (!Spelling.consume_front("\\\n") && !Spelling.consume_front("\\\r\n")) {
      Joined += Spelling.front();
      Spelling = Spelling.drop_front();
    }
  return Joined;
}

RawTokens::RawTokens(StringRef Code) {
  LangOptions Lang;
  Lang.CPlusPlus = Lang.CPlusPlus11 = Lang.CPlusPlus14 = true;
  Lang.LineComment = Lang.RawStringLiterals = Lang.CUDA = true;
  Lexer Reader(SourceLocation(), Lang, Code.begin(), Code.begin(), Code.end());

  std::vector<size_t> Bounds;
  Token Next;
  for (Reader.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Reader.LexFromRawLexer(Next)) {
    if (All.empty() || Next.isAtStartOfLine())
      Bounds.push_back(All.size());
    StringRef Spelling(Reader.getBufferLocation() - Next.getLength(),
                       Next.getLength());
    All.push_back(Next.needsCleaning()
                      ? StringRef(withoutContinuations(Spelling)).copy(Arena)
                      : Spelling);
  }
  Bounds.push_back(All.size());
  for (auto [Begin, End] : zip(Bounds, drop_begin(Bounds)))
    Lines.push_back(all().slice(Begin, End - Begin));
}

} // namespace rowmap::cli
