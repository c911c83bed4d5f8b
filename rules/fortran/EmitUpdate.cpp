//===- EmitUpdate.cpp - Prints a `target update` --------------------------===//

#include "rules/fortran/Findings.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

/// The start of a directive's line, up to its sentinel's end.
static std::string sentinelFor(const Update &Plan, bool IsUpper,
                               Sources &Read) {
  StringRef Own = Read.lineBefore(Plan.Before);
  if (size_t Dollar = Own.find('$'); Dollar != StringRef::npos)
    return Own.take_front(Dollar + 4).str();
  std::string Indent =
      Read.optionsOf(Plan.Before.File)->IsFixedForm ? "" : Own.str();
  return Indent + (IsUpper ? "!$OMP" : "!$omp");
}

/// \p Text after \p Sentinel, on as many lines of \p Width as it takes.
static std::string wrap(const std::string &Sentinel, StringRef Text,
                        size_t Width, bool IsFixedForm, StringRef Newline) {
  std::string Lines, Start = Sentinel + " ";
  while (Start.size() + Text.size() > Width && Start.size() + 4 < Width) {
    StringRef Fits = Text.take_front(Width - Start.size() - 2);
    // Best at a blank; a line that has none goes on in the middle of a word.
    bool IsInWord = !Fits.contains(' ');
    if (!IsInWord)
      Fits = Fits.take_front(Fits.rfind(' ') + 1);
    Lines += Start + (IsFixedForm ? Fits.rtrim().str() : Fits.str() + "&");
    Lines += Newline;
    Text = Text.drop_front(Fits.size());
    Start = Sentinel + (IsInWord ? "&" : "& ");
  }
  return Lines + Start + Text.str() + Newline.str();
}

Edit emitUpdate(const Update &Plan, Sources &Read) {
  assert(!Plan.Items.empty() && Read.optionsOf(Plan.Before.File));
  const Options &How = *Read.optionsOf(Plan.Before.File);
  StringRef Lead = Read.lineBefore(Plan.Before);
  StringRef NextLine =
      Read.text(Plan.Before.File).substr(Plan.Before.Offset).split('\n').first;
  bool IsUpper =
      Read.text(Plan.Like.File).substr(Plan.Like.Offset).starts_with("TA");
  auto Cased = [&](StringRef Words) {
    return IsUpper ? Words.upper() : Words.str();
  };

  std::vector<std::string> Names, Associations;
  for (auto [Text, Alias] : Plan.Items) {
    if (!Alias.empty()) {
      Alias = Cased(Alias);
      if (is_contained(Names, Alias))
        Alias += "_" + utostr(Names.size() + 1);
      Associations.push_back((Twine(Alias) + " => " + Text).str());
    }
    Names.push_back(Alias.empty() ? Text : Alias);
  }
  std::string Directive =
      Cased("target update from(") + join(Names, ", ") + ")";
  for (const std::string &Clause : Plan.Clauses)
    Directive += " " + Clause;

  std::string Sentinel = sentinelFor(Plan, IsUpper, Read);
  constexpr size_t LeastRoom = 40;
  size_t Width =
      std::min<size_t>(How.IsFixedForm ? 72 : std::min(How.Columns, 132),
                       std::max({size_t{80}, Lead.size() + NextLine.size(),
                                 Sentinel.size() + LeastRoom}));
  auto Line = [&](const std::string &Start, StringRef Text) {
    return wrap(Start, Text, Width, How.IsFixedForm,
                NextLine.ends_with("\r") ? "\r\n" : "\n");
  };
  std::string Lines = Line(Sentinel, Directive);
  if (!Associations.empty()) {
    // The sentinel `!$` hides these lines from a build without OpenMP.
    std::string Start =
        StringRef(Sentinel).drop_back(3).str() + (How.IsFixedForm ? "   " : "");
    Lines = Line(Start, Cased("associate (") + join(Associations, ", ") + ")") +
            Lines + Line(Start, Cased("end associate"));
  }
  return {Plan.Before.File,
          {static_cast<unsigned>(Plan.Before.Offset - Lead.size()), 0},
          Lines};
}

} // namespace rowmap::fortran
