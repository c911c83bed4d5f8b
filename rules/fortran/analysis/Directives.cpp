//===- Directives.cpp - Transfer functions of directives ------------------===//
//
// Each device copy has its own MapLifetime, so every step is on a whole block.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// The entities that the directives within \p N list for some \p Purposes.
static std::set<const Symbol *> listedIn(const Node &N,
                                         ArrayRef<ListItem::Purpose> Purposes) {
  std::set<const Symbol *> Listed;
  for (const Node *Tree : directivesIn(N))
    for (const ListItem &Item : readDirective(*Tree).Items)
      if (is_contained(Purposes, Item.Does))
        Listed.insert(lastEntity(*Item.Object));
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

Value Interpreter::deviceOf(const Directive &D) {
  const Node *Clause = D.Tree->find(Kind::OmpDeviceClause);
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

std::vector<Interpreter::Item> Interpreter::itemsOf(const Directive &D) {
  std::vector<Item> Items;
  Value Device = deviceOf(D);
  for (const ListItem &Named : D.Items) {
    if (Named.Does != ListItem::Maps)
      continue;
    if (!Named.Designator) {
      Now.runUnseenCode({}); // A common block.
      continue;
    }
    MapStep Step{.Site = visit(*D.Tree, *Named.Designator),
                 .Fetches = copiesOut(Named.Type),
                 .Always = Named.Always,
                 .Deletes = Named.Deletes,
                 .Holds = Named.Holds};
    Extent Where = Sites[Step.Site].Where;
    if (!Where.Of)
      continue;
    if (!Named.IsPlain ||
        (Program.HasMappers && lastEntity(*Named.Object)->IsDerived)) {
      Now.escape({Where.Of->Root->Blocks.front()});
      continue;
    }
    Items.push_back({{Where, Device},
                     Step,
                     copiesIn(Named.Type) && Step.Always,
                     /*CountsAlone=*/D.IsOpenACC});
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

  // OpenMP's directives count once for each copy, however many items name it.
  std::map<Mapping, MapStep> Sure;
  for (const Item &I : Items)
    for (const Mapping &Key : copiesFor(I.Named, When, Items))
      if (auto [Entry, IsNew] = Sure.try_emplace(Key, I.Step); !IsNew) {
        Entry->second.merge(I.Step);
        Entry->second.MostReferences += I.CountsAlone;
      }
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

void Interpreter::runKernel(const Node &Construct, const Directive &D) {
  RanKernel = true;
  auto Private = listedIn(Construct, ListItem::Privatizes);
  auto Mapped =
      listedIn(*D.Tree, {ListItem::Maps, ListItem::Asserts, ListItem::Reduces});
  for (const Node *Assignment : Construct.findAll(Kind::PointerAssignmentStmt))
    Private.insert(lastEntity(Assignment->first()));
  Value Device = deviceOf(D);
  auto Write = [&](const Node &Designator) {
    const Symbol *Base = Designator.find(Kind::Name)->Entity;
    if (!Base || Private.contains(Base))
      return;
    // A scalar is firstprivate unless the directive says otherwise.
    if (Base->Kind == Symbol::Variable && Base->Shape.empty() &&
        !Base->IsDerived && !Base->isSlot() && !Mapped.contains(Base) &&
        !D.Tree->find(Kind::OmpDefaultmapClause))
      return;
    const Node &Part = Designator.unwrap();
    bool IsElement = Part.is(Kind::ArrayElement);
    SiteId Id = visit(*D.Tree, Designator);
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

/// A kernel, or a data region.
void Interpreter::executeRegion(const Node &Construct, const Directive &D) {
  std::vector<Block *> Consulted;
  Value Test;
  {
    SaveAndRestore Listing(Inputs, &Consulted);
    Test = decide(D.Condition);
  }
  Time Start = Mem.tick();
  std::vector<Item> Items;
  std::vector<EventId> Entries;
  auto Enter = [&] {
    Entries = recordItems(D, Construct);
    Items = itemsOf(D);
    for (Item &I : Items) {
      I.Step.IsStructured = true;
      Sites[I.Step.Site].End = &Construct.last();
      if (Sites[I.Step.Site].Item->find(Kind::ArrayElement))
        append_range(Consulted, Sites[I.Step.Site].Inputs);
    }
    apply(Items, Phase::Enter);
    addItems(D);
  };
  auto Leave = [&] {
    for (const Item &I : Items)
      Sites[I.Step.Site].LeftAt = Mem.tick();
    apply(Items, Phase::Exit);
    addItems(D, /*Ends=*/true);
  };
  auto RunOnHost = [&] {
    SaveAndRestore InKernel(IsFallback,
                            IsFallback || D.Is == Directive::Kernel);
    for (const Node &Part : drop_begin(Construct.Children))
      if (!Part.directiveName())
        execute(Part);
  };
  auto RunOnDevice = [&] {
    Enter();
    append_range(Entries, recordUses(D, Construct));
    runKernel(Construct, D);
    addKernel(Construct, D, RunOnHost);
    Leave();
  };
  if (D.Is == Directive::Kernel) {
    split(Test, RunOnDevice, RunOnHost);
  } else {
    split(Test, Enter);
    for (const ListItem &Named : D.Items)
      if (Named.Does == ListItem::TakesAddress && Named.Designator)
        Now.escape({locate(*Named.Designator).Of});
    RunOnHost();
    split(Test, Leave);
    for (EventId Id : Entries)
      Notes.Log.Events[Id].IsUnstable = any_of(
          Consulted, [&](Block *Input) { return Input->ChangedAt > Start; });
  }
  Notes.leave(Entries);
}

void Interpreter::executeStandalone(const Directive &D) {
  recordItems(D, *D.Tree);
  addItems(D);
  std::vector<Item> Items = itemsOf(D);
  if (D.Is == Directive::Enter)
    return apply(Items, Phase::Enter);
  for (Outcome Guard : Guards)
    if (Guard.first->is(Kind::Expr) && !is_contained(Controlling, Guard))
      Controlling.push_back(Guard);
  if (D.Is == Directive::Exit)
    return apply(Items, Phase::Exit);
  assert(D.Is == Directive::Update);
  // An update of a boundary leaves the rest of the results where they are.
  erase_if(Items, [&](const Item &I) {
    std::vector<Mapping> Meant = copiesFor(I.Named, Phase::Fetch, {});
    return Meant.size() == 1 && Now.lifetime(Meant.front()).isMapped() &&
           isBoundary(*Sites[I.Step.Site].Item);
  });
  auto Sent = std::stable_partition(
      Items.begin(), Items.end(), [](const Item &I) { return I.Step.Fetches; });
  apply(ArrayRef(Items).take_front(Sent - Items.begin()), Phase::Fetch);
  for (const Item &I : make_range(Sent, Items.end()))
    discardResults(I.Named);
}

/// On the host, a private variable has storage of its own in the construct.
void Interpreter::executeOnHost(const Node &Construct, const Directive &D) {
  std::map<const Symbol *, Reference> Outer;
  for (const Symbol *Variable : listedIn(*D.Tree, ListItem::Privatizes))
    if (Variable && Variable->Kind == Symbol::Variable) {
      Outer[Variable] = storageOf(*Variable);
      Variables[Variable] = Mem.whole(Mem.addRoot({}), *Variable);
    }
  for (const Node &Child : drop_begin(Construct.Children))
    execute(Child);
  for (const auto &[Variable, Storage] : Outer)
    Variables[Variable] = Storage;
}

/// The mappings that `acc declare` makes of dummies are not followed.
void Interpreter::declare(const Node &Procedure) {
  for (const Node *Tree : Program.declaresOf(Procedure))
    for (const ListItem &Named : readDirective(*Tree).Items)
      if (Named.Designator && Named.Does != ListItem::Asserts &&
          lastEntity(*Named.Object) && lastEntity(*Named.Object)->IsDummy) {
        Located Object = resolve(*Named.Designator);
        Notes.escape(*Tree, Object);
        Now.escape({Object.Data.Of});
      }
}

void Interpreter::executeDirective(const Node &Construct, const Node &Tree) {
  Directive D = readDirective(Tree);
  Transitions += D.Is != Directive::None;
  switch (D.Is) {
  case Directive::Kernel:
  case Directive::Region:
    return executeRegion(Construct, D);
  case Directive::Update:
    // Who turns an update off means the old values to stay.
    if (D.Condition && D.Condition->Value == 0)
      for (const ListItem &Named : D.Items)
        if (Named.Designator)
          addEvent({timeline::Event::Lose}, locate(*Named.Designator), {});
    [[fallthrough]];
  case Directive::Enter:
  case Directive::Exit:
    return split(decide(D.Condition), [&] { executeStandalone(D); });
  case Directive::SetDevice:
    Now.DefaultDevice = Mem.fresh();
    return;
  case Directive::Opaque:
    return Now.forgetEverything();
  case Directive::Declare:
  case Directive::None:
    return executeOnHost(Construct, D);
  }
}

} // namespace rowmap::fortran
