//===- Partners.cpp - The other end of an entry or an exit ----------------===//

#include "rules/fix/directives/Partners.h"
#include "rules/fix/directives/Preconditions.h"
#include "rules/fix/directives/convert/Conversions.h"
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

/// The first fact about \p Subject in \p Role, if earlier fixes have rewritten
/// all of them with one strategy; otherwise null.
static const LocatedFact *rewrittenAlike(const TableFact &Subject,
                                         TableRole Role,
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
        return F.IsSilenced && F.isExit() && !F.RewrittenWith &&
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
/// An entry, an exit, or an update that doesn't name the rows, as other files
/// would see it.
struct End : LocatedFact {
  const Request *Wanted;

  bool enters() const { return Role == TableRole::Entry; }
};
} // namespace

static SmallVector<End> endsOf(ArrayRef<Rewrite> Rewrites,
                               const TableFacts &Known) {
  SmallVector<End> Ends;
  for (const Rewrite &Next : Rewrites)
    for (const Request &Wanted : Next.Requests) {
      const Directive &D = *Next.Target;
      if (D.isStructured() || !Wanted.isTable() ||
          (D.Kind == DirectiveKind::Update && !Wanted.IsShort))
        continue;
      Ends.push_back(
          {{Known.identify(*Wanted.Section.Base.Source, D.Model), D.location()},
           &Wanted});
      Ends.back().Role = D.Kind == DirectiveKind::EnterData ? TableRole::Entry
                         : D.Kind == DirectiveKind::ExitData
                             ? TableRole::Exit
                             : TableRole::ShortUpdate;
    }
  return Ends;
}

/// The strategy that earlier fixes have used for the other end of \p Own.
static std::optional<Strategy> strategyOfOtherEnd(const End &Own,
                                                  const TableFacts &Known) {
  const LocatedFact *Other = rewrittenAlike(
      Own, Own.enters() ? TableRole::Exit : TableRole::Entry, Known);
  if (!Other && Own.Role == TableRole::ShortUpdate)
    Other = rewrittenAlike(Own, TableRole::Region, Known);
  return Other ? Other->RewrittenWith : std::nullopt;
}

/// Refuses if the other end of \p Own, in another file, would not be rewritten
/// with the same strategy.
static llvm::Error checkOtherFiles(const End &Own, bool ChoosesRows,
                                   const TableFacts &Known) {
  if (const LocatedFact *Other = Known.find(Own, [&](const TableFact &F) {
        return !F.IsPaired && !F.RewrittenWith &&
               F.ChoosesRows != ChoosesRows &&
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
  Conversions &Converted = File.get<Conversions>();
  bool Converts = false;
  for (const End &Own : Ends)
    if (const Conversion *Loops = Converted.about(Own)) {
      if (llvm::Error Why = Converted.check(*Loops, Own.Location))
        return std::move(Why);
      Converts = true;
    }
  if (Converts)
    return StrategyChoice{Strategy::Table, /*FollowsOtherEnd=*/true};

  // A fix that has both ends needn't follow any other.
  const auto Has = [&](TableRole Role) {
    return llvm::any_of(Ends, [&](const End &Own) { return Own.Role == Role; });
  };
  if (!Has(TableRole::Entry) || !Has(TableRole::Exit))
    for (const End &Own : Ends)
      if (const std::optional<Strategy> Other = strategyOfOtherEnd(Own, Known);
          Other && (Own.enters() || !Has(TableRole::Entry)))
        return StrategyChoice{Other, /*FollowsOtherEnd=*/true};
  for (const End &Own : Ends)
    if (Own.Role != TableRole::ShortUpdate)
      if (llvm::Error Why =
              checkOtherFiles(Own, Configured == Strategy::Rows, Known))
        return std::move(Why);
  return StrategyChoice{Configured};
}

llvm::Error checkFollowersOfRows(ArrayRef<Rewrite> Rewrites,
                                 const TableFacts &Known) {
  for (const Rewrite &Next : Rewrites)
    for (const Request &Wanted : Next.Requests) {
      const Directive &D = *Next.Target;
      if (!Wanted.isTable() || D.Kind == DirectiveKind::Kernel ||
          D.Kind == DirectiveKind::Update ||
          (D.Kind != DirectiveKind::EnterData &&
           !Wanted.Section.crossesTable()))
        continue;
      const Expr &Table = *Wanted.Section.Base.Source;
      TableFact Whole = Known.identify(Table, D.Model);
      Whole.Role = D.isStructured() ? TableRole::Region : TableRole::Entry;
      SmallVector<TableFact> Entries = Known.identifyPlanes(Table, Whole);
      Entries.insert(Entries.begin(), Whole);
      for (const TableFact &Entry : Entries)
        if (const LocatedFact *Short =
                Known.find(Entry, [&](const TableFact &F) {
                  const bool IsSame =
                      !F.Holder.empty() && F.Holder == Entry.Holder;
                  return F.isShort() &&
                         (!F.IsPaired ||
                          (IsSame && !Known.isEnteredAlone(F))) &&
                         (Entry.Role == TableRole::Entry || !F.isExit());
                })) {
          const Note Why = noteOn(
              *Short,
              "'rows' keeps no record of an entry, and the rows are not named",
              D.location());
          return llvm::make_error<NeedsTable>(Why.Location, Why.Message);
        }
    }
  return llvm::Error::success();
}

} // namespace rowmap
