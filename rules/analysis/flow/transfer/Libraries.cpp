//===- Libraries.cpp - What the routines of C and the runtimes do ---------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/model/CudaCall.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap::flow {

/// The key of the symbols that `strlen` gives.
static const char StringLength = 0;

/// Whether \p Bytes is that of one string with its terminator.
static bool fitsString(const Term *Bytes) {
  if (!Bytes)
    return false;
  const Term *Sum = Bytes->Plain;
  if (Sum->isOperator(BO_Mul))
    Sum = constant(Sum->Left) == 1    ? Sum->Right
          : constant(Sum->Right) == 1 ? Sum->Left
                                      : Sum;
  return Sum->isOperator(BO_Add) &&
         ((Sum->Left->Key == &StringLength && constant(Sum->Right) == 1) ||
          (Sum->Right->Key == &StringLength && constant(Sum->Left) == 1));
}

Value Interpreter::newBlock(const Expr &Call, Space Where, const Term *Bytes,
                            bool HasValues) {
  const BlockId Id =
      Heap.heap(Call, Current->Context, Now.Kernel ? Space::Unknown : Where);
  BlockState Status;
  if (const BlockState *Earlier = Now.Blocks.find(Id);
      Earlier && !Earlier->IsFreed) {
    Status = Heap.status(Now, Id);
    Status.IsSummary = true;
    Status.IsInTable = false;
    Status.Life.join({});
    Status.Life.discardResults();
  } else {
    Heap.reset(Now, Id);
  }
  Heap.setStatus(Now, Id, Status);
  Current->Made.insert(Id);
  Log.allocate(Id, HasValues);
  if (fitsString(Bytes))
    Heap.FitString.insert(Id);
  return Heap.address(Id, Bytes);
}

void Interpreter::release(const Value &Pointer) {
  change(Pointer, [&](BlockState &Status) {
    Status.MayBeFreed = Status.IsFreed = Pointer.only() && !Status.IsSummary;
    Status.Life.discardResults();
  });
}

void Interpreter::overwrite(const Value &Pointer) {
  change(Pointer, [](BlockState &Status) { Status.Life.discardResults(); });
  Heap.clobber(Now, Pointer);
}

QualType pointeeOf(const Expr &Pointer) {
  const QualType Type = elementOf(Pointer.IgnoreParenCasts()->getType());
  return Type.isNull()
             ? Type
             : Type->getBaseElementTypeUnsafe()->getCanonicalTypeInternal();
}

void Interpreter::copyBytes(const Expr &To, const Expr &From, const Stmt &By,
                            const Term *Bytes) {
  Value Target = eval().value(To), Source = eval().value(From);
  change(Source, [](BlockState &Status) { Status.Life.discardResults(); });
  change(Target, [](BlockState &Status) {
    Status.Life.discardResults();
    Status.MayBeAttached = true;
  });
  const QualType Type = pointeeOf(From);
  if (Type.isNull() || (!Type->isPointerType() && !Type->isRecordType())) {
    // Untyped bytes may be pointers too.
    if (!Type.isNull() && (Type->isVoidType() || Type->isCharType()))
      for (const flow::Target &T : Source.Targets)
        if (const Value *Held = Heap.lookup(Now, Heap.cell(T)))
          Heap.escape(Now, Value(*Held));
    return Heap.clobber(Now, Target);
  }
  Source = eval().dereference(std::move(Source), Type);
  Target = eval().dereference(std::move(Target), Type);
  if (Type->isRecordType())
    return store(Target, Type, Source, By, true);

  Value Slot = Source.IsElement ? Heap.loadSlot(Now, Source)
                                : Heap.loadPointer(Now, Source);
  // A table that gets its own rows back, or none, keeps what is known of it. So
  // does one that gets host rows from the device, as it will when that is
  // fixed.
  if (isZero(Source.Subscript) && Target.only() &&
      isZero(Target.only()->Offset) &&
      Heap.lookup(Now, Heap.cell(*Target.only()))) {
    Target.IsElement = true;
    const Value Old = Heap.loadSlot(Now, Target);
    if (!Slot.MayBeOther &&
        (Slot.Targets.empty() ||
         (Slot.Targets == Old.Targets && Slot.SharesBlock <= Old.SharesBlock &&
          Slot.HasNullRow <= Old.HasNullRow) ||
         (Heap.describe(Now, Source).Where == Space::Device &&
          Heap.describe(Now, Slot).Where == Space::Host &&
          Heap.describe(Now, Old).Where == Space::Host)))
      return;
  }
  const bool IsWhole = Source.IsElement && isZero(Source.Subscript) &&
                       isZero(Target.Subscript) && Target.only() &&
                       (!Heap.lookup(Now, Heap.cell(*Target.only())) ||
                        (Bytes && same(Bytes, Target.only()->Size) &&
                         !Heap.isSummary(Now, Target.only()->Block)));
  if (Source.IsElement)
    Target.IsElement = true;
  if (IsWhole && !Heap.isExposed(Now, Target.only()->Block) &&
      !Target.only()->IsCopy) {
    Slot.StoredBy = &By;
    Heap.Pointed.push_back(Heap.cell(*Target.only()));
    Now.Private.set(Heap.Pointed.back(), std::move(Slot));
  } else {
    Heap.storePointer(Now, Target, std::move(Slot), &By, Source.IsElement);
  }
}

void Interpreter::reallocate(const CallExpr &Call) {
  const QualType Type = pointeeOf(*Call.getArg(0));
  Value Old = eval().value(*Call.getArg(0));
  Old.IsElement = true;
  // The block may stay where it is, and so keep its device copy.
  const bool IsPlain = !Type.isNull() && Type->isScalarType() &&
                       !Old.MayBeOther &&
                       llvm::all_of(Old.Targets, [&](const Target &T) {
                         return Heap.status(Now, T.Block).Life.isUnmapped();
                       });
  const Value Rows = Old.Targets.empty() ? Value() : Heap.loadSlot(Now, Old);
  IsPlain ? release(Old) : Heap.escape(Now, Old);
  const Value Moved =
      newBlock(Call, Space::Host, eval().number(*Call.getArg(1)));
  if (!IsPlain)
    Heap.escape(Now, Moved);
  else if (Type->isPointerType())
    Heap.storePointer(Now, eval().advance(Moved, nullptr, Type), Rows, &Call,
                      true);
  else
    Heap.clobber(Now, Moved);
  setResult(Call, Moved);
}

void Interpreter::associate(const CallExpr &Call, bool Begins) {
  const Value Host = eval().value(*Call.getArg(0));
  Log.lose(Host);
  const SiteId Site = Heap.site({&Call, nullptr, {}, Current->Context});
  Heap.clobber(Now, Host);
  change(Host, [&](BlockState &Status) {
    const bool IsSure = Begins && Host.only() && !Status.IsSummary;
    Status.Life =
        IsSure ? MapLifetime::permanent(Site) : MapLifetime::unknown();
    Status.Device = Status.Rows = nullptr;
    Status.MayBeAttached = true;
    Status.IsUntracked |= !IsSure;
  });
}

void Interpreter::setDefaultDevice(const Term *Device) {
  Heap.storeNumber(Now, Heap.address(Heap.temporary(defaultDeviceKey())),
                   Device, nullptr);
}

/// Whether \p Given is the runtime's constant \p Name.
static bool names(const Expr &Given, StringRef Name) {
  const auto *Ref = dyn_cast<DeclRefExpr>(Given.IgnoreParenCasts());
  return Ref && Ref->getDecl()->getNameAsString() == Name;
}

bool Interpreter::callC(const CallExpr &Call, StringRef Name) {
  const unsigned Count = Call.getNumArgs();
  const auto Is = [&](std::initializer_list<StringRef> Names, unsigned Least) {
    return Count >= Least && llvm::is_contained(Names, Name);
  };
  const auto Number = [&](unsigned I) {
    return eval().number(*Call.getArg(I));
  };
  const auto Given = [&](unsigned I) { return argument(*Call.getArg(I)); };

  if (Is({"strcpy", "strncpy", "memcpy", "sprintf", "snprintf"}, 2))
    for (const Target &T : Given(0).Targets)
      if (Heap.FitString.contains(T.Block))
        Heap.HoldString.insert(T.Block);
  if (Is({"malloc", "valloc", "alloca", "_mm_malloc"}, 1) ||
      (Is({"omp_alloc"}, 2) &&
       names(*Call.getArg(1), "omp_default_mem_alloc"))) {
    setResult(Call, newBlock(Call, Space::Host, Number(0), false));
  } else if (Is({"aligned_alloc", "memalign"}, 2)) {
    setResult(Call, newBlock(Call, Space::Host, Number(1), false));
  } else if (Is({"strdup", "strndup"}, 1)) {
    const Value Copy = newBlock(Call, Space::Host, nullptr);
    Heap.HoldString.insert(Copy.only()->Block);
    setResult(Call, Copy);
  } else if (Is({"strlen"}, 1)) {
    setResult(Call, Value::of(Pool.symbol(&StringLength, Pool.fresh()->Datum)));
  } else if (Is({"calloc"}, 2)) {
    setResult(Call, newBlock(Call, Space::Host,
                             Pool.binary(BO_Mul, Number(0), Number(1))));
  } else if (Is({"posix_memalign"}, 3)) {
    Heap.storePointer(Now, eval().dereference(Given(0), Heap.AST.VoidPtrTy),
                      newBlock(Call, Space::Host, Number(2), false), &Call);
    setUnknownResult(Call);
  } else if (Is({"realloc"}, 2)) {
    reallocate(Call);
  } else if (Is({"free", "_mm_free"}, 1)) {
    release(Given(0));
  } else if (Is({"memcpy", "memmove"}, 3)) {
    copyBytes(*Call.getArg(0), *Call.getArg(1), Call);
    setResult(Call, Given(0));
  } else if (Is({"memset"}, 3)) {
    const QualType Type = pointeeOf(*Call.getArg(0));
    if (const Value Filled = Given(0);
        Filled.only() && !Filled.only()->Path && isZero(Number(1)))
      Heap.Zeroed.insert(Filled.only()->Block);
    if (Type.isNull() || !Type->isPointerType())
      overwrite(Given(0));
    else
      Heap.storePointer(Now, eval().advance(Given(0), nullptr, Type), {},
                        &Call);
    setResult(Call, Given(0));
  } else if (Count == 1 && Is({"move", "forward", "addressof"}, 1)) {
    setResult(Call, Given(0));
  } else if (Is({"expect"}, 2)) {
    setResult(Call, Value::of(Number(0)));
  } else if (Is({"swap"}, 2) && Call.getArg(0)->isGLValue() &&
             Call.getArg(0)->getType()->isScalarType()) {
    for (const Expr *Side : Call.arguments())
      access(*Side, eval().place(*Side), true);
    const Value First = eval().value(*Call.getArg(0));
    assign(*Call.getArg(0), eval().value(*Call.getArg(1)), Call);
    assign(*Call.getArg(1), First, Call);
  } else {
    return false;
  }
  return true;
}

/// The device that OpenACC uses once it is told to use one of type \p Type.
static const Term *chosenDevice(Terms &Pool, const Expr &Type) {
  return names(Type, "acc_device_host")
             ? Pool.make(TermKind::HostNumber)
             : Pool.make(TermKind::DeviceNumber, Pool.fresh());
}

/// Runs a routine of OpenACC's that acts as a data directive does.
void Interpreter::mapByCall(const CallExpr &Call, RoutineKind Kind) {
  Mapping Asked{Kind == RoutineKind::Enter          ? Mapping::Enter
                : Kind == RoutineKind::UpdateDevice ? Mapping::Send
                : Kind == RoutineKind::UpdateHost   ? Mapping::Fetch
                                                    : Mapping::Exit,
                eval().value(*Call.getArg(0))};
  Asked.Start.Number = eval().number(*Call.getArg(1));
  Asked.Step.Site = Heap.site({&Call, nullptr, {}, Current->Context});
  Asked.Step.Fetches = Kind == RoutineKind::CopyOut;
  Asked.Step.Deletes = libraryName(Call).contains("_finalize");
  Asked.Device = eval().defaultDevice();
  Asked.Sends = libraryName(Call).contains("copyin");
  applyAll(Asked);
}

/// Runs a routine of OpenMP's or OpenACC's. Returns false if its effect is not
/// known.
bool Interpreter::callRuntime(const CallExpr &Call, const Routine &Row) {
  const bool IsOpenMP = Row.Of == Runtime::OpenMP;
  const auto Given = [&](char Letter) -> const Expr & {
    return *Call.getArg(*Row.position(Letter));
  };
  const auto Pointer = [&] { return eval().value(Given('T')); };
  const auto Device = [&] {
    return IsOpenMP ? eval().number(Given('D')) : eval().defaultDevice();
  };
  const auto Yield = [&](Value Result) {
    setResult(Call, std::move(Result));
    return true;
  };

  switch (Call.getNumArgs() < Row.Parameters.size() ? RoutineKind::Other
                                                    : Row.Kind) {
  case RoutineKind::Allocate: {
    const Space Side = sideOf(Device());
    return Yield(newBlock(
        Call, IsOpenMP && Side != Space::Device ? Space::Unknown : Side,
        eval().number(Given('B'))));
  }
  case RoutineKind::Free:
    release(Pointer());
    break;
  case RoutineKind::Copy:
    copyBytes(Given('T'), Given('S'), Call);
    break;
  case RoutineKind::Enter:
  case RoutineKind::CopyOut:
  case RoutineKind::Delete:
  case RoutineKind::UpdateDevice:
  case RoutineKind::UpdateHost:
    mapByCall(Call, Row.Kind);
    return Yield(deviceCopy(Pointer(), true));
  case RoutineKind::Attach:
    change(Pointer(), [](BlockState &Status) { Status.MayBeAttached = true; });
    break;
  case RoutineKind::Associate:
  case RoutineKind::Disassociate:
    associate(Call, Row.Kind == RoutineKind::Associate);
    break;
  case RoutineKind::DevicePointer:
    Log.lose(Pointer());
    if (!testPresence(Pointer(), Device()))
      return Yield(Value());
    return Yield(
        deviceCopy(Pointer(), !IsOpenMP || sideOf(Device()) == Space::Device));
  case RoutineKind::HostPointer:
    Heap.escape(Now, Pointer());
    break;
  case RoutineKind::IsPresent:
    if (!testPresence(Pointer(), Device()))
      return Yield(Value::of(Pool.number(0)));
    break;
  case RoutineKind::IsAccessible:
    // The program may go on to use it in a kernel without a map.
    change(Pointer(), [](BlockState &Status) { Status.IsUntracked = true; });
    break;
  case RoutineKind::SetDevice:
    setDefaultDevice(IsOpenMP ? Device() : chosenDevice(Pool, Given('D')));
    break;
  case RoutineKind::Shutdown:
    setDefaultDevice(nullptr);
    break;
  default:
    if (IsOpenMP && llvm::any_of(Call.arguments(), [](const Expr *Argument) {
          return Argument->getType()->isPointerType();
        }))
      return false;
  }
  setUnknownResult(Call);
  return true;
}

bool Interpreter::callLibrary(const CallExpr &Call) {
  if (const std::optional<CudaCall> Cuda = readCudaCall(Call)) {
    callCuda(*Cuda);
    return true;
  }
  const StringRef Name = libraryName(Call);
  if (Name.empty())
    return false;
  if (callC(Call, Name))
    return true;
  const FunctionDecl &Callee = *Call.getDirectCallee();
  const bool IsSystem = Heap.In.sources().isInSystemHeader(
      Callee.getCanonicalDecl()->getLocation());
  const Routine *Row = findRoutine(Name);
  const auto BelongsTo = [&](Runtime Of) {
    return Row && Row->Of == Of && Row->Kind != RoutineKind::Opaque;
  };
  if (BelongsTo(Runtime::OpenMP) ||
      (BelongsTo(Runtime::OpenACC) && (IsSystem || Callee.isExternC())))
    return callRuntime(Call, *Row);

  // These use a buffer for the length of the call, and never map it.
  const bool IsCuda = BelongsTo(Runtime::Cuda) && IsSystem;
  if (!Callee.getBuiltinID() && !IsCuda && !Callee.isInStdNamespace() &&
      !Name.ends_with("printf") && !Name.ends_with("scanf") &&
      !(IsSystem && Name.starts_with("MPI_")))
    return false;
  if (!IsCuda && llvm::any_of(Call.arguments(), [&](const Expr *Given) {
        const QualType Type = Given->getType();
        return !Type->isScalarType() || Type->isFunctionPointerType() ||
               (Callee.isInStdNamespace() &&
                ((Given->isGLValue() &&
                  !(Type->isArithmeticType() && Type.isConstQualified())) ||
                 isTableType(Type)));
      }))
    return false;
  for (const Expr *Given : Call.arguments())
    if (Given->getType()->isPointerType() && !Name.ends_with("printf") &&
        !Given->getType()->getPointeeType().isConstQualified())
      overwrite(eval().value(*Given));
  setUnknownResult(Call);
  return true;
}

} // namespace rowmap::flow
