//===- DeepCopies.h - What the planners of deep copies share ----*- C++ -*-===//
//
// A deep copy takes along what the pointers in a struct lead to. Each fix puts
// one macro of rowmap.h in place of a call or an argument, so that the code
// around it, and its check for errors, stay as they are.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_DEEPCOPIES_H
#define ROWMAP_FIX_CUDA_DEEPCOPIES_H

#include "rules/analysis/cuda/KernelLinks.h"
#include "rules/fix/cuda/Planning.h"
#include "rules/fix/cuda/emit/DeepCall.h"
#include "rules/fix/directives/objects/Walks.h"

namespace rowmap::cuda {

/// What to do by hand about a struct that can't be copied deeply.
constexpr llvm::StringRef CopyByHand =
    "copy the data to device buffers, and give the kernel structs that point "
    "to those";

using LinkList = llvm::SmallVector<const KernelLink *>;

/// The events of \p Call, and of the same text in other instantiations.
llvm::SmallVector<const CudaEvent *> eventsOfText(const clang::CallExpr &Call,
                                                  const CudaEvents &Events);

/// Whether a kernel may write host data behind one of \p Links.
bool mayWrite(llvm::ArrayRef<const KernelLink *> Links);

/// Refuses \p Links, which get one deep copy, if a kernel may move them. Also
/// if one of \p Others, which get another copy, leads to data of theirs that is
/// written.
llvm::Error checkLinks(llvm::ArrayRef<const KernelLink *> Links,
                       llvm::ArrayRef<const KernelLink *> Others);

/// Refuses to walk structs of which some may never get their pointers.
llvm::Error refuseUnset(clang::SourceLocation At);

/// The tree under \p Roots with those of \p Links that need a copy. With
/// \p IsPointer, the roots point to where the routes start.
llvm::Expected<Reach> treeOf(llvm::ArrayRef<Object> Roots, bool IsPointer,
                             llvm::ArrayRef<const KernelLink *> Links,
                             clang::SourceLocation At, Unit &File);

/// The text of \p Argument, for a macro to evaluate once.
llvm::Expected<std::string> argumentText(const clang::Expr &Argument,
                                         Unit &File);

/// Puts \p New in place of \p Old, which is \p Call or one of its arguments.
/// With a \p Tree, it gets the walk from \p Root.
llvm::Expected<Fix> replaceWith(DeepCall New, const clang::Expr &Old,
                                const clang::CallExpr &Call, Unit &File,
                                const Reach *Tree = nullptr,
                                const WalkRoot &Root = {});

/// Puts \p Macro in place of \p Copy, whose side on the host is \p Host. It
/// gets a walk through \p Links, if there are any.
llvm::Expected<Fix> replaceCopy(const CudaCall &Copy, const clang::Expr &Host,
                                llvm::StringRef Macro,
                                llvm::ArrayRef<const KernelLink *> Links,
                                Unit &File);

/// Refuses \p Made if it edits one place in two ways.
llvm::Expected<Fix> ifConsistent(Fix Made);

} // namespace rowmap::cuda

#endif
