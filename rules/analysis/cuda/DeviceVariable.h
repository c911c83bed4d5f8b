//===- DeviceVariable.h - All uses of a CUDA pointer variable ---*- C++ -*-===//
//
// A fix that changes what a device pointer holds must find every place that
// names it. This sorts those places by what they do.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_CUDA_DEVICEVARIABLE_H
#define ROWMAP_ANALYSIS_CUDA_DEVICEVARIABLE_H

#include "rules/analysis/scope/KernelUse.h"
#include "rules/model/CudaCall.h"

namespace rowmap {

struct DeviceUse {
  enum Kind {
    Allocate,
    Free,
    CopyTo,
    CopyFrom,
    Fill,
    Pass,  ///< To a kernel, or to a function that only passes it on to one.
    Index, ///< `d[i]`, `*d` or `d + i` in host code.
    Reset, ///< `d = NULL`.
    Other,
  };
  Kind What = Other;
  const clang::DeclRefExpr *Name = nullptr;
  /// For the first five kinds.
  CudaCall Call;
  /// For Pass.
  KernelUse Kernel;
};

struct DeviceVariable {
  const clang::VarDecl *Variable = nullptr;
  /// Without tests for null and `sizeof`; in source order within a function.
  std::vector<DeviceUse> Uses;

  static DeviceVariable read(const clang::VarDecl &Variable,
                             const UseIndex &Index);

  auto all(DeviceUse::Kind What) const {
    return llvm::make_filter_range(
        Uses, [What](const DeviceUse &Use) { return Use.What == What; });
  }
};

/// The variable in `p`, `p + i` or `&p[i]`, apart from casts; otherwise null.
const clang::DeclRefExpr *rootName(const clang::Expr &Pointer);

} // namespace rowmap

#endif
