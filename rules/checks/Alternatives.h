//===- Alternatives.h - Code that serves both sides -------------*- C++ -*-===//
//
// `if (b->on_device) omp_target_free(b->p, d); else free(b->p);` is right even
// where the analysis knows the pointer's side and not the flag.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_ALTERNATIVES_H
#define ROWMAP_CHECKS_ALTERNATIVES_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/model/Unit.h"

namespace rowmap {

class Alternatives {
public:
  explicit Alternatives(Unit &File);

  /// Whether a branch that may be taken instead of reaching \p When uses \p
  /// Block as device memory, or frees it as host memory.
  bool hasDevicePath(const ProgramPoint &When, const Memory &Block) const {
    return hasPath(DeviceUses, When, Block);
  }
  bool hasHostPath(const ProgramPoint &When, const Memory &Block) const {
    return hasPath(HostFrees, When, Block);
  }

private:
  /// By context and block.
  using Uses = llvm::DenseMap<std::pair<unsigned, unsigned>,
                              llvm::SmallVector<const clang::Stmt *, 2>>;
  bool hasPath(const Uses &Others, const ProgramPoint &When,
               const Memory &Block) const;
  bool excludes(const clang::Stmt &Use, const clang::Stmt &Node) const;

  Unit &File;
  Uses DeviceUses, HostFrees;
};

} // namespace rowmap

#endif
