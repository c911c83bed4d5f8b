//===- Parts.cpp - Places and terms in the timeline's words ---------------===//

#include "rules/analysis/flow/domain/Polynomial.h"
#include "rules/analysis/flow/transfer/Recorder.h"

using namespace clang;

namespace rowmap::flow {

using timeline::Axis;

/// The Id of the newest unknown in \p T.
static unsigned birthOf(const Term *T) {
  if (!T)
    return 0;
  if (T->Kind == TermKind::Symbol || T->Kind == TermKind::Saved)
    return T->Id;
  return std::max(birthOf(T->Left), birthOf(T->Right));
}

Formula Recorder::formula(const Term *T) {
  if (const auto Known = Formulas.find(T); Known != Formulas.end())
    return Known->second;
  const Formula Result = multiplyOut(T, [&](const Term &Part) -> Formula {
    const bool IsCounter = Part.Kind == TermKind::Counter;
    const int64_t Operand = constant(Part.Right).value_or(-1);
    const bool IsShift = 0 <= Operand && Operand < 32;
    if (Part.isOperator(BO_Shl) && IsShift)
      return formula(Part.Left) * (int64_t(1) << Operand);
    if (!IsCounter && (Part.HasCounter || Part.HasRow || Part.HasMember))
      return {};
    if (Part.isOperator(BO_Div) && Operand > 1)
      Line.Space.addQuotient(Part.Id, formula(Part.Left), Operand);
    Line.Births[Part.Id] =
        IsCounter ? timeline::Timeline::Never : birthOf(&Part);
    return Formula::variable(Part.Id);
  });
  return Formulas[T] = Result;
}

Formula Recorder::size(const Term *T) {
  const Formula Result = formula(T);
  Line.Space.addSize(Result);
  return Result;
}

timeline::Part Recorder::partOf(const Value &Place, const Target &T,
                                const Term *Bytes) {
  Route Last = Heap.stepFrom(Place, T, Bytes);
  const bool IsOneOfMany = !Last.Table && Heap.isSummary(Now, T.Block);
  // Only an array leads on from one member, and then not into the next.
  const bool LeavesMember = T.Path && !isZero(T.Offset) && !Place.IsElement;
  if (IsOneOfMany || LeavesMember || (T.Path && !T.Via))
    return {.Block = T.Block, .IsExact = false};

  timeline::Part Result{T.Block, Last.Table};
  const VarDecl *Variable =
      Heap.block(Last.Table ? Last.Table : T.Block).Variable;
  for (const Route *Step = &Last; Step; Step = Step->Before) {
    if (Step->Member)
      Result.Axes.push_back({.First = Step->Member, .Length = 1, .Unit = 0});
    const Term *Size = Step->Size;
    if (!Size && Variable && !Step->Before)
      Size = Heap.sizeOf(Variable->getType());
    Axis &Own = Result.Axes.emplace_back(formula(Step->Offset),
                                         formula(Step->Length), size(Size));
    Own.Unit = constant(Heap.sizeOf(Heap.AST.VoidPtrTy)).value_or(1);
    Own.IsAll = isZero(Step->Offset) && same(Step->Length, Size) &&
                !(Own.Length && !Step->Length->HasCounter);
    Own.MayRunOn = Step->Before && Step->Before->Stride;
    // A member of one element may stand for a longer array.
    if (Step->Before && Step->Before->Member && constant(Size) <= Own.Unit)
      Own.Size = {};
  }
  if (Result.Axes.front().MayRunOn)
    Result.Slab = formula(T.Size);
  std::ranges::reverse(Result.Axes);
  return Result;
}

} // namespace rowmap::flow
