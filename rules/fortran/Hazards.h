//===- Hazards.h - Why a component can't follow its holder ------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_HAZARDS_H
#define ROWMAP_FORTRAN_HAZARDS_H

#include "rules/core/Diagnostic.h"
#include "rules/fortran/analysis/Web.h"

namespace rowmap::fortran {

/// A slot that is to follow a holder's directives, in one run.
struct Need {
  /// The first slot below the holder, and the way from there to the wanted one.
  Place First;
  ComponentPath Rest;
  /// The slot and its data as the run knows them, which a pointer on the way
  /// may have led elsewhere.
  Place Slot, Data;
  /// How messages spell it.
  std::string Name;
  /// What the kernels do with its data.
  bool IsRead = false, IsWritten = false;
  /// Whether its data is on the device already, under another name.
  bool IsAttached = false;
  /// The entries that came before the holder's, and are to move after it.
  std::vector<const Event *> Moved;

  const Symbol &entity() const { return *Slot.Path.back(); }
};

/// Why the program would be wrong if \p N followed the directives of \p Life.
std::optional<cli::Refusal> findHazard(const Need &N, const Web &Life);

/// The entries, under other names, of the data of \p N that overlap \p Life.
std::vector<const Event *> otherEntries(const Need &N, const Web &Life);

/// The uses of other pointers that may lead to the data of \p N.
std::vector<const Event *> sharers(const Need &N, const History &Run);

} // namespace rowmap::fortran

#endif
