//===- RuntimeTests.h - Code that reads old values on purpose ---*- C++ -*-===//
//
// A procedure that tests the runtime reads what it knows to be stale. It gives
// itself away by expecting the old value, or by asking if there is a device.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_RUNTIMETESTS_H
#define ROWMAP_FORTRAN_RUNTIMETESTS_H

#include "rules/fortran/analysis/Chronicle.h"
#include <deque>

namespace rowmap::fortran {

class RuntimeTests {
public:
  RuntimeTests(const Node &Program, const std::deque<Chronicle> &Runs);

  /// Whether \p N lies in such a procedure.
  bool contains(const Node &N) const;

private:
  /// Their execution parts.
  std::vector<const Node *> Bodies;
};

} // namespace rowmap::fortran

#endif
