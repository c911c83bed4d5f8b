//===- Objects.cpp - Walks through the objects of one point ---------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace rowmap {

using namespace flow;

Object::Object(std::shared_ptr<const Snapshot> Taken, Value Place,
               QualType Type, unsigned Level)
    : Taken(std::move(Taken)),
      Place(std::make_shared<const Value>(std::move(Place))), Type(Type),
      Level(Level) {}

Object ProgramPoint::object(const Expr &Named) const {
  Evaluator Eval(*Taken);
  if (isa<CXXThisExpr>(Named))
    return {Taken, Eval.self(), Named.getType()->getPointeeType()};
  return {Taken, Eval.place(Named), objectType(&Named)};
}

Memory ProgramPoint::now(const Memory &Earlier) const {
  Value All;
  for (const BlockId Id : Earlier.Blocks)
    All.Targets.push_back({Id});
  return Taken->Heap.describe(Taken->Now, All);
}

Object Object::member(const FieldDecl &Field) const {
  return {Taken, Taken->Heap.member(*Place, Field), Field.getType(), Level};
}

Object Object::elements() const {
  AbstractHeap &Heap = Taken->Heap;
  Evaluator Eval(*Taken);
  if (const FieldDecl *Array = wrappedArray(Type))
    return member(*Array).elements();
  if (Type->isArrayType())
    return {Taken,
            Eval.advance(Eval.load(*Place, Type), nullptr, elementOf(Type)),
            elementOf(Type), Level + 1};
  const QualType Element = targetOf(Type);
  Value First = isContainer(Type) ? Heap.loadBuffer(Taken->Now, *Place)
                                  : Heap.loadPointer(Taken->Now, *Place);
  if (!Type->isReferenceType())
    First = Eval.dereference(std::move(First), Element);
  First.IsElement |= isContainer(Type);
  First.Subscript = nullptr;
  return {Taken, std::move(First), Element, Level + 1};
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
    return Taken->Heap.lookup(Taken->Now, Cell);
  });
}

bool Object::mayBeNull() const {
  const Value Held = Taken->Heap.loadPointer(Taken->Now, *Place);
  return Held.MayBeNull || Held.isNull();
}

const Stmt *Object::repointedBy() const {
  for (const CellId Cell : cells())
    if (const Stmt *By = Taken->Heap.Repointed.lookup(Cell))
      return By;
  return nullptr;
}

bool Object::isSetInPart(const Expr &Count) const {
  Terms &Pool = Taken->Heap.Pool;
  const Term *Wanted = Evaluator(*Taken).number(Count);
  // Covers [0, Reached), if the stores come in the order of their indices.
  const Term *Reached = Pool.number(0);
  for (const CellId Cell : cells())
    for (const SharedStore &Store : Taken->Heap.SharedStores.lookup(Cell)) {
      const Term *Index = Store.Instance ? Store.Instance->Right : nullptr;
      const Term *Least = Pool.extreme(Index, false);
      const Term *End =
          Pool.binary(BO_Add, Pool.extreme(Index, true), Pool.number(1));
      if (!End || !Least || (!Index->HasCounter && !Index->Constant))
        return false;
      if (isAtMost(Least, Reached) && !isAtMost(End, Reached))
        Reached = End;
    }
  return isAtMost(Pool.binary(BO_Add, Reached, Pool.number(1)), Wanted);
}

} // namespace rowmap
