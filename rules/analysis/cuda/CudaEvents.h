//===- CudaEvents.h - The CUDA calls that a file makes ----------*- C++ -*-===//
//
// The points of the data-flow analysis that are calls to CUDA or cuBLAS, and
// the questions that both CUDA checks ask about them.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_CUDA_CUDAEVENTS_H
#define ROWMAP_ANALYSIS_CUDA_CUDAEVENTS_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/analysis/scope/KernelUse.h"
#include "rules/model/CudaCall.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// A pointer that a call gets as an argument, or in a field of one.
struct PassedPointer {
  const clang::Expr *Argument = nullptr;
  const clang::FieldDecl *Field = nullptr;
  Memory Block;

  KernelUse use(const UseIndex &Index) const {
    return Field ? kernelUse(*Argument, Field, Index)
                 : kernelUse(*Argument, Index);
  }
};

/// The pointers that \p Given passes at \p When.
llvm::SmallVector<PassedPointer, 1> pointersIn(const CudaArgument &Given,
                                               const ProgramPoint &When);

struct CudaEvent {
  ProgramPoint When;
  CudaCall Call;
  /// What a launch or a cuBLAS routine gets.
  llvm::SmallVector<PassedPointer, 0> Passed;
};

/// The host's access to a slot of a table in CUDA's device memory.
struct SlotAccess {
  const Access *Made = nullptr;
  /// The lvalue, or else its address where `cudaMalloc` is given `d + i`.
  const clang::Expr *Slot = nullptr;
  const clang::Expr *Table = nullptr;
  /// Whether it sets the slot, and has no use for what was there.
  bool IsReplaced = false;
};

/// A call that passes a pointer on towards a kernel, and that argument.
struct Handover {
  ProgramPoint When;
  const clang::CallExpr *Call = nullptr;
  const clang::Expr *Argument = nullptr;
};

/// Whether \p File declares any of CUDA, so that a fix may call it there.
bool declaresCuda(const Program &File);

class CudaEvents : SpansFiles {
public:
  explicit CudaEvents(Unit &File);

  /// Whether a file linked with \p File declaresCuda(). If not, there are none.
  static bool mayOccurIn(const Unit &File);

  const DataFlow &flow() const { return Flow; }

  /// In the order of execution.
  llvm::ArrayRef<CudaEvent> all() const { return Events; }
  /// Those of one call.
  llvm::ArrayRef<const CudaEvent *> at(const clang::CallExpr &Call) const;
  /// Those that may allocate or name \p Block, one of Memory::Blocks.
  llvm::ArrayRef<const CudaEvent *> on(unsigned Block) const;
  /// The one that makes \p Block, or null.
  const CudaEvent *allocationOf(unsigned Block) const;
  bool mayComeFrom(const Memory &Block, const clang::Expr &Allocation) const;
  /// Those after \p Event that may name \p Block.
  llvm::ArrayRef<const CudaEvent *> after(const CudaEvent &Event,
                                          const Memory &Block) const;

  llvm::ArrayRef<SlotAccess> slots() const { return Slots; }
  /// One of them that is \p Node, or null.
  const SlotAccess *slot(const clang::Stmt &Node) const {
    return SlotsByNode.lookup(&Node);
  }

  /// As ProgramPoint::pointee() at \p Event, but also knows that the `data()`
  /// of a local vector is host memory.
  Memory pointee(const CudaEvent &Event, const clang::Expr &Pointer) const;

  /// The first argument after \p Event by which a kernel follows the slots of
  /// \p Device, or null.
  const clang::Expr *follower(const CudaEvent &Event,
                              const clang::Expr &Device) const;
  /// Whether a kernel ever follows the slots of \p Table.
  bool isFollowed(const Memory &Table) const;
  /// Whether a kernel may get \p Block: itself, or as the rows of a table.
  bool mayReachKernel(const Memory &Block) const;
  /// Whether the addresses that \p Upload sends are replaced before a kernel
  /// follows them, or are seen never to be followed.
  bool isHarmless(const CudaEvent &Upload) const;

  /// Whether \p Later stands after \p First, or in a loop with it.
  bool mayPrecede(const ProgramPoint &First, const ProgramPoint &Later) const;

  /// The outermost call that passes \p Argument on to \p Event, through
  /// wrappers that do nothing else with it. With \p AsItIs, they add no offset.
  Handover origin(const CudaEvent &Event, const clang::Expr &Argument,
                  bool AsItIs) const;

private:
  using EventList = llvm::SmallVector<const CudaEvent *, 1>;

  const DataFlow &Flow;
  const UseIndex &Index;
  std::vector<CudaEvent> Events;
  llvm::DenseMap<const clang::CallExpr *, EventList> ByCall;
  llvm::DenseMap<unsigned, EventList> ByBlock;
  std::vector<SlotAccess> Slots;
  llvm::DenseMap<const clang::Stmt *, const SlotAccess *> SlotsByNode;
};

/// Whether \p Argument is a table of host rows that the kernel would follow.
bool leadsKernelToHostRows(const ProgramPoint &When,
                           const clang::Expr &Argument, const UseIndex &Index);

/// Whether \p Found is the host's access to a pointer in CUDA device memory.
bool isPointerInCudaMemory(const Access &Found);

/// Whether \p Argument is a `T **` in host memory with rows that a kernel may
/// use.
bool isHostTableOfDeviceRows(const ProgramPoint &When,
                             const clang::Expr &Argument);

/// The one-dimensional copy to or from the row in \p Used, if that is its use.
std::optional<CudaCall> rowCopyOf(const SlotAccess &Used,
                                  const UseIndex &Index);

/// The blocks that hold the elements of \p Table.
Memory leavesOf(const ProgramPoint &When, const clang::Expr &Table);

/// The table that the lvalue \p Slot is a slot of, or null.
const clang::Expr *tableOf(const clang::Expr &Slot);

/// The table `a` of `&a`, `a[0]`, `*a` or `&a[0][0]`, or null.
const clang::Expr *tableAround(const clang::Expr &Pointer,
                               const ProgramPoint &When);

/// Whether both are tables, with the same levels and elements.
bool isSameTable(clang::QualType A, clang::QualType B);

} // namespace rowmap

#endif
