//===- Memory.h - Pieces of host memory, and how they overlap ---*- C++ -*-===//
//
// A root is a variable's storage, or what a pointer or an allocatable leads to.
// Its components, and the elements that have components, are blocks below it.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_MEMORY_H
#define ROWMAP_FORTRAN_ANALYSIS_MEMORY_H

#include "rules/fortran/Syntax.h"
#include "rules/fortran/analysis/Value.h"
#include <deque>

namespace rowmap::fortran {

/// A point of one run through a procedure. Later ones are greater.
using Time = unsigned;

/// What holds for all blocks of a root.
struct Storage {
  /// The variable that it is, or the allocatable that holds it.
  const Symbol *Variable = nullptr;
  struct Block *Holder = nullptr;
  /// Whether a pointer may lead to it.
  bool IsTarget = false;
  /// Whether it stands for what a pointer or an argument leads to, unseen.
  bool IsGuessed = false;
  /// Whether code in other files can reach it.
  bool IsShared = false;
  bool MayBeMapped = false;
  /// Whether a pointer led to it on just one of two paths that have met.
  bool HasLostPointer = false;
  /// Whether a kernel has written what may be just an edge of it.
  bool HasNarrowWrite = false;
  Time Born = 0;
  /// The root first, and then all blocks below it.
  std::vector<Block *> Blocks;

  /// Whether it is a pointer's unknown target, which may be any other.
  bool isLoose() const { return IsGuessed && !Variable && !Holder; }
};

struct Block {
  Storage *Root = nullptr;
  Block *Parent = nullptr;
  /// Which part of its parent it is: a component, or else an element.
  llvm::StringRef Component;
  Value Index;
  /// A name for the block, and one for what it holds now.
  Value Identity, Content;
  Time ChangedAt = 0, UsedAt = 0;
  /// Whether it is an allocatable that has ever had storage.
  bool WasAllocated = false;

  /// Whether this is \p Outer or lies within it.
  bool liesIn(const Block *Outer) const;
};

/// A run of a block's last dimension, counted from 0.
struct Extent {
  Block *Of = nullptr;
  Value Begin;
  /// Excluded; empty for the end of the block.
  std::optional<Value> End;

  bool isWhole() const { return Begin == Value() && !End; }
  auto operator<=>(const Extent &) const = default;
};

/// What a designator or a pointer refers to. No block means nothing, as for a
/// disassociated pointer.
struct Reference : Extent {
  /// The subscripts that give the ends of the run.
  Value Lower, Upper;
  unsigned Rank = 0;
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
  /// The component \p Name of what \p Object holds.
  Block *component(const Extent &Object, llvm::StringRef Name);
  /// All of \p Of, with the shape that \p Declared gives it.
  Reference whole(Block *Of, const Symbol &Declared);
  /// Gives all that overlaps \p Of an unknown content.
  void change(Block *Of);

  /// When unseen code last ran, and when the analysis last lost track of all.
  Time UnseenCodeAt = 0, LostAt = 0;

private:
  Block *addBlock(Block New);

  Time Now = 0;
  std::deque<Storage> Roots;
  std::deque<Block> Blocks;
  std::map<std::tuple<Block *, llvm::StringRef, Value>, Block *> Parts;
};

} // namespace rowmap::fortran

#endif
