//===- Objects.cpp - Walks through the objects of one point ---------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace rowmap {

using namespace flow;

Object::Object(std::shared_ptr<const Snapshot> Taken, Value Place,
               QualType Type, ArrayRef<const Term *> Counts)
    : Taken(std::move(Taken)),
      Place(std::make_shared<const Value>(std::move(Place))), Type(Type),
      Counts(Counts) {}

Object ProgramPoint::object(const Expr &Named) const {
  Evaluator Eval(*Taken);
  if (isa<CXXThisExpr>(Named))
    return {Taken, Eval.self(), Named.getType()->getPointeeType()};
  if (const QualType Type = Named.getType()->getPointeeType();
      Named.isPRValue() && !Type.isNull())
    return {Taken, Eval.dereference(Eval.value(Named), Type), Type};
  return {Taken, Eval.place(Named), objectType(&Named)};
}

Memory ProgramPoint::now(const Memory &Earlier) const {
  Value All;
  for (const BlockId Id : Earlier.Blocks)
    All.Targets.push_back({Id});
  return Taken->Heap.describe(Taken->Now, All);
}

Object Object::member(const FieldDecl &Field) const {
  return {Taken, Taken->Heap.member(*Place, Field), Field.getType(), Counts};
}

Object Object::elements() const {
  AbstractHeap &Heap = Taken->Heap;
  Evaluator Eval(*Taken);
  if (const FieldDecl *Array = wrappedArray(Type))
    return member(*Array).elements();
  const QualType Element =
      Type->isArrayType() ? elementOf(Type) : targetOf(Type);
  Value First = isContainer(Type)     ? Heap.loadBuffer(Taken->Now, *Place)
                : Type->isArrayType() ? Eval.load(*Place, Type)
                                      : Heap.loadPointer(Taken->Now, *Place);
  if (!Type->isReferenceType())
    First = Eval.dereference(std::move(First), Element);
  First.IsElement |= isContainer(Type);
  First.Subscript = nullptr;

  const Term *Count = Heap.Pool.number(1);
  if (const auto *Array = Heap.AST.getAsConstantArrayType(Type))
    Count = Heap.Pool.number(Array->getSExtSize());
  else if (const Term *Filled = Element->isPointerType()
                                    ? Heap.loadSlot(Taken->Now, First).Filled
                                    : nullptr;
           Filled && !isZero(Filled))
    Count =
        Heap.Pool.number(0); // Only the slots that were filled are followed.
  else if (First.IsElement)
    Count = First.only()
                ? Heap.Pool.divide(First.only()->Size,
                                   constant(Heap.sizeOf(Element)).value_or(0))
                : nullptr;
  Object Result{Taken, std::move(First), Element, Counts};
  Result.Counts.push_back(Count);
  return Result;
}

Memory Object::storage() const {
  return Taken->Heap.describe(Taken->Now, *Place);
}

SmallVector<unsigned, 1> Object::cells() const {
  return llvm::map_to_vector<1>(
      Place->Targets, [&](const Target &T) { return Taken->Heap.cell(T); });
}

bool Object::isElement() const { return Place->IsElement; }

bool Object::isMany() const {
  return Place->IsElement || Place->IsInElement || storage().IsSummary;
}

bool Object::isEmpty() const {
  return !isContainer(Type) &&
         Taken->Heap.loadSlot(Taken->Now, *Place).isNull();
}

bool Object::isSet() const {
  return llvm::all_of(cells(), [&](CellId Cell) {
    const Value *Held = Taken->Heap.lookup(Taken->Now, Cell);
    return Held && !Held->MayBeUnset;
  });
}

bool Object::mayBeNull() const {
  const Value Held = Taken->Heap.loadPointer(Taken->Now, *Place);
  return Held.MayBeNull || Held.isNull() ||
         llvm::any_of(Held.Targets,
                      [](const Target &T) { return isZero(T.Size); });
}

const Stmt *Object::repointedBy() const {
  for (const CellId Cell : cells())
    if (const Stmt *By = Taken->Heap.Repointed.lookup(Cell))
      return By;
  return nullptr;
}

/// How many indices from 0 on \p Indices cover; null if one of them may be any.
static const Term *countCovered(ArrayRef<const Term *> Indices, Terms &Pool) {
  const Term *One = Pool.number(1), *Reached = Pool.number(0);
  for (size_t Round = 0; Round < Indices.size(); ++Round)
    for (const Term *Index : Indices) {
      const Term *Least = Pool.extreme(Index, false);
      const Term *End = Pool.binary(BO_Add, Pool.extreme(Index, true), One);
      if (!End || !Least || (!asCounter(Index) && !Index->Constant))
        return nullptr;
      if (isAtMost(Least, Reached) && !isAtMost(End, Reached))
        Reached = End;
    }
  return Reached;
}

/// Whether \p Indices surely leave out some of [0, \p Count). A null index may
/// be any, and a null Count is more than constants can cover.
static bool leaveGaps(ArrayRef<const Term *> Indices, const Term *Count,
                      Terms &Pool) {
  const Term *One = Pool.number(1), *Reached = countCovered(Indices, Pool);
  if (!Reached)
    return false;
  if (!Count || (!Count->Constant && llvm::all_of(Indices, constant)))
    return isZero(Reached) || llvm::all_of(Indices, constant);
  // An array of a fixed size is often filled only up to a variable.
  return isAtMost(Pool.binary(BO_Add, Reached, One), Count) ||
         (Count->Constant && !Reached->Constant);
}

bool Object::isSetInPart(const Expr *Count) const {
  SmallVector<const Term *> Instances;
  for (const CellId Cell : cells())
    for (const SharedStore &Store : Taken->Heap.SharedStores.lookup(Cell))
      Instances.push_back(Store.Instance);
  // Only the arrays of its own block count: the one it is in, and one around
  // that.
  for (size_t Level = Counts.size(); Level && !Instances.empty(); --Level) {
    SmallVector<const Term *> Indices;
    for (const Term *&Instance : Instances) {
      const Term *Own =
          Instance && Instance->Kind == TermKind::Instance ? Instance : nullptr;
      Indices.push_back(Own ? Own->Right : nullptr);
      Instance = Own ? Own->Left : nullptr;
    }
    const Term *Wanted = Level == 1 && Count ? Evaluator(*Taken).number(*Count)
                                             : Counts[Level - 1];
    if (!isZero(Wanted) && leaveGaps(Indices, Wanted, Taken->Heap.Pool))
      return true;
    if (Counts.size() - Level >=
        unsigned(Place->IsElement && Place->IsInElement))
      break;
  }
  return false;
}

bool Object::mayBeSetInPart(const Expr &Bytes, int64_t Size) const {
  Terms &Pool = Taken->Heap.Pool;
  SmallVector<const Term *> Indices;
  for (const CellId Cell : cells())
    for (const SharedStore &Store : Taken->Heap.SharedStores.lookup(Cell))
      Indices.push_back(Store.Instance ? Store.Instance->Right : nullptr);
  const Term *Reached = countCovered(Indices, Pool);
  const Term *Wanted = Pool.divide(Evaluator(*Taken).number(Bytes), Size);
  return !Indices.empty() && Reached && Wanted && !isAtMost(Wanted, Reached);
}

} // namespace rowmap
