//===- KernelUse.cpp - What CUDA kernels do with an argument --------------===//

#include "rules/analysis/scope/KernelUse.h"
#include "rules/model/CudaCall.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {
namespace {

bool pointsToConst(QualType Type) {
  return !Type->getPointeeType().isNull() &&
         Type->getPointeeType().isConstQualified();
}

/// Whether the device may compile another body for \p Function than the host,
/// whose body is the one at hand.
bool differsOnDevice(const FunctionDecl &Function) {
  const ASTContext &Context = Function.getASTContext();
  return Lexer::getSourceText(
             CharSourceRange::getTokenRange(Function.getSourceRange()),
             Context.getSourceManager(), Context.getLangOpts())
      .contains("__CUDA_ARCH__");
}

/// Whether \p Test asks a member of \p Record for a setting, such as the side
/// that its data is on.
bool testsSetting(const Expr &Test, const RecordDecl &Record) {
  const Expr *Value = Test.IgnoreParenImpCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(Value))
    return testsSetting(*Not->getSubExpr(), Record);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
    const Expr &Left = *Binary->getLHS(), &Right = *Binary->getRHS();
    return Binary->isLogicalOp()
               ? testsSetting(Left, Record) || testsSetting(Right, Record)
               : testsSetting(Left, Record) &&
                     Right.isEvaluatable(Record.getASTContext());
  }
  const auto *Member = dyn_cast<MemberExpr>(Value);
  return Member && Member->getMemberDecl()->getDeclContext() == &Record;
}

/// What a value leads to. Owner is a struct with the field that is followed.
enum class Level { Owner, Block, Rows };

class Follower {
public:
  explicit Follower(const UseIndex &Index, const FieldDecl *Field = nullptr)
      : Index(Index), Link(Index.program().linkage()), Field(Field) {}

  KernelUse run(ArrayRef<const Expr *> Starts) {
    for (const Expr *Start : Starts)
      Pending.push_back({Start, Field ? Level::Owner : Level::Block});
    while (!Pending.empty()) {
      const auto [Value, Points] = Pending.pop_back_val();
      const FunctionDecl *Function = Index.function(*Value);
      InKernel = Function &&
                 (isDeviceCode(*Function) || CalledByKernel.contains(Function));
      followValue(*Value, Points);
    }
    if (IsUnsure)
      Result.TouchesBlock = Result.TouchesRows = false;
    return Result;
  }

private:
  void write(Level Where) {
    (Where == Level::Rows ? Result.MayWriteRows : Result.MayWriteBlock) = true;
  }

  /// Whether \p Node is in a branch that a constant argument turns off, or that
  /// a setting of the field's struct may.
  bool isSwitchedOff(const Stmt &Node) const {
    for (const Stmt *Inner = &Node; const Stmt *Outer = Index.parent(*Inner);
         Inner = Outer) {
      const auto *If = dyn_cast<IfStmt>(Outer);
      const auto *Choice = dyn_cast<ConditionalOperator>(Outer);
      const Expr *Test = If ? If->getCond() : nullptr;
      if (Choice)
        Test = Choice->getCond();
      if (Field && isa<SwitchStmt>(Outer))
        return true;
      if (!Test || Test == Inner)
        continue;
      if (Field && testsSetting(*Test, *Field->getParent()))
        return true;
      bool Wanted = Inner == (If ? If->getThen() : Choice->getTrueExpr());
      if (const auto *Not = asOperator(Test->IgnoreParenImpCasts(), UO_LNot)) {
        Test = Not->getSubExpr();
        Wanted = !Wanted;
      }
      if (const auto Flag = Flags.find(namedVariable(Test));
          Flag != Flags.end() && Flag->second == !Wanted)
        return true;
    }
    return false;
  }

  void touch(const Expr &Place, Level Where) {
    if (!InKernel)
      Result.IsUsedByHost = true;
    else if (Where != Level::Owner && !isSwitchedOff(Place))
      (Where == Level::Block ? Result.TouchesBlock : Result.TouchesRows) = true;
  }

  void escape(Level Points) {
    write(Points);
    write(Level::Rows);
    Result.IsUsedByHost |= !InKernel;
    IsUnsure |= Points == Level::Owner;
  }

  void followVariable(const VarDecl *Variable, Level Points) {
    if (!Variable || !Variable->hasLocalStorage())
      return escape(Points);
    if (Seen.insert({Variable, static_cast<int>(Points)}).second)
      for (const DeclRefExpr *Use : Index.uses(*Variable))
        Pending.push_back({Use, Points});
  }

  /// \p Value is a pointer, or a variable that holds one.
  void followValue(const Expr &Value, Level Points) {
    const Expr &Node = Index.withCasts(Value);
    const Stmt *User = Index.parent(Node);
    const auto *Comparison = dyn_cast_or_null<BinaryOperator>(User);
    Result.TestsRows |=
        Points == Level::Rows && (Node.getType()->isBooleanType() ||
                                  (Comparison && Comparison->isEqualityOp()));
    if (Node.getType()->isBooleanType() || Node.getType()->isVoidType() ||
        isa_and_nonnull<UnaryExprOrTypeTraitExpr>(User))
      return;
    if (const QualType Target = Node.getType()->getPointeeType();
        Points == Level::Rows &&
        isa<ExplicitCastExpr>(Node.IgnoreParenImpCasts()) && !Target.isNull() &&
        Target->isObjectType() && !Target->isIncompleteType())
      Result.RowAlignment =
          std::max(Result.RowAlignment,
                   Index.program().context().getTypeAlignInChars(Target));
    if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(User)) {
      for (const Decl *Declared : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared);
            Variable && Variable->getInit() == &Node)
          followVariable(Variable, Points);
      return;
    }
    if (isa_and_nonnull<ReturnStmt>(User))
      return escape(Points);
    const auto *Outer = dyn_cast_or_null<Expr>(User);
    if (!Outer)
      return;
    if (Points == Level::Owner && followOwner(*Outer))
      return;
    if (const auto *Call = dyn_cast<CallExpr>(Outer))
      return followArgument(*Call, Node, Points);
    if (isa<ArraySubscriptExpr, MemberExpr>(Outer))
      return followPlace(*Outer, Points);
    if (isa<ConditionalOperator>(Outer))
      return Pending.push_back({Outer, Points});
    if (const auto *Unary = dyn_cast<UnaryOperator>(Outer))
      return followUnary(*Unary, Points);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Outer))
      return followBinary(*Binary, Node, Points);
    escape(Points);
  }

  /// Returns false if \p User is none of the uses that only a struct has.
  bool followOwner(const Expr &User) {
    if (const auto *Member = dyn_cast<MemberExpr>(&User)) {
      if (const auto *Method = dyn_cast<CXXMethodDecl>(Member->getMemberDecl()))
        followObject(*Method);
      if (Link.canonical(*Member->getMemberDecl()) != Link.canonical(*Field))
        return true;
      IsUnsure |= InKernel && isSwitchedOff(*Member);
      if (isRead(*Member, Index))
        Pending.push_back({Member, Level::Block});
      else
        escape(Level::Owner);
      return true;
    }
    const auto *Unary = dyn_cast<UnaryOperator>(&User);
    const auto *Copy = dyn_cast<CXXConstructExpr>(&User);
    if (!isa<ArraySubscriptExpr, MaterializeTemporaryExpr>(User) &&
        !(Unary && !Unary->isArithmeticOp()) &&
        !(Copy && Copy->getConstructor()->isTrivial()))
      return false;
    Pending.push_back({&User, Level::Owner});
    return true;
  }

  /// Follows the object of a call to \p Method.
  void followObject(const CXXMethodDecl &Method) {
    const FunctionDecl *Definition = enter(Method);
    if (!Definition || Method.isVirtual())
      return escape(Level::Owner);
    if (Entered.insert(Definition).second)
      walk(Definition->getBody(), [&](const Stmt &Node, const Stmt *) {
        if (isa<CXXThisExpr>(Node))
          Pending.push_back({cast<Expr>(&Node), Level::Owner});
      });
  }

  /// The definition of \p Callee, if that tells what the call does.
  const FunctionDecl *enter(const FunctionDecl &Callee) {
    const FunctionDecl *Definition = Link.definition(&Callee);
    if (!Definition || !Definition->getBody() ||
        !Index.function(*Definition->getBody()) ||
        (InKernel && differsOnDevice(*Definition)))
      return nullptr;
    if (InKernel)
      CalledByKernel.insert(Definition);
    return Definition;
  }

  void followUnary(const UnaryOperator &Operator, Level Points) {
    if (Operator.getOpcode() == UO_Deref)
      followPlace(Operator, Points);
    else if (Operator.isIncrementDecrementOp())
      Pending.push_back({&Operator, Points});
    else if (Operator.getOpcode() != UO_LNot && !followLaunchList(Operator))
      escape(Points);
  }

  /// Follows `&p` in the argument list of `cudaLaunchKernel`, if it is in one.
  bool followLaunchList(const UnaryOperator &Address) {
    const auto *Items = dyn_cast_or_null<InitListExpr>(Index.user(Address));
    const auto *Declaration =
        Items ? dyn_cast_or_null<DeclStmt>(Index.parent(*Items)) : nullptr;
    if (!Declaration || !Declaration->isSingleDecl())
      return false;
    bool IsLaunched = false;
    for (const DeclRefExpr *Use :
         Index.uses(*cast<VarDecl>(Declaration->getSingleDecl()))) {
      const std::optional<CudaCall> Launch = readCudaCall(*Index.user(*Use));
      if (!Launch || Launch->Action != RoutineKind::Launch)
        return false;
      IsLaunched |= enterKernel(*Launch, *Address.getSubExpr(), Level::Block);
    }
    return IsLaunched;
  }

  void followBinary(const BinaryOperator &Operator, const Expr &Operand,
                    Level Points) {
    if (Operator.getOpcode() == BO_Assign) {
      if (Operator.getLHS() == &Operand)
        return;
      followVariable(namedVariable(Operator.getLHS()), Points);
    }
    if (Operator.getType()->isPointerType())
      Pending.push_back({&Operator, Points});
    else if (!Operand.getType()->isPointerType())
      escape(Points);
  }

  /// \p Place is an lvalue in the block or in a row.
  void followPlace(const Expr &Place, Level Where) {
    const Stmt *User = Index.parent(Place);
    if (isa_and_nonnull<ParenExpr, MemberExpr>(User))
      return followPlace(*cast<Expr>(User), Where);
    if (isa_and_nonnull<UnaryExprOrTypeTraitExpr>(User))
      return;
    const auto *Cast = dyn_cast_or_null<CastExpr>(User);
    if ((Cast && Cast->getCastKind() == CK_ArrayToPointerDecay) ||
        asOperator(User, UO_AddrOf))
      return Pending.push_back({cast<Expr>(User), Where});

    touch(Place, Where);
    const bool IsRead = Cast && (Cast->getCastKind() == CK_LValueToRValue ||
                                 Cast->getType().isConstQualified());
    if (!IsRead)
      write(Where);
    // The middle level of a deeper table belongs to the table.
    if (!IsRead && Place.getType()->isPointerType() && !isa<MemberExpr>(Place))
      write(Level::Block);
    if (Place.getType()->isPointerType())
      Pending.push_back({&Place, Level::Rows});
  }

  /// Notes which of the kernel's parameters \p Launch makes true or false.
  void noteFlags(const CudaCall &Launch) {
    for (const CudaArgument &Given : Launch.Arguments) {
      std::optional<bool> Truth;
      if (bool Value = false;
          Given.Parameter && Given.Value->getType()->isIntegerType() &&
          Given.Value->EvaluateAsBooleanCondition(Value,
                                                  Index.program().context()) &&
          llvm::all_of(Index.uses(*Given.Parameter),
                       [&](const Expr *Use) { return isRead(*Use, Index); }))
        Truth = Value;
      std::optional<bool> &Known =
          Flags.try_emplace(Given.Parameter, Truth).first->second;
      if (Known != Truth)
        Known.reset();
    }
  }

  /// Returns whether \p Argument is one of those that \p Call gives the device.
  bool enterKernel(const CudaCall &Call, const Expr &Argument, Level Points) {
    const auto *Given = llvm::find_if(Call.Arguments, [&](const auto &Next) {
      return Next.Value == Argument.IgnoreParenCasts();
    });
    if (Given == Call.Arguments.end())
      return false;
    Result.IsOnStream |= Call.Stream || Call.Action == RoutineKind::Blas;
    if (const FunctionDecl *Kernel = Link.definition(Call.Kernel);
        Kernel && Kernel->doesThisDeclarationHaveABody()) {
      noteFlags(Call);
      if (differsOnDevice(*Kernel))
        write(Level::Rows);
      followVariable(
          Given->Parameter
              ? Kernel->getParamDecl(Given->Parameter->getFunctionScopeIndex())
              : nullptr,
          Points);
      return true;
    }
    Result.ReachesUnseenKernel = true;
    passUnseen(Given->Parameter, Points);
    return true;
  }

  /// Only the parameter's type tells what may be written.
  void passUnseen(const ParmVarDecl *Parameter, Level Points) {
    if (Points == Level::Owner)
      return escape(Points);
    const QualType Type = Parameter ? Parameter->getType() : QualType();
    if (Type.isNull() || !pointsToConst(Type))
      write(Points);
    if (Type.isNull() || !Type->isPointerType() ||
        !pointsToConst(Type->getPointeeType()))
      if (Points == Level::Block)
        write(Level::Rows);
  }

  void followArgument(const CallExpr &Call, const Expr &Argument,
                      Level Points) {
    if (const std::optional<CudaCall> Cuda = readCudaCall(Call))
      if (enterKernel(*Cuda, Argument, Points))
        return;
    const FunctionDecl *Callee = Call.getDirectCallee();
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (!Callee || (Method && Method->isVirtual()))
      return escape(Points);
    // An operator's object is an argument, and not a parameter.
    const unsigned Position = llvm::find(Call.arguments(), &Argument) -
                              Call.arg_begin() -
                              (Method && isa<CXXOperatorCallExpr>(Call));
    if (Method && Position == ~0U && Points == Level::Owner)
      return followObject(*Method);
    if (const FunctionDecl *Definition = enter(*Callee);
        Definition && Position < Definition->getNumParams())
      return followVariable(Definition->getParamDecl(Position), Points);
    Result.IsUsedByHost |= !InKernel;
    const StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
    if (Name == "printf")
      return;
    if (Name.starts_with("atomic") || Name.starts_with("mem") ||
        Name == "__ldg")
      touch(Argument, Points);
    passUnseen(Position < Callee->getNumParams()
                   ? Callee->getParamDecl(Position)
                   : nullptr,
               Points);
  }

  const UseIndex &Index;
  const Linkage &Link;
  const FieldDecl *Field;
  KernelUse Result;
  /// Whether the field may get another value than the host's, or go unused.
  bool IsUnsure = false;
  llvm::DenseMap<const VarDecl *, std::optional<bool>> Flags;
  llvm::DenseSet<const FunctionDecl *> Entered;
  SmallVector<std::pair<const Expr *, Level>> Pending;
  llvm::DenseSet<std::pair<const VarDecl *, int>> Seen;
  /// `__host__ __device__` functions that the pointer reaches from a kernel.
  llvm::DenseSet<const FunctionDecl *> CalledByKernel;
  bool InKernel = false;
};

} // namespace

KernelUse kernelUse(const Expr &Pointer, const UseIndex &Index) {
  return Follower(Index).run(&Pointer);
}

KernelUse kernelUse(const Expr &Object, const FieldDecl &Field,
                    const UseIndex &Index) {
  return Follower(Index, &Field).run(&Object);
}

KernelUse kernelUse(const VarDecl &Symbol, const UseIndex &Index) {
  SmallVector<const Expr *> Uses;
  for (const DeclRefExpr *Use : Index.uses(Symbol))
    if (isDeviceCode(*Index.function(*Use)))
      Uses.push_back(Use);
  return Follower(Index).run(Uses);
}

} // namespace rowmap
