//===- Web.h - The events of one mapping of a holder ------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_WEB_H
#define ROWMAP_FORTRAN_ANALYSIS_WEB_H

#include "rules/fortran/analysis/History.h"

namespace rowmap::fortran {

/// The entries of the holder of a slot that may be in force together with some
/// given ones, and all that happens to the holder and the slot under them.
class Web {
public:
  Web(const History &Run, const Place &Slot,
      llvm::ArrayRef<const Event *> Seeds);

  const History &Run;
  /// The entries, exits and updates of the holder, in the order of the run.
  std::vector<const Event *> Directives;

  /// Whether one of the entries may be in force at \p E.
  bool spans(const Event &E) const;
  /// The events of a role that it spans and that satisfy \p Wanted.
  std::vector<const Event *>
  find(Event::Role Is, llvm::function_ref<bool(const Event &)> Wanted) const;
  /// Whether the host reads or writes \p Data under one of the entries.
  bool hostTouches(std::set<Place> Event::*List, const Place &Data) const;

private:
  std::set<const Event *> Entries;
};

} // namespace rowmap::fortran

#endif
