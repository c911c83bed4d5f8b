//===- CodeCursor.h - Matches source text against patterns ------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_CONVERT_CODECURSOR_H
#define ROWMAP_FIX_DIRECTIVES_CONVERT_CODECURSOR_H

#include "clang/AST/ASTContext.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/StringMap.h"
#include <memory>

namespace rowmap {

/// A position in a stretch of code. Copy it to be able to go back.
///
/// A pattern is code, in which a line break stands for the end of a `#` line.
/// White space, comments and the way that a string is split don't count.
///
///   @name    any one word or punctuation mark
///   @@name   the shortest run of them that fits, within one statement or `#`
///            line, and with its brackets balanced
///   `code`   code that may be absent
///
/// A name that occurs twice must match the same code, unless it is `_`.
class CodeCursor {
public:
  CodeCursor(clang::CharSourceRange Range, const clang::ASTContext &Context);

  /// Moves past \p Pattern, if that comes next.
  bool accept(const llvm::Twine &Pattern);
  /// Whether \p Pattern comes anywhere ahead. Doesn't move.
  bool find(const llvm::Twine &Pattern);
  /// What \p Name stood for in the last pattern that matched; empty if nothing.
  std::string operator[](llvm::StringRef Name) const;

  bool atEnd() const { return Next == Code->Words.size(); }
  /// The place of the next word, which must exist.
  clang::SourceLocation location() const;

private:
  struct Lexed {
    std::vector<clang::Token> Tokens;
    std::vector<std::string> Words;
    /// For each word, the index of its token.
    std::vector<size_t> TokenOf;
  };
  /// The first word, and the one past the last.
  using Run = std::pair<size_t, size_t>;
  using Runs = llvm::StringMap<Run>;

  std::optional<size_t> match(llvm::ArrayRef<llvm::StringRef> Pattern,
                              size_t At, Runs &Bound) const;
  std::optional<size_t> matchHole(llvm::ArrayRef<llvm::StringRef> Pattern,
                                  size_t At, Runs &Bound) const;

  const clang::ASTContext *Context;
  std::shared_ptr<const Lexed> Code;
  size_t Next = 0;
  Runs Captured;
};

} // namespace rowmap

#endif
