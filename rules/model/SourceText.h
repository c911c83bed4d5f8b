//===- SourceText.h - The user's spelling -----------------------*- C++ -*-===//

#ifndef ROWMAP_MODEL_SOURCETEXT_H
#define ROWMAP_MODEL_SOURCETEXT_H

#include "clang/AST/ASTContext.h"
#include "clang/Lex/Token.h"
#include <string>
#include <vector>

namespace rowmap {

/// The characters of a file that make exactly the tokens of \p Tokens; invalid
/// if there are none, as when a macro makes only some of them.
clang::CharSourceRange fileRange(clang::SourceRange Tokens,
                                 const clang::ASTContext &Context);

/// The unexpanded tokens that start in \p Range, without comments.
std::vector<clang::Token> rawTokens(clang::CharSourceRange Range,
                                    const clang::ASTContext &Context);

/// The comments in \p Range, each with its delimiters.
std::vector<std::string> commentsIn(clang::CharSourceRange Range,
                                    const clang::ASTContext &Context);

/// \p Tokens on one line, with one blank wherever the file has any space.
std::string spell(llvm::ArrayRef<clang::Token> Tokens,
                  const clang::ASTContext &Context);

/// The text of \p Range without comments and line continuations; empty if the
/// range is invalid.
std::string spell(clang::CharSourceRange Range,
                  const clang::ASTContext &Context);

/// Whether \p A comes before \p B, judged by where macros are expanded.
bool isBefore(clang::SourceLocation A, clang::SourceLocation B,
              const clang::SourceManager &Sources);

/// A `#` line of a file, unevaluated.
struct PreprocessorLine {
  /// "if", "include", "pragma", ...
  std::string Name;
  /// The location of the `#`.
  clang::SourceLocation Begin;
  /// The tokens after the name.
  std::vector<clang::Token> Rest;
  /// Whether any code comes before it in the range that was read.
  bool FollowsCode = false;

  bool opensConditional() const { return Name.starts_with("if"); }
  bool switchesBranch() const { return Name.starts_with("el"); }
  bool closesConditional() const { return Name == "endif"; }
};

/// The lines in \p Range, in active and inactive branches alike.
std::vector<PreprocessorLine>
preprocessorLines(clang::CharSourceRange Range,
                  const clang::ASTContext &Context);

/// The lines of a whole file.
std::vector<PreprocessorLine>
preprocessorLines(clang::FileID File, const clang::ASTContext &Context);

/// From the `#` at \p Begin to the end of the line's last token; invalid if no
/// `#` is written there.
clang::CharSourceRange preprocessorLineAt(clang::SourceLocation Begin,
                                          const clang::ASTContext &Context);

} // namespace rowmap

#endif
