//===- ClauseEdit.cpp - Takes items from a directive, or adds -------------===//

#include "rules/fortran/ClauseEdit.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

Expected<Edit> linesOf(const Node &N, Sources &Read) {
  StringRef Cooked = N.fullText();
  Message First = Read.locate(Cooked.begin()),
          Last = Read.locate(Cooked.end() - 1);
  if (!Read.optionsOf(First.File) || First.File != Last.File)
    return createStringError("it would have to edit an included file");
  if (!isLiteral(*Cooked.begin(), Read) ||
      !isLiteral(*(Cooked.end() - 1), Read))
    return createStringError("a macro makes a line that it would have to edit");
  StringRef Text = Read.text(First.File);
  size_t Begin = First.Offset - Read.lineBefore(First).size();
  size_t End = std::min(Text.find('\n', Last.Offset), Text.size() - 1) + 1;
  StringRef Lines = Text.slice(Begin, End);
  if (Text.slice(Last.Offset, End).split('!').first.contains(';') ||
      Read.lineBefore(First).contains(';'))
    return createStringError("a statement doesn't have its line to itself");
  return Edit{
      First.File,
      {static_cast<unsigned>(Begin), static_cast<unsigned>(Lines.size())},
      Lines.str()};
}

/// The stretches of the preprocessed directive that go with \p Removed.
static std::vector<StringRef>
stretchesOf(const Directive &D, const std::set<const Node *> &Removed) {
  auto Between = [](const char *Begin, const char *End) {
    return StringRef(Begin, End - Begin);
  };
  std::vector<StringRef> Stretches;
  for (const Node &Clause : clausesOf(*D.Tree)) {
    auto Items = filter_to_vector(
        D.Items, [&](const ListItem &Item) { return Item.Clause == &Clause; });
    auto Stays = [&](const ListItem &I) {
      return !Removed.contains(I.Designator);
    };
    if (!Items.empty() && none_of(Items, Stays)) {
      StringRef All = Clause.Text.trim(), Whole = D.Tree->fullText();
      StringRef After = Between(All.end(), Whole.end()).ltrim(),
                Before = Between(Whole.begin(), All.begin()).rtrim();
      if (After.starts_with(","))
        All = Between(All.begin(), After.begin() + 1);
      else if (Before.ends_with(","))
        All = Between(Before.end() - 1, All.end());
      Stretches.push_back(All);
      continue;
    }
    for (auto [Index, Item] : enumerate(Items)) {
      StringRef Own = Item.Object->fullText();
      if (Stays(Item))
        continue;
      if (any_of(drop_begin(Items, Index), Stays))
        Stretches.push_back(
            Between(Own.begin(), Items[Index + 1].Object->fullText().begin()));
      else
        Stretches.push_back(
            Between(Items[Index - 1].Object->fullText().end(), Own.end()));
    }
  }
  return Stretches;
}

/// \p Text without the marked characters, and without blanks that that leaves.
static std::string without(StringRef Text, char Mark) {
  std::string Kept;
  while (Text.contains(Mark)) {
    size_t Begin = Text.find(Mark), End = Begin;
    for (size_t At = Begin;
         At < Text.size() && is_contained({Mark, ' '}, Text[At]); ++At)
      if (Text[At] == Mark)
        End = At + 1;
    Kept += Text.take_front(Begin);
    Text = Text.drop_front(End);
    if (Text.trim().empty())
      Kept = StringRef(Kept).rtrim(' ').str();
    else if (is_contained({' ', '('}, Kept.back()))
      Text = Text.ltrim(' ');
  }
  return Kept + Text.str();
}

namespace {

/// One line of a directive, or of a comment within it.
struct SourceLine {
  explicit SourceLine(StringRef Text) {
    size_t Dollar = Text.find('$');
    IsDirective = Dollar != StringRef::npos && Dollar > 0 &&
                  Text.take_front(Dollar - 1).trim().empty();
    size_t Start = IsDirective ? std::min(Dollar + 4, Text.size()) : 0;
    Sentinel = Text.take_front(Start);
    Code = Text.slice(Start, IsDirective ? Text.find('!', Start) : 0).rtrim();
    Rest = Text.drop_front(Start + Code.size());
  }

  bool IsDirective;
  /// The line is these three, of which the last has its comment and its break.
  std::string Sentinel, Code, Rest;
};

} // namespace

/// Drops the continuation lines that have nothing left.
static void dropEmptyLines(std::vector<SourceLine> &Lines, bool IsFixedForm) {
  for (SourceLine &L : drop_begin(Lines))
    if (L.IsDirective &&
        StringRef(L.Code).substr(IsFixedForm).trim(" \t&").empty()) {
      StringRef Comment = StringRef(L.Rest).ltrim();
      L = SourceLine(Comment);
    }
}

Expected<std::string> editClauses(const Directive &D,
                                  const std::set<const Node *> &Removed,
                                  ArrayRef<std::string> Added,
                                  const Layout &Style, Sources &Read) {
  if (Added.empty() && all_of(D.Items, [&](const ListItem &Item) {
        return Removed.contains(Item.Designator);
      }))
    return "";
  Expected<Edit> Old = linesOf(*D.Tree, Read);
  if (!Old)
    return Old.takeError();
  constexpr char Mark = '\0';
  for (StringRef Stretch : stretchesOf(D, Removed))
    for (const char &Character : Stretch) {
      if (Character == ' ')
        continue;
      if (!isLiteral(Character, Read))
        return createStringError("a macro makes an item that it would move");
      Old->Text[Read.locate(&Character).Offset - Old->Old.Offset] = Mark;
    }

  std::vector<SourceLine> Lines;
  size_t Columns = Read.optionsOf(Old->File)->Columns;
  for (StringRef Text = Old->Text; !Text.empty();) {
    StringRef Next =
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1);
    Text = Text.drop_front(Next.size());
    if (Next.ltrim().starts_with("#"))
      return createStringError("an '#if' lies within a directive");
    if (SourceLine Written(Next);
        Style.IsFixedForm &&
        Written.Sentinel.size() + Written.Code.size() > Columns)
      return createStringError("a directive has text beyond its last column");
    Lines.emplace_back(without(Next, Mark));
  }
  dropEmptyLines(Lines, Style.IsFixedForm);

  SourceLine &Last = *find_if(
      reverse(Lines), [](const SourceLine &L) { return L.IsDirective; });
  Last.Code = StringRef(Last.Code).rtrim(" \t&").str();
  std::string Continued;
  for (const std::string &Clause : Added)
    if (Continued.empty() &&
        Last.Sentinel.size() + Last.Code.size() + Clause.size() + 3 <=
            Style.Width)
      Last.Code += " " + Clause;
    else
      Continued += (Continued.empty() ? "" : " ") + Clause;
  if (!Continued.empty()) {
    if (!Style.IsFixedForm &&
        Last.Sentinel.size() + Last.Code.size() >= Columns)
      return createStringError("a directive has no room for a continuation");
    if (!Style.IsFixedForm)
      Last.Code +=
          Last.Sentinel.size() + Last.Code.size() + 2 > Columns ? "&" : " &";
    Last.Rest += Style.continuation(Continued);
  }
  std::string Result;
  for (const SourceLine &L : Lines)
    Result += L.Sentinel + L.Code + L.Rest;
  return Result;
}

} // namespace rowmap::fortran
