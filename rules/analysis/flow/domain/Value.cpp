//===- Value.cpp - What an expression or a cell may hold ------------------===//

#include "rules/analysis/flow/domain/Value.h"

namespace rowmap::flow {

/// How many blocks one pointer may lead to. It keeps loops finite.
constexpr size_t MaxTargets = 16;

static const Term *common(const Term *A, const Term *B) {
  return same(A, B) ? A : nullptr;
}

Value join(Terms &Pool, const Value &A, const Value &B) {
  if (A.isNull() != B.isNull()) {
    Value Result = A.isNull() ? B : A;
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
  Result.MayBeUnset |= B.MayBeUnset;
  Result.SharesBlock |= B.SharesBlock;
  Result.HasStrayRow |= B.HasStrayRow;
  // The result counts as a table's row, which is null only if HasNullRow.
  Result.HasNullRow |=
      B.HasNullRow || (!A.Table != !B.Table && (A.Table ? B : A).MayBeNull);
  Result.IsElement |= B.IsElement;
  Result.IsInElement |= B.IsInElement;
  Result.Subscript = common(A.Subscript, B.Subscript);
  Result.Instance = common(A.Instance, B.Instance);
  Result.Filled = common(A.Filled, B.Filled);
  Result.RowIndex =
      A.Table == B.Table ? common(A.RowIndex, B.RowIndex) : nullptr;
  Result.Column = A.Table == B.Table ? common(A.Column, B.Column) : nullptr;
  Result.Identity = common(A.Identity, B.Identity);
  Result.Depth = std::min(A.Depth, B.Depth);
  Result.Table = A.Table ? A.Table : B.Table;
  Result.Root = A.Root ? A.Root : B.Root;
  Result.StoredBy = A.StoredBy ? A.StoredBy : B.StoredBy;

  // In `a[0] = slab; for (i = 1; ...) a[i] = slab + i * m;` the first row has
  // neither the stride nor the offset of the others, but it fits both.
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
    if (Known->Via != Next.Via)
      Known->Via = nullptr;
  }
  return Result;
}

Value saturate(Value Pointer, Value &Dropped) {
  if (!Pointer.IsSaturated && Pointer.Targets.size() <= MaxTargets)
    return Pointer;
  llvm::append_range(Dropped.Targets, Pointer.Targets);
  return {.MayBeOther = true, .IsSaturated = true};
}

} // namespace rowmap::flow
