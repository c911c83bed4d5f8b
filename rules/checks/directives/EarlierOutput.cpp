//===- EarlierOutput.cpp - Faults in code that rowmap has rewritten -------===//

#include "rules/checks/directives/EarlierOutput.h"
#include "rules/analysis/tables/RowLookups.h"
#include "rules/fix/directives/Partners.h"
#include "rules/fix/directives/TableFixer.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {

/// `ROWMAP_UNNAMED` promises that no code names a row before the exit.
static void findBrokenPromises(std::vector<Finding> &All, Model Dialect,
                               const Program &In) {
  const SourceManager &Sources = In.sources();
  for (const RewrittenUse &Use : In.promises()) {
    if (Use.Model != Dialect || Use.Function->isDependentContext() ||
        !rowsMayBeNamed(Use, In))
      continue;
    const SourceLocation Bar = Sources.getSpellingLoc(Use.Unnamed.getBegin());
    const SourceLocation Flag = Sources.getSpellingLoc(Use.Unnamed.getEnd());
    const bool FollowsSpace = Sources.getCharacterData(Bar)[-1] == ' ';
    All.push_back({Flag, "'ROWMAP_UNNAMED' hides the rows from the runtime, "
                         "but code before the exit may name one"});
    All.back().Fix = Fix{{{Bar.getLocWithOffset(-FollowsSpace),
                           Lexer::getLocForEndOfToken(
                               Flag, 0, Sources, In.context().getLangOpts()),
                           ""}}};
  }
}

static std::optional<Finding> findMisfit(const LocatedFact &Own, Unit &File) {
  Finding Found{Own.Location};
  if (const Conversion *Wanted =
          Own.isLoops() ? File.get<Conversions>().of(Own) : nullptr) {
    const LocatedFact &Cause = *Wanted->Cause;
    Found.Message = "these loops of the 'rows' strategy keep no record of the "
                    "rows, but other code needs one, so results would be lost";
    Found.Notes.push_back(noteOn(Cause,
                                 Cause.RewrittenWith
                                     ? "the 'table' strategy is used"
                                     : "the rows are not named",
                                 Own.Location));
    Found.resolve(convertLoops(*Own.Use, *Wanted, File));
    return Found;
  }
  const std::optional<Refusal> Why =
      Own.Role == TableRole::Entry
          ? findUnfixableExit(Own, /*ReplacesRows=*/false,
                              File.get<TableFacts>())
          : std::nullopt;
  if (!Why)
    return std::nullopt;
  Found.Message = "this table is entered with its rows, but its exit is not "
                  "rewritten, so results would be lost";
  Found.leave(*Why);
  return Found;
}

std::vector<Finding> findFaultsInEarlierOutput(Model Dialect, Unit &File) {
  std::vector<Finding> All;
  for (const LocatedFact &Own : File.get<TableFacts>().own())
    if (Own.RewrittenWith && Own.IsOpenACC == (Dialect == Model::OpenACC))
      if (std::optional<Finding> Found = findMisfit(Own, File))
        All.push_back(std::move(*Found));
  findBrokenPromises(All, Dialect, File.program());
  return All;
}

} // namespace rowmap
