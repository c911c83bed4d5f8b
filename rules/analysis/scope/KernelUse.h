//===- KernelUse.h - What CUDA kernels do with an argument ------*- C++ -*-===//
//
// Follows a pointer from a call into the callee, its local copies, and the
// wrappers, kernels and device functions that it is passed on to.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_SCOPE_KERNELUSE_H
#define ROWMAP_ANALYSIS_SCOPE_KERNELUSE_H

#include "rules/model/UseIndex.h"

namespace clang {
class LambdaCapture;
} // namespace clang

namespace rowmap {

/// "Block" is what the pointer points to. If that is a table, "rows" are what
/// its slots point to, at any depth.
struct KernelUse {
  /// Whether device code is seen to access them.
  bool TouchesBlock = false, TouchesRows = false;
  /// The same, also under a condition that may be off, or out of sight.
  bool MayTouchBlock = false, MayTouchRows = false;
  bool MayWriteBlock = false, MayWriteRows = false;
  /// For a member, whether the member itself may get another value.
  bool MayWriteMember = false;
  /// Whether it, or the struct that holds it, may be stored somewhere else.
  bool MayBeKept = false;
  /// Whether it tests a row for being null, or compares it.
  bool TestsRows = false;
  /// Whether it goes to device code whose body isn't in this file.
  bool ReachesUnseenKernel = false;
  /// Whether the host does more than pass it on: accesses it, keeps it, or
  /// gives it to a function that isn't in this file.
  bool IsUsedByHost = false;
  /// What the types need that the rows are cast to.
  clang::CharUnits RowAlignment = clang::CharUnits::One();
  /// Whether a launch that gets it names a stream.
  bool IsOnStream = false;

  bool needsBlock() const { return TouchesBlock || ReachesUnseenKernel; }
  bool needsRows() const { return TouchesRows || ReachesUnseenKernel; }
};

/// What becomes of the value of \p Pointer, an expression in host code.
KernelUse kernelUse(const clang::Expr &Pointer, const UseIndex &Index);

/// The members that lead to a member, which is the last: `cells` and `speed`
/// for `mesh.cells[i].speed`. A lambda's captures are the members of its
/// closure.
using MemberChain = llvm::ArrayRef<const clang::FieldDecl *>;

/// The same for a member of the struct that \p Object is or points to.
KernelUse kernelUse(const clang::Expr &Object, MemberChain Members,
                    const UseIndex &Index);

/// What device code does with \p Symbol, or with a member of it.
KernelUse kernelUse(const clang::VarDecl &Symbol, const UseIndex &Index,
                    MemberChain Members = {});

/// The capture that \p Field holds; null unless it is a member of a closure.
const clang::LambdaCapture *captureOf(const clang::FieldDecl &Field);

} // namespace rowmap

#endif
