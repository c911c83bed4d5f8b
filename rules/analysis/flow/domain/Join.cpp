//===- Join.cpp - The join of two states ----------------------------------===//

#include "rules/analysis/flow/domain/AbstractHeap.h"

using namespace clang;

namespace rowmap::flow {

BlockState AbstractHeap::joinStatus(BlockState A, BlockState B,
                                    const LoopHead *Head) const {
  A.IsSummary |= B.IsSummary;
  A.IsFreed &= B.IsFreed;
  A.MayBeFreed |= B.MayBeFreed;
  A.HasEscaped |= B.HasEscaped;
  A.IsPinned |= B.IsPinned;
  A.IsInTable |= B.IsInTable;
  A.IsStale |= B.IsStale;
  A.MayBeAttached |= B.MayBeAttached;
  A.IsMappedByMember |= B.IsMappedByMember;
  A.IsUntracked |= B.IsUntracked;
  A.HasFirstRow |= B.HasFirstRow;
  A.HasRows |= B.HasRows;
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
bool AbstractHeap::endsWithRound(BlockId Id, const State &AtEnd,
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

bool AbstractHeap::join(State &Into, const State &Other, const LoopHead *Head) {
  assert((!Head || Head->Name) && "a loop's symbols need its name");
  const State Before = Into;
  // A loop reuses its symbols in each round, so that it reaches a fixed point.
  const auto Merged = [&](int64_t Which) {
    return Head ? Pool.symbol(Head->Name, Which) : Pool.fresh();
  };
  if (Into.Epoch != Other.Epoch)
    Into.Epoch = Merged(0);
  if (!Head)
    Into.Last = Events.join(Into.Last, Other.Last);
  Into.IsPristine &= Other.IsPristine;
  Into.Traits |= Other.Traits;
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
      Result.MayBeUnset |= !Head && Cells[Cell].second &&
                           !Result.Targets.empty() &&
                           (Blocks[blockOf(Cell)].Variable ||
                            (A ? Other : Before).Blocks.find(blockOf(Cell)));
      Result.Filled = Head && Head->Counter && !A ? Pool.number(0) : nullptr;
      return Result;
    }
    const Value Left = A ? *A : initial(Before, Cell, false);
    const Value Right = B ? *B : initial(Other, Cell, false);
    Value Result = saturate(flow::join(Pool, Left, Right), Dropped);
    if (Head && Head->Counter)
      Result.Filled = A ? Left.Filled : Pool.number(0);
    if (!Result.Number && (Left.Number || Right.Number))
      Result.Number =
          Pool.named(nameOf({blockOf(Cell), Cells[Cell].second}), Merged(Cell));
    if (!Result.Identity && Result.Targets.size() > 1 && !Result.StoredBy) {
      Result.Identity = Merged(Cell);
      if (Head)
        Carried[Head->Name].insert(Cell);
    }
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
  Changed |= Into.PathConditions.merge(Other.PathConditions, IfEqual);
  Changed |= Into.Drops.merge(Other.Drops, IfEqual);
  escape(Into, Dropped);
  return Changed;
}

} // namespace rowmap::flow
