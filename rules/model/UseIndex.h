//===- UseIndex.h - Where each variable is named ----------------*- C++ -*-===//

#ifndef ROWMAP_MODEL_USEINDEX_H
#define ROWMAP_MODEL_USEINDEX_H

#include "rules/model/Program.h"

namespace rowmap {

/// The way up from any statement of the linked files, outside uninstantiated
/// templates.
class UseIndex : SpansFiles {
public:
  explicit UseIndex(const Program &In);

  const Program &program() const { return In; }

  /// In source order within each function.
  llvm::ArrayRef<const clang::DeclRefExpr *>
  uses(const clang::VarDecl &Variable) const;
  /// The statement that declares a local variable, or null.
  const clang::DeclStmt *declaration(const clang::VarDecl &Variable) const {
    return Declarations.lookup(&Variable);
  }

  /// Null for the body of a function.
  const clang::Stmt *parent(const clang::Stmt &Node) const {
    return Parents.lookup(&Node);
  }
  /// \p Node with the parentheses and casts around it.
  const clang::Expr &withCasts(const clang::Expr &Node) const;
  /// The parent of withCasts().
  const clang::Stmt *user(const clang::Expr &Node) const {
    return parent(withCasts(Node));
  }
  /// Whether \p Inner is \p Outer or a part of it.
  bool contains(const clang::Stmt &Outer, const clang::Stmt &Inner) const;
  const clang::FunctionDecl *function(const clang::Stmt &Node) const;

private:
  const Program &In;
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> Parents;
  llvm::DenseMap<const clang::Stmt *, const clang::FunctionDecl *> Bodies;
  llvm::DenseMap<const clang::Decl *, const clang::DeclStmt *> Declarations;
  llvm::DenseMap<const clang::Decl *,
                 llvm::SmallVector<const clang::DeclRefExpr *, 2>>
      Uses;
};

/// Whether \p Node is in the operand of a `sizeof`.
bool isInSizeof(const clang::Stmt &Node, const UseIndex &Index);

/// Whether the variable \p Name is only read there.
bool isRead(const clang::Expr &Name, const UseIndex &Index);

/// The variable that \p Value is, apart from casts; otherwise null.
const clang::VarDecl *namedVariable(const clang::Expr *Value);

} // namespace rowmap

#endif
