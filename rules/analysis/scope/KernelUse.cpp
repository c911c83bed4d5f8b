//===- KernelUse.cpp - What CUDA kernels do with an argument --------------===//

#include "rules/analysis/scope/KernelUse.h"
#include "rules/analysis/scope/KernelSwitches.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SetVector.h"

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
  const StringRef Text = Lexer::getSourceText(
      CharSourceRange::getTokenRange(Function.getSourceRange()),
      Context.getSourceManager(), Context.getLangOpts());
  return llvm::any_of(
      std::array{"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__", "__gfx"},
      [&](StringRef Macro) { return Text.contains(Macro); });
}

/// Whether the format of \p Printf has a `%s` for argument \p Position.
bool printsAsString(const CallExpr &Printf, unsigned Position) {
  const auto *Format =
      dyn_cast<StringLiteral>(Printf.getArg(0)->IgnoreParenImpCasts());
  StringRef Rest = Format ? Format->getBytes() : "";
  for (unsigned Next = 1; !(Rest = Rest.split('%').second).empty();) {
    if (Rest.consume_front("%"))
      continue;
    const size_t Letter = Rest.find_first_not_of("0123456789+-#.* ");
    Next += Rest.take_front(Letter).count('*');
    if (Next++ == Position)
      return Rest.substr(Letter).starts_with("s");
  }
  return false;
}

/// What a value leads to. Owner is a struct with the first of the members that
/// are followed, the level after it one with the second, and so on.
enum Level : unsigned { Block, Rows, Owner };

class Follower {
public:
  explicit Follower(const UseIndex &Index, MemberChain Members = {})
      : Index(Index), Link(Index.program().linkage()), Members(Members) {}

  KernelUse run(ArrayRef<const Expr *> Starts) {
    for (const Expr *Start : Starts)
      Pending.push_back({Start, Members.empty() ? Block : Owner});
    while (!Pending.empty()) {
      const auto [Value, Points] = Pending.pop_back_val();
      Function = Index.function(*Value);
      InKernel = Function &&
                 (isDeviceCode(*Function) || CalledByKernel.contains(Function));
      if (Points < Owner && isReference(*Value))
        followPlace(*Value, Points);
      else
        followValue(*Value, Points);
    }
    // Structs may be assigned to each other, but not to or from any others.
    if (AssignedTo != AssignedFrom)
      escape(Owner);
    if (IsUnsure)
      Result.TouchesBlock = Result.TouchesRows = false;
    Result.MayWriteMember |= Result.MayWriteBlock && !Members.empty() &&
                             Members.back()->getType()->isArrayType();
    return Result;
  }

private:
  /// Whether \p Value is what a pending reference is bound to.
  bool isReference(const Expr &Value) const {
    return Places.contains(&Value) ||
           (InKernel && isa<CallExpr>(Value) && Value.isGLValue());
  }

  void write(Level Where) {
    (Where == Rows ? Result.MayWriteRows : Result.MayWriteBlock) = true;
  }

  void touch(const Expr &Place, Level Where) {
    Result.IsUsedByHost |= !InKernel;
    if (!InKernel || Where >= Owner)
      return;
    (Where == Block ? Result.MayTouchBlock : Result.MayTouchRows) = true;
    if (!Switches.mayTurnOff(Place))
      (Where == Block ? Result.TouchesBlock : Result.TouchesRows) = true;
  }

  void loseSight(Level Points) {
    Result.MayTouchBlock |= Points != Rows;
    Result.MayTouchRows = true;
  }

  void escape(Level Points) {
    write(Points);
    write(Rows);
    Result.IsUsedByHost |= !InKernel;
    loseSight(Points);
    Result.MayBeKept = true;
    Result.MayWriteMember |= Points >= Owner;
    IsUnsure |= Points >= Owner;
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
        Points == Rows && (Node.getType()->isBooleanType() ||
                           (Comparison && Comparison->isEqualityOp()));
    if (Node.getType()->isBooleanType() || Node.getType()->isVoidType() ||
        isa_and_nonnull<UnaryExprOrTypeTraitExpr>(User))
      return;
    if (const QualType Target = Node.getType()->getPointeeType();
        Points == Rows && isa<ExplicitCastExpr>(Node.IgnoreParenImpCasts()) &&
        !Target.isNull() && Target->isObjectType() &&
        !Target->isIncompleteType())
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
    if (isa_and_nonnull<ReturnStmt>(User) && !followResult(Points))
      return escape(Points);
    const auto *Outer = dyn_cast_or_null<Expr>(User);
    if (!Outer)
      return;
    if (Points >= Owner && followOwner(*Outer, Points))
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
  bool followOwner(const Expr &User, Level Points) {
    if (const auto *Member = dyn_cast<MemberExpr>(&User)) {
      if (const auto *Method =
              dyn_cast<CXXMethodDecl>(Member->getMemberDecl())) {
        if (!followObject(*Method, Index.user(*Member), Points))
          escape(Points);
      } else if (Link.canonical(*Member->getMemberDecl()) ==
                 Link.canonical(*Members[Points - Owner])) {
        followMember(*Member, Points);
      }
      return true;
    }
    const auto *Unary = dyn_cast<UnaryOperator>(&User);
    const auto *Copy = dyn_cast<CXXConstructExpr>(&User);
    if (!isa<ArraySubscriptExpr, MaterializeTemporaryExpr,
             CXXBindTemporaryExpr>(User) &&
        !(Unary && !Unary->isArithmeticOp()) &&
        !(Copy && Copy->getConstructor()->isTrivial()))
      return false;
    Pending.push_back({&User, Points});
    return true;
  }

  /// \p Name is the next of the members, in a struct of the level \p Points.
  void followMember(const Expr &Name, Level Points) {
    const QualType Type = Members[Points - Owner]->getType();
    IsUnsure |= InKernel && Switches.mayTurnOff(Name);
    if (Type->isScalarType() && !isa<CXXThisExpr>(Name) && !isRead(Name, Index))
      return escape(Points);
    if (Points - Owner + 1 < Members.size())
      return Pending.push_back({&Name, Level(Points + 1)});
    if (Type->isReferenceType())
      Places.insert(&Name);
    if (!Type->isArithmeticType() && !Type->isEnumeralType())
      Pending.push_back({&Name, Block});
  }

  /// Follows the object of \p Call into \p Method, and returns whether it can.
  bool followObject(const CXXMethodDecl &Method, const Stmt *Call,
                    Level Points) {
    const FunctionDecl *Definition =
        Method.isVirtual() ? nullptr : enter(Method, Call);
    if (!Definition || !Entered.insert({Definition, Points}).second)
      return Definition;
    const bool IsLambda = Method.getParent()->isLambda();
    const LambdaCapture *Capture = IsLambda && Points >= Owner
                                       ? captureOf(*Members[Points - Owner])
                                       : nullptr;
    walk(Definition->getBody(), [&](const Stmt &Node, const Stmt *) {
      const auto *Name = dyn_cast<DeclRefExpr>(&Node);
      if (!IsLambda && isa<CXXThisExpr>(Node))
        Pending.push_back({cast<Expr>(&Node), Points});
      else if (Capture &&
               (Capture->capturesVariable()
                    ? Name && Name->getDecl() == Capture->getCapturedVar()
                    : isa<CXXThisExpr>(Node)))
        followMember(cast<Expr>(Node), Points);
    });
    return true;
  }

  /// The definition of \p Callee, if that tells what \p Call does.
  const FunctionDecl *enter(const FunctionDecl &Callee, const Stmt *Call) {
    const FunctionDecl *Definition = Link.definition(&Callee);
    if (!Definition || !Definition->getBody() ||
        !Index.function(*Definition->getBody()) ||
        (InKernel && differsOnDevice(*Definition)))
      return nullptr;
    if (!InKernel || !isa_and_nonnull<CallExpr>(Call))
      return Definition;
    if (DeviceCallee &Known = CalledByKernel[Definition];
        Known.Calls.insert(cast<Expr>(Call)))
      for (const Level Points : Known.Results)
        Pending.push_back({cast<Expr>(Call), Points});
    return Definition;
  }

  /// Goes on at the calls of the function at hand; false if none are known.
  bool followResult(Level Points) {
    const auto Known = CalledByKernel.find(Function);
    if (Known == CalledByKernel.end())
      return false;
    if (Known->second.Results.insert(Points))
      for (const Expr *Call : Known->second.Calls)
        Pending.push_back({Call, Points});
    return true;
  }

  /// \p Operand is a side of the assignment \p Call of whole structs.
  void followAssignment(const CallExpr &Call, const Expr &Operand,
                        Level Points) {
    if (&Operand == Call.getArg(0)) {
      AssignedTo.insert(&Call);
      return;
    }
    AssignedFrom.insert(&Call);
    if (const VarDecl *Copy = namedVariable(Call.getArg(0));
        Copy && !Copy->getType()->isReferenceType())
      followVariable(Copy, Points);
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
      IsLaunched |= enterKernel(*Launch, *Address.getSubExpr(), Block);
    }
    return IsLaunched;
  }

  void followBinary(const BinaryOperator &Operator, const Expr &Operand,
                    Level Points) {
    if (Operator.getOpcode() == BO_Assign) {
      if (Operator.getLHS() == &Operand) {
        if (Points >= Owner && !namedVariable(&Operand))
          escape(Points);
        return;
      }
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
    const auto *Member = dyn_cast<MemberExpr>(&Place);
    if (const auto *Method =
            Member ? dyn_cast<CXXMethodDecl>(Member->getMemberDecl()) : nullptr;
        Method && InKernel && followObject(*Method, User, Where))
      return;
    if (isa_and_nonnull<ReturnStmt>(User) && followResult(Where))
      return;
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
      write(Block);
    if (Place.getType()->isPointerType())
      Pending.push_back({&Place, Rows});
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
      Switches.noteLaunch(Call);
      if (differsOnDevice(*Kernel)) {
        write(Rows);
        if (Points >= Owner) {
          write(Block);
          loseSight(Points);
        }
      }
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
    if (Points >= Owner)
      return escape(Points);
    loseSight(Points);
    const QualType Type = Parameter ? Parameter->getType() : QualType();
    if (Type.isNull() || !pointsToConst(Type))
      write(Points);
    if (Type.isNull() || !Type->isPointerType() ||
        !pointsToConst(Type->getPointeeType()))
      if (Points == Block)
        write(Rows);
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
    if (Method && Points >= Owner && Method->isTrivial() &&
        isa<CXXOperatorCallExpr>(Call))
      return followAssignment(Call, Argument, Points);
    if (Method && Position == ~0U && Points >= Owner &&
        followObject(*Method, &Call, Points))
      return;
    if (const FunctionDecl *Definition = enter(*Callee, &Call);
        Definition && Position < Definition->getNumParams())
      return followVariable(Definition->getParamDecl(Position), Points);
    Result.IsUsedByHost |= !InKernel;
    const StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
    if (Name == "printf") {
      if (printsAsString(Call, Position))
        touch(Argument, Points);
      return;
    }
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
  const MemberChain Members;
  KernelUse Result;
  /// Whether the member may get another value than the host's, or go unused.
  bool IsUnsure = false;
  KernelSwitches Switches{Index, Members};
  llvm::DenseSet<std::pair<const FunctionDecl *, unsigned>> Entered;
  /// The uses of a member that is a reference.
  llvm::DenseSet<const Expr *> Places;
  /// The assignments of whole structs that have an owner on that side.
  llvm::DenseSet<const CallExpr *> AssignedTo, AssignedFrom;
  SmallVector<std::pair<const Expr *, Level>> Pending;
  llvm::DenseSet<std::pair<const VarDecl *, int>> Seen;
  struct DeviceCallee {
    llvm::SmallSetVector<const Expr *, 2> Calls;
    /// What the values that it returns lead to.
    llvm::SmallSetVector<Level, 2> Results;
  };
  /// The functions that the pointer reaches from a kernel.
  llvm::DenseMap<const FunctionDecl *, DeviceCallee> CalledByKernel;
  /// Where the value at hand is.
  const FunctionDecl *Function = nullptr;
  bool InKernel = false;
};

} // namespace

KernelUse kernelUse(const Expr &Pointer, const UseIndex &Index) {
  return Follower(Index).run(&Pointer);
}

KernelUse kernelUse(const Expr &Object, MemberChain Members,
                    const UseIndex &Index) {
  return Follower(Index, Members).run(&Object);
}

KernelUse kernelUse(const VarDecl &Symbol, const UseIndex &Index,
                    MemberChain Members) {
  SmallVector<const Expr *> Uses;
  for (const DeclRefExpr *Use : Index.uses(Symbol))
    if (isDeviceCode(*Index.function(*Use)))
      Uses.push_back(Use);
  return Follower(Index, Members).run(Uses);
}

const LambdaCapture *captureOf(const FieldDecl &Field) {
  const auto *Closure = dyn_cast<CXXRecordDecl>(Field.getParent());
  return Closure && Closure->isLambda()
             ? Closure->getCapture(Field.getFieldIndex())
             : nullptr;
}

} // namespace rowmap
