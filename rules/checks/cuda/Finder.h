//===- Finder.h - The rules for CUDA and cuBLAS -----------------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_CUDA_FINDER_H
#define ROWMAP_CHECKS_CUDA_FINDER_H

#include "rules/analysis/cuda/CudaEvents.h"
#include "rules/checks/Checks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace rowmap::cuda {

/// The findings of rowmap-cuda-host-table that have no fix: rows that a kernel
/// reaches through a symbol, in vectors, or not at all. The blocks
/// \p Known have a finding.
std::vector<Finding> findStrandedRows(Unit &File,
                                      const llvm::DenseSet<unsigned> &Known);

/// Those of rowmap-wrong-memory-space that concern a call to CUDA or cuBLAS.
std::vector<Finding> findSpaceFaults(Unit &File);

/// The findings about host addresses that a kernel gets in a struct, in a
/// lambda's captures or as a reference.
struct HostLinks : SpansFiles {
  explicit HostLinks(Unit &File);

  /// Those of rowmap-cuda-host-table, and those of rowmap-wrong-memory-space.
  std::vector<Finding> Tables, Others;
};

/// Returns \p Found without the fixes that a planner, which sees \p File alone,
/// can't vouch for.
std::vector<Finding> keptToFile(std::vector<Finding> Found, const Unit &File);

/// The base of the classes that find the faults of CUDA code.
class Finder {
protected:
  using Planner = llvm::function_ref<llvm::Expected<Fix>(
      const clang::CallExpr &, llvm::ArrayRef<const clang::Expr *>, Unit &)>;

  explicit Finder(Unit &File);

  std::string quote(const clang::Expr &E) const { return quoted(E, Context); }
  Finding &add(const clang::Expr &At, const llvm::Twine &Message);

  /// Adds a finding that has no fix, with the note of noteOrigin().
  void addUnfixed(const clang::Expr &At, const llvm::Twine &Message,
                  const Memory &Block, const llvm::Twine &Subject,
                  const llvm::Twine &Reason, const llvm::Twine &Remedy);

  /// Adds \p Found, which is about the argument of \p From, unless that has a
  /// finding. The argument reaches the device as \p Given.
  void addArgument(Finding Found, const Handover &From,
                   const clang::Expr &Given);
  /// Has \p Plan fix each call of addArgument(), for all its arguments at once.
  /// The fix's notes go to the call's first finding, or to each.
  void fixArguments(Planner Plan, bool NotesGoToEach);
  /// Those of the findings so far.
  llvm::SmallVector<Fix *> fixes();

  /// Whether \p Bytes, or a variable in it that is set once, has a `sizeof` of
  /// \p Type in it.
  bool countsElementsOf(const clang::Expr &Bytes, clang::QualType Type) const;

  Unit &File;
  const CudaEvents &Events;
  const UseIndex &Index;
  const clang::ASTContext &Context;
  std::vector<Finding> Findings;

private:
  struct FaultyCall {
    llvm::SetVector<const clang::Expr *> Arguments;
    /// For each argument, its index in Findings.
    llvm::SmallVector<size_t> Places;
  };
  llvm::MapVector<const clang::CallExpr *, FaultyCall> Calls;
};

} // namespace rowmap::cuda

#endif
