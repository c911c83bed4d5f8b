//===- TableFact.cpp - What one file tells the others of a table ----------===//

#include "rules/core/TableFact.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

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

// Paths and names are any bytes, and JSON holds only UTF-8, so they go as hex.

static json::Value toJSON(const TableFact &Fact) {
  return json::Object{{"role", int(Fact.Role)},
                      {"holder", toHex(Fact.Holder)},
                      {"slot", toHex(Fact.SlotType)},
                      {"acc", Fact.IsOpenACC},
                      {"strategy", Fact.RewrittenWith
                                       ? json::Value(int(*Fact.RewrittenWith))
                                       : nullptr},
                      {"rows", Fact.ChoosesRows},
                      {"stray", Fact.IsStray},
                      {"paired", Fact.IsPaired},
                      {"silenced", Fact.IsSilenced},
                      {"file", toHex(Fact.File)},
                      {"line", Fact.Line},
                      {"offset", Fact.Offset}};
}

static bool fromJSON(const json::Value &Value, TableFact &Fact,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  int Role = 0;
  std::optional<int> With;
  if (!Fields || !Fields.map("role", Role) ||
      !Fields.map("holder", Fact.Holder) ||
      !Fields.map("slot", Fact.SlotType) ||
      !Fields.map("acc", Fact.IsOpenACC) || !Fields.map("strategy", With) ||
      !Fields.map("rows", Fact.ChoosesRows) ||
      !Fields.map("stray", Fact.IsStray) ||
      !Fields.map("paired", Fact.IsPaired) ||
      !Fields.map("silenced", Fact.IsSilenced) ||
      !Fields.map("file", Fact.File) || !Fields.map("line", Fact.Line) ||
      !Fields.map("offset", Fact.Offset))
    return false;
  Fact.Role = TableRole(Role);
  if (With)
    Fact.RewrittenWith = Strategy(*With);
  for (std::string *Text : {&Fact.Holder, &Fact.SlotType, &Fact.File})
    *Text = fromHex(*Text);
  return true;
}

std::string encodeFacts(ArrayRef<TableFact> Facts) {
  return formatv("{0}",
                 json::Value(json::Array(map_range(
                     Facts, [](const TableFact &F) { return toJSON(F); }))));
}

Expected<std::vector<TableFact>> decodeFacts(StringRef Text) {
  return json::parse<std::vector<TableFact>>(Text);
}

std::vector<TableFact> readMappedTables(StringRef Listed) {
  std::vector<TableFact> Entries;
  for (const StringRef Section : split(Listed, ';'))
    if (const StringRef Name = Section.split('[').first.trim(); !Name.empty())
      Entries.push_back({TableRole::Entry, Name.str()});
  return Entries;
}

} // namespace rowmap
