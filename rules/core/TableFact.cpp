//===- TableFact.cpp - What one file tells the others of a table ----------===//

#include "rules/core/TableFact.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap {

/// An entry that the user has listed has a name alone, and holds in both
/// models.
static bool isListedFor(const TableFact &Listed, const TableFact &Use) {
  return Use.Holder == Listed.Holder ||
         StringRef(Use.Holder).ends_with("::" + Listed.Holder);
}

bool TableFact::mayMatch(const TableFact &Other) const {
  if (SlotType.empty())
    return isListedFor(*this, Other);
  if (Other.SlotType.empty())
    return isListedFor(Other, *this);
  return IsOpenACC == Other.IsOpenACC && SlotType == Other.SlotType &&
         (Holder.empty() || Other.Holder.empty() || IsStray || Other.IsStray ||
          Holder == Other.Holder);
}

std::vector<TableFact> readMappedTables(StringRef Listed) {
  std::vector<TableFact> Entries;
  for (const StringRef Section : split(Listed, ';'))
    if (const StringRef Name = Section.split('[').first.trim(); !Name.empty())
      Entries.push_back({TableRole::Entry, Name.str()});
  return Entries;
}

} // namespace rowmap
