//===- Partners.cpp - The other end of an entry or an exit ----------------===//

#include "rules/fix/directives/Partners.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/fix/directives/RowsSafety.h"

using namespace clang;

namespace rowmap {

static constexpr StringRef RemoveNoLint =
    "remove the NOLINT comment, and run rowmap again";
static constexpr StringRef RowsLeaveAlone =
    "the rows leave the device without their table";
static constexpr StringRef NameTheTable =
    "replace the exits of single rows with one of the table and its rows, as "
    "in 'a[0:n][0:m]', and run rowmap again";

static constexpr StringRef MovesPointers =
    "a routine moves the row pointers without the rows";
static constexpr StringRef UseDirective =
    "replace the call with a directive on 'a[0:n][0:m]', and run rowmap again";

Partners::Partners(Unit &File)
    : ChoosesRows(File.settings().Strategy == Strategy::Rows),
      Facts(File.program(), File.get<FileFacts>().Tables,
            File.settings().OtherFiles, File.isSectionSilenced(), ChoosesRows) {
}

Note noteOn(const LocatedFact &Fact, const Twine &What,
            SourceLocation Fallback) {
  if (Fact.Location.isValid())
    return {Fact.Location, (What + " here").str()};
  return {Fallback,
          (What + (Fact.File.empty() ? " in " : " at ") + placeOf(Fact)).str()};
}

llvm::Error refuseFor(const LocatedFact &Fact, SourceLocation Fallback,
                      const Twine &Reason, const Twine &Remedy) {
  const Note Why = noteOn(Fact, Reason, Fallback);
  return refuse(Why.Location, Why.Message, Remedy);
}

/// The rewritten fact in \p Role, if all in that role are rewritten alike.
const LocatedFact *Partners::onlyRewritten(const TableFact &Subject,
                                           TableRole Role) const {
  const LocatedFact *First = Facts.find(Subject, Role);
  if (!First || !First->RewrittenWith ||
      Facts.find(Subject, [&](const TableFact &F) {
        return F.Role == Role && F.RewrittenWith != First->RewrittenWith;
      }))
    return nullptr;
  return First;
}

const LocatedFact *Partners::rewrittenEnd(ArrayRef<Rewrite> Rewrites) const {
  const auto Has = [&](DirectiveKind Kind) {
    return llvm::any_of(
        Rewrites, [&](const Rewrite &R) { return R.Target->Kind == Kind; });
  };
  const bool Enters = Has(DirectiveKind::EnterData);
  if (Enters == Has(DirectiveKind::ExitData))
    return nullptr;
  for (const Rewrite &Next : Rewrites)
    for (const Request &Wanted : Next.Requests)
      if (Next.Target->Kind ==
          (Enters ? DirectiveKind::EnterData : DirectiveKind::ExitData))
        if (const LocatedFact *End = onlyRewritten(
                Facts.identify(*Wanted.Section.Base.Source, Next.Target->Model),
                Enters ? TableRole::Exit : TableRole::Entry))
          return End;
  return nullptr;
}

const LocatedFact *Partners::silencedExit(const TableFact &Entry) const {
  return Facts.find(Entry, [&](const TableFact &F) {
    return F.IsSilenced &&
           (F.Role == TableRole::Exit || F.Role == TableRole::ShortExit) &&
           (!F.IsPaired || (Entry.RewrittenWith && F.File == Entry.File));
  });
}

/// An exit of single rows that no entry of single rows accounts for. One that a
/// fix \p ReplacesRows of accounts for none.
const LocatedFact *Partners::exitOfRows(const TableFact &Entry,
                                        bool ReplacesRows) const {
  if (!ReplacesRows && Facts.find(Entry, TableRole::RowEntry))
    return nullptr;
  return Facts.find(Entry, [](const TableFact &F) {
    return F.Role == TableRole::RowExit && !F.IsPaired;
  });
}

/// A call on the table alone that no entry of the table alone accounts for.
const LocatedFact *Partners::routineOn(const TableFact &Entry) const {
  const LocatedFact *Call = Facts.find(Entry, [](const TableFact &F) {
    return F.Role == TableRole::Routine && !F.IsPaired;
  });
  return Call && !Facts.find(*Call, TableRole::AloneEntry) ? Call : nullptr;
}

llvm::Error Partners::checkExits(ArrayRef<Rewrite> Rewrites) const {
  for (const Rewrite &Next : Rewrites)
    for (const Request &Wanted : Next.Requests) {
      if (Next.Target->Kind != DirectiveKind::EnterData ||
          !Wanted.Section.crossesTable())
        continue;
      const TableFact Entry =
          Facts.identify(*Wanted.Section.Base.Source, Next.Target->Model);
      const Item *Written = Wanted.Written.Entry;
      const bool ReplacesRows =
          Written && !holdsTables(objectType(Written->Base.Source));
      const SourceLocation At = Next.Target->location();
      if (const LocatedFact *Exit = silencedExit(Entry))
        return refuseFor(
            *Exit, At,
            "it must be rewritten together with the exit that is under NOLINT",
            RemoveNoLint);
      if (const LocatedFact *Call = routineOn(Entry))
        return refuseFor(*Call, At, MovesPointers, UseDirective);
      if (const LocatedFact *Exit = exitOfRows(Entry, ReplacesRows))
        return refuseFor(*Exit, At, RowsLeaveAlone, NameTheTable);
    }
  return llvm::Error::success();
}

llvm::Error Partners::checkOtherFiles(ArrayRef<Rewrite> Rewrites) const {
  for (const Rewrite &Next : Rewrites)
    for (const Request &Wanted : Next.Requests) {
      const bool Enters = Next.Target->Kind == DirectiveKind::EnterData;
      if (!Enters && Next.Target->Kind != DirectiveKind::ExitData)
        continue;
      const TableFact Own =
          Facts.identify(*Wanted.Section.Base.Source, Next.Target->Model);
      const auto Find = [&](llvm::function_ref<bool(const TableFact &)> Is) {
        return Facts.find(Own, [&](const TableFact &F) {
          return !F.IsPaired && !F.RewrittenWith && Is(F);
        });
      };
      const SourceLocation At = Next.Target->location();
      if (const LocatedFact *Short =
              ChoosesRows && Enters ? Find(std::mem_fn(&TableFact::isShort))
                                    : nullptr)
        return refuseFor(*Short, At,
                         "'rows' keeps no record of an entry, and the rows are "
                         "not named",
                         UseTable);
      if (const LocatedFact *End = Find([&](const TableFact &F) {
            return F.ChoosesRows != ChoosesRows &&
                   (Enters ? F.Role == TableRole::Exit ||
                                 F.Role == TableRole::ShortExit
                           : F.Role == TableRole::Entry);
          }))
        return refuseFor(*End, At,
                         "a mix of strategies loses data, and another one is "
                         "configured for the other end",
                         "choose one strategy for both, as with --strategy");
    }
  return llvm::Error::success();
}

std::vector<Finding> Partners::findMisfits(Model Dialect) const {
  std::vector<Finding> All;
  for (const LocatedFact &Own : Facts.own()) {
    if (!Own.RewrittenWith || Own.IsOpenACC != (Dialect == Model::OpenACC))
      continue;
    const auto Report = [&](const Twine &Message, const LocatedFact &Other,
                            const Twine &Reason, const Twine &Remedy) {
      const Note Why = noteOn(Other, Reason, Own.Location);
      All.push_back({Own.Location, Message.str()});
      All.back().leave({Why.Location, Why.Message, Remedy.str()});
    };
    constexpr StringRef Unended = "this table is entered with its rows, but "
                                  "its exit is not rewritten, so "
                                  "results would be lost";
    if (Own.Role == TableRole::Entry) {
      if (const LocatedFact *Exit = silencedExit(Own))
        Report(Unended, *Exit, "the exit is under NOLINT", RemoveNoLint);
      else if (const LocatedFact *Call = routineOn(Own))
        Report(Unended, *Call, MovesPointers, UseDirective);
      else if (const LocatedFact *Rows =
                   exitOfRows(Own, /*ReplacesRows=*/false);
               Rows && Own.RewrittenWith == Strategy::Table)
        Report(Unended, *Rows, RowsLeaveAlone, NameTheTable);
    } else if (Own.Role == TableRole::Exit) {
      if (const LocatedFact *Entry = onlyRewritten(Own, TableRole::Entry);
          Entry && Entry->RewrittenWith != Own.RewrittenWith)
        Report(Twine("this exit uses the '") + spelling(*Own.RewrittenWith) +
                   "' strategy and its entry '" +
                   spelling(*Entry->RewrittenWith) +
                   "', so results would be lost",
               *Entry, "the entry is",
               "put the original directive back in place of this exit, and run "
               "rowmap again");
    }
  }
  return All;
}

} // namespace rowmap
