//===- Calls.cpp - Calls, constructors and destructors --------------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/core/Routines.h"
#include "rules/model/CudaCall.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap::flow {

bool isFromSystem(const FunctionDecl &Function) {
  return Function.getASTContext().getSourceManager().isInSystemHeader(
      Function.getLocation());
}

bool mayChangeGlobals(const FunctionDecl *Callee) {
  return !Callee || !(isFromSystem(*Callee) || Callee->hasAttr<ConstAttr>() ||
                      Callee->hasAttr<PureAttr>());
}

bool isIndirect(const CallExpr &Call) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.getDirectCallee());
  if (!Method)
    return !Call.getDirectCallee();
  const auto *Member = dyn_cast<MemberExpr>(Call.getCallee()->IgnoreParens());
  return Method->isVirtual() && !(Member && Member->hasQualifier());
}

Value Interpreter::argument(const Expr &Given) {
  return Given.isGLValue() ? eval().place(Given) : eval().value(Given);
}

Value Interpreter::newTemporary(const void *Key) {
  const BlockId Id = Heap.temporary(Key);
  Heap.reset(Now, Id);
  Current->Locals.insert(Id);
  return Heap.address(Id);
}

void Interpreter::setResult(const Expr &Call, Value Result) {
  Now.Private.set(Heap.cell(*newTemporary(&Call).only()), std::move(Result));
}

void Interpreter::setUnknownResult(const Expr &Call) {
  const QualType Type = Call.getType();
  if (Call.isGLValue() || isAddressType(Type)) {
    const BlockId Id = Heap.foreign(Pool.symbol(&Call, Current->Context));
    // An earlier round of a loop may still hold the last result.
    const bool IsRepeated = Now.Blocks.find(Id);
    Heap.reset(Now, Id);
    BlockState Status = Heap.status(Now, Id);
    Status.IsSummary = IsRepeated;
    Heap.setStatus(Now, Id, Status);
    Current->Made.insert(Id);
    setResult(Call, Heap.address(Id));
  } else if (Type->isRecordType()) {
    Heap.escape(Now, newTemporary(&Call));
  } else if (isNumberType(Type)) {
    setResult(Call, Value::of(Pool.fresh()));
  }
}

bool isAccessor(const CXXMethodDecl &Method) {
  constexpr StringRef Names[] = {
      "operator[]", "at",     "front", "back", "data",      "begin",
      "end",        "rbegin", "rend",  "get",  "operator*", "operator->"};
  return llvm::is_contained(Names, Method.getNameAsString());
}

/// Whether \p Method of a vector or a string may change its size or its buffer.
static bool mayReallocate(const CXXMethodDecl &Method) {
  return !Method.isConst() && !isAccessor(Method);
}

/// The library gets the vector or string at \p Place, and uses its buffer.
void Interpreter::passContainer(const Expr &Given, const Value &Place,
                                bool MayChange) {
  const Touch::Kind What = MayChange ? Touch::Write : Touch::Read;
  if (MayChange)
    Heap.noteRepointing(Now, Place, &Given);
  if (!Now.Kernel)
    return;
  touch(What, Given, Place);
  touch(What, Given, Heap.loadBuffer(Now, Place));
}

void Interpreter::callUnseen(const FunctionDecl *Callee, const Expr &Call,
                             Arguments Given, const Value *Object) {
  bool RunsUserCode = mayChangeGlobals(Callee);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const QualType Own =
      Method ? Heap.AST.getCanonicalTagType(Method->getParent()) : QualType();
  // A stream or a string keeps no address that it is given.
  const bool IsPlain = Method && isSelfContained(Own);
  // Nor does an algorithm that returns nothing that could hold one.
  const bool IsAlgorithm =
      Callee && !Method && isFromSystem(*Callee) && Callee->getIdentifier() &&
      (Callee->isInStdNamespace() || Callee->getName() == "qsort") &&
      (Call.getType()->isVoidType() ||
       (Call.getType()->isArithmeticType() && !Call.isGLValue()));
  if (Object && Method && isContainer(Own))
    passContainer(Call, *Object,
                  !isa<CXXConstructExpr>(Call) && mayReallocate(*Method));
  if (Object && Method && !Now.Kernel && !vectorElement(Own).isNull() &&
      mayReallocate(*Method) && !isa<CXXDestructorDecl>(Method) &&
      Method->getNameAsString() != "swap")
    refill(*Object, vectorElement(Own), Call);
  else if (Object && Method && (IsPlain || isHandle(Own)))
    Heap.clobber(Now, *Object);
  else if (Object)
    Heap.escape(Now, *Object);
  for (const Expr *Next : Given) {
    const QualType Type = Next->getType();
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    const auto *Passed =
        dyn_cast_or_null<FunctionDecl>(Next->getReferencedDeclOfCallee());
    if (Passed && isFromSystem(*Passed))
      continue;
    const bool IsFunction = Type->isFunctionPointerType() ||
                            Type->isFunctionType() ||
                            (Class && Class->isLambda());
    RunsUserCode |= IsFunction;
    HasUnresolved |= IsFunction;
    if (!RunsUserCode && Next->isGLValue() && isContainer(Type)) {
      passContainer(*Next, argument(*Next), !Type.isConstQualified());
      // The library keeps no reference to the container itself.
      if (isHandle(Type) && (Method || IsAlgorithm)) {
        Heap.clobber(Now, argument(*Next));
        continue;
      }
    }
    const QualType Bare = Next->IgnoreParenImpCasts()->getType();
    const QualType Data = Type->isPointerType() && !elementOf(Bare).isNull()
                              ? elementOf(Bare)
                              : Type;
    const bool IsBorrowed =
        isSelfContained(Type) ||
        ((IsPlain || (IsAlgorithm && !Next->isGLValue())) &&
         Data->isArithmeticType() && !isa<CXXConstructExpr>(Call));
    const bool IsAddress = Next->isGLValue() || Type->isPointerType();
    if (IsBorrowed && IsAddress &&
        !(Type->isPointerType() ? Type->getPointeeType() : Type)
             .isConstQualified())
      overwrite(argument(*Next));
    else if (!IsBorrowed && (!Type->isArithmeticType() ||
                             (Next->isGLValue() && !Type.isConstQualified())))
      Heap.escape(Now, argument(*Next));
  }
  if (RunsUserCode && !Now.Kernel)
    Heap.havoc(Now);
  if (!isa<CXXConstructExpr>(Call))
    setUnknownResult(Call);
}

/// The class that \p Object was made as, or null.
const CXXRecordDecl *Interpreter::classOf(const Value &Object) {
  if (!Object.only() || Object.only()->Path)
    return nullptr;
  const Block &Whole = Heap.block(Object.only()->Block);
  if (const auto *New = dyn_cast_or_null<CXXNewExpr>(Whole.Allocation))
    return New->getAllocatedType()->getAsCXXRecordDecl();
  return Whole.Variable ? Whole.Variable->getType()->getAsCXXRecordDecl()
                        : nullptr;
}

/// The function that \p Call runs, or null.
const FunctionDecl *Interpreter::calleeOf(const CallExpr &Call,
                                          const Value *Object) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!isIndirect(Call))
    return Callee;
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee)) {
    const CXXRecordDecl *Class = Object ? classOf(*Object) : nullptr;
    // An object changes its class while it is made and destroyed.
    const bool IsWhole =
        Class && llvm::none_of(Active, [&](const FunctionDecl *Running) {
          return isa<CXXConstructorDecl, CXXDestructorDecl>(Running);
        });
    Callee = IsWhole ? cast<CXXMethodDecl>(Heap.Link.declarationIn(
                                               *Method, Class->getASTContext()))
                           .getCorrespondingMethodInClass(Class)
                     : nullptr;
  } else {
    const Value Pointer = eval().value(*Call.getCallee());
    Callee =
        Pointer.only() ? Heap.block(Pointer.only()->Block).Function : nullptr;
  }
  // What a library's routine does is known only at a call that names it.
  if (Callee && isFromSystem(*Callee))
    Callee = nullptr;
  HasUnresolved |= !Callee;
  Resolved.insert(&Call);
  return Callee;
}

/// A library's routine uses the data that it is given.
void Interpreter::accessArguments(const CallExpr &Call) {
  const StringRef Name = libraryName(Call);
  const Routine *Row = findRoutine(Name);
  if ((Row && Row->Kind != RoutineKind::Opaque) || Name.ends_with("free") ||
      llvm::is_contained(
          {"move", "forward", "addressof", "prefetch", "assume_aligned"}, Name))
    return;
  if (!Now.Kernel && !Heap.EverStale.empty() && !readCudaCall(Call))
    for (const Expr *Given : Call.arguments())
      Heap.use(Now, argument(*Given));
  if (!Now.Kernel || Name.ends_with("printf"))
    return;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
    if (const Expr *Object = Member->getImplicitObjectArgument();
        Object && isSelfContained(Object->getType()))
      access(*Object->IgnoreImpCasts(), eval().place(*Object),
             !Object->getType().isConstQualified());
  for (const Expr *Given : Call.arguments()) {
    const QualType Type = Given->getType();
    if (Given->isGLValue())
      access(*Given->IgnoreImpCasts(), eval().place(*Given),
             !Type.isConstQualified());
    else if (Type->isPointerType())
      access(*Given, eval().value(*Given),
             !Type->getPointeeType().isConstQualified());
  }
}

/// Whether any compiler knows the overrider of the virtual \p Call.
static bool isDevirtualized(const CallExpr &Call) {
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
  const Expr *Object =
      Member ? Member->getImplicitObjectArgument() : Call.getArg(0);
  return cast<CXXMethodDecl>(Call.getDirectCallee())
      ->getDevirtualizedMethod(Object, /*IsAppleKext=*/false);
}

void Interpreter::call(const CallExpr &Call) {
  Seen->Points.push_back(point(Call));
  if (isMacroCall(Call)) {
    const auto [Read, IsNew] = Heap.Macros.try_emplace(&Call);
    if (IsNew)
      Read->second = readMacroCall(Call, Current->Function);
    return Read->second ? callMacro(*Read->second) : Log.loseAll();
  }
  recordLibraryCall(Call);
  if (const FunctionDecl *Named = Call.getDirectCallee();
      Named && (isFromSystem(*Named) || Named->getBuiltinID())) {
    for (const Expr *Given : Call.arguments())
      if (libraryName(Call) != "swap" || !Given->getType()->isPointerType())
        lend(Call, argument(*Given));
    if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
      if (const Expr *Object = Member->getImplicitObjectArgument())
        lend(Call, argument(*Object));
  }
  if (callStandard(Call))
    return;
  if (!isUserCall(Call, Heap.In) && callLibrary(Call))
    return accessArguments(Call);
  const FunctionDecl *Callee = Call.getDirectCallee();
  Arguments Given(Call.getArgs(), Call.getNumArgs());
  std::optional<Value> Object;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call)) {
    const Expr *Base = Member->getImplicitObjectArgument();
    if (Base && Base->getType()->isPointerType())
      Object = eval().dereference(eval().value(*Base),
                                  Base->getType()->getPointeeType());
    else if (Base)
      Object = eval().place(*Base);
  } else if (Method && isa<CXXOperatorCallExpr>(Call) &&
             Method->isImplicitObjectMemberFunction()) {
    Object = eval().place(*Given.consume_front());
    if (Method->isTrivial() && Method->getOverloadedOperator() == OO_Equal) {
      const Value Source = eval().place(*Given.front());
      access(*Given.front()->IgnoreImpCasts(), Source, false);
      access(*Call.getArg(0), *Object, true);
      Log.access(*Given.front(), Source, Recorder::Read);
      Log.access(*Call.getArg(0), *Object, Recorder::Write);
      store(*Object, Call.getType(), Source, Call);
      return setResult(Call, *Object);
    }
  }
  if (Object &&
      (callContainer(Call, *Object, Given) || callArray(Call, *Object, Given)))
    return;
  if (Object && Method && isIndirect(Call) && !isDevirtualized(Call))
    touch(Touch::VirtualCall, Call, *Object);
  const Value *Self = Object ? &*Object : nullptr;
  Callee = calleeOf(Call, Self);
  if (follow(Callee, Call, Given, Self))
    return;
  callUnseen(Callee, Call, Given, Self);
  // A function that calls itself does to the next node what it did to this.
  if (Callee && (isFromSystem(*Callee) ||
                 (Now.Kernel && Active.contains(Callee->getDefinition()))))
    accessArguments(Call);
}

void Interpreter::construct(const Value &Object, const CXXConstructExpr &Call) {
  const CXXConstructorDecl *Constructor = Call.getConstructor();
  const Arguments Given(Call.getArgs(), Call.getNumArgs());
  if (Constructor->isCopyOrMoveConstructor()) {
    const auto *Source = dyn_cast<DeclRefExpr>(Given[0]->IgnoreParenImpCasts());
    const auto *Named = Source ? dyn_cast<VarDecl>(Source->getDecl()) : nullptr;
    if (Constructor->isTrivial() || Call.isElidable() ||
        (Named && Named->isNRVOVariable() && Object == Current->Result)) {
      const Value Original = eval().place(*Given[0]);
      access(*Given[0]->IgnoreImpCasts(), Original, false);
      Log.access(*Given[0], Original, Recorder::Read);
      return store(Object, Call.getType(), Original, Call);
    }
  }
  if (isFromSystem(*Constructor))
    for (const Expr *Next : Given)
      lend(Call, argument(*Next));
  if (Constructor->isTrivial() || constructHandle(Object, Call) ||
      (Given.empty() && wrappedArray(Call.getType()) &&
       isContainer(elementOf(wrappedArray(Call.getType())->getType()))))
    return;
  Value Self = Object;
  Self.IsElement |= Call.getType()->isArrayType();
  if (!follow(Constructor, Call, Given, &Self))
    callUnseen(Constructor, Call, Given, &Self);
}

/// Whether the end of an object may do more than free memory.
static bool mayOffloadAtEnd(const CXXRecordDecl *Class) {
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor() ||
      Class->isInStdNamespace())
    return false;
  const CXXDestructorDecl *End = Class->getDestructor();
  bool May = !End || (End->isUserProvided() && !End->getBody());
  walk(End ? End->getBody() : nullptr, [&](const Stmt &Node, const Stmt *) {
    const auto *Call = dyn_cast<CallExpr>(&Node);
    May |= Call ? libraryName(*Call) != "free"
                : isa<OMPExecutableDirective, OpenACCConstructStmt>(Node);
  });
  for (const CXXBaseSpecifier &Base : Class->bases())
    May |= mayOffloadAtEnd(Base.getType()->getAsCXXRecordDecl());
  for (const FieldDecl *Field : Class->fields())
    May |= mayOffloadAtEnd(
        Field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl());
  return May;
}

void Interpreter::constructTemporary(const Expr &Made) {
  const Value Object = newTemporary(&Made);
  const QualType Type = Made.getType();
  initialize(Object, Type, &Made, Made);
  // The graph doesn't have the ends of temporaries, and nothing follows the
  // array of an initializer_list.
  if (Type->isArrayType() || mayOffloadAtEnd(Type->getAsCXXRecordDecl()))
    Heap.escape(Now, Object);
}

void Interpreter::destroy(const Value &Object, QualType Type, const Stmt &At) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr
                    : Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor())
    return;
  if (const QualType Owned = ownedElement(Type); !Owned.isNull())
    if (const Value Pointee = Heap.loadPointer(Now, Object); classOf(Pointee))
      destroy(Pointee, Heap.AST.getCanonicalTagType(classOf(Pointee)), At);
  if (isHandle(Type) || isSelfContained(Type))
    return Heap.clobber(Now, Object);
  const CXXDestructorDecl *End = Class->getDestructor();
  if (!End || (End->isUserProvided() && !follow(End, At, {}, &Object)) ||
      Type->isArrayType() || Class->isInStdNamespace())
    return Heap.escape(Now, Object);
  const SmallVector<const FieldDecl *> Fields(Class->fields());
  for (const FieldDecl *Field : llvm::reverse(Fields))
    if (IsLive)
      destroy(Heap.member(Object, *Field), Field->getType(), At);
  for (const CXXBaseSpecifier &Base : llvm::reverse(Class->bases()))
    if (IsLive)
      destroy(Object, Base.getType(), At);
}

void Interpreter::allocate(const CXXNewExpr &New) {
  const FunctionDecl *Allocator = New.getOperatorNew();
  const bool IsPlain = Allocator &&
                       Allocator->isReplaceableGlobalAllocationFunction() &&
                       !Allocator->isDefined() && !Heap.Link.replacesNew();
  const QualType Type = New.getAllocatedType();
  if (IsPlain) {
    const Term *Bytes = Heap.sizeOf(Type);
    if (const std::optional<const Expr *> Count = New.getArraySize())
      Bytes =
          Pool.binary(BO_Mul, *Count ? eval().number(**Count) : nullptr, Bytes);
    setResult(New, newBlock(New, Space::Host, Bytes, New.hasInitializer()));
  } else {
    callUnseen(nullptr, New,
               {const_cast<CXXNewExpr &>(New).getPlacementArgs(),
                New.getNumPlacementArgs()},
               nullptr);
  }
  const Expr *Init = New.getInitializer();
  if (Init && !isa<ImplicitValueInitExpr>(Init))
    initialize(eval().value(New), New.isArray() ? Init->getType() : Type, Init,
               New);
}

} // namespace rowmap::flow
