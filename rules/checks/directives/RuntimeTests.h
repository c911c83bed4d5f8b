//===- RuntimeTests.h - Code that reads old values on purpose ---*- C++ -*-===//
//
// A function that tests the runtime reads what it knows to be stale. It gives
// itself away by what it does with such a value.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_RUNTIMETESTS_H
#define ROWMAP_CHECKS_DIRECTIVES_RUNTIMETESTS_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/model/Unit.h"

namespace rowmap {

class RuntimeTests : SpansFiles {
public:
  explicit RuntimeTests(Unit &File);

  /// Whether the timeline has any fault, be it meant or not.
  bool hasFaults() const { return HasFaults; }
  /// Whether the function of \p Site is such a test.
  bool contains(const FlowSite &Site) const;

private:
  Unit &File;
  bool HasFaults = false;
  llvm::DenseSet<const clang::FunctionDecl *> Functions;
};

} // namespace rowmap

#endif
