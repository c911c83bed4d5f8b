//===- Chronicle.h - The timeline of one run --------------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_CHRONICLE_H
#define ROWMAP_FORTRAN_ANALYSIS_CHRONICLE_H

#include "rules/core/timeline/Timeline.h"
#include "rules/fortran/Directive.h"

namespace rowmap::fortran {

/// Only arrays of intrinsic types have events.
struct Chronicle {
  struct Site : Mention {
    /// Whether it lies in the procedure that the run began in, which so has no
    /// other data to serve.
    bool IsAtTop = false;
  };

  const Site &siteOf(timeline::EventId Id) const {
    return Sites[Line.Events[Id].Site];
  }

  timeline::Timeline Line;
  /// By Event::Site.
  std::vector<Site> Sites{1};
};

} // namespace rowmap::fortran

#endif
