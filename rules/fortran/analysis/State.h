//===- State.h - The abstract state at a program point ----------*- C++ -*-===//
//
// The state holds what is true on every path to a program point. Its lattice is
// a product. Each slot's target, each scalar's constant and the default device
// are flat: a join keeps those on which both sides agree. Each device copy has
// a MapLifetime, with its own join. An unreachable state is the bottom, and
// forgetEverything() takes the targets, constants and copies to the top.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_STATE_H
#define ROWMAP_FORTRAN_ANALYSIS_STATE_H

#include "rules/core/MapLifetime.h"
#include "rules/fortran/analysis/History.h"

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
  /// What each slot refers to. One with no entry may refer to anything.
  std::map<Block *, Reference> Targets;
  std::map<Mapping, MapLifetime> Copies;
  /// The scalars that were last given a constant.
  std::map<Block *, Value> Constants;
  Value DefaultDevice = Mem->apply("default device");
  Residence Resident;
  /// For a timeline: its latest event, and the scalars whose values are known.
  timeline::EventId Last = 0;
  std::map<Block *, Formula> Formulas;

  /// The lifetime of a copy, whether or not it has an entry in \c Copies.
  MapLifetime lifetime(const Mapping &Key) const;

  /// What \p Slot refers to. Symbolic storage is made for it, if that is
  /// unknown.
  Reference dereference(Block *Slot, const Symbol &Declared);
  /// Makes \p Slot refer to \p Target, or else to something unknown.
  void point(Block *Slot, std::optional<Reference> Target);
  /// The host stores something in \p Where.
  void write(const Extent &Where);
  void forgetConstants(const Extent &Where);
  /// Forgets what the pointers in \p Object refer to.
  void forgetPointers(Block *Object);

  /// Lets \p Reached, and all that it leads to, escape to unseen code. Null
  /// entries are passed over.
  void escape(llvm::SmallVector<Block *> Reached);
  /// The same, for code that also reaches all that is shared.
  void runUnseenCode(llvm::SmallVector<Block *> Arguments);
  void forgetEverything();

  /// Keeps what holds both here and in \p Other.
  void join(const State &Other) { merge(Other, &MapLifetime::join); }
  /// A join that reaches a fixed point in a few iterations of a loop.
  void widen(const State &Next) { merge(Next, &MapLifetime::widen); }

private:
  void merge(const State &Other,
             void (MapLifetime::*Merge)(const MapLifetime &));
};

} // namespace rowmap::fortran

#endif
