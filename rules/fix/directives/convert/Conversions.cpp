//===- Conversions.cpp - The loops that must become macros ----------------===//

#include "rules/fix/directives/convert/Conversions.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/edit/Names.h"
#include "rules/fix/directives/Partners.h"
#include "rules/fix/directives/Preconditions.h"
#include "rules/fix/directives/convert/RowsReader.h"
#include "rules/fix/directives/emit/Emit.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace rowmap {

/// Whether \p Other may be the entry that \p Own follows, or the exit that ends
/// it.
static bool isOtherEnd(const TableFact &Own, const TableFact &Other) {
  return Own.mayMatch(Other) &&
         (Own.followsEntry() && !Own.isExit() ? Other.entersRows()
          : Own.isExit() ? Other.Role == TableRole::Entry
                         : Own.Role == TableRole::Entry && Other.isExit());
}

static bool needsTable(const TableFact &Fact, const TableFacts &Known) {
  return Fact.RewrittenWith == Strategy::Table ||
         (Fact.isShort() && !Fact.IsSilenced && !Known.isEnteredAlone(Fact));
}

/// Whether \p Cause, which needs `table`, surely or very likely meets \p End. A
/// program may use both strategies for different tables of one type.
static bool meets(const TableFact &Cause, const TableFact &End,
                  const TableFacts &Known) {
  if (!isOtherEnd(Cause, End))
    return false;
  if ((!Cause.Holder.empty() && Cause.Holder == End.Holder) ||
      (Cause.isShort() && !Cause.IsPaired))
    return true;
  const bool CauseHasMatch = Known.find(Cause, [&](const TableFact &F) {
    return isOtherEnd(Cause, F) && !F.isLoops();
  });
  const bool EndHasMatch =
      !isOtherEnd(End, Cause) || Known.find(End, [&](const TableFact &F) {
        return isOtherEnd(End, F) && !needsTable(F, Known);
      });
  return !CauseHasMatch || !EndHasMatch;
}

Conversions::Conversions(Unit &File) : File(File) {
  const TableFacts &Known = File.get<TableFacts>();
  if (llvm::none_of(Known.distinct(), std::mem_fn(&TableFact::isLoops)))
    return;
  std::vector<const LocatedFact *> Ends, Causes;
  for (const LocatedFact *Fact : Known.distinct())
    if (needsTable(*Fact, Known))
      Causes.push_back(Fact);
    else if (Fact->isLoops() || Fact->Role == TableRole::Entry ||
             Fact->Role == TableRole::Exit)
      Ends.push_back(Fact);
  if (Causes.empty())
    return;

  // A block is replaced whole, so its tables go together too.
  llvm::EquivalenceClasses<const LocatedFact *> Together;
  for (const auto [I, Own] : llvm::enumerate(Ends))
    for (const LocatedFact *Other : ArrayRef(Ends).take_front(I))
      if (isOtherEnd(*Own, *Other) || isOtherEnd(*Other, *Own) ||
          (Own->isLoops() && Own->place() == Other->place()))
        Together.unionSets(Own, Other);
  llvm::MapVector<const LocatedFact *, Conversion> ByLeader;
  for (const LocatedFact *End : Ends) {
    Conversion &Own = ByLeader[Together.getOrInsertLeaderValue(End)];
    Own.Members.push_back(End);
    for (const LocatedFact *Cause : Causes)
      if (!Own.Cause && meets(*Cause, *End, Known))
        Own.Cause = Cause;
  }
  for (Conversion &Own : llvm::make_second_range(ByLeader))
    if (Own.Cause &&
        llvm::any_of(Own.Members, std::mem_fn(&TableFact::isLoops)))
      All.push_back(std::move(Own));
}

const Conversion *Conversions::of(const TableFact &Loops) const {
  for (const Conversion &Own : All)
    for (const LocatedFact *Member : Own.Members)
      if (Member->place() == Loops.place())
        return &Own;
  return nullptr;
}

const Conversion *Conversions::about(const TableFact &Subject) const {
  for (const Conversion &Own : All)
    for (const LocatedFact *Member : Own.Members)
      if (isOtherEnd(Subject, *Member))
        return &Own;
  return nullptr;
}

llvm::Error Conversions::check(const Conversion &Wanted, SourceLocation At) {
  for (const LocatedFact *Member : Wanted.Members) {
    std::optional<Refusal> Why;
    if (Member->IsSilenced) {
      Why = refusalAt(
          *Member, At,
          "it must be rewritten together with the code that is under NOLINT",
          "remove the NOLINT comment, and run rowmap again");
    } else if (Member->isLoops() &&
               (Member->Use ? editsFor(*Member->Use).empty()
                            : Member->IsUnconvertible)) {
      Why = refusalAt(
          *Member, At,
          "the loops have been edited, or do what the 'table' strategy can't,",
          "put the original directive back in place of those loops, and run "
          "rowmap again");
    } else if (Member->Role == TableRole::Entry) {
      LocatedFact Converted = *Member;
      Converted.Location = At;
      Converted.RewrittenWith = Strategy::Table;
      Why = findUnfixableExit(Converted, /*ReplacesRows=*/false,
                              File.get<TableFacts>());
    }
    if (Why)
      return llvm::make_error<Refusal>(std::move(*Why));
  }
  return llvm::Error::success();
}

static bool isInside(SourceLocation At, const RewrittenUse &Use) {
  return Span{Use.Block.getBegin(), Use.Block.getEnd()}.contains(At);
}

/// Whether the macros of rowmap.h can be given the tables of \p Block.
static bool suitsTable(const RewrittenUse &Block, Unit &File) {
  for (const Directive *D :
       File.get<FileFacts>().directivesOf(*Block.Inside->Function))
    for (const DataItem &Written : dataItems(*D))
      if (isInside(D->location(), Block) && Written.Entry->HasMapper)
        return false;
  return canCallHeader(*Block.Inside->Function) &&
         llvm::all_of(File.program().rewrittenUses(),
                      [&](const RewrittenUse &Use) {
                        return Use.Block.getBegin() != Block.Block.getBegin() ||
                               hasAddress(*Use.Table);
                      });
}

/// Puts \p Lines, in the style of \p Place, in place of the whole lines \p
/// Range.
static Edit replaceLines(CharSourceRange Range, const Code &Lines,
                         const Layout &Place, const SourceManager &Sources) {
  const int Indent = int(Sources.getSpellingColumnNumber(Range.getBegin())) - 1;
  return {Range.getBegin().getLocWithOffset(-Indent), Range.getEnd(),
          Place.print(Lines)};
}

static std::vector<Edit> convertToTable(const RewrittenUse &Use, Unit &File) {
  std::optional<RowsBlock> Read = readRowsBlock(Use, File);
  if (!Read || !suitsTable(Use, File))
    return {};
  const Program &In = File.program();
  Plan &P = Read->AsTable;
  // A standalone block is a statement, and a region's blocks are around one.
  const Stmt *Anchor = P.isStructured() ? Use.Construct->Node : nullptr;
  const Stmt *Parent = P.isStructured() ? Use.Construct->Parent : nullptr;
  walk(Use.Inside->Function->getBody(), [&](const Stmt &Node,
                                            const Stmt *Above) {
    if (!Anchor && isa<CompoundStmt>(Node) && isInside(Node.getBeginLoc(), Use))
      std::tie(Anchor, Parent) = std::pair(&Node, Above);
  });
  const std::optional<Layout> Place =
      llvm::expectedToOptional(Layout::of(*Anchor, Parent, In));
  if (!Place)
    return {};

  if (P.isStructured()) {
    Namer Names(*Use.Construct, File.get<FileFacts>().Vars);
    for (TablePlan &Table : P.Tables)
      Table.Name = Names.reserve(stemOf(Table.Table) + "_rows");
  }
  const Surround Macros = emitTable(P);
  const bool NeedsBlock = P.isStructured()
                              ? !allowsDeclarations(Parent, P.Written)
                              : Place->needsBraces() || !P.Variables.empty();
  const unsigned Deeper = NeedsBlock && !P.isStructured();
  Code Before, After;
  if (NeedsBlock)
    Before.line("{");
  Before.append(Macros.Before, Deeper);
  if (!Read->Directive.empty())
    Before.line(Read->Directive);
  After.append(Macros.After, Deeper);
  if (NeedsBlock)
    After.line("}");
  if (P.isStructured())
    return {replaceLines(Use.Block, Before, *Place, In.sources()),
            replaceLines(Read->ExitRange, After, *Place, In.sources())};
  Before.append(After);
  return {replaceLines(Use.Block, Before, *Place, In.sources())};
}

const std::vector<Edit> &Conversions::editsFor(const RewrittenUse &Use) {
  const auto [Entry, IsNew] = Edits.try_emplace(&Use);
  if (IsNew)
    Entry->second = convertToTable(Use, File);
  return Entry->second;
}

std::vector<TableFact> Conversions::factsForOtherFiles() {
  std::vector<TableFact> Facts;
  for (const LocatedFact &Own : File.get<TableFacts>().own())
    Facts.emplace_back(Own).IsUnconvertible =
        Own.isLoops() && editsFor(*Own.Use).empty();
  return Facts;
}

} // namespace rowmap
