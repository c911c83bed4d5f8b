//===- Program.h - The functions and directives of a file -------*- C++ -*-===//

#ifndef ROWMAP_MODEL_PROGRAM_H
#define ROWMAP_MODEL_PROGRAM_H

#include "rules/model/Linkage.h"
#include "rules/model/RewrittenCode.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>

namespace clang {
class Preprocessor;
} // namespace clang

namespace rowmap {

/// The user's code in one translation unit: all but the system headers.
class Program {
public:
  /// A file that is the only one of its linkage.
  Program(clang::ASTContext &Context, clang::Preprocessor &PP)
      : Program(Context, PP, Alone, {}) {}
  /// Adds itself to \p Shared. \p Begin is the first location of its parse.
  Program(clang::ASTContext &Context, clang::Preprocessor &PP, Linkage &Shared,
          clang::SourceLocation Begin);
  Program(const Program &) = delete;

  clang::ASTContext &context() const { return Context; }
  const clang::SourceManager &sources() const;
  clang::Preprocessor &preprocessor() const { return PP; }
  /// This file together with the others that are analysed with it.
  const Linkage &linkage() const { return Linked; }

  clang::SourceLocation begin() const { return Begin; }
  bool hasMain() const { return HasMain; }

  /// Every function and lambda with a body. A template is here as written, and
  /// again for each instantiation.
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const {
    return Functions;
  }

  /// The functions that a global's initialiser or an alias names.
  llvm::ArrayRef<const clang::FunctionDecl *> exposedFunctions() const {
    return Exposed;
  }

  /// The directives of all functions(), each function's in source order.
  const std::deque<Directive> &directives() const { return Directives; }

  /// The directive that \p Node is, in any linked file; or null.
  const Directive *directive(const clang::Stmt *Node) const {
    return Linked.directive(Node);
  }

  /// The calls of OpenACC's routines that act as a data directive does.
  llvm::ArrayRef<const clang::CallExpr *> dataRoutineCalls() const {
    return DataRoutineCalls;
  }

  /// The entries and exits of tables that earlier fixes have made.
  llvm::ArrayRef<RewrittenUse> rewrittenUses() const { return Rewritten; }
  /// Those that have `ROWMAP_UNNAMED`, be they of tables or of objects.
  llvm::ArrayRef<RewrittenUse> promises() const { return Promises; }

private:
  class FunctionReader;

  clang::ASTContext &Context;
  clang::Preprocessor &PP;
  Linkage Alone;
  Linkage &Linked;
  clang::SourceLocation Begin;
  bool HasMain = false;
  std::vector<const clang::FunctionDecl *> Functions, Exposed;
  std::deque<Directive> Directives;
  std::vector<const clang::CallExpr *> DataRoutineCalls;
  std::vector<RewrittenUse> Rewritten, Promises;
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
