//===- Outline.h - The branches and the loops of a timeline -----*- C++ -*-===//

#ifndef ROWMAP_CORE_TIMELINE_OUTLINE_H
#define ROWMAP_CORE_TIMELINE_OUTLINE_H

#include "rules/core/timeline/Timeline.h"

namespace rowmap::timeline {

/// The value of each counter whose loop is run one round at a time.
using Counters = llvm::SmallDenseMap<unsigned, Formula, 4>;

/// What an event touches, in all rounds of the other loops around it.
struct Reach {
  /// It touches nothing else.
  Region Hull;
  /// Whether it touches all of that.
  bool IsDense = false;
  /// If it surely touches them, the lowest and the highest element.
  llvm::SmallVector<Region, 0> Ends;
  /// If so, and it has one axis and isn't dense, where its elements start.
  Lattice Places;
  /// The head of the innermost loop that merely repeats it, or 0. If that has
  /// no round, nothing is touched, however large the data.
  EventId RepeatedBy = 0;
};

class Outline {
public:
  struct LoopFacts {
    const Loop *Source = nullptr;
    const LoopFacts *Outer = nullptr;
    /// The events in it that an event after it follows.
    llvm::SmallVector<EventId, 2> Exits;
    /// Whether the order of its rounds matters: it lets the host and the device
    /// take turns, or swaps pointers. Any other loop is run as one round over
    /// all values of its counter.
    bool IsTimeLoop = false;
    /// The last event in it that may change each block; 0 is for any block.
    llvm::SmallDenseMap<unsigned, EventId, 2> LastWrites;
  };

  explicit Outline(const Timeline &Line);

  const Timeline &Line;

  bool isLive(EventId Id) const { return Facts[Id].IsLive; }
  /// The blocks that some directive names.
  const llvm::DenseSet<unsigned> &mappedBlocks() const { return MappedBlocks; }
  /// Whether the item of \p Entry copies back when its construct ends.
  bool isCopiedBack(EventId Entry) const {
    return CopiesBack.contains(Line.Events[Entry].Place);
  }
  /// Whether the host may read \p Block after \p Id.
  bool isReadLater(unsigned Block, EventId Id) const {
    return LastHostReads.lookup(Block) > Id;
  }
  /// Whether \p Id may concern a mapped block.
  bool matters(EventId Id) const;
  /// The innermost loop that \p Id is in, or is the head of; or null.
  const LoopFacts *loopOf(EventId Id) const { return Facts[Id].In; }
  bool isInTimeLoop(EventId Id) const;
  /// Whether the inputs of the write \p Id outlast the loops around it that
  /// begin after \p Since.
  bool keepsInputs(EventId Id, EventId Since) const;
  /// Whether a run that has passed \p Since surely comes to \p Id, unless it
  /// leaves the loops around that, or the program ends.
  bool surelyFollows(EventId Id, EventId Since) const {
    return Facts[Id].Bypass < Since;
  }
  bool mentions(EventId Id, unsigned Counter) const;

  /// \p Sum, as it is at \p Id; invalid if it varies in an unknown way.
  Formula evaluate(Formula Sum, EventId Id, const Counters &Known) const;
  Reach reach(EventId Id, const Part &Named, const Counters &Known) const;
  /// What the read \p Id gets before its own loops can have written it.
  std::optional<Reach> reachOfRead(EventId Id, const Part &Named,
                                   const Counters &Known) const;

private:
  struct EventFacts {
    bool IsLive = false;
    /// The last event from which a path leads past it.
    EventId Bypass = 0;
    LoopFacts *In = nullptr;
  };
  /// A loop that is run as one round, with its bounds.
  struct Sweep {
    const LoopFacts *Over;
    Formula Begin, Limit;
  };

  void markLive();
  void nestLoops();
  void findBypasses();
  void classify(LoopFacts &Own);
  /// The sweeps that \p Id is in, the innermost first, as far as its place
  /// depends on them.
  llvm::SmallVector<Sweep, 3> sweepsAround(EventId Id, const Part &Named,
                                           const Counters &Known) const;
  bool isRegular(EventId Id, llvm::ArrayRef<Sweep> Around) const;
  bool spansSlab(EventId Id, const Part &Named, const Counters &Known) const;
  Formula extreme(Formula Sum, llvm::ArrayRef<Sweep> Around,
                  bool Greatest) const;

  std::vector<EventFacts> Facts;
  std::deque<LoopFacts> Loops;
  llvm::DenseSet<unsigned> MappedBlocks;
  llvm::DenseMap<unsigned, EventId> LastHostReads;
  /// By Event::Place.
  llvm::DenseSet<uintptr_t> CopiesBack;
};

} // namespace rowmap::timeline

#endif
