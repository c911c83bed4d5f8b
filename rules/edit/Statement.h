//===- Statement.h - A statement that new code goes next to -----*- C++ -*-===//

#ifndef ROWMAP_EDIT_STATEMENT_H
#define ROWMAP_EDIT_STATEMENT_H

#include "rules/edit/Layout.h"
#include "rules/model/UseIndex.h"

namespace rowmap {

/// A statement that new code goes next to, or replaces.
class Statement {
public:
  /// The statement that \p Node is, or is in, with the whole of a macro that
  /// makes it and the semicolon after that.
  static llvm::Expected<Statement> around(const clang::Stmt &Node,
                                          const UseIndex &Index);

  /// The same, but refuses a statement that is more than an expression, or a
  /// macro around one, and so can't be moved into a block.
  static llvm::Expected<Statement> alone(const clang::Stmt &Node,
                                         const UseIndex &Index);

  const clang::Stmt &node() const { return *Node; }
  clang::SourceLocation begin() const { return First.begin(); }
  clang::SourceLocation end() const { return Last.end(); }

  /// These add braces where the statement is the body of another.
  Fix before(const Code &Lines) const { return between(Lines, {}); }
  Fix between(const Code &Before, const Code &After) const;
  Fix replace(const Code &Lines) const;
  bool isInBlock() const { return !First.needsBraces(); }
  /// Only for a statement in a block.
  Fix after(const Code &Lines) const { return {{Last.after(Lines)}}; }

private:
  Statement(const clang::Stmt &Node, Layout First, Layout Last)
      : Node(&Node), First(std::move(First)), Last(std::move(Last)) {}

  const clang::Stmt *Node;
  Layout First, Last;
  /// None for a statement in a block.
  llvm::SmallVector<Edit, 2> Braces;
};

/// \p Wanted, with a number if that name has a meaning at one of \p Users.
std::string freshName(const llvm::Twine &Wanted,
                      llvm::ArrayRef<const clang::Stmt *> Users,
                      const UseIndex &Index);

/// Whether the function of \p Node has a label or a `switch`. C++ lets no jump
/// pass a declaration that has an initializer.
bool hasJumps(const clang::Stmt &Node, const UseIndex &Index);

} // namespace rowmap

#endif
