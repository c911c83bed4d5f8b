//===- RowHistory.h - Changes between an entry and its exit -----*- C++ -*-===//
//
// Replays, in the order of the text, what one function does with one table.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_TABLES_ROWHISTORY_H
#define ROWMAP_ANALYSIS_TABLES_ROWHISTORY_H

#include "rules/model/Item.h"
#include <variant>

namespace rowmap {

struct RowChange {
  /// The statement in the function that was asked about; maybe a call.
  clang::SourceLocation At;
  /// The assignment or the `free` itself.
  const clang::Expr *Cause = nullptr;
  /// The row pointer that it changes.
  const clang::Expr *Slot = nullptr;
  bool Frees = false;
  bool InKernel = false;
  /// Whether the slot only gets a pointer that the program had already, as in a
  /// swap.
  bool Moves = false;

  bool isMoveOnHost() const { return Moves && !InKernel; }

  /// Whether \p Section follows pointers of the slot's type.
  bool concerns(const Item &Section, const clang::ASTContext &Context) const;
};

struct TableEntry {
  const Item *Section;
};
struct TableExit {};
/// The name is given a new table of this type.
struct TableReplacement {
  clang::QualType Type;
};
using TableEvent =
    std::variant<RowChange, TableEntry, TableExit, TableReplacement>;

/// For each item of an `enter data`, a change to its rows before they leave.
using ChangedEntries = llvm::DenseMap<const Item *, RowChange>;

class RowHistory {
public:
  /// \p UnseenExits counts the steps so far that may have ended any entry
  /// unseen.
  void add(const TableEvent &Next, unsigned UnseenExits, ChangedEntries &Found,
           const clang::ASTContext &Context);

  /// Ends the function, and gives the events that matter to its callers.
  std::vector<TableEvent> finish(ChangedEntries &Found) &&;

private:
  struct OpenEntry {
    const Item *Section;
    unsigned UnseenExits;
    std::optional<RowChange> Change = std::nullopt;
    /// Whether the change is a fault even if no exit follows.
    bool IsCertain = false;
  };
  void show(const TableEvent &Next);

  std::vector<OpenEntry> Open;
  std::vector<TableEvent> Outward;
  /// Whether it has ended an entry of a caller's.
  bool HasExited = false;
};

} // namespace rowmap

#endif
