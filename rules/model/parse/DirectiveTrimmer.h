//===- DirectiveTrimmer.h - Gets past errors in directives ------*- C++ -*-===//
//
// After an error in a directive, Clang drops it along with its statement. So
// the file is parsed again, with those words of the directive left out that
// have no bearing on data. Only tokens change; fixes see the text as written.
// An error that does bear on data outlasts every trim, and fails the file.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_PARSE_DIRECTIVETRIMMER_H
#define ROWMAP_MODEL_PARSE_DIRECTIVETRIMMER_H

#include "rules/model/parse/DirectiveWords.h"
#include "clang/Lex/Preprocessor.h"
#include <map>

namespace rowmap {

/// How to trim pragmas, each known by how many come before it. That number is
/// the same in all parses with the same flags.
using Trims = std::map<unsigned, Trim>;

class DirectiveTrimmer : public clang::PPCallbacks {
public:
  DirectiveTrimmer(clang::Preprocessor &PP, const Trims &Wanted)
      : PP(PP), Wanted(Wanted) {}

  void PragmaDirective(clang::SourceLocation Loc,
                       clang::PragmaIntroducerKind Introducer) override;
  /// Call with each token that the parser gets.
  void watch(const clang::Token &Next);

  bool isInOpenMPDirective(clang::SourceLocation Loc) const;
  /// Whether \p Loc is at a loop that has a directive of each model. That calls
  /// for a parse with each model alone, and not for trimming.
  bool isAtSharedLoop(clang::SourceLocation Loc) const;

  /// The next trim that may cure an error. \p Places has the error's location,
  /// and then those of its notes.
  std::optional<Trims::value_type>
  cure(llvm::ArrayRef<clang::SourceLocation> Places) const;

private:
  struct Seen {
    unsigned Number = 0;
    clang::SourceLocation Begin, End;
    bool IsOpenMP = false;
    /// As the parser got them, so none if the directive was left out.
    std::vector<clang::Token> Tokens;
    /// Whether it follows the directive before it with no token between.
    bool IsStacked = false;

    DirectiveWords words() const { return {Tokens, IsOpenMP}; }
  };

  void trim(clang::SourceLocation Loc, Trim How);
  /// The last directive that starts at or before \p Loc, or null.
  const Seen *lastBefore(clang::SourceLocation Loc) const;
  /// The directive that holds \p Loc, or null.
  const Seen *around(clang::SourceLocation Loc) const;
  /// The directive that follows \p Upper with no code between, or null.
  const Seen *stackedOn(const Seen &Upper) const;
  std::optional<Trim> nextTrim(const Seen &Directive) const;

  clang::Preprocessor &PP;
  const Trims &Wanted;
  unsigned PragmaCount = 0;
  std::vector<Seen> Directives;
  enum { InCode, InDirective, AfterDirective } Position = InCode;
};

} // namespace rowmap

#endif
