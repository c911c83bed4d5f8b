//===- CudaCalls.cpp - What CUDA's routines and kernels do ----------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/analysis/scope/KernelUse.h"
#include "rules/model/CudaCall.h"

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

/// A kernel gets \p Field of \p Object, the struct that \p Argument names.
void Interpreter::passField(const Expr &Argument, const Value &Object,
                            const FieldDecl &Field) {
  const QualType Type = Field.getType();
  const Value Place = Heap.member(Object, Field);
  if (!Type->isPointerType())
    return clobberTables(Heap, Now, Place, Type);
  const KernelUse Use = kernelUse(Argument, Field, *Uses);
  if (isTableType(Type) && Use.MayWriteRows)
    Heap.makeStale(Now,
                   hostRows(Heap, Now, Heap.loadPointer(Now, Place), Type));
  if (Use.MayWriteBlock)
    clobberTables(Heap, Now, Place, Type);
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
      if (const RecordDecl *Record = Given.record()) {
        const Value Object =
            Type.isNull() ? eval().place(Given.object())
                          : eval().dereference(Pointer(Given.Value), Type);
        for (const FieldDecl *Field : Record->fields())
          passField(*Given.Value, Object, *Field);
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
