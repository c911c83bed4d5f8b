//===- NewSections.cpp - Sections that the user didn't write --------------===//

#include "rules/fix/directives/repair/NewSections.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/model/SourceText.h"
#include "rules/model/UseIndex.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

/// "a[0:ROWS][0:COLUMNS]", with those of \p Extents that are known.
static std::string pattern(StringRef Table, const Shape &Extents) {
  std::string Text = asOperand(Table);
  const SmallVector<const Shape *, 3> Levels = Extents.levels();
  for (const auto [I, Level] : llvm::enumerate(Levels)) {
    const char *Noun = I + 1 == Levels.size()   ? "COLUMNS"
                       : I + 2 == Levels.size() ? "ROWS"
                                                : "PLANES";
    const Bound &Length = Level->Length;
    Text +=
        "[0:" +
        (Length.isKnown() && !Length.dependsOnRow() ? Length.text() : Noun) +
        "]";
  }
  return Text;
}

namespace {
/// For each slab, an access by a kernel that may leave its row.
struct Strays : SpansFiles {
  explicit Strays(Unit &File) {
    for (const Access &Next : File.get<DataFlow>().accesses())
      if (Next.Depth && Next.When.mayLeaveRow())
        ByBlock.try_emplace(Next.Accessed.Blocks.front(), &Next.When.node());
  }
  llvm::DenseMap<unsigned, const Stmt *> ByBlock;
};
} // namespace

/// Whether \p Init, which may be null, gives each member a value.
static bool setsAll(const Expr *Init) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Init);
  return Made ? !Made->getConstructor()->isTrivial() || Made->getNumArgs() ||
                    Made->requiresZeroInitialization()
              : Init != nullptr;
}

bool isZeroed(const Memory &Table) {
  if (Table.IsCleared)
    return true;
  if (Table.Variable)
    return Table.Variable->hasGlobalStorage() ||
           setsAll(Table.Variable->getInit());
  if (const auto *New = dyn_cast_or_null<CXXNewExpr>(Table.Allocation))
    return setsAll(New->getInitializer());
  const auto *Call = dyn_cast_or_null<CallExpr>(Table.Allocation);
  return !Call || isa<CXXMemberCallExpr>(Call) ||
         llvm::is_contained({"calloc", "make_unique"}, libraryName(*Call));
}

bool skipsSlots(const Stmt *Store, const UseIndex &Index,
                const ASTContext &Context) {
  bool IsUnder = false;
  while (Store && !isa<ForStmt, WhileStmt, DoStmt>(Store)) {
    const Stmt *Above = Index.parent(*Store);
    if (const auto *If = dyn_cast_or_null<IfStmt>(Above))
      IsUnder |= Store != If->getCond() && !If->getElse();
    Store = Above;
  }
  walk(Store, [&](const Stmt &Node, const Stmt *Parent) {
    const auto *Loop = dyn_cast_or_null<ForStmt>(Parent);
    const auto *Step = dyn_cast<CompoundAssignOperator>(&Node);
    IsUnder |= isa<ContinueStmt>(Node) ||
               (Step && Loop == Store && Step == Loop->getInc() &&
                Operand{Step->getRHS()}.value(Context) != 1);
  });
  return Store && IsUnder;
}

/// Refuses a table whose allocated extents aren't what a kernel needs.
static llvm::Error checkRows(const ProgramPoint &When, const Operand &Table,
                             const Dimension *First, unsigned Levels,
                             Presence Wanted, Unit &File) {
  const Expr &Base = *Table.Source;
  const std::string Remedy = "name the rows that the kernel needs, as in '" +
                             asOperand(Table.Text) +
                             "[0:ROWS][0:COLUMNS]', and run rowmap again";
  const Memory Slots = When.pointee(Base), Rows = When.rows(Base);
  if (First && First->Length.Source && !isZeroed(Slots) &&
      !When.isFilled(Base, First->Lower.Source, *First->Length.Source)
           .value_or(!skipsSlots(Rows.StoredBy, File.get<UseIndex>(),
                                 File.program().context())))
    return refuse(Rows.StoredBy ? Rows.StoredBy->getBeginLoc()
                                : Base.getBeginLoc(),
                  "some slots of '" + Table.Text + "' may never be set",
                  "set the others to null, and then " + Remedy);
  QualType Element = objectType(&Base);
  for (unsigned Depth = 0; Depth < Levels; ++Depth) {
    Element = elementOf(Element);
    if (Depth && Wanted == Presence::Unmapped)
      for (const unsigned Id : When.rows(Base, Depth).Blocks)
        if (const Stmt *Stray = File.get<Strays>().ByBlock.lookup(Id))
          return refuse(Stray->getBeginLoc(),
                        "this may lie outside its row, in the slab around it",
                        Remedy);
  }
  if (!holdsPointers(Element))
    return llvm::Error::success();
  return refuse(Base.getBeginLoc(), "the rows hold pointers of their own",
                "map what the kernel needs of those, and " + Remedy);
}

/// Whether \p Written is `a[0:n * m]`, as if the table were one block.
static bool countsElements(const Directive &On, const Item &Written,
                           const DataFlow &Flow) {
  const Dimension &First = Written.Dimensions.front();
  return First.Length.Source &&
         llvm::all_of(Flow.at(*On.Node), [&](const ProgramPoint &When) {
           return (!First.Lower.Source ||
                   When.number(*First.Lower.Source) == 0) &&
                  When.isSlabLength(*First.Length.Source, *Written.Base.Source);
         });
}

/// Whether the end of \p On can find the rows' lengths as its start does.
static bool keepsLengths(const Directive &On, const Expr &Table,
                         const Shape &Extents, Unit &File) {
  return !Extents.isJagged() ||
         llvm::all_of(File.get<DataFlow>().after(*On.Node),
                      [&](const ProgramPoint &End) {
                        return End.shape(Table).Parts == Extents.Parts;
                      });
}

Expected<Item> wholeSection(const Directive &On, const Operand &Table,
                            const Item *Written, Presence Wanted, Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  const Expr &Base = *Table.Source;
  const bool HasFirst = Written && !Written->Dimensions.empty() &&
                        !countsElements(On, *Written, Flow);
  const SourceLocation At = Written ? Base.getBeginLoc() : On.location();
  std::optional<Shape> Agreed;
  for (const ProgramPoint &When : Flow.at(*On.Node)) {
    Shape Own = When.shape(Base);
    const SmallVector<Shape *, 3> Levels = Own.levels();
    if (HasFirst)
      Own.Length = Written->Dimensions.front().length();
    const std::string Remedy =
        "map '" + pattern(Table.Text, Own) + "' here, and run rowmap again";
    const Memory Slots = When.pointee(Base);
    bool IsSame = Slots.Where == Space::Host && Levels.size() > 1 &&
                  Flow.comesOnlyFromHere(Slots, When);
    for (unsigned Depth = 1; Depth < Levels.size(); ++Depth) {
      const Memory Rows = When.rows(Base, Depth);
      if (Rows.Blocks.empty())
        return refuse(At,
                      "the rows of '" + Table.Text + "' don't exist yet here",
                      "allocate the rows first, and run rowmap again");
      IsSame &= Rows.Where == Space::Host && !Rows.HasEscaped &&
                (Rows.Copy == Wanted || Rows.overlaps(Slots) ||
                 On.Kind != DirectiveKind::Kernel) &&
                (Wanted == Presence::Unmapped || Rows.HasWholeRows);
    }
    if (!IsSame)
      return refuse(At,
                    "this directive may also see a table whose rows are not "
                    "like these",
                    "if all its tables have host rows, " + Remedy);
    const bool MayOmit = HasFirst && objectType(&Base)->isArrayType();
    if (llvm::any_of(
            ArrayRef(Levels).drop_front(MayOmit),
            [](const Shape *Level) { return !Level->Length.isKnown(); }) ||
        (Levels.size() > 2 && Own.isJagged()))
      return refuse(At,
                    "the allocation doesn't show the extents of '" +
                        Table.Text + "' in names that hold them here",
                    Remedy);
    if (llvm::Error Why = checkRows(
            When, Table, HasFirst ? &Written->Dimensions.front() : nullptr,
            Levels.size(), Wanted, File))
      return std::move(Why);
    if (Agreed && *Agreed != Own)
      return refuse(At,
                    "the extents of '" + Table.Text + "' differ between calls",
                    "pass the extents as arguments, and run rowmap again");
    Agreed = std::move(Own);
  }
  if (!Agreed)
    return refuse(At, "the analysis never reaches this directive",
                  "name the rows here too, and run rowmap again");
  if (!keepsLengths(On, Base, *Agreed, File))
    return refuse(At,
                  "the lengths of the rows of '" + Table.Text +
                      "' may change before they are unmapped",
                  "keep the allocated lengths in an array of their own, and "
                  "run rowmap again");
  Item Section = makeItem(Table, *Agreed);
  if (HasFirst)
    Section.Dimensions.front() = Written->Dimensions.front();
  return Section;
}

Expected<Operand> tableAtKernel(const RowUse &Use, Unit &File) {
  const Program &In = File.program();
  const Expr &Root = *Use.First->Root;
  const Span Inside = spanOf(*Use.kernel().Node, In.sources());
  const auto IsInside = [&](SourceLocation At) {
    return Inside.contains(In.sources().getExpansionLoc(At));
  };
  bool IsOutside = IsInside(Root.getExprLoc());
  walk(&Root, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      IsOutside &= !IsInside(Ref->getDecl()->getLocation());
    IsOutside &= !isa<CallExpr>(Node);
  });
  Operand Table = readOperand(&Root, In.context());
  if (!IsOutside || Table.Text.empty() || Use.First->Depth != 1 ||
      !isTableType(objectType(&Root)) ||
      !Use.Start->pointee(Root).overlaps(Use.First->Table))
    return refuse(Root.getExprLoc(),
                  "the kernel reaches this table in a way that its directive "
                  "can't name",
                  "name the table with all its levels in a map clause, as in "
                  "'a[0:n][0:m]', and run rowmap again");
  return Table;
}

/// \p Length, with the index of any row in place of \p Index; unknown if a
/// macro hides that variable.
static Bound forAnyRow(const Operand &Length, const Decl &Index,
                       const ASTContext &Context) {
  llvm::DenseSet<SourceLocation> Uses;
  walk(Length.Source, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      if (Ref->getDecl() == &Index)
        Uses.insert(Ref->getLocation());
  });
  std::string Text;
  SmallVector<size_t> IndexAt;
  SourceLocation End;
  for (const Token &Next : rawTokens(
           fileRange(Length.Source->getSourceRange(), Context), Context)) {
    if (End.isValid() && End != Next.getLocation())
      Text += ' ';
    if (Uses.erase(Next.getLocation()))
      IndexAt.push_back(Text.size());
    else
      Text += spell(Next, Context);
    End = Next.getEndLoc();
  }
  return Uses.empty() ? Bound(Text, IndexAt) : Bound();
}

Expected<Item> sectionOfRows(const Item &Row, const Decl &Index,
                             const Operand &Lower, const Operand &End,
                             const ASTContext &Context) {
  const auto Irregular = [&] {
    return refuse(
        Row.Whole.Source->getBeginLoc(),
        "these rows are not one section of a table",
        "name the rows as 'a[first:count][0:m]', and run rowmap again");
  };
  const auto *Slot = dyn_cast<ArraySubscriptExpr>(Row.Base.Source);
  if (!Slot || namedBy(Slot->getIdx()) != &Index ||
      refersTo(Slot->getBase(), Index) || Row.Dimensions.size() != 1 ||
      Lower.Text.empty() || End.Text.empty() || !isPure(Lower) || !isPure(End))
    return Irregular();
  Dimension Columns = Row.Dimensions.front();
  if (refersTo(Columns.Length.Source, Index))
    Columns.setLength(forAnyRow(Columns.Length, Index, Context));
  Item Section;
  Section.Base = readOperand(Slot->getBase()->IgnoreParenImpCasts(), Context);
  if (!Columns.length().isKnown() || Section.Base.Text.empty() ||
      refersTo(Columns.Lower.Source, Index))
    return Irregular();
  Operand Count = End;
  if (Lower.Text != "0")
    Count = {nullptr, asOperand(End) + " - " + asOperand(Lower)};
  appendDimension(Section, {Lower, Count});
  appendDimension(Section, Columns);
  return Section;
}

Expected<Rewrite> replaceWith(Expected<Item> Section, const Mention &Named) {
  if (!Section)
    return Section.takeError();
  return Rewrite{
      Named.On,
      {{std::move(*Section), Named.Written.List->Type, Named.Written}}};
}

} // namespace rowmap
