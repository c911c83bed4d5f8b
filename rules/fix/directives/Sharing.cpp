//===- Sharing.cpp - Other names for a table's memory ---------------------===//

#include "rules/fix/directives/Sharing.h"
#include "rules/analysis/tables/Slabs.h"
#include "rules/model/SourceText.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {
namespace {

/// The member expression, if the table is an array inside an object.
const MemberExpr *embeddedIn(const Item &Section) {
  return objectType(Section.Base.Source)->isArrayType()
             ? dyn_cast<MemberExpr>(Section.Base.Source)
             : nullptr;
}

std::string objectName(const MemberExpr &Table, const ASTContext &Context) {
  const Expr *Object = Table.getBase()->IgnoreParenImpCasts();
  return isa<CXXThisExpr>(Object) ? "this" : readOperand(Object, Context).Text;
}

/// The item of \p D that is the object of \p Table.
std::optional<Container> findMappedObject(const Directive &D,
                                          const MemberExpr &Table,
                                          const ASTContext &Context) {
  const std::string Name = objectName(Table, Context);
  for (const DataItem &Other : dataItems(D))
    if (Other.Entry->Base.Text == Name || Other.Entry->Base.Text == "*" + Name)
      return Container{Other.Entry->Whole.Text, Other.List->Type};
  return std::nullopt;
}

/// The object around an embedded table, if \p D maps any more of it.
std::optional<Container> findObject(const Directive &D, const MemberExpr &Table,
                                    const ASTContext &Context) {
  if (std::optional<Container> Named = findMappedObject(D, Table, Context))
    return Named;
  const Expr *Object = Table.getBase()->IgnoreParenImpCasts();
  const std::string Name = objectName(Table, Context);
  bool UsesMore = false;
  const auto Look = [&](const Stmt &Node, const Stmt *) {
    if (const auto *Member = dyn_cast<MemberExpr>(&Node))
      UsesMore |= Member->getMemberDecl() != Table.getMemberDecl() &&
                  pathOf(Member->getBase()) == pathOf(Object);
  };
  for (const DataItem &Other : dataItems(D))
    if (!Other.Entry->crossesTable())
      walk(Other.Entry->Base.Source, Look);
  if (D.Kind == DirectiveKind::Kernel)
    walk(D.Body, Look);
  if (!UsesMore)
    return std::nullopt;
  const QualType Type =
      Table.isArrow() ? Object->getType()->getPointeeType() : Object->getType();
  return Container{Table.isArrow() ? Name + "[0:1]" : Name,
                   Type.isConstQualified() ? MapType::To : MapType::ToFrom};
}

} // namespace

bool survives(const Operand &E, const Directive &D, FileFacts &File) {
  bool Survives = isPure(E) && !E.Text.empty();
  walk(E.Source, [&](const Stmt &Node, const Stmt *) {
    if (isa<DeclRefExpr, MemberExpr>(Node))
      if (const ValueDecl *Named = namedBy(cast<Expr>(&Node)))
        Survives &= D.Kind == DirectiveKind::Kernel ||
                    Named->getType()->isRecordType() ||
                    !File.Vars.of(*D.Function)
                         .mayChange(*Named, spanOf(*D.Node, File.In.sources()));
  });
  return Survives;
}

bool usesMoreOfOwner(const Directive &D, const Item &Section, FileFacts &File) {
  const auto *Member = dyn_cast<MemberExpr>(Section.Base.Source);
  return Member && findObject(D, *Member, File.In.context());
}

SourceLocation findObjectCopy(const Item &Section, const Program &In) {
  const MemberExpr *Table = embeddedIn(Section);
  if (!Table)
    return {};
  for (const Directive &D : In.directives())
    for (const auto [List, Other] : dataItems(D)) {
      const QualType Type = Other->Dimensions.empty()
                                ? objectType(Other->Base.Source)
                                : Other->Dimensions.back().element();
      if ((D.Kind == DirectiveKind::Update || List->Always) && !Type.isNull() &&
          Type->getAsRecordDecl() == Table->getMemberDecl()->getDeclContext())
        return Other->Whole.Source->getBeginLoc();
    }
  return {};
}

const Expr *tableAbove(const Item &Section, const Directive &D,
                       FileFacts &File) {
  const auto *Slot = dyn_cast<ArraySubscriptExpr>(Section.Base.Source);
  if (!Slot || D.Kind != DirectiveKind::Kernel)
    return nullptr;
  const Expr *Outer = Slot->getBase();
  const ValueDecl *Holder = pathOf(Outer).holder();
  const bool IsUsed =
      Holder && File.Vars.of(*D.Function)
                    .firstUse(*Holder, spanOf(*D.Node, File.In.sources()))
                    .isValid();
  // OpenMP attaches a slot of an array by itself.
  const bool NeedsSlot =
      objectType(Outer)->isPointerType() ||
      (D.Model == Model::OpenACC && objectType(Outer)->isArrayType());
  return IsUsed && NeedsSlot ? Outer : nullptr;
}

bool mayBeMappedAlone(const Item &Section, FileFacts &File) {
  const ValueDecl *Holder = namedBy(Section.Base.Source);
  const bool IsOnDevice =
      Holder && Holder->getType()->isArrayType() &&
      Holder->getMostRecentDecl()->hasAttr<OMPDeclareTargetDeclAttr>();
  return IsOnDevice || embeddedIn(Section) ||
         File.Tables.familyOf(*Section.Base.Source).HasTableEntry;
}

std::optional<Container> findOwner(const Directive &D, const Item &Section,
                                   FileFacts &File) {
  const auto *Member = dyn_cast<MemberExpr>(Section.Base.Source);
  if (!Member || !survives(Section.Base, D, File))
    return std::nullopt;
  return findMappedObject(D, *Member, File.In.context());
}

bool mayNeedAttaching(const Item &Section, FileFacts &File) {
  const Expr &Base = *Section.Base.Source;
  if (!objectType(&Base)->isPointerType() || !Base.isLValue())
    return false;
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(&Base));
  return !Variable || Variable->getType()->isReferenceType() ||
         !Variable->hasLocalStorage() ||
         File.Tables.familyOf(Base).HasPointerEntry;
}

Expected<std::vector<Container>>
findContainers(const Directive &D, const Request &Wanted, FileFacts &File) {
  std::vector<Container> Found;
  const auto Changes = [&](const Operand &E) {
    return refuse(E.Source->getBeginLoc(),
                  "'" + E.Text + "' holds a part of '" +
                      Wanted.Section.Base.Text +
                      "', and may change before the region ends",
                  "map it in a data region of its own, around this one");
  };
  if (const MemberExpr *Table = embeddedIn(Wanted.Section))
    if (auto Object = findObject(D, *Table, File.In.context())) {
      if (!survives(Wanted.Section.Base, D, File))
        return Changes(Wanted.Section.Base);
      Found.push_back(std::move(*Object));
    }
  for (const DataItem &Other : dataItems(D)) {
    if (!isSlabOf(*Other.Entry, Wanted.Section, Wanted.Written.Entry, File))
      continue;
    if (!survives(Other.Entry->Base, D, File) ||
        llvm::any_of(Other.Entry->Dimensions, [&](const Dimension &Level) {
          return (Level.Lower.Source && !survives(Level.Lower, D, File)) ||
                 (Level.Length.Source && !survives(Level.Length, D, File));
        }))
      return Changes(Other.Entry->Whole);
    Found.push_back(
        {Other.Entry->Whole.Text, combine(Other.List->Type, Wanted.Type)});
  }
  return Found;
}

} // namespace rowmap
