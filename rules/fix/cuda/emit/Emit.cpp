//===- Emit.cpp - Prints the fixes of CUDA tables -------------------------===//

#include "rules/edit/Names.h"
#include "rules/fix/cuda/emit/SlabSteps.h"

using namespace clang;

namespace rowmap::cuda {

/// Declares \p Variable, and gives it to \p Free wherever its table is freed.
static Fix emitCompanion(const Companion &Variable, StringRef Free) {
  Fix Result = Variable.Declared;
  for (const CheckedCall &Call : Variable.Frees) {
    Sequence Release{"freeing " + Variable.Name};
    Release.Steps = {
        {Step::Call, runtimeCall(Call.Place, Free, {Variable.Name})}};
    if (Variable.IsReset)
      Release.Steps.push_back({Step::Plain, Variable.Name + " = NULL"});
    Result.append(Call.precede(Release));
  }
  return Result;
}

Fix emit(const RowCopy &Plan) {
  const SlabSteps Steps(Plan.Rows, Plan.Device, Plan.Call.Place);
  Sequence Copy{"copying " + inFormat(Plan.Host)};
  if (!Plan.Table.empty() && !Plan.ToDevice) {
    Steps.fetchThroughSlots(Copy, Plan.Table, Plan.Host, Plan.Stream);
  } else {
    if (!Plan.Table.empty())
      Steps.resetSlots(Copy, Plan.Table, Plan.Host, Plan.Stream);
    else if (!Plan.ToDevice && Plan.Rows.MayRepeatRows)
      Steps.stopAtRepeats(Copy, Plan.Host);
    Copy.Steps.push_back(Steps.copy(Plan.ToDevice ? HostToDevice : DeviceToHost,
                                    Plan.Host, Plan.Stream, Plan.Width,
                                    Plan.Pitch));
  }
  if (Plan.Waits)
    Copy.Steps.push_back(
        {Step::Call,
         runtimeCall(Plan.Call.Place, "cudaStreamSynchronize", {Plan.Stream})});
  return Plan.Call.replace(Copy);
}

Fix emit(const SlabPlan &Plan) {
  Sequence Build{"allocating " + inFormat(Plan.Table),
                 "The rows of '" + Plan.Table + "' share one " +
                     (Plan.Slab ? "device slab." : "slab, behind the table.")};
  SlabSteps(Plan.Rows, Plan.Slab ? Plan.Slab->Name : "", Plan.Allocation.Place)
      .build(Build, Plan.Table, Plan.Address, stemOf(Plan.Table), Plan.How);
  Fix Result = Plan.Slab ? emitCompanion(*Plan.Slab, "cudaFree") : Fix();
  Result.append(Plan.Allocation.replace(Build));
  return Result;
}

Fix emit(const LaunchPlan &Plan, CudaStrategy How) {
  const Step Wait = waitForDevice(Plan.Launch).Steps.front();
  const bool CopiesRows = Plan.Tables.front().Rows.row().Length.isKnown();
  const std::string What = CopiesRows ? "rows" : "row pointers";
  Sequence All{"running the kernel",
               "The kernel works on device copies of the " + What + "."};
  std::vector<Step> Downloads, Frees;

  for (const LaunchPlan::Table &Next : Plan.Tables) {
    const std::string &Table = Next.Device;
    const std::string Slab = Plan.Launch.localName(Next.Stem + "_slab");
    const std::string &Element = Next.Rows.element();
    All.Declarations.push_back(pointerTo(Element, Next.Rows.depth() + 1) +
                               Table + " = NULL;");
    SlabSteps Steps(Next.Rows, Slab, Plan.Launch);
    if (CopiesRows) {
      All.Declarations.push_back(pointerTo(Element) + Slab + " = NULL;");
      Steps.build(All, Table, "(void **)&" + Table, Next.Stem, How, Next.Host);
      All.Steps.push_back(Steps.copy(HostToDevice, Next.Host));
      Frees.push_back(
          {Step::Cleanup, runtimeCall(Plan.Launch, "cudaFree", {Slab})});
    } else {
      Steps.copySlots(All, Table, Next.Host);
    }
    if (Next.CopiesBack)
      Downloads.push_back(Steps.copy(DeviceToHost, Next.Host));
    Frees.push_back(
        {Step::Cleanup, runtimeCall(Plan.Launch, "cudaFree", {Table})});
  }
  if (Plan.IsOnStream)
    All.Steps.push_back(Wait);
  llvm::append_values(All.Steps, Step{Step::Plain, Plan.Text}, Wait);
  llvm::append_range(All.Steps, Downloads);
  // Last, because an error of earlier code must not keep the results back.
  All.Steps.push_back(
      {Step::Call, runtimeCall(Plan.Launch, "cudaPeekAtLastError")});
  llvm::append_range(All.Steps, Frees);
  Fix Result = replaceReported(Plan.Launch, All);
  Result.Notes.push_back(
      {Plan.Launch.begin(),
       "the " + What +
           " are now copied, and the kernel awaited, at each launch; "
           "for a loop, move the allocations and copies out of it"});
  return Result;
}

Fix emit(const ManagedPlan &Plan) {
  const CheckedCall &Old = Plan.Allocation;
  Fix Result{{{Old.Range.getBegin(), Old.Range.getEnd(),
               allocateManaged(Plan.Address, Plan.Bytes, Old.Place).Text}}};
  for (const Statement &Next : Plan.Waits)
    Result.append(Old.addBefore(Next, waitForDevice(Next)));
  return Result;
}

Fix emit(const SlotPlan &Plan) {
  Sequence All{"accessing a device table"};
  All.DeclaresFirst = true;
  std::vector<Step> Stores;
  for (const SlotPlan::Slot &Next : Plan.Slots) {
    All.Declarations.push_back(Next.Type + Next.Name + " = NULL;");
    const auto Copy = [&](const std::string &Target,
                          const std::string &Source) {
      return Step{Step::Call,
                  runtimeCall(Plan.Place, "cudaMemcpy",
                              {Target, Source, "sizeof " + Next.Name,
                               spelledAt(Plan.Place, "cudaMemcpyDefault")})};
    };
    if (Next.IsRead)
      All.Steps.push_back(Copy("&" + Next.Name, Next.Address));
    if (Next.IsWritten)
      Stores.push_back(Copy(Next.Address, "&" + Next.Name));
  }
  All.Steps.push_back({Plan.Call ? Step::Call : Step::Plain, Plan.Text});
  llvm::append_range(All.Steps, Stores);
  return Plan.Call ? Plan.Call->replace(All) : replaceReported(Plan.Place, All);
}

Fix emit(const MirrorPlan &Plan) {
  const std::string &Mirror = Plan.Mirror.Name;
  const auto Copy = [&](StringRef Target, StringRef Source, CopyKind Kind) {
    return Sequence{.Work = "copying " + Plan.Table,
                    .Steps = {copyBlock(Target, Source, Plan.Bytes, Kind,
                                        Plan.Allocation.Place)}};
  };

  Fix Result = emitCompanion(Plan.Mirror, "cudaFreeHost");
  Result.append(Plan.Allocation.follow(
      {"allocating " + Mirror,
       "The host indexes its own copy of '" + Plan.Table + "'.",
       {},
       {allocatePinned(Mirror, Plan.Bytes, Plan.Allocation.Place)}}));
  for (const CharSourceRange &Name : Plan.Indexed)
    Result.Edits.push_back({Name.getBegin(), Name.getEnd(), Mirror});
  for (const Statement &Next : Plan.Uploads)
    Result.append(Plan.Allocation.addBefore(
        Next, Copy(Plan.Table, Mirror, HostToDevice)));
  for (const CheckedCall &Next : Plan.Refreshes)
    Result.append(Next.follow(Copy(Mirror, Plan.Table, DeviceToHost)));
  return Result;
}

} // namespace rowmap::cuda
