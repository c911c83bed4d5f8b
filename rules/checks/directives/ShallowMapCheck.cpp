//===- ShallowMapCheck.cpp - Tables mapped without their rows -------------===//

#include "rules/analysis/tables/FileFacts.h"
#include "rules/checks/Checks.h"
#include "rules/checks/directives/Repairs.h"
#include "rules/checks/directives/RowUses.h"
#include "rules/checks/directives/ShallowObjects.h"
#include "rules/fix/directives/objects/Subjects.h"
#include "rules/fix/directives/objects/TimeLoops.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "llvm/ADT/MapVector.h"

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
    const bool IsPointer = Written.isBarePointer();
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
  if (Named && Named->On != &Use.kernel())
    noteCall(Found, First.Table.MappedThrough);
  noteOrigin(Found, First.Accessed, "the rows are", ", on the host");
  if (Named)
    Found.Notes.push_back(
        {Element.getBeginLoc(), "the kernel uses a row here"});
  noteCallers(Found, First.When);
  return Found;
}

/// Whether one of \p Iterators chooses which row of a table \p Row is.
bool iteratesOverRows(const OMPIteratorExpr &Iterators, const Item &Row) {
  return !Row.Dimensions.empty() && Row.Dimensions.front().followsPointer() &&
         isa<ArraySubscriptExpr>(Row.Base.Source) &&
         llvm::any_of(llvm::seq(Iterators.numOfIterators()), [&](unsigned I) {
           return refersTo(Row.Base.Source, *Iterators.getIteratorDecl(I));
         });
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
      if (Expected<Rewrite> Whole =
              replaceIterator({&D, Written}, *Iterators, In.context()))
        Made.Rewrites = {std::move(*Whole)};
      else
        Made.resolve(Whole.takeError());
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

/// Whether \p Type is a table whose rows hold no more pointers.
bool isPlainTable(QualType Type) {
  if (!Type->isPointerType())
    return false;
  while (Type->isPointerType())
    Type = Type->getPointeeType();
  return !holdsPointers(Type);
}

/// A table without its rows, and what the `table` strategy makes of it.
struct TableFault {
  RowUse Use;
  /// Nothing where another kernel has reported the same.
  std::optional<Repair> Made;
  bool IsSuperseded = false;

  /// Whether \p Missing, a link in the run \p Run, leads to its table or its
  /// rows.
  bool isBehind(const Object &Missing, const Footprint &Run) const {
    const Memory Target = Missing.elements().storage();
    return Use.Start == Run.Start && (Target.overlaps(Use.First->Table) ||
                                      Target.overlaps(Use.First->Accessed));
  }
};

std::vector<TableFault> findTableFaults(Unit &File) {
  std::vector<TableFault> All;
  llvm::DenseSet<std::tuple<SourceLocation, unsigned, unsigned>> Seen;
  for (const RowUse &Use :
       findRowUses(File.get<DataFlow>(), [](const Access &Next) {
         // Rows that are cut from the table's own block aren't mapped with it.
         return Next.Accessed.Copy == Presence::Unmapped ||
                (Next.IsUnattached && Next.Accessed.overlaps(Next.Table));
       })) {
    Repair Made{describe(Use, File)};
    const Memory &Table = Use.First->Table;
    // The kernels within one map of a table all need the same.
    const bool IsRepeat = Table.MappedBy &&
                          Table.MappedBy != Use.kernel().Node &&
                          !Seen.insert({Made.Found.Range.getBegin(),
                                        Table.Blocks.front(), Use.Writes})
                               .second;
    if (!IsRepeat)
      Made.resolve(mapMissingRows(Use, File));
    All.push_back(
        {Use, IsRepeat ? std::nullopt : std::optional(std::move(Made))});
  }
  return All;
}

/// Whether \p Open is a table whose rows are on the device without it, which is
/// for other checks to report.
bool hasRowsApart(const Gap &Open, Unit &File) {
  return llvm::all_of(Open.Links, [&](const Gap::Link &Missing) {
    const QualType Type = Missing.Pointer.type();
    if (!isTableType(Type) || !isPlainTable(Type))
      return false;
    const Object Slot = Missing.Pointer.elements();
    const Memory Rows = Open.Run->End->now(Slot.elements().storage());
    // A pointer to one pointer is no table to those checks.
    const auto IsRow = [&](const Access &Next) {
      return Next.Depth && Next.Table.overlaps(Slot.storage());
    };
    return File.get<Gaps>().needOf(Slot, Open.Run->Kernel) == Need::Target &&
           Rows.Copy != Presence::Unmapped &&
           (Rows.Where != Space::Host ||
            llvm::any_of(File.get<DataFlow>().accesses(), IsRow));
  });
}

/// Whether the fix for a table can bring \p Rows, which lie behind \p Open. The
/// rows of a member must move when, and as, their struct does.
bool suitsTableFix(const Gap &Open, const RowUse &Rows, Unit &File) {
  if (Open.IsRootPointer || Open.Links.front().Pointer.isElement())
    return true;
  if (Open.Holder.Copy == Presence::Mapped)
    return false;
  bool IsNamed = false;
  for (const Mention &Named :
       File.get<ObjectMentions>().of(Open.Holder.Blocks)) {
    if (Named.On->Kind != DirectiveKind::Kernel)
      return false;
    if (Named.On != Open.Run->Kernel)
      continue;
    const Clause &List = *Named.Written.List;
    if (!List.Present &&
        (!copiesIn(List.Type) || (Rows.Writes && !copiesOut(List.Type))))
      return false;
    IsNamed = true;
  }
  // An item for a member of a struct that is mapped implicitly attaches nothing
  // in GCC's OpenACC, and loses the other members in Clang 22.
  return IsNamed || Open.Holder.Copy != Presence::Unmapped ||
         (Open.Run->Kernel->Model == Model::OpenMP &&
          isa<CXXThisExpr>(Open.Root));
}

/// Whether \p Open is a pointer that its kernel calls present, and whose target
/// the fix for another gap brings.
bool comesWithObject(const Gap &Open, Unit &File) {
  const Memory Target = Open.Links.front().Pointer.elements().storage();
  const auto IsPresent = [&](const Mention &Named) {
    return Named.On == Open.Run->Kernel && Named.Written.List->Present;
  };
  const auto Brings = [&](const Gap &Other) {
    return !Other.IsRootPointer &&
           Open.Run->Start->now(Other.Holder).Copy == Presence::Mapped &&
           llvm::any_of(Other.Links, [&](const Gap::Link &Next) {
             return Next.Pointer.elements().storage().overlaps(Target);
           });
  };
  return Open.IsRootPointer &&
         llvm::any_of(File.get<ObjectMentions>().of(Target.Blocks),
                      IsPresent) &&
         llvm::any_of(File.get<Gaps>().all(), Brings);
}

/// A gap that is only a table's is left to the fix for tables, unless a deep
/// copy succeeds where that refuses. Any other takes its tables along.
std::vector<Repair> findGapsAndTables(Unit &File) {
  std::vector<TableFault> Tables = findTableFaults(File);
  llvm::DenseMap<const ProgramPoint *, SmallVector<TableFault *, 2>> ByRun;
  for (TableFault &Next : Tables)
    ByRun[Next.Use.Start].push_back(&Next);
  std::vector<Repair> All;
  const auto Add = [&](Repair Made, const ProgramPoint &Start,
                       const Expr &Root) {
    if (std::optional<Note> Cost =
            mapAroundLoop(Made.Rewrites, Start, Root, File))
      Made.Found.Notes.push_back(std::move(*Cost));
    All.push_back(std::move(Made));
  };
  for (const Gap &Open : File.get<Gaps>().all()) {
    const SmallVector<TableFault *, 2> Near = ByRun.lookup(Open.Run->Start);
    const auto IsFixed = [](const TableFault *Table) {
      return !Table->Made || !Table->Made->Rewrites.empty();
    };
    bool IsTable = true;
    bool IsDone = true;
    for (const Gap::Link &Missing : Open.Links) {
      const auto *Own = llvm::find_if(Near, [&](const TableFault *Table) {
        return Table->isBehind(Missing.Pointer, *Open.Run);
      });
      IsTable &= Own != Near.end() && isPlainTable(Missing.Pointer.type()) &&
                 suitsTableFix(Open, (*Own)->Use, File);
      IsDone &= IsTable && IsFixed(*Own);
    }
    if (IsDone || hasRowsApart(Open, File) || comesWithObject(Open, File))
      continue;
    Repair Made = repairGap(Open, File);
    // No section can name a table in each of many structs.
    if (IsTable && Made.Rewrites.empty() &&
        (Open.Links.front().Pointer.isElement() ||
         !Open.Links.front().Pointer.isMany()))
      continue;
    for (const Gap::Link &Missing : Open.Links)
      if (const std::optional<Reach> Tree =
              reachOf(Missing.Pointer, [&](ArrayRef<const Reach *> Path) {
                return File.get<Gaps>().needOf(Path.back()->At.front(),
                                               Open.Run->Kernel) ==
                       Need::Target;
              }))
        Tree->forEachLink([&](const Reach &Link) {
          for (TableFault *Table : Near)
            Table->IsSuperseded |= Table->isBehind(Link.At.front(), *Open.Run);
        });
    Add(std::move(Made), *Open.Run->Start, *Open.Root);
  }
  for (TableFault &Next : Tables)
    if (Next.Made && !Next.IsSuperseded)
      Add(std::move(*Next.Made), *Next.Use.Start, *Next.Use.First->Root);
  return All;
}

} // namespace

std::vector<Finding> findShallowMaps(Unit &File, NoLintTest IsSilenced) {
  if (File.program().linkage().directives().empty())
    return {};
  const DataFlow &Flow = File.get<DataFlow>();
  std::vector<Repair> All;
  for (std::vector<Repair> Found :
       {findGapsAndTables(File), findFirstRows(File), findVirtualCalls(Flow)})
    for (Repair &Made : Found)
      if (!IsSilenced(Made.Found.Range.getBegin()))
        All.push_back(std::move(Made));
  if (!Flow.sharesMemory())
    findIterators(All, File);
  return fixRepairs(std::move(All), File);
}

} // namespace rowmap
