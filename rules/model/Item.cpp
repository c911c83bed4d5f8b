//===- Item.cpp - List items and their array sections ---------------------===//

#include "rules/model/Item.h"
#include "rules/model/SourceText.h"
#include "rules/model/parse/ContainerSections.h"
#include "rules/model/parse/HiddenLengths.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace rowmap {

QualType elementOf(QualType Type) {
  if (Type.isNull())
    return {};
  if (Type->isPointerType())
    return Type->getPointeeType();
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return Array->getElementType().withCVRQualifiers(Type.getCVRQualifiers());
  return {};
}

std::optional<int64_t> Operand::value(const ASTContext &Context) const {
  if (!Source) {
    int64_t Literal = 0;
    if (StringRef(Text).getAsInteger(10, Literal))
      return std::nullopt;
    return Literal;
  }
  Expr::EvalResult Result;
  if (Source->isValueDependent() || !Source->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

void Dimension::setLength(Bound To) {
  Length = {nullptr, To.dependsOnRow() ? "" : To.text()};
  JaggedLength = To.dependsOnRow() ? std::move(To) : Bound();
}

QualType Dimension::element() const { return elementOf(Indexed); }

bool Item::isBarePointer() const {
  return Dimensions.empty() && objectType(Base.Source)->isPointerType();
}

bool Item::crossesTable() const {
  return !Dimensions.empty() &&
         llvm::any_of(llvm::drop_begin(Dimensions),
                      [](const Dimension &D) { return D.followsPointer(); });
}

const UnaryOperator *asOperator(const Stmt *Node, UnaryOperatorKind Kind) {
  const auto *Operator = dyn_cast_or_null<UnaryOperator>(Node);
  return Operator && Operator->getOpcode() == Kind ? Operator : nullptr;
}

const BinaryOperator *asOperator(const Stmt *Node, BinaryOperatorKind Kind) {
  const auto *Operator = dyn_cast_or_null<BinaryOperator>(Node);
  return Operator && Operator->getOpcode() == Kind ? Operator : nullptr;
}

QualType objectType(const Expr *Base) {
  return Base->IgnoreParenImpCasts()->getType().getNonReferenceType();
}

bool isTableType(QualType Type) {
  const QualType Slot = elementOf(Type);
  return !Slot.isNull() && Slot->isPointerType() &&
         !Slot->isFunctionPointerType();
}

void appendDimension(Item &Section, Dimension Next) {
  const QualType Type = Section.Dimensions.empty()
                            ? objectType(Section.Base.Source)
                            : Section.Dimensions.back().element();
  Next.Indexed = elementOf(Type).isNull() ? QualType() : Type;
  Section.Dimensions.push_back(std::move(Next));
}

Operand readOperand(const Expr *E, const ASTContext &Context) {
  if (!E)
    return {};
  E = E->IgnoreImpCasts();
  // Sema moves the operands of some clauses into variables of its own.
  if (const auto *Ref = dyn_cast<DeclRefExpr>(E))
    if (const auto *Captured = dyn_cast<OMPCapturedExprDecl>(Ref->getDecl()))
      if (Captured->hasInit())
        return readOperand(Captured->getInit(), Context);
  return {E, spell(fileRange(E->getSourceRange(), Context), Context)};
}

std::string textOf(const Expr &E, const ASTContext &Context) {
  std::string Text = readOperand(&E, Context).Text;
  if (Text.empty()) {
    llvm::raw_string_ostream Out(Text);
    E.printPretty(Out, nullptr, Context.getPrintingPolicy());
  }
  return Text;
}

std::string quoted(const Expr &E, const ASTContext &Context) {
  return "'" + textOf(E, Context) + "'";
}

Item readItem(const Expr *E, const ASTContext &Context) {
  Item Result;
  Result.Whole = readOperand(E, Context);
  Result.Range = fileRange(E->getSourceRange(), Context);

  // In a template, a subscript after a section is not yet a section itself.
  SmallVector<const Expr *> Brackets;
  size_t Sections = 0;
  const Expr *Base = Result.Whole.Source->IgnoreParenImpCasts();
  for (const Expr *Next = Base;;) {
    if (const auto *Section = dyn_cast<ArraySectionExpr>(Next)) {
      Brackets.push_back(Section);
      Sections = Brackets.size();
      Base = Next = Section->getBase()->IgnoreParenImpCasts();
    } else if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Next)) {
      Brackets.push_back(Subscript);
      Next = Subscript->getLHS()->IgnoreParenImpCasts();
    } else {
      break;
    }
  }
  Brackets.truncate(Sections);
  Result.Base = readOperand(Base, Context);

  for (const Expr *Bracket : llvm::reverse(Brackets)) {
    Dimension Next;
    Next.Length.Text = "1";
    if (const auto *Section = dyn_cast<ArraySectionExpr>(Bracket)) {
      Next.Lower = readOperand(revealLength(Section->getLowerBound()), Context);
      if (Section->getColonLocFirst().isValid())
        Next.Length = readOperand(revealLength(Section->getLength()), Context);
      Next.HasStride = Section->isOMPArraySection() && Section->getStride();
    } else {
      Next.Lower =
          readOperand(cast<ArraySubscriptExpr>(Bracket)->getRHS(), Context);
    }
    appendDimension(Result, std::move(Next));
  }
  if (Brackets.empty() && Context.getLangOpts().CPlusPlus)
    restoreSubscripts(Result, Context);
  return Result;
}

std::string asOperand(const Operand &E) {
  const Bound Value(E.Text);
  const bool HasOperator =
      E.Source && isa<BinaryOperator, UnaryOperator, CStyleCastExpr,
                      AbstractConditionalOperator>(E.Source->IgnoreImpCasts());
  return (HasOperator ? Value.parenthesized() : Value.operand()).text();
}

Item makeItem(const Operand &Base, const Shape &Extents) {
  Item Result;
  Result.Base = Base;
  Result.Whole.Text = Base.Text;
  for (const Shape *Level : Extents.levels()) {
    appendDimension(Result, {{nullptr, "0"}});
    Result.Dimensions.back().setLength(Level->Length);
    Result.Whole.Text += "[0:" + Level->Length.at("ROW") + "]";
  }
  return Result;
}

const Expr *tableOfSlot(const Expr *Slot) {
  if (const auto *Subscript = dyn_cast_or_null<ArraySubscriptExpr>(Slot))
    return Subscript->getBase()->IgnoreParenImpCasts();
  const UnaryOperator *First = asOperator(Slot, UO_Deref);
  return First ? First->getSubExpr()->IgnoreParenImpCasts() : nullptr;
}

std::optional<Item> withSlot(const Item &Section, const ASTContext &Context) {
  const Expr *Table = tableOfSlot(Section.Base.Source);
  if (!Table)
    return std::nullopt;
  const auto *Slot = dyn_cast<ArraySubscriptExpr>(Section.Base.Source);
  const Operand Base = readOperand(Table, Context);
  const Operand Index =
      Slot ? readOperand(Slot->getIdx(), Context) : Operand{nullptr, "0"};
  if (Base.Text.empty() || Index.Text.empty())
    return std::nullopt;
  Item Wider{.Whole = Section.Whole, .Base = Base, .Range = Section.Range};
  appendDimension(Wider, {Index, {nullptr, "1"}});
  llvm::append_range(Wider.Dimensions, Section.Dimensions);
  return Wider;
}

static Shape readShape(QualType Type, bool IsMember) {
  if (Type->isArrayType())
    return Shape::of(Shape::Array, {}, readShape(elementOf(Type), IsMember));
  const auto LeadingTo = [&](Shape::Kind What, QualType Target) {
    return IsMember ? Shape{What} : Shape::of(What, {}, shapeOf(Target));
  };
  if (Type->isPointerType())
    return LeadingTo(Shape::Pointer, elementOf(Type));
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record)
    return {};
  if (const auto *Instance = asStandard(Type, "vector"))
    return LeadingTo(Shape::Container,
                     Instance->getTemplateArgs()[0].getAsType());

  Shape Result{Shape::Record};
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record);
      Class && Class->hasDefinition())
    for (const CXXBaseSpecifier &Base : Class->bases())
      Result.Parts.push_back(readShape(Base.getType(), /*IsMember=*/true));
  for (const FieldDecl *Field : Record->fields())
    Result.Parts.emplace_back(readShape(Field->getType(), /*IsMember=*/true))
        .Name = Field->getName();
  return Result;
}

Shape shapeOf(QualType Type) {
  return Type.isNull() ? Shape() : readShape(Type, /*IsMember=*/false);
}

bool holdsPointers(QualType Type) {
  return readShape(Type, /*IsMember=*/true).holdsPointers();
}

} // namespace rowmap
