//===- Terms.h - Integers as formulas ---------------------------*- C++ -*-===//
//
// A term is the value of an integer together with the names that it went by, so
// that an extent can be both compared and written out again. Terms are unique,
// and null stands for a value of which nothing is known.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_DOMAIN_TERMS_H
#define ROWMAP_ANALYSIS_FLOW_DOMAIN_TERMS_H

#include "clang/AST/Expr.h"
#include <deque>

namespace rowmap::flow {

enum class TermKind {
  Number,   ///< Datum.
  Size,     ///< Datum, from a `sizeof`.
  Macro,    ///< Left, as the macro at the expression Key spells it.
  Named,    ///< Left, as the variable, field or enumerator Key held it.
  Symbol,   ///< A value that is equal only to itself.
  Counter,  ///< The counter of the loop Key, from Left up to Right.
  Row,      ///< In a table's slots, the index of the slot.
  Element,  ///< Element Right of the array Key, in cell Datum, at version Left.
  Binary,   ///< Left and Right under the operator Datum.
  Instance, ///< Element Right of the array that the Instance Left leads to.
  Member,   ///< Cell Datum, at version Left, of the Instance Right.
  Saved,    ///< What Left, which has a Member, was when it was stored.
  HostNumber,   ///< OpenMP's number for the host.
  DeviceNumber, ///< The default device that the program starts with.
};

struct Term {
  TermKind Kind;
  const void *Key;
  int64_t Datum;
  const Term *Left, *Right;

  unsigned Id = 0, Depth = 0;
  std::optional<int64_t> Constant;
  /// The canonical form: without names, and with constants folded.
  const Term *Plain = nullptr;
  bool HasCounter = false, HasRow = false;
  /// Instances are told apart only by how they were reached, so two equal terms
  /// with a Member are a hint and no proof.
  bool HasMember = false;

  bool isOperator(clang::BinaryOperatorKind Op) const {
    return Kind == TermKind::Binary && Datum == Op;
  }
  /// Whether it is an operator that the program applied in 64 bits.
  bool isWide() const { return Kind == TermKind::Binary && Key; }
  bool isName() const {
    return Kind == TermKind::Named || Kind == TermKind::Macro;
  }
};

/// Whether both are known, and have the same canonical form.
inline bool same(const Term *A, const Term *B) {
  return A && B && A->Plain == B->Plain;
}
inline std::optional<int64_t> constant(const Term *T) {
  return T ? T->Constant : std::nullopt;
}
inline bool isZero(const Term *T) { return constant(T) == 0; }
/// The loop counter that \p T is, or null.
inline const Term *asCounter(const Term *T) {
  return T && T->Plain->Kind == TermKind::Counter ? T->Plain : nullptr;
}

/// Whether surely `A <= B`, if every unknown in them is positive.
bool isAtMost(const Term *A, const Term *B);
/// As same(), but with products multiplied out.
bool areEqual(const Term *A, const Term *B);

class Terms {
public:
  const Term *make(TermKind Kind, const void *Key = nullptr, int64_t Datum = 0,
                   const Term *Left = nullptr, const Term *Right = nullptr);
  const Term *number(int64_t Value) {
    return make(TermKind::Number, nullptr, Value);
  }
  const Term *symbol(const void *Key, int64_t Which) {
    return make(TermKind::Symbol, Key, Which);
  }
  const Term *fresh() { return symbol(nullptr, ++Symbols); }
  /// The Id of the newest term.
  unsigned size() const { return All.size(); }
  const Term *named(const clang::ValueDecl *Name, const Term *Value);
  const Term *binary(clang::BinaryOperatorKind Op, const Term *A, const Term *B,
                     bool IsWide = false);

  /// \p T with \p To for the counter or row index \p From.
  const Term *replace(const Term *T, const Term *From, const Term *To);
  /// How many elements of \p Size make \p Bytes; null if that doesn't show.
  const Term *divide(const Term *Bytes, int64_t Size);

  // Bounds.cpp
  /// For `A + Index * X`, `X`; otherwise null.
  const Term *slope(const Term *T, const Term *Index);
  /// The least or the greatest value of \p T over the ranges of its counters;
  /// null if that doesn't show. A row's index starts at 0, and has no greatest.
  const Term *extreme(const Term *T, bool Greatest);

private:
  const Term *plain(const Term &T);

  std::deque<Term> All;
  llvm::DenseMap<
      std::tuple<int, const void *, int64_t, const Term *, const Term *>,
      const Term *>
      Unique;
  int64_t Symbols = 0;
};

} // namespace rowmap::flow

#endif
