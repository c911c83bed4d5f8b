//===- ShallowMapCheck.cpp - Tables mapped without their rows -------------===//

#include "rules/checks/directives/ShallowMapCheck.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/checks/FlowNotes.h"
#include "rules/fix/directives/TableRepairs.h"
#include "clang/AST/ExprOpenMP.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {
namespace {

/// The item that brings the use's table to the device, if one does.
std::optional<Mention> blamed(const RowUse &Use, Unit &File) {
  const Memory &Table = Use.First->Table;
  const Directive *Mapper =
      Table.MappedBy ? File.program().directive(Table.MappedBy) : nullptr;
  if (Mapper && Mapper != &Use.kernel())
    for (const ProgramPoint &When : File.get<DataFlow>().at(*Mapper->Node))
      for (const DataItem &Written : dataItems(*Mapper))
        if (isTableType(objectType(Written.Entry->Base.Source)) &&
            When.pointee(*Written.Entry->Base.Source).overlaps(Table))
          return Mention{Mapper, Written};
  return ownMention(Use);
}

Finding describe(const RowUse &Use, Unit &File) {
  const ASTContext &Context = File.program().context();
  const Access &First = *Use.First;
  const auto &Element = cast<Expr>(First.When.node());
  const std::optional<Mention> Named = blamed(Use, File);
  Finding Found;
  if (Named) {
    const Item &Written = Named->item();
    const bool IsPointer = Written.Dimensions.empty() &&
                           objectType(Written.Base.Source)->isPointerType();
    Found.Range = Written.Whole.Source->getSourceRange();
    Found.Message = quoted(*Written.Whole.Source, Context) + " maps only " +
                    (IsPointer ? "the pointer" : "the row pointers") +
                    ", so the kernel follows " + (IsPointer ? "it" : "them") +
                    " into host memory";
  } else {
    Found.Range = Element.getSourceRange();
    Found.Message = quoted(Element, Context) +
                    " is host memory: nothing maps the rows of " +
                    quoted(*First.Root, Context);
  }
  noteOrigin(Found, First.Accessed, "the rows are", ", on the host");
  if (Named)
    Found.Notes.push_back(
        {Element.getBeginLoc(), "the kernel uses a row here"});
  noteCallers(Found, First.When);
  return Found;
}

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
  Expected<Item> Section =
      wholeSection(*Named.On, Written.Base, &Written, Presence::Unmapped, File);
  if (!Section)
    return Section.takeError();
  return Rewrite{
      Named.On,
      {{std::move(*Section), Named.Written.List->Type, Named.Written}}};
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

class Repairer {
public:
  explicit Repairer(Unit &File) : File(File) {}
  Expected<std::vector<Rewrite>> rewritesFor(const RowUse &Use);

private:
  Unit &File;
  /// By table, so that many kernels on one table share the work.
  llvm::DenseMap<unsigned, std::vector<Rewrite>> Deepened;
};

Expected<std::vector<Rewrite>> Repairer::rewritesFor(const RowUse &Use) {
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
    std::vector<Rewrite> &Known = Deepened[Use.First->Table.Blocks.front()];
    if (Known.empty())
      for (const Mention &Next : itemsToDeepen(Use.First->Table, File)) {
        Expected<Rewrite> Deep = deepen(Next, File);
        if (!Deep) {
          Known.clear();
          return Deep.takeError();
        }
        Known.push_back(std::move(*Deep));
      }
    Result = Known;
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

/// Whether the iterator of \p List chooses which row of a table \p Row is.
bool iteratesOverRows(const OMPIteratorExpr &Iterators, const Item &Row) {
  const Expr &Base = *Row.Base.Source;
  bool Found = false;
  if (!Row.Dimensions.empty() && Row.Dimensions.front().followsPointer() &&
      isa<ArraySubscriptExpr>(Base))
    walk(&Base, [&](const Stmt &Node, const Stmt *) {
      if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
        for (unsigned I = 0; I < Iterators.numOfIterators(); ++I)
          Found |= Ref->getDecl() == Iterators.getIteratorDecl(I);
    });
  return Found;
}

Expected<std::vector<Rewrite>> withoutIterator(const Mention &Named,
                                               const OMPIteratorExpr &Iterators,
                                               const ASTContext &Context) {
  const OMPIteratorExpr::IteratorRange Range = Iterators.getIteratorRange(0);
  if (Iterators.numOfIterators() != 1 ||
      (Range.Step && readOperand(Range.Step, Context).value(Context) != 1))
    return refuse(
        Iterators.getBeginLoc(),
        "the iterator is not one range of consecutive rows",
        "name the rows as 'a[first:count][0:m]', and run rowmap again");
  Expected<Item> Section =
      sectionOfRows(Named.item(), *Iterators.getIteratorDecl(0),
                    readOperand(Range.Begin, Context),
                    readOperand(Range.End, Context), Context);
  if (!Section)
    return Section.takeError();
  return std::vector<Rewrite>{
      {Named.On,
       {{std::move(*Section), Named.Written.List->Type, Named.Written}}}};
}

/// The iterators over one table are rewritten together, or not at all.
void findIterators(std::vector<Repair> &All, Unit &File) {
  const Program &In = File.program();
  llvm::MapVector<const void *, SmallVector<size_t>> ByTable;
  for (const Directive &D : In.directives())
    for (const DataItem &Written : dataItems(D)) {
      const auto *Iterators = dyn_cast_or_null<OMPIteratorExpr>(
          Written.List->Iterator ? Written.List->Iterator->IgnoreParenImpCasts()
                                 : nullptr);
      const Item &Row = *Written.Entry;
      if (!Iterators || Row.crossesTable() ||
          !iteratesOverRows(*Iterators, Row) ||
          !File.get<FileFacts>().isInUse(D))
        continue;
      const ArrayRef<TableOrigins::Origin> From =
          File.get<FileFacts>().Tables.origins().of(*Row.Base.Source);
      ByTable[From.empty() ? &D : From.front()].push_back(All.size());
      Repair &Made = All.emplace_back();
      Made.Found = {Row.Whole.Source->getSourceRange(),
                    quoted(*Row.Whole.Source, In.context()) +
                        " stands for the first row only: Clang ignores the "
                        "iterator, and GCC refuses it"};
      Made.resolve(withoutIterator({&D, Written}, *Iterators, In.context()));
    }
  for (const auto &[Table, Group] : ByTable) {
    const auto *Refused =
        llvm::find_if(Group, [&](size_t I) { return All[I].Rewrites.empty(); });
    for (const size_t I : Group) {
      if (Refused == Group.end()) {
        All[I].Rewrites.push_back({All[Group.front()].Rewrites.front().Target});
      } else if (!std::exchange(All[I].Rewrites, {}).empty()) {
        All[I].Found.leave({All[*Refused].Found.Range.getBegin(),
                            "it must be rewritten together with this",
                            "rewrite this first, and run rowmap again"});
      }
    }
  }
}

/// `a[0][0:n * m]` where the rows aren't one slab.
std::vector<Repair> findFirstRows(Unit &File) {
  std::vector<Repair> All;
  const ASTContext &Context = File.program().context();
  for (const RowUse &Use :
       findRowUses(File.get<DataFlow>(), [](const Access &Next) {
         return Next.IsUnattached && Next.HasFirstRow &&
                Next.Accessed.Copy == Presence::Unknown &&
                Next.Accessed.IsSummary;
       })) {
    const Access &First = *Use.First;
    const SmallVector<Mention> Rows = File.get<Mentions>().of(First.Accessed);
    if (Rows.empty() || !llvm::all_of(Rows, [&](const Mention &Named) {
          return namesSlab(Named, Context);
        }))
      continue;
    const Expr &Written = *Rows.front().item().Whole.Source;
    Repair &Made = All.emplace_back();
    Made.Found = {Written.getSourceRange(),
                  quoted(Written, Context) + " maps only the first row, so " +
                      "the kernel follows the others into host memory"};
    noteOrigin(Made.Found, First.Accessed, "the rows are", ", one by one");
    Made.Found.Notes.push_back(
        {First.When.node().getBeginLoc(), "the kernel uses a row here"});
    noteCallers(Made.Found, First.When);
    Made.resolve(replaceSlabs(Use, Rows, File));
  }
  return All;
}

} // namespace

std::vector<Finding> ShallowMapCheck::find(Unit &File) {
  if (File.program().directives().empty())
    return {};
  const DataFlow &Flow = File.get<DataFlow>();
  std::vector<Repair> All;
  Repairer Maker(File);
  llvm::DenseSet<std::tuple<SourceLocation, unsigned, unsigned>> Seen;
  for (const RowUse &Use : findRowUses(Flow, [](const Access &Next) {
         // Rows that are cut from the table's own block aren't mapped with it.
         return Next.Accessed.Copy == Presence::Unmapped ||
                (Next.IsUnattached && Next.Accessed.overlaps(Next.Table));
       })) {
    Repair Made{describe(Use, File)};
    const SourceLocation At = Made.Found.Range.getBegin();
    const Memory &Table = Use.First->Table;
    // The kernels within one map of a table all need the same.
    const bool IsRepeat =
        Table.MappedBy && Table.MappedBy != Use.kernel().Node &&
        !Seen.insert({At, Table.Blocks.front(), Use.Writes}).second;
    if (IsRepeat || isSilenced(At))
      continue;
    Made.resolve(Maker.rewritesFor(Use));
    All.push_back(std::move(Made));
  }
  for (Repair &Made : findFirstRows(File))
    if (!isSilenced(Made.Found.Range.getBegin()))
      All.push_back(std::move(Made));
  if (!Flow.sharesMemory())
    findIterators(All, File);
  return finish(std::move(All), File);
}

} // namespace rowmap
