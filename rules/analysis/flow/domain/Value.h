//===- Value.h - What an expression or a cell may hold ----------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_DOMAIN_VALUE_H
#define ROWMAP_ANALYSIS_FLOW_DOMAIN_VALUE_H

#include "rules/analysis/flow/domain/Terms.h"

namespace rowmap::flow {

/// A block of memory; 0 is none.
using BlockId = unsigned;
/// A chain of fields, such as `.mesh.cells`; 0 is the empty one.
using PathId = unsigned;

/// The last step on the way from a block to a place in it or beyond it: into a
/// member of an element, or from a slot into its row. Routes are unique.
struct Route {
  const Route *Before = nullptr;
  /// The bytes that hold the elements or the slots, and the size of the array.
  const Term *Offset = nullptr, *Length = nullptr, *Size = nullptr;
  /// 0 for a step into a row.
  PathId Member = 0;
  /// The first table on the way, if any, and the Identity of its pointer.
  BlockId Table = 0;
  const Term *Identity = nullptr;
  /// For a row that is cut from a slab, the bytes up to the next one.
  const Term *Stride = nullptr;

  auto operator<=>(const Route &) const = default;
};

/// One place that a pointer may point to.
struct Target {
  BlockId Block = 0;
  PathId Path = 0;
  /// Its offset in the block or field, and the size of that, both in bytes.
  const Term *Offset = nullptr, *Size = nullptr;
  /// Whether it is in the device's copy of the block.
  bool IsCopy = false;
  /// Null for a place in the block itself, or if the way isn't known.
  const Route *Via = nullptr;

  bool operator==(const Target &) const = default;
};

/// An integer, a pointer, or the address of an lvalue or of a struct. A null or
/// uninitialised pointer has no targets.
struct Value {
  const Term *Number = nullptr;
  llvm::SmallVector<Target, 1> Targets;
  /// Whether it may point outside Targets.
  bool MayBeOther = false;
  /// Whether it once had too many targets, and so stays unknown.
  bool IsSaturated = false;
  bool MayBeNull = false;
  /// For a member: whether one branch has set it and another has not.
  bool MayBeUnset = false;

  /// Whether it points to an element of an array, or to a field of one.
  bool IsElement = false, IsInElement = false;
  /// For an element, its index.
  const Term *Subscript = nullptr;
  /// Which of the structs or slots that share its cells it is, or is a part of.
  const Term *Instance = nullptr;

  /// In a table's slot: the bytes from one row of a slab to the next, the
  /// number of slots filled, and what filled them. If the first slots were left
  /// out, Filled is a counter over the others.
  const Term *Stride = nullptr, *Filled = nullptr;
  const clang::Stmt *StoredBy = nullptr;
  /// In a table's slot: whether one allocation may serve several slots, and
  /// whether a null pointer may have been stored.
  bool SharesBlock = false, HasNullRow = false;
  /// In a table's slot: whether a row of a slab may start between two strides.
  bool HasStrayRow = false;

  /// With several targets: equal for pointers that have the same one of them,
  /// as after a loop that swaps two buffers.
  const Term *Identity = nullptr;

  /// In a row: the table that it was read from, its index, and the bytes from
  /// its start.
  BlockId Table = 0;
  const Term *RowIndex = nullptr, *Column = nullptr;
  /// In a kernel: the host's expression that it was reached from, and through
  /// how many tables.
  const clang::Expr *Root = nullptr;
  unsigned Depth = 0;

  static Value of(const Term *Number) { return {.Number = Number}; }
  static Value to(Target Only) { return {.Targets = {Only}}; }
  static Value unknown() { return {.MayBeOther = true}; }

  bool isNull() const { return Targets.empty() && !MayBeOther; }
  /// The one place that it surely points to, or null.
  const Target *only() const {
    return Targets.size() == 1 && !MayBeOther ? Targets.data() : nullptr;
  }
  bool operator==(const Value &) const = default;
};

/// The least upper bound of two values.
///
/// It is commutative in all that it claims. The operands' order decides only
/// the evidence that a note or a fix quotes, which comes from \p A if that has
/// any: StoredBy, Table, Root, the names in formulas, and which target is
/// first. Callers pass the later store, or the earlier path, as \p A.
Value join(Terms &Pool, const Value &A, const Value &B);

/// Widens a pointer with too many targets to unknown, and adds them to
/// \p Dropped. The caller must let those escape.
Value saturate(Value Pointer, Value &Dropped);

} // namespace rowmap::flow

#endif
