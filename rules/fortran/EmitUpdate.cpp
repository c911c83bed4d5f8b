//===- EmitUpdate.cpp - Prints an update ----------------------------------===//

#include "rules/fortran/Update.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

Edit emitUpdate(const Update &Plan, Sources &Read) {
  assert(!Plan.Items.empty() && Read.optionsOf(Plan.Before.File));
  Layout Style(Plan.Before, Plan.Like, Plan.IsOpenACC, Read);
  std::vector<std::string> Names, Associations;
  for (auto [Text, Alias] : Plan.Items) {
    if (!Alias.empty()) {
      Alias = Style.cased(Alias);
      if (is_contained(Names, Alias))
        Alias += "_" + utostr(Names.size() + 1);
      Associations.push_back((Twine(Alias) + " => " + Text).str());
    }
    Names.push_back(Alias.empty() ? Text : Alias);
  }
  std::string Text =
      Style.cased(Plan.IsOpenACC ? "update self(" : "target update from(") +
      join(Names, ", ") + ")";
  for (const std::string &Clause : Plan.Clauses)
    Text += " " + Clause;

  std::vector<Line> Lines = {{Line::Directive, Text}};
  if (!Associations.empty())
    Lines = {{Line::OpenMPStatement,
              Style.cased("associate (") + join(Associations, ", ") + ")"},
             Lines.front(),
             {Line::OpenMPStatement, Style.cased("end associate")}};
  size_t Lead = Read.lineBefore(Plan.Before).size();
  return {Plan.Before.File,
          {static_cast<unsigned>(Plan.Before.Offset - Lead), 0},
          Style.print(Lines)};
}

} // namespace rowmap::fortran
