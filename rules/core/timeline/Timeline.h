//===- Timeline.h - What a program does with its data, in order -*- C++ -*-===//
//
// A front end's analysis says which elements each statement and each directive
// touches. The events form a graph, with a join where paths meet and a head for
// each loop. It knows no language, and Faults.h finds what is wrong in it.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TIMELINE_TIMELINE_H
#define ROWMAP_CORE_TIMELINE_TIMELINE_H

#include "rules/core/timeline/Region.h"
#include "rules/core/timeline/Stores.h"
#include <deque>

namespace rowmap::timeline {

/// Later events have higher numbers; 0 is none.
using EventId = unsigned;

/// The bytes, elements or members that are named along one dimension. First and
/// Length may depend on the counters of loops, and are invalid if unknown.
struct Axis {
  Formula First, Length;
  /// What has been allocated, from 0 on.
  Formula Size;
  /// The Length of one element; 0 if the axis chooses a member.
  int64_t Unit = 1;
  /// Whether it is all that there is, whatever the formulas say.
  bool IsAll = false;
  /// Whether what lies beyond Size is the next row.
  bool MayRunOn = false;
};

struct Part {
  unsigned Block = 0;
  /// As in Region.
  unsigned Table = 0;
  llvm::SmallVector<Axis, 1> Axes;
  /// False if only some of what the axes name may be meant.
  bool IsExact = true;
  /// Where the last axis may run on, the size of the slab that has all rows.
  Formula Slab;
};

struct Event {
  enum Kind {
    Pass,     ///< The start of a run, a join, or either end of a loop.
    Allocate, ///< The block is new.
    Lose,     ///< Nothing more is known of it.
    Read,
    Write,
    Enter,
    Exit,
    Send,
    Fetch,
    Expect, ///< The program says that it is present.
  };

  Kind Is = Pass;
  /// It concerns one of these; any block, if there are none.
  llvm::SmallVector<Part, 0> Parts;
  /// The Carried pointer that decides which, or 0.
  unsigned Pointer = 0;
  /// False if it may do nothing, or concern other memory.
  bool IsSure = true;
  /// The front end's number for the statement under its chain of calls, and for
  /// its text alone.
  unsigned Site = 0;
  uintptr_t Place = 0;
  /// For an access, the kernel that makes it; null on the host.
  const void *Kernel = nullptr;
  /// For a write, what is known of its values.
  Store Stores;
  /// Equal for the events of one device.
  unsigned Device = 0;

  /// For Enter and Exit, whether it copies. For Allocate, whether the block
  /// starts with values.
  bool Copies = false;
  /// As in MapStep.
  bool Always = false, Deletes = false, Holds = false;
  /// Whether it is an error if the data isn't on the device.
  bool NeedsCopy = false;
  /// Whether an earlier item of its directive names the same block.
  bool IsRepeat = false;

  /// The events just before it; the second only for a join.
  EventId After = 0, OrAfter = 0;
  /// For the head of a loop, its index in Timeline::Loops plus one.
  unsigned Opens = 0;

  bool isAccess() const { return Is == Read || Is == Write; }
};

/// Where a pointer leads: to a block, or wherever a Carried pointer does.
struct Pointee {
  unsigned Block = 0, Pointer = 0;
};

/// A pointer whose target differs between the rounds of a loop, as when two
/// buffers are swapped.
struct Carried {
  unsigned Pointer;
  /// Its target in the first round, and in each next one.
  Pointee First, Next;
};

struct Loop {
  /// Its events lie between these.
  EventId Head = 0, End = 0;
  /// A variable that runs from Begin up to Limit, one at a time, or 0.
  unsigned Counter = 0;
  Formula Begin, Limit;
  bool Descends = false;
  /// Whether the input decides on the number of its rounds.
  bool MayEndAnywhere = false;
  /// Variables that were born after this may differ between its rounds.
  unsigned Epoch = 0;
  llvm::SmallVector<Carried, 0> Pointers;
};

struct Timeline {
  EventId add(Event Next, EventId After) {
    Next.After = After;
    Events.push_back(std::move(Next));
    return Events.size() - 1;
  }
  EventId join(EventId A, EventId B) {
    return A == B ? A : add({.OrAfter = B}, A);
  }
  /// Ends the loop that begins with the Pass at \c Closed.Head. Its next round
  /// follows \p Last. Returns the event at the end of a round.
  EventId close(Loop Closed, EventId Last) {
    Closed.End = add({}, Last);
    Events[Closed.Head].Opens = Loops.size() + 1;
    return Loops.emplace_back(std::move(Closed)).End;
  }

  std::deque<Event> Events{1};
  std::vector<Loop> Loops;
  /// The last events of the runs. Those that lead to none are void, so a front
  /// end may simply start again.
  std::vector<EventId> Ends;
  Geometry Space;
  /// When each variable got its value, on the scale of Loop::Epoch.
  llvm::DenseMap<unsigned, unsigned> Births;
  /// For a Sketch::Version that has ended, the first event after that.
  llvm::DenseMap<unsigned, EventId> Expiries;
  /// The birth of a counter, which has no one value outside its loop.
  static constexpr unsigned Never = ~0U;
};

} // namespace rowmap::timeline

#endif
