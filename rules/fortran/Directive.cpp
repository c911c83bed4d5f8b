//===- Directive.cpp - OpenMP and OpenACC directives, read alike ----------===//

#include "rules/fortran/Directive.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

static Directive::Role roleOf(omp::Directive Name) {
  switch (omp::getLeafConstructsOrSelf(Name).front()) {
  case omp::OMPD_target:
    return Directive::Kernel;
  case omp::OMPD_target_data:
    return Directive::Region;
  case omp::OMPD_target_enter_data:
    return Directive::Enter;
  case omp::OMPD_target_exit_data:
    return Directive::Exit;
  case omp::OMPD_target_update:
    return Directive::Update;
  case omp::OMPD_metadirective:
    return Directive::Opaque;
  default:
    return Directive::None;
  }
}

static Directive::Role roleOf(acc::Directive Name) {
  switch (Name) {
    using enum acc::Directive;
  case ACCD_kernels:
  case ACCD_kernels_loop:
  case ACCD_parallel:
  case ACCD_parallel_loop:
  case ACCD_serial:
  case ACCD_serial_loop:
    return Directive::Kernel;
  case ACCD_data:
  case ACCD_host_data:
    return Directive::Region;
  case ACCD_enter_data:
    return Directive::Enter;
  case ACCD_exit_data:
    return Directive::Exit;
  case ACCD_update:
    return Directive::Update;
  case ACCD_declare:
    return Directive::Declare;
  case ACCD_set:
    return Directive::SetDevice;
  case ACCD_shutdown:
    return Directive::Opaque;
  default:
    return Directive::None;
  }
}

Directive::Role roleOf(const Node &Name) {
  return Name.is(Kind::AccDirectiveName) ? roleOf(Name.AccNames)
                                         : roleOf(Name.Names);
}

/// Reads the modifiers of a `map`, `to` or `from` clause.
static ListItem readMap(const Node &Clause, MapType Default) {
  auto Has = [&](Kind Modifier) { return Clause.find(Modifier) != nullptr; };
  ListItem Item{.Type = Default,
                .Always = Has(Kind::OmpAlwaysModifier),
                .Deletes = Has(Kind::OmpDeleteModifier),
                .Holds = Has(Kind::OmpxHoldModifier)};
  if (Has(Kind::MapTo))
    Item.Type = MapType::To;
  else if (Has(Kind::MapFrom))
    Item.Type = MapType::From;
  else if (Has(Kind::MapToFrom))
    Item.Type = MapType::ToFrom;
  else if (Has(Kind::MapAlloc) || Item.Deletes)
    Item.Type = MapType::Alloc;
  Item.IsPlain = all_of(drop_end(Clause.Children), [](const Node &Modifier) {
    return Modifier.first().is(Kind::MapTo, Kind::MapFrom, Kind::MapToFrom,
                               Kind::MapAlloc, Kind::OmpAlwaysModifier,
                               Kind::OmpCloseModifier, Kind::OmpDeleteModifier,
                               Kind::OmpExpectation, Kind::OmpPresentModifier,
                               Kind::OmpxHoldModifier);
  });
  return Item;
}

/// What the items of \p Clause have in common, if it has any that matter.
static std::optional<ListItem> readClause(const Node &Clause,
                                          const Directive &D) {
  auto Data = [&](MapType Type) {
    return ListItem{.Type = Type,
                    .Deletes = D.Tree->find(Kind::AccClauseFinalize) != nullptr,
                    .Holds =
                        D.Is != Directive::Enter && D.Is != Directive::Exit,
                    .IsPlain = !Clause.find(Kind::AccZeroModifier)};
  };
  if (const Node *Map = Clause.find(Kind::OmpMapClause))
    return readMap(*Map, D.Is == Directive::Enter  ? MapType::To
                         : D.Is == Directive::Exit ? MapType::From
                                                   : MapType::ToFrom);
  if (const Node *To = Clause.find(Kind::OmpToClause))
    return readMap(*To, MapType::To);
  if (const Node *From = Clause.find(Kind::OmpFromClause))
    return readMap(*From, MapType::From);

  switch (Clause.first().Tag) {
    using enum Kind;
  case AccClauseCopy:
    return Data(MapType::ToFrom);
  case AccClauseCopyin:
  case AccClauseDevice:
    return Data(MapType::To);
  case AccClauseSelf:
    if (D.Is != Directive::Update)
      return std::nullopt;
    [[fallthrough]];
  case AccClauseCopyout:
  case AccClauseHost:
    return Data(MapType::From);
  case AccClauseCreate:
  case AccClauseDelete:
    return Data(MapType::Alloc);
  case AccClauseNoCreate:
  case AccClausePresent:
    return ListItem{ListItem::Asserts};
  case AccClauseAttach:
  case AccClauseDetach:
    return ListItem{ListItem::Attaches};
  case AccClauseFirstprivate:
  case AccClausePrivate:
  case OmpClauseFirstprivate:
  case OmpClauseLastprivate:
  case OmpClausePrivate:
    return ListItem{ListItem::Privatizes};
  case AccClauseReduction:
  case OmpClauseReduction:
    return ListItem{ListItem::Reduces};
  case AccClauseDeviceptr:
  case AccClauseUseDevice:
  case OmpClauseUseDeviceAddr:
  case OmpClauseUseDevicePtr:
    return ListItem{ListItem::TakesAddress};
  default:
    return std::nullopt;
  }
}

Directive readDirective(const Node &Tree) {
  Directive D{roleOf(*Tree.directiveName()), isOpenACC(Tree), &Tree};
  for (const Node &Clause : clausesOf(Tree)) {
    if (Clause.first().is(Kind::OmpClauseIf, Kind::AccClauseIf))
      if (const Node *Only = Clause.find(Kind::OmpDirectiveNameModifier);
          !Only || roleOf(*Only) != Directive::None)
        D.Condition = Clause.find(Kind::Expr);
    if (Clause.find(Kind::AccClauseDefault) ||
        Clause.find(Kind::OmpDefaultmapClause))
      D.AssumesPresence |=
          Clause.Text.contains("present") && !Clause.Text.contains("scalar");
    std::optional<ListItem> Item = readClause(Clause, D);
    if (!Item)
      continue;
    Item->Clause = &Clause;
    for (const Node *Object :
         Clause.findAll({Kind::OmpObject, Kind::AccObject})) {
      Item->Object = Object;
      Item->Designator = Object->child(Kind::Designator);
      D.Items.push_back(*Item);
    }
  }
  return D;
}

bool isOpenACC(const Node &N) { return !N.child(Kind::OmpDirectiveName); }

ArrayRef<Node> clausesOf(const Node &N) {
  for (const Node &Child : N.Children)
    if (Child.is(Kind::OmpClauseList, Kind::AccClauseList))
      return Child.Children;
  return {};
}

std::vector<const Node *> directivesIn(const Node &N) {
  if (N.is(Kind::Expr, Kind::OmpEndDirective))
    return {};
  if (N.directiveName() &&
      (N.child(Kind::OmpClauseList) || N.child(Kind::AccClauseList)))
    return {&N};
  std::vector<const Node *> Found;
  for (const Node &Child : N.Children)
    append_range(Found, directivesIn(Child));
  return Found;
}

} // namespace rowmap::fortran
