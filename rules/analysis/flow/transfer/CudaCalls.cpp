//===- CudaCalls.cpp - What CUDA's routines and kernels do ----------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/analysis/scope/KernelUse.h"
#include "rules/model/CudaCall.h"
#include "rules/model/Types.h"

using namespace clang;

namespace rowmap::flow {

/// Forgets the pointers in what the pointers of the object at \p Place lead to.
static void clobberTables(AbstractHeap &Heap, State &Now, const Value &Place,
                          QualType Type) {
  Type = Heap.AST.getBaseElementType(Type);
  if (isTableType(Type) ||
      (Type->isPointerType() && Type->getPointeeType()->isRecordType()))
    Heap.clobber(Now, Heap.loadPointer(Now, Place));
  else if (const RecordDecl *Record = Type->getAsRecordDecl())
    for (const FieldDecl *Field : Record->fields())
      clobberTables(Heap, Now, Heap.member(Place, *Field), Field->getType());
}

/// The blocks with the elements of \p Table. For a device table that was copied
/// from a host table, those are the host's rows.
static Value hostRows(AbstractHeap &Heap, const State &Now, Value Table,
                      QualType Type) {
  for (unsigned Level = 1; Level < depthOf(Type); ++Level) {
    Table.IsElement = true;
    Table = Heap.loadSlot(Now, Table);
  }
  return Table;
}

/// Whether the members of \p Type have cells of their own.
static bool isPlainStruct(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  return Record && Record->isCompleteDefinition() && !Record->isUnion() &&
         !Record->isInStdNamespace();
}

namespace {
/// A member of any other type than a plain struct, or an array of those.
struct Leaf {
  SmallVector<const FieldDecl *, 2> Members;
  Value Place;
  /// That of the elements, for an array.
  QualType Type;
};
} // namespace

/// The leaves of the struct \p Whole.
static std::vector<Leaf> leavesOf(AbstractHeap &Heap, const Leaf &Whole) {
  if (!isPlainStruct(Whole.Type))
    return {Whole};
  std::vector<Leaf> All;
  for (const FieldDecl *Field : allFields(*Whole.Type->getAsRecordDecl())) {
    Leaf Part{Whole.Members, Heap.member(Whole.Place, *Field),
              Heap.AST.getBaseElementType(Field->getType())};
    Part.Members.push_back(Field);
    Part.Place.IsInElement |= Field->getType()->isArrayType();
    llvm::append_range(All, leavesOf(Heap, Part));
  }
  return All;
}

/// A kernel reaches the struct \p Whole from \p Argument; with \p IsCopy, only
/// a copy of it. Forgets the members that it may change, and no others.
static void passStruct(AbstractHeap &Heap, State &Now, const Expr &Argument,
                       const Leaf &Whole, bool IsCopy, const UseIndex &Index) {
  for (const auto &[Members, Place, Type] : leavesOf(Heap, Whole)) {
    if (Type->isFloatingType() || (IsCopy && isNumberType(Type)))
      continue;
    const KernelUse Use = kernelUse(Argument, Members, Index);
    if (isAddressType(Type)) {
      const Value Held = Heap.loadPointer(Now, Place);
      const QualType Target = Type->getPointeeType();
      if (isTableType(Type) && Use.MayWriteRows)
        Heap.makeStale(Now, hostRows(Heap, Now, Held, Type));
      if (!IsCopy && (Use.MayWriteBlock || Use.MayWriteMember))
        Heap.makeStale(Now, Held);
      if (isPlainStruct(Target) && Use.MayTouchBlock && !Use.MayBeKept &&
          llvm::count(Members, Members.back()) == 1)
        passStruct(Heap, Now, Argument, {Members, Held, Target},
                   /*IsCopy=*/false, Index);
      else if (Use.MayWriteBlock)
        clobberTables(Heap, Now, Place, Type);
    } else {
      clobberTables(Heap, Now, Place, Type);
    }
    if (!IsCopy && (Use.MayWriteMember || Type->isRecordType()))
      Heap.clobber(Now, Place);
  }
}

/// The members of the struct \p To that a copy back from \p From changes. Host
/// addresses stay, as they will when that is fixed; and so do the numbers that
/// went to the device with them, unless something has changed those there.
static SmallVector<std::pair<Leaf, Leaf>, 0> fetchedLeaves(AbstractHeap &Heap,
                                                           const State &Now,
                                                           const Leaf &To,
                                                           const Leaf &From) {
  SmallVector<std::pair<Leaf, Leaf>, 0> Changed;
  bool IsRoundTrip = false;
  const std::vector<Leaf> Near = leavesOf(Heap, To), Far = leavesOf(Heap, From);
  for (const auto &[Own, Other] : llvm::zip_equal(Near, Far)) {
    if (isAddressType(Own.Type)) {
      const Memory Old = Heap.describe(Now, Heap.loadPointer(Now, Own.Place));
      const Memory New = Heap.describe(Now, Heap.loadPointer(Now, Other.Place));
      if (Old.Where == Space::Host && New.Where == Space::Host) {
        IsRoundTrip |= Old.Blocks == New.Blocks;
        continue;
      }
    }
    Changed.emplace_back(Own, Other);
  }
  llvm::erase_if(Changed, [&](const std::pair<Leaf, Leaf> &Next) {
    return IsRoundTrip && isNumberType(Next.second.Type) &&
           llvm::none_of(Next.second.Place.Targets, [&](const Target &T) {
             return Heap.Clobbered.contains(Heap.cell(T));
           });
  });
  return Changed;
}

void Interpreter::callCuda(const CudaCall &Call) {
  const auto Pointer = [&](const Expr *E) { return eval().value(*E); };
  switch (Call.Action) {
  case RoutineKind::Allocate: {
    constexpr Space Spaces[] = {Space::Device, Space::Managed, Space::Pinned};
    const Value Place =
        eval().dereference(Pointer(Call.Target), Heap.AST.VoidPtrTy);
    access(Call.allocated() ? *Call.allocated() : *Call.Target, Place, true);
    if (Call.TargetPitch)
      Heap.clobber(Now, Pointer(Call.TargetPitch));
    Heap.storePointer(
        Now, Place,
        newBlock(*Call.Node, Spaces[int(Call.Memory)],
                 Call.Height ? nullptr : eval().number(*Call.Bytes)),
        Call.Node);
    break;
  }
  case RoutineKind::Free:
    release(Pointer(Call.Target));
    break;
  case RoutineKind::Register:
    change(Pointer(Call.Target),
           [](BlockState &Status) { Status.IsPinned = true; });
    break;
  case RoutineKind::Copy: {
    // A table that is taken for a block is reported, and is then as if fixed.
    const QualType To = Call.Target->getType(), From = Call.Source->getType();
    if (isFlatTwin(To, From, Heap.AST) ||
        (isFlatTwin(From, To, Heap.AST) && !Call.allocated()))
      break;
    if (const QualType Type = pointeeOf(*Call.Source);
        !Type.isNull() && isPlainStruct(Type) && holdsPointers(Type) &&
        Heap.describe(Now, Pointer(Call.Source)).Where == Space::Device &&
        Heap.describe(Now, Pointer(Call.Target)).Where == Space::Host) {
      const auto Whole = [&](const Expr *Side) {
        return Leaf{{}, eval().dereference(Pointer(Side), Type), Type};
      };
      change(Pointer(Call.Target), [](BlockState &Status) {
        Status.Life.discardResults();
        Status.MayBeAttached = true;
      });
      for (const auto &[Own, Other] :
           fetchedLeaves(Heap, Now, Whole(Call.Target), Whole(Call.Source)))
        store(Own.Place, Own.Type, eval().load(Other.Place, Own.Type),
              *Call.Node, /*IsWeak=*/true);
      break;
    }
    copyBytes(*Call.Target, *Call.Source, *Call.Node,
              Call.Height ? nullptr : eval().number(*Call.Bytes));
    break;
  }
  case RoutineKind::Fill:
    if (const QualType Type = pointeeOf(*Call.Target);
        Type.isNull() || !Type->isPointerType())
      overwrite(Pointer(Call.Target));
    break;
  case RoutineKind::CopyToSymbol:
    // Any kernel may now reach a table whose address is sent.
    if (const QualType Type = pointeeOf(*Call.Source);
        !Type.isNull() && (isTableType(Type) || Type->isRecordType()))
      clobberTables(Heap, Now, eval().dereference(Pointer(Call.Source), Type),
                    Type);
    break;
  default: // A launch, or a cuBLAS routine.
    if (!Uses)
      Uses = std::make_unique<UseIndex>(Heap.In);
    for (const CudaArgument &Given : Call.Arguments) {
      const QualType Type = pointeeOf(*Given.Value);
      if (const QualType Own = Type.isNull() ? Given.Value->getType() : Type;
          isPlainStruct(Own) && (Type.isNull() || holdsPointers(Own))) {
        const Value Object =
            Type.isNull() ? eval().place(Given.object())
                          : eval().dereference(Pointer(Given.Value), Type);
        const bool IsCopy = Type.isNull() && !Given.isReference();
        passStruct(Heap, Now, *Given.Value, {{}, Object, Own}, IsCopy, *Uses);
        continue;
      }
      if (const QualType Table = Given.Value->getType();
          isTableType(Table) && kernelUse(*Given.Value, *Uses).MayWriteRows)
        Heap.makeStale(Now, hostRows(Heap, Now, Pointer(Given.Value), Table));
      const bool HoldsPointers =
          !Type.isNull() && (Type->isPointerType() || Type->isRecordType());
      if (HoldsPointers ? Call.Action == RoutineKind::Launch &&
                              kernelUse(*Given.Value, *Uses).MayWriteBlock
                        : !Type.isNull())
        Heap.clobber(Now, Pointer(Given.Value));
    }
    break;
  }
  setUnknownResult(*Call.Node);
}

} // namespace rowmap::flow
