//===- Faults.h - Stale data and wrong bounds in a timeline -----*- C++ -*-===//
//
// The timeline is replayed with a ledger for each block, which says what either
// side surely lacks. A cure is proposed only if a replay with it shows that it
// mends its fault and overwrites nothing.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TIMELINE_FAULTS_H
#define ROWMAP_CORE_TIMELINE_FAULTS_H

#include "rules/core/MapType.h"
#include "rules/core/timeline/Timeline.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace rowmap::timeline {

constexpr llvm::StringLiteral StaleCheck = "rowmap-stale-data";
constexpr llvm::StringLiteral BoundsCheck = "rowmap-section-bounds";

/// A change to a list item.
struct Amendment {
  /// It is to copy in, or out.
  bool In = false, Out = false;
  /// The axes on which it is to name the whole allocation, one bit each.
  unsigned WholeAxes = 0;

  void operator|=(const Amendment &More) {
    In |= More.In;
    Out |= More.Out;
    WholeAxes |= More.WholeAxes;
  }
};

struct Fault {
  enum Kind {
    Dropped,     ///< An exit drops results that are read later.
    NotFetched,  ///< The host reads what only the device has.
    NotSent,     ///< The reverse.
    Unset,       ///< A kernel reads what was only allocated.
    Overwritten, ///< A copy back brings values that no kernel wrote.
    Absent,
    // The faults of bounds.
    Outside, ///< A kernel leaves the section.
    PastAllocation,
    Exchanged,
    InPieces,
    Extends, ///< A section overlaps one that is present.
  };

  Kind Is;
  unsigned Block = 0;
  /// Where it is reported.
  EventId At = 0;
  /// The access that shows it, the write that is missed, and the entry that
  /// made the device copy. Each may be 0.
  EventId Use = 0, Write = 0, Entry = 0;
  /// As Amendment::WholeAxes, for those that are wrong.
  unsigned Axes = 0;
  /// Whether the use goes through a pointer that a loop swaps.
  bool IsSwapped = false;

  /// The items to change, and whether an update must go before the use.
  llvm::SmallVector<std::pair<EventId, Amendment>, 1> Cure;
  bool NeedsUpdate = false;
  /// Why there is no cure; empty if there is one.
  llvm::StringRef Obstacle;
  /// Whether that is because the cure may overwrite right values.
  bool IsHazardous = false;

  bool isOfBounds() const { return Is >= Outside; }
};

/// The faults of the program as it is, without cures.
std::vector<Fault> listFaults(const Timeline &Line);

/// Gives \p Report each fault. That returns whether its cure will be made, in
/// which case the search goes on in the cured program.
void findFaults(const Timeline &Line,
                llvm::function_ref<bool(const Fault &)> Report);

/// A fault in words.
struct Wording {
  llvm::StringRef Check;
  std::string Message;
  llvm::SmallVector<std::pair<EventId, llvm::StringRef>, 3> Notes;
  /// What to write by hand.
  std::string Remedy;
};

/// \p TextOf gives the item or the access of an event, as it is written.
Wording describe(const Fault &Found, const Timeline &Line, bool IsOpenACC,
                 llvm::function_ref<std::string(EventId)> TextOf);

/// The start of a clause that copies as \p Type does, up to its first item.
std::string openingOf(MapType Type, bool IsOpenACC);

/// The directive that updates \p Item for \p Found, without its sentinel.
std::string updateFor(const Fault &Found, llvm::StringRef Item, bool IsOpenACC);

} // namespace rowmap::timeline

#endif
