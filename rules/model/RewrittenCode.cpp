//===- RewrittenCode.cpp - Recognises rowmap's own output -----------------===//

#include "rules/model/RewrittenCode.h"
#include "rules/model/MacroCall.h"
#include "rules/model/Program.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace rowmap {

/// Whether a section of \p Table with that many \p Levels stops short of the
/// rows.
static bool endsInPointers(const Expr &Table, unsigned Levels) {
  QualType Named = objectType(&Table);
  for (; Levels && !Named.isNull(); --Levels)
    Named = elementOf(Named);
  return !Named.isNull() && Named->getBaseElementTypeUnsafe()->isPointerType();
}

std::optional<RewrittenUse> readRowmapMacro(const Stmt &Node,
                                            const ASTContext &Context) {
  const auto Kind =
      llvm::StringSwitch<std::optional<DirectiveKind>>(headerFunction(Node))
          .Case("begin", DirectiveKind::DataRegion)
          .Case("enter_data", DirectiveKind::EnterData)
          .Case("exit_data", DirectiveKind::ExitData)
          .Case("update_data", DirectiveKind::Update)
          .Default(std::nullopt);
  if (!Kind || cast<CallExpr>(Node).getNumArgs() == 0)
    return std::nullopt;
  // The first argument is the model, and the innermost call takes the table.
  const bool IsOpenACC =
      Operand{cast<CallExpr>(Node).getArg(0)}.value(Context) == 1;
  const Expr *Table = nullptr;
  SourceRange Unnamed;
  unsigned Levels = 0;
  bool IsObject = false;
  walk(&Node, [&](const Stmt &Inner, const Stmt *) {
    const auto *Join = dyn_cast<BinaryOperator>(&Inner);
    const auto *Flag = dyn_cast_or_null<DeclRefExpr>(
        Join ? Join->getRHS()->IgnoreImpCasts() : nullptr);
    if (Flag && Flag->getNameInfo().getAsString() == "ROWMAP_UNNAMED")
      Unnamed = {Join->getOperatorLoc(), Flag->getLocation()};
    Levels += headerFunction(Inner) == "add_level";
    IsObject |= headerFunction(Inner) == "objects";
    if (llvm::is_contained({"base", "objects"}, headerFunction(Inner)))
      Table = cast<CallExpr>(Inner).getArg(0)->IgnoreParenCasts();
  });
  if (!Table ||
      (Kind == DirectiveKind::Update && !endsInPointers(*Table, Levels)))
    return std::nullopt;
  return RewrittenUse{.With = Strategy::Table,
                      .Model = IsOpenACC ? Model::OpenACC : Model::OpenMP,
                      .Kind = *Kind,
                      .Table = Table,
                      .Unnamed = Unnamed,
                      .IsObject = IsObject};
}

SmallVector<const Expr *, 1> tablesBehind(const Expr &Base,
                                          CharSourceRange Block) {
  const auto Generated = [&](const Expr *E) -> const VarDecl * {
    const auto *Ref = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
    const auto *Variable = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
    return Variable && Block.getBegin() < Variable->getLocation() &&
                   Variable->getLocation() < Block.getEnd()
               ? Variable
               : nullptr;
  };
  SmallVector<const Expr *, 1> Tables;
  llvm::SmallSetVector<const Expr *, 4> Steps;
  Steps.insert(&Base);
  for (size_t I = 0; I < Steps.size(); ++I) {
    const Expr *Next = Steps[I]->IgnoreParenImpCasts();
    const auto *Slot = dyn_cast<ArraySubscriptExpr>(Next);
    if (Slot && Generated(Slot->getIdx()))
      Steps.insert(Slot->getBase());
    else if (Generated(Next) && Generated(Next)->hasInit())
      Steps.insert(Generated(Next)->getInit());
    else if (const auto *Guarded = dyn_cast<ConditionalOperator>(Next))
      Steps.insert(Guarded->getTrueExpr());
    else if (const auto *List = dyn_cast<InitListExpr>(Next))
      Steps.insert_range(List->inits());
    else if (isTableType(objectType(Next)))
      Tables.push_back(Next);
  }
  return Tables;
}

std::string blockComment(DirectiveKind Kind) {
  return std::string(Kind == DirectiveKind::Update     ? "Update"
                     : Kind == DirectiveKind::ExitData ? "Unmap"
                                                       : "Map") +
         " the rows of ";
}

size_t endOfConditional(StringRef Text, size_t From) {
  constexpr StringRef Name = "endif";
  size_t At = Text.find(Name, From);
  while (At != StringRef::npos &&
         !Text.take_front(At).rtrim(" \t").ends_with("#"))
    At = Text.find(Name, At + 1);
  return At == StringRef::npos ? At : At + Name.size();
}

/// What the block with \p Body does, by its comment. If that has been removed,
/// an entry or an exit still has code that no other block has.
static std::optional<DirectiveKind> kindOfBlock(StringRef Body, bool HasBrace) {
  using enum DirectiveKind;
  const StringRef Comment = Body.ltrim().substr(2).ltrim();
  for (const DirectiveKind Kind : {EnterData, ExitData, Update})
    if (Comment.starts_with(blockComment(Kind)))
      return Kind;
  constexpr std::pair<StringRef, DirectiveKind> Marks[] = {
      {"const int is_new =", EnterData},
      {"rowmap_enter(&", EnterData},
      {"rowmap: error: the rows are one block", EnterData},
      {"const int was_present =", ExitData},
      {"rowmap_exit(&", ExitData}};
  for (const auto &[Mark, Kind] : Marks)
    if (HasBrace && Body.contains(Mark))
      return Kind;
  return std::nullopt;
}

static std::vector<GeneratedBlock> findBlocks(StringRef Text) {
  constexpr StringRef Test = "ifdef _OPEN";
  std::vector<GeneratedBlock> Blocks;
  for (size_t At = Text.find(Test); At != StringRef::npos;
       At = Text.find(Test, At + 1)) {
    StringRef Before = Text.take_front(At).rtrim(" \t");
    const size_t End = endOfConditional(Text, At);
    StringRef Body = Text.slice(At + Test.size(), End);
    if (End == StringRef::npos || !Before.consume_back("#") ||
        (!Body.consume_front("MP") && !Body.consume_front("ACC")))
      continue;
    const bool HasBrace = (Body = Body.ltrim()).consume_front("{");
    if (const std::optional<DirectiveKind> Kind = kindOfBlock(Body, HasBrace))
      Blocks.push_back(
          {unsigned(Before.size()), unsigned(End),
           Body.contains("rowmap_") ? Strategy::Table : Strategy::Rows, *Kind,
           HasBrace});
  }
  return Blocks;
}

const GeneratedBlock *GeneratedBlocks::of(const Directive &D) {
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(D.location());
  const StringRef Text = Sources.getBufferData(File);
  const auto [Entry, IsNew] = ByFile.try_emplace(File);
  if (IsNew)
    Entry->second = findBlocks(Text);
  const auto After = llvm::partition_point(
      Entry->second, [&](const GeneratedBlock &B) { return B.Begin < Offset; });
  if (After == Entry->second.begin())
    return nullptr;
  const GeneratedBlock &Block = *std::prev(After);
  if (Offset < Block.End)
    return &Block;
  const bool OpensConstruct = D.isStructured() && !Block.IsStandalone &&
                              Block.Kind == DirectiveKind::EnterData &&
                              Text.slice(Block.End, Offset).ltrim().empty();
  return OpensConstruct ? &Block : nullptr;
}

} // namespace rowmap
