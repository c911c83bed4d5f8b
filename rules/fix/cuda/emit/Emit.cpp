//===- Emit.cpp - Prints the fixes of CUDA tables -------------------------===//

#include "rules/edit/Names.h"
#include "rules/fix/cuda/emit/SlabSteps.h"
#include "clang/Lex/Lexer.h"

#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace rowmap {

namespace {

/// Declares \p Variable, and gives it to \p Free wherever its table is freed.
Fix emitCompanion(const Companion &Variable, StringRef Free) {
  Sequence Release{"freeing " + Variable.Name};
  Release.Steps = {{Step::Call, formatv("{0}({1})", Free, Variable.Name)}};
  if (Variable.IsReset)
    Release.Steps.push_back({Step::Plain, Variable.Name + " = NULL"});
  Fix Result = Variable.Declared;
  for (const CheckedCall &Call : Variable.Frees)
    Result.append(Call.precede(Release));
  return Result;
}

void rename(Fix &Out, ArrayRef<CharSourceRange> Names, const std::string &New) {
  for (const CharSourceRange &Name : Names)
    Out.Edits.push_back({Name.getBegin(), Name.getEnd(), New});
}

} // namespace

Fix emitRowCopy(const RowCopy &Plan, const UseIndex &Index) {
  const SlabSteps Steps(Plan.Shape, Plan.Device, Plan.Call.statement().node(),
                        Index);
  Sequence Copy{"copying " + inFormat(Plan.Host)};
  if (!Plan.Table.empty() && !Plan.ToDevice) {
    Steps.fetchThroughSlots(Copy, Plan.Table, Plan.Host, Plan.Stream);
    return Plan.Call.replace(Copy);
  }
  if (!Plan.Table.empty())
    Steps.resetSlots(Copy, Plan.Table, Plan.Host, Plan.Stream);
  else if (!Plan.ToDevice && Plan.Shape.MayRepeatRows)
    Steps.stopAtRepeats(Copy, Plan.Host);
  Copy.Steps.push_back(Steps.copy(copyKind(!Plan.ToDevice, Plan.ToDevice),
                                  Plan.Host, Plan.Stream, Plan.Width,
                                  Plan.Pitch));
  return Plan.Call.replace(Copy);
}

Fix emitSlab(const SlabPlan &Plan, CudaStrategy How, const UseIndex &Index) {
  Sequence Build{"allocating " + inFormat(Plan.Table),
                 "The rows of '" + Plan.Table + "' share one " +
                     (Plan.Slab ? "device slab." : "slab, behind the table.")};
  SlabSteps(Plan.Shape, Plan.Slab ? Plan.Slab->Name : "",
            Plan.Allocation.statement().node(), Index)
      .build(Build, Plan.Table, Plan.Address, stemOf(Plan.Table),
             Plan.IsManaged ? CudaStrategy::Managed : How);
  Fix Result = Plan.Slab ? emitCompanion(*Plan.Slab, "cudaFree") : Fix();
  Result.append(Plan.Allocation.replace(Build));
  return Result;
}

Fix emitLaunch(const LaunchPlan &Plan, CudaStrategy How,
               const UseIndex &Index) {
  const ASTContext &Context = Index.program().context();
  const Stmt &User = Plan.Launch.node();
  const Step Wait = {Step::Call, "cudaDeviceSynchronize()"};
  const bool CopiesRows = Plan.Tables.front().Shape.row().Length.isKnown();
  const std::string What = CopiesRows ? "rows" : "row pointers";
  Sequence All{"running the kernel",
               "The kernel works on device copies of the " + What + "."};
  std::vector<Step> Downloads, Frees;
  Fix Arguments;
  for (const LaunchPlan::Table &Next : Plan.Tables) {
    const std::string Table = freshName(Next.Stem + "_table", &User, Index);
    const std::string Slab = freshName(Next.Stem + "_slab", &User, Index);
    const std::string &Element = Next.Shape.element();
    All.Declarations.push_back(pointerTo(Element, Next.Shape.depth() + 1) +
                               Table + " = NULL;");
    SlabSteps Steps(Next.Shape, Slab, User, Index);
    if (CopiesRows) {
      All.Declarations.push_back(pointerTo(Element) + Slab + " = NULL;");
      Steps.build(All, Table, "(void **)&" + Table, Next.Stem, How, Next.Host);
      All.Steps.push_back(Steps.copy(CopyKind::HostToDevice, Next.Host));
      Frees.push_back({Step::Cleanup, "cudaFree(" + Slab + ")"});
    } else {
      Steps.copySlots(All, Table, Next.Host);
    }
    if (Next.CopiesBack)
      Downloads.push_back(Steps.copy(CopyKind::DeviceToHost, Next.Host));
    Frees.push_back({Step::Cleanup, "cudaFree(" + Table + ")"});
    rename(Arguments, Next.Arguments,
           Next.Cast.empty() ? Table : "(" + Next.Cast + ")(void *)" + Table);
  }

  // The user's statement, without its semicolon, and with the new arguments.
  const SourceLocation Begin = Plan.Launch.begin();
  std::string Launch =
      Lexer::getSourceText(CharSourceRange::getCharRange(
                               Begin, Plan.Launch.end().getLocWithOffset(-1)),
                           Context.getSourceManager(), Context.getLangOpts())
          .str();
  llvm::sort(Arguments.Edits,
             [](const Edit &A, const Edit &B) { return B.Begin < A.Begin; });
  for (const Edit &Next : Arguments.Edits)
    Launch.replace(Next.Begin.getRawEncoding() - Begin.getRawEncoding(),
                   Next.End.getRawEncoding() - Next.Begin.getRawEncoding(),
                   Next.Text);

  if (llvm::any_of(Plan.Tables,
                   [](const auto &Next) { return Next.IsOnStream; }))
    All.Steps.push_back(Wait);
  llvm::append_values(All.Steps, Step{Step::Plain, Launch}, Wait);
  llvm::append_range(All.Steps, Downloads);
  // Last, because an error of earlier code must not keep the results back.
  All.Steps.push_back({Step::Call, "cudaPeekAtLastError()"});
  llvm::append_range(All.Steps, Frees);
  Fix Result = replaceReported(Plan.Launch, All, Index);
  Result.Notes.push_back(
      {Begin, "the " + What +
                  " are now copied, and the kernel awaited, at each launch; "
                  "for a loop, move the allocations and copies out of it"});
  return Result;
}

Fix emitManaged(const CheckedCall &Allocation, StringRef Address,
                StringRef Bytes, ArrayRef<Statement> Waits,
                const UseIndex &Index) {
  Fix Result =
      Allocation.substitute(allocateManaged(Address, Bytes, Index).Text);
  for (const Statement &Next : Waits)
    Result.append(Allocation.addBefore(
        Next, {"waiting for the device",
               "",
               {},
               {{Step::Call, "cudaDeviceSynchronize()"}}}));
  return Result;
}

Fix emitSlots(const SlotPlan &Plan, const UseIndex &Index) {
  Sequence All{"accessing a device table"};
  All.DeclaresFirst = true;
  std::vector<Step> Stores;
  for (const SlotPlan::Slot &Next : Plan.Slots) {
    All.Declarations.push_back(Next.Type + Next.Name + " = NULL;");
    const auto Copy = [&](const std::string &Target,
                          const std::string &Source) {
      return Step{Step::Call,
                  formatv("cudaMemcpy({0}, {1}, sizeof {2}, cudaMemcpyDefault)",
                          Target, Source, Next.Name)};
    };
    if (Next.IsRead)
      All.Steps.push_back(Copy("&" + Next.Name, Next.Address));
    if (Next.IsWritten)
      Stores.push_back(Copy(Next.Address, "&" + Next.Name));
  }
  All.Steps.push_back({Plan.Call ? Step::Call : Step::Plain, Plan.Text});
  llvm::append_range(All.Steps, Stores);
  return Plan.Call ? Plan.Call->replace(All)
                   : replaceReported(Plan.Place, All, Index);
}

Fix emitMirror(const MirrorPlan &Plan) {
  const std::string &Mirror = Plan.Mirror.Name;
  auto Copy = [&](StringRef Target, StringRef Source, CopyKind Kind) {
    return Step{Step::Call, formatv("cudaMemcpy({0}, {1}, {2}, {3})", Target,
                                    Source, Plan.Bytes, spelling(Kind))};
  };
  const std::string Work = "copying " + Plan.Table;

  Fix Result = emitCompanion(Plan.Mirror, "cudaFreeHost");
  Result.append(Plan.Allocation.follow(
      {"allocating " + Mirror,
       "The host indexes its own copy of '" + Plan.Table + "'.",
       {},
       {{Step::Call,
         formatv("cudaMallocHost((void **)&{0}, {1})", Mirror, Plan.Bytes)}}}));
  rename(Result, Plan.Indexed, Mirror);
  for (const Statement &Next : Plan.Uploads)
    Result.append(Plan.Allocation.addBefore(
        Next,
        {Work, "", {}, {Copy(Plan.Table, Mirror, CopyKind::HostToDevice)}}));
  for (const CheckedCall &Next : Plan.Refreshes)
    Result.append(Next.follow(
        {Work, "", {}, {Copy(Mirror, Plan.Table, CopyKind::DeviceToHost)}}));
  return Result;
}

} // namespace rowmap
