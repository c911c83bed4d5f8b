//===- MacroCall.cpp - The macros of rowmap.h, read as directives ---------===//

#include "rules/model/MacroCall.h"
#include "rules/model/Program.h"

using namespace clang;

namespace rowmap {

/// As rowmap.h numbers them.
enum Flag { To = 1, From = 2, Delete = 4, Always = 8, Present = 32, Zero = 64 };

StringRef headerFunction(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
  return Name.consume_front("rowmap_") ? Name : "";
}

bool isMacroCall(const Stmt &Node) {
  const StringRef Name = headerFunction(Node);
  return llvm::is_contained(
             {"begin", "end", "enter_data", "exit_data", "update_data"},
             Name) &&
         cast<CallExpr>(Node).getNumArgs() == (Name == "end" ? 2 : 4);
}

/// A length that is jagged or whole is left out.
static Dimension readDimension(const Expr &Lower, const Expr &Length,
                               const ASTContext &Context) {
  Dimension Result{readOperand(Lower.IgnoreParenCasts(), Context),
                   readOperand(Length.IgnoreParenCasts(), Context)};
  if (isa<StmtExpr>(Length.IgnoreParenCasts()) ||
      Result.Length.value(Context).value_or(0) < 0)
    Result.Length = {};
  return Result;
}

static Item readSection(const Expr &Section, MacroCall &Whole,
                        const ASTContext &Context) {
  Item Result;
  SmallVector<Dimension, 3> Levels;
  walk(&Section, [&](const Stmt &Node, const Stmt *) {
    if (isa<StmtExpr>(Node) && !Whole.Walk && !Result.Base.Source)
      Whole.Walk = &Node;
    const StringRef Name = headerFunction(Node);
    const auto Argument = [&](unsigned I) -> const Expr & {
      return *cast<CallExpr>(Node).getArg(I);
    };
    if (Name == "add_level")
      Levels.push_back(readDimension(Argument(1), Argument(2), Context));
    if (Name != "base" && Name != "objects")
      return;
    const Expr *Base = Argument(0).IgnoreParenCasts();
    const UnaryOperator *Address = asOperator(Base, UO_AddrOf);
    if (Name == "base")
      Whole.Walk = nullptr;
    else if (Address)
      Base = Address->getSubExpr()->IgnoreParens();
    else
      Levels.push_back(readDimension(Argument(2), Argument(3), Context));
    Result.Whole = Result.Base = {Base, textOf(*Base, Context)};
  });
  for (const Dimension &Next : llvm::reverse(Levels)) {
    if (!Result.Base.Source)
      break;
    appendDimension(Result, Next);
    Result.Whole.Text += "[" + Next.Lower.Text + ":" + Next.Length.Text + "]";
  }
  return Result;
}

/// The `rowmap_begin` whose result \p End is given.
static const CallExpr *startOf(const CallExpr &End) {
  const CallExpr *Start = nullptr;
  walk(End.getArg(0), [&](const Stmt &Name, const Stmt *) {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Name);
    if (const auto *Section = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr)
      walk(Section->getInit(), [&](const Stmt &Node, const Stmt *) {
        if (isMacroCall(Node))
          Start = cast<CallExpr>(&Node);
      });
  });
  return Start;
}

std::optional<MacroCall> readMacroCall(const CallExpr &Call,
                                       const FunctionDecl &Function) {
  if (!isMacroCall(Call))
    return std::nullopt;
  const ASTContext &Context = Function.getASTContext();
  const StringRef Name = headerFunction(Call);
  const CallExpr *Named = Name == "end" ? startOf(Call) : &Call;
  const std::optional<int64_t> Flags =
      Operand{Call.getArg(Name == "end" ? 1 : 2)}.value(Context);
  if (!Named || !Flags)
    return std::nullopt;

  MacroCall Result;
  Directive &D = Result.As;
  const bool IsOpenACC = Operand{Named->getArg(0)}.value(Context) == 1;
  const bool IsExit = Name == "end" || Name == "exit_data";
  D = {IsOpenACC ? Model::OpenACC : Model::OpenMP,
       Name == "update_data" ? DirectiveKind::Update
       : IsExit              ? DirectiveKind::ExitData
                             : DirectiveKind::EnterData,
       &Call};
  D.Function = &Function;
  D.IsRewritten = true;
  if (Name == "begin" || Name == "end")
    Result.Start = Named;

  Clause List{.Kind = ClauseKind::Map,
              .Name = "map",
              .Items = {readSection(*Named->getArg(3), Result, Context)},
              .Type = *Flags & To     ? MapType::To
                      : *Flags & From ? MapType::From
                      : IsExit        ? MapType::Release
                                      : MapType::Alloc,
              .Always = (*Flags & Always) != 0,
              .Present = (*Flags & Present) != 0};
  if (!List.Items.front().Base.Source)
    return std::nullopt;
  if (*Flags & Zero)
    List.OtherModifiers = {"zero"};
  D.Clauses = {std::move(List),
               {.Kind = ClauseKind::Device, .Argument = {Named->getArg(1)}}};
  if (*Flags & Delete)
    D.Clauses.push_back({ClauseKind::Finalize});
  return Result;
}

} // namespace rowmap
