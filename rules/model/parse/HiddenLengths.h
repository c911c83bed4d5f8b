//===- HiddenLengths.h - Keeps constant sections in the AST -----*- C++ -*-===//
//
// Sema rejects `map(a[0:8][0:m])` on a pointer table and drops the item, but
// only when it can see that the outer length is a constant. So each outer
// length is passed through a builtin that Sema can't evaluate, and the reader
// takes it out again. The same goes for a negative lower bound in OpenACC,
// which Sema rejects even for a pointer into the middle of a block.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_PARSE_HIDDENLENGTHS_H
#define ROWMAP_MODEL_PARSE_HIDDENLENGTHS_H

#include "rules/model/Program.h"
#include "clang/Lex/Preprocessor.h"

namespace rowmap {

/// Hides the outer lengths in the tokens of a `target` directive. Returns
/// how many there were.
unsigned hideOuterLengths(std::vector<clang::Token> &Tokens,
                          clang::Preprocessor &PP);

/// Hides the lower bounds that may be negative in an OpenACC directive.
void hideLowerBounds(std::vector<clang::Token> &Tokens,
                     clang::Preprocessor &PP);

/// Appends an expression with the value of \p Length that Sema can't evaluate.
void appendHidden(std::vector<clang::Token> &Out,
                  llvm::ArrayRef<clang::Token> Length, clang::SourceLocation At,
                  clang::Preprocessor &PP);

/// Undoes appendHidden(): the expression that the user wrote, or null if they
/// left it out. Any other \p Length is returned as it is.
const clang::Expr *revealLength(const clang::Expr *Length);

/// Reports what Sema would have said of the sections of true arrays, had it
/// seen their outer lengths.
void reportHiddenErrors(const Program &In);

} // namespace rowmap

#endif
