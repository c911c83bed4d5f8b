//===- TableUses.cpp - All that a file does with one table ----------------===//

#include "rules/analysis/tables/TableUses.h"
#include "clang/AST/Attr.h"
#include <set>

using namespace clang;

namespace rowmap {

Item withoutEmptyLevels(Item Section, const ASTContext &Context) {
  for (size_t I = 1; I < Section.Dimensions.size(); ++I) {
    const Dimension &Level = Section.Dimensions[I];
    // A macro or a template argument may be something else in another build.
    if (Level.followsPointer() && Level.Length.Text == "0" &&
        Level.Length.value(Context) == 0)
      Section.Dimensions.truncate(I);
  }
  return Section;
}

bool updatesOwnPointer(const Directive &D, const Item &Named) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Named.Base.Source));
  return D.Kind == DirectiveKind::Update && Named.isBarePointer() && Variable &&
         Variable->getMostRecentDecl()->hasAttr<OMPDeclareTargetDeclAttr>();
}

/// Whether \p D also names the rows of the table that \p Shallow names.
static bool alsoNamesRows(const Directive &D, const Item &Shallow,
                          const ASTContext &Context) {
  return llvm::any_of(dataItems(D), [&](const DataItem &Other) {
    return Other.Entry->Base.Text == Shallow.Base.Text &&
           withoutEmptyLevels(*Other.Entry, Context).crossesTable();
  });
}

namespace {
template <RowChanges::Moves Counted>
struct SharedChanges : RowChanges, SpansFiles {
  explicit SharedChanges(const Program &In) : RowChanges(In, Counted) {}
};
} // namespace

TableUses::TableUses(Unit &File)
    : In(File.program()), Origins(In),
      Changes(File.get<SharedChanges<RowChanges::Moves::DontCount>>()),
      ChangesAndMoves(File.get<SharedChanges<RowChanges::Moves::Count>>()) {
  std::vector<TableUse> All;
  for (const Directive &D : In.directives())
    for (const DataItem &Written : dataItems(D)) {
      const Item &I = *Written.Entry;
      if (!I.crossesTable() &&
          (D.IsRewritten || !holdsTables(objectType(I.Base.Source))))
        continue;
      All.push_back(
          {&D, Written, withoutEmptyLevels(I, In.context()).crossesTable()});
      const ArrayRef<TableOrigins::Origin> From = Origins.of(*I.Base.Source);
      for (const TableOrigins::Origin Next : From)
        Classes.unionSets(From.front(), Next);
    }

  std::set<std::tuple<const FunctionDecl *, StringRef, const Directive *>> Seen;
  for (const TableUse &Use : All) {
    const Item &I = Use.item();
    TableFamily &Family = Families[leader(*I.Base.Source)];
    Family.Uses.push_back(Use);
    if (Use.On->Kind == DirectiveKind::ExitData)
      Family.Exits.push_back(Use.On->location());
    if (!Use.isEntry())
      continue;
    if (Use.IsDeep) {
      if (Seen.emplace(Use.On->Function, I.Whole.Text,
                       Use.On->isStructured() ? Use.On : nullptr)
              .second) {
        Family.DeepEntries.push_back(Use);
        Family.DeepEntriesIn[Use.On->Function].push_back(Use);
      }
    } else if (I.isBarePointer()) {
      Family.HasPointerEntry = true;
    } else if (!alsoNamesRows(*Use.On, I, In.context())) {
      Family.HasTableEntry = true;
    }
  }
  for (auto &[Leader, Family] : Families)
    llvm::sort(Family.Exits);
}

TableOrigins::Origin TableUses::leader(const Expr &Table) {
  const ArrayRef<TableOrigins::Origin> From = Origins.of(Table);
  for (const TableOrigins::Origin Next : From)
    if (Classes.contains(Next))
      return Classes.getLeaderValue(Next);
  return &Table;
}

const TableFamily &TableUses::familyOf(const Expr &Table) {
  static const TableFamily None;
  const auto Found = Families.find(leader(Table));
  return Found == Families.end() ? None : Found->second;
}

/// Whether \p Use and \p Entry may name tables of one kind.
static bool areAlike(const TableUse &Use, const TableUse &Entry,
                     const ASTContext &Context) {
  return Entry.On->Model == Use.On->Model &&
         Entry.On->Function->isDependentContext() ==
             Use.On->Function->isDependentContext() &&
         Context.hasSimilarType(
             elementOf(objectType(Use.item().Base.Source)),
             elementOf(objectType(Entry.item().Base.Source)));
}

static bool mayFollow(const TableUse &Use, const TableUse &Entry,
                      const SourceManager &Sources) {
  if (Entry.On == Use.On)
    return false;
  // A loop or a second call may run any `enter data` before any other
  // directive.
  return Entry.On->Function != Use.On->Function || !Entry.On->isStructured() ||
         spanOf(*Entry.On->Node, Sources)
             .contains(Sources.getExpansionLoc(Use.On->location()));
}

SmallVector<TableUse> TableUses::entriesFor(const TableUse &Use) {
  const Expr &Table = *Use.item().Base.Source;
  const auto Explains = [&](const TableUse &Entry) {
    return areAlike(Use, Entry, In.context()) &&
           mayFollow(Use, Entry, In.sources()) &&
           Origins.mayBeSame(Table, *Entry.item().Base.Source);
  };
  const TableFamily &Family = familyOf(Table);
  SmallVector<TableUse> Found;
  if (const auto Near = Family.DeepEntriesIn.find(Use.On->Function);
      Near != Family.DeepEntriesIn.end())
    llvm::copy_if(Near->second, std::back_inserter(Found), Explains);
  if (Found.empty())
    llvm::copy_if(Family.DeepEntries, std::back_inserter(Found), Explains);
  return Found;
}

Span TableUses::lifetime(const Directive &D, const Item &Section) {
  Span Result = spanOf(*D.Node, In.sources());
  if (D.Kind != DirectiveKind::EnterData)
    return Result;
  const ArrayRef<SourceLocation> Exits = familyOf(*Section.Base.Source).Exits;
  const auto *Next = llvm::upper_bound(Exits, D.location());
  if (Next != Exits.end() &&
      spanOf(*D.Function->getBody(), In.sources()).contains(*Next))
    Result.End = *Next;
  return Result;
}

std::optional<RowChange> TableUses::findChange(RowChanges &Among,
                                               const Directive &D,
                                               const Item &Section,
                                               const Item *Written) {
  if (D.Kind == DirectiveKind::EnterData && Written)
    if (auto Change = Among.afterEntry(*Written);
        Change || Written->crossesTable())
      return Change;
  return Among.find(Section, *D.Function, lifetime(D, Section));
}

std::optional<RowChange> TableUses::changeWhileMapped(const Directive &D,
                                                      const Item &Section,
                                                      const Item *Written) {
  const TableFamily &Family = familyOf(*Section.Base.Source);
  if (auto Change = findChange(Changes, D, Section, Written))
    return Change;
  // Any kernel may run before the exit, but one that fills a table which the
  // user mapped alone is attaching its rows.
  if (D.Kind != DirectiveKind::EnterData || Family.HasTableEntry)
    return std::nullopt;
  for (const RowChange &Change : Changes.inKernels())
    if (Origins.mayBeSame(*Section.Base.Source, *Change.Slot))
      return Change;
  return std::nullopt;
}

} // namespace rowmap
