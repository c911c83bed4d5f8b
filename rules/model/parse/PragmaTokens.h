//===- PragmaTokens.h - The tokens of a pragma ------------------*- C++ -*-===//

#ifndef ROWMAP_MODEL_PARSE_PRAGMATOKENS_H
#define ROWMAP_MODEL_PARSE_PRAGMATOKENS_H

#include "clang/Lex/Preprocessor.h"

namespace rowmap {

/// The spelling of an identifier or a keyword; empty for any other token.
llvm::StringRef nameOf(const clang::Token &Word);

/// Splits \p Tokens into words, each with its arguments, and drops the commas.
std::vector<llvm::ArrayRef<clang::Token>>
splitWords(llvm::ArrayRef<clang::Token> Tokens);

/// The tokens of a length, and the bracket that closes its section.
struct LengthSpan {
  size_t Begin = 0, End = 0, Close = 0;
};

/// Scans the brackets that open at \p Open. Begin is 0 for a plain subscript,
/// and Close is 0 if they never close.
LengthSpan scanBrackets(llvm::ArrayRef<clang::Token> Tokens, size_t Open);

clang::Token makeToken(clang::tok::TokenKind Kind, clang::SourceLocation At);

/// Takes the rest of a pragma's line from \p PP. The last token is its end.
std::vector<clang::Token> takeLine(clang::Preprocessor &PP);

/// Makes \p Tokens the next that \p PP gives.
void putBack(clang::Preprocessor &PP, llvm::ArrayRef<clang::Token> Tokens,
             bool ExpandsMacros);

} // namespace rowmap

#endif
