//===- State.h - What is known at one point of a run ------------*- C++ -*-===//
//
// What pointers refer to, and the life of each device copy.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_STATE_H
#define ROWMAP_FORTRAN_ANALYSIS_STATE_H

#include "rules/core/MapLifetime.h"
#include "rules/fortran/analysis/Memory.h"

namespace rowmap::fortran {

/// A piece of host memory, on one device.
struct Mapping {
  Extent Where;
  Value Device;
  auto operator<=>(const Mapping &) const = default;
};

bool mayOverlap(const Mapping &A, const Mapping &B);

class State {
  Memory *Mem;

public:
  explicit State(Memory &Mem) : Mem(&Mem) {}

  bool IsReachable = true;
  /// By pointer or allocatable. One with no entry may refer to anything.
  std::map<Block *, Reference> Targets;
  std::map<Mapping, MapLifetime> Copies;
  /// The scalars that were last given a constant.
  std::map<Block *, Value> Constants;
  Value DefaultDevice = Mem->apply("default device");

  /// The life of a copy, whether or not it has an entry in \c Copies.
  MapLifetime life(const Mapping &Key) const;

  /// What the pointer or allocatable \p Slot refers to.
  Reference follow(Block *Slot, const Symbol &Declared);
  /// Makes \p Slot refer to \p Target, or else to something unknown.
  void point(Block *Slot, std::optional<Reference> Target);
  /// The host stores something in \p Where.
  void write(const Extent &Where);
  void forgetConstants(const Extent &Where);
  /// Forgets what the pointers in \p Object refer to.
  void forgetPointers(Block *Object);

  /// Unseen code does as it likes with \p Reached and all that it leads to.
  void surrender(std::vector<Block *> Reached);
  /// The same, for code that also reaches all that is shared.
  void runUnseenCode(std::vector<Block *> Arguments);
  void forgetEverything();

  /// Keeps what holds here and in \p Other. \p Merge is join or widen.
  void
  join(const State &Other,
       void (MapLifetime::*Merge)(const MapLifetime &) = &MapLifetime::join);
};

} // namespace rowmap::fortran

#endif
