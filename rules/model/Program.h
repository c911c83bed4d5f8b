//===- Program.h - The functions and directives of a file -------*- C++ -*-===//

#ifndef ROWMAP_MODEL_PROGRAM_H
#define ROWMAP_MODEL_PROGRAM_H

#include "rules/model/RewrittenCode.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>

namespace rowmap {

/// The user's code in one translation unit: all but the system headers.
class Program {
public:
  explicit Program(clang::ASTContext &Context);
  Program(const Program &) = delete;

  clang::ASTContext &context() const { return Context; }
  const clang::SourceManager &sources() const;

  /// Every function and lambda with a body. A template is here as written, and
  /// again for each instantiation.
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const {
    return Functions;
  }

  /// The directives of all functions(), each function's in source order.
  const std::deque<Directive> &directives() const { return Directives; }

  /// The directive that \p Node is, or null.
  const Directive *directive(const clang::Stmt *Node) const {
    return ByNode.lookup(Node);
  }

  /// The calls of OpenACC's routines that act as a data directive does.
  llvm::ArrayRef<const clang::CallExpr *> dataRoutineCalls() const {
    return DataRoutineCalls;
  }

  /// The entries and exits that earlier fixes have made.
  llvm::ArrayRef<RewrittenUse> rewrittenUses() const { return Rewritten; }

private:
  class FunctionReader;

  clang::ASTContext &Context;
  std::vector<const clang::FunctionDecl *> Functions;
  std::deque<Directive> Directives;
  llvm::DenseMap<const clang::Stmt *, const Directive *> ByNode;
  std::vector<const clang::CallExpr *> DataRoutineCalls;
  std::vector<RewrittenUse> Rewritten;
};

/// The children of \p Node as the user wrote them: a directive has its
/// statement alone, without captures or clauses, and a lambda only its
/// captures.
llvm::SmallVector<const clang::Stmt *, 4> children(const clang::Stmt &Node);

/// Visits \p Root and all under it, as children() sees it, parents first and in
/// source order. The parent of Root is null. Uses no recursion.
void walk(
    const clang::Stmt *Root,
    llvm::function_ref<void(const clang::Stmt &Node, const clang::Stmt *Parent)>
        Visit);

/// What the names of rowmap.h's functions start with.
constexpr llvm::StringRef GeneratedName = "rowmap";

} // namespace rowmap

#endif
