//===- Containers.cpp - Standard classes that wrap a pointer --------------===//
//
// The own cell of a vector, a unique_ptr or an iterator holds its pointer. Any
// use that isn't known here makes what that points to escape.
//
//===----------------------------------------------------------------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/model/UseIndex.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::flow {

/// For the iterators of libstdc++ and libc++.
static QualType iteratedElement(QualType Type) {
  for (const StringRef Name : {"__normal_iterator", "__wrap_iter"})
    if (const auto *Class = asStandard(Type, Name))
      return elementOf(Class->getTemplateArgs()[0].getAsType());
  return {};
}

/// What a handle points to; null for other types.
static QualType handledElement(QualType Type) {
  if (Type->isRecordType())
    for (const auto Read : {vectorElement, ownedElement, iteratedElement})
      if (const QualType Element = Read(Type); !Element.isNull())
        return Element;
  return {};
}

bool isHandle(QualType Type) { return !handledElement(Type).isNull(); }

bool isSelfContained(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->getIdentifier() || !Class->isInStdNamespace())
    return false;
  const StringRef Name = Class->getName();
  return Name == "basic_string" || Name == "complex" ||
         (Name.starts_with("basic_") && Name.ends_with("stream"));
}

/// Whether an object of \p Type that is made without arguments leads nowhere.
static bool beginsEmpty(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || isHandle(Type) || !holdsPointers(Type))
    return true;
  const auto IsEmpty = [&](const FieldDecl *Field) {
    const Expr *Init = Field->getInClassInitializer();
    return !holdsPointers(Field->getType()) || isContainer(Field->getType()) ||
           (Init ? Init->isNullPointerConstant(Class->getASTContext(),
                                               Expr::NPC_NeverValueDependent)
                 : beginsEmpty(Field->getType()));
  };
  return !Class->hasUserProvidedDefaultConstructor() && !Class->getNumBases() &&
         llvm::all_of(Class->fields(), IsEmpty);
}

/// Gives a vector the buffer of `(count)` or `(count, model)`.
bool Interpreter::fillVector(const Value &Object, QualType Element,
                             const Expr &Call, Arguments Given) {
  if (Given.empty() || !isNumberType(Given[0]->getType()))
    return false;
  const Expr *Model = Given.size() > 1 && !isa<CXXDefaultArgExpr>(Given[1])
                          ? Given[1]
                          : nullptr;
  const QualType Inner = vectorElement(Element);
  const bool HasRows = !Inner.isNull() && Inner->isArithmeticType();
  const bool IsKnown = Element->isPointerType()
                           ? !Model || eval().value(*Model) == Value()
                           : Element->isArithmeticType() ||
                                 isSelfContained(Element) ||
                                 (!Model && beginsEmpty(Element)) ||
                                 (HasRows && (!Model || asConstruction(Model)));
  if (!IsKnown)
    return false;

  const Value Buffer = newBlock(
      Call, Space::Host,
      Pool.binary(BO_Mul, eval().number(*Given[0]), Heap.sizeOf(Element)));
  Heap.storePointer(Now, Object, Buffer, &Call);
  if (!HasRows || !Model)
    return true;
  // The buffer of the temporary that is copied stands for all the copies.
  const Value Row = Heap.loadPointer(Now, eval().place(*Model));
  change(Row, [](BlockState &Status) { Status.IsSummary = true; });
  Heap.storePointer(Now, eval().advance(Buffer, nullptr, Element), Row, &Call);
  return true;
}

bool Interpreter::constructHandle(const Value &Object,
                                  const CXXConstructExpr &Call) {
  const QualType Type = Call.getType();
  if (!isHandle(Type))
    return false;
  const Arguments Given(Call.getArgs(), Call.getNumArgs());
  if (Given.empty()) {
    Heap.storePointer(Now, Object, {}, &Call);
    return true;
  }
  const QualType Element = vectorElement(Type);
  const Expr &Source = *Given[0];
  if (Given.size() == 1 && isHandle(Source.getType()) &&
      (Element.isNull() || Call.getConstructor()->isMoveConstructor())) {
    store(Object, Type, eval().place(Source), Call);
    if (iteratedElement(Type).isNull())
      Heap.storePointer(Now, eval().place(Source), {}, &Call);
    return true;
  }
  if (!Element.isNull())
    return fillVector(Object, Element, Call, Given);
  if (Given.size() != 1 || !Source.getType()->isPointerType())
    return false;
  Heap.storePointer(Now, Object, eval().value(Source), &Call);
  return true;
}

/// The counter of a loop from 0 that makes \p Call once in each round, or null.
const Term *Interpreter::roundOf(const CallExpr &Call) {
  if (!Uses)
    Uses = std::make_unique<UseIndex>(Heap.In);
  const Stmt *Above = Uses->parent(Call);
  while (isa_and_nonnull<FullExpr, CompoundStmt>(Above))
    Above = Uses->parent(*Above);
  const auto *Loop = dyn_cast_or_null<ForStmt>(Above);
  const auto *Next =
      dyn_cast_or_null<UnaryOperator>(Loop ? Loop->getInc() : nullptr);
  if (!Next || !Next->isIncrementOp() || hasContinue(*Loop->getBody()))
    return nullptr;
  const Term *Counter = asCounter(eval().number(*Next->getSubExpr()));
  return Counter && isZero(Counter->Left) ? Counter : nullptr;
}

/// Adds \p Given, a pointer or a plain struct, to a vector. Its buffers all
/// count as one.
void Interpreter::append(const Value &Object, QualType Element,
                         const CallExpr &Call, const Expr &Given) {
  Value Buffer = Heap.loadPointer(Now, Object);
  if (Buffer.Targets.empty())
    Buffer = newBlock(Call, Space::Host, nullptr);
  Buffer.Targets.front().Size = nullptr;
  Heap.storePointer(Now, Object, Buffer, &Call);
  // Its index is the loop's if no other call has added to the vector.
  const Value Slot = Heap.loadSlot(Now, Buffer);
  const bool IsOwn = Heap.block(Buffer.only()->Block).Allocation == &Call &&
                     (Slot.Targets.empty() || isZero(Slot.Filled));
  const Value Place =
      eval().advance(Buffer, IsOwn ? roundOf(Call) : nullptr, Element);
  Value Row = eval().value(Given);
  if (Element->isRecordType())
    return store(Place, Element, std::move(Row), Call);
  measureRow(Place, *Given.IgnoreImplicit(), Row);
  Heap.storePointer(Now, Place, std::move(Row), &Call, !Place.Subscript);
}

/// The library changes a vector in some way. Its buffer is still the host's,
/// but of unknown size and contents.
void Interpreter::refill(const Value &Object, QualType Element,
                         const Expr &Call) {
  Value Buffer = Heap.loadPointer(Now, Object);
  const CXXRecordDecl *Class =
      (ownedElement(Element).isNull() ? Element : ownedElement(Element))
          ->getAsCXXRecordDecl();
  // A constructor that the library runs may map its object.
  const bool MayMap =
      Class && Class->hasDefinition() &&
      llvm::any_of(Class->ctors(), [&](const FunctionDecl *Make) {
        return !isFromSystem(*Make) && Make->isUserProvided() &&
               (!Heap.Link.definition(Make) ||
                !Calls.isHostOnly(Heap.Link.definition(Make)));
      });
  if (MayMap ||
      !(Buffer.isNull() ||
        Heap.describe(Now, Buffer).Copy == Presence::Unmapped) ||
      !(Class || Element->isArithmeticType()))
    return Heap.clobber(Now, Object);
  if (Class) {
    // What the old elements point to may now be anywhere in the new.
    const BlockId Id = Heap.opaque(Pool.symbol(&Call, Current->Context));
    if (!Buffer.only() ||
        Heap.block(Buffer.only()->Block).Kind != BlockKind::Opaque) {
      Heap.escape(Now, Buffer);
      Buffer = Heap.address(Id);
    }
  } else if (Buffer.isNull()) {
    Buffer = newBlock(Call, Space::Host, nullptr);
  }
  for (Target &T : Buffer.Targets)
    T.Size = nullptr;
  if (!Class)
    overwrite(Buffer);
  Heap.storePointer(Now, Object, Buffer, &Call);
}

void Interpreter::setHandleResult(const Expr &Call, const Value &Pointer) {
  Heap.storePointer(Now, newTemporary(&Call), Pointer, &Call);
}

static StringRef nameOf(const CXXMethodDecl &Method) {
  if (const OverloadedOperatorKind Op = Method.getOverloadedOperator())
    return getOperatorSpelling(Op);
  return Method.getIdentifier() ? Method.getName() : "";
}

/// The methods that read a handle, or move an iterator.
bool Interpreter::callHandle(const CallExpr &Call, const Value &Object,
                             Arguments Given) {
  const auto &Method = cast<CXXMethodDecl>(*Call.getDirectCallee());
  const QualType Type = Heap.AST.getCanonicalTagType(Method.getParent());
  const QualType Element = isHandle(Type) ? handledElement(Type) : heldBy(Type);
  const StringRef Name = nameOf(Method);
  const bool IsInOpaque =
      Object.only() && iteratedElement(Type).isNull() &&
      Element->isRecordType() &&
      Heap.block(Object.only()->Block).Kind == BlockKind::Opaque;
  const Value Buffer =
      (Now.Kernel && isContainer(Type)) || (IsInOpaque && !Now.Kernel)
          ? Heap.loadBuffer(Now, Object)
          : Heap.loadPointer(Now, Object);
  const Term *Count =
      Buffer.only() && !Buffer.MayBeNull
          ? Pool.divide(Buffer.only()->Size,
                        constant(Heap.sizeOf(Element)).value_or(0))
          : nullptr;
  const auto At = [&](const Term *Index) {
    return eval().advance(Buffer, Index, Element);
  };
  if (llvm::is_contained({"data", "c_str", "get", "->"}, Name)) {
    setResult(Call, Buffer);
  } else if (Name == "*" || Name == "front") {
    setResult(Call, Name == "*" ? eval().dereference(Buffer, Element)
                                : At(Pool.number(0)));
  } else if (Name == "at" || Name == "[]") {
    setResult(Call, At(eval().number(*Given[0])));
  } else if (Name == "back") {
    setResult(Call, At(nullptr));
  } else if (Name == "size") {
    setResult(Call, Value::of(Count ? Count : Pool.fresh()));
  } else if (Name == "begin" || Name == "cbegin") {
    setHandleResult(Call, At(Pool.number(0)));
  } else if (llvm::is_contained({"end", "cend", "+", "-"}, Name)) {
    setHandleResult(Call, At(nullptr));
  } else if (Name == "++" && Given.empty()) {
    Heap.storePointer(Now, Object, At(nullptr), &Call);
    setResult(Call, Object);
  } else if (Method.isConst() && isNumberType(Call.getType()) &&
             (isHandle(Type) || Given.empty())) {
    setUnknownResult(Call);
  } else {
    return false;
  }
  if (Call.isGLValue() || !isNumberType(Call.getType()))
    touch(Touch::Read, Call, Object);
  return true;
}

bool Interpreter::callContainer(const CallExpr &Call, const Value &Object,
                                Arguments Given) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.getDirectCallee());
  if (!Method)
    return false;
  const QualType Type = Heap.AST.getCanonicalTagType(Method->getParent());
  // A string is worth following only where a kernel reads it.
  if (!isHandle(Type))
    return Now.Kernel && isContainer(Type) && callHandle(Call, Object, Given);
  if (callHandle(Call, Object, Given))
    return true;
  if (Now.Kernel && isContainer(Type))
    return false;

  const StringRef Name = nameOf(*Method);
  const Value Buffer = Heap.loadPointer(Now, Object);
  // An element's own buffer is one of many, which the same call has made.
  const bool IsEmpty =
      !Buffer.MayBeOther &&
      (Buffer.Targets.empty() ||
       ((Object.IsElement || Object.IsInElement ||
         Heap.describe(Now, Object).IsSummary) &&
        Buffer.only() && Heap.block(Buffer.only()->Block).Allocation == &Call));
  // The old buffer is freed, which matters only if it is mapped.
  const bool IsReplaceable =
      IsEmpty || Heap.describe(Now, Buffer).Copy == Presence::Unmapped;
  if (Name == "=" && IsReplaceable && Method->isMoveAssignmentOperator()) {
    store(Object, Type, eval().place(*Given[0]), Call);
    Heap.storePointer(Now, eval().place(*Given[0]), {}, &Call);
    setResult(Call, Object);
    return true;
  }
  const QualType Element = vectorElement(Type);
  if (Element.isNull()) {
    if (Name != "reset" || !IsReplaceable || Given.size() != 1)
      return false;
    Heap.storePointer(Now, Object, eval().value(*Given[0]), &Call);
    return true;
  }
  if (Name == "resize" || Name == "assign")
    return IsEmpty && fillVector(Object, Element, Call, Given);
  if (Name == "reserve")
    return IsEmpty;
  const bool IsCopiedWhole =
      Element->isPointerType() ||
      (Given.size() == 1 && holdsPointers(Element) &&
       Element.isTriviallyCopyableType(Heap.AST) &&
       ASTContext::hasSameUnqualifiedType(Element, Given[0]->getType()));
  if ((Name != "push_back" && Name != "emplace_back") || Given.size() != 1 ||
      !IsCopiedWhole || Object.IsElement ||
      !(IsEmpty || (Buffer.only() &&
                    Heap.status(Now, Buffer.only()->Block).Life.isUnmapped())))
    return false;
  append(Object, Element, Call, *Given[0]);
  if (!Call.getType()->isVoidType())
    setResult(Call,
              eval().advance(Heap.loadPointer(Now, Object), nullptr, Element));
  return true;
}

/// The methods of a `std::array` that hand out its elements.
bool Interpreter::callArray(const CallExpr &Call, const Value &Object,
                            Arguments Given) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.getDirectCallee());
  const FieldDecl *Field =
      Method ? wrappedArray(Heap.AST.getCanonicalTagType(Method->getParent()))
             : nullptr;
  if (!Field)
    return false;
  const StringRef Name = nameOf(*Method);
  const Term *Index = nullptr;
  if (Name == "[]" || Name == "at")
    Index = eval().number(*Given[0]);
  else if (llvm::is_contained({"data", "begin", "front"}, Name))
    Index = Pool.number(0);
  else if (Name != "end" && Name != "back" && Name != "size")
    return false;
  const Value First =
      eval().load(Heap.member(Object, *Field), Field->getType());
  if (Name == "size")
    setUnknownResult(Call);
  else
    setResult(Call, eval().advance(First, Index, elementOf(Field->getType())));
  return true;
}

/// The free functions of the standard library that take or make handles.
bool Interpreter::callStandard(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->isTemplateInstantiation() ||
      isa<CXXMethodDecl>(Callee) || Call.getNumArgs() == 0)
    return false;
  const StringRef Name = libraryName(Call);
  if (Name.starts_with("make_unique")) {
    const QualType Element = ownedElement(Call.getType());
    if (Element.isNull() || !beginsEmpty(Element) ||
        !Callee->getTemplateSpecializationArgs()
             ->get(0)
             .getAsType()
             ->isArrayType())
      return false;
    setHandleResult(Call,
                    newBlock(Call, Space::Host,
                             Pool.binary(BO_Mul, eval().number(*Call.getArg(0)),
                                         Heap.sizeOf(Element))));
    return true;
  }

  // Comparisons of iterators, and algorithms over numbers.
  const bool IsOperator =
      Callee->isOverloadedOperator() && isNumberType(Call.getType()) &&
      Heap.In.sources().isInSystemHeader(Callee->getLocation());
  if ((!IsOperator && (Name.empty() || Call.isGLValue() ||
                       !(Call.getType()->isVoidType() ||
                         Call.getType()->isArithmeticType()))) ||
      iteratedElement(Call.getArg(0)->getType()).isNull())
    return false;
  SmallVector<const Expr *, 4> Ranges;
  for (const Expr *Given : Call.arguments()) {
    const QualType Element = iteratedElement(Given->getType());
    if (Element.isNull() ? !Given->getType()->isArithmeticType()
                         : !IsOperator && !Element->isArithmeticType())
      return false;
    if (!IsOperator && !Element.isNull() && !Element.isConstQualified())
      Ranges.push_back(Given);
  }
  for (const Expr *Given : Ranges)
    overwrite(Heap.loadPointer(Now, eval().place(*Given)));
  setUnknownResult(Call);
  return true;
}

} // namespace rowmap::flow
