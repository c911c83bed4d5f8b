//===- Planning.h - Decides the fixes of CUDA tables ------------*- C++ -*-===//
//
// Each planner returns a plan, or a Refusal. The caller answers for the shapes:
// that they are the host tables', and mean the same wherever they are printed.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_PLANNING_H
#define ROWMAP_FIX_CUDA_PLANNING_H

#include "rules/analysis/cuda/CudaEvents.h"
#include "rules/analysis/cuda/DeviceVariable.h"
#include "rules/fix/cuda/emit/Plans.h"

namespace rowmap {

/// What to do by hand about a table that can't be fixed.
constexpr llvm::StringRef StageByHand =
    "give each row device memory, collect those addresses in a host array, and "
    "copy that array to the device's table";

/// Makes \p Call copy row by row, between \p Host and a flat device block.
llvm::Expected<RowCopy> planRowCopy(const CudaCall &Call,
                                    const clang::Expr &Host, bool ToDevice,
                                    SlabShape Shape, const UseIndex &Index);

/// The one `cudaMalloc` of \p Table, if a fix can account for all its uses.
llvm::Expected<const DeviceUse *> soleAllocation(const DeviceVariable &Table,
                                                 const UseIndex &Index);

/// Gives rows to the tables that \p Allocation makes. If \p Variable holds
/// them and nothing else does, the slab gets a variable beside it.
llvm::Expected<SlabPlan> planSlab(const CudaCall &Allocation, SlabShape Shape,
                                  const DeviceVariable *Variable,
                                  const UseIndex &Index);

/// A host table that a call passes on to a kernel.
struct PassedTable {
  /// The arguments that are this table.
  llvm::SmallVector<const clang::Expr *, 1> Arguments;
  SlabShape Shape;
};

llvm::Expected<LaunchPlan> planLaunch(const clang::CallExpr &Call,
                                      llvm::ArrayRef<PassedTable> Tables,
                                      const UseIndex &Index);

/// Lets the host index \p Table, whose rows are device memory.
llvm::Expected<MirrorPlan> planMirror(const DeviceVariable &Table,
                                      const UseIndex &Index);

/// Copies the slots that the statement of \p First names, each as it is needed.
llvm::Expected<SlotPlan> planSlots(const SlotAccess &First,
                                   const CudaEvents &Events);

/// Declares a variable of \p Type beside \p Table, and finds where to free it.
llvm::Expected<Companion> planCompanion(const DeviceVariable &Table,
                                        llvm::StringRef Type,
                                        llvm::StringRef Suffix,
                                        const UseIndex &Index);

/// How code beside \p Table can spell the type of its elements.
llvm::Expected<std::string> elementName(const clang::Expr &Table,
                                        const UseIndex &Index);

/// The text of \p Value, which generated code may evaluate any number of times.
/// With \p AsOperand, it is put in parentheses unless it is a postfix
/// expression.
llvm::Expected<std::string> repeatable(const clang::Expr &Value,
                                       const UseIndex &Index,
                                       bool AsOperand = false);

} // namespace rowmap

#endif
