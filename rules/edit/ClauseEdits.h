//===- ClauseEdits.h - Changes inside a directive ---------------*- C++ -*-===//

#ifndef ROWMAP_EDIT_CLAUSEEDITS_H
#define ROWMAP_EDIT_CLAUSEEDITS_H

#include "rules/edit/Fix.h"
#include "rules/model/Directive.h"

namespace rowmap {

/// What becomes of one list item.
struct ItemChange {
  /// Both null for a new item.
  DataItem Written;
  /// The item in its place; empty to remove it.
  std::string Text;
  /// The start of the clause that it must be in, e.g. "map(alloc: "; empty to
  /// stay in its own.
  std::string Opening;
};

/// Whether the clause's name, parentheses and commas are all written out, so
/// that its items can be edited.
bool isEditable(const Clause &List, const clang::ASTContext &Context);

/// The clauses that hold the new items among \p Changes.
std::string clausesFor(llvm::ArrayRef<ItemChange> Changes);

/// The smallest edits that make \p Changes and drop the clauses \p Removed.
/// Other items, comments and line breaks stay where they are.
std::vector<Edit> editClauses(const Directive &D,
                              llvm::ArrayRef<ItemChange> Changes,
                              llvm::ArrayRef<const Clause *> Removed,
                              const clang::ASTContext &Context);

} // namespace rowmap

#endif
