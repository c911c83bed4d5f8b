//===- Ledger.h - What each side has of one block ---------------*- C++ -*-===//
//
// A ledger lists what the host's copy and the device's surely lack. A sure
// write adds to the other side's list; whatever may write or copy takes from
// its own.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TIMELINE_LEDGER_H
#define ROWMAP_CORE_TIMELINE_LEDGER_H

#include "rules/core/timeline/Faults.h"
#include "rules/core/timeline/Outline.h"

namespace rowmap::timeline {

/// The cures that a replay takes as made.
struct Amendments {
  /// By Event::Place.
  llvm::SmallDenseMap<uintptr_t, Amendment, 4> Items;
  /// The reads that an update goes before, by Event::Site.
  llvm::SmallDenseSet<unsigned, 4> Updates;
};

/// What one event shows at one visit.
struct Observations {
  std::optional<Fault> Found;
  /// Found holds only on the paths through this event, unless it is 0.
  EventId Since = 0;
  /// Reads of old values that were meant: an update has followed them.
  llvm::SmallVector<EventId, 0> Excused;
  /// Why the event's cure may do harm, or empty.
  llvm::StringRef Hazard;
  /// The entry that must copy in, lest the cure fetch what nothing has set.
  EventId MustCopyIn = 0;
};

constexpr llvm::StringRef Unfollowed =
    "what else happens to the data here can't be followed";

/// One event, for one of its blocks.
struct Visit {
  const Outline &Shape;
  const Timeline &Line;
  EventId Id;
  const Event &What;
  /// Without counters whose values are known.
  Part Named;
  Reach Where;
  /// For a read, the result of Outline::reachOfRead().
  std::optional<Reach> Early;
  bool IsSure, IsSwapped;
  /// The cure that changes the event, if there is one.
  std::optional<Amendment> Cure;
  Observations &Seen;

  const Geometry &space() const { return Line.Space; }
  void report(Fault Found, EventId Since = 0) const;
};

class Ledger {
public:
  void apply(const Visit &Now);
  /// The event may also have happened in rounds that aren't replayed.
  void blur(const Visit &Now);
  /// Keeps what either path has made and neither has undone. \p At is the join.
  void join(const Ledger &Other, EventId At, const Geometry &Space);
  void lose() {
    *this = Ledger();
    IsLost = true;
  }
  bool hasSameCount(const Ledger &Other) const {
    return Counted == Other.Counted && Held == Other.Held;
  }

  bool operator==(const Ledger &) const = default;

private:
  enum Side { Host, Device };
  /// All elements of a region, or at least one of them.
  struct Piece {
    Region Where;
    bool IsAll;
    /// As in Reach.
    Lattice Places;
    bool operator==(const Piece &) const = default;
  };
  /// Elements whose values are wrong on one side.
  struct Lack {
    /// The write on the other side, or the entry that left them unset.
    EventId Cause = 0;
    /// The entry of the copy in which that happened.
    EventId Entry = 0;
    /// The exit that dropped the right values, or the copy that brought wrong
    /// ones to the host.
    EventId Carrier = 0;
    /// None once they are right again. The Lack stays, so that a join can tell
    /// that path from one on which they never were wrong.
    llvm::SmallVector<Piece, 0> Pieces;
    /// The join after which it holds on some paths only, or 0.
    EventId Since = 0;
    /// Whether a kernel has read what it wrote over its input, and so may have
    /// meant that as scratch space.
    bool MayBeScratch = false;
    /// Whether an update that a cure adds has made them right on all paths.
    bool IsCured = false;
    bool HasSeveralCarriers = false;
    bool operator==(const Lack &) const = default;
  };
  /// A read of old values, until an update follows or the values change again.
  struct Suspect {
    EventId Read;
    Region Where;
    bool operator==(const Suspect &) const = default;
  };
  /// Elements that were all made by one Store.
  struct Stored {
    Region Where;
    size_t Recipe, Outcome;
    bool operator==(const Stored &) const = default;
  };

  bool isMapped() const { return Counted + Held > 0; }
  static Side sideOf(const Event &Access) {
    return Access.Kernel ? Device : Host;
  }

  // Ledger.cpp
  static llvm::SmallVector<Piece, 0> piecesOf(const Reach &Where);
  void add(Side Lacking, Lack New);
  static void cut(Lack &From, const Region &Where, const Geometry &Space);
  void cut(Side Lacking, const Region &Where, const Geometry &Space);
  void addResult(const Region &Where);
  void read(const Visit &Now);
  std::optional<Fault> judge(const Lack &Missed, const Visit &Now) const;
  bool storeRecipe(Side Own, const Visit &Now);
  void forgetRecipes(Side Own, const Region &Where, const Geometry &Space);
  bool undo(Side Own, const Visit &Now);
  void write(const Visit &Now);
  llvm::SmallVector<Piece, 0> carried(const Lack &Wrong, Side To,
                                      const Visit &Now) const;
  void transfer(Side To, const Visit &Now);
  void checkCure(Side To, const Visit &Now) const;

  // Mappings.cpp
  void enter(const Visit &Now);
  void enterAgain(const Visit &Now);
  void exit(const Visit &Now);
  void update(Side To, const Visit &Now);
  /// Each returns whether it has reported a fault.
  bool checkPresence(const Visit &Now) const;
  static bool checkAllocation(const Visit &Now);
  bool checkBounds(const Visit &Now) const;

  bool IsLost = false;
  /// The references that `delete` takes, and those that it leaves.
  unsigned Counted = 0, Held = 0;
  EventId Entry = 0;
  unsigned OnDevice = 0;
  /// What is on the device. Of several pieces only the bounds are checked.
  llvm::SmallVector<Region, 0> Mapped;

  llvm::SmallVector<Lack, 0> Lacks[2];
  llvm::SmallVector<Suspect, 0> Suspects[2];
  llvm::SmallVector<Stored, 0> Recipes[2];
  bool HostHasValues = true;
  /// Whether a cure has changed the bounds of the entry.
  bool WasResized = false;
  /// Whether kernels have read what was copied in, and won't be copied back.
  bool WasInput = false;
  /// All that they may have written.
  llvm::SmallVector<Region, 0> Results;
  /// What a cure must not overwrite or fetch.
  bool MayBeNewer[2] = {};
  bool MayBeUnset = false;
};

} // namespace rowmap::timeline

#endif
