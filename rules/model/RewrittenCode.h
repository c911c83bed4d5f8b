//===- RewrittenCode.h - Recognises rowmap's own output ---------*- C++ -*-===//
//
// The `table` strategy is known by its calls into rowmap.h. The loops of `rows`
// are ordinary code, and are known by the comment that opens their `#ifdef`.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_REWRITTENCODE_H
#define ROWMAP_MODEL_REWRITTENCODE_H

#include "rules/core/Strategy.h"
#include "rules/model/Directive.h"
#include <map>

namespace rowmap {

/// A table that an earlier fix enters or exits with its rows, or updates in a
/// way that suits only one strategy.
struct RewrittenUse {
  Strategy With;
  rowmap::Model Model;
  /// That of the directive that it stands for.
  DirectiveKind Kind;
  const clang::Expr *Table;
  /// The `| ROWMAP_UNNAMED` among its flags, as tokens; invalid without one.
  clang::SourceRange Unnamed;
  /// The construct that it maps the table for, or null.
  const Directive *Construct = nullptr;
  /// For generated code under an `#ifdef`: all of that, and a directive in it.
  clang::CharSourceRange Block;
  const Directive *Inside = nullptr;
  const clang::FunctionDecl *Function = nullptr;
  /// Whether Table is no table, but objects that are copied with their targets.
  bool IsObject = false;
};

/// What \p Node does, if it is the call that a macro of rowmap.h expands to.
/// The start of any construct counts as that of a data region.
std::optional<RewrittenUse> readRowmapMacro(const clang::Stmt &Node,
                                            const clang::ASTContext &Context);

/// The comment that opens a block, before the names of its tables.
std::string blockComment(DirectiveKind Kind);

/// The offset just past the first `#endif` after \p From in \p Text, or `npos`.
size_t endOfConditional(llvm::StringRef Text, size_t From);

/// Generated text, from its `#ifdef` to the end of the `#endif`.
struct GeneratedBlock {
  unsigned Begin, End;
  Strategy With;
  /// Whether it enters, exits or updates.
  DirectiveKind Kind;
  /// Whether it stands for a standalone directive, or for one end of a
  /// construct.
  bool IsStandalone;
};

/// The user's expressions for the tables that \p Base, in the generated code
/// \p Block, is or is a part of.
llvm::SmallVector<const clang::Expr *, 1>
tablesBehind(const clang::Expr &Base, clang::CharSourceRange Block);

class GeneratedBlocks {
public:
  explicit GeneratedBlocks(const clang::SourceManager &Sources)
      : Sources(Sources) {}

  /// The block that \p D is in, or that it follows as the rewritten construct.
  const GeneratedBlock *of(const Directive &D);

private:
  const clang::SourceManager &Sources;
  std::map<clang::FileID, std::vector<GeneratedBlock>> ByFile;
};

} // namespace rowmap

#endif
