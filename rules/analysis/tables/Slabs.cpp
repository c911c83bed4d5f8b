//===- Slabs.cpp - Rows that are also used as one block -------------------===//

#include "rules/analysis/tables/Slabs.h"

using namespace clang;

namespace rowmap {

/// What the variable that \p E names starts as; null if it is none, or has no
/// such value.
static const Expr *initialValue(const Expr &E) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(&E));
  return Variable && !isa<ParmVarDecl>(Variable) ? Variable->getInit()
                                                 : nullptr;
}

/// Whether \p E is `a[0]`, `*a` or `&a[0][0]` for the table of \p Section, or a
/// variable that starts so.
static bool isFirstRow(const Expr &E, const Item &Section) {
  const Expr *Value = initialValue(E);
  Value = (Value ? Value : &E)->IgnoreParenCasts();
  if (!Value->getType()->isPointerType() || isTableType(Value->getType()) ||
      pathOf(Value) != pathOf(Section.Base.Source))
    return false;
  while (!namedBy(Value)) {
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Value);
    const auto *Index = dyn_cast_or_null<IntegerLiteral>(
        Subscript ? Subscript->getIdx()->IgnoreParenImpCasts() : nullptr);
    if (Index && Index->getValue().isZero())
      Value = Subscript->getBase()->IgnoreParenCasts();
    else if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
      Value = Unary->getSubExpr()->IgnoreParenCasts();
    else
      return false;
  }
  return true;
}

/// Whether \p E, or a variable in it, is made with a multiple of the length of
/// the rows of \p Section.
static bool countsRows(const Expr *E, const Item &Section,
                       const ASTContext &Context, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 3;
  bool Found = false;
  walk(E, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Product = dyn_cast<BinaryOperator>(&Node);
        Product && Product->getOpcode() == BO_Mul)
      for (const Expr *Factor : {Product->getLHS(), Product->getRHS()})
        Found |= Bound(readOperand(Factor->IgnoreParenCasts(), Context).Text) ==
                 Section.Dimensions.back().length();
    if (isa<DeclRefExpr>(Node) && Depth < MaxDepth)
      Found |= countsRows(initialValue(cast<Expr>(Node)), Section, Context,
                          Depth + 1);
  });
  return Found;
}

static bool namesAllRows(const Item &Flat, const Item &Section,
                         FileFacts &File) {
  if (Flat.crossesTable() || !Section.crossesTable())
    return false;
  if (llvm::is_contained(File.Tables.origins().slabsOf(*Section.Base.Source),
                         namedBy(Flat.Base.Source)))
    return !Flat.Dimensions.empty() ||
           objectType(Flat.Base.Source)->isArrayType();
  if (Flat.Dimensions.size() != 1 || !isFirstRow(*Flat.Base.Source, Section))
    return false;
  const Operand &Length = Flat.Dimensions[0].Length;
  return Length.Text != Section.Dimensions.back().Length.Text &&
         (StringRef(Length.Text).contains('*') ||
          countsRows(Length.Source, Section, File.In.context()));
}

bool isSlabOf(const Item &Flat, const Item &Section, const Item *Replaced,
              FileFacts &File) {
  // Where one `a[0][0:n * m]` is replaced, all such items are, and the rows
  // may be no block at all.
  if (isa<ArraySubscriptExpr>(Flat.Base.Source) && Replaced &&
      namesAllRows(*Replaced, Section, File))
    return false;
  return &Flat != Replaced && namesAllRows(Flat, Section, File);
}

SourceLocation findSlabExit(const Item &Section, const Item *Replaced,
                            FileFacts &File) {
  SourceLocation Exit;
  for (const Directive &D : File.In.directives())
    for (const DataItem &Other : dataItems(D)) {
      if (D.Kind == DirectiveKind::Update || D.Kind == DirectiveKind::Kernel ||
          !isSlabOf(*Other.Entry, Section, Replaced, File))
        continue;
      if (D.Kind != DirectiveKind::ExitData)
        return {};
      Exit = Other.Entry->Whole.Source->getBeginLoc();
    }
  return Exit;
}

bool namesRow(const Item &Flat, const Item &Section) {
  const Expr *Value = initialValue(*Flat.Base.Source);
  Value = (Value ? Value : Flat.Base.Source)->IgnoreParenCasts();
  return !Flat.Dimensions.empty() && !holdsTables(objectType(Value)) &&
         pathOf(Value) == pathOf(Section.Base.Source);
}

SourceLocation findOutlastingRow(const Directive &D, const Item &Section,
                                 FileFacts &File) {
  const SourceLocation Exit = File.Tables.lifetime(D, Section).End;
  if (D.Kind != DirectiveKind::EnterData ||
      !llvm::is_contained(File.Tables.familyOf(*Section.Base.Source).Exits,
                          Exit))
    return {};
  SmallVector<SourceLocation> Open;
  for (const Directive *Other : File.directivesOf(*D.Function)) {
    if (!(D.location() < Other->location() && Other->location() < Exit))
      continue;
    for (const DataItem &Written : dataItems(*Other)) {
      if (!namesRow(*Written.Entry, Section) ||
          isSlabOf(*Written.Entry, Section, nullptr, File))
        continue;
      if (Other->Kind == DirectiveKind::ExitData && !Open.empty())
        Open.pop_back();
      else if (Other->Kind == DirectiveKind::EnterData ||
               (Other->isStructured() &&
                spanOf(*Other->Node, File.In.sources()).contains(Exit)))
        Open.push_back(Written.Entry->Whole.Source->getBeginLoc());
    }
  }
  return Open.empty() ? SourceLocation() : Open.front();
}

} // namespace rowmap
