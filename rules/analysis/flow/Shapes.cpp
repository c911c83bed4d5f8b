//===- Shapes.cpp - How many elements tables and rows have ----------------===//

#include "rules/analysis/flow/Speller.h"
#include "rules/analysis/flow/domain/Polynomial.h"
#include "rules/analysis/flow/transfer/Evaluator.h"
#include "rules/model/CudaCall.h"

using namespace clang;

namespace rowmap {

using namespace flow;

/// What the slots of \p Table hold.
static Value slotOf(const Snapshot &At, Value Table) {
  Table.IsElement = true;
  return At.Heap.loadSlot(At.Now, Table);
}

/// The same for each level of \p Table, the outermost first.
static SmallVector<Value, 2> slotsOf(const Snapshot &At, const Expr &Table) {
  SmallVector<Value, 2> Levels;
  Value Next = Evaluator(At).value(Table);
  for (unsigned Level = 1; Level < depthOf(Table.getType()); ++Level)
    Next = Levels.emplace_back(slotOf(At, Next));
  return Levels;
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
  AbstractHeap &Heap = At.Heap;
  Value Next = Evaluator(At).value(Pointer);
  SmallVector<const Term *, 3> Counts;
  for (QualType Element = elementOf(Pointer.IgnoreParenCasts()->getType());
       !Element.isNull(); Element = Element->getPointeeType()) {
    Counts.push_back(Heap.Pool.divide(
        bytesOf(Heap.Pool, Next), constant(Heap.sizeOf(Element)).value_or(0)));
    if (!isAddressType(Element))
      break;
    // The length of a table is the number of its slots that were filled.
    const bool IsSlab = Next.Stride;
    const bool IsAtStart =
        Heap.describe(At.Now, Next).IsAtStart || bytesOf(Heap.Pool, Next);
    Next = slotOf(At, std::move(Next));
    if (!IsSlab && !areEqual(Counts.back(), Next.Filled))
      Counts.back() =
          IsAtStart && !isZero(Next.Filled) && !asCounter(Next.Filled)
              ? Next.Filled
              : nullptr;
  }
  return Counts;
}

std::optional<bool> ProgramPoint::isFilled(const Expr &Table, const Expr *First,
                                           const Expr &Count) const {
  AbstractHeap &Heap = Taken->Heap;
  Evaluator Eval(*Taken);
  const Value Slots = Eval.value(Table);
  const Term *Filled = slotOf(*Taken, Slots).Filled;
  const Term *Lower = First ? Eval.number(*First) : Heap.Pool.number(0);
  const Term *Wanted = Heap.Pool.binary(BO_Add, Lower, Eval.number(Count));
  if (const Term *Range = asCounter(Filled)) {
    if (!isAtMost(Range->Left, Lower))
      return false;
    Filled = Range->Right;
  }
  if (isAtMost(Wanted, Filled))
    return true;
  const bool IsAll = areEqual(
      Heap.Pool.binary(BO_Mul, Wanted, Heap.sizeOf(Heap.AST.VoidPtrTy)),
      bytesOf(Heap.Pool, Slots));
  if (Filled && (IsAll || isAtMost(Filled, Wanted)))
    return false;
  return std::nullopt;
}

bool ProgramPoint::isSlabLength(const Expr &Count, const Expr &Table) const {
  AbstractHeap &Heap = Taken->Heap;
  const SmallVector<const Term *, 3> Counts = countsOf(*Taken, Table);
  return Counts.size() == 2 &&
         areEqual(Heap.Pool.binary(BO_Mul, Counts[0], Counts[1]),
                  Evaluator(*Taken).number(Count));
}

bool ProgramPoint::mayLeaveRow() const {
  AbstractHeap &Heap = Taken->Heap;
  Terms &Pool = Heap.Pool;
  Evaluator Eval(*Taken);
  const auto &Used = cast<Expr>(Taken->Node);
  Value Place = Used.isGLValue() ? Eval.place(Used) : Eval.value(Used);
  // A library's routine may go any way from the pointer that it is given.
  if (!Used.isGLValue())
    Place.Column = nullptr;
  if (!Place.Table)
    return false;
  const Value Slot = slotOf(*Taken, Heap.address(Place.Table));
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

/// Whether \p Value is \p Unit times the elements in \p Levels of \p Table.
static bool isMultiple(const Snapshot &At, const Expr &Table, unsigned Levels,
                       const Term *Unit, const Term *Value, Sizes Rule) {
  SmallVector<const Term *, 3> Factors = countsOf(At, Table);
  if (Factors.size() < Levels)
    return false;
  Factors.truncate(Levels);
  Factors.push_back(Unit);
  return rowmap::areEqual(multiplyOut(Factors), multiplyOut(Value, Rule));
}

bool ProgramPoint::mayRepeatRows(const Expr &Table) const {
  bool IsNested = false;
  for (const Value &Slot : slotsOf(*Taken, Table)) {
    // The rows of a slab are apart if their offsets follow every index.
    const Target *Slab = Slot.only();
    const bool AreApart = Slab && Slot.Stride && !isZero(Slot.Stride) &&
                          Slab->Offset && Slab->Offset->HasRow &&
                          (!IsNested || Slab->Offset->HasCounter ||
                           Taken->Heap.isSummary(Taken->Now, Slab->Block));
    if (Slot.MayBeOther || (Slot.SharesBlock && !AreApart))
      return true;
    IsNested = true;
  }
  return false;
}

bool ProgramPoint::mayHaveNullRows(const Expr &Table) const {
  return llvm::any_of(slotsOf(*Taken, Table), [](const Value &Slot) {
    return Slot.MayBeOther || Slot.HasNullRow;
  });
}

bool ProgramPoint::isFull(const Expr &Table) const {
  AbstractHeap &Heap = Taken->Heap;
  const Value Slots = Evaluator(*Taken).value(Table);
  const Term *Bytes =
      Heap.Pool.binary(BO_Mul, slotsOf(*Taken, Table).front().Filled,
                       Heap.sizeOf(Heap.AST.VoidPtrTy));
  return llvm::all_of(Slots.Targets,
                      [&](const Target &T) { return areEqual(Bytes, T.Size); });
}

bool ProgramPoint::mayOverlapRows(const Expr &Table) const {
  const Value Slot = slotsOf(*Taken, Table).back();
  if (Slot.HasStrayRow)
    return true;
  if (!Slot.only() || !Slot.Stride || Slot.Stride->HasRow)
    return false;
  Terms &Pool = Taken->Heap.Pool;
  const SmallVector<const Term *, 3> Counts = countsOf(*Taken, Table);
  // Each plane of a deeper table may have a slab of its own.
  const Term *Bytes = Slot.Stride;
  for (const Term *Slots : llvm::reverse(ArrayRef(Counts).drop_back())) {
    Bytes = Pool.binary(BO_Mul, Bytes, Slots);
    const Term *Start = Pool.extreme(Slot.only()->Offset, false);
    // A table's own block may hold its rows, behind the slots.
    const bool IsBehind = pointee(Table).overlaps(rows(Table));
    if (isAtMost(Slot.only()->Size,
                 IsBehind ? Pool.binary(BO_Add, Start, Bytes) : Bytes))
      return false;
  }
  return true;
}

bool ProgramPoint::isSizeOf(const Expr &Bytes, const Expr &Table,
                            unsigned Levels,
                            const ProgramPoint *BytesAt) const {
  QualType Element = Table.IgnoreParenCasts()->getType();
  for (unsigned I = 0; I < Levels; ++I)
    Element = elementOf(Element);
  return !Element.isNull() &&
         isMultiple(*Taken, Table, Levels, Taken->Heap.sizeOf(Element),
                    Evaluator(BytesAt ? *BytesAt->Taken : *Taken).number(Bytes),
                    Sizes::Count);
}

bool ProgramPoint::isCountOf(const Expr &Bytes, const Expr &Table,
                             unsigned Levels) const {
  return isMultiple(*Taken, Table, Levels, Taken->Heap.Pool.number(1),
                    Evaluator(*Taken).number(Bytes), Sizes::AreOne);
}

bool ProgramPoint::hasRowsInUnits(const Expr &Table, uint64_t Bytes) const {
  const Term *Size = Taken->Heap.sizeOf(innermost(Table.getType()));
  const SmallVector<const Term *, 3> Counts = countsOf(*Taken, Table);
  const Formula Row =
      Counts.empty() ? Formula() : multiplyOut({Size, Counts.back()});
  return Row && llvm::all_of(Row.terms(), [&](const auto &Part) {
           return Part.second % int64_t(Bytes) == 0;
         });
}

Memory ProgramPoint::member(const Expr &Object, const FieldDecl &Field) const {
  AbstractHeap &Heap = Taken->Heap;
  Evaluator Eval(*Taken);
  const QualType Element = elementOf(Object.getType());
  const Value Place = Element.isNull()
                          ? Eval.place(Object)
                          : Eval.dereference(Eval.value(Object), Element);
  return Heap.describe(Taken->Now,
                       Heap.loadPointer(Taken->Now, Heap.member(Place, Field)));
}

bool ProgramPoint::hasNoRows(const Expr &Table) const {
  const Value Slot = slotOf(*Taken, Evaluator(*Taken).value(Table));
  return Slot.Targets.empty() && !Slot.MayBeOther;
}

unsigned ProgramPoint::allocated() const {
  return Taken->Heap.findHeap(cast<Expr>(node()), context());
}

Shape ProgramPoint::shape(const Expr &Pointer, const ProgramPoint *SpelledAt,
                          const Expr *Beside) const {
  Speller Names(SpelledAt ? *SpelledAt->Taken : *Taken,
                Beside ? *Beside : Pointer);
  Shape Result = shapeOf(Pointer.IgnoreParenCasts()->getType());
  unsigned Depth = 0;
  for (const auto [Level, Count] :
       llvm::zip(Result.levels(), countsOf(*Taken, Pointer))) {
    // A loop's counter has moved on since the row was allocated, and only a
    // row has an index.
    const bool IsRow = Level != &Result;
    if (Count && !(IsRow ? Count->HasCounter : Count->HasRow))
      Level->Length = unlessNumber(Names.spell(Count),
                                   Names.isMadeElsewhere(rows(Pointer, Depth)));
    ++Depth;
  }
  return Result;
}

std::string ProgramPoint::spell(const Expr &Integer,
                                const ProgramPoint &SpelledAt) const {
  const Term *Value =
      Evaluator(Taken->Heap, Taken->Now, Taken->Function).number(Integer);
  return Value && !Value->HasRow
             ? Speller(*SpelledAt.Taken, Integer).spell(Value).text()
             : "";
}

} // namespace rowmap
