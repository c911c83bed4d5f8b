//===- Merge.cpp - What holds on either of two paths ----------------------===//

#include "rules/analysis/flow/domain/World.h"

using namespace clang;

namespace rowmap::flow {

/// How many blocks one pointer may lead to. It keeps loops finite.
constexpr size_t MaxTargets = 16;

static const Term *common(const Term *A, const Term *B) {
  return same(A, B) ? A : nullptr;
}

Value World::either(const Value &A, const Value &B, Value *Dropped) {
  const auto IsNull = [](const Value &V) {
    return V.Targets.empty() && !V.MayBeOther;
  };
  if (IsNull(A) != IsNull(B)) {
    Value Result = IsNull(A) ? B : A;
    Result.Number = Result.Filled = Result.Identity = nullptr;
    Result.MayBeNull = true;
    Result.HasNullRow |= Result.Table != 0;
    return Result;
  }
  Value Result = A;
  Result.Number = common(A.Number, B.Number);
  Result.MayBeOther |= B.MayBeOther;
  Result.IsSaturated |= B.IsSaturated;
  Result.MayBeNull |= B.MayBeNull;
  Result.SharesBlock |= B.SharesBlock;
  Result.HasStrayRow |= B.HasStrayRow;
  Result.HasNullRow |= B.HasNullRow || (A.Table && !B.Table && B.MayBeNull);
  Result.IsElement |= B.IsElement;
  Result.IsInElement |= B.IsInElement;
  Result.Subscript = common(A.Subscript, B.Subscript);
  Result.Filled = common(A.Filled, B.Filled);
  Result.RowIndex =
      A.Table == B.Table ? common(A.RowIndex, B.RowIndex) : nullptr;
  Result.Column = A.Table == B.Table ? common(A.Column, B.Column) : nullptr;
  Result.Identity = common(A.Identity, B.Identity);
  Result.Depth = std::min(A.Depth, B.Depth);

  // The first row of a slab is often set apart from the others.
  const auto Starts = [](const Value &First, const Value &Rest) {
    return !First.Stride && First.only() && Rest.only() &&
           First.only()->Block == Rest.only()->Block && First.only()->Offset &&
           !First.only()->Offset->HasRow;
  };
  if (Starts(A, B))
    Result.Stride = B.Stride;
  else if (!Starts(B, A))
    Result.Stride = common(A.Stride, B.Stride);

  for (const Target &Next : B.Targets) {
    auto *Known = llvm::find_if(Result.Targets, [&](const Target &T) {
      return T.Block == Next.Block && T.Path == Next.Path &&
             T.IsCopy == Next.IsCopy;
    });
    if (Known == Result.Targets.end()) {
      Result.Targets.push_back(Next);
      continue;
    }
    const auto IsFirst = [&](const Value &Table, const Term *Offset,
                             const Term *Others) {
      return constant(Table.Filled) == 1 && Others && Others->HasRow &&
             areEqual(Offset, Pool.extreme(Others, false));
    };
    if (IsFirst(A, Known->Offset, Next.Offset))
      Known->Offset = Next.Offset;
    else if (!IsFirst(B, Next.Offset, Known->Offset))
      Known->Offset = common(Known->Offset, Next.Offset);
    Known->Size = common(Known->Size, Next.Size);
  }
  if (Dropped && (Result.IsSaturated || Result.Targets.size() > MaxTargets)) {
    llvm::append_range(Dropped->Targets, Result.Targets);
    Result = Value::unknown();
    Result.IsSaturated = true;
  }
  return Result;
}

BlockState World::joinStatus(BlockState A, BlockState B,
                             const LoopHead *Head) const {
  A.IsMany |= B.IsMany;
  A.IsFreed &= B.IsFreed;
  A.HasEscaped |= B.HasEscaped;
  A.IsPinned |= B.IsPinned;
  A.IsInTable |= B.IsInTable;
  A.IsStale |= B.IsStale;
  A.MayBeAttached |= B.MayBeAttached;
  A.IsUntracked |= B.IsUntracked;
  A.HasFirstRow |= B.HasFirstRow;
  A.HasWholeRows = (A.HasWholeRows || !A.IsPartlyMapped) &&
                   (B.HasWholeRows || !B.IsPartlyMapped) &&
                   (A.HasWholeRows || B.HasWholeRows);
  A.IsPartlyMapped |= B.IsPartlyMapped;
  if (Head && Head->Counter && B.Sweep == Head->Counter) {
    // The next round takes another row, which is as it was before the loop.
    A.Sweep = B.Sweep;
    return A;
  }
  if (A.Guard != B.Guard) {
    A.dropGuard();
    B.dropGuard();
  }
  if (A.Life.isUnmapped() && !B.Life.isUnmapped()) {
    A.Device = B.Device;
    A.Rows = B.Rows;
  }
  if (!B.Life.isUnmapped() && (A.Device != B.Device || A.Rows != B.Rows)) {
    A.IsUntracked |= A.Device && B.Device;
    A.Life = MapLifetime::unknown();
    A.Device = A.Rows = nullptr;
  } else if (Head) {
    A.Life.widen(B.Life);
  } else {
    A.Life.join(B.Life);
  }
  if (!A.Sweep)
    A.Sweep = B.Sweep;
  return A;
}

/// Whether the next round of a loop can't see a block. Leaving those out lets
/// most loops settle in one round.
bool World::endsWithRound(BlockId Id, const State &AtEnd,
                          const LoopHead &Head) const {
  const Block &Which = Blocks[Id];
  if (Which.Kind == BlockKind::Heap)
    return status(AtEnd, Id).IsFreed;
  const VarDecl *Local = Which.Variable;
  if (Which.Kind == BlockKind::Temporary)
    return Head.Function;
  return Local && Head.Function && Local->hasLocalStorage() &&
         Head.Function->Encloses(Local->getDeclContext()) &&
         Local->getLocation().isFileID() && Head.Begin.isFileID() &&
         Head.Begin < Local->getLocation() &&
         In.sources().isWrittenInSameFile(Head.Begin, Local->getLocation());
}

bool World::join(State &Into, const State &Other, const LoopHead *Head) {
  const State Before = Into;
  const auto Merged = [&](int64_t Which) {
    return Head ? Pool.symbol(Head->Name, Which) : Pool.fresh();
  };
  if (Into.Epoch != Other.Epoch)
    Into.Epoch = Merged(0);
  Into.IsPristine &= Other.IsPristine;
  bool Changed = Into.Epoch != Before.Epoch;

  Value Dropped;
  Changed |= Into.Blocks.merge(
      Other.Blocks, [&](BlockId Id, const BlockState *A, const BlockState *B) {
        ++Work;
        if (Head && !A && endsWithRound(Id, Other, *Head))
          return std::optional<BlockState>();
        BlockState Result;
        if (Blocks[Id].Kind == BlockKind::Heap && (!A || !B)) {
          Result = status(A ? Before : Other, Id);
        } else {
          const BlockState Left = status(Before, Id), Right = status(Other, Id);
          if (Left.HasEscaped != Right.HasEscaped)
            Dropped.Targets.push_back({Id});
          Result = joinStatus(Left, Right, Head);
        }
        Result.Stamp =
            Blocks[Id].IsExposed || Result.HasEscaped ? Into.Epoch : nullptr;
        return std::optional(Result);
      });

  const auto JoinCell = [&](CellId Cell, const Value *A, const Value *B,
                            bool IsExposed) -> std::optional<Value> {
    ++Work;
    if (Head && !A && endsWithRound(blockOf(Cell), Other, *Head))
      return std::nullopt;
    if (!IsExposed && (!A || !B)) {
      Value Result = A ? *A : *B;
      // A number that is first set in a loop has no value at its head.
      if (Head && !A && Result.Number)
        return std::nullopt;
      Result.Filled = Head && Head->Counter && !A ? Pool.number(0) : nullptr;
      return Result;
    }
    const Value Left = A ? *A : initial(Before, Cell, false);
    const Value Right = B ? *B : initial(Other, Cell, false);
    Value Result = either(Left, Right, &Dropped);
    if (Head && Head->Counter)
      Result.Filled = A ? Left.Filled : Pool.number(0);
    if (!Result.Number && (Left.Number || Right.Number))
      Result.Number =
          Pool.named(nameOf({blockOf(Cell), Cells[Cell].second}), Merged(Cell));
    if (!Result.Identity && Result.Targets.size() > 1 && !Result.StoredBy)
      Result.Identity = Merged(Cell);
    return Result;
  };
  Changed |= Into.Private.merge(
      Other.Private, [&](CellId Cell, const Value *A, const Value *B) {
        // A cell that has escaped on one path is merged with the exposed ones.
        if (isExposed(Into, blockOf(Cell))) {
          llvm::append_range(Dropped.Targets, (A ? A : B)->Targets);
          return std::optional<Value>();
        }
        return JoinCell(Cell, A, B, false);
      });
  Changed |= Into.Exposed.merge(
      Other.Exposed, [&](CellId Cell, const Value *A, const Value *B) {
        return JoinCell(Cell, A, B, true);
      });
  const auto IfEqual = [](unsigned, const auto *A, const auto *B) {
    return A && B && *A == *B ? std::optional(*A) : std::nullopt;
  };
  Changed |= Into.Facts.merge(Other.Facts, IfEqual);
  Changed |= Into.Drops.merge(Other.Drops, IfEqual);
  escape(Into, Dropped);
  return Changed;
}

} // namespace rowmap::flow
