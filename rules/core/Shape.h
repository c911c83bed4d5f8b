//===- Shape.h - The blocks that make up a piece of data --------*- C++ -*-===//
//
// A shape is a tree with a node for each pointer, array, record and container
// on the way from a variable to its elements. The shape of `double **a` is
//
//   Pointer, Length n -> Pointer, Length m -> Element
//
// A type gives the nodes, the analysis or a section gives the bounds, and the
// emitters print code that walks the tree.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_SHAPE_H
#define ROWMAP_CORE_SHAPE_H

#include "rules/core/Bound.h"
#include <vector>

namespace rowmap {

struct Shape {
  enum Kind {
    Element,   ///< Data that is copied as it is.
    Pointer,   ///< Leads to a block of its own, of Length targets.
    Array,     ///< Holds Length targets in place.
    Record,    ///< A struct, a class or a union.
    Container, ///< A `std::vector`, which owns a block of targets.
  };

  Kind What = Element;
  /// The targets that count are those from Lower on. An unknown Lower is 0.
  Bound Lower, Length;
  /// A record's bases and members, or else the one target. Nothing is said of
  /// what a member points to or contains, as that may be the record again.
  std::vector<Shape> Parts;
  /// For a member of a record, its name.
  std::string Name;
  /// A type as generated code spells it, where a planner has chosen one: that
  /// of an element or a record, or one that can count up to Length.
  std::string Type;

  /// A node of the kind \p What, with \p Length of \p Target.
  static Shape of(Kind What, Bound Length, Shape Target);

  /// The pointers and arrays that a run of subscripts goes through, starting
  /// with this node.
  llvm::SmallVector<const Shape *, 3> dimensions() const;
  /// The first of dimensions(), and the pointers that follow it directly. For a
  /// table, these are its slots and then its rows.
  llvm::SmallVector<const Shape *, 3> levels() const;
  llvm::SmallVector<Shape *, 3> levels();
  /// What the last of levels() holds.
  const Shape &leaf() const;

  /// Whether a length in dimensions() depends on the index of a row.
  bool isJagged() const;
  /// Whether a copy of this node's own bytes would copy an address.
  bool holdsPointers() const;

  bool operator==(const Shape &) const = default;
};

} // namespace rowmap

#endif
