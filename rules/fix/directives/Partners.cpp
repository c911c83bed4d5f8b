//===- Partners.cpp - The other end of an entry or an exit ----------------===//

#include "rules/fix/directives/Partners.h"
#include "rules/fix/directives/RowsSafety.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace rowmap {

Note noteOn(const LocatedFact &Fact, const Twine &What,
            SourceLocation Fallback) {
  if (Fact.Location.isValid())
    return {Fact.Location, (What + " here").str()};
  if (Fact.File.empty())
    return {Fallback, (What + " in another file").str()};
  return {Fallback, (What + " at " + llvm::sys::path::filename(Fact.File) +
                     ":" + Twine(Fact.Line))
                        .str()};
}

Refusal refusalAt(const LocatedFact &Fact, SourceLocation Fallback,
                  const Twine &Reason, const Twine &Remedy) {
  const Note Why = noteOn(Fact, Reason, Fallback);
  return {Why.Location, Why.Message, Remedy.str()};
}

const LocatedFact *rewrittenAlike(const TableFact &Subject, TableRole Role,
                                  const TableFacts &Known) {
  const LocatedFact *First = Known.find(Subject, Role);
  if (!First || !First->RewrittenWith ||
      Known.find(Subject, [&](const TableFact &F) {
        return F.Role == Role && F.RewrittenWith != First->RewrittenWith;
      }))
    return nullptr;
  return First;
}

std::optional<Refusal> findUnfixableExit(const LocatedFact &Entry,
                                         bool ReplacesRows,
                                         const TableFacts &Known) {
  const auto Unpaired = [&](TableRole Role) {
    return Known.find(Entry, [&](const TableFact &F) {
      return F.Role == Role && !F.IsPaired;
    });
  };
  if (const LocatedFact *Exit = Known.find(Entry, [&](const TableFact &F) {
        return F.IsSilenced && F.isExit() &&
               (!F.IsPaired || (Entry.RewrittenWith && F.File == Entry.File));
      }))
    return refusalAt(*Exit, Entry.Location,
                     Entry.RewrittenWith ? "the exit is under NOLINT"
                                         : "it must be rewritten together with "
                                           "the exit that is under NOLINT",
                     "remove the NOLINT comment, and run rowmap again");
  if (const LocatedFact *Call = Unpaired(TableRole::Routine);
      Call && !Known.find(*Call, TableRole::AloneEntry))
    return refusalAt(*Call, Entry.Location,
                     "a routine moves the row pointers without the rows",
                     "replace the call with a directive on 'a[0:n][0:m]', and "
                     "run rowmap again");
  if (const LocatedFact *Exit = Unpaired(TableRole::RowExit);
      Exit && Entry.RewrittenWith != Strategy::Rows &&
      (ReplacesRows || !Known.find(Entry, TableRole::RowEntry)))
    return refusalAt(*Exit, Entry.Location,
                     "the rows leave the device without their table",
                     "replace the exits of single rows with one of the table "
                     "and its rows, as in 'a[0:n][0:m]', and run rowmap again");
  return std::nullopt;
}

namespace {
/// A request on an `enter data` or an `exit data`, as other files would see it.
struct End : LocatedFact {
  const Request *Wanted;

  bool enters() const { return Role == TableRole::Entry; }
  TableRole otherRole() const {
    return enters() ? TableRole::Exit : TableRole::Entry;
  }
};
} // namespace

static SmallVector<End> endsOf(ArrayRef<Rewrite> Rewrites,
                               const TableFacts &Known) {
  SmallVector<End> Ends;
  for (const Rewrite &Next : Rewrites) {
    const Directive &D = *Next.Target;
    if (D.Kind != DirectiveKind::EnterData && D.Kind != DirectiveKind::ExitData)
      continue;
    for (const Request &Wanted : Next.Requests) {
      Ends.push_back(
          {{Known.identify(*Wanted.Section.Base.Source, D.Model), D.location()},
           &Wanted});
      Ends.back().Role = D.Kind == DirectiveKind::EnterData ? TableRole::Entry
                                                            : TableRole::Exit;
    }
  }
  return Ends;
}

/// Refuses if the other end of \p Own, in another file, would not be rewritten
/// with the same strategy.
static llvm::Error checkOtherFiles(const End &Own, bool ChoosesRows,
                                   const TableFacts &Known) {
  const auto Find = [&](llvm::function_ref<bool(const TableFact &)> Is) {
    return Known.find(Own, [&](const TableFact &F) {
      return !F.IsPaired && !F.RewrittenWith && Is(F);
    });
  };
  if (const LocatedFact *Short = Find(std::mem_fn(&TableFact::isShort));
      Short && ChoosesRows && Own.enters()) {
    const Note Why =
        noteOn(*Short,
               "'rows' keeps no record of an entry, and the rows are not named",
               Own.Location);
    return llvm::make_error<NeedsTable>(Why.Location, Why.Message);
  }
  if (const LocatedFact *Other = Find([&](const TableFact &F) {
        return F.ChoosesRows != ChoosesRows &&
               (Own.enters() ? F.isExit() : F.Role == TableRole::Entry);
      }))
    return llvm::make_error<Refusal>(
        refusalAt(*Other, Own.Location,
                  "a mix of strategies loses data, and another one is "
                  "configured for the other end",
                  "choose one strategy for both, as with --strategy"));
  return llvm::Error::success();
}

Expected<StrategyChoice> chooseStrategy(ArrayRef<Rewrite> Rewrites,
                                        Unit &File) {
  const TableFacts &Known = File.get<TableFacts>();
  const std::optional<Strategy> Configured = File.settings().Strategy;
  const SmallVector<End> Ends = endsOf(Rewrites, Known);
  for (const End &Own : Ends) {
    const Item *Written = Own.Wanted->Written.Entry;
    const bool ReplacesRows =
        Written && !holdsTables(objectType(Written->Base.Source));
    if (Own.enters() && Own.Wanted->Section.crossesTable())
      if (std::optional<Refusal> Why =
              findUnfixableExit(Own, ReplacesRows, Known))
        return llvm::make_error<Refusal>(std::move(*Why));
  }
  // A fix that has both ends needn't follow any other.
  if (llvm::all_equal(llvm::map_range(Ends, std::mem_fn(&End::enters))))
    for (const End &Own : Ends)
      if (const LocatedFact *Other =
              rewrittenAlike(Own, Own.otherRole(), Known)) {
        const StringRef Name = spelling(*Other->RewrittenWith);
        if (Configured && Configured != Other->RewrittenWith)
          return llvm::make_error<Refusal>(refusalAt(
              *Other, Own.Location,
              "a mix of strategies loses data, and the other end uses '" +
                  Name + "'",
              "run rowmap with --strategy=" + Name));
        return StrategyChoice{Other->RewrittenWith, /*FollowsOtherEnd=*/true};
      }
  for (const End &Own : Ends)
    if (llvm::Error Why =
            checkOtherFiles(Own, Configured == Strategy::Rows, Known))
      return std::move(Why);
  return StrategyChoice{Configured};
}

} // namespace rowmap
