//===- CheckedCall.cpp - CUDA calls that hide no error --------------------===//

#include "rules/fix/cuda/emit/CheckedCall.h"
#include "rules/model/CudaCall.h"
#include "rules/model/PreprocessorLines.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

namespace {

void addComment(Code &Out, const Sequence &New) {
  if (!New.Comment.empty())
    Out.line("// " + New.Comment);
}

/// Adds \p Body under the loops of \p Repeated, which go on while \p Also does.
void repeat(Code &Out, const Step &Repeated, const std::string &Body,
            const std::string &Also = "") {
  unsigned Depth = 0;
  const auto Add = [&](const std::string &Text) {
    Code Line;
    Line.line(Text);
    Out.append(Line, Depth++);
  };
  for (const Step::Loop &Loop : Repeated.Loops)
    Add("for (" + Loop.First + "; " + Loop.While + Also + "; " + Loop.Next +
        ")");
  if (Repeated.What != Step::Stop) {
    if (!Repeated.If.empty())
      Add("if (" + Repeated.If + ")");
    return Add(Body);
  }
  Code Stop;
  Stop.open("if (" + Repeated.If + ")");
  Stop.line("fprintf(stderr, \"%s:%d: rowmap: error: " +
            inFormat(Repeated.Text) + "\\n\", __FILE__, __LINE__);");
  Stop.line("exit(1);");
  Stop.close();
  Out.append(Stop, Depth);
}

/// Adds \p Steps, which go on from the value that \p Status has.
void chain(Code &Out, ArrayRef<Step> Steps, const std::string &Status) {
  const std::string Fine = Status + " == cudaSuccess";
  for (const Step &Next : Steps) {
    const std::string Body =
        (Next.What == Step::Plain ? "" : Status + " = ") + Next.Text + ";";
    if (Next.What == Step::Cleanup)
      Out.nest("if (" + Next.Text + " != cudaSuccess && " + Fine + ")",
               Status + " = cudaPeekAtLastError();");
    else if (Next.Loops.empty())
      Out.nest("if (" + Fine + ")", Body);
    else
      repeat(Out, Next, Body, " && " + Fine);
  }
}

/// Takes the first of \p Steps if it can be the first value of a status.
std::string takeFirstValue(ArrayRef<Step> &Steps) {
  if (Steps.front().What != Step::Call || !Steps.front().Loops.empty())
    return "cudaSuccess";
  return Steps.consume_front().Text;
}

/// \p Body, in a block with \p Declarations if there are any.
Code scoped(ArrayRef<std::string> Declarations, const Code &Body) {
  if (Declarations.empty())
    return Body;
  Code Out;
  Out.open();
  for (const std::string &Declaration : Declarations)
    Out.line(Declaration);
  Out.append(Body);
  Out.close();
  return Out;
}

/// Leaves the first error of \p New in \p Status, which \p Head assigns.
Code assigned(const Sequence &New, const std::string &Head,
              const std::string &Status) {
  ArrayRef<Step> Steps = New.Steps;
  Code Out, Rest;
  addComment(Out, New);
  Out.line(Head + (New.DeclaresFirst ? "cudaSuccess" : takeFirstValue(Steps)) +
           ";");
  chain(Rest, Steps, Status);
  Out.append(scoped(New.Declarations, Rest));
  return Out;
}

Code reported(const Sequence &New, const Stmt &User, const UseIndex &Index) {
  auto Report = [&](const Twine &Error) {
    return ("fprintf(stderr, \"" + New.Work + ": %s\\n\", cudaGetErrorString(" +
            Error + "));")
        .str();
  };
  ArrayRef<Step> Steps = New.Steps;
  const std::string First = takeFirstValue(Steps);
  Code Out;
  if (Steps.empty()) {
    addComment(Out, New);
    Out.nest("if (" + First + " != cudaSuccess)",
             Report("cudaPeekAtLastError()"));
    return Out;
  }
  const std::string Status = freshName("status", &User, Index);
  Out.open();
  addComment(Out, New);
  for (const std::string &Declaration : New.Declarations)
    Out.line(Declaration);
  Out.line("cudaError_t " + Status + " = " + First + ";");
  chain(Out, Steps, Status);
  Out.nest("if (" + Status + " != cudaSuccess)", Report(Status));
  Out.close();
  return Out;
}

Fix withStdio(Fix Edits) {
  Edits.Includes.push_back({Edits.Edits.front().Begin, "<stdio.h>"});
  return Edits;
}

Fix withHeaders(Fix Edits, const Sequence &New) {
  for (const std::string &Header : New.Headers)
    Edits.Includes.push_back({Edits.Edits.front().Begin, Header});
  return Edits;
}

/// Whether \p Outer evaluates \p Call first and always, and only compares or
/// stores the result.
bool onlyTests(const Stmt &Outer, const Expr &Call, const UseIndex &Index) {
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
const VarDecl *statusVariable(const Stmt &Outer, const Expr &Call,
                              const UseIndex &Index) {
  if (Index.user(Call) != &Outer)
    return nullptr;
  if (const auto *Assignment = dyn_cast<BinaryOperator>(&Outer))
    return Assignment->getOpcode() == BO_Assign
               ? namedVariable(Assignment->getLHS())
               : nullptr;
  const auto *Declarations = dyn_cast<DeclStmt>(&Outer);
  const auto *Variable = Declarations && Declarations->isSingleDecl()
                             ? dyn_cast<VarDecl>(Declarations->getSingleDecl())
                             : nullptr;
  return Variable && !Variable->getType().isConstQualified() ? Variable
                                                             : nullptr;
}

/// A name for the status of \p Call that no other call of its function gets.
std::string hoistedName(const CallExpr &Call, const UseIndex &Index) {
  unsigned Count = 0, Ordinal = 0;
  walk(Index.function(Call)->getBody(), [&](const Stmt &Node, const Stmt *) {
    Count += readCudaCall(Node).has_value();
    if (&Node == &Call)
      Ordinal = Count;
  });
  return freshName("status_" + Twine(Ordinal), &Call, Index);
}

} // namespace

std::string inFormat(StringRef Text) {
  std::string Result;
  for (const char Next : Text) {
    if (Next == '"' || Next == '\\' || Next == '%')
      Result += Next == '%' ? '%' : '\\';
    Result += Next;
  }
  return Result;
}

Fix replaceReported(const Statement &Old, const Sequence &New,
                    const UseIndex &Index) {
  return withHeaders(withStdio(Old.replace(reported(New, Old.node(), Index))),
                     New);
}

Fix surroundReported(const Statement &Old, const Code &Before,
                     const Sequence &After, const UseIndex &Index) {
  return withStdio(Old.between(Before, reported(After, Old.node(), Index)));
}

Expected<CheckedCall> CheckedCall::of(const CallExpr &Call,
                                      const UseIndex &Index) {
  Expected<Statement> Place = Statement::around(Call, Index);
  if (!Place)
    return Place.takeError();
  CheckedCall Result(Call, std::move(*Place), Index);
  if (llvm::Error Why = Result.classify())
    return Why;
  return Result;
}

llvm::Error CheckedCall::classify() {
  const ASTContext &Context = Index->program().context();
  Range = fileRange(Call->getSourceRange(), Context);
  if (Range.isInvalid() ||
      Context.getSourceManager().isMacroBodyExpansion(Call->getRParenLoc()))
    return refuse(Call->getBeginLoc(), "a macro makes this call",
                  "write the call out here, and run rowmap again");
  Prefix = spell(CharSourceRange::getCharRange(Place.begin(), Range.getBegin()),
                 Context);
  Suffix = spell(CharSourceRange::getCharRange(Range.getEnd(), Place.end()),
                 Context);

  const Stmt &Whole = Place.node();
  const auto *Value = dyn_cast<Expr>(&Whole);
  const Stmt *Parent = Index->parent(Whole);
  const bool StandsAlone = !Value || StringRef(Suffix).ends_with(";");
  const auto *Loop = dyn_cast_or_null<ForStmt>(Parent);
  const bool IsMacro = Whole.getBeginLoc().isMacroID() &&
                       StringRef(Prefix).contains('(') && Suffix != ";";
  const VarDecl *Variable = statusVariable(Whole, *Call, *Index);
  Style = Check::Test;
  if (StandsAlone && (!Loop || Loop->getBody() == &Whole)) {
    if (IsMacro || (Value && Value->IgnoreImplicit() == Index->user(*Call) &&
                    isa<CallExpr>(Value->IgnoreImplicit())))
      Style = Check::Wrapper;
    else if (&Index->withCasts(*Call) == &Whole)
      Style = Check::None;
    else if (Variable && Suffix == ";")
      Style = Check::Assignment;
  }
  if (Style == Check::Assignment)
    Status = Variable->getName();

  if (Style == Check::Test && (Value || (Loop && Loop->getBody() != &Whole) ||
                               !onlyTests(Whole, *Call, *Index)))
    return refuse(Call->getBeginLoc(),
                  "this call is a part of a larger expression",
                  "give it a statement of its own, and run rowmap again");
  const CharSourceRange Replaced =
      Style == Check::Test
          ? Range
          : CharSourceRange::getCharRange(Place.begin(), Place.end());
  if (!preprocessorLines(Replaced, Context).empty())
    return refuse(Call->getBeginLoc(),
                  "this call has a preprocessor line in it",
                  "move that line out of the call, and run rowmap again");
  return llvm::Error::success();
}

Code CheckedCall::wrapped(const Sequence &New) const {
  // The first step stays outside the block, in place of the user's statement.
  Code Out, Rest;
  addComment(Out, New);
  for (const Step &Next : New.Steps) {
    const bool IsOutside =
        &Next == New.Steps.data() && Next.Loops.empty() && !New.DeclaresFirst;
    const std::string Body = Next.What == Step::Plain
                                 ? Next.Text + ";"
                                 : Prefix + Next.Text + Suffix;
    repeat(IsOutside ? Out : Rest, Next, Body);
  }
  Out.append(scoped(New.Declarations, Rest));
  return Out;
}

Fix CheckedCall::replace(const Sequence &New) const {
  switch (Style) {
  case Check::None:
    return replaceReported(Place, New, *Index);
  case Check::Wrapper:
    return withHeaders(Place.replace(wrapped(New)), New);
  case Check::Assignment:
    return withHeaders(Place.replace(assigned(New, Prefix + " ", Status)), New);
  case Check::Test:
    break;
  }
  const std::string Name = hoistedName(*Call, *Index);
  std::string Head = "cudaError_t " + Name;
  Code Lines;
  if (hasJumps(*Call, *Index))
    Lines.line(std::exchange(Head, Name) + ";");
  Lines.append(assigned(New, Head + " = ", Name));
  Fix Result = Place.before(Lines);
  Result.Edits.push_back({Range.getBegin(), Range.getEnd(), Name});
  return withHeaders(std::move(Result), New);
}

Fix CheckedCall::precede(Sequence New) const {
  if (Style == Check::None || Style == Check::Wrapper)
    return addBefore(Place, New);
  New.Steps.push_back(
      {Step::Cleanup, spell(Range, Index->program().context())});
  return replace(New);
}

Fix CheckedCall::follow(Sequence New) const {
  if (Place.isInBlock() && Style == Check::Wrapper)
    return Place.after(wrapped(New));
  if (Place.isInBlock() && Style == Check::None)
    return withStdio(Place.after(reported(New, Place.node(), *Index)));
  New.Steps.insert(New.Steps.begin(),
                   {Step::Call, spell(Range, Index->program().context())});
  return replace(New);
}

Fix CheckedCall::addBefore(const Statement &Other, const Sequence &New) const {
  // A wrapper may name locals, or return, so it serves in its own function.
  if (Style == Check::Wrapper &&
      Index->function(Other.node()) == Index->function(*Call))
    return Other.before(wrapped(New));
  return withStdio(Other.before(reported(New, Other.node(), *Index)));
}

} // namespace rowmap
