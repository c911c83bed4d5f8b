//===- Directives.cpp - Transfer functions of OpenMP directives -----------===//
//
// Each device copy has its own MapLifetime, so every step is on a whole block.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// The condition under which \p Directive involves the device, or null.
static const Node *conditionOf(const Node &Directive) {
  const Node *Condition = nullptr;
  for (const Node *Clause : Directive.findAll(Kind::OmpIfClause))
    if (const Node *Only = Clause->find(Kind::OmpDirectiveNameModifier);
        !Only || isTarget(Only->Names))
      Condition = Clause->child(Kind::Expr);
  return Condition;
}

/// The entities that are listed in the \p Clauses within \p N.
static std::set<const Symbol *> listedIn(const Node &N,
                                         ArrayRef<Kind> Clauses) {
  std::set<const Symbol *> Listed;
  for (const Node *Clause : N.findAll(Clauses))
    for (const Node *Object : Clause->findAll(Kind::OmpObject))
      Listed.insert(lastEntity(*Object));
  return Listed;
}

/// Whether each subscript of \p Element is `:` or follows a loop of \p Kernel.
static bool sweeps(const Node &Element, const Node &Kernel) {
  std::set<StringRef> Counters;
  for (const Node *Loop :
       Kernel.findAll({Kind::ConcurrentControl, Kind::LoopBounds}))
    if (const Node *Counter = Loop->child(Kind::Name))
      Counters.insert(Counter->Text);
  return all_of(drop_begin(Element.Children), [&](const Node &Subscript) {
    return !Subscript.find(Kind::Expr) ||
           any_of(Subscript.findAll(Kind::Name),
                  [&](const Node *N) { return Counters.contains(N->Text); });
  });
}

/// What a `map`, `to` or `from` \p Clause copies. A bare `delete` copies
/// nothing.
static MapType typeOf(const Node &Clause, MapType Default) {
  if (Clause.find(Kind::MapTo))
    return MapType::To;
  if (Clause.find(Kind::MapFrom))
    return MapType::From;
  if (Clause.find(Kind::MapToFrom))
    return MapType::ToFrom;
  bool CopiesNothing =
      Clause.find(Kind::MapAlloc) || Clause.find(Kind::OmpDeleteModifier);
  return CopiesNothing ? MapType::Alloc : Default;
}

constexpr Kind PrivateClauses[] = {Kind::OmpClausePrivate,
                                   Kind::OmpClauseFirstprivate,
                                   Kind::OmpClauseLastprivate};

Value Interpreter::deviceOf(const Node &Directive) {
  const Node *Clause = Directive.find(Kind::OmpDeviceClause);
  return Clause ? valueOf(Clause->last()) : Now.DefaultDevice;
}

SiteId Interpreter::visit(const Node &Directive, const Node &Object) {
  std::vector<const Node *> Key = {&Object};
  for (const Frame &F : Calls)
    Key.push_back(F.Caller);
  auto [Entry, IsNew] = SiteIds.try_emplace(std::move(Key), Sites.size());
  if (IsNew)
    Sites.emplace_back();
  Site &S = Sites[Entry->second] = {{&Directive, &Object}};
  SaveAndRestore Listing(Inputs, &S.Inputs);
  S.Where = locate(Object);
  Now.forgetConstants(S.Where);
  S.When = S.LeftAt = Mem.tick();
  S.Calls = Calls;
  S.Guards = Guards;
  for (Time Made : make_second_range(JumpTimes))
    S.BypassedAt = std::max(S.BypassedAt, Made);
  return Entry->second;
}

std::vector<Interpreter::Item>
Interpreter::itemsOf(const Node &Directive, Kind Clause, MapType Default) {
  std::vector<Item> Items;
  Value Device = deviceOf(Directive);
  for (const Node *List : Directive.findAll(Clause)) {
    auto Has = [&](Kind Modifier) { return List->find(Modifier) != nullptr; };
    MapType Type = typeOf(*List, Default);
    MapStep Step{.Fetches = copiesOut(Type),
                 .Always = Has(Kind::OmpAlwaysModifier),
                 .Deletes = Has(Kind::OmpDeleteModifier),
                 .Holds = Has(Kind::OmpxHoldModifier)};
    // Others, such as a mapper or an iterator, change what the items mean.
    bool IsPlain = all_of(drop_end(List->Children), [](const Node &Modifier) {
      return Modifier.first().is(
          Kind::MapTo, Kind::MapFrom, Kind::MapToFrom, Kind::MapAlloc,
          Kind::OmpAlwaysModifier, Kind::OmpCloseModifier,
          Kind::OmpDeleteModifier, Kind::OmpExpectation,
          Kind::OmpPresentModifier, Kind::OmpxHoldModifier);
    });
    for (const Node &Object : List->last().Children) {
      const Node *Designator = Object.child(Kind::Designator);
      if (!Designator) {
        Now.runUnseenCode({}); // A common block.
        continue;
      }
      Step.Site = visit(Directive, *Designator);
      Extent Where = Sites[Step.Site].Where;
      if (!Where.Of)
        continue;
      if (!IsPlain || (Program.HasMappers && lastEntity(Object)->IsDerived)) {
        Now.escape({Where.Of->Root->Blocks.front()});
        continue;
      }
      Items.push_back({{Where, Device}, Step, copiesIn(Type) && Step.Always});
    }
  }
  return Items;
}

/// The device copies that \p Named surely refers to. On entry there is one, and
/// a new one is as wide as the widest of \p All the items that cover it.
std::vector<Mapping> Interpreter::copiesFor(const Mapping &Named, Phase When,
                                            ArrayRef<Item> All) const {
  std::vector<Mapping> Found;
  for (const auto &[Key, Life] : Now.Copies) {
    if (Key.Device != Named.Device)
      continue;
    bool IsWithin = startsIn(Named.Where, Key.Where);
    if (IsWithin && !Life.isUnmapped())
      return {Key};
    if (When != Phase::Enter && (IsWithin || (Key.Where.Of == Named.Where.Of &&
                                              covers(Named.Where, Key.Where))))
      Found.push_back(Key);
  }
  if (When != Phase::Enter)
    return Found;
  Mapping Widest = Named;
  for (const Item &Other : All)
    if (covers(Other.Named.Where, Widest.Where))
      Widest = Other.Named;
  return {Widest};
}

void Interpreter::apply(ArrayRef<Item> Items, Phase When) {
  auto Do = [&](MapLifetime &Life,
                const MapStep &Step) -> std::optional<LostCopy> {
    if (When == Phase::Enter)
      Life.enter(Step);
    else if (When == Phase::Exit)
      return Life.exit(Step);
    else
      return Life.fetch(Step.Site, Step.Part);
    return std::nullopt;
  };

  // A directive counts once for each copy, however many items name it.
  std::map<Mapping, MapStep> Sure;
  for (const Item &I : Items)
    for (const Mapping &Key : copiesFor(I.Named, When, Items))
      if (auto [Entry, IsNew] = Sure.try_emplace(Key, I.Step); !IsNew)
        Entry->second.merge(I.Step);
  std::map<Mapping, MapLifetime> Lives;
  for (const Mapping &Key : make_first_range(Sure))
    Lives[Key] = Now.lifetime(Key);

  // A copy that an item only may refer to gets a weak update.
  for (auto &[Key, Life] : Now.Copies)
    for (const Item &I : Items)
      if (!Sure.contains(Key) && mayOverlap(Key, I.Named)) {
        MapLifetime Touched = Life;
        Do(Touched, I.Step);
        Life.join(Touched);
        if (When == Phase::Enter && Touched.hasOneReference())
          Life.discardResults();
      }
  for (const auto &[Key, Step] : Sure) {
    MapLifetime &Life = Now.Copies[Key] = Lives[Key];
    // Another item may fetch the same memory under an unknown name.
    for (const Item &I : Items)
      if (When == Phase::Exit && I.Step.Fetches && !Step.Fetches &&
          mayOverlap(Key, I.Named))
        Life.discardResults();
    if (std::optional<LostCopy> Lost = Do(Life, Step))
      report(*Lost, Key.Where);
  }
  for (const Item &I : Items)
    if (When == Phase::Enter && I.Overwrites)
      discardResults(I.Named);
}

void Interpreter::discardResults(const Mapping &Named) {
  for (auto &[Key, Life] : Now.Copies)
    if (mayOverlap(Key, Named))
      Life.discardResults();
}

void Interpreter::runKernel(const Node &Construct, const Node &Directive) {
  RanKernel = true;
  auto Private = listedIn(Construct, PrivateClauses);
  auto Mapped =
      listedIn(Directive, {Kind::OmpClauseMap, Kind::OmpClauseReduction});
  for (const Node *Assignment : Construct.findAll(Kind::PointerAssignmentStmt))
    Private.insert(lastEntity(Assignment->first()));
  Value Device = deviceOf(Directive);
  auto Write = [&](const Node &Designator) {
    const Symbol *Base = Designator.find(Kind::Name)->Entity;
    if (!Base || Private.contains(Base))
      return;
    // A scalar is firstprivate unless the directive says otherwise.
    if (Base->Kind == Symbol::Variable && Base->Shape.empty() &&
        !Base->IsDerived && !Base->isSlot() && !Mapped.contains(Base) &&
        !Directive.find(Kind::OmpDefaultmapClause))
      return;
    const Node &Part = Designator.unwrap();
    bool IsElement = Part.is(Kind::ArrayElement);
    SiteId Id = visit(Directive, Designator);
    Mapping Named{locate(IsElement ? Part.first() : Designator), Device};
    if (!Named.Where.Of)
      return;
    Named.Where.Of->Root->HasPartialWrite |=
        !Named.Where.isWhole() || (IsElement && !sweeps(Part, Construct));
    std::vector<Mapping> Meant = copiesFor(Named, Phase::Fetch, {});
    // Pointers that swap their targets in a loop write each of those targets.
    if (Meant.empty() && Named.Where.Of->Root->isUnknownTarget())
      for (auto &[Key, Life] : Now.Copies)
        if (Key.Where.Of->Root->LostPointerAtJoin && mayOverlap(Key, Named))
          Life.kernelWrites(Id);
    for (const Mapping &Key : Meant) {
      MapLifetime &Life = Now.Copies[Key];
      // Data that is not mapped yet is mapped `tofrom` by the kernel itself.
      if (Life.isMapped())
        Life.kernelWrites(Id);
      else
        Life.discardResults();
    }
  };
  for (const Node *Variable : Construct.findAll(Kind::Variable))
    if (const Node *Designator = Variable->child(Kind::Designator))
      Write(*Designator);
  for (const Node *Call : Construct.findAll(Kind::CallStmt))
    for (const Node *Variable : writtenBy(Call->first()))
      Write(*Variable);
}

/// A kernel, or `target data`.
void Interpreter::executeRegion(const Node &Construct, const Node &Directive) {
  Value Test = decide(conditionOf(Directive));
  std::vector<Item> Items;
  auto Enter = [&] {
    Items = itemsOf(Directive, Kind::OmpMapClause, MapType::ToFrom);
    for (Item &I : Items) {
      I.Step.IsStructured = true;
      Sites[I.Step.Site].End = &Construct.last();
    }
    apply(Items, Phase::Enter);
  };
  auto Leave = [&] {
    for (const Item &I : Items)
      Sites[I.Step.Site].LeftAt = Mem.tick();
    apply(Items, Phase::Exit);
  };
  auto RunOnHost = [&] { execute(*Construct.child(Kind::Block)); };
  if (Directive.directive() == omp::OMPD_target_data) {
    split(Test, Enter);
    // In the region, these names are device addresses.
    for (const Node *Clause : Directive.findAll(
             {Kind::OmpClauseUseDevicePtr, Kind::OmpClauseUseDeviceAddr}))
      for (const Node *Listed : Clause->findAll(Kind::Designator))
        Now.escape({locate(*Listed).Of});
    RunOnHost();
    return split(Test, Leave);
  }
  auto RunOnDevice = [&] {
    Enter();
    runKernel(Construct, Directive);
    Leave();
  };
  split(Test, RunOnDevice, RunOnHost);
}

void Interpreter::executeStandalone(const Node &Directive) {
  omp::Directive Name = Directive.directive();
  if (Name == omp::OMPD_target_enter_data)
    return apply(itemsOf(Directive, Kind::OmpMapClause, MapType::To),
                 Phase::Enter);
  for (Outcome Guard : Guards)
    if (Guard.first->is(Kind::Expr) && !is_contained(Controlling, Guard))
      Controlling.push_back(Guard);
  if (Name == omp::OMPD_target_exit_data)
    return apply(itemsOf(Directive, Kind::OmpMapClause, MapType::From),
                 Phase::Exit);
  assert(Name == omp::OMPD_target_update);
  // An update of a boundary leaves the rest of the results where they are.
  auto Moved = [&](Kind Clause, MapType Type) {
    std::vector<Item> Items = itemsOf(Directive, Clause, Type);
    erase_if(Items, [&](const Item &I) {
      std::vector<Mapping> Meant = copiesFor(I.Named, Phase::Fetch, {});
      return Meant.size() == 1 && Now.lifetime(Meant.front()).isMapped() &&
             isBoundary(*Sites[I.Step.Site].Item);
    });
    return Items;
  };
  apply(Moved(Kind::OmpFromClause, MapType::From), Phase::Fetch);
  for (const Item &I : Moved(Kind::OmpToClause, MapType::To))
    discardResults(I.Named);
}

void Interpreter::executeDirective(const Node &Construct,
                                   const Node &Directive) {
  if (Directive.directive() == omp::OMPD_metadirective)
    return Now.forgetEverything();
  if (isTarget(Directive.directive())) {
    ++Transitions;
    if (Construct.child(Kind::Block))
      return executeRegion(Construct, Directive);
    return split(decide(conditionOf(Directive)),
                 [&] { executeStandalone(Directive); });
  }

  // On the host, a private variable has storage of its own in the construct.
  std::map<const Symbol *, Reference> Outer;
  for (const Symbol *Variable : listedIn(Directive, PrivateClauses))
    if (Variable && Variable->Kind == Symbol::Variable) {
      Outer[Variable] = storageOf(*Variable);
      Variables[Variable] = Mem.whole(Mem.addRoot({}), *Variable);
    }
  for (const Node &Child : drop_begin(Construct.Children))
    execute(Child);
  for (const auto &[Variable, Storage] : Outer)
    Variables[Variable] = Storage;
}

} // namespace rowmap::fortran
