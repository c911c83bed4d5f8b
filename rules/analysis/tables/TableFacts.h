//===- TableFacts.h - The entries and exits of all files --------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_TABLEFACTS_H
#define ROWMAP_ANALYSIS_TABLES_TABLEFACTS_H

#include "rules/analysis/tables/TableUses.h"
#include "rules/core/TableFact.h"
#include "rules/model/Unit.h"
#include "llvm/ADT/StringSet.h"

namespace rowmap {

/// A fact, with its place if that is in this file.
struct LocatedFact : TableFact {
  clang::SourceLocation Location;
  /// The earlier fix of this file that it comes from, or null.
  const RewrittenUse *Use = nullptr;
};

/// The facts of this file, and those that the command has from the others.
class TableFacts {
public:
  explicit TableFacts(Unit &File);

  llvm::ArrayRef<LocatedFact> own() const {
    return llvm::ArrayRef(All).take_front(OwnCount);
  }

  /// Of the facts of all files that differ only in their place, the first.
  llvm::ArrayRef<const LocatedFact *> distinct() const { return Distinct; }

  /// Whether some file enters the table of \p Subject without its rows, through
  /// the same global or member.
  bool isEnteredAlone(const TableFact &Subject) const;

  /// What identifies \p Table in other files.
  TableFact identify(const clang::Expr &Table, Model Dialect) const;

  /// The inner tables of \p Table, which are on the device with their rows
  /// while its entry \p Whole lasts.
  llvm::SmallVector<TableFact> identifyPlanes(const clang::Expr &Table,
                                              TableFact Whole) const;

  /// The first fact that may be about the table of \p Subject, and for which
  /// \p IsWanted holds; or null. This file's come first.
  const LocatedFact *
  find(const TableFact &Subject,
       llvm::function_ref<bool(const TableFact &)> IsWanted) const;
  const LocatedFact *find(const TableFact &Subject, TableRole Role) const {
    return find(Subject, [&](const TableFact &F) { return F.Role == Role; });
  }

private:
  void add(TableRole Role, const clang::Expr &Table, Model Dialect,
           clang::SourceLocation At);
  void addDirective(const Directive &D, Unit &File);
  void addPlanes(const clang::Expr &Table);
  void addRoutine(const clang::CallExpr &Call);
  void findDistinct();
  void pairUp();

  const Program &In;
  std::vector<LocatedFact> All;
  size_t OwnCount = 0;
  llvm::StringSet<> StrayHolders;
  std::vector<const LocatedFact *> Distinct;
};

} // namespace rowmap

#endif
