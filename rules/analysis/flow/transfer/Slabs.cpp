//===- Slabs.cpp - The length of rows that are cut from one block ---------===//

#include "rules/analysis/flow/transfer/Interpreter.h"

using namespace clang;

namespace rowmap::flow {

/// For `p + n` or `&p[n]`, the two operands.
static std::pair<const Expr *, const Expr *> asSum(const Expr &Row) {
  const Expr *Sum = Row.IgnoreParenCasts();
  if (const auto *Add = dyn_cast<BinaryOperator>(Sum);
      Add && Add->getOpcode() == BO_Add &&
      Add->getLHS()->getType()->isPointerType())
    return {Add->getLHS(), Add->getRHS()};
  if (const auto *Address = dyn_cast<UnaryOperator>(Sum);
      Address && Address->getOpcode() == UO_AddrOf)
    if (const auto *Index =
            dyn_cast<ArraySubscriptExpr>(Address->getSubExpr()->IgnoreParens()))
      return {Index->getBase(), Index->getIdx()};
  return {};
}

/// The counter that takes an offset from one slot of a table to the next.
static const Term *slotCounter(AbstractHeap &Heap, const Term *Offset,
                               const Term *Part) {
  if (!Part || !Part->HasCounter)
    return nullptr;
  if (const Term *Counter = asCounter(Part))
    return same(Heap.Pool.slope(Offset, Counter),
                Heap.sizeOf(Heap.AST.VoidPtrTy))
               ? Counter
               : nullptr;
  const Term *Found = slotCounter(Heap, Offset, Part->Right);
  return Found ? Found : slotCounter(Heap, Offset, Part->Left);
}

/// For `a[i] = slab + start[i]`, the bytes up to the next start, if the slab
/// ends at the start after the last.
static const Term *distanceToNext(Terms &Pool, const Term *Counter,
                                  const Term *Start, const Term *Unit,
                                  const Target &Slab) {
  const auto At = [&](const Term *Index) {
    return Pool.replace(Start, Counter, Index);
  };
  if (!isZero(Slab.Offset) ||
      !areEqual(Pool.binary(BO_Mul, At(Counter->Right), Unit), Slab.Size))
    return nullptr;
  const Term *Row = Pool.make(TermKind::Row);
  const Term *Next = At(Pool.binary(BO_Add, Row, Pool.number(1)));
  return Pool.binary(BO_Mul, Pool.binary(BO_Sub, Next, At(Row)), Unit);
}

/// The bytes from \p Pointer, the value of \p Row, to the row of the next slot.
const Term *Interpreter::strideOf(const Value &Place, const Expr &Row,
                                  Value &Pointer) {
  const Term *Counter = asCounter(Place.Subscript);
  if (!Counter && Place.only())
    Counter = slotCounter(Heap, Place.only()->Offset, Place.only()->Offset);
  if (!Counter || !Pointer.only())
    return nullptr;
  const Term *&Offset = Pointer.Targets.front().Offset;
  const Term *Stride = Pool.slope(Offset, Counter);
  const auto [From, Count] = asSum(Row);
  if (!From)
    return Stride;
  const Term *Unit = Heap.sizeOf(From->getType()->getPointeeType());
  const Term *Bytes = Pool.binary(BO_Mul, eval().number(*Count), Unit);
  const Value Base = eval().value(*From);
  if (Place.only() && Base.Table == Place.only()->Block &&
      same(Base.RowIndex, Pool.binary(BO_Sub, Counter, Pool.number(1)))) {
    // `a[i] = a[i - 1] + m` is `a[i] = a[0] + i * m`.
    const Value Slot = Heap.loadSlot(Now, Place);
    const Term *First = Slot.only() && constant(Counter->Left) == 1
                            ? Pool.extreme(Slot.only()->Offset, false)
                            : nullptr;
    Stride = Bytes && !Bytes->HasCounter ? Bytes : nullptr;
    Offset = Pool.binary(BO_Add, First, Pool.binary(BO_Mul, Counter, Stride));
    return Stride;
  }
  if (!Offset && isZero(Base.RowIndex))
    return Pool.slope(Bytes, Counter);
  if (!Stride && Bytes && Bytes->HasCounter && Base.only() &&
      asCounter(Place.Subscript))
    return distanceToNext(Pool, Counter, eval().number(*Count), Unit,
                          *Base.only());
  return Stride;
}

void Interpreter::measureRow(const Value &Place, const Expr &Row,
                             Value &Pointer) {
  Pointer.Stride = strideOf(Place, Row, Pointer);
  if (Pointer.Stride && Pointer.Stride->HasCounter)
    Pointer.Stride = nullptr;
  LastRow = {};
  const Term *Counter = Place.only() ? asCounter(Place.Subscript) : nullptr;
  if (!Counter || Pointer.Stride)
    return;
  const auto [From, Count] = asSum(Row);
  const Expr &Moved = From ? *From : *Row.IgnoreParenCasts();
  LastRow = {namedBy(From ? Count : &Row),
             Heap.sizeOf(elementOf(Moved.getType())), Heap.cell(*Place.only()),
             Counter};
  if (const Value *Old = Heap.lookup(Now, LastRow.Slot)) {
    LastRow.Earlier = Old->Stride;
    LastRow.SharedBlock = Old->SharesBlock;
  }
}

void Interpreter::noteCursorMove(const Expr &Cursor, const Term *Count) {
  if (!LastRow.Cursor || LastRow.Cursor != namedBy(&Cursor))
    return;
  const auto Row = std::exchange(LastRow, {});
  const Term *Stride = Pool.replace(Pool.binary(BO_Mul, Count, Row.Unit),
                                    Row.Counter, Pool.make(TermKind::Row));
  const Value *Slot = Now.Private.find(Row.Slot);
  if (!Slot || (Row.Earlier && !same(*Row.Earlier, Stride)))
    return;
  Value Measured = *Slot;
  Measured.Stride = Stride;
  // A cursor that moves on gives each slot a row of its own.
  if (Stride && !isZero(Stride))
    Measured.SharesBlock = Row.SharedBlock;
  Now.Private.set(Row.Slot, std::move(Measured));
}

} // namespace rowmap::flow
