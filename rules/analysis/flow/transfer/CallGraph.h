//===- CallGraph.h - Which functions are worth running ----------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_CALLGRAPH_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_CALLGRAPH_H

#include "rules/model/Program.h"

namespace rowmap::flow {

/// Who may call whom. Taking a function's address counts as a call.
struct CallGraph {
  using Functions = llvm::DenseSet<const clang::FunctionDecl *>;
  using Calls =
      llvm::DenseMap<const clang::FunctionDecl *,
                     llvm::SmallVector<const clang::FunctionDecl *, 2>>;

  explicit CallGraph(const Linkage &Link);

  /// Adds all that \p Along leads to from \p Set.
  static void close(Functions &Set, const Calls &Along);

  /// Whether neither \p Function nor a callee has a directive, or calls a
  /// routine of an offload runtime.
  bool isHostOnly(const clang::FunctionDecl *Function) const {
    return !Offloading.contains(Function);
  }

  Calls Callers, Callees;
  Functions Offloading;
  Functions AddressTaken;
  /// Those that a call may mean, but not for sure: another file has a namesake.
  Functions Ambiguous;
  /// The calls that are virtual, or through a pointer.
  std::vector<const clang::CallExpr *> Indirect;
  size_t Size = 0;

private:
  void read(const clang::FunctionDecl &Function);
  void link(const clang::FunctionDecl &Caller,
            const clang::FunctionDecl *Callee);

  void linkLife(const clang::FunctionDecl &Caller,
                const clang::CXXConstructExpr &Made);

  const Linkage &Link;
};

} // namespace rowmap::flow

#endif
