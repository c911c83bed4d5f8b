//===- EarlierFixes.h - One plan for the checks of a directive --*- C++ -*-===//
//
// Two checks may find fault with two tables of one directive, which can have
// only one plan. The later check's fix then does the work of both.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_EARLIERFIXES_H
#define ROWMAP_FIX_DIRECTIVES_EARLIERFIXES_H

#include "rules/fix/directives/TableFixer.h"

namespace rowmap {

class EarlierFixes {
public:
  explicit EarlierFixes(const Program &In) : In(In) {}

  /// \p Wanted, with all of each earlier fix that shares a directive with it.
  std::vector<Rewrite> addTo(llvm::ArrayRef<Rewrite> Wanted) const;
  /// Notes that a fix makes \p Rewrites, and returns its FixKey.
  const void *record(llvm::ArrayRef<Rewrite> Rewrites);
  /// Takes away each fix that a later one has taken in.
  void dropAbsorbed(std::vector<Finding> &Findings) const;

private:
  struct Made {
    std::vector<Rewrite> Rewrites;
    const void *Key = nullptr;
  };

  const Program &In;
  std::deque<Made> All;
  llvm::DenseMap<const Directive *, const Made *> ByDirective;
  /// For a fix's key, that of the fix that took it in.
  llvm::DenseMap<const void *, const void *> AbsorbedBy;
};

} // namespace rowmap

#endif
