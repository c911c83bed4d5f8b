//===- CudaQueries.cpp - What the CUDA checks ask of a moment -------------===//

#include "rules/analysis/flow/domain/Polynomial.h"
#include "rules/analysis/flow/transfer/Evaluator.h"
#include "rules/model/CudaCall.h"

using namespace clang;

namespace rowmap {

using namespace flow;

namespace {

/// Whether \p Value is \p Unit times the elements in \p Levels of \p Table.
bool isMultiple(const Snapshot &At, const Expr &Table, unsigned Levels,
                const Term *Unit, const Term *Value, Sizes Rule) {
  SmallVector<const Term *, 3> Factors = countsOf(At, Table);
  if (Factors.size() < Levels)
    return false;
  Factors.truncate(Levels);
  Factors.push_back(Unit);
  const std::optional<Polynomial> Wanted = multiplyOut(Factors);
  return Wanted && Wanted == multiplyOut(Value, Rule);
}

Evaluator evaluator(const Snapshot &At) {
  return {At.Known, At.Now, At.Function};
}

/// What the slots of each level of \p Table hold, the outermost first.
SmallVector<Value, 2> slotsOf(const Snapshot &At, const Expr &Table) {
  SmallVector<Value, 2> Levels;
  Value Next = evaluator(At).value(Table);
  for (unsigned Level = 1; Level < depthOf(Table.getType()); ++Level) {
    Next.IsElement = true;
    Next = Levels.emplace_back(At.Known.loadSlot(At.Now, Next));
  }
  return Levels;
}

} // namespace

bool Moment::mayRepeatRows(const Expr &Table) const {
  bool IsNested = false;
  for (const Value &Slot : slotsOf(*Taken, Table)) {
    // The rows of a slab are apart if their offsets follow every index.
    const Target *Slab = Slot.only();
    const bool AreApart = Slab && Slot.Stride && !isZero(Slot.Stride) &&
                          Slab->Offset && Slab->Offset->HasRow &&
                          (!IsNested || Slab->Offset->HasCounter ||
                           Taken->Known.isMany(Taken->Now, Slab->Block));
    if (Slot.MayBeOther || (Slot.SharesBlock && !AreApart))
      return true;
    IsNested = true;
  }
  return false;
}

bool Moment::mayHaveNullRows(const Expr &Table) const {
  return llvm::any_of(slotsOf(*Taken, Table), [](const Value &Slot) {
    return Slot.MayBeOther || Slot.HasNullRow;
  });
}

bool Moment::isFull(const Expr &Table) const {
  World &Known = Taken->Known;
  const Value Slots = evaluator(*Taken).value(Table);
  const Term *Bytes =
      Known.Pool.binary(BO_Mul, slotsOf(*Taken, Table).front().Filled,
                        Known.sizeOf(Known.AST.VoidPtrTy));
  return llvm::all_of(Slots.Targets,
                      [&](const Target &T) { return areEqual(Bytes, T.Size); });
}

bool Moment::mayOverlapRows(const Expr &Table) const {
  const Value Slot = slotsOf(*Taken, Table).back();
  if (Slot.HasStrayRow)
    return true;
  if (!Slot.only() || !Slot.Stride || Slot.Stride->HasRow)
    return false;
  Terms &Pool = Taken->Known.Pool;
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

bool Moment::isSizeOf(const Expr &Bytes, const Expr &Table, unsigned Levels,
                      const Moment *BytesAt) const {
  QualType Element = Table.IgnoreParenCasts()->getType();
  for (unsigned I = 0; I < Levels; ++I)
    Element = elementOf(Element);
  return !Element.isNull() &&
         isMultiple(*Taken, Table, Levels, Taken->Known.sizeOf(Element),
                    evaluator(BytesAt ? *BytesAt->Taken : *Taken).number(Bytes),
                    Sizes::Count);
}

bool Moment::isCountOf(const Expr &Bytes, const Expr &Table,
                       unsigned Levels) const {
  return isMultiple(*Taken, Table, Levels, Taken->Known.Pool.number(1),
                    evaluator(*Taken).number(Bytes), Sizes::AreOne);
}

bool Moment::hasRowsInUnits(const Expr &Table, uint64_t Bytes) const {
  const Term *Size = Taken->Known.sizeOf(innermost(Table.getType()));
  const SmallVector<const Term *, 3> Counts = countsOf(*Taken, Table);
  const std::optional<Polynomial> Row =
      Counts.empty() ? std::nullopt : multiplyOut({Size, Counts.back()});
  return Row && llvm::all_of(*Row, [&](const auto &Part) {
           return Part.second % int64_t(Bytes) == 0;
         });
}

Memory Moment::member(const Expr &Object, const FieldDecl &Field) const {
  World &Known = Taken->Known;
  Evaluator Eval = evaluator(*Taken);
  const QualType Element = elementOf(Object.getType());
  const Value Place = Element.isNull()
                          ? Eval.place(Object)
                          : Eval.follow(Eval.value(Object), Element);
  return Known.describe(
      Taken->Now, Known.loadPointer(Taken->Now, Known.member(Place, Field)));
}

bool Moment::hasNoRows(const Expr &Table) const {
  Value Place = evaluator(*Taken).value(Table);
  Place.IsElement = true;
  const Value Slot = Taken->Known.loadSlot(Taken->Now, Place);
  return Slot.Targets.empty() && !Slot.MayBeOther;
}

unsigned Moment::allocated() const {
  return Taken->Known.findHeap(cast<Expr>(node()), context());
}

} // namespace rowmap
