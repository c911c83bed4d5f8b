//===- CudaCall.h - Calls to CUDA and cuBLAS as plain data ------*- C++ -*-===//
//
// One description for the many spellings of an allocation, a copy or a launch.
// A call is read where it stands, so an error-check macro around it makes no
// difference. HIP's calls are read as their namesakes in CUDA.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_CUDACALL_H
#define ROWMAP_MODEL_CUDACALL_H

#include "rules/core/Routines.h"
#include "clang/AST/Expr.h"
#include <optional>

namespace rowmap {

/// Whether the file in \p Context is HIP, or host code that can call HIP.
bool usesHip(const clang::ASTContext &Context);

/// \p Text, which has CUDA's names and none of the user's, for the reader of
/// the file in \p Context.
std::string spelledFor(const clang::ASTContext &Context, llvm::StringRef Text);

/// Whether the file in \p Context has the identifier \p Name, or HIP's for it.
bool hasRuntimeName(const clang::ASTContext &Context, llvm::StringRef Name);

/// A value of `cudaMemcpyKind` that names both sides.
struct CopyKind {
  bool FromDevice, ToDevice;

  /// The enumerator's name, e.g. "cudaMemcpyHostToDevice".
  std::string spelling(const clang::ASTContext &Context) const;
  bool operator==(const CopyKind &) const = default;
};
constexpr CopyKind HostToDevice{false, true}, DeviceToHost{true, false};

/// An argument of a launch, or a pointer argument of a cuBLAS routine.
struct CudaArgument {
  /// Without casts. For `cudaLaunchKernel`, the variable whose address is in
  /// the argument list.
  const clang::Expr *Value = nullptr;
  /// Null if the kernel isn't known.
  const clang::ParmVarDecl *Parameter = nullptr;
  /// Whether the cuBLAS handle's pointer mode says where it must point, as for
  /// `alpha`. All other arguments must point to the device.
  bool FollowsPointerMode = false;

  /// Value, or the struct that it is a plain copy of.
  const clang::Expr &object() const;
  /// Whether the kernel takes it by reference.
  bool isReference() const {
    return Parameter && Parameter->getType()->isReferenceType();
  }
  /// The struct that Value is or points to, or null.
  const clang::RecordDecl *record() const;
};

/// Pointers are without casts, and what a call doesn't have is null.
struct CudaCall {
  /// Up to Blas. A Launch is by `<<<>>>` or by `cudaLaunchKernel`.
  RoutineKind Action = RoutineKind::Launch;
  const clang::CallExpr *Node = nullptr;
  /// The routine's name as the user knows it. For a launch, the kernel's.
  llvm::StringRef Name;
  /// What an Allocate makes, or a Free takes. `cudaFree` reads as Device.
  CudaMemory Memory = CudaMemory::Device;

  /// The block that is freed, registered or written. For an Allocate, the
  /// address at which the host stores the new pointer.
  const clang::Expr *Target = nullptr;
  const clang::Expr *Source = nullptr;
  /// The size; in two dimensions, of one line.
  const clang::Expr *Bytes = nullptr;
  const clang::Expr *Height = nullptr;
  const clang::Expr *TargetPitch = nullptr;
  const clang::Expr *SourcePitch = nullptr;
  /// A copy's `cudaMemcpyKind` as written, or else the name of a routine that
  /// implies it, as `hipMemcpyHtoD` does.
  const clang::Expr *Direction = nullptr;
  /// Null unless it is written.
  const clang::Expr *Stream = nullptr;
  bool IsAsync = false;

  /// The definition if there is one, else the declaration.
  const clang::FunctionDecl *Kernel = nullptr;
  /// The cuBLAS handle.
  const clang::Expr *Handle = nullptr;
  llvm::SmallVector<CudaArgument, 4> Arguments;

  /// Whether it calls \p CudaName, or HIP's routine for that.
  bool is(llvm::StringRef CudaName) const;
  /// Whether Direction is the routine's name.
  bool impliesKind() const;
  /// What Direction would be for a copy of this \p Kind, or of any.
  std::string directionFor(std::optional<CopyKind> Kind,
                           const clang::ASTContext &Context) const;
  /// The value of Direction, if it is a constant that names both sides.
  std::optional<CopyKind> kind(const clang::ASTContext &Context) const;
  /// For an Allocate that is given `&p`, the lvalue `p`.
  const clang::Expr *allocated() const;
};

/// Nothing for any other statement, and for a routine that the user defines.
std::optional<CudaCall> readCudaCall(const clang::Stmt &Node);
inline std::optional<CudaCall> readCudaCall(const clang::Stmt *Node) {
  return Node ? readCudaCall(*Node) : std::nullopt;
}

/// The number of subscripts that lead from \p Table to an element: 2 for
/// `T **`.
unsigned depthOf(clang::QualType Table);

/// The type of the elements under all levels of \p Table.
clang::QualType innermost(clang::QualType Table);

/// Whether \p Block is meant for the elements of \p Table, and not for its
/// pointers, as bytes and integers of a pointer's size may be.
bool isFlatTwin(clang::QualType Block, clang::QualType Table,
                const clang::ASTContext &Context);

/// Whether \p Function runs on the device only.
bool isDeviceCode(const clang::FunctionDecl &Function);

} // namespace rowmap

#endif
