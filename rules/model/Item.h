//===- Item.h - List items and their array sections -------------*- C++ -*-===//

#ifndef ROWMAP_MODEL_ITEM_H
#define ROWMAP_MODEL_ITEM_H

#include "rules/core/Shape.h"
#include "rules/model/Types.h"
#include "clang/AST/Expr.h"
#include <optional>
#include <string>

namespace rowmap {

/// An expression with its spelling. Both are empty where nothing is written.
/// Text alone is empty where a macro hides the spelling, and Source alone where
/// rowmap made the text up.
struct Operand {
  const clang::Expr *Source = nullptr;
  std::string Text;

  bool isOmitted() const { return !Source && Text.empty(); }
  /// The value, if it is a constant.
  std::optional<int64_t> value(const clang::ASTContext &Context) const;
};

/// One `[Lower:Length]`. A subscript after a section has the Length "1".
struct Dimension {
  Operand Lower, Length;
  /// What the brackets are applied to: a pointer or an array type. Null if it
  /// depends on a template parameter.
  clang::QualType Indexed;
  bool HasStride = false;
  /// Takes the place of Length where that depends on the row, which only a
  /// section that rowmap made up can say.
  Bound JaggedLength;

  bool isJagged() const { return JaggedLength.isKnown(); }
  /// Length or JaggedLength; unknown if it is omitted.
  Bound length() const {
    return isJagged() ? JaggedLength : Bound(Length.Text);
  }
  void setLength(Bound To);

  bool followsPointer() const {
    return !Indexed.isNull() && Indexed->isPointerType();
  }
  /// Whether nothing says where the elements end.
  bool isOpen() const {
    return followsPointer() && Length.isOmitted() && !isJagged();
  }
  /// The type of one element; null if Indexed is.
  clang::QualType element() const;
};

/// A list item: `Base[..:..][..:..]`. Subscripts before the first section are
/// part of Base, so `a[i][0:m]` has the base `a[i]` and one dimension.
struct Item {
  /// The whole item; its Source is null if rowmap made it up.
  Operand Whole;
  /// Without parentheses and implicit casts.
  Operand Base;
  llvm::SmallVector<Dimension, 3> Dimensions;
  /// The brackets of `v[0:n][0:m]` on a `std::vector`. Clang has no such
  /// sections, so the item is read as `v`, and these are only text.
  llvm::SmallVector<Dimension, 0> Subscripts;
  /// The item in its file; invalid if a macro makes only a part of it.
  clang::CharSourceRange Range;
  /// Whether a user-defined mapper, named or default, applies to its elements.
  bool HasMapper = false;

  /// Whether a dimension after the first follows a pointer, so that the section
  /// is not one block.
  bool crossesTable() const;
  /// Whether it names a pointer itself, and nothing that it points to.
  bool isBarePointer() const;
};

Operand readOperand(const clang::Expr *E, const clang::ASTContext &Context);
Item readItem(const clang::Expr *E, const clang::ASTContext &Context);

/// \p E as the user wrote it, or as Clang prints it where a macro hides that.
std::string textOf(const clang::Expr &E, const clang::ASTContext &Context);
/// The same in quotes.
std::string quoted(const clang::Expr &E, const clang::ASTContext &Context);

/// \p E as the operand of any operator, even if it is a macro for a sum.
std::string asOperand(const Operand &E);

/// The section `Base[0:n][0:m]...` of the levels of \p Extents.
Item makeItem(const Operand &Base, const Shape &Extents);

/// Appends \p Next to \p Section, and sets what it indexes.
void appendDimension(Item &Section, Dimension Next);

/// The `a` of `a[r]` or `*a`; null if \p Slot, which may be null, is neither.
const clang::Expr *tableOfSlot(const clang::Expr *Slot);

/// \p Section, whose base is a slot such as `a[r]`, as the section `a[r:1]...`.
/// Nothing if the base is no slot, or can't be spelled.
std::optional<Item> withSlot(const Item &Section,
                             const clang::ASTContext &Context);

/// \p Node, which may be null, if it is an operator of that \p Kind; else null.
const clang::UnaryOperator *asOperator(const clang::Stmt *Node,
                                       clang::UnaryOperatorKind Kind);
const clang::BinaryOperator *asOperator(const clang::Stmt *Node,
                                        clang::BinaryOperatorKind Kind);

/// The type of the object that \p Base names, before any array decays.
clang::QualType objectType(const clang::Expr *Base);

/// What a pointer points to, or an array holds; otherwise null.
clang::QualType elementOf(clang::QualType Type);

/// Whether \p Type is a pointer to, or an array of, data pointers.
bool isTableType(clang::QualType Type);

/// The nodes that \p Type has, without their bounds.
Shape shapeOf(clang::QualType Type);

/// Whether \p Type is a pointer, or has one among its elements, members or
/// bases.
bool holdsPointers(clang::QualType Type);

} // namespace rowmap

#endif
