//===- Maps.cpp - What maps and kernels do to the device's copies ---------===//

#include "rules/analysis/flow/transfer/Interpreter.h"

using namespace clang;

namespace rowmap::flow {

void Interpreter::change(const Value &Pointer,
                         llvm::function_ref<void(BlockState &)> Change) {
  for (const Target &T : Pointer.Targets) {
    const BlockState Before = Heap.status(Now, T.Block);
    BlockState After = Before;
    Change(After);
    if (After != Before)
      Heap.setStatus(Now, T.Block, After);
  }
}

static BlockPart partOf(const Target &T, const Term *Bytes) {
  if (T.Path || !T.Offset || T.Offset->HasCounter)
    return {};
  if (isZero(T.Offset) && same(Bytes, T.Size))
    return BlockPart::whole();
  BlockPart Part{constant(T.Offset).value_or(0)};
  Part.Origin = constant(T.Offset) ? nullptr : T.Offset->Plain;
  if (constant(Bytes))
    Part.End = *Part.Begin + std::max<int64_t>(*constant(Bytes), 1);
  return Part;
}

/// Whether \p Start and its size are those of a row of a slab.
static bool namesWholeRow(AbstractHeap &Heap, const State &Now,
                          const Value &Start) {
  Value Table = Heap.address(Start.Table);
  Table.IsElement = true;
  return isZero(Start.Column) &&
         areEqual(Start.Number,
                  Heap.Pool.replace(Heap.loadSlot(Now, Table).Stride,
                                    Heap.Pool.make(TermKind::Row),
                                    Start.RowIndex));
}

static std::optional<LostCopy> perform(Mapping::Operation What,
                                       const MapStep &Step, MapLifetime &Life) {
  switch (What) {
  case Mapping::Enter:
    Life.enter(Step);
    break;
  case Mapping::Exit:
    return Life.exit(Step);
  case Mapping::Fetch:
    return Life.fetch(Step.Site, Step.Part);
  case Mapping::Send:
    Life.discardResults();
    break;
  }
  return std::nullopt;
}

void Interpreter::report(const Value &Block, const LostCopy &Lost) {
  if (!(Now.Traits & SharesMemory))
    Seen->Lost.push_back({Heap.describe(Now, Block), Heap.site(Lost.Mapped),
                          Heap.site(Lost.Written), Heap.site(Lost.Dropped),
                          Heap.site(Lost.Fetched), Lost.FetchIsEarly});
}

/// Finds a loss through a pointer to one of several blocks, whichever it is.
void Interpreter::applyToEither(const Mapping &Asked) {
  const Value &Start = Asked.Start;
  if (Asked.What == Mapping::Enter)
    Now.Drops = {};
  if (!Start.Identity || Start.MayBeOther || Asked.IsConditional ||
      Asked.What == Mapping::Enter || Asked.What == Mapping::Send)
    return;
  const bool Fetches = Asked.What == Mapping::Fetch || Asked.Step.Fetches;
  std::optional<LostCopy> Lost;
  for (const Target &T : Start.Targets) {
    BlockState Status = Heap.status(Now, T.Block);
    if (Status.IsSummary || !Status.Life.hasResults() ||
        !same(Status.Device, Asked.Device))
      return;
    if (Fetches)
      continue;
    Status.Life.exit(Asked.Step);
    Lost = Status.Life.fetch(0, BlockPart::whole());
    if (!Lost)
      return;
  }
  if (const LostCopy *Earlier = Now.Drops.find(Start.Identity->Id)) {
    LostCopy Shown = *Earlier;
    Shown.Fetched = Asked.Step.Site;
    if (Fetches)
      report(Start, Shown);
  } else if (Lost) {
    Now.Drops.set(Start.Identity->Id, *Lost);
  }
}

void Interpreter::apply(const Mapping &Asked) {
  applyToEither(Asked);
  const Value &Start = Asked.Start;
  const Term *Device = Asked.Device ? Asked.Device->Plain : nullptr;
  const bool IsUpdate = Asked.isUpdate();
  // A loop that names `a[i]` does to each row what it does to one.
  const Term *Counter = asCounter(Start.RowIndex);
  if (Counter && Heap.isSummary(Now, Start.Table))
    Counter = nullptr;
  const bool IsAllRows =
      Asked.IsAllRows && (!Start.Table || !Heap.isSummary(Now, Start.Table));

  for (const Target &T : Start.Targets) {
    BlockState Status = Heap.status(Now, T.Block);
    const bool IsAbsent = Status.Life.isUnmapped();
    if (IsAbsent && Asked.What == Mapping::Enter)
      Status.Guard = Asked.IsConditional ? Asked.Guard : nullptr;
    else if (Status.Guard != Asked.Guard && !IsUpdate && !IsAbsent)
      Status.dropGuard();
    const bool MayDoNothing =
        Asked.IsConditional && (!Asked.Guard || Asked.Guard != Status.Guard);
    const bool Sweeps =
        Counter && (IsAbsent || Status.Rows || Status.IsSummary);
    const bool ByRow = Sweeps || IsAllRows;
    const Term *Rows = IsAllRows ? Pool.make(TermKind::Row) : nullptr;
    if (Sweeps)
      Rows = Pool.make(TermKind::Counter, nullptr, Start.Table,
                       Counter->Left->Plain, Counter->Right->Plain);
    MapStep Step = Asked.Step;
    if (ByRow)
      Step.Part = BlockPart::whole();
    const bool Differs =
        Status.Device && (Status.Device != Device || Status.Rows != Rows);
    const bool IsSure =
        Start.only() && !MayDoNothing && (ByRow || !Status.IsSummary) &&
        (!IsAbsent || Asked.What == Mapping::Enter || Status.Device == Device);

    if (IsUpdate && !IsAbsent) {
      Status.Life.discardResults();
    } else if (!Device || Device->HasCounter || T.IsCopy ||
               (IsConcurrent && !ByRow && !Step.IsStructured) ||
               (Differs && !IsAbsent)) {
      Status.IsUntracked = true;
      Heap.setStatus(Now, T.Block, Status);
      continue;
    }
    if (Asked.What == Mapping::Enter || Asked.What == Mapping::Send)
      Heap.use(Now, T.Block);
    const bool Fetches = Asked.What == Mapping::Fetch || Step.Fetches;
    Status.IsStale &= !Fetches || MayDoNothing;
    MapLifetime After = Status.Life;
    const std::optional<LostCopy> Lost = perform(Asked.What, Step, After);
    if (IsSure) {
      Status.Life = After;
    } else {
      Status.Life.join(After);
      if (!Start.Identity || Step.Fetches || IsUpdate)
        Status.Life.discardResults();
    }
    if (Asked.What == Mapping::Enter) {
      Status.Device = Device;
      Status.Rows = Rows;
      if (IsAbsent) {
        Status.IsPartlyMapped =
            !isZero(T.Offset) || !areEqual(Start.Number, T.Size);
        Status.HasWholeRows = Sweeps && namesWholeRow(Heap, Now, Start);
      }
      Status.HasRows |= Asked.HasRows;
      Status.MayBeAttached |= Asked.HasRows;
    } else if (Status.HasRows && Status.Life.isUnmapped()) {
      Status.HasRows = Status.MayBeAttached = false;
    }
    if (Sweeps && !IsUpdate && (!IsAbsent || Asked.What == Mapping::Enter)) {
      Status.Sweep = Counter;
      Heap.Swept[Counter].push_back(T.Block);
    }
    Heap.setStatus(Now, T.Block, Status);
    if (!IsAbsent && After.isUnmapped() && After.hasResults())
      Heap.makeStale(Now, Value::to(T));
    if (Lost && IsSure)
      report(Start, *Lost);
  }
}

/// Applies the items of one directive; those that name one block, as one.
void Interpreter::applyAll(ArrayRef<Mapping> All) {
  SmallVector<Mapping, 4> Merged;
  llvm::SmallDenseMap<BlockId, size_t, 8> Position;
  for (Mapping Next : All) {
    const Target *Only = Next.Start.only();
    Next.Step.Part = Only ? partOf(*Only, Next.Start.Number) : BlockPart();
    Log.map(Next, Only && Position.contains(Only->Block));
    if (Only && !Next.isUpdate()) {
      const auto [Slot, IsNew] =
          Position.try_emplace(Only->Block, Merged.size());
      if (!IsNew) {
        Mapping &First = Merged[Slot->second];
        First.Step.merge(Next.Step);
        ++First.Step.MostReferences;
        First.HasRows |= Next.HasRows;
        if (First.Start.RowIndex != Next.Start.RowIndex)
          First.Start.RowIndex = nullptr;
        continue;
      }
    }
    Merged.push_back(std::move(Next));
  }
  for (const Mapping &Next : Merged)
    apply(Next);
}

bool Interpreter::testPresence(const Value &Pointer, const Term *Device) {
  // A program that asks for dropped results knows that they may be gone.
  if (llvm::any_of(Pointer.Targets, [&](const Target &T) {
        const MapLifetime Life = Heap.status(Now, T.Block).Life;
        return Life.isUnmapped() && Life.hasResults();
      }))
    Log.lose(Pointer);
  if (!Pointer.Targets.empty() && !Pointer.MayBeOther &&
      !(Now.Traits & SharesMemory) && sideOf(Device) != Space::Host &&
      Heap.describe(Now, Pointer).Copy == Presence::Unmapped)
    return false;
  // The answer isn't known, but the program may skip its fetch because of it.
  change(Pointer, [](BlockState &Status) {
    if (Status.Life.isUnmapped())
      Status.Life.discardResults();
  });
  if (Pointer.Identity)
    Now.Drops.erase(Pointer.Identity->Id);
  return true;
}

Value Interpreter::deviceCopy(Value Pointer, bool IsSure) {
  for (Target &T : Pointer.Targets) {
    const Space Where = Heap.block(T.Block).Where;
    if (Where == Space::Device || Where == Space::Managed || T.IsCopy)
      continue;
    T.IsCopy = true;
    Pointer.MayBeOther |=
        !IsSure || Heap.status(Now, T.Block).Life.isUnmapped();
  }
  return Pointer;
}

void Interpreter::kernelWrites(const Expr &Object, const Value &Place) {
  // A device address in a slot is no result.
  if ((!Place.only() && (!Place.Identity || Place.MayBeOther)) ||
      (Place.IsElement && Object.getType()->isPointerType() &&
       Object.isLValue()))
    return;
  for (const Target &T : Place.Targets)
    if (!Heap.status(Now, T.Block).Life.isMapped())
      return;
  // A scalar is the kernel's own unless it is mapped, and an array if it is
  // private.
  if (const VarDecl *Variable =
          Heap.block(Place.Targets.front().Block).Variable) {
    bool IsShared = !Variable->getType()->isScalarType();
    for (const Clause &List : Now.Kernel->Clauses)
      for (const Item &Named : List.Items)
        if (const Decl *Listed = Named.Base.Source->getReferencedDeclOfCallee();
            Listed &&
            Heap.Link.canonical(*Listed) == Heap.Link.canonical(*Variable)) {
          const bool IsReduced = List.Name == "reduction";
          if (List.Kind == ClauseKind::Private && !IsReduced)
            return;
          IsShared |= List.Kind == ClauseKind::Map || IsReduced;
        }
    if (!IsShared)
      return;
  }
  const SiteId Site = Heap.site({&Object, nullptr, {}, Current->Context});
  change(Place, [&](BlockState &Status) { Status.Life.kernelWrites(Site); });
}

} // namespace rowmap::flow
