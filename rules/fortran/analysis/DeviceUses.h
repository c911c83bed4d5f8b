//===- DeviceUses.h - The objects and components a kernel uses --*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_DEVICEUSES_H
#define ROWMAP_FORTRAN_ANALYSIS_DEVICEUSES_H

#include "rules/fortran/analysis/Summary.h"

namespace rowmap::fortran {

/// A part of a variable of derived type, as the kernel's procedure names it.
struct DeviceUse {
  /// The name of the variable, and the designator that uses the part.
  const Node *Base = nullptr, *Where = nullptr;
  std::vector<const Symbol *> Parts;
  /// Whether only a procedure that the kernel calls names the variable.
  bool IsInCallee = false;
  bool Reads = false, Writes = false;
  /// Whether the kernel changes the slot that it is, or those that it holds.
  bool Repoints = false;
};

/// The uses in the body of \p Kernel and in what it calls, through arguments,
/// associate names and pointers. An inquiry such as `size` uses only the
/// holder. Private variables are left out.
std::vector<DeviceUse> findDeviceUses(const Node &Kernel,
                                      const Summary &Program);

} // namespace rowmap::fortran

#endif
