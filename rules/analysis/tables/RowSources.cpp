//===- RowSources.cpp - Where a file's tables get their rows --------------===//

#include "rules/analysis/tables/RowSources.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/analysis/tables/TableOrigins.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

std::string slotTypeName(QualType Table, const ASTContext &Context) {
  if (!holdsTables(Table))
    return "";
  std::string Stars;
  QualType Leaf = elementOf(Table.getNonReferenceType());
  for (; !elementOf(Leaf).isNull(); Leaf = elementOf(Leaf))
    Stars += Leaf->isPointerType() ? "*" : "";
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressTagKeyword = Policy.Bool = true;
  Policy.AnonymousTagLocations = false;
  return Leaf.getCanonicalType().getUnqualifiedType().getAsString(Policy) +
         " " + Stars;
}

RowSources::RowSources(const Program &In) : In(In) {
  for (const FunctionDecl *Function : In.functions())
    walk(Function->getBody(),
         [&](const Stmt &Node, const Stmt *) { visit(Node); });
}

/// Notes that other files may reach all tables in an object of \p Type.
void RowSources::expose(QualType Type) {
  Type = Type.getNonReferenceType();
  if (!Exposed.insert(Type.getCanonicalType().getTypePtr()).second)
    return;
  if (holdsTables(Type))
    ByType[slotTypeName(Type, In.context())].IsExposed = true;
  if (!elementOf(Type).isNull())
    expose(elementOf(Type));
  else if (const RecordDecl *Record = Type->getAsRecordDecl())
    for (const FieldDecl *Field : Record->fields())
      expose(Field->getType());
}

static bool isAllocation(const Expr &Value) {
  const auto *Call = dyn_cast<CallExpr>(&Value);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return isa<CXXNewExpr>(Value) ||
         (Callee && Callee->getIdentifier() &&
          llvm::is_contained({"malloc", "calloc", "aligned_alloc"},
                             Callee->getName()));
}

void RowSources::visit(const Stmt &Node) {
  if (const auto *Set = dyn_cast<BinaryOperator>(&Node);
      Set && Set->isAssignmentOp() && Set->getType()->isPointerType() &&
      !namedBy(Set->getLHS())) {
    SlotHistory &Slots = ByType[slotTypeName(
        In.context().getPointerType(Set->getType()), In.context())];
    const Expr &Value = *Set->getRHS()->IgnoreParenCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(&Value);
    if (isAllocation(Value))
      Slots.HasAllocation = true;
    else if (isa<BinaryOperator>(Value) ||
             (Unary && Unary->getOpcode() == UO_AddrOf))
      Slots.SlabStore = Slots.SlabStore ? Slots.SlabStore : Set;
    else
      Slots.HasOtherStore = true;
  } else if (const auto *List = dyn_cast<InitListExpr>(&Node)) {
    ByType[slotTypeName(List->getType(), In.context())].HasOtherStore = true;
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && !In.sources().isInSystemHeader(Callee->getLocation())
            ? Callee->hasBody()
            : Callee && Callee->getIdentifier() && Callee->getName() == "free")
      return;
    expose(Call->getType());
    for (const Expr *Argument : Call->arguments()) {
      const QualType Given = Argument->IgnoreParenCasts()->getType();
      // A slot that is passed by reference, as to std::swap.
      expose(Argument->isLValue() ? In.context().getPointerType(Given) : Given);
    }
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(&Node);
             Name && isa<VarDecl>(Name->getDecl()) &&
             Name->getDecl()->hasExternalFormalLinkage()) {
    expose(Name->getType());
  }
}

SlotHistory RowSources::of(QualType Table) const {
  return ByType.lookup(slotTypeName(Table, In.context()));
}

static const Dimension &lastPointerLevel(const Item &Section) {
  return *llvm::find_if(llvm::reverse(Section.Dimensions),
                        std::mem_fn(&Dimension::followsPointer));
}

SlotHistory RowSources::ofRows(const Item &Section) const {
  return of(In.context().getPointerType(lastPointerLevel(Section).Indexed));
}

SlotHistory RowSources::ofTable(const Item &Section) const {
  return of(objectType(Section.Base.Source));
}

bool onlyIndexesRows(const Directive &D, const Item &Section,
                     const Program &In) {
  if (D.Kind != DirectiveKind::Kernel)
    return false;
  const ASTContext &Context = In.context();
  const QualType Row = lastPointerLevel(Section).Indexed;
  const auto IsRow = [&](const Expr &E) {
    return Context.hasSimilarType(E.getType(), Row) && !namedBy(&E) &&
           isa<ArraySubscriptExpr, UnaryOperator>(E);
  };
  llvm::DenseSet<const Stmt *> Indexed;
  bool IsPlain = true;
  walk(D.Body, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
      if (const auto *Slot = dyn_cast<ArraySubscriptExpr>(
              Element->getBase()->IgnoreParenImpCasts());
          Slot && !Operand{Slot->getIdx()}.value(Context))
        Indexed.insert(Slot);
    if (const auto *Value = dyn_cast<Expr>(&Node))
      IsPlain &= !IsRow(*Value) || Indexed.contains(Value);
    // A function that gets a table may do anything with its rows.
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      IsPlain &= llvm::all_of(Call->arguments(), [](const Expr *Argument) {
        return Argument->isPRValue() && !holdsPointers(Argument->getType());
      });
  });
  return IsPlain;
}

} // namespace rowmap
