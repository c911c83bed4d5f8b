//===- History.h - What a run does to objects and components ----*- C++ -*-===//
//
// A *slot* is a pointer or an allocatable itself, as opposed to its data, and
// its *holder* is an object in whose own storage it lies. Mapping a holder
// copies the slot, with the host's address in it. Only a directive that names
// the slot, after its holder, *attaches* it to a device copy of its data.
//
// The interpreter records each directive, kernel and change of a slot as an
// Event, with the entries that may be in force there. Those are found as
// reaching definitions are, so the events of one mapping form a web.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_HISTORY_H
#define ROWMAP_FORTRAN_ANALYSIS_HISTORY_H

#include "rules/fortran/Directive.h"
#include "rules/fortran/analysis/Memory.h"
#include <set>

namespace rowmap::fortran {

/// A condition, and one of its outcomes.
using Outcome = std::pair<const Node *, bool>;

using ComponentPath = std::vector<const Symbol *>;

/// A variable and a chain of its components, without subscripts. A slot stands
/// for its data too.
struct Place {
  /// A number for the variable's storage; 0 for no place.
  unsigned Root = 0;
  ComponentPath Path;

  bool startsWith(const Place &Outer) const;
  bool overlaps(const Place &Other) const {
    return startsWith(Other) || Other.startsWith(*this);
  }
  /// Whether \p Data lies in this object's own storage.
  bool contains(const Place &Data) const;
  /// Whether the last component of \p Slot lies in this object's own storage.
  bool holds(const Place &Slot) const;
  /// The largest object that holds the last component.
  Place holder() const;
  Place below(llvm::ArrayRef<const Symbol *> Parts) const;
  /// The components that lead here from \p Outer.
  ComponentPath after(const Place &Outer) const;
  auto operator<=>(const Place &) const = default;
};

/// What is sure of a slot's data. Filled means that it has elements.
enum class Allocation { Unknown, None, Some, Filled };
/// What holds whichever of the two does.
Allocation either(Allocation A, Allocation B);

using EventId = unsigned;

/// The part of the abstract state that concerns components.
struct Residence {
  struct Standing {
    /// The same number for all entries of one place.
    unsigned Object = 0;
    /// Whether it, or another entry of its place, is in force on every path.
    bool IsSure = true;
    /// Whether it may be in force several times over, or for several elements.
    bool IsRepeated = false;
  };

  /// The entries that may be in force.
  std::map<EventId, Standing> Entries;
  /// Says nothing of the slots in an array's elements.
  std::map<Place, Allocation> Allocations;

  Allocation allocationOf(const Place &Slot) const;
  void join(const Residence &Other);
};

/// A Mention in one calling context, as it was at the last visit.
struct Event : Mention {
  enum Role {
    Enter,
    Region, ///< A data region's item, or a kernel's.
    Attach, ///< Anything else that may put a device address into a slot.
    Exit,
    Update,
    Use,     ///< A kernel follows a slot.
    Free,    ///< The host deallocates a slot.
    Repoint, ///< The host changes a slot, or all of an object's, otherwise.
    Escape,  ///< Unseen code gets an object.
  };

  Role Is = Enter;
  /// The data that it concerns, and the component that leads there if it names
  /// one that is a slot. They differ where a pointer's target is known.
  Place Data, Slot;
  MapType Type = MapType::Alloc;
  /// The state before it. That of an entry has all of its directive's entries.
  Residence Before;

  /// The construct that the directive starts, and the innermost one around it.
  const Node *Construct = nullptr, *Enclosing = nullptr;
  /// The procedure that it lies in, and the statements that called that.
  const Symbol *Scope = nullptr;
  std::vector<const Node *> Callers;
  /// The enclosing loops, and the enclosing branches whose outcome is unknown.
  std::vector<Outcome> Guards;
  Time When = 0;

  /// Whether it names only some of an array, or lies in one element.
  bool IsPart = false;
  /// Whether a pointer with an unknown target leads to it.
  bool IsVague = false;
  /// Whether code that the run hasn't seen may have mapped it.
  bool IsExposed = false;
  /// Whether `declare` keeps its variable on the device.
  bool IsPermanent = false;
  /// Whether the object is surely present already; for Free, the holder.
  bool IsCovered = false;

  // For entries.
  /// Whether a kernel maps it without naming it.
  bool IsImplicit = false;
  /// Whether a region's condition or bounds may have changed by its end.
  bool IsUnstable = false;
  /// Whether an exit has ended it on some path.
  bool WasExited = false;
  /// What the host reads and writes while it is in force.
  std::set<Place> HostReads, HostWrites;

  // For uses.
  bool Reads = false, Writes = false;
  /// The use of the slot through which the kernel reaches this one.
  std::optional<EventId> Outer;

  bool isEntry() const { return Is == Enter || Is == Region; }
  bool isInKernel() const;
};

struct History {
  /// The procedure at which the run starts, and those that it calls.
  const Node *Start = nullptr;
  std::set<const Node *> Entered;
  std::deque<Event> Events;

  /// What kernels write, and when the host last read each place.
  std::set<Place> DeviceWrites;
  std::map<Place, Time> LastReads;
  /// The slots, and the objects with slots, that were given another's data.
  std::set<Place> Repointed;
  /// The pointers that were given a section, and one that has gaps.
  std::set<Place> Sliced, Strided;
  /// The pointers whose association can be asked for.
  std::set<Place> Defined;

  /// The entries that may be in force at \p At and satisfy \p Wanted, in order.
  std::vector<const Event *>
  entriesAt(const Event &At,
            llvm::function_ref<bool(const Event &)> Wanted) const;
  /// Those that map a holder of \p Slot.
  std::vector<const Event *> holdersAt(const Event &At,
                                       const Place &Slot) const;
  /// Those that map a component of the holder of \p Slot, but no holder.
  std::vector<const Event *> orphansAt(const Event &At,
                                       const Place &Slot) const;
  /// Whether a kernel writes the own storage of \p Object.
  bool isWrittenOnDevice(const Place &Object) const;
};

} // namespace rowmap::fortran

#endif
