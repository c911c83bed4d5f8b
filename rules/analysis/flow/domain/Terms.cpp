//===- Terms.cpp - Integers as formulas -----------------------------------===//

#include "rules/analysis/flow/domain/Terms.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace rowmap::flow {

/// No one writes a longer extent, and it bounds all recursion over terms.
constexpr unsigned MaxDepth = 14;

static std::optional<int64_t> fold(BinaryOperatorKind Op, int64_t A,
                                   int64_t B) {
  switch (Op) {
  case BO_Add:
    return llvm::checkedAdd(A, B);
  case BO_Sub:
    return llvm::checkedSub(A, B);
  case BO_Mul:
    return llvm::checkedMul(A, B);
  case BO_Div:
    return B > 0 ? std::optional(A / B) : std::nullopt;
  case BO_Rem:
    return B > 0 ? std::optional(A % B) : std::nullopt;
  case BO_Shl:
    return B >= 0 && B < 62 ? llvm::checkedMul(A, int64_t(1) << B)
                            : std::nullopt;
  case BO_Shr:
    return B >= 0 && B < 62 ? std::optional(A >> B) : std::nullopt;
  case BO_And:
    return A & B;
  case BO_Or:
    return A | B;
  case BO_LT:
    return A < B;
  case BO_GT:
    return A > B;
  case BO_LE:
    return A <= B;
  case BO_GE:
    return A >= B;
  case BO_EQ:
    return A == B;
  case BO_NE:
    return A != B;
  default:
    return std::nullopt;
  }
}

const Term *Terms::make(TermKind Kind, const void *Key, int64_t Datum,
                        const Term *Left, const Term *Right) {
  assert((Kind != TermKind::Binary || (Left && Right)) &&
         "binary() handles unknown operands");
  const auto [Slot, IsNew] =
      Unique.try_emplace({int(Kind), Key, Datum, Left, Right});
  if (!IsNew)
    return Slot->second;
  Term &T = All.emplace_back(Term{Kind, Key, Datum, Left, Right});
  Slot->second = &T;
  T.Id = All.size();
  T.HasCounter = Kind == TermKind::Counter;
  T.HasRow = Kind == TermKind::Row;
  T.HasMember = Kind == TermKind::Member;
  for (const Term *Part : {Left, Right})
    if (Part && Kind != TermKind::Counter && Kind != TermKind::Saved) {
      T.HasMember |= Part->HasMember;
      T.Depth = std::max(T.Depth, Part->Depth + 1);
      T.HasCounter |= Part->HasCounter;
      T.HasRow |= Part->HasRow;
    }
  if (Kind == TermKind::Number || Kind == TermKind::Size)
    T.Constant = Datum;
  else if (T.isName())
    T.Constant = Left->Constant;
  else if (Kind == TermKind::Binary && Left->Constant && Right->Constant)
    T.Constant =
        fold(BinaryOperatorKind(Datum), *Left->Constant, *Right->Constant);
  T.Plain = &T;
  T.Plain = plain(T);
  return &T;
}

const Term *Terms::plain(const Term &T) {
  if (T.Constant)
    return number(*T.Constant);
  if (T.isName())
    return T.Left->Plain;
  if (T.Kind == TermKind::Element || T.Kind == TermKind::Instance ||
      T.Kind == TermKind::Member)
    return make(T.Kind, nullptr, T.Datum, T.Left->Plain, T.Right->Plain);
  if (T.Kind != TermKind::Binary)
    return &T;
  const Term *A = T.Left->Plain, *B = T.Right->Plain;
  if ((T.Datum == BO_Add || T.Datum == BO_Mul) && A->Id > B->Id)
    std::swap(A, B);
  if (T.Datum == BO_Mul && (isZero(A) || isZero(B)))
    return number(0);
  return make(T.Kind, nullptr, T.Datum, A, B);
}

const Term *Terms::named(const ValueDecl *Name, const Term *Value) {
  if (!Value || Value->Depth >= MaxDepth)
    Value = constant(Value) ? Value->Plain : fresh();
  else if (Value->HasMember)
    Value = make(TermKind::Saved, nullptr, ++Symbols, Value);
  return Name ? make(TermKind::Named, Name, 0, Value) : Value;
}

const Term *Terms::binary(BinaryOperatorKind Op, const Term *A, const Term *B,
                          bool IsWide) {
  if (!A || !B || std::max(A->Depth, B->Depth) >= MaxDepth)
    return nullptr;
  const auto Is = [](const Term *T, int64_t Value) {
    return T->Kind == TermKind::Number && T->Datum == Value;
  };
  if (Op == BO_Mul && (Is(A, 0) || Is(B, 1)))
    return A;
  if ((Op == BO_Mul && Is(A, 1)) || (Op == BO_Add && Is(A, 0)))
    return B;
  if ((Op == BO_Add || Op == BO_Sub) && Is(B, 0))
    return A;
  if (Op == BO_Add && A->isOperator(BO_Sub) && same(A->Right, B))
    return A->Left;
  return make(TermKind::Binary, IsWide ? this : nullptr, Op, A, B);
}

const Term *Terms::replace(const Term *T, const Term *From, const Term *To) {
  assert((From->Kind == TermKind::Row || From->Kind == TermKind::Counter) &&
         "only indices can be replaced");
  if (!T || !(From->HasRow ? T->HasRow : T->HasCounter))
    return T;
  if (T == From)
    return To;
  if (T->Kind == TermKind::Counter)
    return T;
  const Term *Left = replace(T->Left, From, To);
  const Term *Right = replace(T->Right, From, To);
  if (Left == T->Left && Right == T->Right)
    return T;
  if (T->isName())
    return Left;
  if (T->Kind == TermKind::Binary)
    return binary(BinaryOperatorKind(T->Datum), Left, Right, T->isWide());
  return Left && Right && Right->Depth < MaxDepth
             ? make(T->Kind, T->Key, T->Datum, Left, Right)
             : nullptr;
}

/// \p Product without one factor for which \p IsWanted holds.
static const Term *without(Terms &Pool, const Term *Product,
                           llvm::function_ref<bool(const Term *)> IsWanted) {
  if (IsWanted(Product))
    return Pool.number(1);
  if (Product->isName() || Product->Kind == TermKind::Saved)
    return without(Pool, Product->Left, IsWanted);
  if (!Product->isOperator(BO_Mul))
    return nullptr;
  if (const Term *Rest = without(Pool, Product->Right, IsWanted))
    return Pool.binary(BO_Mul, Product->Left, Rest, Product->isWide());
  return Pool.binary(BO_Mul, without(Pool, Product->Left, IsWanted),
                     Product->Right, Product->isWide());
}

/// Whether \p T is as a `sizeof` gives it: for an array, that is a product.
static bool isSizeOf(const Term *T) {
  return T->Kind == TermKind::Size ||
         (T->isOperator(BO_Mul) && isSizeOf(T->Right));
}

const Term *Terms::divide(const Term *Bytes, int64_t Size) {
  if (!Bytes || Size <= 0)
    return nullptr;
  if (const Term *Count = without(*this, Bytes, [&](const Term *T) {
        return T->Constant == Size && isSizeOf(T);
      }))
    return Count;
  if (Size == 1)
    return Bytes;
  if (const Term *Count = without(*this, Bytes, [&](const Term *T) {
        return T->Kind == TermKind::Number && T->Datum == Size;
      }))
    return Count;
  return Bytes->Constant && *Bytes->Constant % Size == 0
             ? number(*Bytes->Constant / Size)
             : nullptr;
}

} // namespace rowmap::flow
