//===- MissingRows.cpp - Maps the rows that a kernel lacks ----------------===//

#include "rules/fix/directives/repair/Fixes.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {
namespace {

/// Whether a region around the kernel names the table by its bare pointer.
bool isNamedAround(const RowUse &Use, const Mentions &Index) {
  for (const Directive *D = Use.kernel().Enclosing; D; D = D->Enclosing)
    for (const Mention &Next : Index.of(Use.First->Table))
      if (Next.On == D && Next.item().Dimensions.empty())
        return true;
  return false;
}

/// The items that must name the rows too: all that name \p Table, and, where
/// one of them serves other tables as well, all that name those.
SmallVector<Mention> itemsToDeepen(const Memory &Table, Unit &File) {
  SmallVector<Mention> Result;
  llvm::SmallSetVector<unsigned, 4> Blocks(llvm::from_range, Table.Blocks);
  llvm::DenseSet<const Item *> Seen;
  for (size_t I = 0; I < Blocks.size(); ++I) {
    Memory One;
    One.Blocks = {Blocks[I]};
    for (const Mention &Next : File.get<Mentions>().of(One)) {
      const Expr &Base = *Next.item().Base.Source;
      if (!isTableType(objectType(&Base)) ||
          !Seen.insert(Next.Written.Entry).second)
        continue;
      Result.push_back(Next);
      for (const ProgramPoint &When : File.get<DataFlow>().at(*Next.On->Node))
        Blocks.insert_range(When.pointee(Base).Blocks);
    }
  }
  return Result;
}

Expected<Rewrite> deepen(const Mention &Named, Unit &File) {
  const Item &Written = Named.item();
  if (Written.Dimensions.size() > 1)
    return refuse(Written.Whole.Source->getBeginLoc(),
                  "this item is more than a table's row pointers",
                  "add the rows' length to each item that names the table, and "
                  "run rowmap again");
  return replaceWith(
      wholeSection(*Named.On, Written.Base, &Written, Presence::Unmapped, File),
      Named);
}

/// A `to` may be meant for the row pointers alone.
llvm::Error checkDirection(const RowUse &Use, ArrayRef<Rewrite> Rewrites) {
  const Request *Sent = nullptr;
  for (const Rewrite &Next : Rewrites) {
    const Request &Wanted = Next.Requests.front();
    if (copiesOut(Wanted.Type) && Wanted.Written.List)
      return llvm::Error::success();
    if (Wanted.Type == MapType::To && Wanted.Written.List)
      Sent = &Wanted;
  }
  if (!Use.Writes || !Sent)
    return llvm::Error::success();
  return refuse(Sent->Written.Entry->Whole.Source->getBeginLoc(),
                "the kernel writes the rows, but no clause copies the table "
                "back, so it isn't clear whether the host wants the results",
                "write '" + Sent->Section.Whole.Text +
                    "' with the map types that the rows need, and run rowmap "
                    "again");
}

/// The rewrites for each table's block, which many kernels may ask for.
struct DeepenedTables : llvm::DenseMap<unsigned, std::vector<Rewrite>> {
  explicit DeepenedTables(const Program &) {}
};

/// Makes all items that name \p Table name its rows too.
Expected<std::vector<Rewrite>> deepenAll(const Memory &Table, Unit &File) {
  DeepenedTables &Known = File.get<DeepenedTables>();
  std::vector<Rewrite> Result = Known.lookup(Table.Blocks.front());
  if (!Result.empty())
    return Result;
  for (const Mention &Next : itemsToDeepen(Table, File))
    if (llvm::Error Why = deepen(Next, File).moveInto(Result.emplace_back()))
      return std::move(Why);
  return Known[Table.Blocks.front()] = Result;
}

} // namespace

Expected<std::vector<Rewrite>> mapMissingRows(const RowUse &Use, Unit &File) {
  const Directive &Kernel = Use.kernel();
  const std::optional<Mention> Own = ownMention(Use);
  const Expr &Root = Own ? *Own->item().Base.Source : *Use.First->Root;
  if (Use.First->Table.Where != Space::Host || Use.First->Depth > 1)
    return refuse(Root.getExprLoc(),
                  "the table is already on the device, without these rows",
                  "put the rows on the device too, and store their device "
                  "addresses in the table");
  const Presence Before =
      Own ? Use.Start->pointee(Root).Copy : Use.First->Table.Copy;
  const bool IsAround = isNamedAround(Use, File.get<Mentions>());

  std::vector<Rewrite> Result;
  if (Before != Presence::Unmapped || IsAround) {
    if (llvm::Error Why = deepenAll(Use.First->Table, File).moveInto(Result))
      return std::move(Why);
  } else if (Own && Own->Written.List->Present) {
    return refuse(Root.getExprLoc(), "nothing puts the table on the device",
                  "map the table with its rows before this kernel");
  } else if (Own) {
    if (llvm::Error Why = deepen(*Own, File).moveInto(Result.emplace_back()))
      return std::move(Why);
  }
  if (llvm::Error Why = checkDirection(Use, Result))
    return std::move(Why);
  const bool IsCovered =
      Own || IsAround || (Before == Presence::Mapped && !Result.empty());
  if (IsCovered)
    return Result;
  if (Before == Presence::Mapped)
    return refuse(Use.First->Table.MappedBy
                      ? Use.First->Table.MappedBy->getBeginLoc()
                      : Kernel.location(),
                  "the table is mapped by something other than its own section",
                  "map the table with its rows, as in 'a[0:n][0:m]', and run "
                  "rowmap again");

  Expected<Operand> Table = tableAtKernel(Use, File);
  if (!Table)
    return Table.takeError();
  Expected<Item> Section =
      wholeSection(Kernel, *Table, nullptr, Presence::Unmapped, File);
  if (!Section)
    return Section.takeError();
  Result.push_back(
      {&Kernel,
       {{std::move(*Section), Use.Writes ? MapType::ToFrom : MapType::To}}});
  return Result;
}

Expected<Rewrite> replaceIterator(const Mention &Row,
                                  const OMPIteratorExpr &Iterators,
                                  const ASTContext &Context) {
  const OMPIteratorExpr::IteratorRange Range = Iterators.getIteratorRange(0);
  if (Iterators.numOfIterators() != 1 ||
      (Range.Step && readOperand(Range.Step, Context).value(Context) != 1))
    return refuse(
        Iterators.getBeginLoc(),
        "the iterator is not one range of consecutive rows",
        "name the rows as 'a[first:count][0:m]', and run rowmap again");
  return replaceWith(sectionOfRows(Row.item(), *Iterators.getIteratorDecl(0),
                                   readOperand(Range.Begin, Context),
                                   readOperand(Range.End, Context), Context),
                     Row);
}

} // namespace rowmap
