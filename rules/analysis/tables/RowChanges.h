//===- RowChanges.h - Where rows are re-pointed or freed --------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_ROWCHANGES_H
#define ROWMAP_ANALYSIS_TABLES_ROWCHANGES_H

#include "rules/analysis/scope/Variables.h"
#include "rules/analysis/tables/TableOrigins.h"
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

  /// Whether \p Section follows pointers like the slot's, or will once it is
  /// given rows.
  bool concerns(const Item &Section) const;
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

class RowChanges {
public:
  /// Whether a swap of rows on the host counts as a change.
  enum class Moves { Count, DontCount };

  RowChanges(const Program &In, Moves OnHost) : In(In), OnHost(OnHost) {}

  /// A change, within \p Where in \p Function or in what it calls from there,
  /// to a pointer that \p Section follows. Paths that end the function or the
  /// program don't count.
  std::optional<RowChange>
  find(const Item &Section, const clang::FunctionDecl &Function, Span Where);

  /// Such a change after the `enter data` of \p Section and before its exit,
  /// whichever functions of the linked files those are in.
  std::optional<RowChange> afterEntry(const Item &Section);

  /// All the changes that kernels make.
  llvm::ArrayRef<RowChange> inKernels();

private:
  struct Summary {
    /// A union-find forest of the names that are assigned to one another.
    std::map<Path, Path> Alias;
    /// In source order.
    std::map<Path, std::vector<RowChange>> Changes;
    /// One change of each kind that a caller can see, by the name that it uses.
    std::vector<std::pair<Path, RowChange>> Visible;
    /// What it does to the tables that a caller can see, in order.
    std::vector<std::pair<Path, TableEvent>> Events;
    /// Whether it has an exit, or calls what may.
    bool MayExit = false;

    Path leader(Path Name) const;
  };
  class Reader;
  const Summary &summarize(const clang::FunctionDecl &Function, unsigned Depth);

  bool counts(const RowChange &Change) const {
    return OnHost == Moves::Count || !Change.Moves || Change.InKernel;
  }

  const Program &In;
  const Moves OnHost;
  std::map<const clang::FunctionDecl *, Summary> Summaries;
  std::optional<std::vector<RowChange>> KernelChanges;
  ChangedEntries Changed;
  bool HasReadAll = false;
};

} // namespace rowmap

#endif
