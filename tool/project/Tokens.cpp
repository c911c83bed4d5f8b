//===- Tokens.cpp - Source text as raw tokens -----------------------------===//

#include "tool/project/Tokens.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/StringSaver.h"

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

void forEachLine(StringRef Code,
                 function_ref<void(ArrayRef<StringRef>)> Visit) {
  LangOptions Lang;
  Lang.CPlusPlus = Lang.CPlusPlus11 = Lang.CPlusPlus14 = true;
  Lang.LineComment = Lang.RawStringLiterals = Lang.CUDA = true;
  Lexer Reader(SourceLocation(), Lang, Code.begin(), Code.begin(), Code.end());

  BumpPtrAllocator Arena;
  StringSaver Saver(Arena);
  SmallVector<StringRef, 64> Line;
  while (true) {
    Token Next;
    Reader.LexFromRawLexer(Next);
    if (!Line.empty() && (Next.isAtStartOfLine() || Next.is(tok::eof))) {
      Visit(Line);
      Line.clear();
    }
    if (Next.is(tok::eof))
      return;
    StringRef Spelling(Reader.getBufferLocation() - Next.getLength(),
                       Next.getLength());
    Line.push_back(Next.needsCleaning()
                       ? Saver.save(withoutContinuations(Spelling))
                       : Spelling);
  }
}

} // namespace rowmap::cli
