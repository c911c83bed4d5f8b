//===- Item.cpp - List items and their array sections ---------------------===//

#include "rules/model/Item.h"
#include "rules/model/SourceText.h"
#include "rules/model/parse/HiddenLengths.h"
#include "clang/AST/DeclOpenMP.h"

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

QualType Dimension::element() const { return elementOf(Indexed); }

bool Item::crossesTable() const {
  return !Dimensions.empty() &&
         llvm::any_of(llvm::drop_begin(Dimensions),
                      [](const Dimension &D) { return D.followsPointer(); });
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
  return Result;
}

Item makeItem(const Operand &Base, ArrayRef<Operand> Lengths) {
  Item Result;
  Result.Base = Base;
  Result.Whole.Text = Base.Text;
  for (const Operand &Length : Lengths) {
    appendDimension(Result, {{nullptr, "0"}, Length});
    Result.Whole.Text += "[0:" + Length.Text + "]";
  }
  return Result;
}

bool holdsPointers(QualType Type) {
  const auto *Base = Type->getBaseElementTypeUnsafe();
  const RecordDecl *Record = Base->getAsRecordDecl();
  if (!Record)
    return Base->isPointerType();
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  const auto Holds = [](const auto &Part) {
    return holdsPointers(Part.getType());
  };
  return llvm::any_of(llvm::make_pointee_range(Record->fields()), Holds) ||
         (Class && llvm::any_of(Class->bases(), Holds));
}

} // namespace rowmap
