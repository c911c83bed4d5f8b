//===- Repairs.h - One fix for the findings on a directive ------*- C++ -*-===//
//
// A directive can have only one plan, however many findings it has.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_REPAIRS_H
#define ROWMAP_CHECKS_DIRECTIVES_REPAIRS_H

#include "rules/checks/Finding.h"
#include "rules/fix/directives/TableFixer.h"

namespace rowmap {

/// A finding, and what it needs of each directive.
struct Repair {
  Finding Found;
  /// None if it is refused. One without requests only ties the finding to the
  /// others on that directive.
  std::vector<Rewrite> Rewrites;

  /// Takes the rewrites, or the refusal.
  void resolve(llvm::Expected<std::vector<Rewrite>> Result);
};

/// The findings of one check, with one fix for each set of them that shares
/// directives. Of the findings at one place, one is kept.
std::vector<Finding> fixRepairs(std::vector<Repair> Repairs, Unit &File);

/// The fixes that fixRepairs() has made for a file. If a later check needs a
/// directive that one of them edits, its fix does the work of both.
class EarlierFixes : SpansFiles {
public:
  explicit EarlierFixes(const Program &) {}

  /// All rewrites of each earlier fix that shares a directive with \p Wanted.
  std::vector<Rewrite> touchedBy(llvm::ArrayRef<Rewrite> Wanted) const;
  /// Notes that a fix makes \p Rewrites, and returns its FixKey.
  const void *record(llvm::ArrayRef<Rewrite> Rewrites);
  /// Takes away each fix whose work a later one does.
  void dropAbsorbed(std::vector<Finding> &Findings) const;

private:
  struct Made {
    std::vector<Rewrite> Rewrites;
    const void *Key = nullptr;
  };

  std::deque<Made> All;
  llvm::DenseMap<const Directive *, const Made *> ByDirective;
  /// For a fix's key, that of the fix that does its work.
  llvm::DenseMap<const void *, const void *> AbsorbedBy;
};

} // namespace rowmap

#endif
