//===- Fixes.h - The fixes of CUDA code -------------------------*- C++ -*-===//
//
// Each returns a fix, or a Refusal. A fix must be right under every chain of
// calls that reaches its statement, so the planners ask the analysis about
// each.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_FIXES_H
#define ROWMAP_FIX_CUDA_FIXES_H

#include "rules/analysis/cuda/CudaEvents.h"
#include "rules/edit/Fix.h"

namespace rowmap::cuda {

/// What to do by hand about a table that can't be fixed.
constexpr llvm::StringRef StageByHand =
    "give each row device memory, collect those addresses in a host array, and "
    "copy that array to the device's table";

/// Gives a slab of rows to the device table that \p Table is at \p When, and
/// mends its copies. Even if it refuses, it adds to \p Blocks the blocks of the
/// tables that go with that one.
llvm::Expected<Fix> giveRows(const ProgramPoint &When, const clang::Expr &Table,
                             llvm::DenseSet<unsigned> &Blocks, Unit &File);

/// Makes \p Copy go row by row, between the table \p Host and a flat or pitched
/// device block.
llvm::Expected<Fix> copyByRows(const CudaCall &Copy, const clang::Expr &Host,
                               bool ToDevice, Unit &File);

/// Gives \p Call device copies of the host tables \p Arguments, whose rows may
/// be on either side.
llvm::Expected<Fix> passCopies(const clang::CallExpr &Call,
                               llvm::ArrayRef<const clang::Expr *> Arguments,
                               Unit &File);

/// Makes the copies to and from the block \p Device take along what the
/// pointers in it lead to, as far as kernels follow them. Even if it refuses,
/// it adds to
/// \p Blocks the blocks that go with that one.
llvm::Expected<Fix> sendDeeply(const Memory &Device,
                               llvm::DenseSet<unsigned> &Blocks, Unit &File);

/// Gives the kernel of \p Launch a deep copy of \p Argument, for that launch.
llvm::Expected<Fix> passDeeply(const clang::CallExpr &Launch,
                               const clang::Expr &Argument, Unit &File);

/// Lets the host index the device table of \p First.
llvm::Expected<Fix> allowIndexing(const SlotAccess &First, Unit &File);

/// Gives a copy the kind that its pointers call for.
llvm::Expected<Fix> correctKind(const CudaEvent &Copy, Unit &File);

/// Gives \p Call device addresses in place of the host addresses \p Arguments.
llvm::Expected<Fix>
passDeviceAddresses(const clang::CallExpr &Call,
                    llvm::ArrayRef<const clang::Expr *> Arguments, Unit &File);

/// Adds a `(void)size;` to one of \p Fixes for each variable that only their
/// Dropped arguments read.
void keepSizesUsed(llvm::ArrayRef<Fix *> Fixes, Unit &File);

} // namespace rowmap::cuda

#endif
