//===- TableFacts.cpp - The entries and exits of all files ----------------===//

#include "rules/analysis/tables/TableFacts.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/core/Routines.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace clang;

namespace rowmap {

static std::string holderName(const Expr &Table, const SourceManager &Sources) {
  const ValueDecl *Named = namedBy(&Table);
  if (const auto *Field = dyn_cast_or_null<FieldDecl>(Named)) {
    const NamedDecl *Record = Field->getParent();
    if (const NamedDecl *Alias =
            Field->getParent()->getTypedefNameForAnonDecl())
      Record = Alias;
    return (Record->getName() + "::" + Field->getName()).str();
  }
  const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
  if (!Variable || Variable->getParentFunctionOrMethod() ||
      Variable->getType()->isReferenceType())
    return "";
  if (Variable->hasExternalFormalLinkage())
    return Variable->getQualifiedNameAsString();
  const StringRef File =
      Sources.getFilename(Sources.getExpansionLoc(Variable->getLocation()));
  return (Variable->getName() + " in " + llvm::sys::path::filename(File)).str();
}

TableFact TableFacts::identify(const Expr &Table, Model Dialect) const {
  TableFact Fact;
  Fact.Holder = holderName(Table, In.sources());
  Fact.SlotType = slotTypeName(objectType(&Table), In.context());
  Fact.IsStray = StrayHolders.contains(Fact.Holder);
  Fact.IsOpenACC = Dialect == Model::OpenACC;
  return Fact;
}

void TableFacts::add(TableRole Role, const Expr &Table, Model Dialect,
                     SourceLocation At) {
  const SourceManager &Sources = In.sources();
  LocatedFact Fact{identify(Table, Dialect), Sources.getFileLoc(At)};
  const auto [File, Offset] = Sources.getDecomposedLoc(Fact.Location);
  Fact.Role = Role;
  Fact.IsPaired = true;
  if (const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File))
    Fact.File = Sources.getFileManager().getCanonicalName(*Entry);
  Fact.Line = Sources.getLineNumber(File, Offset);
  Fact.Offset = Offset;
  All.push_back(std::move(Fact));
}

static std::optional<TableRole> roleOf(const Directive &D, const Clause &List,
                                       bool IsDeep) {
  switch (D.Kind) {
  case DirectiveKind::Kernel:
    return std::nullopt;
  case DirectiveKind::DataRegion:
    if (List.Present && !IsDeep)
      return std::nullopt;
    return IsDeep ? TableRole::Region : TableRole::AloneEntry;
  case DirectiveKind::EnterData:
    return IsDeep ? TableRole::Entry : TableRole::AloneEntry;
  case DirectiveKind::ExitData:
    return IsDeep ? TableRole::Exit : TableRole::ShortExit;
  case DirectiveKind::Update:
    return IsDeep ? TableRole::Update : TableRole::ShortUpdate;
  }
  llvm_unreachable("unknown directive");
}

/// The table that \p Row of \p D is read from, directly or through a local.
static const Expr *tableOfRow(const Expr &Row, const Directive &D) {
  const Expr *Table = nullptr;
  const auto Try = [&](const Expr &Value) {
    if (const auto *Slot =
            dyn_cast<ArraySubscriptExpr>(Value.IgnoreParenCasts());
        Slot && holdsTables(objectType(Slot->getBase())))
      Table = Slot->getBase();
  };
  Try(Row);
  const auto *Local = dyn_cast_or_null<VarDecl>(namedBy(&Row));
  if (!Local || !Local->isLocalVarDecl())
    return Table;
  const Expr *First =
      Local->hasInit() ? Local->getInit()->IgnoreParenCasts() : nullptr;
  if (First)
    Try(*First);
  if (!isa_and_nonnull<CallExpr, CXXNewExpr>(First))
    walk(D.Parent, [&](const Stmt &Node, const Stmt *) {
      forEachAssignment(Node, [&](Path To, QualType, const Expr &Value) {
        if (To == Path{Local})
          Try(Value);
      });
    });
  return Table;
}

void TableFacts::addDirective(const Directive &D, Unit &File) {
  TableUses &Tables = File.get<FileFacts>().Tables;
  const Unit::SilenceTest &Silenced = File.isSectionSilenced();
  for (const auto [List, Named] : dataItems(D)) {
    const Expr &Base = *Named->Base.Source;
    const SourceLocation At = Named->Whole.Source->getBeginLoc();
    if (!holdsTables(objectType(&Base))) {
      if (D.isStructured() || D.Kind == DirectiveKind::Update)
        continue;
      if (const Expr *Table = tableOfRow(Base, D))
        add(D.Kind == DirectiveKind::EnterData ? TableRole::RowEntry
                                               : TableRole::RowExit,
            *Table, D.Model, At);
      continue;
    }
    const bool IsDeep = withoutEmptyLevels(*Named, In.context()).crossesTable();
    const std::optional<TableRole> Role = roleOf(D, *List, IsDeep);
    const TableFamily &Family = Tables.familyOf(Base);
    const bool IsEnteredAlone = Family.HasTableEntry || Family.HasPointerEntry;
    // An exit of what the file maps alone concerns no other file.
    if (!Role || (!IsDeep && IsEnteredAlone != (Role == TableRole::AloneEntry)))
      continue;
    if (updatesOwnPointer(D, *Named) && Family.DeepEntries.empty())
      continue;
    add(*Role, Base, D.Model, At);
    // A short item that no name leads to from an entry may follow any.
    if (All.back().isShort() &&
        Tables.entriesFor({&D, {List, Named}, IsDeep}).empty())
      All.back().IsPaired = false;
    All.back().IsSilenced =
        Silenced(At, D.Model) || Silenced(D.location(), D.Model);
    addPlanes(Base);
  }
}

/// OpenACC's routines take any bytes, and so a table without its rows.
void TableFacts::addRoutine(const CallExpr &Call) {
  const Expr &Table = *Call.getArg(0)->IgnoreParenCasts();
  const bool Enters = findRoutine(Call.getDirectCallee()->getName())->Kind ==
                      RoutineKind::Enter;
  if (!Table.isTypeDependent() && isTableType(objectType(&Table)))
    add(Enters ? TableRole::AloneEntry : TableRole::Routine, Table,
        Model::OpenACC, Table.getBeginLoc());
}

SmallVector<TableFact> TableFacts::identifyPlanes(const Expr &Table,
                                                  TableFact Whole) const {
  SmallVector<TableFact> Planes;
  Whole.Role = TableRole::Region;
  Whole.Holder.clear();
  for (QualType Plane = elementOf(objectType(&Table)); holdsTables(Plane);
       Plane = elementOf(Plane))
    Planes.emplace_back(Whole).SlotType = slotTypeName(Plane, In.context());
  return Planes;
}

void TableFacts::addPlanes(const Expr &Table) {
  const LocatedFact Whole = All.back();
  if (Whole.entersRows())
    for (const TableFact &Plane : identifyPlanes(Table, Whole))
      All.push_back({Plane, Whole.Location, Whole.Use});
}

/// Clears IsPaired in each fact whose other end this file lacks.
void TableFacts::pairUp() {
  for (LocatedFact &Fact : All) {
    const auto IsOtherEnd = [&](const TableFact &Other) {
      if (Fact.Role == TableRole::RowExit)
        return Other.Role == TableRole::RowEntry;
      if (Fact.Role == TableRole::Routine)
        return Other.Role == TableRole::AloneEntry;
      if (Fact.Role == TableRole::Entry)
        return Other.isExit();
      if (Fact.isExit())
        return Other.Role == TableRole::Entry;
      return Other.entersRows();
    };
    Fact.IsPaired = Fact.IsPaired && find(Fact, IsOtherEnd);
  }
}

TableFacts::TableFacts(Unit &File) : In(File.program()) {
  const ArrayRef<TableFact> Foreign = File.settings().OtherFiles;
  for (const TableFact &Fact : Foreign)
    if (Fact.IsStray)
      StrayHolders.insert(Fact.Holder);
  for (const CallExpr *Call : In.dataRoutineCalls())
    addRoutine(*Call);
  for (const Directive &D : In.directives())
    if (!D.IsRewritten && !D.Function->isDependentContext())
      addDirective(D, File);
  for (const RewrittenUse &Use : In.rewrittenUses()) {
    if (!holdsTables(objectType(Use.Table)) || Use.Table->isTypeDependent() ||
        Use.Kind == DirectiveKind::Kernel)
      continue;
    const bool IsLoops = Use.With == Strategy::Rows;
    const TableRole Update =
        IsLoops ? TableRole::Update : TableRole::ShortUpdate;
    add(Use.Kind == DirectiveKind::EnterData  ? TableRole::Entry
        : Use.Kind == DirectiveKind::ExitData ? TableRole::Exit
        : Use.Kind == DirectiveKind::Update   ? Update
                                              : TableRole::Region,
        *Use.Table, Use.Model,
        IsLoops ? Use.Block.getBegin() : Use.Table->getBeginLoc());
    All.back().RewrittenWith = Use.With;
    All.back().Use = &Use;
    All.back().IsSilenced =
        IsLoops && File.isSectionSilenced()(Use.Block.getBegin(), Use.Model);
    addPlanes(*Use.Table);
  }
  for (LocatedFact &Fact : All)
    Fact.ChoosesRows = File.settings().Strategy == Strategy::Rows;
  OwnCount = All.size();
  findDistinct();
  pairUp();
  for (const TableFact &Fact : Foreign)
    All.push_back({Fact});
  findDistinct();
}

bool TableFacts::isEnteredAlone(const TableFact &Subject) const {
  return !Subject.Holder.empty() && find(Subject, [&](const TableFact &F) {
    return F.Role == TableRole::AloneEntry && F.Holder == Subject.Holder;
  });
}

void TableFacts::findDistinct() {
  std::set<decltype(TableFact().kind())> Seen;
  Distinct.clear();
  for (const LocatedFact &Fact : All)
    if (Seen.insert(Fact.kind()).second)
      Distinct.push_back(&Fact);
}

const LocatedFact *
TableFacts::find(const TableFact &Subject,
                 llvm::function_ref<bool(const TableFact &)> IsWanted) const {
  for (const LocatedFact *Fact : Distinct)
    if (IsWanted(*Fact) && Fact->mayMatch(Subject))
      return Fact;
  return nullptr;
}

} // namespace rowmap
