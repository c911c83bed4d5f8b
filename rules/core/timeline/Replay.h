//===- Replay.h - Runs a timeline against the ledgers -----------*- C++ -*-===//
//
// A time loop is run for its first rounds, each with its own counter and its
// own targets for swapped pointers. Where the number of rounds decides on
// those, the code after the loop is run once for each outcome.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TIMELINE_REPLAY_H
#define ROWMAP_CORE_TIMELINE_REPLAY_H

#include "rules/core/timeline/Ledger.h"

namespace rowmap::timeline {

struct Outcome {
  /// The faults that are sure, in the order of their uses.
  std::vector<Fault> Faults;
  /// As in Observations, by the event that a cure has changed.
  std::map<EventId, llvm::StringRef> Hazards;
  std::map<EventId, EventId> MustCopyIn;
};

Outcome replay(const Outline &Shape, const Amendments &Cures);

} // namespace rowmap::timeline

#endif
