//===- UnattachedRowsCheck.cpp - Rows that no table leads to --------------===//

#include "rules/analysis/tables/FileFacts.h"
#include "rules/checks/Checks.h"
#include "rules/checks/directives/Repairs.h"
#include "rules/checks/directives/RowUses.h"
#include "rules/fix/directives/repair/Fixes.h"

using namespace clang;

namespace rowmap {
namespace {

Finding describe(const RowUse &Use, Unit &File) {
  const ASTContext &Context = File.program().context();
  const Access &First = *Use.First;
  const auto &Element = cast<Expr>(First.When.node());
  const std::string Table = quoted(*First.Root, Context);
  const bool HasTable = First.Table.Copy != Presence::Unmapped;
  const Stmt *Mapper = First.Accessed.MappedBy;

  Finding Found{Mapper ? Mapper->getBeginLoc() : Element.getBeginLoc()};
  bool IsEarly = false;
  for (const Mention &Named : File.get<Mentions>().of(First.Accessed))
    if (Named.On->Node == Mapper) {
      Found.Range = Named.item().Whole.Source->getSourceRange();
      IsEarly = namesSlot(Named) && !namesSlab(Named, Context);
    }
  Found.Message = "the rows of " + Table + " are mapped ";
  if (!HasTable)
    Found.Message += "without their table, so the kernel can't reach them";
  else
    Found.Message +=
        std::string(IsEarly ? "before their table" : "apart from their table") +
        ", so its device copy still holds host addresses";
  noteCall(Found, First.Accessed.MappedThrough);
  noteOrigin(Found, First.Accessed, "the rows are");
  if (First.Table.MappedBy && First.Table.MappedBy != Mapper)
    Found.Notes.push_back(
        {First.Table.MappedBy->getBeginLoc(), "the table is mapped here"});
  Found.Notes.push_back(
      {Element.getBeginLoc(), "the kernel follows the table here"});
  noteCallers(Found, First.When);
  return Found;
}

} // namespace

std::vector<Finding> findUnattachedRows(Unit &File, NoLintTest IsSilenced) {
  if (File.program().linkage().directives().empty())
    return {};
  std::vector<Repair> All;
  for (const RowUse &Use :
       findRowUses(File.get<DataFlow>(), [](const Access &Next) {
         return Next.IsUnattached && Next.Accessed.Copy == Presence::Mapped &&
                Next.Accessed.MappedBy && Next.Table.Where == Space::Host &&
                !Next.Accessed.overlaps(Next.Table);
       })) {
    Repair Made{describe(Use, File)};
    if (IsSilenced(Made.Found.Range.getBegin()))
      continue;
    Made.resolve(attachRows(Use, File));
    All.push_back(std::move(Made));
  }
  return fixRepairs(std::move(All), File);
}

} // namespace rowmap
