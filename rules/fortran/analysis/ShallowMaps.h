//===- ShallowMaps.h - Finds components that a kernel lacks -----*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_SHALLOWMAPS_H
#define ROWMAP_FORTRAN_ANALYSIS_SHALLOWMAPS_H

#include "rules/fortran/analysis/History.h"

namespace rowmap::fortran {

/// A slot that a kernel follows while it holds no device address.
struct ShallowMap {
  enum Cause {
    Unmapped,      ///< Nothing names it.
    Allocatable,   ///< The same, where OpenMP 5 but not each compiler maps it.
    BeforeHolder,  ///< It is mapped before its holder.
    WithoutHolder, ///< Only it is mapped, which in OpenACC attaches nothing.
    Overwritten,   ///< An update of its holder has undone the attachment.
  };

  Cause Why = Unmapped;
  const History *Run = nullptr;
  const Event *Use = nullptr;
  /// The use of the first slot on the way to this one that isn't mapped.
  const Event *First = nullptr;
  /// The entry or the update that is at fault; null for a `declare`.
  const Event *Culprit = nullptr;
};

/// Finds the uses for which no path attaches the slot. \p MapsAllocatables says
/// that OpenMP maps allocatable components along with their holder.
std::vector<ShallowMap> findShallowMaps(const History &Run,
                                        bool MapsAllocatables);

/// The entries that name the slot of \p Use, and may be in force there.
std::vector<const Event *> entriesOf(const Event &Use, const History &Run);

} // namespace rowmap::fortran

#endif
