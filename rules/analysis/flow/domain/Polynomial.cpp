//===- Polynomial.cpp - Multiplies formulas out, and compares them --------===//

#include "rules/analysis/flow/domain/Polynomial.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;

namespace rowmap::flow {

Formula multiplyOut(const Term *T,
                    llvm::function_ref<Formula(const Term &)> Other,
                    Sizes Rule) {
  if (!T)
    return {};
  const auto Operand = [&](const Term *Part) {
    return multiplyOut(Part, Other, Rule);
  };
  if (T->isName())
    return Operand(T->Left);
  if (T->isOperator(BO_Add))
    return Operand(T->Left) + Operand(T->Right);
  if (T->isOperator(BO_Sub))
    return Operand(T->Left) - Operand(T->Right);
  if (T->isOperator(BO_Mul))
    return Operand(T->Left) * Operand(T->Right);
  if (T->Kind == TermKind::Size && Rule == Sizes::AreOne)
    return 1;
  return T->Constant ? *T->Constant : Other(*T->Plain);
}

Formula multiplyOut(ArrayRef<const Term *> Factors, Sizes Rule) {
  const auto Variable = [](const Term &T) { return Formula::variable(T.Id); };
  Formula Result = 1;
  for (const Term *Factor : Factors)
    Result = Result * multiplyOut(Factor, Variable, Rule);
  return Result;
}

static bool contains(const Term *T, const Term *Index) {
  return T && (T->HasCounter || T->HasRow) &&
         (same(T, Index) ||
          (T->Kind != TermKind::Counter &&
           (contains(T->Left, Index) || contains(T->Right, Index))));
}

bool isAtMost(const Term *A, const Term *B) {
  const Formula Room = multiplyOut(B) - multiplyOut(A);
  if (!Room)
    return false;
  int64_t Least = 0;
  for (const auto &[Factors, Scale] : Room.terms())
    if ((Scale < 0 && !Factors.empty()) ||
        llvm::AddOverflow(Least, Scale, Least))
      return false;
  return Least >= 0;
}

bool areEqual(const Term *A, const Term *B) {
  return same(A, B) || rowmap::areEqual(multiplyOut(A), multiplyOut(B));
}

const Term *Terms::slope(const Term *T, const Term *Index) {
  if (!contains(T, Index))
    return nullptr;
  if (same(T, Index))
    return number(1);
  if (T->isName())
    return slope(T->Left, Index);
  const bool InLeft = contains(T->Left, Index);
  if (T->Kind != TermKind::Binary || InLeft == contains(T->Right, Index))
    return nullptr;
  const Term *Inner = slope(InLeft ? T->Left : T->Right, Index);
  if (T->Datum == BO_Mul)
    return InLeft ? binary(BO_Mul, Inner, T->Right)
                  : binary(BO_Mul, T->Left, Inner);
  return T->Datum == BO_Add || (T->Datum == BO_Sub && InLeft) ? Inner : nullptr;
}

const Term *Terms::extreme(const Term *T, bool Greatest) {
  if (!T || (!T->HasCounter && !T->HasRow))
    return T;
  if (T->isName())
    return extreme(T->Left, Greatest);
  if (T->Kind == TermKind::Row)
    return Greatest ? nullptr : number(0);
  if (T->Kind == TermKind::Counter)
    return Greatest ? binary(BO_Sub, extreme(T->Right, true), number(1))
                    : extreme(T->Left, false);
  const bool Subtracts = T->isOperator(BO_Sub);
  const bool Grows =
      T->isOperator(BO_Add) ||
      (T->isOperator(BO_Mul) && T->Left->Constant.value_or(0) >= 0 &&
       T->Right->Constant.value_or(0) >= 0);
  if (!Subtracts && !Grows)
    return nullptr;
  return binary(BinaryOperatorKind(T->Datum), extreme(T->Left, Greatest),
                extreme(T->Right, Greatest != Subtracts));
}

} // namespace rowmap::flow
