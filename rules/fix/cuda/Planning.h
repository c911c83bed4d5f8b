//===- Planning.h - What the planners of CUDA fixes share -------*- C++ -*-===//

#ifndef ROWMAP_FIX_CUDA_PLANNING_H
#define ROWMAP_FIX_CUDA_PLANNING_H

#include "rules/analysis/cuda/DeviceVariable.h"
#include "rules/fix/cuda/Fixes.h"
#include "rules/fix/cuda/emit/Plans.h"

namespace rowmap::cuda {

// Planning.cpp

/// Refuses a call that a macro makes, or that is deep in an expression.
llvm::Expected<CheckedCall> readCheckedCall(const clang::CallExpr &Call,
                                            Unit &File);

/// The text of \p Value, which generated code may evaluate any number of times.
llvm::Expected<std::string> repeatable(const clang::Expr &Value, Unit &File);
/// The same as the operand of any operator.
llvm::Expected<std::string> repeatableOperand(const clang::Expr &Value,
                                              Unit &File);

/// How code beside \p Table can spell the type of its elements.
llvm::Expected<std::string> elementName(const clang::Expr &Table, Unit &File);

/// Refuses \p Bytes, which isn't the size of \p Wanted.
llvm::Error refuseSize(const clang::Expr &Bytes, const llvm::Twine &Wanted);

// HostShapes.cpp

/// A table on the host, as it is at one program point.
struct HostTable {
  ProgramPoint When;
  const clang::Expr *Table = nullptr;
};

/// Sets \p Agreed to the shape of \p Host, or refuses one that is unknown or
/// differs from what it has. The text is for \p SpelledAt, where \p Beside is
/// a table of the same type.
llvm::Error mergeShape(SlabShape &Agreed, const HostTable &Host,
                       const ProgramPoint &SpelledAt, const clang::Expr &Beside,
                       Unit &File);
/// The same for the slots alone, of a table whose rows are device memory.
llvm::Error mergeSlots(SlabShape &Agreed, const HostTable &Host, Unit &File);
/// Adds to \p Agreed only whether \p Host may have repeated or null rows.
llvm::Error mergeIrregularities(SlabShape &Agreed, const HostTable &Host,
                                Unit &File);

/// Refuses to give a slab of the rows of \p Host to the kernel that makes
/// \p Use of \p Argument, if it would be misaligned or its results be lost.
llvm::Error checkKernel(const HostTable &Host, const KernelUse &Use,
                        const clang::Expr &Argument, Unit &File);

/// A type that counts up to a value of type \p Limit without a warning.
std::string counterFor(clang::QualType Limit, const clang::ASTContext &Context);

// Companions.cpp

/// The one `cudaMalloc` of \p Table, or null unless a fix can account for all
/// uses of that variable.
const DeviceUse *soleAllocation(const DeviceVariable &Table, Unit &File);

/// Declares a variable of \p Type beside \p Table, and finds where to free it.
/// Returns nothing if either can't be done.
std::optional<Companion> planCompanion(const DeviceVariable &Table,
                                       llvm::StringRef Type,
                                       llvm::StringRef Suffix, Unit &File);

// The parts of a fix that other planners use too.

/// Makes \p Call copy row by row, between \p Host and a flat device block.
llvm::Expected<RowCopy> planRowCopy(const CudaCall &Call,
                                    const clang::Expr &Host, bool ToDevice,
                                    SlabShape Rows, Unit &File);

/// Gives the host a copy of \p Table, whose rows are device memory. Returns
/// nothing if the two can't be kept equal.
std::optional<MirrorPlan> planMirror(const DeviceVariable &Table, Unit &File);

/// Copies each of \p Slots to or from the device, where the host names it.
llvm::Expected<Fix> copySlots(llvm::ArrayRef<const SlotAccess *> Slots,
                              Unit &File);

} // namespace rowmap::cuda

#endif
