//===- Statements.cpp - Declarations, assignments and accesses ------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "clang/AST/DeclOpenACC.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::flow {

void Interpreter::transfer(const Step &Next) {
  if (Next.Initializer)
    return initializeMember(*Next.Initializer);
  if (const VarDecl *Ended = Next.Destroyed) {
    if (Ended->hasInit() && !Ended->isNRVOVariable())
      destroy(eval().place(*Ended), Ended->getType(), *Ended->getInit());
    return;
  }
  // The CFG has the operands of a directive's clauses after its statement.
  if (Now.Open && !Next.Around.Region && isa<Expr>(Next.Node))
    return;
  reach(Next.Around.Region);
  IsConcurrent = Current->IsConcurrent || Next.Around.IsConcurrent;

  const Stmt &Node = *Next.Node;
  if (const auto *Cast = dyn_cast<CastExpr>(&Node)) {
    const Expr &Operand = *Cast->getSubExpr();
    if (Cast->getCastKind() == CK_PointerToIntegral)
      return Heap.escape(Now, eval().value(Operand));
    const Value Place = eval().place(Operand);
    if (!isVariable(Operand))
      access(Operand, Place, false);
    Log.access(Operand, Place, Recorder::Read);
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(&Node)) {
    assignment(*Binary);
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&Node)) {
    update(*Unary->getSubExpr(), Unary->isIncrementOp() ? BO_Add : BO_Sub,
           Pool.number(1), *Unary);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(&Node)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        declare(*Variable);
      else if (isa<OpenACCDeclareDecl>(D))
        Heap.havoc(Now);
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    call(*Call);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(&Node)) {
    initialize(Current->Result, Current->Function.getReturnType(),
               Return->getRetValue(), Node);
  } else if (isa<CXXConstructExpr, InitListExpr>(Node)) {
    constructTemporary(cast<Expr>(Node));
  } else if (const auto *New = dyn_cast<CXXNewExpr>(&Node)) {
    allocate(*New);
  } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Node)) {
    Seen->Points.push_back(point(Node));
    const Value Object = eval().value(*Delete->getArgument());
    lend(Node, Object);
    const QualType Type = Delete->getDestroyedType();
    destroy(Object, Type, Node);
    // It may be of a derived class, or an array.
    if (const auto *Class =
            Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
        Class && Class->hasDefinition() && !Class->hasTrivialDestructor() &&
        (Delete->isArrayForm() || !classOf(Object) ||
         Heap.Link.canonical(*classOf(Object)) != Heap.Link.canonical(*Class)))
      Heap.escape(Now, Object);
    release(Object);
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(&Node)) {
    capture(*Lambda);
  } else if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(&Node)) {
    initialize(newTemporary(Literal), Literal->getType(),
               Literal->getInitializer(), Node);
  } else if (const Directive *D = Heap.In.directive(&Node)) {
    D->isStructured() ? close(*D) : standAlone(*D);
  } else {
    for (const Stmt *Operand : Node.children())
      if (const auto *E = dyn_cast_or_null<Expr>(Operand))
        Heap.escape(Now, argument(*E));
  }
}

void Interpreter::capture(const LambdaExpr &Lambda) {
  const Value Closure = newTemporary(&Lambda);
  for (const auto [Init, Field] :
       llvm::zip(Lambda.capture_inits(), Lambda.getLambdaClass()->fields())) {
    const Value Own = Heap.member(Closure, *Field);
    if (!Field->getType()->isArrayType()) {
      initialize(Own, Field->getType(), Init, Lambda);
    } else if (const auto *Copy = dyn_cast_or_null<ArrayInitLoopExpr>(Init)) {
      Heap.escape(Now, eval().place(*Copy->getCommonExpr()->getSourceExpr()));
      Heap.clobber(Now, Own);
    }
  }
}

void Interpreter::declare(const VarDecl &Variable) {
  const QualType Type = Variable.getType();
  if (!Variable.hasLocalStorage())
    return;
  Log.declare(Variable);
  if (Type->isScalarType()
          ? Log.mappedScalars().contains(Heap.Link.canonical(Variable))
          : !Type->isReferenceType())
    Log.allocate(Heap.variable(Variable), Variable.hasInit());
  if (Type->isFloatingType())
    return;
  const BlockId Id = Heap.variable(Variable);
  Heap.reset(Now, Id);
  Current->Locals.insert(Id);
  Value Own = Heap.address(Id);
  for (QualType Level = Type;
       !Level.isNull() && Level->isVariablyModifiedType();
       Level = elementOf(Level))
    if (const auto *Sized = Heap.AST.getAsVariableArrayType(Level))
      if (const Expr *Length = Sized->getSizeExpr())
        Heap.storeNumber(Now, Heap.address(Heap.temporary(Length)),
                         eval().number(*Length), nullptr);
  if (Variable.hasInit())
    initialize(Own, Type, Variable.getInit(), *Variable.getInit());
}

void Interpreter::initialize(const Value &Place, QualType Type,
                             const Expr *Init, const Stmt &By) {
  if (!Init || Place.Targets.empty())
    return;
  if (Type->isReferenceType())
    return store(Place, Type, eval().place(*Init), By);
  if (isa<ImplicitValueInitExpr>(Init) && Type->isRecordType()) {
    for (const FieldDecl *Field : allFields(*Type->getAsRecordDecl()))
      if (Field->getType()->isRecordType())
        initialize(Heap.member(Place, *Field), Field->getType(), Init, By);
      else if (Field->getType()->isScalarType())
        store(Heap.member(Place, *Field), Field->getType(),
              Value::of(Pool.number(0)), By);
    return;
  }
  if (const CXXConstructExpr *Construct = asConstruction(Init))
    return construct(Place, *Construct);
  const auto *List = dyn_cast<InitListExpr>(Init->IgnoreImplicit());
  if (List && !Type->isScalarType() && !List->isTransparent())
    return initializeList(Place, Type, *List, By);
  if (!Type->isArrayType())
    store(
        Place, Type,
        eval().value(List && List->isTransparent() ? *List->getInit(0) : *Init),
        By);
}

void Interpreter::initializeList(const Value &Place, QualType Type,
                                 const InitListExpr &List, const Stmt &By) {
  if (Type->isArrayType()) {
    const QualType Element = elementOf(Type);
    if (Element->getBaseElementTypeUnsafe()->isArithmeticType())
      return Heap.clobber(Now, Place);
    const Value First = eval().load(Place, Type);
    for (const auto [I, Init] : llvm::enumerate(List.inits()))
      initialize(eval().advance(First, Pool.number(I), Element), Element, Init,
                 By);
    return;
  }
  const RecordDecl *Record = Type->getAsRecordDecl();
  const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Record);
  if (!Record || Record->isUnion() || (Class && Class->getNumBases())) {
    for (const Expr *Init : List.inits())
      if (Init)
        Heap.escape(Now, argument(*Init));
    return Heap.escape(Now, Place);
  }
  unsigned Next = 0;
  for (const FieldDecl *Field : Record->fields())
    if (!Field->isUnnamedBitField() && Next < List.getNumInits())
      initialize(Heap.member(Place, *Field), Field->getType(),
                 List.getInit(Next++), By);
}

void Interpreter::initializeMember(const CXXCtorInitializer &Init) {
  const Expr *Given = Init.getInit();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Given))
    Given = Default->getExpr();
  const Value Object = eval().self();
  if (const FieldDecl *Field = Init.getMember())
    initialize(Heap.member(Object, *Field), Field->getType(), Given, *Given);
  else if (Init.isIndirectMemberInitializer())
    Heap.escape(Now, Object);
  else
    initialize(Object, Given->getType(), Given, *Given);
}

void Interpreter::store(const Value &Place, QualType Type, Value New,
                        const Stmt &By, bool IsWeak) {
  if (isHandle(Type)) {
    Type = Heap.AST.VoidPtrTy;
    New = Heap.loadPointer(Now, New);
  }
  if (const RecordDecl *Record = Type->getAsRecordDecl()) {
    if (!Record->isCompleteDefinition())
      return;
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        store(Place, Base.getType(), New, By, IsWeak);
    for (const FieldDecl *Field : Record->fields()) {
      const QualType Part = Heap.AST.getBaseElementType(Field->getType());
      Value To = Heap.member(Place, *Field), From = Heap.member(New, *Field);
      if (Field->getType()->isArrayType()) {
        To.IsInElement = From.IsInElement = true;
        To.Instance = From.Instance = nullptr;
      }
      store(To, Part, eval().load(From, Part), By, IsWeak);
    }
    return;
  }
  if (!isNumberType(Type) && !isAddressType(Type))
    return;
  // A kernel that stores a row in its own slot attaches it.
  if (Now.Kernel && Place.only() && New.Table == Place.only()->Block &&
      same(New.RowIndex, Place.Subscript) && isZero(New.Column))
    return change(Place, [](BlockState &Table) { Table.MayBeAttached = true; });

  const Target *Only = Place.only();
  const bool IsVariable = Only && !Only->Path && !Place.IsElement &&
                          Heap.block(Only->Block).Kind != BlockKind::Heap &&
                          Heap.block(Only->Block).Kind != BlockKind::Foreign;
  if (Now.Kernel && IsVariable) {
    const CellId Cell = Heap.cell(*Only);
    const Value *Old = Heap.lookup(Now, Cell);
    if (Old || Heap.isExposed(Now, Only->Block))
      BeforeKernel.try_emplace(Cell, Old ? *Old : Value::unknown());
  } else if (Now.Kernel && !(Only && Current->Locals.contains(Only->Block) &&
                             Now.Kernel->Function != &Current->Function)) {
    // The device's copy changes, and the host's may or may not follow.
    IsWeak = New.MayBeOther = true;
  }
  if (isNumberType(Type))
    Heap.storeNumber(Now, Place, New.Number, &By, IsWeak);
  else
    Heap.storePointer(Now, Place, std::move(New), &By, IsWeak);
}

void Interpreter::assign(const Expr &Target, Value New, const Expr &By) {
  const Value Place = eval().place(Target);
  access(Target, Place, true);
  Log.access(Target, Place, Recorder::Write, &By);
  const QualType Type = Target.getType();
  const auto *Plain = dyn_cast<BinaryOperator>(&By);
  const Expr *Given =
      Plain && Plain->getOpcode() == BO_Assign && Place.IsElement
          ? Plain->getRHS()
          : nullptr;
  const Term *Counter = Place.only() ? asCounter(Place.Subscript) : nullptr;
  if (Given && isAddressType(Type))
    measureRow(Place, *Given, New);
  const bool NamesElement = Given && Counter && !Now.Kernel && New.Number &&
                            !New.Number->Constant && !New.Number->HasCounter &&
                            isa<DeclRefExpr>(Given->IgnoreParenImpCasts()) &&
                            New.Number->Plain->Id > Counter->Id;
  const std::optional<int64_t> Flag = constant(New.Number);
  // A thread may have its own copy of a variable.
  store(Place, Type, std::move(New), By,
        IsConcurrent && !Now.Kernel && !Place.IsElement && isAddressType(Type));
  // An array has no cell for each element, but a flag in one is a known fact.
  if (Flag && Place.IsElement && !Now.Kernel && !IsConcurrent)
    if (const Term *Element = eval().number(Target);
        Element && !Element->HasCounter)
      Now.PathConditions.set(Element->Plain->Id, *Flag != 0);
  // After `len[i] = width`, the element is the name that outlives the round.
  if (NamesElement)
    if (const Term *Element = eval().number(Target))
      store(eval().place(*Given->IgnoreParenImpCasts()), Type,
            Value::of(Element), By);
}

void Interpreter::update(const Expr &Target, BinaryOperatorKind Op,
                         const Term *Amount, const Expr &By) {
  const QualType Type = Target.getType();
  Value Old = eval().value(Target);
  const Value Place = eval().place(Target);
  Heap.use(Now, Place);
  Log.access(Target, Place, Recorder::Read);
  if (Op == BO_Add)
    noteCursorMove(Target, Amount);
  if (Type->isPointerType())
    Old = eval().advance(std::move(Old), Op == BO_Add ? Amount : nullptr,
                         Type->getPointeeType());
  else if (isNumberType(Type) && Heap.AST.getIntWidth(Type) >= 32)
    Old = Value::of(Pool.binary(Op, Old.Number, Amount));
  else
    Old = Value::unknown();
  if (Type->isUnsignedIntegerType() && constant(Old.Number).value_or(0) < 0)
    Old.Number = nullptr;
  assign(Target, std::move(Old), By);
}

void Interpreter::assignment(const BinaryOperator &Node) {
  const Expr &Target = *Node.getLHS();
  if (Target.getType()->isFloatingType()) {
    const Value Place = eval().place(Target);
    if (Node.isCompoundAssignmentOp()) {
      Heap.use(Now, Place);
      Log.access(Target, Place, Recorder::Read);
    }
    access(Target, Place, true);
    Log.access(Target, Place, Recorder::Write, &Node);
  } else if (Node.isCompoundAssignmentOp()) {
    update(Target, BinaryOperator::getOpForCompoundAssignment(Node.getOpcode()),
           eval().number(*Node.getRHS()), Node);
  } else {
    assign(Target, eval().value(*Node.getRHS()), Node);
  }
}

static bool namesDevicePointers(const Directive &Kernel) {
  for (const Directive *D = &Kernel; D; D = D->Enclosing)
    if (D->find(ClauseKind::DevicePtr))
      return true;
  return false;
}

/// Whether the file may have left out code that goes with the kernel under way.
static bool isHidden(const State &Now) {
  return Now.Kernel &&
         Now.Traits &
             (Now.Kernel->Model == Model::OpenMP ? HidesOpenMP : HidesOpenACC);
}

void Interpreter::touch(Touch::Kind What, const Expr &Node,
                        const Value &Place) {
  if (Now.Kernel && !isHidden(Now))
    Seen->Touches.push_back({What, &Node, Place, Now.Kernel, Current->Context});
  else if (!Now.Kernel)
    for (const Target &T : Place.Targets)
      Heap.noteHostUse(T.Block, Node,
                       What == Touch::Write ? HostUse::Write : HostUse::Read);
}

void Interpreter::lend(const Stmt &Call, const Value &Given) {
  if (!Now.Kernel && !Given.Targets.empty())
    for (const BlockId Id : Heap.reachable(Now, Given))
      Heap.noteHostUse(Id, Call, HostUse::Lend);
}

void Interpreter::access(const Expr &Object, const Value &Place, bool IsWrite) {
  if (isHidden(Now))
    return;
  touch(IsWrite ? Touch::Write : Touch::Read, Object, Place);
  if (IsWrite && Now.Kernel)
    kernelWrites(Object, Place);
  else if (IsWrite)
    change(Place, [](BlockState &Status) { Status.Life.discardResults(); });
  else if (!Object.getType()->isPointerType())
    Heap.use(Now, Place);
  if (Place.Targets.empty() || isVariable(Object))
    return;
  const Target &First = Place.Targets.front();
  if (!Now.Kernel && !First.IsCopy &&
      Heap.block(First.Block).Where != Space::Device)
    return;
  if (Now.Kernel && !(Place.Table && Place.Depth) &&
      !namesDevicePointers(*Now.Kernel))
    return;
  // A mapper may map the rows of any member, even without a clause.
  if (Now.Kernel && Now.Traits & HasMappers &&
      isa_and_nonnull<MemberExpr>(Place.Root))
    return;
  Memory Accessed = Heap.describe(Now, Place);
  if (Now.Kernel ? Accessed.Where == Space::Unknown
                 : Accessed.Where != Space::Device)
    return;
  Access Made{point(Object), std::move(Accessed), IsWrite};
  if (Now.Kernel) {
    Made.Root = Place.Root;
    Made.Depth = Place.Table ? Place.Depth : 0;
  }
  if (Made.Depth) {
    Made.Table = Heap.describe(Now, Heap.address(Place.Table));
    const BlockState Table = Heap.status(Now, Place.Table);
    const Term *LastIndex = Pool.extreme(Place.RowIndex, true);
    Made.HasFirstRow = Table.HasFirstRow;
    Made.IsUnattached =
        !Table.MayBeAttached &&
        (!Table.HasFirstRow ||
         (LastIndex && Place.RowIndex->HasCounter && !isZero(LastIndex)));
  }
  Seen->Accesses.push_back(std::move(Made));
}

} // namespace rowmap::flow
