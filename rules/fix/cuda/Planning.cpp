//===- Planning.cpp - What the planners of CUDA fixes share ---------------===//

#include "rules/fix/cuda/Planning.h"
#include "rules/edit/Names.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::cuda {

/// Whether \p Outer evaluates \p Call first and always, and only compares or
/// stores the result.
static bool onlyTests(const Stmt &Outer, const Expr &Call,
                      const UseIndex &Index) {
  for (const Stmt *Node = Index.user(Call); Node != &Outer;
       Node = Index.user(*cast<Expr>(Node))) {
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    if (!isa<UnaryOperator>(Node) &&
        !(Binary && (Binary->isEqualityOp() || Binary->isAssignmentOp())))
      return false;
  }
  const auto *If = dyn_cast<IfStmt>(&Outer);
  const auto *Declarations = dyn_cast<DeclStmt>(&Outer);
  return (If && !If->getInit()) || isa<ReturnStmt>(Outer) ||
         (Declarations && Declarations->isSingleDecl());
}

/// The variable that \p Outer sets to the result of \p Call, and may set again.
static const VarDecl *statusVariable(const Stmt &Outer, const Expr &Call,
                                     const UseIndex &Index) {
  if (Index.user(Call) != &Outer)
    return nullptr;
  if (const BinaryOperator *Assignment = asOperator(&Outer, BO_Assign))
    return namedVariable(Assignment->getLHS());
  const auto *Declarations = dyn_cast<DeclStmt>(&Outer);
  const auto *Variable = Declarations && Declarations->isSingleDecl()
                             ? dyn_cast<VarDecl>(Declarations->getSingleDecl())
                             : nullptr;
  return Variable && !Variable->getType().isConstQualified() ? Variable
                                                             : nullptr;
}

/// A name for the status of \p Call that no other call of its function gets.
static std::string statusName(const CallExpr &Call, Unit &File) {
  unsigned Count = 0, Ordinal = 0;
  walk(File.get<UseIndex>().function(Call)->getBody(),
       [&](const Stmt &Node, const Stmt *) {
         Count += readCudaCall(Node).has_value();
         if (&Node == &Call)
           Ordinal = Count;
       });
  return Namer(&Call, File).reserve("status_" + Twine(Ordinal));
}

Expected<CheckedCall> readCheckedCall(const CallExpr &Call, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const ASTContext &Context = File.program().context();
  Expected<Statement> Place = Statement::around(Call, File);
  if (!Place)
    return Place.takeError();
  const CharSourceRange Range = fileRange(Call.getSourceRange(), Context);
  if (Range.isInvalid() ||
      Context.getSourceManager().isMacroBodyExpansion(Call.getRParenLoc()))
    return refuse(Call.getBeginLoc(), "a macro makes this call",
                  "write the call out here, and run rowmap again");
  CheckedCall Result{
      *Place, Range, spell(Range, Context),
      spell(CharSourceRange::getCharRange(Place->begin(), Range.getBegin()),
            Context),
      spell(CharSourceRange::getCharRange(Range.getEnd(), Place->end()),
            Context)};

  const Stmt &Whole = Place->node();
  const auto *Value = dyn_cast<Expr>(&Whole);
  const auto *Loop = dyn_cast_or_null<ForStmt>(Index.parent(Whole));
  const bool IsInLoopHead = Loop && Loop->getBody() != &Whole;
  const bool IsMacro = Whole.getBeginLoc().isMacroID() &&
                       StringRef(Result.Prefix).contains('(') &&
                       Result.Suffix != ";";
  const VarDecl *Variable = statusVariable(Whole, Call, Index);
  if (!IsInLoopHead && (!Value || Result.Suffix.ends_with(";"))) {
    if (IsMacro || (Value && Value->IgnoreImplicit() == Index.user(Call) &&
                    isa<CallExpr>(Value->IgnoreImplicit())))
      Result.Style = CheckedCall::Wrapper;
    else if (&Index.withCasts(Call) == &Whole)
      Result.Style = CheckedCall::Ignored;
    else if (Variable && Result.Suffix == ";")
      Result.Style = CheckedCall::Assignment;
  }

  CharSourceRange Replaced =
      CharSourceRange::getCharRange(Place->begin(), Place->end());
  if (Result.Style == CheckedCall::Assignment)
    Result.Status = Variable->getName();
  if (Result.Style == CheckedCall::Test) {
    if (Value || IsInLoopHead || !onlyTests(Whole, Call, Index))
      return refuse(Call.getBeginLoc(),
                    "this call is a part of a larger expression",
                    "give it a statement of its own, and run rowmap again");
    Replaced = Range;
    Result.Status = statusName(Call, File);
    Result.MayBeJumpedOver = hasJumps(Call, Index);
  }
  if (!preprocessorLines(Replaced, Context).empty())
    return refuse(Call.getBeginLoc(), "this call has a preprocessor line in it",
                  "move that line out of the call, and run rowmap again");
  return Result;
}

/// Whether \p Method only asks a standard container or smart pointer.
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

Expected<std::string> repeatable(const Expr &Value, Unit &File) {
  const ASTContext &Context = File.program().context();

  std::string Text = spell(fileRange(Value.getSourceRange(), Context), Context);
  if (Text.empty())
    return refuse(Value.getBeginLoc(), "a macro hides this argument",
                  "write it out, and run rowmap again");
  if (hasEffects(Value, Context))
    return refuse(Value.getBeginLoc(),
                  "'" + Text + "' would be evaluated more than once",
                  "keep it in a variable, and run rowmap again");
  return Text;
}

Expected<std::string> repeatableOperand(const Expr &Value, Unit &File) {
  Expected<std::string> Text = repeatable(Value, File);
  if (!Text)
    return Text;
  return asOperand(Operand{&Value, *Text});
}

Expected<std::string> elementName(const Expr &Table, Unit &File) {
  const ASTContext &Context = File.program().context();
  const bool IsInstance =
      File.get<UseIndex>().function(Table)->isTemplateInstantiation();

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
      Parameter && Parameter->getAssociatedDecl() && IsInstance)
    return Parameter->getReplacedParameter()->getName().str();
  const TagDecl *Tag = Element->getAsTagDecl();
  const bool IsTypedef = isa<TypedefType>(Element);
  bool IsDependent =
      !IsTypedef && isa_and_nonnull<ClassTemplateSpecializationDecl>(Tag);
  for (QualType Level = Table.getType(); !elementOf(Level).isNull();
       Level = elementOf(Level))
    IsDependent |= Level->getAs<SubstTemplateTypeParmType>() != nullptr;
  if (IsDependent && IsInstance)
    return Refuse("the type of the elements depends on a template argument");
  if (Tag && !IsTypedef && !Tag->hasNameForLinkage())
    return Refuse("the type of the elements has no name");
  return Element.getUnqualifiedType().getAsString(Context.getPrintingPolicy());
}

llvm::Error refuseSize(const Expr &Bytes, const Twine &Wanted) {
  return refuse(Bytes.getBeginLoc(), "this isn't the size of " + Wanted,
                "write the size as rows * columns * sizeof(element), and run "
                "rowmap again");
}

} // namespace rowmap::cuda
