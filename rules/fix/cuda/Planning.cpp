//===- Planning.cpp - Plans device copies of host tables ------------------===//

#include "rules/fix/cuda/Planning.h"
#include "rules/edit/Names.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {

static constexpr StringRef WriteItOut = "write it out, and run rowmap again";

static bool onlyAsks(const CXXMethodDecl &Method) {
  const std::string Name = Method.getNameAsString();
  const CXXRecordDecl &Class = *Method.getParent();
  return Class.isInStdNamespace() &&
         (llvm::is_contained({"data", "size", "operator[]"}, Name) ||
          (Name == "get" && Class.getName().ends_with("_ptr")));
}

/// Whether \p Value has side effects, other than asking a standard container.
static bool hasEffects(const Expr &Value, const ASTContext &Context) {
  if (!Value.HasSideEffects(Context))
    return false;
  bool Found = false;
  walk(&Value, [&](const Stmt &Node, const Stmt *) {
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(
        Call ? Call->getDirectCallee() : nullptr);
    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    if (Call)
      Found |= !Method || !onlyAsks(*Method);
    Found |= (Unary && Unary->isIncrementDecrementOp()) ||
             (Binary && Binary->isAssignmentOp()) ||
             isa<CXXNewExpr, CXXConstructExpr, StmtExpr>(Node);
  });
  return Found;
}

Expected<std::string> repeatable(const Expr &Value, const UseIndex &Index,
                                 bool AsOperand) {
  const ASTContext &Context = Index.program().context();
  std::string Text = spell(fileRange(Value.getSourceRange(), Context), Context);
  if (Text.empty())
    return refuse(Value.getBeginLoc(), "a macro hides this argument",
                  WriteItOut);
  if (hasEffects(Value, Context))
    return refuse(Value.getBeginLoc(),
                  "'" + Text + "' would be evaluated more than once",
                  "keep it in a variable, and run rowmap again");
  return AsOperand ? asOperand(Operand{&Value, Text}) : Text;
}

Expected<std::string> elementName(const Expr &Table, const UseIndex &Index) {
  const ASTContext &Context = Index.program().context();
  const QualType Element = innermost(Table.getType());
  auto Refuse = [&](const Twine &Reason) {
    return refuse(Table.getBeginLoc(), Reason, StageByHand);
  };
  if (Element.isNull() || Element->isIncompleteType() || Element->isArrayType())
    return Refuse("the type of this table doesn't name its elements");
  if (Element->isPointerType())
    return Refuse("the rows of this table hold functions");
  if (!Element.isTriviallyCopyableType(Context))
    return Refuse("the elements of this table can't be copied as bytes");
  if (!Context.getLangOpts().CPlusPlus && !Context.getLangOpts().C99)
    return Refuse("the new loops would need C99");

  if (const auto *Parameter = dyn_cast<SubstTemplateTypeParmType>(Element);
      Parameter && Parameter->getAssociatedDecl() &&
      Index.function(Table)->isTemplateInstantiation())
    return Parameter->getReplacedParameter()->getName().str();
  const TagDecl *Tag = Element->getAsTagDecl();
  const bool IsTypedef = isa<TypedefType>(Element);
  bool IsDependent =
      !IsTypedef && isa_and_nonnull<ClassTemplateSpecializationDecl>(Tag);
  for (QualType Level = Table.getType(); !elementOf(Level).isNull();
       Level = elementOf(Level))
    IsDependent |= Level->getAs<SubstTemplateTypeParmType>() != nullptr;
  if (IsDependent && Index.function(Table)->isTemplateInstantiation())
    return Refuse("the type of the elements depends on a template argument");
  if (Tag && !IsTypedef && !Tag->hasNameForLinkage())
    return Refuse("the type of the elements has no name");
  return Element.getUnqualifiedType().getAsString(Context.getPrintingPolicy());
}

Expected<RowCopy> planRowCopy(const CudaCall &Call, const Expr &Host,
                              bool ToDevice, SlabShape Shape,
                              const UseIndex &Index) {
  Expected<CheckedCall> Checked = CheckedCall::of(*Call.Node, Index);
  if (!Checked)
    return Checked.takeError();
  RowCopy Plan{std::move(*Checked), ToDevice, std::move(Shape)};
  const Expr *Device = ToDevice ? Call.Target : Call.Source;
  const Expr *Pitch = ToDevice ? Call.TargetPitch : Call.SourcePitch;
  const std::pair<const Expr *, std::string *> Parts[] = {
      {&Host, &Plan.Host},
      {Device, &Plan.Device},
      {Pitch, &Plan.Pitch},
      {Pitch ? Call.Bytes : nullptr, &Plan.Width},
      {Call.Stream, &Plan.Stream}};
  for (const auto &[Part, Text] : Parts)
    if (Part)
      if (llvm::Error Why =
              repeatable(*Part, Index, Text != &Plan.Width).moveInto(*Text))
        return Why;
  if (Call.IsAsync && !Call.Stream)
    Plan.Stream = "0";
  const ASTContext &Context = Index.program().context();
  if (Pitch && !ASTContext::hasSameUnqualifiedType(
                   Pitch->IgnoreImpCasts()->getType(), Context.getSizeType()))
    Plan.Pitch.insert(0, "(size_t)");
  if (!Pitch && !ASTContext::hasSameUnqualifiedType(
                    elementOf(Device->getType()), innermost(Host.getType())))
    Plan.Device = (ToDevice ? "(" : "(const ") +
                  pointerTo(Plan.Shape.element()) + ")" + Plan.Device;
  return Plan;
}

Expected<const DeviceUse *> soleAllocation(const DeviceVariable &Table,
                                           const UseIndex &Index) {
  const VarDecl &Variable = *Table.Variable;
  const std::string Name = "'" + Variable.getNameAsString() + "'";
  const SourceManager &Sources = Index.program().sources();
  if (isa<ParmVarDecl>(Variable) || !Variable.getType()->isPointerType() ||
      Variable.isStaticDataMember() || Variable.getTLSKind() ||
      (!Variable.isLocalVarDecl() &&
       (!Sources.isInMainFile(Variable.getLocation()) ||
        Variable.hasExternalStorage() ||
        Variable.getMostRecentDecl() != &Variable)))
    return refuse(Variable.getLocation(),
                  "other code may use " + Name + " under another name",
                  StageByHand);

  const DeviceUse *Allocation = nullptr;
  const Stmt *Declaration = Index.declaration(Variable);
  for (const DeviceUse &Use : Table.Uses) {
    const SourceLocation At = Use.Name->getBeginLoc();
    if (Use.What == DeviceUse::Other ||
        (Declaration &&
         Index.function(*Declaration) != Index.function(*Use.Name)))
      return refuse(At, "this use of " + Name + " can't be followed",
                    StageByHand);
    if (Use.What == DeviceUse::Pass && Use.Kernel.MayWriteBlock &&
        !Use.Kernel.ReachesUnseenKernel)
      return refuse(At, "the kernel may change the pointers in " + Name,
                    StageByHand);
    if (Use.What != DeviceUse::Allocate)
      continue;
    if (Allocation)
      return refuse(At, Name + " is allocated in more than one place",
                    "give each allocation its own variable, and run rowmap "
                    "again");
    if (Use.Call.Name != "cudaMalloc" && Use.Call.Name != "cudaMallocManaged")
      return refuse(At, Name + " comes from '" + Use.Call.Name + "'",
                    "allocate it with 'cudaMalloc', and run rowmap again");
    Allocation = &Use;
  }
  if (!Allocation)
    return refuse(Variable.getLocation(),
                  Name + " is allocated under another name", StageByHand);
  return Allocation;
}

/// Adds \p Line after the line that ends the declaration of a global.
static Expected<Fix> declareAfter(const VarDecl &Global, const Twine &Line,
                                  const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  std::optional<Token> Next;
  for (SourceLocation At = Global.getEndLoc(); !Next || Next->isNot(tok::semi);
       At = Next->getLocation()) {
    Next = Lexer::findNextToken(At, Sources, Context.getLangOpts());
    if (!Next || Next->isOneOf(tok::eof, tok::hash, tok::l_brace))
      return refuse(Global.getLocation(),
                    "the end of this declaration is hard to tell",
                    "declare it on a line of its own, and run rowmap again");
  }
  const auto [File, Offset] = Sources.getDecomposedLoc(Next->getEndLoc());
  const StringRef Text = Sources.getBufferData(File);
  const SourceLocation End = Next->getEndLoc().getLocWithOffset(
      static_cast<int>(restOfLine(Text.drop_front(Offset)).value_or(0)));
  return Fix{{{End, End, (newlineAt(Text, Offset) + Line).str()}}};
}

static Expected<Fix> declareBeside(const VarDecl &Table,
                                   const std::string &Declarator,
                                   const UseIndex &Index) {
  const DeclStmt *Declaration = Index.declaration(Table);
  if (!Declaration)
    return declareAfter(Table, "static " + Declarator + ";",
                        Index.program().context());
  Expected<Statement> Place = Statement::around(*Declaration, Index);
  if (!Place)
    return Place.takeError();
  if (!Place->isInBlock() || &Place->node() != Declaration)
    return refuse(Table.getLocation(),
                  "nothing can be declared beside this variable",
                  "declare it on a line of its own, and run rowmap again");
  Code Line;
  if (Table.isStaticLocal())
    Line.line("static " + Declarator + ";");
  else if (!Table.hasInit() && hasJumps(*Declaration, Index))
    Line.line(Declarator + ";");
  else
    Line.line(Declarator + " = NULL;");
  return Place->after(Line);
}

Expected<Companion> planCompanion(const DeviceVariable &Table, StringRef Type,
                                  StringRef Suffix, const UseIndex &Index) {
  Companion Plan;
  SmallVector<const Stmt *> Users;
  for (const DeviceUse &Use : Table.Uses)
    Users.push_back(Use.Name);
  Plan.Name = freshName(Table.Variable->getName() + Suffix, Users, Index);
  Plan.IsReset = !Table.all(DeviceUse::Reset).empty();
  if (llvm::Error Why =
          declareBeside(*Table.Variable, (Type + Plan.Name).str(), Index)
              .moveInto(Plan.Declared))
    return Why;
  for (const DeviceUse &Use : Table.all(DeviceUse::Free)) {
    Expected<CheckedCall> Free = CheckedCall::of(*Use.Call.Node, Index);
    if (!Free)
      return Free.takeError();
    Plan.Frees.push_back(std::move(*Free));
  }
  return Plan;
}

Expected<SlabPlan> planSlab(const CudaCall &Allocation, SlabShape Shape,
                            const DeviceVariable *Variable,
                            const UseIndex &Index) {
  Expected<CheckedCall> Checked = CheckedCall::of(*Allocation.Node, Index);
  if (!Checked)
    return Checked.takeError();
  SlabPlan Plan{"", std::move(Shape), std::move(*Checked)};
  Plan.IsManaged = Allocation.Memory == CudaMemory::Managed;
  if (llvm::Error Why =
          repeatable(*Allocation.Node->getArg(0), Index).moveInto(Plan.Address))
    return Why;
  const Expr *Table = Allocation.allocated();
  if (llvm::Error Why =
          repeatable(Table ? *Table : *Allocation.Target, Index, true)
              .moveInto(Plan.Table))
    return Why;
  if (!Table)
    Plan.Table = "(*" + Plan.Table + ")";
  if (Variable)
    Plan.Slab = llvm::expectedToOptional(planCompanion(
        *Variable, pointerTo(Plan.Shape.element()), "_slab", Index));
  return Plan;
}

static Expected<LaunchPlan::Table> planArgument(const PassedTable &Passed,
                                                const UseIndex &Index) {
  const ASTContext &Context = Index.program().context();
  const Expr &First = *Passed.Arguments.front();
  LaunchPlan::Table Plan;
  Plan.Shape = Passed.Shape;
  if (llvm::Error Why = repeatable(First, Index, true).moveInto(Plan.Host))
    return Why;
  Plan.Stem = stemOf(Plan.Host);
  const bool IsConst = innermost(First.getType()).isConstQualified();
  if (IsConst)
    Plan.Cast =
        pointerTo("const " + Plan.Shape.element(), depthOf(First.getType()));

  for (const Expr *Argument : Passed.Arguments) {
    const KernelUse Use = kernelUse(*Argument, Index);
    const SourceLocation At = Argument->getBeginLoc();
    if (Use.IsUsedByHost)
      return refuse(At, "the callee also uses the table on the host",
                    StageByHand);
    if (Use.MayWriteBlock)
      return refuse(At, "the kernel may change the pointers in the table",
                    StageByHand);
    Plan.CopiesBack |=
        Use.MayWriteRows && !IsConst && Plan.Shape.row().Length.isKnown();
    Plan.IsOnStream |= Use.IsOnStream;
    Plan.Arguments.push_back(fileRange(Argument->getSourceRange(), Context));
    if (Plan.Arguments.back().isInvalid())
      return refuse(At, "a macro hides this argument", WriteItOut);
  }
  return Plan;
}

Expected<LaunchPlan> planLaunch(const CallExpr &Call,
                                ArrayRef<PassedTable> Tables,
                                const UseIndex &Index) {
  Expected<Statement> Place = Statement::alone(Call, Index);
  if (!Place)
    return Place.takeError();
  LaunchPlan Plan{std::move(*Place)};
  for (const PassedTable &Passed : Tables) {
    for (const Expr *Argument : Passed.Arguments)
      if (Index.user(*Argument) != &Call)
        return refuse(Argument->getBeginLoc(),
                      "the table is passed in a list of addresses",
                      StageByHand);
    Expected<LaunchPlan::Table> Next = planArgument(Passed, Index);
    if (!Next)
      return Next.takeError();
    while (llvm::any_of(Plan.Tables, [&](const LaunchPlan::Table &Other) {
      return Other.Stem == Next->Stem;
    }))
      Next->Stem += std::to_string(Plan.Tables.size() + 1);
    Plan.Tables.push_back(std::move(*Next));
  }
  return Plan;
}

} // namespace rowmap
