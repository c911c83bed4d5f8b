//===- TableOrigins.h - Which names may hold the same table -----*- C++ -*-===//
//
// Follows tables through assignments and calls, without regard to order. The
// answers say what *may* be so, which is what a rewrite must allow for; the
// checks that report only what *is* so use the data-flow analysis.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_TABLES_TABLEORIGINS_H
#define ROWMAP_ANALYSIS_TABLES_TABLEORIGINS_H

#include "rules/model/Program.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace rowmap {

/// A variable, or a field of one, that pointers are read from.
struct Path {
  /// Null for `this`, and for an object that has no name.
  const clang::ValueDecl *Root = nullptr;
  const clang::ValueDecl *Field = nullptr;

  /// Fields are not told apart by their object.
  const clang::ValueDecl *holder() const { return Field ? Field : Root; }
  auto operator<=>(const Path &) const = default;
};

/// Where \p E gets its pointer from, through subscripts, arithmetic and casts.
/// Its holder is null if that is no variable.
Path pathOf(const clang::Expr *E);

/// Calls \p Visit for each initialisation or assignment that \p Node makes.
void forEachAssignment(const clang::Stmt &Node,
                       llvm::function_ref<void(Path To, clang::QualType Type,
                                               const clang::Expr &Value)>
                           Visit);

/// The function that \p Node calls or constructs with, and the arguments for
/// its parameters.
std::pair<const clang::FunctionDecl *, llvm::ArrayRef<const clang::Expr *>>
calleeOf(const clang::Stmt &Node);

/// Whether \p Type is a table, whose slots may be grouped in arrays.
bool holdsTables(clang::QualType Type);

class TableOrigins {
public:
  /// A variable or field that a table is first stored in; or, for the tables
  /// that come from other files, their type.
  using Origin = const void *;

  explicit TableOrigins(const Program &In);

  llvm::ArrayRef<Origin> of(const clang::Expr &Table) {
    return of(pathOf(&Table).holder());
  }

  /// Whether the two have an origin in common.
  bool mayBeSame(const clang::Expr &A, const clang::Expr &B);

  /// Whether \p Table may come from a caller in another file.
  bool isFromElsewhere(const clang::Expr &Table);

  /// The pointers and arrays that rows of \p Table are cut from.
  llvm::SmallVector<const clang::ValueDecl *> slabsOf(const clang::Expr &Table);

private:
  void readFlows(const clang::FunctionDecl &Function);
  void addFlow(const clang::ValueDecl *To, const clang::Expr &Value);
  llvm::ArrayRef<Origin> of(const clang::ValueDecl *Holder);

  using Holders = llvm::SmallSetVector<const clang::ValueDecl *, 2>;
  llvm::DenseMap<const clang::ValueDecl *, Holders> Sources, Slabs;
  /// The holders that are given something other than another holder's table.
  llvm::DenseSet<const clang::ValueDecl *> Fresh;
  llvm::DenseMap<Origin, Holders> SlabsOfOrigin;
  llvm::DenseSet<Origin> Types;
  std::map<const clang::ValueDecl *, llvm::SmallSetVector<Origin, 2>> Known;
};

} // namespace rowmap

#endif
