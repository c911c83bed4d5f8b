//===- KernelSwitches.h - Branches that a kernel may never take -*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_SCOPE_KERNELSWITCHES_H
#define ROWMAP_ANALYSIS_SCOPE_KERNELSWITCHES_H

#include "rules/analysis/scope/KernelUse.h"
#include "rules/model/CudaCall.h"

namespace rowmap {

/// A kernel may get pointers to both sides, and a flag that says which to use.
class KernelSwitches {
public:
  /// \p Members lead to the pointer, if that is in a struct.
  KernelSwitches(const UseIndex &Index, MemberChain Members)
      : Index(Index), Members(Members) {}

  /// Notes which of the kernel's parameters \p Launch makes true or false.
  void noteLaunch(const CudaCall &Launch);

  /// Whether \p Node is in a branch that a constant argument turns off, or that
  /// a setting beside one of the members may.
  bool mayTurnOff(const clang::Stmt &Node) const;

private:
  const UseIndex &Index;
  MemberChain Members;
  llvm::DenseMap<const clang::VarDecl *, std::optional<bool>> Flags;
};

} // namespace rowmap

#endif
