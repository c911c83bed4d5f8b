//===- Emit.cpp - Puts generated code around a directive ------------------===//

#include "rules/fix/directives/emit/Emit.h"

namespace rowmap {

std::vector<Edit> emit(const Plan &P, const Layout &Place) {
  Surround Made;
  if (!P.Tables.empty())
    Made = P.Chosen == Strategy::Rows ? emitRows(P) : emitTable(P);
  else
    for (const std::string &Wait : P.Waits)
      Made.Before.line(Wait);

  Code Before, After;
  for (const std::string &Comment : P.Comments)
    Before.line(Comment);
  if (P.NeedsBlock)
    Before.line("{");
  // A statement that stays where it is keeps its indentation too.
  const unsigned Deeper = P.NeedsBlock && P.RemovesDirective;
  Before.append(Made.Before, Deeper);
  if (!P.Conditional.empty())
    After.line(P.Conditional);
  After.append(Made.After, Deeper);
  if (P.NeedsBlock)
    After.line("}");
  if (!P.Conditional.empty())
    After.line("#endif");

  std::vector<Edit> Edits = P.ClauseEdits;
  if (P.RemovesDirective) {
    Before.append(After);
    Edits.push_back(Place.replace(Before));
    return Edits;
  }
  if (!Before.empty())
    Edits.push_back(Place.before(Before));
  if (!After.empty())
    Edits.push_back(Place.after(After));
  return Edits;
}

} // namespace rowmap
