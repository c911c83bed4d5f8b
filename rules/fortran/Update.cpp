//===- Update.cpp - Writes a `target update` directive --------------------===//

#include "rules/fortran/Update.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

/// What precedes \p At on its line.
static StringRef lineBefore(const Message &At, Sources &Read) {
  StringRef Before = Read.text(At.File).take_front(At.Offset);
  return Before.substr(Before.rfind('\n') + 1);
}

/// Whether \p Character is in the file as it is, and not made by a macro.
static bool isLiteral(const char &Character, Sources &Read) {
  Message At = Read.locate(&Character);
  return Read.text(At.File).substr(At.Offset).starts_with_insensitive(
      {&Character, 1});
}

std::string spelling(const Node &N, Sources &Read) {
  StringRef Cooked = N.Text.trim();
  if (Cooked.empty())
    return {};
  Message First = Read.locate(Cooked.begin()),
          Last = Read.locate(Cooked.end() - 1);
  StringRef Raw = Read.text(First.File).slice(First.Offset, Last.Offset + 1);
  if (First.File == Last.File && !Raw.contains('\n') &&
      isLiteral(*Cooked.begin(), Read) && isLiteral(*(Cooked.end() - 1), Read))
    return Raw.str();
  std::string Joined;
  for (const char &Character : Cooked) {
    if (Character != ' ' && !isLiteral(Character, Read))
      return {};
    Message At = Read.locate(&Character);
    Joined += Character == ' ' ? ' ' : Read.text(At.File)[At.Offset];
  }
  return Joined;
}

/// Whether the names in \p N mean the same in the statement \p At.
static bool isInScope(const Node &N, StringRef At, Sources &Read) {
  if (N.Kind == "Name")
    return Read.lookUp(N.Text, At) == N.Entity;
  ArrayRef<Node> Parts = N.Children;
  if (N.Kind == "StructureComponent" || N.Kind == "Keyword")
    Parts = Parts.drop_back();
  return all_of(Parts,
                [&](const Node &Part) { return isInScope(Part, At, Read); });
}

static bool callsAnything(const Node &N) {
  bool Calls = false;
  N.forEach("ProcedureDesignator", [&](const Node &Callee) {
    const Node *Name = Callee.child("Name");
    Calls |= !Name || !Name->Entity ||
             !(Name->Entity->IsIntrinsic || Name->Entity->IsPure);
  });
  return Calls;
}

/// Whether \p Inner lies in a branch of an `#if` that \p Outer is not in.
static bool isUnderOwnIf(const Message &Inner, const Message &Outer,
                         Sources &Read) {
  auto BranchesAt = [&](const Message &At) {
    std::vector<const char *> Open;
    for (StringRef Line :
         split(Read.text(At.File).take_front(At.Offset), '\n')) {
      if (Line = Line.ltrim(); !Line.consume_front("#"))
        continue;
      Line = Line.ltrim();
      if (!Open.empty() &&
          (Line.starts_with("el") || Line.starts_with("endif")))
        Open.pop_back();
      if (Line.starts_with("if") || Line.starts_with("el"))
        Open.push_back(Line.data());
    }
    return Open;
  };
  // Two branches with the same first line are taken together.
  auto AreAlike = [](StringRef A, StringRef B) {
    return A.data() == B.data() ||
           (A.starts_with("if") && A.split('\n').first == B.split('\n').first);
  };
  std::vector<const char *> Shared = BranchesAt(Outer);
  return any_of(BranchesAt(Inner), [&](const char *Branch) {
    return none_of(Shared, [&](const char *S) { return AreAlike(Branch, S); });
  });
}

/// Where the first word of a directive or of a statement is.
static Message startOf(const Node &N, Sources &Read) {
  const Node *Name = N.child("OmpDirectiveName");
  return Read.locate((Name ? Name->Text : N.Text.ltrim()).begin());
}

/// Whether a line can go right before the one on which \p N starts.
static bool startsItsLine(const Node &N, Sources &Read) {
  StringRef Before = lineBefore(startOf(N, Read), Read).trim();
  if (N.Kind == "Statement")
    return Before.empty() && !N.Value && N.child("ActionStmt") &&
           N.find("CallStmt");
  if (Before.empty()) // A macro makes the directive.
    return N.child("OmpDirectiveName");
  if (N.Kind == "OmpEndDirective" && Before.ends_with_insensitive("end"))
    Before = Before.drop_back(3).rtrim();
  Before.consume_back("0");
  return N.child("OmpDirectiveName") &&
         Before.substr(1).equals_insensitive("$omp");
}

static Error addClauses(const Node &Model, Update &Plan, Sources &Read) {
  for (const Node *Clause :
       Model.child("OmpClauseList")->children("OmpClause")) {
    if (!is_contained(ControlClauses, Clause->Children.front().Kind))
      continue;
    std::string Text = spelling(*Clause, Read);
    if (Text.empty() || callsAnything(*Clause))
      return createStringError(
          "the clauses of the drop can't be repeated before it");
    // Leave out the directive's name, as in `if(target exit data: ...)`.
    if (Clause->find("OmpIfClause::Modifier"))
      Text = Text.substr(0, Text.find('(') + 1) +
             StringRef(Text).split(':').second.ltrim().str();
    Plan.Clauses.push_back(Text);
  }
  return Error::success();
}

/// Repeats the condition of a statement such as `if (ready) call drop`.
static Error addCondition(const Node &Anchor, Update &Plan, Sources &Read) {
  const Node *If = Anchor.find("IfStmt");
  if (!If)
    return Error::success();
  const Node &Condition = If->Children.front();
  std::string Text = spelling(Condition, Read);
  if (Text.empty() || callsAnything(Condition))
    return createStringError(
        "the condition of the drop can't be repeated before it");
  Plan.Clauses.push_back("if(" + Text + ")");
  return Error::success();
}

/// gfortran 12 maps components, but takes none in an update. So \p Item gets an
/// associate name, unless the code already needs a later compiler.
static std::string aliasFor(const Node &Item, const Loss &L, Sources &Read) {
  const Node *Component = Item.find("StructureComponent");
  if (!Component || (directiveName(*L.Fetched.Directive) == "targetupdate" &&
                     L.Fetched.Item->find("StructureComponent")))
    return {};
  const Node &Last = Component->Children.back();
  if (Last.Entity && Last.Entity->IsAllocatable)
    return {};
  constexpr size_t LongestStem = 50;
  std::string Alias = Last.Text.take_front(LongestStem).str();
  while (Read.lookUp(Alias, L.Anchor->Text))
    Alias += "_";
  return Alias;
}

Expected<Update> planUpdate(const Loss &L, Sources &Read) {
  if (!L.Obstacle.empty())
    return createStringError(L.Obstacle);
  if (L.Anchor->Text.empty() || !startsItsLine(*L.Anchor, Read))
    return createStringError("the drop doesn't start a line of its own");
  Update Plan{startOf(*L.Anchor, Read),
              startOf(L.Model ? *L.Model : *L.Fetched.Directive, Read)};
  if (!Read.optionsOf(Plan.Before.File))
    return createStringError("the drop is in an included file");
  if (Message Fetch = startOf(*L.Fetched.Directive, Read);
      Fetch.File == Plan.Before.File && isUnderOwnIf(Fetch, Plan.Before, Read))
    return createStringError(
        "the copy back depends on an '#if' that the drop does not");

  for (const Node *Name : L.Names) {
    Update::Item Named{spelling(*Name, Read), aliasFor(*Name, L, Read)};
    if (!Named.Text.empty() && isInScope(*Name, L.Anchor->Text, Read) &&
        !callsAnything(*Name) &&
        (Plan.Items.empty() ||
         (!Plan.Items.front().Alias.empty() && Named.Alias.empty())))
      Plan.Items = {Named};
  }
  if (Plan.Items.empty())
    return createStringError(
        "nothing surely names just the mapped data at the drop");
  if (Error E = L.Model ? addClauses(*L.Model, Plan, Read)
                        : addCondition(*L.Anchor, Plan, Read))
    return E;
  return Plan;
}

/// The start of a directive's line, up to its sentinel's end.
static std::string sentinelFor(const Update &Plan, bool IsUpper,
                               Sources &Read) {
  StringRef Own = lineBefore(Plan.Before, Read);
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

Edit writeUpdate(const Update &Plan, Sources &Read) {
  const Options &How = *Read.optionsOf(Plan.Before.File);
  StringRef Lead = lineBefore(Plan.Before, Read);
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
    // Only a compiler that reads the directive reads these.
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
