//===- PragmaTokens.cpp - The tokens of a pragma --------------------------===//

#include "rules/model/parse/PragmaTokens.h"

using namespace clang;

namespace rowmap {

StringRef nameOf(const Token &Word) {
  return Word.isAnnotation() || !Word.getIdentifierInfo()
             ? ""
             : Word.getIdentifierInfo()->getName();
}

/// How many of \p Tokens make the first word and its arguments.
static size_t wordLength(ArrayRef<Token> Tokens) {
  if (Tokens.size() < 2 || !Tokens[1].isOneOf(tok::l_paren, tok::l_square))
    return 1;
  size_t Length = 1;
  int Depth = 0;
  do {
    const Token &Next = Tokens[Length++];
    Depth += Next.isOneOf(tok::l_paren, tok::l_square) -
             Next.isOneOf(tok::r_paren, tok::r_square);
  } while (Depth > 0 && Length < Tokens.size());
  return Length;
}

std::vector<ArrayRef<Token>> splitWords(ArrayRef<Token> Tokens) {
  std::vector<ArrayRef<Token>> Words;
  while (!Tokens.empty()) {
    ArrayRef<Token> Next = Tokens.take_front(wordLength(Tokens));
    Tokens = Tokens.drop_front(Next.size());
    if (Next.size() > 1 || Next.front().isNot(tok::comma))
      Words.push_back(Next);
  }
  return Words;
}

LengthSpan scanBrackets(ArrayRef<Token> Tokens, size_t Open) {
  LengthSpan Span;
  unsigned Depth = 0, Conditionals = 0;
  for (size_t I = Open + 1; I < Tokens.size(); ++I) {
    const Token &Next = Tokens[I];
    if (Depth == 0 && Next.is(tok::r_square)) {
      Span.Close = I;
      Span.End = Span.End ? Span.End : I;
      break;
    }
    if (Next.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
      ++Depth;
    else if (Next.isOneOf(tok::r_paren, tok::r_square, tok::r_brace))
      --Depth;
    else if (Depth == 0 && Next.is(tok::question))
      ++Conditionals;
    else if (Depth == 0 && Next.is(tok::colon) && Conditionals)
      --Conditionals;
    else if (Depth == 0 && Next.is(tok::colon) && !Span.Begin)
      Span.Begin = I + 1;
    else if (Depth == 0 && Next.is(tok::colon) && !Span.End)
      Span.End = I;
  }
  return Span;
}

Token makeToken(tok::TokenKind Kind, SourceLocation At) {
  Token Made;
  Made.startToken();
  Made.setKind(Kind);
  Made.setLocation(At);
  return Made;
}

std::vector<Token> takeLine(Preprocessor &PP) {
  std::vector<Token> Line;
  do
    PP.Lex(Line.emplace_back());
  while (!Line.back().isOneOf(tok::eod, tok::eof));
  return Line;
}

void putBack(Preprocessor &PP, ArrayRef<Token> Tokens, bool ExpandsMacros) {
  auto Stream = std::make_unique<Token[]>(Tokens.size());
  llvm::copy(Tokens, Stream.get());
  PP.EnterTokenStream(std::move(Stream), Tokens.size(), !ExpandsMacros,
                      /*IsReinject=*/false);
}

} // namespace rowmap
