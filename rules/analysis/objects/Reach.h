//===- Reach.h - The pointers that lead on from an object -------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_OBJECTS_REACH_H
#define ROWMAP_ANALYSIS_OBJECTS_REACH_H

#include "rules/analysis/flow/DataFlow.h"

namespace rowmap {

/// A tree with a node for each struct, array and link on the way from an object
/// to what it leads to. A link is any type with a targetOf().
struct Reach {
  enum Kind { Record, Array, Link };
  /// Says whether a link belongs in the tree. It is asked parents first, with
  /// the nodes that lead to the link, which is the last.
  using Test = llvm::function_ref<bool(llvm::ArrayRef<const Reach *> Path)>;

  Kind What;
  /// The object, at each of the points that the tree is about.
  llvm::SmallVector<Object, 1> At;
  /// For a member, its declaration.
  const clang::FieldDecl *Field = nullptr;
  /// Those of a record's members that have links. For the others, their
  /// elements, if those have any.
  std::vector<Reach> Parts;
  /// Whether it is a link to a struct that is above it, as in a list. The tree
  /// ends there.
  bool IsRecursive = false;

  clang::QualType type() const { return At.front().type(); }
  /// Calls \p Visit with each link, parents first.
  void forEachLink(llvm::function_ref<void(const Reach &)> Visit) const;
};

/// The block that an item for \p Named is about: for a pointer, its target.
inline Memory dataOf(const Object &Named) {
  return (Named.type()->isPointerType() ? Named.elements() : Named).storage();
}

/// The tree from \p Roots, which are one object at several points; nothing if
/// it has no link.
std::optional<Reach> reachOf(llvm::ArrayRef<Object> Roots,
                             Reach::Test IsWanted);

/// The last of \p Path, as a message shows it: "cells[i].speed". \p Root is the
/// text of the first, or empty for `this`.
std::string describePath(llvm::StringRef Root,
                         llvm::ArrayRef<const Reach *> Path);

} // namespace rowmap

#endif
