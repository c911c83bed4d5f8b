//===- Bound.h - An index or a length, as code ------------------*- C++ -*-===//

#ifndef ROWMAP_CORE_BOUND_H
#define ROWMAP_CORE_BOUND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace rowmap {

/// \p Text as the operand of any operator: in parentheses, unless it is a
/// postfix expression.
std::string asOperand(llvm::StringRef Text);

/// An integer expression that generated code can print. The length of a jagged
/// table's rows, such as `len[i] + 1`, depends on the index of the row, which
/// has no name until the code that loops over the rows gives it one.
class Bound {
public:
  /// A bound that isn't known. So is one with an empty text and no index.
  Bound() = default;
  /// \p Text, with the row's index to be inserted at each of the ascending
  /// offsets \p IndexAt.
  explicit Bound(std::string Text, llvm::ArrayRef<size_t> IndexAt = {});

  static Bound rowIndex() { return Bound("", size_t(0)); }
  /// These two are unknown if one of their parts is.
  static Bound binary(const Bound &Left, llvm::StringRef Operator,
                      const Bound &Right);
  static Bound element(llvm::StringRef Array, const Bound &Index);

  bool isKnown() const { return !Text.empty() || dependsOnRow(); }
  bool dependsOnRow() const { return !Indices.empty(); }
  /// Whether it is a decimal literal, which has no need of a cast.
  bool isLiteral() const;

  /// The code of a bound that doesn't depend on the row; empty if unknown.
  const std::string &text() const;
  /// The code for the row whose index is the operand \p Index. Where the index
  /// takes part in arithmetic, it is cast to \p Type, if that is given.
  std::string at(llvm::StringRef Index, llvm::StringRef Type = "") const;

  /// The bound in parentheses: always, or only if an operator needs them.
  Bound parenthesized() const;
  Bound operand() const;
  Bound castTo(llvm::StringRef Type) const;

  bool operator==(const Bound &) const = default;

private:
  struct IndexUse {
    size_t Offset;
    /// Whether the index is all of a subscript, and so may have any type.
    bool IsSubscript = false;

    bool operator==(const IndexUse &) const = default;
  };

  Bound between(const std::string &Before, llvm::StringRef After) const;

  std::string Text;
  llvm::SmallVector<IndexUse, 1> Indices;
};

} // namespace rowmap

#endif
