//===- Layout.h - How a file spells and lays out its code -------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_LAYOUT_H
#define ROWMAP_FORTRAN_LAYOUT_H

#include "rules/fortran/Sources.h"

namespace rowmap::fortran {

/// Whether \p Character is in the file as it is, and not made by a macro.
bool isLiteral(const char &Character, Sources &Read);

/// The text of a node as its author wrote it, on one line. Empty if a macro
/// makes that impossible to tell.
std::string spelling(llvm::StringRef Cooked, Sources &Read);
/// The same for a message, which is never empty.
std::string shown(llvm::StringRef Cooked, Sources &Read);
/// The spelling of \p N; empty if it has none, or may have side effects.
std::string repeatable(const Node &N, Sources &Read);

/// Where the first word of a directive or of a statement is.
cli::Message startOf(const Node &N, Sources &Read);
/// Whether a line can go right before the one on which \p N starts.
bool startsItsLine(const Node &N, Sources &Read);
/// Whether \p Inner lies in a branch of an `#if` that \p Outer is not in.
bool isUnderOwnIf(const cli::Message &Inner, const cli::Message &Outer,
                  Sources &Read);

/// A line that is to be added, before it is broken to fit.
struct Line {
  enum Form {
    Directive,
    Statement,
    OpenMPStatement, ///< One that a build without OpenMP takes for a comment.
  };
  Form Is = Directive;
  std::string Text;
  /// How many added constructs lie around it.
  unsigned Depth = 0;
};

/// How the lines look that go beside a directive or a statement.
class Layout {
public:
  /// \p Beside and \p Like are first words. The lines follow the upper or lower
  /// case of \p Like.
  Layout(const cli::Message &Beside, const cli::Message &Like, bool IsOpenACC,
         Sources &Read);

  std::string cased(llvm::StringRef Words) const {
    return IsUpper ? Words.upper() : Words.str();
  }
  /// Each line ends with a line break.
  std::string print(llvm::ArrayRef<Line> Lines) const;
  /// The lines that add \p Text to a directive.
  std::string continuation(llvm::StringRef Text) const;

  bool IsFixedForm = false;
  size_t Width = 0;
  llvm::StringRef Newline;

private:
  std::string wrap(std::string Start, const std::string &Stem,
                   llvm::StringRef Text) const;

  /// A directive's line up to the end of its sentinel.
  std::string Sentinel;
  bool IsUpper = false;
};

} // namespace rowmap::fortran

#endif
