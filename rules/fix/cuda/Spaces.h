//===- Spaces.h - Gives a CUDA call the right side --------------*- C++ -*-===//

#ifndef ROWMAP_FIX_CUDA_SPACES_H
#define ROWMAP_FIX_CUDA_SPACES_H

#include "rules/edit/Fix.h"
#include "rules/model/CudaCall.h"
#include "rules/model/UseIndex.h"

namespace rowmap {

/// Gives \p Copy, which has one pointer on each side, the kind \p Right.
/// Refuses unless the uses of the device pointer around it show that it is the
/// kind that is wrong, and not the order of the pointers.
llvm::Expected<Fix> fixCopyKind(const CudaCall &Copy, CopyKind Right,
                                const UseIndex &Index);

/// Puts the statement of \p Call under a directive of \p Owner that turns
/// \p Arguments, host addresses of mapped data, into device addresses.
llvm::Expected<Fix>
fixWithDeviceAddresses(const clang::CallExpr &Call,
                       llvm::ArrayRef<const clang::Expr *> Arguments,
                       Model Owner, const UseIndex &Index);

} // namespace rowmap

#endif
