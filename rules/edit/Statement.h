//===- Statement.h - A statement that new code goes next to -----*- C++ -*-===//

#ifndef ROWMAP_EDIT_STATEMENT_H
#define ROWMAP_EDIT_STATEMENT_H

#include "rules/edit/Layout.h"
#include "rules/model/Unit.h"
#include "rules/model/UseIndex.h"

namespace rowmap {

/// Unlike a Layout, it adds the braces that new code needs.
class Statement {
public:
  /// The statement that \p Node is, or is in, with the whole of a macro that
  /// makes it and the semicolon after that.
  static llvm::Expected<Statement> around(const clang::Stmt &Node, Unit &File);

  /// The same, but refuses a statement that is more than an expression, or a
  /// macro around one, and so can't be moved into a block.
  static llvm::Expected<Statement> alone(const clang::Stmt &Node, Unit &File);

  const clang::Stmt &node() const { return *Node; }
  clang::SourceLocation begin() const { return First.begin(); }
  clang::SourceLocation end() const { return Last.end(); }

  const clang::FunctionDecl &function() const;

  /// \p Wanted, or a numbered form of it, for a variable in a new block here.
  std::string localName(const llvm::Twine &Wanted) const;

  /// These add braces where the statement is the body of another.
  Fix before(const Code &Lines) const { return between(Lines, {}); }
  Fix between(const Code &Before, const Code &After) const;
  Fix replace(const Code &Lines) const;
  bool isInBlock() const { return !First.needsBraces(); }
  /// Only for a statement in a block.
  Fix after(const Code &Lines) const { return {{Last.after(Lines)}}; }

private:
  Statement(const clang::Stmt &Node, const Layout &Place, Unit &File)
      : Node(&Node), File(&File), First(Place), Last(Place) {}

  const clang::Stmt *Node;
  Unit *File;
  /// They differ where a semicolon follows a macro that ends in a brace.
  Layout First, Last;
  /// None for a statement in a block.
  llvm::SmallVector<Edit, 2> Braces;
};

/// The text of \p Range after \p Edits, which lie within it and don't overlap.
std::string editedText(clang::CharSourceRange Range, std::vector<Edit> Edits,
                       const clang::SourceManager &Sources);

/// Whether the function of \p Node has a label or a `switch`. C++ lets no jump
/// pass a declaration that has an initializer.
bool hasJumps(const clang::Stmt &Node, const UseIndex &Index);

} // namespace rowmap

#endif
