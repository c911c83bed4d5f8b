//===- RowUses.cpp - What kernels do with the rows of tables --------------===//

#include "rules/checks/directives/RowUses.h"
#include "rules/analysis/scope/Variables.h"

using namespace clang;

namespace rowmap {

std::vector<RowUse>
findRowUses(const DataFlow &Flow,
            llvm::function_ref<bool(const Access &)> IsWanted) {
  std::vector<RowUse> Uses;
  using BlockInKernel = std::tuple<const Directive *, unsigned, unsigned>;
  llvm::DenseMap<std::pair<BlockInKernel, const Decl *>, size_t> Known;
  llvm::DenseSet<BlockInKernel> Reached;
  for (const Access &Next : Flow.accesses()) {
    if (!Next.Depth || !Next.Root || Next.Accessed.Where != Space::Host ||
        Next.Accessed.HasEscaped || Next.Table.HasEscaped ||
        Next.Table.HasRows || !IsWanted(Next))
      continue;
    const ProgramPoint *Start = startOfKernel(Next.When, Flow);
    if (!Start)
      continue;
    // Below the first level that is missing, all others are missing too.
    Reached.insert(
        {Next.When.kernel(), Start->context(), Next.Accessed.Blocks.front()});
    if (Next.Depth > 1 && !Next.Table.overlaps(Next.Accessed) &&
        Reached.contains({Next.When.kernel(), Start->context(),
                          Next.Table.Blocks.front()})) {
      for (auto Outer = Uses.rbegin();
           Outer != Uses.rend() && Outer->Start == Start; ++Outer)
        Outer->Writes |=
            Next.IsWrite && namedBy(Outer->First->Root) == namedBy(Next.Root);
      continue;
    }
    // Two names that may each be one of the same tables need a section each.
    const auto [Slot, IsNew] = Known.try_emplace(
        {{Next.When.kernel(), Start->context(), Next.Table.Blocks.front()},
         Next.Accessed.Blocks.size() > 1 ? namedBy(Next.Root) : nullptr},
        Uses.size());
    if (IsNew)
      Uses.push_back({&Next, Start});
    Uses[Slot->second].Writes |= Next.IsWrite;
  }
  return Uses;
}

} // namespace rowmap
