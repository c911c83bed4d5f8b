//===- Places.cpp - The addresses of expressions, and what they hold ------===//

#include "rules/analysis/flow/transfer/Evaluator.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace rowmap::flow {

/// The length of \p Array as the declaration of \p Variable writes it, or null.
static const Expr *writtenLength(const VarDecl *Variable,
                                 const ArrayType &Array) {
  const TypeSourceInfo *Written =
      Variable ? Variable->getTypeSourceInfo() : nullptr;
  for (TypeLoc At = Written ? Written->getTypeLoc() : TypeLoc(); At;
       At = At.getNextTypeLoc())
    if (const auto Level = At.getAs<ConstantArrayTypeLoc>())
      if (ASTContext::hasSameUnqualifiedType(Level.getType(),
                                             QualType(&Array, 0)))
        return Level.getSizeExpr();
  return nullptr;
}

const Term *Evaluator::size(QualType Type, const Value &Within) {
  const ArrayType *Array = Heap.AST.getAsArrayType(Type);
  if (!Array)
    return Heap.sizeOf(Type);
  const Term *Length = nullptr;
  if (const auto *Fixed = dyn_cast<ConstantArrayType>(Array)) {
    const Target *Only = Within.only();
    if (const Expr *Written = writtenLength(
            Only && !Only->Path ? Heap.block(Only->Block).Variable : nullptr,
            *Array))
      Length = number(*Written);
    if (constant(Length) != Fixed->getSExtSize())
      Length = Pool.number(Fixed->getSExtSize());
  } else if (const auto *Sized = dyn_cast<VariableArrayType>(Array);
             Sized && Sized->getSizeExpr()) {
    Length = Heap.loadNumber(
        Now, Heap.address(Heap.temporary(Sized->getSizeExpr())));
  }
  return Pool.binary(BO_Mul, Length, size(Array->getElementType(), Within));
}

Value Evaluator::object() {
  return Heap.loadPointer(Now, Heap.address(Heap.temporary(&Function)));
}

std::optional<Value> Evaluator::captured(const VarDecl *Variable) {
  if (!isLambdaCallOperator(&Function))
    return std::nullopt;
  const CXXRecordDecl *Closure = cast<CXXMethodDecl>(Function).getParent();
  for (const auto [Capture, Field] :
       llvm::zip(Closure->captures(), Closure->fields())) {
    if (Variable ? !Capture.capturesVariable() ||
                       Capture.getCapturedVar() != Variable
                 : !Capture.capturesThis())
      continue;
    const Value Own = Heap.member(object(), *Field);
    const QualType Type = Field->getType();
    return Type->isReferenceType() || (!Variable && Type->isPointerType())
               ? Heap.loadPointer(Now, Own)
               : Own;
  }
  return std::nullopt;
}

Value Evaluator::self() {
  return isLambdaCallOperator(&Function)
             ? captured(nullptr).value_or(Value::unknown())
             : object();
}

Value Evaluator::place(const VarDecl &Variable) {
  if (isa<OMPCapturedExprDecl>(Variable))
    return Variable.hasInit() ? place(*Variable.getInit()) : Value::unknown();
  const BlockId Id = Heap.variable(Variable);
  Value Own = Heap.address(Id);
  if (const BlockState *Status = Now.Blocks.find(Id))
    Own.Targets.front().IsCopy = Status->IsRedirected;
  return Variable.getType()->isReferenceType() ? Heap.loadPointer(Now, Own)
                                               : Own;
}

Value Evaluator::load(const Value &Place, QualType Type) {
  if (Type.isVolatileQualified() && isNumberType(Type))
    return Value::unknown();
  if (isNumberType(Type))
    return Value::of(Heap.loadNumber(Now, Place));
  if (isAddressType(Type))
    return Heap.loadPointer(Now, Place);
  if (Type->isRecordType())
    return Place;
  if (!Type->isArrayType())
    return Value::unknown();
  // The rows of a true array of arrays are not told apart.
  Value First = Place;
  First.Instance =
      elementOf(Type)->isArithmeticType() ? nullptr : Heap.firstUnder(Place);
  First.IsInElement |= First.IsElement;
  First.IsElement = true;
  First.Subscript = First.IsInElement ? nullptr : Pool.number(0);
  for (Target &T : First.Targets)
    if (!T.Size && !First.IsInElement)
      T.Size = size(Type, Place);
  return First;
}

Value Evaluator::advance(Value Pointer, const Term *Count, QualType Element) {
  const Term *Size =
      Element->isVoidType() ? Pool.number(1) : size(Element, Pointer);
  const bool IsFromStart = !Pointer.IsInElement &&
                           llvm::all_of(Pointer.Targets, [](const Target &T) {
                             return isZero(T.Offset);
                           });
  const Term *Bytes = Pool.binary(BO_Mul, Count, Size);
  for (Target &T : Pointer.Targets)
    T.Offset = Pool.binary(BO_Add, T.Offset, Bytes);
  Pointer.Column = Pool.binary(BO_Add, Pointer.Column, Bytes);
  const Term *From =
      Element->isArithmeticType() ? nullptr : Heap.instanceOf(Pointer);
  const Term *Index = From ? Pool.binary(BO_Add, From->Right, Count) : nullptr;
  Pointer.Instance =
      Index ? Pool.make(TermKind::Instance, nullptr, 0, From->Left, Index)
            : nullptr;
  Pointer.IsElement = true;
  Pointer.Subscript = IsFromStart ? Count : nullptr;
  return Pointer;
}

Value Evaluator::dereference(Value Pointer, QualType Type) {
  if (Pointer.IsElement)
    return Pointer;
  const std::optional<int64_t> Own = constant(Heap.sizeOf(Type));
  const bool IsArray = llvm::any_of(Pointer.Targets, [&](const Target &T) {
    return Heap.block(T.Block).Kind == BlockKind::Heap && !T.Path &&
           (!Own || !constant(T.Size) || *constant(T.Size) >= 2 * *Own);
  });
  return IsArray ? advance(std::move(Pointer), Pool.number(0), Type) : Pointer;
}

Value Evaluator::read(const Expr &E) {
  const Value Place = locate(E);
  Value Result = load(Place, E.getType());
  if (const auto *Index = dyn_cast<ArraySubscriptExpr>(&E);
      Index && Result.Number && Result.Number->Kind == TermKind::Element)
    Result.Number = Pool.make(TermKind::Element, namedBy(Index->getBase()),
                              Result.Number->Datum, Result.Number->Left,
                              Result.Number->Right);
  if (!Now.Kernel || Result.Targets.empty())
    return Result;
  if (Place.IsElement && isAddressType(E.getType())) {
    Result.Root = Place.Root;
    Result.Depth = Place.Depth + 1;
  } else if (!Result.Root || isa<MemberExpr>(E)) {
    Result.Root = &E;
    Result.Depth = 0;
  }
  return Result;
}

Value Evaluator::locate(const Expr &E) {
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&E)) {
    if (const auto *Named = dyn_cast<FunctionDecl>(Ref->getDecl()))
      return Heap.address(Heap.function(*Named));
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    if (!Variable)
      return Value::unknown();
    if (std::optional<Value> Held = captured(Variable))
      return std::move(*Held);
    return place(*Variable);
  }
  if (const auto *Index = dyn_cast<ArraySubscriptExpr>(&E))
    return advance(value(*Index->getBase()), number(*Index->getIdx()),
                   E.getType());
  if (const auto *Member = dyn_cast<MemberExpr>(&E)) {
    if (const auto *Static = dyn_cast<VarDecl>(Member->getMemberDecl()))
      return place(*Static);
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field)
      return Value::unknown();
    const Expr &Base = *Member->getBase();
    const Value Own = Heap.member(
        Member->isArrow()
            ? dereference(value(Base), Base.getType()->getPointeeType())
            : place(Base),
        *Field);
    return Field->getType()->isReferenceType() ? Heap.loadPointer(Now, Own)
                                               : Own;
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
    return Unary->getOpcode() == UO_Deref
               ? dereference(value(*Unary->getSubExpr()), E.getType())
               : place(*Unary->getSubExpr());
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E)) {
    if (Binary->isAssignmentOp())
      return place(*Binary->getLHS());
    return Binary->isCommaOp() ? place(*Binary->getRHS()) : Value::unknown();
  }
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return place(*Cast->getSubExpr());
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&E))
    return choose(*Choice, true);
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&E))
    return E.getType()->isRecordType() ? place(*Temporary->getSubExpr())
                                       : Value::unknown();
  if (isa<StringLiteral>(E) && !Now.Kernel) {
    const BlockId Text = Heap.heap(E, 0, Space::Host);
    Heap.HoldString.insert(Text);
    return Heap.address(Text);
  }
  if (isa<CompoundLiteralExpr>(E))
    return Heap.address(Heap.temporary(&E));
  if (const auto *List = dyn_cast<InitListExpr>(&E))
    return List->isTransparent() ? place(*List->getInit(0)) : result(E);
  return isa<CallExpr, CXXConstructExpr, LambdaExpr>(E) ? result(E)
                                                        : Value::unknown();
}

} // namespace rowmap::flow
