//===- State.h - Abstract memory at one point -------------------*- C++ -*-===//
//
// Memory is blocks, and a block has a cell for each field. All elements of an
// array share their cells, and all blocks from one allocator call in a loop are
// one block, so a table has one slot that points to one row.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_DOMAIN_STATE_H
#define ROWMAP_ANALYSIS_FLOW_DOMAIN_STATE_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/analysis/flow/domain/SharedMap.h"
#include "rules/analysis/flow/domain/Terms.h"
#include "rules/core/MapLifetime.h"

namespace rowmap::flow {

/// 0 is no block, the path without fields, and the context of no call.
using BlockId = unsigned;
using PathId = unsigned;
using CellId = unsigned;
using ContextId = unsigned;

/// One place that a pointer may point to.
struct Target {
  BlockId Block = 0;
  PathId Path = 0;
  /// In bytes: from the start of the block or field, and of all of it.
  const Term *Offset = nullptr, *Size = nullptr;
  /// Whether it is in the device's copy of the block.
  bool IsCopy = false;

  bool operator==(const Target &) const = default;
};

/// An integer, a pointer, or the address of an lvalue or of a struct. A null or
/// uninitialised pointer has no targets.
struct Value {
  const Term *Number = nullptr;
  llvm::SmallVector<Target, 1> Targets;
  /// Whether it may point elsewhere too, and whether it has given up on saying
  /// where.
  bool MayBeOther = false, IsSaturated = false;
  bool MayBeNull = false;

  /// Whether it points to an element of an array, or to a field of one.
  bool IsElement = false, IsInElement = false;
  /// For an element, its index.
  const Term *Subscript = nullptr;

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
  /// In a kernel: see Access.
  const clang::Expr *Root = nullptr;
  unsigned Depth = 0;

  static Value of(const Term *Number);
  static Value to(Target Only);
  static Value unknown();

  /// The one place that it surely points to, or null.
  const Target *only() const {
    return Targets.size() == 1 && !MayBeOther ? Targets.data() : nullptr;
  }
  bool operator==(const Value &) const = default;
};

struct BlockState {
  MapLifetime Life;
  /// The device that Life is about.
  const Term *Device = nullptr;
  /// The `if` clause of its entry. Life is about the runs in which that holds.
  const Term *Guard = nullptr;
  /// State::Epoch when Life was set.
  const Term *Stamp = nullptr;
  /// If loops map it a row at a time, Life is about each row. These say which
  /// rows, and which loop is now under way.
  const Term *Rows = nullptr, *Sweep = nullptr;

  /// Whether it stands for several blocks that are alive at once.
  bool IsMany = false;
  bool IsFreed = false, HasEscaped = false, IsPinned = false;
  /// Whether the newest such block may have been stored in a table's slot.
  bool IsInTable = false;
  /// Whether the host's copy may lack a kernel's results that no fetch has
  /// asked for yet.
  bool IsStale = false;
  /// Whether pointers in its device copy may have been attached.
  bool MayBeAttached = false;
  /// Whether the first slot may have been.
  bool HasFirstRow = false;
  bool IsPartlyMapped = false, HasWholeRows = false;
  /// Whether it is mapped in ways that one Life can't tell, as on two devices.
  bool IsUntracked = false;
  /// For a variable, whether its name stands for its device copy.
  bool IsRedirected = false;

  /// Makes Life hold for all runs.
  void dropGuard() {
    if (std::exchange(Guard, nullptr) && !Life.isUnmapped())
      Life.join({});
  }
  bool operator==(const BlockState &) const = default;
};

struct State {
  /// Cells that only this file can change, and those that any call can. A
  /// missing one is uninitialised in the first, and unknown in the second.
  SharedMap<Value> Private, Exposed;
  SharedMap<BlockState> Blocks;
  /// The terms that branches have shown to be true or false, by their Id.
  SharedMap<bool> Facts;
  /// By the Id of a pointer's Identity: the loss that a fetch through it shows.
  SharedMap<LostCopy> Drops;
  /// Changes whenever unseen code runs.
  const Term *Epoch = nullptr;
  /// Whether no unseen code has run since the program began.
  bool IsPristine = false;

  /// The innermost structured directive that is open in this function.
  const Directive *Open = nullptr;
  const Directive *Kernel = nullptr;
};

class World;

/// What a Moment holds.
struct Snapshot {
  World &Known;
  State Now;
  const clang::Stmt &Node;
  const clang::FunctionDecl &Function;
  ContextId Context;
};

} // namespace rowmap::flow

#endif
