//===- Memory.h - Pieces of host memory, and how they overlap ---*- C++ -*-===//
//
// Host memory is a forest of blocks. A root is a variable's storage, or what a
// slot leads to. A slot is a pointer or an allocatable itself, as opposed to
// its data. Components, and elements that have components, lie below their
// root.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_MEMORY_H
#define ROWMAP_FORTRAN_ANALYSIS_MEMORY_H

#include "rules/core/timeline/Timeline.h"
#include "rules/fortran/analysis/Value.h"
#include <deque>

namespace rowmap::fortran {

/// A logical clock, which orders the steps of one run of the interpreter.
using Time = unsigned;

/// What holds for all blocks of a root.
struct Storage {
  /// The variable that it is, or the allocatable that holds it.
  const Symbol *Variable = nullptr;
  struct Block *Holder = nullptr;
  /// The slot, a pointer too, that allocated it or first led to it.
  Block *Via = nullptr;
  /// Whether a pointer may lead to it.
  bool IsTarget = false;
  /// Whether it stands for the unknown data of a slot or of a dummy argument.
  bool IsSymbolic = false;
  /// Whether code in other files can reach it.
  bool IsShared = false;
  /// Whether it may have a device copy of which the analysis knows nothing.
  bool MayBeMapped = false;
  /// Whether it is a variable that was there before the run began.
  bool IsForeign = false;
  /// Whether a join has dropped the fact that a pointer leads to it.
  bool LostPointerAtJoin = false;
  /// Whether a kernel may have written only a part of it.
  bool HasPartialWrite = false;
  Time CreatedAt = 0;
  /// The root first, and then all blocks below it.
  std::vector<Block *> Blocks;

  /// Whether it is a pointer's unknown target, which may be any other.
  bool isUnknownTarget() const { return IsSymbolic && !Variable && !Holder; }
};

struct Block {
  Storage *Root = nullptr;
  Block *Parent = nullptr;
  /// Which part of its parent it is: a component, or else an element.
  const Symbol *Component = nullptr;
  Value Index;
  /// Unknowns that stand for its address, and for what it holds now.
  Value Identity, Content;
  Time ChangedAt = 0, UsedAt = 0;
  /// Whether it is an allocatable that has ever had storage.
  bool WasAllocated = false;

  /// Whether this is \p Outer or lies within it.
  bool liesIn(const Block *Outer) const;
};

/// A range of a block's last dimension, counted from 0.
struct Extent {
  Block *Of = nullptr;
  Value Begin;
  /// Excluded; empty for the end of the block.
  std::optional<Value> End;
  /// If it was reached through a pointer that a loop swaps, the timeline's
  /// number for that. \c Of is then the target in the first round.
  unsigned Pointer = 0;

  bool isWhole() const { return Begin == Value() && !End; }
  auto operator<=>(const Extent &) const = default;
};

/// What a designator or a pointer refers to. No block means nothing, as for a
/// disassociated pointer.
struct Reference : Extent {
  /// The subscripts that give the ends of the range.
  Value Lower, Upper;
  unsigned Rank = 0;
  /// Whether it is all of an array, in the array's own shape.
  bool IsArray = false;
  /// If so, the dummy that gives it other lower bounds, or null.
  const Symbol *View = nullptr;
  bool operator==(const Reference &) const = default;
};

bool mayOverlap(const Extent &A, const Extent &B);
/// Whether the start of \p Inner surely lies in \p Outer.
bool startsIn(const Extent &Inner, const Extent &Outer);
/// Whether all of \p Inner surely lies in \p Outer.
bool covers(const Extent &Outer, const Extent &Inner);

/// The blocks and the unknowns of one run.
class Memory : public Values {
public:
  Time tick() { return ++Now; }

  Block *addRoot(Storage Traits);
  /// The component \p Part of what \p Object holds.
  Block *component(const Extent &Object, const Symbol &Part);
  /// All of \p Of, with the shape that \p Declared gives it.
  Reference whole(Block *Of, const Symbol &Declared);
  /// Gives all that overlaps \p Of an unknown content.
  void change(Block *Of);

  /// When unseen code last ran, and when State::forgetEverything() last did.
  Time UnseenCodeAt = 0, ForgottenAt = 0;
  /// Null unless the run writes a timeline.
  timeline::Timeline *Line = nullptr;

private:
  Block *addBlock(Block New);

  Time Now = 0;
  std::deque<Storage> Roots;
  std::deque<Block> Blocks;
  std::map<std::tuple<Block *, const Symbol *, Value>, Block *> Parts;
};

} // namespace rowmap::fortran

#endif
