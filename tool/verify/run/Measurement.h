//===- Measurement.h - Reads what the probes reported -----------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_MEASUREMENT_H
#define ROWMAP_VERIFY_RUN_MEASUREMENT_H

#include "tool/verify/run/Plan.h"
#include <optional>

namespace rowmap::verify {

/// The sums over all processes of one run.
struct Measurement {
  /// The runtime's name for the device; empty if none was ever used.
  std::string DeviceType;
  uint64_t Kernels = 0, CopiesTo = 0, BytesTo = 0, CopiesFrom = 0,
           BytesFrom = 0, LeakedBlocks = 0, LeakedBytes = 0, GuardGaps = 0;
  /// Whether the program has entered data that it never means to release.
  bool KeepsData = false;
  /// Why the device can't stand for a GPU in this run; empty if it can.
  std::string BlindSpot;
  /// What a kernel did wrong, in words; empty if nothing.
  std::string Fault;
};

/// The counts that a probe's report and --format=json have under the same key.
constexpr std::pair<const char *, uint64_t Measurement::*> CountKeys[] = {
    {"kernels", &Measurement::Kernels},
    {"copies_to", &Measurement::CopiesTo},
    {"bytes_to", &Measurement::BytesTo},
    {"copies_from", &Measurement::CopiesFrom},
    {"bytes_from", &Measurement::BytesFrom},
    {"leaked_blocks", &Measurement::LeakedBlocks},
    {"leaked_bytes", &Measurement::LeakedBytes}};

/// Reads the lines of a probe's report on a run of \p Of. Places in its copy of
/// the sources are shown as those of the user's files.
Measurement readMeasurement(llvm::StringRef Report, const Program &Of);

} // namespace rowmap::verify

#endif
