//===- PlanUpdate.cpp - Decides on an update, or refuses ------------------===//

#include "rules/fortran/Update.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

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

/// The clauses that make an update take effect when and where \p Model does.
static Expected<std::vector<std::string>> controlsOf(const Node &Model,
                                                     Sources &Read) {
  std::vector<std::string> Clauses;
  for (const Node &Clause : clausesOf(Model)) {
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
  if (!Component || isOpenACC(*L.Dropped.Directive) ||
      (!isOpenACC(*L.Fetched.Directive) &&
       readDirective(*L.Fetched.Directive).Is == Directive::Update &&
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
              startOf(L.Model ? *L.Model : *L.Fetched.Directive, Read),
              isOpenACC(*L.Dropped.Directive)};
  if (!Read.optionsOf(Plan.Before.File))
    return createStringError("the drop is in an included file");
  if (Message Fetch = startOf(*L.Fetched.Directive, Read);
      Fetch.File == Plan.Before.File && isUnderOwnIf(Fetch, Plan.Before, Read))
    return createStringError(
        "the copy back depends on an '#if' that the drop does not");

  if (Plan.IsOpenACC && holdsSlots(*lastEntity(*L.Fetched.Item)))
    return createStringError("an update of the whole object could give the "
                             "host a component's device address");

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
    if (Error E = controlsOf(*L.Model, Read).moveInto(Plan.Clauses))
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
