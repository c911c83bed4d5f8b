//===- Shapes.cpp - How many elements tables and rows have ----------------===//

#include "rules/analysis/flow/transfer/Evaluator.h"

using namespace clang;

namespace rowmap {

using namespace flow;

static Value slotOf(const Snapshot &At, Value Table) {
  Table.IsElement = true;
  return At.Known.loadSlot(At.Now, Table);
}

/// The offset at which a slab's last row ends, if it is as long as the others.
static const Term *endOfRows(Terms &Pool, const Value &Slot) {
  if (!Slot.only() || !Slot.Stride || Slot.Stride->HasRow)
    return nullptr;
  return Pool.binary(BO_Add, Pool.extreme(Slot.only()->Offset, false),
                     Pool.binary(BO_Mul, Slot.Filled, Slot.Stride));
}

/// The bytes of each row of \p Slot, or of the block that it points to.
static const Term *bytesOf(Terms &Pool, const Value &Slot) {
  if (Slot.MayBeOther || Slot.Targets.empty())
    return nullptr;
  const Term *Size = Slot.Targets.front().Size;
  // Rows with a margin before them start closer to the slab's end.
  if (Slot.Stride)
    return isAtMost(Pool.binary(BO_Add, Size, Pool.number(1)),
                    endOfRows(Pool, Slot))
               ? nullptr
               : Slot.Stride;
  const bool IsAtStart = llvm::all_of(Slot.Targets, [&](const Target &T) {
    return isZero(T.Offset) && same(T.Size, Size);
  });
  return IsAtStart ? Size : nullptr;
}

SmallVector<const Term *, 3> flow::countsOf(const Snapshot &At,
                                            const Expr &Pointer) {
  World &Known = At.Known;
  Value Next = Evaluator(Known, At.Now, At.Function).value(Pointer);
  SmallVector<const Term *, 3> Counts;
  for (QualType Element = elementOf(Pointer.IgnoreParenCasts()->getType());
       !Element.isNull(); Element = Element->getPointeeType()) {
    Counts.push_back(
        Known.Pool.divide(bytesOf(Known.Pool, Next),
                          constant(Known.sizeOf(Element)).value_or(0)));
    if (!isAddressType(Element))
      break;
    const bool IsSlab = Next.Stride;
    const bool IsAtStart =
        Known.describe(At.Now, Next).IsAtStart || bytesOf(Known.Pool, Next);
    Next = slotOf(At, std::move(Next));
    if (!IsSlab && !areEqual(Counts.back(), Next.Filled))
      Counts.back() =
          IsAtStart && !isZero(Next.Filled) && !asCounter(Next.Filled)
              ? Next.Filled
              : nullptr;
  }
  return Counts;
}

std::optional<bool> Moment::isFilled(const Expr &Table, const Expr *First,
                                     const Expr &Count) const {
  World &Known = Taken->Known;
  Evaluator Eval(Known, Taken->Now, Taken->Function);
  const Value Slots = Eval.value(Table);
  const Term *Filled = slotOf(*Taken, Slots).Filled;
  const Term *Lower = First ? Eval.number(*First) : Known.Pool.number(0);
  const Term *Wanted = Known.Pool.binary(BO_Add, Lower, Eval.number(Count));
  if (const Term *Range = asCounter(Filled)) {
    if (!isAtMost(Range->Left, Lower))
      return false;
    Filled = Range->Right;
  }
  if (isAtMost(Wanted, Filled))
    return true;
  const bool IsAll = areEqual(
      Known.Pool.binary(BO_Mul, Wanted, Known.sizeOf(Known.AST.VoidPtrTy)),
      bytesOf(Known.Pool, Slots));
  if (Filled && (IsAll || isAtMost(Filled, Wanted)))
    return false;
  return std::nullopt;
}

bool Moment::isSlabLength(const Expr &Count, const Expr &Table) const {
  World &Known = Taken->Known;
  const SmallVector<const Term *, 3> Counts = countsOf(*Taken, Table);
  return Counts.size() == 2 &&
         areEqual(Known.Pool.binary(BO_Mul, Counts[0], Counts[1]),
                  Evaluator(Known, Taken->Now, Taken->Function).number(Count));
}

bool Moment::mayLeaveRow() const {
  World &Known = Taken->Known;
  Terms &Pool = Known.Pool;
  Evaluator Eval(Known, Taken->Now, Taken->Function);
  const auto &Used = cast<Expr>(Taken->Node);
  Value Place = Used.isGLValue() ? Eval.place(Used) : Eval.value(Used);
  // A library's routine may go any way from the pointer that it is given.
  if (!Used.isGLValue())
    Place.Column = nullptr;
  if (!Place.Table)
    return false;
  const Value Slot = slotOf(*Taken, Known.address(Place.Table));
  if (!Slot.Stride || Slot.Stride->HasRow || !Slot.only())
    return false;
  if (isAtMost(Pool.number(0), Pool.extreme(Place.Column, false)) &&
      isAtMost(
          Pool.binary(BO_Add, Pool.extreme(Place.Column, true), Pool.number(1)),
          Slot.Stride))
    return false;
  // `a[0][k]` may run through the whole slab.
  if (isZero(Place.RowIndex) && !constant(Place.Column))
    return true;
  // Rows that make up the slab between them are meant to be that long.
  const Target &Slab = *Slot.only();
  const Term *Bytes = Slab.Block == Place.Table
                          ? endOfRows(Pool, Slot)
                          : Pool.binary(BO_Mul, Slot.Filled, Slot.Stride);
  return Bytes && Slab.Size && !areEqual(Bytes, Slab.Size);
}

} // namespace rowmap
