//===- EarlierOutput.cpp - Faults in code that rowmap has rewritten -------===//

#include "rules/checks/directives/EarlierOutput.h"
#include "rules/analysis/tables/RowLookups.h"
#include "rules/fix/directives/Partners.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {

/// `ROWMAP_UNNAMED` promises that no code under its construct names a row.
static void findBrokenPromises(std::vector<Finding> &All, Model Dialect,
                               const Program &In) {
  const SourceManager &Sources = In.sources();
  for (const RewrittenUse &Use : In.rewrittenUses()) {
    if (Use.Model != Dialect || Use.Unnamed.isInvalid() || !Use.Construct ||
        Use.Construct->Function->isDependentContext() ||
        !rowsMayBeNamed(*Use.Construct, *Use.Table, In))
      continue;
    const SourceLocation Bar = Sources.getSpellingLoc(Use.Unnamed.getBegin());
    const SourceLocation Flag = Sources.getSpellingLoc(Use.Unnamed.getEnd());
    const bool FollowsSpace = Sources.getCharacterData(Bar)[-1] == ' ';
    All.push_back({Flag, "'ROWMAP_UNNAMED' hides the rows from the runtime, "
                         "but code under this construct may name one"});
    All.back().Fix = Fix{{{Bar.getLocWithOffset(-FollowsSpace),
                           Lexer::getLocForEndOfToken(
                               Flag, 0, Sources, In.context().getLangOpts()),
                           ""}}};
  }
}

static std::optional<Finding> findMisfit(const LocatedFact &Own,
                                         const TableFacts &Known) {
  if (Own.Role == TableRole::Entry) {
    const std::optional<Refusal> Why =
        findUnfixableExit(Own, /*ReplacesRows=*/false, Known);
    if (!Why)
      return std::nullopt;
    Finding Found{Own.Location,
                  "this table is entered with its rows, but its exit is not "
                  "rewritten, so results would be lost"};
    Found.leave(*Why);
    return Found;
  }
  const LocatedFact *Entry = rewrittenAlike(Own, TableRole::Entry, Known);
  if (Own.Role != TableRole::Exit || !Entry ||
      Entry->RewrittenWith == Own.RewrittenWith)
    return std::nullopt;
  Finding Found{Own.Location, std::string("this exit uses the '") +
                                  spelling(*Own.RewrittenWith) +
                                  "' strategy and its entry '" +
                                  spelling(*Entry->RewrittenWith) +
                                  "', so results would be lost"};
  Found.leave(refusalAt(*Entry, Own.Location, "the entry is",
                        "put the original directive back in place of this "
                        "exit, and run rowmap again"));
  return Found;
}

std::vector<Finding> findFaultsInEarlierOutput(Model Dialect, Unit &File) {
  std::vector<Finding> All;
  const TableFacts &Known = File.get<TableFacts>();
  for (const LocatedFact &Own : Known.own())
    if (Own.RewrittenWith && Own.IsOpenACC == (Dialect == Model::OpenACC))
      if (std::optional<Finding> Found = findMisfit(Own, Known))
        All.push_back(std::move(*Found));
  findBrokenPromises(All, Dialect, File.program());
  return All;
}

} // namespace rowmap
