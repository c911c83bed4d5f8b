//===- TableFact.h - What one file tells the others of a table --*- C++ -*-===//
//
// A table may enter the device in one file and leave it in another, and both
// directives must be rewritten alike. A check sees one file, so the command
// collects these facts from each and hands them to the others.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TABLEFACT_H
#define ROWMAP_CORE_TABLEFACT_H

#include "rules/core/Strategy.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace rowmap {

/// What a directive, or an earlier fix, does with a table.
enum class TableRole {
  Entry,       ///< `enter data` of the table with its rows.
  Region,      ///< The same on a data region.
  Exit,        ///< `exit data` of the table with its rows.
  Update,      ///< An update of the table with its rows.
  ShortExit,   ///< An exit that names only the table, or the bare pointer.
  ShortUpdate, ///< An update that does.
  AloneEntry,  ///< An entry of the table or the pointer, without the rows.
  RowEntry,    ///< `enter data` of `a[i][0:m]`.
  RowExit,     ///< `exit data` of `a[i][0:m]`.
  Routine,     ///< A call such as `acc_copyout` on the table alone.
};

struct TableFact {
  TableRole Role = TableRole::Entry;
  /// The global or the member that holds the table, as "grid" or "Mesh::cells".
  /// Empty for a parameter or a local variable, which may hold any table.
  std::string Holder;
  /// The type of the table's slots, without qualifiers. Empty for any type.
  std::string SlotType;
  bool IsOpenACC = false;
  /// The strategy that has rewritten it already, if one has.
  std::optional<Strategy> RewrittenWith;
  /// Whether its file is configured for the `rows` strategy.
  bool ChoosesRows = false;
  /// Whether no file enters a table through its holder, which must then have
  /// got its table from another.
  bool IsStray = false;
  /// Whether its file shows the other end: an exit for an entry, or an entry.
  bool IsPaired = false;
  /// Whether a NOLINT comment keeps it from being rewritten.
  bool IsSilenced = false;
  /// For loops of `rows`: whether no fix can replace them with macros.
  bool IsUnconvertible = false;
  /// Where the item, or the block of loops, is: a real path, a line and a byte
  /// offset.
  std::string File;
  unsigned Line = 0, Offset = 0;

  auto place() const { return std::tie(File, Offset); }
  /// All but its place. Loops keep that, as it tells which share a block.
  auto kind() const {
    return std::tuple(Role, Holder, SlotType, IsOpenACC, RewrittenWith,
                      ChoosesRows, IsStray, IsPaired, IsSilenced,
                      isLoops() ? File : "", isLoops() ? Offset : 0);
  }
  bool isLoops() const { return RewrittenWith == Strategy::Rows; }
  bool entersRows() const {
    return Role == TableRole::Entry || Role == TableRole::Region;
  }
  bool isExit() const {
    return Role == TableRole::Exit || Role == TableRole::ShortExit;
  }
  bool isShort() const {
    return Role == TableRole::ShortExit || Role == TableRole::ShortUpdate;
  }
  /// Whether it is an exit or an update that must change with the entry.
  bool followsEntry() const {
    return isShort() || Role == TableRole::Exit || Role == TableRole::Update;
  }
  /// Whether the two may be about one table, by their declarations and types.
  bool mayMatch(const TableFact &Other) const;
};

/// The entries that a value of `rowmap.MappedTables` lists, such as
/// "grid[:][:];cube[:][:][:]".
std::vector<TableFact> readMappedTables(llvm::StringRef Listed);

} // namespace rowmap

#endif
