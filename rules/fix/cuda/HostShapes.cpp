//===- HostShapes.cpp - The shapes of host tables -------------------------===//

#include "rules/fix/cuda/Planning.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace rowmap::cuda {

std::string counterFor(QualType Limit, const ASTContext &Context) {
  if (Limit->isEnumeralType() || Context.isPromotableIntegerType(Limit))
    return "int";
  if (ASTContext::hasSameUnqualifiedType(Limit, Context.getSizeType()))
    return "size_t";
  return Limit.getCanonicalType().getUnqualifiedType().getAsString();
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

/// The shape of \p Host, of elements of the type \p Element, with the lengths
/// of its first \p Levels.
static Expected<Shape> extents(const HostTable &Host, unsigned Levels,
                               std::string Element,
                               const ProgramPoint &SpelledAt,
                               const Expr &Beside, Unit &File) {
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
  Shape Extents = When.shape(*Table, &SpelledAt, &Beside);
  if (!IsKnown(Extents) && SpelledAt.context() == When.context())
    Extents = When.shape(*Table, &SpelledAt);
  if (!IsKnown(Extents) && IsKnown(When.shape(*Table)))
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
    if (std::string Named = When.spell(*Length, SpelledAt); !Named.empty())
      Extents.Length = Bound(Named);

  // The device's table is a pointer, and nothing looks into its elements.
  Shape Result{.Type = std::move(Element)};
  const SmallVector<Shape *, 3> All = Extents.levels();
  for (size_t I = All.size(); I--;) {
    Result = Shape::of(Shape::Pointer, I < Levels ? All[I]->Length : Bound(),
                       std::move(Result));
    if (I < Levels)
      chooseCounter(Result, SpelledAt.function());
  }
  return Result;
}

static llvm::Error merge(SlabShape &Agreed, const Shape &Own,
                         SourceLocation At) {
  if (!Agreed.isKnown())
    Agreed.Table = Own;
  if (Agreed.Table != Own)
    return refuse(At, "tables of different shapes meet here", StageByHand);
  return llvm::Error::success();
}

llvm::Error mergeShape(SlabShape &Agreed, const HostTable &Host,
                       const ProgramPoint &SpelledAt, const Expr &Beside,
                       Unit &File) {
  const auto &[When, Table] = Host;
  const SourceLocation At = Table->getBeginLoc();
  const std::string Name = quoted(*Table, File.program().context());
  Expected<std::string> Element = elementName(Beside, File);
  if (!Element)
    return Element.takeError();
  if (holdsPointers(innermost(Table->getType())))
    return refuse(At, "the elements of " + Name + " hold pointers themselves",
                  StageByHand);
  const unsigned Depth = depthOf(Table->getType());
  for (unsigned Level = 1; Level < Depth; ++Level)
    if (const Memory Rows = When.rows(*Table, Level);
        Rows.Where != Space::Host ||
        !File.get<DataFlow>().comesOnlyFromHere(Rows, When))
      return refuse(At, Name + " may not always be a table of host rows",
                    StageByHand);

  Expected<Shape> Extents =
      extents(Host, Depth, *Element, SpelledAt, Beside, File);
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
  if (llvm::Error Why = merge(Agreed, *Extents, At))
    return Why;
  return mergeIrregularities(Agreed, Host, File);
}

llvm::Error mergeIrregularities(SlabShape &Agreed, const HostTable &Host,
                                Unit &File) {
  const auto &[When, Table] = Host;
  const ASTContext &Context = File.program().context();
  Agreed.MayRepeatRows |= When.mayRepeatRows(*Table);
  Agreed.MayHaveNullRows |= When.mayHaveNullRows(*Table);
  const bool IsDeepInC =
      Agreed.Table.levels().size() > 2 && !Context.getLangOpts().CPlusPlus;
  if (Agreed.MayRepeatRows && (Agreed.Table.isJagged() || IsDeepInC))
    return refuse(Table->getBeginLoc(),
                  "two slots of " + quoted(*Table, Context) +
                      " may hold one row, and " +
                      (IsDeepInC ? "finding them in so deep a table needs C++"
                                 : "its rows differ in length"),
                  StageByHand);
  return llvm::Error::success();
}

llvm::Error mergeSlots(SlabShape &Agreed, const HostTable &Host, Unit &File) {
  const auto &[When, Table] = Host;
  if (!isHostTableOfDeviceRows(When, *Table) ||
      !File.get<DataFlow>().comesOnlyFromHere(When.pointee(*Table), When))
    return refuse(Table->getBeginLoc(),
                  "other callers may give this call other tables",
                  "copy the table to device memory, and pass that copy");
  Expected<std::string> Element = elementName(*Table, File);
  if (!Element)
    return Element.takeError();
  Expected<Shape> Extents = extents(Host, 1, *Element, When, *Table, File);
  if (!Extents)
    return Extents.takeError();
  return merge(Agreed, *Extents, Table->getBeginLoc());
}

llvm::Error checkKernel(const HostTable &Host, const KernelUse &Use,
                        const Expr &Argument, Unit &File) {
  const CudaEvents &Events = File.get<CudaEvents>();
  const auto &[When, Table] = Host;
  if (const int64_t Bytes = Use.RowAlignment.getQuantity();
      Bytes > 1 && !When.hasRowsInUnits(*Table, Bytes))
    return refuse(Argument.getBeginLoc(),
                  "the kernel needs each row at a multiple of " + Twine(Bytes) +
                      " bytes, which a row's size may not be",
                  StageByHand);
  if (Use.TestsRows && !When.isFull(*Table))
    return refuse(Argument.getBeginLoc(),
                  "the kernel tests the slots, and may look at more of them "
                  "than were given rows",
                  "set every slot, to a row or to null, in the loop that "
                  "fills the table, and run rowmap again");
  if (!Use.MayWriteRows)
    return llvm::Error::success();
  const Memory Slots = When.pointee(*Table), Rows = leavesOf(When, *Table);
  for (const CudaEvent &Event : Events.all()) {
    const CudaCall &Copy = Event.Call;
    if (Copy.Action != RoutineKind::Copy)
      continue;
    const Memory To = Event.When.pointee(*Copy.Target);
    const Memory From = Event.When.pointee(*Copy.Source);
    if ((To.overlaps(Slots) || To.overlaps(Rows)) &&
        From.Where == Space::Device && Events.mayPrecede(When, Event.When) &&
        !Events.mayReachKernel(From))
      return refuse(Copy.Source->getBeginLoc(),
                    "the results are fetched from " +
                        quoted(*Copy.Source, File.program().context()) +
                        ", which no kernel gets",
                    "give the kernel that memory, if it is what was meant");
  }
  return llvm::Error::success();
}

} // namespace rowmap::cuda
