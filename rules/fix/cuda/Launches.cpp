//===- Launches.cpp - Gives a launch device copies of host tables ---------===//

#include "rules/edit/Names.h"
#include "rules/fix/cuda/Planning.h"
#include "rules/model/SourceText.h"

using namespace clang;

namespace rowmap::cuda {

namespace {
/// A host table that a call passes on to a kernel.
struct PassedTable {
  /// The arguments that are this table.
  SmallVector<const Expr *, 1> Arguments;
  SlabShape Rows;
};
} // namespace

/// The distinct tables among \p Arguments, with their shapes.
static Expected<std::vector<PassedTable>>
readTables(const CallExpr &Call, ArrayRef<const Expr *> Arguments, Unit &File) {
  const ASTContext &Context = File.program().context();
  const ArrayRef<ProgramPoint> Runs = File.get<DataFlow>().at(Call);
  std::vector<PassedTable> Tables;
  for (const Expr *Argument : Arguments) {
    auto Same = llvm::find_if(Tables, [&](const PassedTable &Other) {
      return quoted(*Other.Arguments.front(), Context) ==
             quoted(*Argument, Context);
    });
    if (Same != Tables.end()) {
      Same->Arguments.push_back(Argument);
      continue;
    }
    PassedTable Next{{Argument}};
    for (const ProgramPoint &When : Runs) {
      if (When.pointee(*Argument).Where == Space::Device)
        return refuse(Argument->getBeginLoc(),
                      "the host's addresses are in a device table already",
                      StageByHand);
      if (isHostTableOfDeviceRows(Runs.front(), *Argument)) {
        if (llvm::Error Why = mergeSlots(Next.Rows, {When, Argument}, File))
          return Why;
        continue;
      }
      if (llvm::Error Why =
              mergeShape(Next.Rows, {When, Argument}, When, *Argument, File))
        return Why;
      if (llvm::Error Why = checkKernel(
              {When, Argument}, kernelUse(*Argument, File.get<UseIndex>()),
              *Argument, File))
        return Why;
      for (const PassedTable &Other : Tables)
        if (leavesOf(When, *Argument)
                .overlaps(leavesOf(When, *Other.Arguments.front())))
          return refuse(Argument->getBeginLoc(),
                        "two arguments may share their rows", StageByHand);
    }
    Tables.push_back(std::move(Next));
  }
  return Tables;
}

/// Adds \p Passed to \p Plan, and returns the edits that pass its copy instead.
static Expected<std::vector<Edit>>
addTable(LaunchPlan &Plan, const PassedTable &Passed, Unit &File) {
  const Expr &First = *Passed.Arguments.front();
  LaunchPlan::Table New{.Rows = Passed.Rows};
  if (llvm::Error Why = repeatableOperand(First, File).moveInto(New.Host))
    return Why;
  New.Stem = stemOf(New.Host);
  while (llvm::is_contained(
      llvm::map_range(Plan.Tables, std::mem_fn(&LaunchPlan::Table::Stem)),
      New.Stem))
    New.Stem += std::to_string(Plan.Tables.size() + 1);
  New.Device = Plan.Launch.localName(New.Stem + "_table");
  // A `T **` doesn't convert to a `const T **`.
  const bool IsConst = innermost(First.getType()).isConstQualified();
  const std::string Cast = IsConst
                               ? "(" +
                                     pointerTo("const " + New.Rows.element(),
                                               depthOf(First.getType())) +
                                     ")(void *)"
                               : "";

  std::vector<Edit> Edits;
  for (const Expr *Argument : Passed.Arguments) {
    const KernelUse Use = kernelUse(*Argument, File.get<UseIndex>());
    const SourceLocation At = Argument->getBeginLoc();
    if (Use.IsUsedByHost)
      return refuse(At, "the callee also uses the table on the host",
                    StageByHand);
    if (Use.MayWriteBlock)
      return refuse(At, "the kernel may change the pointers in the table",
                    StageByHand);
    if (llvm::Error Why = repeatable(*Argument, File).takeError())
      return Why;
    New.CopiesBack |=
        Use.MayWriteRows && !IsConst && New.Rows.row().Length.isKnown();
    Plan.IsOnStream |= Use.IsOnStream;
    const CharSourceRange Range =
        fileRange(Argument->getSourceRange(), File.program().context());
    Edits.push_back({Range.getBegin(), Range.getEnd(), Cast + New.Device});
  }
  Plan.Tables.push_back(std::move(New));
  return Edits;
}

Expected<Fix> passCopies(const CallExpr &Call, ArrayRef<const Expr *> Arguments,
                         Unit &File) {
  Expected<std::vector<PassedTable>> Tables = readTables(Call, Arguments, File);
  if (!Tables)
    return Tables.takeError();
  Expected<Statement> Place = Statement::alone(Call, File);
  if (!Place)
    return Place.takeError();
  LaunchPlan Plan{*Place};
  std::vector<Edit> Edits;
  for (const PassedTable &Passed : *Tables) {
    for (const Expr *Argument : Passed.Arguments)
      if (File.get<UseIndex>().user(*Argument) != &Call)
        return refuse(Argument->getBeginLoc(),
                      "the table is passed in a list of addresses",
                      StageByHand);
    Expected<std::vector<Edit>> Own = addTable(Plan, Passed, File);
    if (!Own)
      return Own.takeError();
    llvm::append_range(Edits, *Own);
  }
  const SourceLocation Semicolon = Place->end().getLocWithOffset(-1);
  Plan.Text =
      editedText(CharSourceRange::getCharRange(Place->begin(), Semicolon),
                 std::move(Edits), File.program().sources());
  return emit(Plan, File.settings().CudaStrategy);
}

} // namespace rowmap::cuda
