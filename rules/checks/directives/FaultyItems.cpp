//===- FaultyItems.cpp - The items that must change together --------------===//

#include "rules/checks/directives/FaultyItems.h"
#include "rules/analysis/flow/DataFlow.h"
#include "rules/analysis/tables/Slabs.h"
#include "rules/fix/directives/Sharing.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace rowmap {
namespace {

/// A kernel that is given `u[p][0:m][0:k]`, and says `u[p][i][j]`, needs the
/// slot `u[p]` too.
void addSlotsInUse(Item &Section, const Directive &Kernel, FileFacts &File) {
  while (const Expr *Outer = tableAbove(Section, Kernel, File)) {
    std::optional<Item> Wider = withSlot(Section, File.In.context());
    // Two sections of one table would be two blocks on the device.
    if (!Wider || llvm::count_if(dataItems(Kernel), [&](const DataItem &Other) {
                    return pathOf(Other.Entry->Base.Source) == pathOf(Outer);
                  }) > 1)
      return;
    Section = std::move(*Wider);
  }
}

/// Whether each table that reaches \p Use was surely entered without its rows.
bool isMappedByHand(const TableUse &Use, Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  const ArrayRef<ProgramPoint> Points = Flow.at(*Use.On->Node);
  return !Points.empty() && llvm::all_of(Points, [&](const ProgramPoint &When) {
    const Memory Table = When.pointee(*Use.item().Base.Source);
    const Directive *Entry = File.program().directive(Table.MappedBy);
    return Table.Copy == Presence::Mapped && Table.MappedBy &&
           !Table.HasEscaped && !Table.HasRows &&
           !(Entry && Entry->IsRewritten) &&
           Flow.comesOnlyFromHere(Table, When);
  });
}

class ItemFinder {
public:
  ItemFinder(Model Dialect, Unit &Owner)
      : Dialect(Dialect), Owner(Owner), Known(Owner.get<TableFacts>()),
        File(Owner.get<FileFacts>()), Context(File.In.context()) {}

  std::vector<ItemGroup> run();

private:
  void visit(const TableUse &Use, const TableFamily &Family);
  bool needsHeader(const DataItem &Row, const TableUse &Entry);
  void addRowUpdates(const Directive &D, ArrayRef<TableUse> Entries);
  bool standsForRows(const TableUse &Use, const TableFamily &Family,
                     ArrayRef<TableUse> Entries);
  const LocatedFact *untracedEntry(const TableUse &Use,
                                   const TableFamily &Family);
  std::optional<LocatedFact> entryOfShortItem(const TableUse &Use,
                                              const TableFamily &Family);

  const Model Dialect;
  Unit &Owner;
  const TableFacts &Known;
  FileFacts &File;
  const ASTContext &Context;
  llvm::DenseMap<const Item *, FaultyItem> Found;
  /// Directives by their place, which a template's instantiations share.
  llvm::EquivalenceClasses<SourceLocation> Together;
};

/// Whether \p Use, which stops short of the rows that \p Entries name, would
/// mean those rows too if the table were a true array, and does harm as it is.
bool ItemFinder::standsForRows(const TableUse &Use, const TableFamily &Family,
                               ArrayRef<TableUse> Entries) {
  const Item &Own = Use.item();
  const Clause &List = *Use.Written.List;
  if (Entries.empty() || llvm::any_of(Entries, [&](const TableUse &E) {
        return E.item().Dimensions.size() <= Own.Dimensions.size();
      }))
    return false;
  const bool IsInside = llvm::any_of(Entries, [&](const TableUse &E) {
    return E.On->Function == Use.On->Function &&
           File.Tables.lifetime(*E.On, E.item()).contains(Use.On->location());
  });
  if (Own.isBarePointer()) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Own.Base.Source));
    if (Family.HasPointerEntry || (Use.On->Kind == DirectiveKind::Kernel &&
                                   (!Variable || !Variable->hasLocalStorage())))
      return false;
    return IsInside || !updatesOwnPointer(*Use.On, Own);
  }
  if (!Family.HasTableEntry)
    return true;
  // The user maps this table alone too, and this may be the end of that.
  if (Use.On->Kind == DirectiveKind::ExitData)
    return List.Type == MapType::Delete || Use.On->find(ClauseKind::Finalize);
  return IsInside;
}

/// An entry with rows that \p Use may follow, although nothing in this file
/// leads from one to the other. The fix asks the runtime, so it is right either
/// way.
const LocatedFact *ItemFinder::untracedEntry(const TableUse &Use,
                                             const TableFamily &Family) {
  const Directive &D = *Use.On;
  const Item &Own = Use.item();
  if (D.isStructured() || D.Kind == DirectiveKind::EnterData || Use.IsDeep ||
      Family.HasTableEntry || Family.HasPointerEntry ||
      D.Function->isDependentContext() || updatesOwnPointer(D, Own))
    return nullptr;
  const TableFact Subject = Known.identify(*Own.Base.Source, Dialect);
  if (Known.isEnteredAlone(Subject))
    return nullptr;
  const LocatedFact *Entry =
      Known.find(Subject, std::mem_fn(&TableFact::entersRows));
  return Entry && !isMappedByHand(Use, Owner) ? Entry : nullptr;
}

/// The entry whose rows \p Use means, although it stops short of them.
std::optional<LocatedFact>
ItemFinder::entryOfShortItem(const TableUse &Use, const TableFamily &Family) {
  const SmallVector<TableUse> Entries = File.Tables.entriesFor(Use);
  if (Entries.empty()) {
    const LocatedFact *Entry = untracedEntry(Use, Family);
    return Entry ? std::optional(*Entry) : std::nullopt;
  }
  if (!standsForRows(Use, Family, Entries))
    return std::nullopt;
  for (const TableUse &Entry : Entries)
    Together.unionSets(Use.On->location(), Entry.On->location());
  return LocatedFact{{}, Entries.front().item().Whole.Source->getBeginLoc()};
}

void ItemFinder::visit(const TableUse &Use, const TableFamily &Family) {
  const Item &Own = Use.item();
  const Clause &List = *Use.Written.List;
  const DirectiveKind Kind = Use.On->Kind;
  FaultyItem Result{Use.On,
                    {withoutEmptyLevels(Own, Context), List.Type, Use.Written}};
  Request &Wanted = Result.Wanted;
  Item &Section = Wanted.Section;

  const bool IsEmptied = Section.Dimensions.size() < Own.Dimensions.size();
  const bool EndsInPointer =
      Own.Dimensions.empty() ||
      (!Own.Dimensions.back().element().isNull() &&
       Context.getBaseElementType(Own.Dimensions.back().element())
           ->isPointerType());
  const Span Extent = spanOf(*Use.On->Node, File.In.sources());
  // A region that outlasts an exit drops the last reference, and so copies.
  const bool EndsLast =
      Kind == DirectiveKind::DataRegion && !Own.Dimensions.empty() &&
      llvm::any_of(Family.Exits,
                   [&](SourceLocation At) { return Extent.contains(At); });
  const bool Moves = Kind == DirectiveKind::ExitData ||
                     Kind == DirectiveKind::Update || List.Always || EndsLast;
  // A map of the bare pointer keeps the kernel from finding the mapped table.
  const bool HidesTable =
      Own.isBarePointer() &&
      (Dialect == Model::OpenMP ? Kind == DirectiveKind::Kernel : List.Present);

  if (IsEmptied) {
    // An exit of no columns still ends the entry of the rows.
    if (Kind == DirectiveKind::ExitData && !Family.HasTableEntry &&
        (!Family.DeepEntries.empty() || untracedEntry(Use, Family)))
      Section = Own;
  } else if (EndsInPointer && !List.Iterator && !Own.crossesTable() &&
             (Moves || HidesTable)) {
    Result.Entry = entryOfShortItem(Use, Family);
  }
  if (!Result.Entry && !Own.crossesTable())
    return;
  Wanted.IsShort = Result.Entry && Moves;
  if (Result.Entry && !Moves)
    appendDimension(Section, {{}, {nullptr, "0"}});
  else if (Result.Entry && Own.Dimensions.empty() && !Own.isBarePointer())
    appendDimension(Section, {});
  if (Section.crossesTable())
    addSlotsInUse(Section, *Use.On, File);
  Found.try_emplace(&Own, std::move(Result));
}

/// Whether the update \p Row of a part of the table of \p Entry must go through
/// the header.
bool ItemFinder::needsHeader(const DataItem &Row, const TableUse &Entry) {
  const Expr &Table = *Entry.item().Base.Source;
  const auto *Slot = dyn_cast<ArraySubscriptExpr>(Row.Entry->Base.Source);
  if (Slot &&
      &File.Tables.familyOf(*Slot->getBase()) == &File.Tables.familyOf(Table))
    return true;
  // Code that can't be seen may have swapped the rows.
  return Row.List->Type == MapType::To &&
         File.rowSources().ofTable(Entry.item()).IsExposed &&
         (namesRow(*Row.Entry, Entry.item()) ||
          isSlabOf(*Row.Entry, Entry.item(), nullptr, File));
}

/// The updates of rows by \p D go with an entry of their table that is found.
void ItemFinder::addRowUpdates(const Directive &D, ArrayRef<TableUse> Entries) {
  if (D.Model != Dialect || D.Kind != DirectiveKind::Update || D.IsRewritten ||
      D.Range.isInvalid() || !File.isInUse(D))
    return;
  for (const DataItem &Written : dataItems(D)) {
    const Item &Row = *Written.Entry;
    const QualType Type = objectType(Row.Base.Source);
    if (Row.Dimensions.size() != 1 || Row.Dimensions[0].HasStride ||
        Written.List->Iterator || !Type->isPointerType() || holdsTables(Type) ||
        !isPure(Row.Base))
      continue;
    const auto *Entry = llvm::find_if(
        Entries, [&](const TableUse &E) { return needsHeader(Written, E); });
    if (Entry == Entries.end())
      continue;
    const Request Wanted{Row, Written.List->Type, Written, /*IsShort=*/false,
                         /*IsRow=*/true};
    Found.try_emplace(&Row, FaultyItem{&D, Wanted});
    Together.unionSets(D.location(), Entry->On->location());
  }
}

std::vector<ItemGroup> ItemFinder::run() {
  for (const auto &[Leader, Family] : File.Tables.families()) {
    SourceLocation Unstructured;
    for (const TableUse &Use : Family.Uses) {
      if (Use.On->Model != Dialect || !File.isInUse(*Use.On))
        continue;
      visit(Use, Family);
      if (!Found.contains(&Use.item()) || Use.On->isStructured())
        continue;
      if (Unstructured.isInvalid())
        Unstructured = Use.On->location();
      Together.unionSets(Unstructured, Use.On->location());
    }
  }
  std::vector<TableUse> Entries;
  for (const auto &[Leader, Family] : File.Tables.families())
    for (const TableUse &Entry : Family.DeepEntries)
      if (Entry.On->Kind != DirectiveKind::Kernel &&
          Found.contains(&Entry.item()))
        Entries.push_back(Entry);
  for (const Directive &D : File.In.directives())
    addRowUpdates(D, Entries);
  llvm::MapVector<SourceLocation, ItemGroup> Groups;
  for (const Directive &D : File.In.directives())
    for (const DataItem &Written : dataItems(D))
      if (const auto Own = Found.find(Written.Entry); Own != Found.end())
        Groups[Together.getOrInsertLeaderValue(D.location())].push_back(
            std::move(Own->second));
  std::vector<ItemGroup> Result;
  for (auto &[Leader, Group] : Groups)
    Result.push_back(std::move(Group));
  return Result;
}

} // namespace

std::vector<ItemGroup> findFaultyItems(Model Dialect, Unit &File) {
  return ItemFinder(Dialect, File).run();
}

} // namespace rowmap
