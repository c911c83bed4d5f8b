//===- Evaluator.cpp - The values of expressions in a state ---------------===//

#include "rules/analysis/flow/transfer/Evaluator.h"
#include "rules/analysis/flow/transfer/Graph.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace rowmap::flow {

/// Deeper expressions are unknown.
constexpr unsigned MaxNesting = 48;

const void *defaultDeviceKey() {
  static const char Key = 0;
  return &Key;
}

Space sideOf(const Term *Device) {
  if (!Device)
    return Space::Unknown;
  if (Device->Plain->Kind == TermKind::HostNumber || constant(Device) == -1)
    return Space::Host;
  // The host's number is that of the devices.
  if (const Term *Counter = asCounter(Device))
    return Counter->Right->Plain->Kind == TermKind::HostNumber ? Space::Device
                                                               : Space::Unknown;
  return Device->Plain->Kind == TermKind::DeviceNumber || constant(Device) >= 0
             ? Space::Device
             : Space::Unknown;
}

static bool isHostNumber(const Term *T) {
  return T && T->Plain->Kind == TermKind::HostNumber;
}

/// Decides a comparison that asks whether there is a device; otherwise null.
/// There is one, so the host's number is above 0 and the default device's.
static const Term *compareDevices(Terms &Pool, BinaryOperatorKind Op,
                                  const Term *A, const Term *B) {
  if (isHostNumber(B)) {
    std::swap(A, B);
    Op = BinaryOperator::reverseComparisonOp(Op);
  }
  if (!isHostNumber(A) || !B)
    return nullptr;
  const bool IsAbove = isZero(B) || B->Plain->Kind == TermKind::DeviceNumber ||
                       (constant(B) == 1 && (Op == BO_LT || Op == BO_GE));
  return IsAbove ? Pool.binary(Op, Pool.number(1), Pool.number(0)) : nullptr;
}

static const Expr *bare(const Expr &E) {
  for (const Expr *At = &E;;) {
    if (const auto *Parens = dyn_cast<ParenExpr>(At))
      At = Parens->getSubExpr();
    else if (const auto *Full = dyn_cast<FullExpr>(At))
      At = Full->getSubExpr();
    else if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(At))
      At = Bound->getSubExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(At))
      At = Default->getExpr();
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(At))
      At = Member->getExpr();
    else
      return At;
  }
}

Value Evaluator::value(const Expr &E) {
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (Nesting > MaxNesting || E.getType().isNull() ||
      E.getType()->isFloatingType())
    return Value::unknown();
  Value Result = compute(*bare(E));
  if (!isNumberType(E.getType()))
    return Result;
  // A macro for a constant is the name that the user would write again.
  if (constant(Result.Number) && isa<IntegerLiteral, ParenExpr>(E) &&
      E.getBeginLoc().isMacroID() && E.isIntegerConstantExpr(Heap.AST))
    Result.Number = Pool.make(TermKind::Macro, &E, 0, Result.Number->Plain);
  return Result;
}

Value Evaluator::place(const Expr &E) {
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  return Nesting > MaxNesting ? Value::unknown() : locate(*bare(E));
}

const Term *Evaluator::defaultDevice() {
  return Heap.loadNumber(Now, Heap.address(Heap.temporary(defaultDeviceKey())));
}

/// The result that the interpreter has left for a call or a `new`.
Value Evaluator::result(const Expr &E) {
  // These stand in clauses too, which the interpreter doesn't run.
  const auto *Call = dyn_cast<CallExpr>(&E);
  const StringRef Name = Call ? libraryName(*Call) : "";
  if (Name == "omp_get_default_device")
    return Value::of(defaultDevice());
  if (Name == "omp_get_initial_device" || Name == "omp_get_num_devices")
    return Value::of(Pool.make(TermKind::HostNumber));
  if (Name == "omp_is_initial_device" && Now.Kernel)
    return Value::of(Pool.number(0));

  const BlockId Id = Heap.temporary(&E);
  if (!E.isGLValue() && (E.getType()->isRecordType()))
    return Heap.address(Id);
  const Value *Stored = Heap.lookup(Now, Heap.cell({Id}));
  return Stored ? *Stored : Value::unknown();
}

const Term *Evaluator::fit(const Term *Number, QualType Type) {
  if (!Number || !isNumberType(Type))
    return nullptr;
  const unsigned Bits = Heap.AST.getIntWidth(Type);
  if (!Number->Constant)
    return Bits >= 32 ? Number : nullptr;
  const int64_t N = *Number->Constant;
  const bool Fits = Type->isUnsignedIntegerOrEnumerationType()
                        ? N >= 0 && llvm::isUIntN(Bits, N)
                        : llvm::isIntN(Bits, N);
  return Fits ? Number : nullptr;
}

/// A term that is zero if \p E is. Allocations are taken to succeed, so that
/// the paths that clean up after a failure don't blur what the others build.
const Term *Evaluator::condition(const Expr &E) {
  const Value Tested = value(E);
  if (!E.getType()->isPointerType())
    return isHostNumber(Tested.Number) ? Pool.number(1) : Tested.Number;
  if (Tested.isNull())
    return Pool.number(0);
  const bool IsAllocated =
      Tested.only() && !Tested.MayBeNull &&
      Heap.block(Tested.only()->Block).Kind == BlockKind::Heap &&
      !Heap.status(Now, Tested.only()->Block).IsFreed;
  return IsAllocated ? Pool.number(1) : nullptr;
}

/// Whether the \p Size of \p Whole is a sum, or was before it became a
/// constant.
static bool hasTwoParts(const Block &Whole, const Term *Size) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Whole.Allocation);
  return (Size && Size->Plain->isOperator(BO_Add)) ||
         (Call && llvm::any_of(Call->arguments(), [](const Expr *Given) {
            const auto *Sum =
                dyn_cast<BinaryOperator>(Given->IgnoreParenCasts());
            return Sum && Sum->getOpcode() == BO_Add;
          }));
}

/// In `a[i] = (double *)(a + n) + i * m`, one allocation holds a table and its
/// rows. The cast leads from the one to the other, so each is a block of its
/// own.
Value Evaluator::reinterpret(const CastExpr &E) {
  Value Result = value(*E.getSubExpr());
  const Target *Table = Result.only();
  const QualType Element = E.getType()->getPointeeType();
  // A pointer to bytes may still mean the table.
  if (!Table || Element.isNull() || Element->isVoidType() ||
      Element->isCharType())
    return Result;
  const Block &Whole = Heap.block(Table->Block);
  if (Whole.Kind != BlockKind::Heap || Whole.Where != Space::Host ||
      !hasTwoParts(Whole, Table->Size) || Table->Path || Table->IsCopy ||
      Heap.isSummary(Now, Table->Block) || Heap.isExposed(Now, Table->Block))
    return Result;
  BlockId Rows = Table->Block;
  for (QualType Slot = E.getSubExpr()->getType()->getPointeeType();
       !Slot.isNull() && Slot->isPointerType(); Slot = Slot->getPointeeType()) {
    Rows = Heap.ownRows(Rows);
    if (!ASTContext::hasSameUnqualifiedType(Slot, E.getType()))
      continue;
    Value Moved = Value::to({Rows, 0, Table->Offset, Table->Size});
    Moved.MayBeNull = Result.MayBeNull;
    return Moved;
  }
  return Result;
}

Value Evaluator::convert(const CastExpr &E) {
  const Expr &Operand = *E.getSubExpr();
  if (const CastExpr *Undone = undoneCast(E))
    return value(*Undone->getSubExpr());
  switch (E.getCastKind()) {
  case CK_IntegralCast:
    return Value::of(Operand.isKnownToHaveBooleanValue()
                         ? number(Operand)
                         : fit(number(Operand), E.getType()));
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return Value::of(Pool.binary(BO_NE, condition(Operand), Pool.number(0)));
  case CK_NullToPointer:
    return {};
  case CK_BitCast:
    return reinterpret(E);
  case CK_LValueToRValue:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_NoOp:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
  case CK_Dynamic:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
  case CK_AddressSpaceConversion:
    return value(Operand);
  default:
    return Value::unknown();
  }
}

Value Evaluator::unary(const UnaryOperator &E) {
  const Expr &Operand = *E.getSubExpr();
  switch (E.getOpcode()) {
  case UO_AddrOf:
    return place(Operand);
  case UO_Plus:
  case UO_Extension:
  case UO_PreInc:
  case UO_PreDec:
    return value(Operand);
  case UO_Minus:
    return Value::of(
        fit(Pool.binary(BO_Sub, Pool.number(0), number(Operand)), E.getType()));
  case UO_Not: {
    // Only a mask such as `~ON_DEVICE` is worth knowing.
    Expr::EvalResult Mask;
    return Value::of(!E.isValueDependent() && E.EvaluateAsInt(Mask, Heap.AST) &&
                             Mask.Val.getInt().isRepresentableByInt64()
                         ? Pool.number(Mask.Val.getInt().getExtValue())
                         : nullptr);
  }
  case UO_LNot:
    return Value::of(Pool.binary(BO_EQ, condition(Operand), Pool.number(0)));
  case UO_PostInc:
  case UO_PostDec:
    if (E.getType()->isPointerType())
      return advance(value(Operand), nullptr, E.getType()->getPointeeType());
    [[fallthrough]];
  default:
    return Value::unknown();
  }
}

Value Evaluator::binary(const BinaryOperator &E) {
  const Expr *Left = E.getLHS(), *Right = E.getRHS();
  if (E.isAssignmentOp())
    return value(*Left);
  if (E.isCommaOp())
    return value(*Right);
  if (E.getType()->isPointerType()) {
    if (!Left->getType()->isPointerType())
      std::swap(Left, Right);
    const Term *Count = number(*Right);
    if (E.getOpcode() == BO_Sub)
      Count = Pool.binary(BO_Sub, Pool.number(0), Count);
    return advance(value(*Left), Count, E.getType()->getPointeeType());
  }
  if (E.isLogicalOp()) {
    const bool Decides = E.getOpcode() == BO_LOr;
    const std::optional<bool> A = truth(*Left), B = truth(*Right);
    if (A == Decides || B == Decides)
      return Value::of(Pool.number(Decides));
    return Value::of(A && B ? Pool.number(!Decides) : nullptr);
  }
  if (E.isEqualityOp() && Left->getType()->isPointerType()) {
    const auto IsNull = [&](const Expr *Side) {
      return Side->IgnoreParenCasts()->isNullPointerConstant(
          Heap.AST, Expr::NPC_ValueDependentIsNotNull);
    };
    if (IsNull(Left))
      std::swap(Left, Right);
    return Value::of(
        IsNull(Right)
            ? Pool.binary(E.getOpcode(), condition(*Left), Pool.number(0))
            : nullptr);
  }
  const Term *A = number(*Left);
  const Term *B = A ? number(*Right) : nullptr;
  if (E.isComparisonOp())
    if (const Term *Decided = compareDevices(Pool, E.getOpcode(), A, B))
      return Value::of(Decided);
  const bool IsWide = E.getOpcode() == BO_Mul && B &&
                      E.getType()->isIntegerType() &&
                      Heap.AST.getIntWidth(E.getType()) > 32;
  const Term *Result = Pool.binary(E.getOpcode(), A, B, IsWide);
  return Value::of(E.isComparisonOp() ? Result : fit(Result, E.getType()));
}

Value Evaluator::choose(const AbstractConditionalOperator &E, bool WantsPlace) {
  const auto Branch = [&](bool Which) {
    const Expr &Taken = Which ? *E.getTrueExpr() : *E.getFalseExpr();
    return WantsPlace ? place(Taken) : value(Taken);
  };
  if (const std::optional<bool> Decided = truth(*E.getCond()))
    return Branch(*Decided);
  return join(Pool, Branch(true), Branch(false));
}

Value Evaluator::compute(const Expr &E) {
  if (E.getType()->isFunctionType())
    return locate(E);
  // A call of a function with a `declare variant`.
  if (const auto *Variant = dyn_cast<PseudoObjectExpr>(&E)) {
    const auto *Call = dyn_cast<CallExpr>(Variant->getSyntacticForm());
    return Call && libraryName(*Call).starts_with("omp_") ? result(*Call)
                                                          : Value::unknown();
  }
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&E)) {
    if (const auto *Constant = dyn_cast<EnumConstantDecl>(Ref->getDecl()))
      if (const auto Number = Constant->getInitVal().tryExtValue())
        return Value::of(Pool.named(Constant, Pool.number(*Number)));
    if (const auto *Clause = dyn_cast<OMPCapturedExprDecl>(Ref->getDecl()))
      return Clause->hasInit() ? value(*Clause->getInit()) : Value::unknown();
  }
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&E))
    return value(*Temporary->getSubExpr());
  if (const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    if (isNumberType(E.getType()))
      return Value::of(Pool.named(Argument->getParameter(),
                                  number(*Argument->getReplacement())));
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return convert(*Cast);
  if (E.isGLValue() || isa<MemberExpr>(E))
    return read(E);
  if (const auto *Literal = dyn_cast<IntegerLiteral>(&E))
    return Literal->getValue().getActiveBits() < 63
               ? Value::of(Pool.number(Literal->getValue().getZExtValue()))
               : Value::unknown();
  if (const auto *Literal = dyn_cast<CXXBoolLiteralExpr>(&E))
    return Value::of(Pool.number(Literal->getValue()));
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
    return unary(*Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return binary(*Binary);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&E))
    return choose(*Choice, false);
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&E))
    return Value::of(Size->getKind() == UETT_SizeOf
                         ? size(Size->getTypeOfArgument().getNonReferenceType())
                         : nullptr);
  if (const auto *Shared = dyn_cast<OpaqueValueExpr>(&E))
    if (Shared->getSourceExpr())
      return value(*Shared->getSourceExpr());
  if (const auto *Block = dyn_cast<StmtExpr>(&E))
    if (const auto *Last =
            dyn_cast_or_null<Expr>(Block->getSubStmt()->body_back()))
      return value(*Last);
  if (const auto *List = dyn_cast<InitListExpr>(&E)) {
    if (E.getType()->isRecordType())
      return locate(E);
    if (List->getNumInits() == 1 && E.getType()->isScalarType())
      return value(*List->getInit(0));
  }
  if (isa<CXXThisExpr>(E))
    return self();
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr,
          CXXScalarValueInitExpr>(E))
    return Value::of(isNumberType(E.getType()) ? Pool.number(0) : nullptr);
  if (isa<CompoundLiteralExpr>(E))
    return read(E);
  return isa<CallExpr, CXXConstructExpr, CXXNewExpr, LambdaExpr>(E)
             ? result(E)
             : Value::unknown();
}

std::pair<const Term *, bool> Evaluator::tested(const Expr &Condition) {
  const Term *Test = condition(Condition);
  if (Test && Test->HasMember)
    return {};
  bool IsPositive = true;
  for (Test = Test ? Test->Plain : nullptr;
       Test && (Test->isOperator(BO_EQ) || Test->isOperator(BO_NE)) &&
       isZero(Test->Right);
       Test = Test->Left)
    IsPositive ^= Test->isOperator(BO_EQ);
  return {Test, IsPositive};
}

std::optional<bool> Evaluator::truth(const Expr &Condition) {
  const auto [Test, IsPositive] = tested(Condition);
  if (!Test)
    return std::nullopt;
  if (Test->Constant)
    return (*Test->Constant != 0) == IsPositive;
  const bool *Fact = Now.PathConditions.find(Test->Id);
  return Fact ? std::optional(*Fact == IsPositive) : std::nullopt;
}

} // namespace rowmap::flow
