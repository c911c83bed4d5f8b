//===- KernelLinks.h - The pointers in what CUDA kernels get ----*- C++ -*-===//
//
// A kernel starts from its arguments, and follows the pointers in them: those
// in structs, in the slots of tables, and in a lambda's captures.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_CUDA_KERNELLINKS_H
#define ROWMAP_ANALYSIS_CUDA_KERNELLINKS_H

#include "rules/analysis/cuda/CudaEvents.h"
#include "rules/analysis/objects/Reach.h"

namespace rowmap {

/// The way to a link from the struct or slot that a Reach starts at: a member
/// for each step to one, and null for each step to elements.
using Route = llvm::SmallVector<const clang::Decl *, 2>;

/// The route from the first of \p Path to the last.
Route routeOf(llvm::ArrayRef<const Reach *> Path, const Linkage &Link);

/// The object that \p Pointer, an expression without casts, points to.
Object objectBehind(const clang::Expr &Pointer, const ProgramPoint &When);

/// A pointer that a kernel may follow.
struct KernelLink {
  /// The launch and its argument; or a copy to a symbol and its source.
  const CudaEvent *Event = nullptr;
  const clang::Expr *Argument = nullptr;
  /// The last block on the way that isn't plain host memory, or else the one
  /// that the argument points to. Nothing if the way starts in the argument.
  std::optional<Memory> Holder;
  /// From there.
  Route Steps;
  /// The members on the way from the argument.
  llvm::SmallVector<const clang::FieldDecl *, 2> Members;
  /// The way from the argument or from the last capture, as a message shows it.
  std::string Text;
  Memory Target;

  /// Whether it is the first on its way to hold a host address, and the kernel
  /// surely follows it.
  bool IsGap = false;
  /// Whether the kernel may write the target.
  bool MayBeWritten = false;
  /// Whether it may change the pointer, or store it somewhere else.
  bool MayMove = false;
};

class KernelLinks : SpansFiles {
public:
  explicit KernelLinks(Unit &File);

  /// In the order of execution, and parents first.
  llvm::ArrayRef<KernelLink> all() const { return All; }

private:
  std::vector<KernelLink> All;
};

} // namespace rowmap

#endif
