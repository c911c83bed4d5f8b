//===- DataFaults.cpp - Stale data and wrong bounds -----------------------===//

#include "rules/analysis/objects/Gaps.h"
#include "rules/checks/Checks.h"
#include "rules/checks/directives/Repairs.h"
#include "rules/checks/directives/RuntimeTests.h"
#include "rules/checks/directives/TypeConflicts.h"
#include "rules/fix/directives/repair/Fixes.h"

using namespace clang;

namespace rowmap {
namespace {

using timeline::Amendment;
using timeline::Event;
using timeline::EventId;
using timeline::Fault;

/// The faults of both checks, which are found together: the cure of one may
/// bring the next to light, and both may change one item.
class DataFaults : SpansFiles {
public:
  explicit DataFaults(Unit &File);

  std::vector<Finding> findings(bool OfBounds, NoLintTest IsSilenced) const;

private:
  struct Entry {
    Fault Found;
    /// With its refusal, or with the update that it needs.
    Finding Told;
  };

  const Event &event(EventId Id) const { return Flow.timeline()->Events[Id]; }
  const FlowSite &site(EventId Id) const { return Flow.site(event(Id).Site); }
  const Expr &subject(EventId Id) const;
  std::string spell(EventId Id) const;
  const Stmt *callFrom(const FlowSite &Outer, const FlowSite &Inner) const;
  bool isAnotherChecks(const Fault &Found) const;
  Expected<Rewrite> amend(EventId Id, Amendment Change) const;
  Expected<Fix> plan(const Fault &Found) const;
  bool add(const Fault &Found);

  Unit &File;
  const DataFlow &Flow;
  std::vector<Entry> All;
  /// All that the cures do to each item.
  llvm::DenseMap<uintptr_t, Amendment> Changes;
};

DataFaults::DataFaults(Unit &File) : File(File), Flow(File.get<DataFlow>()) {
  if (File.get<RuntimeTests>().hasFaults())
    findFaults(*Flow.timeline(),
               [&](const Fault &Found) { return add(Found); });
}

const Expr &DataFaults::subject(EventId Id) const {
  const FlowSite &Site = site(Id);
  return Site.On || !(event(Id).isAccess() || event(Id).Kernel)
             ? subjectOf(Site)
             : cast<Expr>(*Site.Node);
}

std::string DataFaults::spell(EventId Id) const {
  const Item *Written = site(Id).Written.Entry;
  return Written && !Written->Whole.Text.empty()
             ? Written->Whole.Text
             : textOf(subject(Id), File.program().context());
}

/// The call in the function of \p Outer that leads to \p Inner, or null.
const Stmt *DataFaults::callFrom(const FlowSite &Outer,
                                 const FlowSite &Inner) const {
  const SmallVector<const Stmt *> Near = Flow.callers(Outer.Context);
  const SmallVector<const Stmt *> Far = Flow.callers(Inner.Context);
  return Far.size() > Near.size() &&
                 ArrayRef(Far).take_back(Near.size()) == ArrayRef(Near)
             ? Far[Far.size() - Near.size() - 1]
             : nullptr;
}

bool DataFaults::isAnotherChecks(const Fault &Found) const {
  const FlowSite &At = site(Found.At);
  if (Found.Is == Fault::Dropped)
    return llvm::any_of(Flow.lostResults(), [&](const LostResults &Lost) {
      return Lost.Dropped.Node == At.Node && isReported(Lost) &&
             llvm::is_contained(Lost.Block.Blocks, Found.Block);
    });
  // The fix for a shallow map brings the data, and gives it its bounds.
  const auto IsMissing = [&](const Access &Row) {
    return Row.Accessed.Copy == Presence::Unmapped && Row.Depth &&
           (llvm::is_contained(Row.Accessed.Blocks, Found.Block) ||
            llvm::is_contained(Row.Table.Blocks, Found.Block));
  };
  const auto LeadsThere = [&](const Gap &Open) {
    return llvm::is_contained(Open.Holder.Blocks, Found.Block) ||
           llvm::any_of(Open.Links, [&](const Gap::Link &Next) {
             return llvm::is_contained(Next.Pointer.elements().storage().Blocks,
                                       Found.Block);
           });
  };
  if (Found.isOfBounds() && At.On)
    return namesSlab({At.On, At.Written}, File.program().context()) ||
           (!At.Written.Entry->crossesTable() &&
            llvm::any_of(Flow.accesses(), IsMissing));
  return Found.Is == Fault::Absent &&
         (llvm::any_of(Flow.accesses(), IsMissing) ||
          llvm::any_of(File.get<Gaps>().all(), LeadsThere));
}

/// Makes \p Change to the item of \p Id, with all that other cures do to it.
Expected<Rewrite> DataFaults::amend(EventId Id, Amendment Change) const {
  Change |= Changes.lookup(event(Id).Place);
  return amendItem(site(Id), Change, event(Id).Parts.front().Axes.size(), File);
}

/// The update that \p Found needs, if any; or why its cure can't be made.
Expected<Fix> DataFaults::plan(const Fault &Found) const {
  if (!Found.Obstacle.empty())
    return refuse(subject(Found.At).getBeginLoc(), Found.Obstacle, "");
  SmallVector<EventId> Edited(llvm::make_first_range(Found.Cure));
  if (Found.NeedsUpdate)
    Edited.push_back(Found.Entry);
  for (const EventId Id : Edited)
    for (const ProgramPoint &When : Flow.at(*site(Id).Node))
      if (!Flow.comesOnlyFromHere({.Blocks = {Found.Block}}, When,
                                  /*TrustsHeaders=*/true))
        return refuse(subject(Id).getBeginLoc(),
                      "other callers may need it as it is", "");
  for (const auto &[Id, Change] : Found.Cure)
    if (llvm::Error Why = amend(Id, Change).takeError())
      return std::move(Why);
  return Found.NeedsUpdate ? addUpdate(Found, File) : Fix();
}

bool DataFaults::add(const Fault &Found) {
  const FlowSite &Named = site(Found.Entry ? Found.Entry : Found.At);
  if (isAnotherChecks(Found) ||
      (!Found.isOfBounds() && File.get<RuntimeTests>().contains(Named)))
    return false;
  // What a function reads is reported at the call that gives it the data.
  const Stmt *Call =
      Found.At == Found.Use ? callFrom(Named, site(Found.Use)) : nullptr;
  const auto NameOf = [&](EventId Id) {
    // The reads of a range-based for loop have no text but its colon.
    return Call || spell(Id) == ":" ? spell(Found.Entry) : spell(Id);
  };
  const timeline::Wording Words =
      describe(Found, *Flow.timeline(),
               !Named.On || Named.On->Model == Model::OpenACC, NameOf);
  Finding Told{subject(Found.At).getSourceRange(), Words.Message};
  // The end of a construct has its section from the start.
  if (const FlowSite &At = site(Found.At); At.On && isa<Expr>(At.Node))
    Told.Range =
        File.program().sources().getExpansionLoc(At.Node->getBeginLoc());
  if (Call) {
    Told.Notes.push_back({Told.Range.getBegin(), "it is read here"});
    Told.Range = Call->getSourceRange();
  } else {
    noteCall(Told, site(Found.At).Through);
  }
  for (const auto &[Id, Text] : Words.Notes)
    Told.Notes.push_back({subject(Id).getBeginLoc(), Text.str()});
  Told.resolve(plan(Found));
  if (Told.Refused)
    Told.leave({Told.Range.getBegin(), Told.Refused->Reason, Words.Remedy});
  else
    for (const auto &[Id, Change] : Found.Cure)
      Changes[event(Id).Place] |= Change;
  return !All.emplace_back(Found, std::move(Told)).Told.Refused;
}

std::vector<Finding> DataFaults::findings(bool OfBounds,
                                          NoLintTest IsSilenced) const {
  std::vector<Finding> Result;
  std::vector<Repair> Repairs;
  for (const auto &[Found, Told] : All) {
    if (Found.isOfBounds() != OfBounds || IsSilenced(Told.Range.getBegin()))
      continue;
    Repair Made{Told};
    for (const auto &[Id, Change] : Found.Cure) {
      if (Told.Refused)
        break;
      Rewrite Next = cantFail(amend(Id, Change));
      if (Next.Target)
        Made.Rewrites.push_back(std::move(Next));
      else
        Made.Found.Fix->append({std::move(Next.OtherEdits)});
    }
    if (Made.Rewrites.empty()) {
      Result.push_back(std::move(Made.Found));
      continue;
    }
    Made.Rewrites.front().OtherEdits = std::exchange(Made.Found.Fix, {})->Edits;
    Repairs.push_back(std::move(Made));
  }
  llvm::append_range(Result, fixRepairs(std::move(Repairs), File));
  return Result;
}

} // namespace

std::vector<Finding> findStaleData(Unit &File, NoLintTest IsSilenced) {
  if (File.program().linkage().directives().empty())
    return {};
  std::vector<Finding> All = findTypeConflicts(File);
  llvm::append_range(All, File.get<DataFaults>().findings(false, IsSilenced));
  return All;
}

std::vector<Finding> findSectionBounds(Unit &File, NoLintTest IsSilenced) {
  if (File.program().linkage().directives().empty())
    return {};
  return File.get<DataFaults>().findings(true, IsSilenced);
}

} // namespace rowmap
