//===- TableUses.h - All that a file does with one table --------*- C++ -*-===//
//
// A rewritten entry changes what later directives on the same table must do, so
// the items of a file are sorted into families that may name the same table.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_TABLES_TABLEUSES_H
#define ROWMAP_ANALYSIS_TABLES_TABLEUSES_H

#include "rules/analysis/tables/RowChanges.h"
#include "rules/model/Unit.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace rowmap {

/// \p Section up to its first level of constant length zero: `a[0:n][0:0]`
/// names the table alone.
Item withoutEmptyLevels(Item Section, const clang::ASTContext &Context);

/// An item that names a table, with or without its rows.
struct TableUse {
  const Directive *On;
  DataItem Written;
  /// Whether it names any rows.
  bool IsDeep;

  const Item &item() const { return *Written.Entry; }
  /// Whether it can be what keeps the table mapped while other directives run.
  bool isEntry() const {
    return On->Kind == DirectiveKind::EnterData ||
           (On->Kind == DirectiveKind::DataRegion && !Written.List->Present);
  }
};

/// Whether \p D updates \p Named for the pointer's own sake, as a global that
/// lives on the device often is.
bool updatesOwnPointer(const Directive &D, const Item &Named);

struct TableFamily {
  /// In the order of Program::directives().
  std::vector<TableUse> Uses;
  /// The entries that name rows, but for an `enter data` that its function
  /// repeats.
  std::vector<TableUse> DeepEntries;
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<TableUse>>
      DeepEntriesIn;
  /// Where each `exit data` is.
  std::vector<clang::SourceLocation> Exits;
  /// Whether the user maps the table, or the bare pointer, without the rows.
  bool HasTableEntry = false, HasPointerEntry = false;
};

class TableUses {
public:
  explicit TableUses(Unit &File);

  const std::map<TableOrigins::Origin, TableFamily> &families() const {
    return Families;
  }
  /// The family of a table; an empty one if no directive names it.
  const TableFamily &familyOf(const clang::Expr &Table);

  /// The entries with rows that may hold the table of \p Use while it runs:
  /// those in its own function, or if there are none, those of the file.
  llvm::SmallVector<TableUse> entriesFor(const TableUse &Use);

  /// The text after \p D in which \p Section stays mapped, as far as it shows.
  Span lifetime(const Directive &D, const Item &Section);

  /// A change to the rows of \p Section while \p D keeps it mapped.
  /// \p Written is the directive's own item for it, or null.
  std::optional<RowChange> changeWhileMapped(const Directive &D,
                                             const Item &Section,
                                             const Item *Written);

  /// The same for a swap of rows on the host, which changeWhileMapped() allows.
  std::optional<RowChange> moveWhileMapped(const Directive &D,
                                           const Item &Section,
                                           const Item *Written) {
    return findChange(ChangesAndMoves, D, Section, Written);
  }

  TableOrigins &origins() { return Origins; }

private:
  std::optional<RowChange> findChange(RowChanges &Among, const Directive &D,
                                      const Item &Section, const Item *Written);
  TableOrigins::Origin leader(const clang::Expr &Table);

  const Program &In;
  TableOrigins Origins;
  RowChanges &Changes, &ChangesAndMoves;
  llvm::EquivalenceClasses<TableOrigins::Origin> Classes;
  std::map<TableOrigins::Origin, TableFamily> Families;
};

} // namespace rowmap

#endif
