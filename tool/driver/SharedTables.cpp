//===- SharedTables.cpp - Pairs the entries and exits of all files --------===//

#include "tool/driver/SharedTables.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::cli {

static bool isEnd(const TableFact &Fact) {
  return Fact.Role == TableRole::Entry || Fact.Role == TableRole::Exit ||
         Fact.Role == TableRole::ShortExit;
}

/// Whether \p Other may change what the checks make of \p Own.
static bool bearsOn(const TableFact &Other, const TableFact &Own) {
  if (Own.isShort() && (Other.Role == TableRole::AloneEntry ||
                        (Other.entersRows() && !Own.IsPaired)))
    return true;
  if (Other.Role == TableRole::RowEntry)
    return Own.Role == TableRole::RowExit && !Own.IsPaired;
  if (Other.Role == TableRole::RowExit || Other.Role == TableRole::Routine)
    return !Other.IsPaired;
  if (Own.ChoosesRows && Other.isShort())
    return true;
  return isEnd(Own) && isEnd(Other) &&
         (Other.IsSilenced || Other.RewrittenWith ||
          Other.ChoosesRows != Own.ChoosesRows);
}

void markStrays(FactsByJob &Exported) {
  std::map<decltype(TableFact().kind()), TableFact> Entries;
  for (const auto &[Job, Facts] : Exported)
    for (const TableFact &Fact : Facts)
      if (Fact.entersRows() || Fact.Role == TableRole::AloneEntry)
        Entries.try_emplace(Fact.kind(), Fact);
  for (auto &[Job, Facts] : Exported)
    for (TableFact &Fact : Facts)
      Fact.IsStray =
          Fact.followsEntry() && !Fact.Holder.empty() &&
          none_of(make_second_range(Entries),
                  [&](const TableFact &Entry) { return Entry.mayMatch(Fact); });
}

FactsByJob factsToImport(const FactsByJob &Exported) {
  // Of facts that differ only in their place, two jobs' are enough: one of them
  // is another job's than the one that asks.
  std::map<decltype(TableFact().kind()), std::map<unsigned, const TableFact *>>
      Distinct;
  for (const auto &[Job, Facts] : Exported)
    for (const TableFact &Fact : Facts)
      if (auto &Jobs = Distinct[Fact.kind()]; Jobs.size() < 2)
        Jobs.try_emplace(Job, &Fact);

  std::vector<const TableFact *> Loops;
  for (const auto &[Kind, Jobs] : Distinct)
    if (Jobs.begin()->second->isLoops())
      Loops.push_back(Jobs.begin()->second);

  FactsByJob Imported;
  for (const auto &[Job, Facts] : Exported) {
    // Whether loops must become macros can depend on any other table, through
    // the blocks and the functions that tables share.
    const bool NeedsAll = any_of(Loops, [&](const TableFact *Other) {
      return any_of(Facts,
                    [&](const TableFact &Own) { return Own.mayMatch(*Other); });
    });
    std::vector<TableFact> Matching;
    bool Matters = false;
    for (const auto &[Kind, Jobs] : Distinct) {
      const auto Other =
          find_if(Jobs, [&](const auto &Entry) { return Entry.first != Job; });
      if (Other == Jobs.end())
        continue;
      const auto Same = make_filter_range(Facts, [&](const TableFact &Own) {
        return Own.mayMatch(*Other->second);
      });
      if (Same.empty() && !NeedsAll)
        continue;
      Matching.push_back(*Other->second);
      Matters |= NeedsAll || any_of(Same, [&](const TableFact &Own) {
                   return bearsOn(*Other->second, Own);
                 });
    }
    // A job learns in the same way which of its own facts are stray.
    copy_if(Facts, std::back_inserter(Matching),
            std::mem_fn(&TableFact::IsStray));
    if (Matters)
      Imported[Job] = std::move(Matching);
  }
  return Imported;
}

bool isOtherEnd(const TableFact &Other, const TableFact &Asked) {
  if (Other.isLoops())
    return Other.mayMatch(Asked);
  return !Other.IsPaired && Other.mayMatch(Asked) &&
         (Other.followsEntry()
              ? Asked.entersRows()
              : Other.Role == TableRole::Entry && Asked.followsEntry());
}

} // namespace rowmap::cli
