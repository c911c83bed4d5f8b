//===- RowCopies.cpp - Copies a host table row by row ---------------------===//

#include "rules/edit/Spelling.h"
#include "rules/fix/cuda/Planning.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap::cuda {

Expected<RowCopy> planRowCopy(const CudaCall &Call, const Expr &Host,
                              bool ToDevice, SlabShape Rows, Unit &File) {
  Expected<CheckedCall> Checked = readCheckedCall(*Call.Node, File);
  if (!Checked)
    return Checked.takeError();
  RowCopy Plan{std::move(*Checked), ToDevice, std::move(Rows)};
  const Expr *Device = ToDevice ? Call.Target : Call.Source;
  const Expr *Pitch = ToDevice ? Call.TargetPitch : Call.SourcePitch;
  const std::pair<const Expr *, std::string *> Parts[] = {
      {&Host, &Plan.Host},
      {Device, &Plan.Device},
      {Pitch, &Plan.Pitch},
      {Pitch ? Call.Bytes : nullptr, &Plan.Width},
      {Call.Stream, &Plan.Stream}};
  for (const auto &[Part, Text] : Parts)
    if (Part)
      if (llvm::Error Why =
              (Text == &Plan.Width ? repeatable(*Part, File)
                                   : repeatableOperand(*Part, File))
                  .moveInto(*Text))
        return Why;
  if (Call.IsAsync && !Call.Stream)
    Plan.Stream = "0";
  Plan.Waits = Call.Stream && !Call.IsAsync;
  const ASTContext &Context = File.program().context();
  if (Pitch && !ASTContext::hasSameUnqualifiedType(
                   Pitch->IgnoreImpCasts()->getType(), Context.getSizeType()))
    Plan.Pitch.insert(0, "(size_t)");
  if (!Pitch && !ASTContext::hasSameUnqualifiedType(
                    elementOf(Device->getType()), innermost(Host.getType())))
    Plan.Device = (ToDevice ? "(" : "(const ") +
                  pointerTo(Plan.Rows.element()) + ")" + Plan.Device;
  return Plan;
}

/// The shape of \p Host, of which the two-dimensional \p Copy gives the height.
static Expected<SlabShape> pitchedShape(const CudaCall &Copy, const Expr &Host,
                                        Unit &File) {
  if (depthOf(Host.getType()) != 2)
    return refuse(Host.getBeginLoc(), "the table has more levels than the copy",
                  "copy each row to its place in the device's block");
  Shape Element;
  if (llvm::Error Why = elementName(Host, File).moveInto(Element.Type))
    return Why;
  Expected<std::string> Height = repeatableOperand(*Copy.Height, File);
  if (!Height)
    return Height.takeError();
  SlabShape Result{Shape::of(Shape::Pointer, Bound(*Height),
                             Shape::of(Shape::Pointer, {}, Element))};
  Result.Table.Type =
      counterFor(Copy.Height->getType(), File.program().context());
  const ArrayRef<const CudaEvent *> Runs =
      File.get<CudaEvents>().at(*Copy.Node);
  for (const CudaEvent *Run : Runs)
    if (llvm::Error Why = mergeIrregularities(Result, {Run->When, &Host}, File))
      return Why;
  // A caller that isn't in sight may pass any table.
  const ProgramPoint &First = Runs.front()->When;
  if (!File.get<DataFlow>().comesOnlyFromHere(First.rows(Host), First))
    Result.MayRepeatRows = Result.MayHaveNullRows = true;
  return Result;
}

/// The shape of \p Host, if \p Copy has the size of all its elements.
static Expected<SlabShape> flatShape(const CudaCall &Copy, const Expr &Host,
                                     Unit &File) {
  SlabShape Result;
  for (const CudaEvent *Run : File.get<CudaEvents>().at(*Copy.Node)) {
    if (llvm::Error Why =
            mergeShape(Result, {Run->When, &Host}, Run->When, Host, File))
      return Why;
    if (!Run->When.isSizeOf(*Copy.Bytes, Host, depthOf(Host.getType())))
      return refuseSize(*Copy.Bytes, "all the table's elements");
  }
  return Result;
}

Expected<Fix> copyByRows(const CudaCall &Copy, const Expr &Host, bool ToDevice,
                         Unit &File) {
  if (isTableType((ToDevice ? Copy.Target : Copy.Source)->getType()))
    return refuse(Host.getBeginLoc(),
                  "the rows of " + quoted(Host, File.program().context()) +
                      " are allocated out of sight",
                  StageByHand);
  Expected<SlabShape> Rows = Copy.Height ? pitchedShape(Copy, Host, File)
                                         : flatShape(Copy, Host, File);
  if (!Rows)
    return Rows.takeError();
  Expected<RowCopy> Plan = planRowCopy(Copy, Host, ToDevice, *Rows, File);
  if (!Plan)
    return Plan.takeError();
  Fix Result = emit(*Plan);
  Result.Dropped = {!Copy.Height ? Copy.Bytes
                    : ToDevice   ? Copy.SourcePitch
                                 : Copy.TargetPitch};
  return Result;
}

void keepSizesUsed(ArrayRef<Fix *> Fixes, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  llvm::SetVector<const VarDecl *> Variables;
  llvm::DenseSet<const Stmt *> Gone;
  for (const Fix *Made : Fixes)
    for (const Expr *Size : Made->Dropped)
      walk(Size, [&](const Stmt &Node, const Stmt *) {
        if (const VarDecl *Variable =
                namedVariable(dyn_cast<DeclRefExpr>(&Node));
            Variable && Index.declaration(*Variable)) {
          Variables.insert(Variable);
          Gone.insert(&Node);
        }
      });
  const SourceManager &Sources = File.program().sources();
  for (const VarDecl *Variable : Variables) {
    const ArrayRef<const DeclRefExpr *> Uses = Index.uses(*Variable);
    if (llvm::any_of(Uses, [&](const DeclRefExpr *Use) {
          return !Gone.contains(Use) && isRead(*Use, Index);
        }))
      continue;

    const SourceLocation Last = Sources.getFileLoc(Uses.back()->getLocation());
    const SourceRange Scope = Index.function(*Uses.back())->getSourceRange();
    Fix *Owner = nullptr;
    bool IsNamed = false;
    for (Fix *Made : Fixes)
      for (const Edit &Next : Made->Edits) {
        IsNamed |= Scope.fullyContains(Next.Begin) &&
                   mentions(Next.Text, Variable->getName());
        if (SourceRange(Next.Begin, Next.End).fullyContains(Last))
          Owner = Made;
      }
    const auto Place = llvm::expectedToOptional(
        Statement::around(*Index.declaration(*Variable), File));
    if (!IsNamed && Owner && Place && Place->isInBlock())
      Owner->append(Place->after(Code("(void)" + Variable->getName() + ";")));
  }
}

} // namespace rowmap::cuda
