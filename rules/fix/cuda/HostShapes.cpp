//===- HostShapes.cpp - The shapes of host tables, as text ----------------===//

#include "rules/fix/cuda/HostShapes.h"
#include "rules/model/SourceText.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/CharInfo.h"

using namespace clang;

namespace rowmap {

bool countsElementsOf(const Expr &Bytes, QualType Type, const UseIndex &Index) {
  bool Found = false;
  walk(&Bytes, [&](const Stmt &Node, const Stmt *) {
    const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&Node);
    Found |= Size && ASTContext::hasSameUnqualifiedType(
                         Size->getTypeOfArgument(), Type);
    const VarDecl *Variable = namedVariable(dyn_cast<DeclRefExpr>(&Node));
    if (Variable && Variable->isLocalVarDecl() && Variable->hasInit() &&
        Variable->getType()->isIntegerType() &&
        llvm::all_of(Index.uses(*Variable), [&](const Expr *Use) {
          return isRead(*Use, Index) &&
                 !Index.contains(*Variable->getInit(), *Use);
        }))
      Found |= countsElementsOf(*Variable->getInit(), Type, Index);
  });
  return Found;
}

const Expr *tableAround(const Expr &Pointer, const Moment &When) {
  const Expr *Inner = &Pointer;
  if (const auto *Address = dyn_cast<UnaryOperator>(Inner);
      Address && Address->getOpcode() == UO_AddrOf)
    Inner = Address->getSubExpr()->IgnoreParens();
  const Expr *Table = isTableType(Inner->getType()) ? Inner : nullptr;
  for (const Expr *Outer; (Outer = tableOf(*Inner)); Inner = Outer) {
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Inner);
        Element && When.number(*Element->getIdx()) != 0)
      break;
    if (isTableType(Outer->getType()))
      Table = Outer;
  }
  return Table == &Pointer ? nullptr : Table;
}

std::string counterFor(QualType Bound, const ASTContext &Context) {
  if (Bound->isEnumeralType() || Context.isPromotableIntegerType(Bound))
    return "int";
  if (ASTContext::hasSameUnqualifiedType(Bound, Context.getSizeType()))
    return "size_t";
  return Bound.getCanonicalType().getUnqualifiedType().getAsString();
}

/// Gives \p Level the type that \p Function has for its length, and makes that
/// length a factor.
static void chooseCounter(Shape &Level, const FunctionDecl &Function) {
  const ASTContext &Context = Function.getASTContext();
  constexpr size_t DigitsOfInt = 9;
  if (Level.Length.isLiteral() && Level.Length.text().size() <= DigitsOfInt)
    Level.Type = "int";
  walk(Function.getBody(), [&](const Stmt &Node, const Stmt *) {
    const auto *Value = dyn_cast<Expr>(&Node);
    if (Level.Type.empty() && Value && !isa<ImplicitCastExpr>(Value) &&
        Value->getType()->isIntegralOrUnscopedEnumerationType() &&
        Bound(readOperand(Value, Context).Text) == Level.Length)
      Level.Type = counterFor(Value->getType(), Context);
  });
  Level.Length = Level.Type.empty() ? Level.Length.castTo("size_t")
                                    : Level.Length.operand();
  if (Level.Type.empty())
    Level.Type = "size_t";
}

/// The `N` of a table that is declared as `T *Table[N]`, or null.
static const Expr *declaredLength(const Expr &Table) {
  const VarDecl *Variable = namedVariable(&Table);
  if (!Variable || !Variable->getTypeSourceInfo() || isa<ParmVarDecl>(Variable))
    return nullptr;
  const auto Array =
      Variable->getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>();
  return Array ? Array.getSizeExpr() : nullptr;
}

static llvm::Error merge(SlabShape &Agreed, const SlabShape &Shape,
                         SourceLocation At) {
  if (!Agreed.isKnown())
    Agreed = Shape;
  if (Agreed.Table != Shape.Table)
    return refuse(At, "tables of different shapes meet here", StageByHand);
  return llvm::Error::success();
}

llvm::Error refuseSize(const Expr &Bytes, const Twine &Wanted) {
  return refuse(Bytes.getBeginLoc(), "this isn't the size of " + Wanted,
                "write the size as rows * columns * sizeof(element), and run "
                "rowmap again");
}

Expected<Shape> CudaShapes::extents(const HostTable &Host, unsigned Levels,
                                    const Moment &SpelledAt,
                                    const Expr &Beside) const {
  const auto &[When, Table] = Host;
  const std::string Name = quoted(*Table, File.program().context());
  const auto IsKnown = [&](const Shape &Extents) {
    const SmallVector<const Shape *, 3> All = Extents.levels();
    return All.size() >= Levels &&
           llvm::all_of(
               ArrayRef(All).take_front(Levels),
               [](const Shape *Level) { return Level->Length.isKnown(); }) &&
           When.pointee(*Table).IsAtStart;
  };
  Preprocessor &PP = File.preprocessor();
  Shape Extents = When.shape(*Table, PP, &SpelledAt, &Beside);
  if (!IsKnown(Extents) && SpelledAt.context() == When.context())
    Extents = When.shape(*Table, PP, &SpelledAt);
  if (!IsKnown(Extents) && IsKnown(When.shape(*Table, PP)))
    return refuse(SpelledAt.node().getBeginLoc(),
                  "the extents of " + Name + " aren't known here yet",
                  "allocate the device's table after the host's rows, and run "
                  "rowmap again");
  if (!IsKnown(Extents))
    return refuse(Table->getBeginLoc(),
                  "the extents of " + Name + " aren't known here", StageByHand);
  // An array's type has only the number; its declaration has the user's name.
  if (const Expr *Length = declaredLength(*Table);
      Length && std::to_string(When.number(*Length).value_or(-1)) ==
                    Extents.Length.text())
    if (std::string Named = When.spell(*Length, SpelledAt, PP); !Named.empty())
      Extents.Length = Bound(Named);

  // The device's table is a pointer, and nothing looks into its elements.
  Shape Result;
  if (llvm::Error Why =
          elementName(Beside, Events.index()).moveInto(Result.Type))
    return Why;
  const SmallVector<Shape *, 3> All = Extents.levels();
  for (size_t I = All.size(); I--;) {
    Result = Shape::of(Shape::Pointer, I < Levels ? All[I]->Length : Bound(),
                       std::move(Result));
    if (I < Levels)
      chooseCounter(Result, SpelledAt.function());
  }
  return Result;
}

llvm::Error CudaShapes::agree(SlabShape &Agreed, const HostTable &Host,
                              const Moment &SpelledAt,
                              const Expr &Beside) const {
  const auto &[When, Table] = Host;
  const SourceLocation At = Table->getBeginLoc();
  const std::string Name = quoted(*Table, File.program().context());
  if (llvm::Error Why = elementName(Beside, Events.index()).takeError())
    return Why;
  if (holdsPointers(innermost(Table->getType())))
    return refuse(At, "the elements of " + Name + " hold pointers themselves",
                  StageByHand);
  const unsigned Depth = depthOf(Table->getType());
  for (unsigned Level = 1; Level < Depth; ++Level)
    if (const Memory Rows = When.rows(*Table, Level);
        Rows.Where != Space::Host ||
        !Events.flow().comesOnlyFromHere(Rows, When))
      return refuse(At, Name + " may not always be a table of host rows",
                    StageByHand);

  auto Extents = extents(Host, Depth, SpelledAt, Beside);
  if (!Extents)
    return Extents.takeError();
  if (Depth > 2 && Extents->isJagged())
    return refuse(At, "the planes of " + Name + " differ in shape",
                  StageByHand);
  if (When.mayOverlapRows(*Table))
    return refuse(At,
                  "the rows of " + Name +
                      " don't divide the block that they are cut from evenly, "
                      "so they may overlap",
                  "copy that block to the device, and give the device's table "
                  "the same offsets into it");
  if (llvm::Error Why = merge(Agreed, {*Extents}, At))
    return Why;
  return noteIrregularities(Agreed, Host);
}

llvm::Error CudaShapes::noteIrregularities(SlabShape &Shape,
                                           const HostTable &Host) const {
  const auto &[When, Table] = Host;
  const ASTContext &Context = File.program().context();
  Shape.MayRepeatRows |= When.mayRepeatRows(*Table);
  Shape.MayHaveNullRows |= When.mayHaveNullRows(*Table);
  const bool IsDeepInC = depthOf(Table->getType()) > 2 && Shape.isKnown() &&
                         !Context.getLangOpts().CPlusPlus;
  if (Shape.MayRepeatRows && (Shape.Table.isJagged() || IsDeepInC))
    return refuse(Table->getBeginLoc(),
                  "two slots of " + quoted(*Table, Context) +
                      " may hold one row, and " +
                      (IsDeepInC ? "finding them in so deep a table needs C++"
                                 : "its rows differ in length"),
                  StageByHand);
  return llvm::Error::success();
}

llvm::Error CudaShapes::agreeOnSlots(SlabShape &Agreed,
                                     const HostTable &Host) const {
  const auto &[When, Table] = Host;
  if (!isHostTableOfDeviceRows(When, *Table) ||
      !Events.flow().comesOnlyFromHere(When.pointee(*Table), When))
    return refuse(Table->getBeginLoc(),
                  "other callers may give this call other tables",
                  "copy the table to device memory, and pass that copy");
  if (llvm::Error Why = elementName(*Table, Events.index()).takeError())
    return Why;
  auto Extents = extents(Host, 1, When, *Table);
  if (!Extents)
    return Extents.takeError();
  return merge(Agreed, {*Extents}, Table->getBeginLoc());
}

} // namespace rowmap
