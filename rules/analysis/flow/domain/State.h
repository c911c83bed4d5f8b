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
#include "rules/analysis/flow/domain/Value.h"
#include "rules/core/MapLifetime.h"
#include "rules/core/SharedMap.h"

namespace rowmap::flow {

/// A field of a block, or the block itself: what holds one Value.
using CellId = unsigned;
/// A chain of calls; 0 is the empty one.
using ContextId = unsigned;

/// What is known of a block beside its contents.
struct BlockState {
  MapLifetime Life;
  /// The device that Life is about.
  const Term *Device = nullptr;
  /// The `if` clause of its entry. Life is about the runs in which that holds.
  const Term *Guard = nullptr;
  /// State::Epoch when Life was set. Life is out of date in any other epoch, if
  /// unseen code can reach the block.
  const Term *Stamp = nullptr;
  /// If a loop maps it a row at a time, Life is about each row. Rows is the
  /// range of their indices, and Sweep the loop's counter until the loop ends.
  const Term *Rows = nullptr, *Sweep = nullptr;

  /// Whether it is a summary of several allocations that are alive at once.
  bool IsSummary = false;
  bool IsFreed = false, HasEscaped = false, IsPinned = false;
  /// Only for a block that is no summary.
  bool MayBeFreed = false;
  /// Whether the newest such block may have been stored in a table's slot.
  bool IsInTable = false;
  /// Whether the host's copy may lack a kernel's results that no fetch has
  /// asked for yet.
  bool IsStale = false;
  /// Whether pointers in its device copy may have been attached.
  bool MayBeAttached = false;
  /// Whether the first slot may have been.
  bool HasFirstRow = false;
  /// Whether it is mapped with its rows, which then leave when it does.
  bool HasRows = false;
  /// As in Memory.
  bool IsMappedByMember = false;
  bool IsPartlyMapped = false, HasWholeRows = false;
  /// Whether one Life can't describe its maps, as when it is on two devices.
  bool IsUntracked = false;
  /// For a variable, whether its name stands for its device copy.
  bool IsRedirected = false;

  /// Forgets whether and where it is mapped.
  void forgetMaps() {
    Life = MapLifetime::unknown();
    Device = Guard = Rows = Sweep = nullptr;
    MayBeAttached = true;
  }
  /// Makes Life hold whether or not Guard does.
  void dropGuard() {
    if (std::exchange(Guard, nullptr) && !Life.isUnmapped())
      Life.join({});
  }
  bool operator==(const BlockState &) const = default;
};

/// What a file says for all of its code. It holds in a run from the first call
/// into that file on, so that two programs in one linkage stay apart.
enum FileTrait : unsigned {
  SharesMemory = 1, ///< It requires unified shared memory.
  HasMappers = 2,
  // It is parsed with a model's directives but without that model's macro, and
  // may so have left out code that goes with them.
  HidesOpenMP = 4,
  HidesOpenACC = 8,
};

struct State {
  /// The cells that unseen code can't reach, and those that it can. A missing
  /// one is uninitialised in the first, and unknown in the second.
  SharedMap<Value> Private, Exposed;
  SharedMap<BlockState> Blocks;
  /// The terms that branches have shown to be true or false, by their Id.
  SharedMap<bool> PathConditions;
  /// Results that were dropped through a pointer with several targets, by the
  /// Id of its Identity. A fetch through that pointer reports them.
  SharedMap<LostCopy> Drops;
  /// Changes whenever unseen code runs.
  const Term *Epoch = nullptr;
  /// Whether no unseen code has run since the program began.
  bool IsPristine = false;
  /// The file of the `main` that the run began in, or null.
  const Program *Main = nullptr;
  /// A set of FileTrait.
  unsigned Traits = 0;

  /// The innermost structured directive that is open in this function.
  const Directive *Open = nullptr;
  const Directive *Kernel = nullptr;
  /// The latest event of the timeline.
  unsigned Last = 0;
};

class AbstractHeap;

/// What a ProgramPoint holds: a state, and where it was taken.
struct Snapshot {
  AbstractHeap &Heap;
  State Now;
  const clang::Stmt &Node;
  const clang::FunctionDecl &Function;
  ContextId Context;
};

} // namespace rowmap::flow

#endif
