//===- MemberLengths.cpp - The extent of a pointer in an object -----------===//
//
// The size of what a pointer leads to is a term, and a member that holds the
// same term can stand for it. For one struct, the state shows both. All
// elements of an array share their cells, so there the stores are compared
// instead: each that sets the pointer must find its length in members of the
// same element, or of the structs above, and nothing else may set those
// members.
//
//===----------------------------------------------------------------------===//

#include "rules/analysis/flow/Speller.h"

using namespace clang;

namespace rowmap {

using namespace flow;

class MemberLengths {
public:
  MemberLengths(const Object &Pointer, ArrayRef<Object::Owner> Owners,
                const DeclContext *User)
      : At(*Pointer.Taken), Heap(At.Heap), Pool(Heap.Pool), Pointer(Pointer),
        Owners(Owners), User(User), Element(targetOf(Pointer.type())) {}

  Extent find(bool WithLocals);
  bool isString() const;

private:
  /// A member that may hold a part of the length.
  struct Candidate {
    std::string Text;
    const FieldDecl *Field;
    Value Place;
    /// How many arrays lie between its struct and the pointer's.
    unsigned Distance;
  };

  void addCandidates(const Value &Struct, QualType Type,
                     const std::string &Prefix, unsigned Distance);
  const Term *countOf(const Value &Held) const;
  void addSharedNames(const Candidate &Member, const SharedStore &Store);
  bool spell(const Term *Count, const SharedStore *Store);
  bool measure(const Target &Holder);
  CellId findUnsteady() const;

  const Snapshot &At;
  AbstractHeap &Heap;
  Terms &Pool;
  const Object &Pointer;
  ArrayRef<Object::Owner> Owners;
  const DeclContext *User;
  const QualType Element;

  bool WithLocals = false;
  std::vector<Candidate> Candidates;
  /// The names for the length at hand, and the store that each rests on.
  std::vector<Speller::Name> Names;
  std::vector<std::pair<CellId, const SharedStore *>> Sources;
  /// The stores that the lengths so far rest on, by their cells.
  llvm::MapVector<CellId, llvm::SmallPtrSet<const SharedStore *, 2>> Used;
  llvm::DenseSet<CellId> Unsteady;
  /// The contexts in which the pointer is set to null.
  llvm::DenseSet<ContextId> Emptied;
  Extent Result;
};

void MemberLengths::addCandidates(const Value &Struct, QualType Type,
                                  const std::string &Prefix,
                                  unsigned Distance) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || Record->isInStdNamespace() || Record->isUnion())
    return;
  for (const FieldDecl *Field : allFields(*Record)) {
    if (!mayName(User, *Field))
      continue;
    const std::string Text = Prefix + Field->getNameAsString();
    const Value Place = Heap.member(Struct, *Field);
    if (Field->getType()->isRecordType())
      addCandidates(Place, Field->getType(),
                    Field->getIdentifier() ? Text + "." : Text, Distance);
    else if (Field->getIdentifier())
      Candidates.push_back({Text, Field, Place, Distance});
  }
}

/// The number of elements that \p Held leads to, from the first of its block.
const Term *MemberLengths::countOf(const Value &Held) const {
  const Term *Count = nullptr;
  const int64_t Unit =
      Element->isVoidType() ? 1 : constant(Heap.sizeOf(Element)).value_or(0);
  for (const Target &T : Held.Targets) {
    const bool IsOne =
        !T.Size && !Held.IsElement && (T.Path || Heap.block(T.Block).Variable);
    const Term *Own = IsOne ? Pool.number(1) : Pool.divide(T.Size, Unit);
    if (!Own || !isZero(T.Offset) || (Count && !same(Count, Own)))
      return nullptr;
    Count = Own;
  }
  if (!Count || !Element->isPointerType())
    return Count;
  // Slots that were never set must not be read.
  Value Slots = Held;
  Slots.IsElement = true;
  const Term *Filled = Heap.loadSlot(At.Now, Slots).Filled;
  if (!Filled || isZero(Filled) || areEqual(Filled, Count) || Filled->HasMember)
    return Count;
  return asCounter(Filled) ? nullptr : Filled;
}

/// Calls \p Visit for the reads of the member in \p Cell that \p T has.
static void forEachRead(const Term *T, CellId Cell,
                        llvm::function_ref<void(const Term &)> Visit) {
  if (!T || T->Kind == TermKind::Counter)
    return;
  if (T->Kind != TermKind::Member) {
    forEachRead(T->Left, Cell, Visit);
    forEachRead(T->Right, Cell, Visit);
  } else if (T->Datum == Cell) {
    Visit(*T);
  }
}

/// Offers \p Member for what it was given, or was seen to hold, in the struct
/// that \p Store sets the pointer of.
void MemberLengths::addSharedNames(const Candidate &Member,
                                   const SharedStore &Store) {
  const Term *Own = Store.Instance;
  for (unsigned I = 0; Own && I < Member.Distance; ++I)
    Own = Own->Left->Kind == TermKind::Instance ? Own->Left : nullptr;
  const auto IsOwn = [&](const Term *Instance) {
    return Own ? same(Own, Instance) : Member.Distance || !Instance;
  };
  const auto Offer = [&](const Term *Held, CellId Cell, const SharedStore *By) {
    Names.push_back({Member.Text, Member.Field, Value::of(Held), true});
    Sources.emplace_back(Cell, By);
  };
  for (const Target &T : Member.Place.Targets) {
    const CellId Cell = Heap.cell(T);
    const Value *Now = Heap.lookup(At.Now, Cell);
    const auto Found = Heap.SharedStores.find(Cell);
    const ArrayRef<SharedStore> Stores =
        Found == Heap.SharedStores.end() || Unsteady.contains(Cell)
            ? ArrayRef<SharedStore>()
            : Found->second;
    for (const Target &Block : Store.Stored.Targets)
      forEachRead(Block.Size, Cell, [&](const Term &Read) {
        if (!IsOwn(Read.Right))
          return;
        if (Now && same(Now->Number, Read.Left))
          return Offer(&Read, 0, nullptr);
        for (const SharedStore &Set : Stores)
          if (same(Set.Version, Read.Left))
            Offer(&Read, Cell, &Set);
      });
    for (const SharedStore &Set : Stores)
      if (Set.Stored.Number && IsOwn(Set.Instance))
        Offer(Set.Stored.Number, Cell, &Set);
  }
}

/// Adds the length \p Count to the result, and returns whether it agrees.
bool MemberLengths::spell(const Term *Count, const SharedStore *Store) {
  Names.clear();
  Sources.clear();
  for (const Candidate &Member : Candidates) {
    const bool IsShared = Member.Place.IsInElement ||
                          Heap.describe(At.Now, Member.Place).IsSummary;
    if (IsShared && Store && isNumberType(Member.Field->getType())) {
      addSharedNames(Member, *Store);
    } else if (!IsShared) {
      Names.push_back(
          {Member.Text, Member.Field,
           Evaluator(At).load(Member.Place, Member.Field->getType())});
      Sources.emplace_back();
    }
  }
  const Term *Index =
      Store && Store->Instance ? asCounter(Store->Instance->Right) : nullptr;
  for (const Term *Wanted :
       {Count, Index ? Pool.replace(Count, Index, Pool.make(TermKind::Row))
                     : nullptr}) {
    Speller Writer(At, Names, WithLocals, Store ? Store->FirstRun : ~0U);
    // One struct behind a pointer is no number that an edit would change.
    const Bound Length = unlessNumber(
        Writer.spell(Wanted),
        Wanted && (Wanted->Kind != TermKind::Number || constant(Wanted) > 1) &&
            Writer.isMadeElsewhere(Pointer.elements().storage()));
    if (!Length.isKnown() ||
        (Result.Length.isKnown() && Result.Length != Length))
      continue;
    for (const Speller::Name *Name : Writer.UsedGiven)
      if (const auto [Cell, By] = Sources[Name - Names.data()]; By)
        Used[Cell].insert(By);
    Result.Length = Length;
    Result.UsesMembers |= !Writer.UsedGiven.empty();
    Result.UsesLocals |= Writer.UsedLocals;
    Result.Latest = Writer.Latest;
    return true;
  }
  return false;
}

/// Adds the length of the pointer in \p Holder, and returns whether it agrees.
bool MemberLengths::measure(const Target &Holder) {
  const Value &Place = *Pointer.Place;
  Candidates.clear();
  for (const Object::Owner &Next : llvm::reverse(Owners)) {
    Value Struct = *Next.Which->Place;
    const unsigned Distance = Pointer.Counts.size() - Next.Which->Counts.size();
    if (!Distance)
      llvm::erase_if(Struct.Targets,
                     [&](const Target &T) { return T.Block != Holder.Block; });
    addCandidates(Struct, Next.Which->type(), Next.Prefix, Distance);
  }
  Value One = Place;
  One.Targets = {Holder};
  const Value Held = Heap.loadSlot(At.Now, One);
  if (Held.isNull())
    return true;
  if (!Place.IsElement && !Place.IsInElement &&
      !Heap.isSummary(At.Now, Holder.Block))
    return spell(countOf(Held), nullptr);
  llvm::SmallDenseSet<BlockId, 2> Measured;
  const auto Found = Heap.SharedStores.find(Heap.cell(Holder));
  if (Found == Heap.SharedStores.end())
    return false;
  for (const SharedStore &Store : Found->second) {
    if (Store.Stored.isNull())
      Emptied.insert(Store.Context);
    // Other stores come later, or are of blocks that are gone.
    const auto IsHeld = [&](const Target &T) {
      return llvm::is_contained(
          llvm::map_range(Held.Targets, std::mem_fn(&Target::Block)), T.Block);
    };
    if (llvm::none_of(Store.Stored.Targets, IsHeld))
      continue;
    if (!spell(countOf(Store.Stored), &Store))
      return false;
    Result.Stores.push_back(Store.By);
    for (const Target &T : Store.Stored.Targets)
      Measured.insert(T.Block);
  }
  return llvm::all_of(Held.Targets, [&](const Target &T) {
    return Measured.contains(T.Block);
  });
}

/// A member that the result rests on, but that is also set apart from the
/// pointer; or 0. A zero is harmless before the allocation, or beside a null.
CellId MemberLengths::findUnsteady() const {
  for (const auto &[Cell, Stores] : Used) {
    const auto Agrees = [&](const SharedStore &Set) {
      return Stores.contains(&Set) ||
             (isZero(Set.Stored.Number) &&
              (Emptied.contains(Set.Context) ||
               llvm::all_of(Stores, [&](const SharedStore *Other) {
                 return Set.FirstRun < Other->FirstRun;
               })));
    };
    if (Heap.Clobbered.contains(Cell) ||
        !llvm::all_of(Heap.SharedStores.at(Cell), Agrees))
      return Cell;
  }
  return 0;
}

Extent MemberLengths::find(bool WithLocals) {
  this->WithLocals = WithLocals;
  for (;;) {
    Result = {};
    Used.clear();
    if (!llvm::all_of(Pointer.Place->Targets,
                      [&](const Target &T) { return measure(T); }))
      return {};
    const CellId Cell = findUnsteady();
    if (!Cell)
      return Result;
    Unsteady.insert(Cell);
  }
}

bool MemberLengths::isString() const {
  return Element->isCharType() && Pointer.type()->isPointerType() &&
         llvm::all_of(Heap.loadSlot(At.Now, *Pointer.Place).Targets,
                      [&](const Target &T) {
                        // A store of the host's may put a zero before the end.
                        return llvm::none_of(Heap.HostUses.lookup(T.Block),
                                             [](const auto &Use) {
                                               return Use.second.What ==
                                                      HostUse::Write;
                                             }) &&
                               Heap.HoldString.contains(T.Block) &&
                               isZero(T.Offset);
                      });
}

Extent Object::extent(ArrayRef<Owner> Owners, const DeclContext *User) const {
  MemberLengths Lengths(*this, Owners, User);
  Extent Own = Lengths.find(/*WithLocals=*/false);
  if (!Own.UsesMembers && Lengths.isString())
    return {.IsString = true};
  if (Own.isKnown())
    return Own;
  return Lengths.find(/*WithLocals=*/true);
}

} // namespace rowmap
