//===- TableGroup.h - Device tables that change together --------*- C++ -*-===//
//
// Tables that are swapped, or that one call copies, must be fixed together. A
// group starts with one block. It takes in every call that allocates, copies or
// fills one of its blocks, and every block that such a call may get.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_TABLEGROUP_H
#define ROWMAP_FIX_CUDA_TABLEGROUP_H

#include "rules/fix/cuda/Planning.h"
#include "llvm/ADT/SetVector.h"

namespace rowmap::cuda {

class TableGroup {
public:
  TableGroup(const clang::Expr &Table, Unit &File);

  /// Finds the group of the table at \p When, or refuses one with a use that
  /// can't be accounted for. Blocks has those found so far even then.
  llvm::Error gather(const ProgramPoint &When);

  bool contains(const Memory &Block) const;
  /// The pointers of the copy or fill \p Call that are tables of the group.
  llvm::SmallVector<const clang::Expr *, 2>
  tablesOf(const CudaCall &Call) const;
  /// Refuses \p Use of one of the tables.
  llvm::Error cantFollow(const clang::Stmt &Use) const;

  const clang::Expr &Table;
  /// The text of Table, in quotes.
  const std::string Name;
  llvm::SetVector<unsigned> Blocks;
  llvm::SetVector<const clang::CallExpr *> Allocations, Calls;
  /// The one variable that holds the group, if there is one.
  std::optional<DeviceVariable> Variable;
  /// Where kernels get the tables.
  llvm::SmallVector<const PassedPointer *> Passed;

private:
  llvm::Error addBlocks(const ProgramPoint &When, const clang::Expr &Pointer);
  llvm::Error addEvent(const CudaEvent &Event);
  llvm::Error checkVariable() const;
  llvm::Error checkUntracedCopies() const;
  llvm::Error checkUnseenCall(const clang::CallExpr &Call,
                              const ProgramPoint &When) const;

  Unit &File;
  const CudaEvents &Events;
};

} // namespace rowmap::cuda

#endif
