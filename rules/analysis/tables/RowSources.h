//===- RowSources.h - Where a file's tables get their rows ------*- C++ -*-===//
//
// The `rows` strategy keeps no record at run time, so it needs to know what can
// happen to a table. These answers go by the type of the slots alone, so they
// include all that happens to other tables of that type.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_TABLES_ROWSOURCES_H
#define ROWMAP_ANALYSIS_TABLES_ROWSOURCES_H

#include "rules/model/Program.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace rowmap {

/// The type of the slots of a table of type \p Table, without any qualifier,
/// and spelled alike in C and C++: "double *". Empty if it is no table.
std::string slotTypeName(clang::QualType Table,
                         const clang::ASTContext &Context);

/// What a file does with the slots of one type.
struct SlotHistory {
  /// A store of a row that is cut from a larger block, or null.
  const clang::Expr *SlabStore = nullptr;
  /// Whether a slot gets a new allocation, and whether one gets anything else.
  bool HasAllocation = false, HasOtherStore = false;
  /// Whether code in another file may reach such a table: through an argument,
  /// a result or a global.
  bool IsExposed = false;

  bool hasOnlySeparateRows() const {
    return HasAllocation && !HasOtherStore && !SlabStore && !IsExposed;
  }
};

class RowSources {
public:
  explicit RowSources(const Program &In);

  /// For the slots that lead to the last level of \p Section.
  SlotHistory ofRows(const Item &Section) const;
  /// For the slots of its outermost table.
  SlotHistory ofTable(const Item &Section) const;

private:
  void visit(const clang::Stmt &Node);
  void expose(clang::QualType Type);
  SlotHistory of(clang::QualType Table) const;

  const Program &In;
  llvm::StringMap<SlotHistory> ByType;
  llvm::DenseSet<const clang::Type *> Exposed;
};

/// Whether the kernel \p D uses the rows of \p Section in no way but `a[i][j]`,
/// with an `i` that varies, so that it can't count on their being adjacent.
bool onlyIndexesRows(const Directive &D, const Item &Section,
                     const Program &In);

} // namespace rowmap

#endif
