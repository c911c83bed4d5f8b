//===- Cells.cpp - Reading and writing abstract memory --------------------===//

#include "rules/analysis/flow/domain/AbstractHeap.h"

using namespace clang;

namespace rowmap::flow {

/// How far unknown pointers are followed. It keeps loops finite.
constexpr unsigned MaxDistance = 4;

const Value *AbstractHeap::lookup(const State &Now, CellId Cell) const {
  const Value *Found = Now.Private.find(Cell);
  return Found ? Found : Now.Exposed.find(Cell);
}

void AbstractHeap::put(State &Now, CellId Cell, Value New) {
  assert(Cell && Cell < Cells.size() && "not a cell of this heap");
  if (!New.Targets.empty())
    Pointed.push_back(Cell);
  (isExposed(Now, blockOf(Cell)) ? Now.Exposed : Now.Private)
      .set(Cell, std::move(New));
}

/// What a cell holds that nothing in sight has written.
Value AbstractHeap::initial(const State &Now, CellId Cell, bool IsElement) {
  const BlockId Id = blockOf(Cell);
  if (Blocks[Id].Kind == BlockKind::Opaque)
    return Value::unknown();
  if (!isExposed(Now, Id))
    return {};
  const Block &Owner = Blocks[Id];
  const Term *Epoch = Now.Epoch;
  if (const VarDecl *Global = Owner.Variable) {
    const VarDecl *Defined = Link.definition(*Global, Now.Main);
    // A constant member may have a value without a definition.
    const Expr *Init = Defined ? Defined->getAnyInitializer()
                       : Global->isStaticDataMember()
                           ? Global->getAnyInitializer()
                           : nullptr;
    const bool IsConst = Global->getType().isConstant(AST);
    const bool IsIntact = Now.IsPristine && Defined && Owner.IsExposed &&
                          Owner.Where == Space::Host &&
                          !status(Now, Id).HasEscaped;
    if (IsConst)
      Epoch = Pool.number(0);
    Expr::EvalResult Result;
    if ((IsConst || IsIntact) && Init && !Init->isValueDependent() &&
        Global->getType()->isIntegralOrEnumerationType() &&
        Init->EvaluateAsInt(Result, AST))
      if (const auto Number = Result.Val.getInt().tryExtValue())
        return Value::of(Pool.named(Global, Pool.number(*Number)));
    if (IsIntact && !Global->getType()->isIntegralOrEnumerationType() &&
        (!Init ||
         Init->isNullPointerConstant(AST, Expr::NPC_ValueDependentIsNotNull)) &&
        !Global->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl())
      return {};
  }
  const Term *Name = Pool.symbol(Epoch, Cell);
  Value Result = Value::unknown();
  if (Owner.Distance < MaxDistance)
    Result = address(foreign(Name, Owner.Distance + 1, IsElement));
  Result.Number = Pool.named(nameOf({Id, Cells[Cell].second}), Name);
  return Result;
}

bool AbstractHeap::isShared(const State &Now, const Value &Place,
                            const Target &To) const {
  return Place.IsElement || Place.IsInElement || isSummary(Now, To.Block);
}

const Term *AbstractHeap::instanceOf(const Value &Place) {
  if (Place.Instance || Place.IsElement || Place.IsInElement)
    return Place.Instance;
  return Pool.make(TermKind::Instance, nullptr, 0, Pool.number(0),
                   Pool.number(0));
}

const Term *AbstractHeap::firstUnder(const Value &Place) {
  constexpr unsigned Deepest = 8;
  const Term *Outer = instanceOf(Place);
  return Outer && Outer->Depth < Deepest
             ? Pool.make(TermKind::Instance, nullptr, 0, Outer, Pool.number(0))
             : nullptr;
}

const Term *AbstractHeap::loadNumber(const State &Now, const Value &Place) {
  const Target *From = Place.only();
  if (!From)
    return nullptr;
  const bool IsOneOfMany = Place.IsInElement || isSummary(Now, From->Block);
  if (Place.IsElement ? IsOneOfMany || !Place.Subscript
                      : IsOneOfMany && !(From->Path && instanceOf(Place)))
    return nullptr;
  const CellId Cell = cell(*From);
  const Value *Stored = lookup(Now, Cell);
  const Term *Number =
      Stored ? Stored->Number : initial(Now, Cell, Place.IsElement).Number;
  if (Number && IsOneOfMany)
    return Pool.make(TermKind::Member, nullptr, Cell, Number->Plain,
                     instanceOf(Place));
  // The cell of an array holds a version of its contents.
  if (Number && Place.IsElement)
    return Place.Subscript->Depth < 4
               ? Pool.make(TermKind::Element, nullptr, Cell, Number->Plain,
                           Place.Subscript)
               : nullptr;
  return Number;
}

Value AbstractHeap::loadSlot(const State &Now, const Value &Place) {
  std::optional<Value> Result;
  for (const Target &From : Place.Targets) {
    const CellId Cell = cell(From);
    const Value *Stored = lookup(Now, Cell);
    Value Next = Stored ? *Stored
                        : initial(Now, Cell,
                                  Place.IsElement || Place.IsInElement ||
                                      isSummary(Now, From.Block));
    Next.Number = nullptr;
    // The device's copy of a table may hold other addresses than the host's.
    if (From.IsCopy) {
      const BlockState Table = status(Now, From.Block);
      Next.MayBeOther |=
          !Now.Kernel || Table.MayBeAttached || Table.HasFirstRow;
    }
    Result = Result ? flow::join(Pool, *Result, Next) : std::move(Next);
  }
  if (!Result)
    return Value::unknown();
  Result->MayBeOther |= Place.MayBeOther;
  return std::move(*Result);
}

/// Gives \p Rows, from the slots at \p Place, the routes that lead to them. A
/// row has none if another slot may lead to it too.
void AbstractHeap::routeRows(const State &Now, const Value &Place,
                             Value &Rows) {
  for (Target &Row : Rows.Targets) {
    Row.Via = nullptr;
    unsigned Holders = 0;
    for (const Target &From : Place.Targets) {
      const Value *Slot = lookup(Now, cell(From));
      if (!Slot || llvm::none_of(Slot->Targets, [&](const Target &T) {
            return T.Block == Row.Block;
          }))
        continue;
      const bool IsCut = Slot->Stride && !Slot->HasStrayRow && Place.IsElement;
      const bool IsOwn = isSummary(Now, Row.Block) && !Slot->SharesBlock;
      const bool IsOneTable =
          From.Via ? From.Via->Table || !isSummary(Now, From.Block)
                   : !From.Path && !isSummary(Now, From.Block);
      if (++Holders > 1 || !Slot->only() || !IsOneTable || !(IsCut || IsOwn)) {
        Row.Via = nullptr;
        continue;
      }
      Route Step = stepFrom(Place, From, sizeOf(AST.VoidPtrTy));
      if (!Step.Table)
        std::tie(Step.Table, Step.Identity) =
            std::pair(From.Block, Place.Identity);
      if (IsCut)
        Step.Stride = Pool.replace(Slot->Stride, Pool.make(TermKind::Row),
                                   Place.Subscript);
      if (!IsCut || Step.Stride)
        Row.Via = route(Step);
    }
  }
}

Value AbstractHeap::loadPointer(const State &Now, const Value &Place) {
  Value Result = loadSlot(Now, Place);
  const Term *Counter = asCounter(Place.Subscript);
  const bool IsFilled = Counter ? same(Counter->Right, Result.Filled)
                                : isZero(Place.Subscript) && Result.Filled &&
                                      !isZero(Result.Filled);
  Result.MayBeNull |= Place.IsInElement || (Place.IsElement && !IsFilled);
  Result.Stride = Result.Filled = nullptr;
  Result.StoredBy = nullptr;
  Result.MayBeNull |= Result.HasNullRow;
  Result.SharesBlock = false;
  if (!Place.only() || isShared(Now, Place, *Place.only())) {
    Result.Identity = nullptr;
    Result.Instance = firstUnder(Place);
    if (Place.only() && !Place.IsElement)
      recallSizes(Result, cell(*Place.only()), instanceOf(Place));
  } else if (!Result.Instance && Result.only() &&
             isShared(Now, Result, *Result.only())) {
    // Whichever it points to, each use of this pointer means the same one.
    Result.Instance = Pool.make(TermKind::Instance, nullptr, 0, Pool.number(0),
                                Pool.symbol(this, cell(*Place.only())));
  }
  if (Place.IsElement || Place.IsInElement)
    routeRows(Now, Place, Result);
  if (!Place.IsElement)
    return Result;
  const Term *Row = Pool.make(TermKind::Row);
  for (Target &T : Result.Targets) {
    T.Offset = Pool.replace(T.Offset, Row, Place.Subscript);
    T.Size = Pool.replace(T.Size, Row, Place.Subscript);
  }
  Result.Table = Place.Targets.empty() ? 0 : Place.Targets.front().Block;
  Result.RowIndex = Place.only() ? Place.Subscript : nullptr;
  Result.Column = Pool.number(0);
  return Result;
}

Value AbstractHeap::loadBuffer(const State &Now, const Value &Place) {
  Value Buffer = loadPointer(Now, Place);
  const Memory Known = describe(Now, Buffer), Holder = describe(Now, Place);
  const auto MayBeInUse = [&](const Target &T) {
    return Blocks[T.Block].IsExposed && Holder.Copy == Presence::Unknown;
  };
  if ((Known.Where == Space::Host && !Known.HasEscaped) ||
      Holder.Where != Space::Host || Holder.HasEscaped ||
      llvm::any_of(Place.Targets, MayBeInUse))
    return Buffer;
  Value Result;
  for (const Target &T : Place.Targets)
    Result.Targets.push_back(
        {opaque(Pool.symbol(&Blocks, cell(T))), 0, Pool.number(0)});
  return Result;
}

/// Gives \p Pointer, from \p Cell of one \p Instance, the sizes that the one
/// store to that instance has given it.
void AbstractHeap::recallSizes(Value &Pointer, CellId Cell,
                               const Term *Instance) const {
  const auto Found = SharedStores.find(Cell);
  if (!Instance || Found == SharedStores.end())
    return;
  const auto IsOwn = [&](const SharedStore &Next) {
    return same(Next.Instance, Instance) && !Next.Stored.isNull();
  };
  if (llvm::count_if(Found->second, IsOwn) != 1)
    return;
  const Target *Stored = llvm::find_if(Found->second, IsOwn)->Stored.only();
  for (Target &T : Pointer.Targets)
    if (Stored && T.Block == Stored->Block && !T.Size)
      T.Size = Stored->Size;
}

void AbstractHeap::recordStore(CellId Cell, SharedStore Made) {
  SmallVector<SharedStore, 1> &All = SharedStores[Cell];
  // An initializer list is one statement that stores to several elements.
  auto *Earlier = llvm::find_if(All, [&](const SharedStore &Next) {
    return Next.By == Made.By && Next.Context == Running &&
           (Next.Instance == Made.Instance || !Next.Instance ||
            !Made.Instance || !constant(Next.Instance->Right) ||
            !constant(Made.Instance->Right));
  });
  Made.Context = Running;
  Made.FirstRun = Earlier == All.end() ? Pool.size() : Earlier->FirstRun;
  (Earlier == All.end() ? All.emplace_back() : *Earlier) = std::move(Made);
}

void AbstractHeap::noteRepointing(const State &Now, const Value &Place,
                                  const Stmt *By) {
  for (const Target &To : Place.Targets)
    if (const BlockState *Status = Now.Blocks.find(To.Block);
        Status && !Now.Kernel && Status->Life.isMapped())
      Repointed.try_emplace(cell(To), By);
}

void AbstractHeap::storeNumber(State &Now, const Value &Place,
                               const Term *Number, const Stmt *By,
                               bool IsWeak) {
  for (const Target &To : Place.Targets) {
    const CellId Cell = cell(To);
    const Value *Old = lookup(Now, Cell);
    if (Old && !Old->Targets.empty()) {
      // A table's own block may hold its rows.
      if (Place.IsElement && Old->only() && Old->only()->Block == To.Block)
        continue;
      escape(Now, Value(*Old));
    }
    Value New = Value::unknown();
    // A loop that sets one element a round leaves the earlier ones alone.
    if (const Term *Counter = asCounter(Place.Subscript); Counter && !IsWeak)
      New.Number = Pool.symbol(By, Counter->Id);
    else if (IsWeak || !Place.only() || isShared(Now, Place, To) ||
             Blocks[To.Block].IsDeclared)
      New.Number = Pool.fresh();
    else
      New.Number = Pool.named(nameOf(To), Number);
    if (To.Path && !Place.IsElement && isShared(Now, Place, To))
      recordStore(Cell,
                  {By, 0, instanceOf(Place), Value::of(Number), New.Number});
    put(Now, Cell, std::move(New));
  }
}

/// How many slots are filled after a store to slot \p Index. \p IsOld says that
/// the slot is likely one of those filled before.
static const Term *filledAfter(Terms &Pool, const Term *Before,
                               const Term *Index, bool IsOld) {
  if (const Term *Range = asCounter(Before))
    return isZero(Index) && constant(Range->Left) == 1 ? Range->Right : nullptr;
  if (const Term *Counter = asCounter(Index)) {
    if (same(Counter->Left, Before))
      return Counter->Right;
    if (isZero(Before) && constant(Counter->Left) > 0)
      return Pool.make(TermKind::Counter, nullptr, 0, Counter->Left,
                       Counter->Right);
    return IsOld || same(Counter->Right, Before) ? Before : nullptr;
  }
  const std::optional<int64_t> Slot = constant(Index);
  if (Slot && Slot == constant(Before))
    return Pool.number(*Slot + 1);
  if (areEqual(Index, Before))
    return Pool.binary(BO_Add, Before, Pool.number(1));
  const bool IsOverwrite = constant(Before) && Slot
                               ? *Slot < *constant(Before)
                               : !isZero(Before) && (IsOld || Slot == 0);
  return IsOverwrite ? Before : nullptr;
}

void AbstractHeap::storePointer(State &Now, const Value &Place, Value Pointer,
                                const Stmt *By, bool IsWeak) {
  Pointer.Number = nullptr;
  if (Place.MayBeOther)
    escape(Now, Pointer);
  const bool IsNull = Pointer.isNull();
  if (!IsNull)
    noteRepointing(Now, Place, By);
  for (const Target &To : Place.Targets)
    if (isShared(Now, Place, To))
      recordStore(cell(To), {By, 0, instanceOf(Place), Pointer});
  const bool IsSwap = Place.only() && Pointer.Table == Place.only()->Block &&
                      isZero(Pointer.Column);
  if (Place.IsElement) {
    if (const Term *Counter = asCounter(Place.Subscript))
      for (Target &T : Pointer.Targets) {
        T.Offset = Pool.replace(T.Offset, Counter, Pool.make(TermKind::Row));
        T.Size = Pool.replace(T.Size, Counter, Pool.make(TermKind::Row));
      }
    // A row from a table is null only if that table has a null row.
    Pointer.HasNullRow |= Pointer.MayBeNull && !Pointer.Table;
    Pointer.SharesBlock |= Pointer.Table || Pointer.Targets.size() > 1;
    for (const Target &T : Pointer.Targets) {
      BlockState Row = status(Now, T.Block);
      Pointer.SharesBlock |= std::exchange(Row.IsInTable, true);
      setStatus(Now, T.Block, Row);
    }
    for (Target &T : Pointer.Targets)
      T.Via = nullptr;
    Pointer.StoredBy = By;
    Pointer.Table = 0;
    Pointer.RowIndex = Pointer.Column = Pointer.Subscript = nullptr;
    Pointer.Identity = Pointer.Instance = nullptr;
  }
  for (const Target &To : Place.Targets) {
    if (Blocks[To.Block].IsDeclared)
      escape(Now, Pointer);
    const CellId Cell = cell(To);
    if (!IsWeak && Place.only() && !To.IsCopy && !isShared(Now, Place, To)) {
      put(Now, Cell, Pointer);
      continue;
    }
    const Value *Stored = lookup(Now, Cell);
    if (IsNull && Place.IsElement && !Stored)
      continue;
    const Value Old = Stored ? *Stored : initial(Now, Cell, true);
    Value Dropped;
    Value New = saturate(flow::join(Pool, Pointer, Old), Dropped);
    New.Filled = nullptr;
    New.HasNullRow |= IsNull && Place.IsElement;
    // A row that is set apart from a slab's others may be out of step.
    if (const Value &Single = Old.Stride ? Pointer : Old;
        New.Stride && !Single.Stride && Single.only() && !IsSwap &&
        Old.StoredBy != By)
      New.HasStrayRow |=
          !isZero(Single.only()->Offset) && !New.Targets.front().Offset;
    if (Place.IsElement && !IsNull && !IsWeak) {
      const bool IsFull = areEqual(
          Pool.binary(BO_Mul, Old.Filled, sizeOf(AST.VoidPtrTy)), To.Size);
      New.Filled = filledAfter(Pool, Stored ? Old.Filled : Pool.number(0),
                               Place.Subscript, Stored && (IsSwap || IsFull));
    }
    put(Now, Cell, std::move(New));
    escape(Now, Dropped);
  }
}

void AbstractHeap::reset(State &Now, BlockId Id) {
  for (const CellId Cell : Blocks[Id].Cells) {
    Now.Private.erase(Cell);
    Now.Exposed.erase(Cell);
  }
  Now.Blocks.erase(Id);
  if (Blocks[Id].OwnRows)
    reset(Now, Blocks[Id].OwnRows);
}

void AbstractHeap::clobber(State &Now, const Value &Place) {
  for (const Target &T : Place.Targets) {
    cell(T);
    const SmallVector<CellId> Own(Blocks[T.Block].Cells.begin(),
                                  Blocks[T.Block].Cells.end());
    for (const CellId Cell : Own) {
      PathId Within = Cells[Cell].second;
      while (Within && Within != T.Path)
        Within = Paths[Within].first;
      if (Within != T.Path)
        continue;
      if (const Value *Old = lookup(Now, Cell)) {
        Clobbered.insert(Cell);
        escape(Now, Value(*Old));
      }
      Value New = Value::unknown();
      New.Number =
          Pool.named(nameOf({T.Block, Cells[Cell].second}), Pool.fresh());
      put(Now, Cell, std::move(New));
    }
  }
}

void AbstractHeap::escape(State &Now, const Value &Pointer) {
  if (Pointer.Targets.empty())
    return;
  SmallVector<Target> Pending(Pointer.Targets.begin(), Pointer.Targets.end());
  llvm::SmallDenseSet<BlockId, 8> Seen;
  while (!Pending.empty()) {
    const BlockId Id = Pending.pop_back_val().Block;
    if (!Seen.insert(Id).second)
      continue;
    ++Work;
    use(Now, Id);
    BlockState Status = status(Now, Id);
    if (Status.Life.isMapped())
      EscapedWhileMapped.insert(Id);
    Status.HasEscaped = true;
    Status.forgetMaps();
    setStatus(Now, Id, Status);
    for (const CellId Cell : Blocks[Id].Cells) {
      if (const Value *Old = lookup(Now, Cell))
        llvm::append_range(Pending, Old->Targets);
      Now.Private.erase(Cell);
      // A missing cell would read as it did when this epoch began.
      Now.Exposed.set(Cell, Value::unknown());
    }
  }
}

void AbstractHeap::havoc(State &Now) {
  Value Reachable;
  Now.Exposed.forEach([&](const Value &Held) {
    llvm::append_range(Reachable.Targets, Held.Targets);
  });
  escape(Now, Reachable);
  for (const BlockId Id : EverStale)
    if (isExposed(Now, Id))
      use(Now, Id);
  Now.Exposed = {};
  Now.Epoch = Pool.fresh();
  Now.IsPristine = false;
}

llvm::SmallSetVector<BlockId, 8> AbstractHeap::reachable(const State &Now,
                                                         const Value &Pointer) {
  llvm::SmallSetVector<BlockId, 8> Found;
  for (const Target &T : Pointer.Targets)
    Found.insert(T.Block);
  // The list grows on the way.
  for (size_t I = 0; I < Found.size(); ++I)
    for (const CellId Cell : Blocks[Found[I]].Cells)
      if (const Value *Held = lookup(Now, Cell))
        for (const Target &T : Held->Targets)
          Found.insert(T.Block);
  Work += Found.size();
  return Found;
}

void AbstractHeap::makeStale(State &Now, const Value &Pointer) {
  for (const Target &T : Pointer.Targets) {
    BlockState Status = status(Now, T.Block);
    Status.IsStale = true;
    setStatus(Now, T.Block, Status);
    EverStale.insert(T.Block);
  }
}

void AbstractHeap::use(const State &Now, BlockId Id) {
  if (const BlockState *Status = Now.Blocks.find(Id); Status && Status->IsStale)
    UsedWhileStale.insert(Id);
}

void AbstractHeap::use(const State &Now, const Value &Pointer) {
  for (const Target &T : Pointer.Targets)
    use(Now, T.Block);
}

void AbstractHeap::collectGarbage(State &Now,
                                  llvm::SmallSetVector<BlockId, 8> &Made,
                                  size_t Since, ContextId Call) {
  llvm::SmallDenseSet<CellId, 16> Seen;
  Pointed.erase(std::remove_if(Pointed.begin() + Since, Pointed.end(),
                               [&](CellId Cell) {
                                 return !lookup(Now, Cell) ||
                                        Made.contains(blockOf(Cell)) ||
                                        !Seen.insert(Cell).second;
                               }),
                Pointed.end());
  SmallVector<CellId> Pending(Pointed.begin() + Since, Pointed.end());
  llvm::SmallSetVector<BlockId, 8> Alive;
  while (!Pending.empty())
    if (const Value *Held = lookup(Now, Pending.pop_back_val()))
      for (const Target &T : Held->Targets)
        if (Made.contains(T.Block) && Alive.insert(T.Block))
          llvm::append_range(Pending, Blocks[T.Block].Cells);
  // A block that an earlier round kept may still be held.
  for (const BlockId Id : Made)
    if (Alive.contains(Id))
      Outlived.insert({Id, Call});
    else if (!Outlived.contains({Id, Call}))
      reset(Now, Id);
  Made = std::move(Alive);
}

} // namespace rowmap::flow
