//===- PlanUpdate.cpp - Decides on a `target update`, or refuses ----------===//

#include "rules/fortran/Findings.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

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
  if (N.is(Kind::Name))
    return Read.lookUp(N.Text, At) == N.Entity;
  ArrayRef<Node> Parts = N.Children;
  if (N.is(Kind::StructureComponent, Kind::Keyword))
    Parts = Parts.drop_back();
  return all_of(Parts,
                [&](const Node &Part) { return isInScope(Part, At, Read); });
}

/// The spelling of \p N; empty if it has none, or may have side effects.
static std::string repeatable(const Node &N, Sources &Read) {
  for (const Node *Callee : N.findAll(Kind::ProcedureDesignator)) {
    const Node *Name = Callee->child(Kind::Name);
    if (!Name || !Name->Entity ||
        !(Name->Entity->IsIntrinsic || Name->Entity->IsPure))
      return {};
  }
  return spelling(N, Read);
}

/// Whether \p Inner lies in a branch of an `#if` that \p Outer is not in.
static bool isUnderOwnIf(const Message &Inner, const Message &Outer,
                         Sources &Read) {
  auto BranchesAt = [&](const Message &At) {
    std::vector<const char *> Open;
    for (StringRef Line : split(Read.textBefore(At), '\n')) {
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
  // Two `#if` lines with the same text have the same outcome.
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
  const Node *Name = N.child(Kind::OmpDirectiveName);
  return Read.locate((Name ? Name->Text : N.Text.ltrim()).begin());
}

/// Whether a line can go right before the one on which \p N starts.
static bool startsItsLine(const Node &N, Sources &Read) {
  StringRef Before = Read.lineBefore(startOf(N, Read)).trim();
  if (N.is(Kind::Statement))
    return Before.empty() && !N.Value && N.child(Kind::ActionStmt) &&
           N.find(Kind::CallStmt);
  if (Before.empty()) // A macro makes the directive.
    return N.child(Kind::OmpDirectiveName);
  if (N.is(Kind::OmpEndDirective) && Before.ends_with_insensitive("end"))
    Before = Before.drop_back(3).rtrim();
  Before.consume_back("0");
  return N.child(Kind::OmpDirectiveName) &&
         Before.substr(1).equals_insensitive("$omp");
}

/// The clauses that make an update take effect when and where \p Model does.
static Expected<std::vector<std::string>> clausesOf(const Node &Model,
                                                    Sources &Read) {
  std::vector<std::string> Clauses;
  for (const Node &Clause : Model.child(Kind::OmpClauseList)->Children) {
    if (!is_contained(ControlClauses, Clause.first().Tag))
      continue;
    std::string Text = repeatable(Clause, Read);
    if (Text.empty())
      return createStringError(
          "the clauses of the drop can't be repeated before it");
    // Leave out the directive's name, as in `if(target exit data: ...)`.
    if (Clause.find(Kind::OmpDirectiveNameModifier))
      Text = Text.substr(0, Text.find('(') + 1) +
             StringRef(Text).split(':').second.ltrim().str();
    Clauses.push_back(Text);
  }
  return Clauses;
}

/// gfortran 12 maps components, but takes none in an update. So \p Item gets an
/// associate name, unless the code already needs a later compiler.
static std::string aliasFor(const Node &Item, const Loss &L, Sources &Read) {
  const Node *Component = Item.find(Kind::StructureComponent);
  if (!Component ||
      (L.Fetched.Directive->directive() == omp::OMPD_target_update &&
       L.Fetched.Item->find(Kind::StructureComponent)))
    return {};
  const Node &Last = Component->last();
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

  // The first name that will do, but one that needs no alias if there is one.
  for (const Node *Name : L.Names) {
    Update::Item Named{repeatable(*Name, Read), aliasFor(*Name, L, Read)};
    if (!Named.Text.empty() && isInScope(*Name, L.Anchor->Text, Read) &&
        (Plan.Items.empty() ||
         (!Plan.Items.front().Alias.empty() && Named.Alias.empty())))
      Plan.Items = {Named};
  }
  if (Plan.Items.empty())
    return createStringError(
        "nothing surely names just the mapped data at the drop");
  if (L.Model) {
    if (Error E = clausesOf(*L.Model, Read).moveInto(Plan.Clauses))
      return E;
  } else if (const Node *If = L.Anchor->find(Kind::IfStmt)) {
    // As in `if (ready) call drop`.
    std::string Condition = repeatable(If->first(), Read);
    if (Condition.empty())
      return createStringError(
          "the condition of the drop can't be repeated before it");
    Plan.Clauses = {"if(" + Condition + ")"};
  }
  return Plan;
}

} // namespace rowmap::fortran
