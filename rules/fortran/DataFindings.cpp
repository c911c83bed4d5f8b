//===- DataFindings.cpp - Words and fixes for stale data and bounds -------===//

#include "rules/core/timeline/Faults.h"
#include "rules/fortran/ClauseEdit.h"
#include "rules/fortran/Findings.h"
#include "rules/fortran/RuntimeTests.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {
namespace {

using timeline::Amendment;
using timeline::EventId;
using timeline::Fault;

/// The new types of one directive's items, and the finding that has the edit.
struct Retyping {
  MapVector<const Node *, Amendment> Items;
  size_t Owner = 0;
};

Error refuse(const Twine &Reason) { return createStringError(Reason); }

Expected<Edit> retype(const Node &Tree, const Retyping &Wanted, Sources &Read) {
  if (!Tree.directiveName())
    return refuse("a call does this, and not a directive");
  const Directive D = readDirective(Tree);
  const Layout Style(startOf(Tree, Read), startOf(Tree, Read), D.IsOpenACC,
                     Read);
  std::set<const Node *> Removed;
  std::vector<std::string> Added;
  for (const ListItem &Item : D.Items) {
    const auto *Change = Wanted.Items.find(Item.Designator);
    if (Change == Wanted.Items.end())
      continue;
    const std::string Text = spelling(Item.Designator->fullText(), Read);
    if (Text.empty() || Item.Always || Item.Does != ListItem::Maps ||
        Item.Clause->find(Kind::OmpPresentModifier) ||
        Item.Clause->find(Kind::OmpCloseModifier) ||
        Item.Clause->find(Kind::OmpxHoldModifier))
      return refuse("its clause is more than a type and a list");
    const MapType Type = combine(
        combine(Item.Type, Change->second.In ? MapType::To : MapType::Alloc),
        Change->second.Out ? MapType::From : MapType::Alloc);
    Removed.insert(Item.Designator);
    Added.push_back(Style.cased(timeline::openingOf(Type, D.IsOpenACC)) + Text +
                    ")");
  }
  Edit Result;
  if (Error Why = linesOf(Tree, Read).moveInto(Result))
    return Why;
  if (Error Why =
          editClauses(D, Removed, Added, Style, Read).moveInto(Result.Text))
    return Why;
  return Result;
}

class Reporter {
public:
  Reporter(const Runs &Found, Sources &Read, Analysis &Result)
      : Found(Found), Read(Read), Result(Result),
        Tests(Read.Program, Found.Chronicles) {}

  void run();

private:
  bool report(const Fault &Wrong, const Chronicle &Run);
  /// Notes the cure of \p Wrong, which is to be the next finding.
  Error plan(const Fault &Wrong, const Chronicle &Run);

  const Runs &Found;
  Sources &Read;
  Analysis &Result;
  const RuntimeTests Tests;
  MapVector<const Node *, Retyping> Retyped;
};

Error Reporter::plan(const Fault &Wrong, const Chronicle &Run) {
  if (!Wrong.Obstacle.empty())
    return refuse(Wrong.Obstacle);
  MapVector<const Node *, Retyping> With = Retyped;
  for (const auto &[Id, Change] : Wrong.Cure) {
    const Chronicle::Site &At = Run.siteOf(Id);
    if (Change.WholeAxes || Wrong.NeedsUpdate)
      break;
    if (!At.IsAtTop)
      return refuse("other callers may need it as it is");
    Retyping &Own =
        With.try_emplace(At.Directive, Retyping{{}, Result.Findings.size()})
            .first->second;
    Own.Items[At.Item] |= Change;
    if (Error Why = retype(*At.Directive, Own, Read).takeError())
      return Why;
  }
  if (Wrong.NeedsUpdate || Wrong.Axes)
    return refuse("in Fortran, rowmap changes only the types of items");
  Retyped = std::move(With);
  return Error::success();
}

bool Reporter::report(const Fault &Wrong, const Chronicle &Run) {
  const Chronicle::Site &At = Run.siteOf(Wrong.At);
  // The other checks report these, or have the fix that brings the data.
  if (Wrong.Is == Fault::Dropped
          ? any_of(Found.Losses,
                   [&](const Loss &L) { return L.Dropped.Item == At.Item; })
          : Wrong.Is == Fault::Absent &&
                At.Item->find(Kind::StructureComponent))
    return false;
  const Node &Named =
      *Run.siteOf(Wrong.Entry ? Wrong.Entry : Wrong.At).Directive;
  if (!Wrong.isOfBounds() && Tests.contains(Named))
    return false;
  const timeline::Wording Words =
      describe(Wrong, Run.Line, isOpenACC(Named), [&](EventId Id) {
        return shown(Run.siteOf(Id).Item->fullText(), Read);
      });
  Diagnostic F{Words.Check.str(), messageAt(*At.Item, Words.Message, Read)};
  for (const auto &[Id, Text] : Words.Notes)
    F.Notes.push_back(messageAt(*Run.siteOf(Id).Item, Text, Read));
  Result.Directives[F.Warning.File].insert(spanOf(*At.Directive, Read));
  if (Error Why = plan(Wrong, Run)) {
    F.refuse({toString(std::move(Why)), Words.Remedy});
  } else {
    F.Fix.Is = FixState::Fixed;
    for (EventId Id : make_first_range(Wrong.Cure))
      if (size_t Owner = Retyped[Run.siteOf(Id).Directive].Owner;
          Owner < Result.Findings.size())
        shareFix(F, Result.Findings[Owner]);
  }
  return Result.Findings.emplace_back(std::move(F)).hasFix();
}

void Reporter::run() {
  for (const Chronicle &Run : Found.Chronicles)
    findFaults(Run.Line,
               [&](const Fault &Wrong) { return report(Wrong, Run); });
  for (const auto &[Tree, Wanted] : Retyped)
    Result.Findings[Wanted.Owner].Edits.push_back(
        cantFail(retype(*Tree, Wanted, Read)));
}

} // namespace

void addDataFaults(const Runs &Found, Sources &Read, Analysis &Result) {
  Reporter(Found, Read, Result).run();
}

} // namespace rowmap::fortran
