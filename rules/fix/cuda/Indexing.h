//===- Indexing.h - Fixes tables in CUDA code -------------------*- C++ -*-===//
//
// Asks the data-flow analysis about a table, under every chain of calls that
// reaches a statement, and gives the answers to the planners.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_INDEXING_H
#define ROWMAP_FIX_CUDA_INDEXING_H

#include "rules/fix/cuda/HostShapes.h"

namespace rowmap {

class CudaTableFixer {
public:
  CudaTableFixer(Unit &File, const CudaEvents &Events)
      : File(File), Events(Events), Index(Events.index()),
        Context(File.program().context()), Shapes(File, Events) {}

  /// For the device table that \p Table is at \p When, and all its copies.
  /// Adds the blocks that go with it to \p Blocks.
  llvm::Expected<Fix> giveRows(const Moment &When, const clang::Expr &Table,
                               llvm::DenseSet<unsigned> &Blocks);
  /// For a copy between the table \p Host and a flat or pitched device block.
  llvm::Expected<Fix> copyByRows(const CudaCall &Copy, const clang::Expr &Host,
                                 bool ToDevice);
  /// For the host tables \p Arguments of \p Call, whose rows are on either
  /// side.
  llvm::Expected<Fix> passCopies(const clang::CallExpr &Call,
                                 llvm::ArrayRef<const clang::Expr *> Arguments);
  /// For a device table that the host indexes.
  llvm::Expected<Fix> allowIndexing(const SlotAccess &First);

  /// Keeps in use the variables that only sizes dropped by \p Findings read.
  void keepSizesUsed(std::vector<Finding> &Findings) const;

private:
  class SlabFixer;

  /// Refuses to give a slab of the rows of \p Host to the kernel that makes
  /// \p Use of \p Argument, if it would be misaligned or its results be lost.
  llvm::Error checkKernel(const HostTable &Host, const KernelUse &Use,
                          const clang::Expr &Argument) const;
  /// Refuses a slot that a table of device rows wouldn't make right.
  llvm::Error checkSlot(const SlotAccess &Used) const;
  llvm::Expected<Fix> copySlots(llvm::ArrayRef<const SlotAccess *> Slots) const;
  llvm::Expected<Fix>
  makeManaged(const clang::Expr &Allocation,
              llvm::ArrayRef<const SlotAccess *> Slots) const;

  Unit &File;
  const CudaEvents &Events;
  const UseIndex &Index;
  const clang::ASTContext &Context;
  CudaShapes Shapes;
  /// The size arguments of the calls that fixes replace.
  llvm::SmallVector<const clang::Expr *> Dropped;
};

} // namespace rowmap

#endif
