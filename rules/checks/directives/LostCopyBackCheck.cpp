//===- LostCopyBackCheck.cpp - Results that are dropped -------------------===//

#include "rules/checks/Checks.h"
#include "rules/checks/directives/RuntimeTests.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace rowmap {
namespace {

/// What the user calls the operation at \p Site.
std::string verbOf(const FlowSite &Site) {
  if (!Site.On)
    return libraryName(*cast<CallExpr>(Site.Node)).str();
  const Clause &List = *Site.Written.List;
  return List.Name == "map" ? spelling(List.Type) : List.Name;
}

Finding describe(const LostResults &Lost, const ASTContext &Context) {
  const std::string Fetch = "'" + verbOf(Lost.Fetched) + "'";
  const std::string Fetched = quoted(subjectOf(Lost.Fetched), Context);
  const bool IsRegion = Lost.Dropped.On && Lost.Dropped.On->isStructured();
  const Expr &Dropped = subjectOf(Lost.Dropped);
  Finding Found{Dropped.getSourceRange()};
  Found.Message =
      "the kernel's results in " + quoted(Dropped, Context) + " are lost: " +
      (IsRegion ? "the end of this region" : "'" + verbOf(Lost.Dropped) + "'") +
      " drops them " +
      (Lost.FetchIsEarly ? "and the earlier " + Fetch + " copied nothing"
                         : "before the " + Fetch + " that was to fetch them");
  noteCall(Found, Lost.Dropped.Through);
  noteOrigin(Found, Lost.Block, "the data is");
  if (Lost.Mapped.Node)
    Found.Notes.push_back(
        {subjectOf(Lost.Mapped).getBeginLoc(), "it is mapped here"});
  Found.Notes.push_back(
      {Lost.Written.Node->getBeginLoc(), "the kernel writes it here"});
  Found.Notes.push_back(
      {subjectOf(Lost.Fetched).getBeginLoc(),
       Lost.FetchIsEarly
           ? Fetched + " has another reference here, so it isn't copied"
           : Fetched + " is no longer on the device here"});
  noteCall(Found, Lost.Fetched.Through);
  return Found;
}

} // namespace

bool isReported(const LostResults &Lost) {
  const FlowSite &Drop = Lost.Dropped;
  if (!Lost.FetchIsEarly)
    return true;
  if (!Drop.On)
    return StringRef(verbOf(Drop)).contains("finalize");
  return Drop.Written.List->Type == MapType::Delete ||
         Drop.On->find(ClauseKind::Finalize);
}

std::vector<Finding> findLostCopyBacks(Unit &File, NoLintTest) {
  const DataFlow &Flow = File.get<DataFlow>();
  // A place may be reached by many calls, and defeat many fetches.
  llvm::MapVector<const Expr *, SmallVector<const LostResults *, 1>> ByPlace;
  for (const LostResults &Lost : Flow.lostResults())
    if (File.owns(Lost.Dropped.Node->getBeginLoc()) && isReported(Lost) &&
        !File.get<RuntimeTests>().contains(Lost.Mapped))
      ByPlace[&subjectOf(Lost.Dropped)].push_back(&Lost);

  std::vector<Finding> All;
  for (const auto &[Place, Group] : ByPlace) {
    Finding Found = describe(*Group.front(), File.program().context());
    Found.resolve(fetchInTime(Group, File));
    All.push_back(std::move(Found));
  }
  return All;
}

} // namespace rowmap
