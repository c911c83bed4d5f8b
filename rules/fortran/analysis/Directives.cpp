//===- Directives.cpp - Feeds OpenMP's directives to MapLifetime ----------===//
//
// Each device copy has a life of its own, so every step is on a whole block.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/analysis/Walker.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace llvm;

namespace rowmap::fortran {

/// The condition under which \p Directive involves the device, or null.
static const Node *conditionOf(const Node &Directive) {
  const Node *Condition = nullptr;
  Directive.forEach("OmpIfClause", [&](const Node &Clause) {
    if (Clause.Children.size() == 1 ||
        Clause.Children.front().Text.starts_with("target"))
      Condition = Clause.child("Expr");
  });
  return Condition;
}

/// Adds the entities that the clauses of \p Kinds name in \p N to \p Into.
static void addListed(const Node &N, ArrayRef<StringRef> Kinds,
                      std::set<const Symbol *> &Into) {
  for (StringRef Kind : Kinds)
    N.forEach(Kind, [&](const Node &Clause) {
      Clause.forEach("OmpObject", [&](const Node &Object) {
        Into.insert(lastEntity(Object));
      });
    });
}

/// Whether each subscript of \p Element is `:` or follows a loop of \p Kernel.
static bool sweeps(const Node &Element, const Node &Kernel) {
  std::set<StringRef> Counters;
  for (StringRef Kind : {"ConcurrentControl", "LoopBounds"})
    Kernel.forEach(Kind, [&](const Node &Control) {
      if (const Node *Counter = Control.child("Name"))
        Counters.insert(Counter->Text);
    });
  return all_of(drop_begin(Element.Children), [&](const Node &Subscript) {
    bool Varies = !Subscript.find("Expr");
    Subscript.forEach(
        "Name", [&](const Node &N) { Varies |= Counters.contains(N.Text); });
    return Varies;
  });
}

constexpr StringRef PrivateClauses[] = {
    "OmpClause::Private", "OmpClause::Firstprivate", "OmpClause::Lastprivate"};

Value Walker::deviceOf(const Node &Directive) {
  const Node *Clause = Directive.find("OmpDeviceClause");
  return Clause ? valueOf(Clause->Children.back()) : Now.DefaultDevice;
}

SiteId Walker::visit(const Node &Directive, const Node &Object) {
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

std::vector<Walker::Item> Walker::itemsOf(const Node &Directive,
                                          StringRef Clause, MapType Default) {
  std::vector<Item> Items;
  Value Device = deviceOf(Directive);
  Directive.forEach(Clause, [&](const Node &List) {
    MapStep Step;
    MapType Type = Default;
    bool IsPlain = true, HasType = false;
    for (const Node &Modifier : drop_end(List.Children)) {
      StringRef Word = Modifier.Text.trim(" ,:");
      if (auto Named =
              StringSwitch<std::optional<MapType>>(Word)
                  .Case("to", MapType::To)
                  .Case("from", MapType::From)
                  .Case("tofrom", MapType::ToFrom)
                  .Cases({"alloc", "release", "storage"}, MapType::Alloc)
                  .Default(std::nullopt)) {
        Type = *Named;
        HasType = true;
        continue;
      }
      Step.Deletes |= Word == "delete";
      Step.Always |= Word == "always";
      Step.Holds |= Word == "ompx_hold";
      IsPlain &= is_contained(
          {"delete", "always", "ompx_hold", "close", "present"}, Word);
    }
    Step.Fetches = copiesOut(Type) && (HasType || !Step.Deletes);
    for (const Node &Object : List.Children.back().Children) {
      const Node *Designator = Object.child("Designator");
      if (!Designator) {
        Now.runUnseenCode({}); // A common block.
        continue;
      }
      Step.Site = visit(Directive, *Designator);
      Extent Where = Sites[Step.Site].Where;
      if (!Where.Of)
        continue;
      if (!IsPlain || (Program.HasMappers && lastEntity(Object)->IsDerived)) {
        Now.surrender({Where.Of->Root->Blocks.front()});
        continue;
      }
      Items.push_back({{Where, Device}, Step, copiesIn(Type) && Step.Always});
    }
  });
  return Items;
}

/// The copies that an item surely means, among \p All of its directive.
std::vector<Mapping> Walker::copiesFor(const Mapping &Named, Phase When,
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

void Walker::apply(ArrayRef<Item> Items, Phase When) {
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
    Lives[Key] = Now.life(Key);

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

void Walker::discardResults(const Mapping &Named) {
  for (auto &[Key, Life] : Now.Copies)
    if (mayOverlap(Key, Named))
      Life.discardResults();
}

void Walker::runKernel(const Node &Construct, const Node &Directive) {
  RanKernel = true;
  std::set<const Symbol *> Private, Mapped;
  addListed(Construct, PrivateClauses, Private);
  addListed(Directive, {"OmpClause::Map", "OmpClause::Reduction"}, Mapped);
  Construct.forEach("PointerAssignmentStmt", [&](const Node &Assignment) {
    Private.insert(lastEntity(Assignment.Children.front()));
  });
  Value Device = deviceOf(Directive);
  auto Write = [&](const Node &Designator) {
    const Symbol *Base = Designator.find("Name")->Entity;
    if (!Base || Private.contains(Base))
      return;
    // A scalar is firstprivate unless the directive says otherwise.
    if (Base->Kind == Symbol::Variable && Base->Shape.empty() &&
        !Base->IsDerived && !Base->IsPointer && !Base->IsAllocatable &&
        !Mapped.contains(Base) && !Directive.find("OmpDefaultmapClause"))
      return;
    const Node *Element = Designator.as("ArrayElement");
    SiteId Id = visit(Directive, Designator);
    Mapping Named{locate(Element ? Element->Children.front() : Designator),
                  Device};
    if (!Named.Where.Of)
      return;
    Named.Where.Of->Root->HasNarrowWrite |=
        !Named.Where.isWhole() || (Element && !sweeps(*Element, Construct));
    std::vector<Mapping> Meant = copiesFor(Named, Phase::Fetch, {});
    // Pointers that swap their targets in a loop get to write each of them.
    if (Meant.empty() && Named.Where.Of->Root->isLoose())
      for (auto &[Key, Life] : Now.Copies)
        if (Key.Where.Of->Root->HasLostPointer && mayOverlap(Key, Named))
          Life.kernelWrites(Id);
    for (const Mapping &Key : Meant) {
      MapLifetime &Life = Now.Copies[Key];
      // What is not mapped yet goes both ways.
      if (Life.isMapped())
        Life.kernelWrites(Id);
      else
        Life.discardResults();
    }
  };
  Construct.forEach("Variable", [&](const Node &Variable) {
    if (const Node *Designator = Variable.child("Designator"))
      Write(*Designator);
  });
  Construct.forEach("CallStmt", [&](const Node &Statement) {
    for (const Node *Variable : writtenBy(Statement.Children.front()))
      Write(*Variable);
  });
}

/// A kernel, or `target data`.
void Walker::executeRegion(const Node &Construct, const Node &Directive) {
  Value Test = decide(conditionOf(Directive));
  std::vector<Item> Items;
  auto Enter = [&] {
    Items = itemsOf(Directive, "OmpMapClause", MapType::ToFrom);
    for (Item &I : Items) {
      I.Step.IsStructured = true;
      Sites[I.Step.Site].End = &Construct.Children.back();
    }
    apply(Items, Phase::Enter);
  };
  auto Leave = [&] {
    for (const Item &I : Items)
      Sites[I.Step.Site].LeftAt = Mem.tick();
    apply(Items, Phase::Exit);
  };
  auto RunOnHost = [&] { execute(*Construct.child("Block")); };
  if (directiveName(Directive) == "targetdata") {
    split(Test, Enter, [] {});
    // In the region, these names are device addresses.
    for (StringRef Kind :
         {"OmpClause::UseDevicePtr", "OmpClause::UseDeviceAddr"})
      Directive.forEach(Kind, [&](const Node &Clause) {
        Clause.forEach("Designator", [&](const Node &Shown) {
          if (Block *Data = locate(Shown).Of)
            Now.surrender({Data});
        });
      });
    RunOnHost();
    split(Test, Leave, [] {});
    return;
  }
  auto RunOnDevice = [&] {
    Enter();
    runKernel(Construct, Directive);
    Leave();
  };
  split(Test, RunOnDevice, RunOnHost);
}

void Walker::executeStandalone(const Node &Directive) {
  std::string Name = directiveName(Directive);
  if (Name == "targetenterdata")
    return apply(itemsOf(Directive, "OmpMapClause", MapType::To), Phase::Enter);
  for (Outcome Guard : Guards)
    if (Guard.first->Kind == "Expr" && !is_contained(Decisive, Guard))
      Decisive.push_back(Guard);
  if (Name == "targetexitdata")
    return apply(itemsOf(Directive, "OmpMapClause", MapType::From),
                 Phase::Exit);
  auto Moved = [&](StringRef Clause, MapType Type) {
    std::vector<Item> Items = itemsOf(Directive, Clause, Type);
    erase_if(Items, [&](const Item &I) {
      std::vector<Mapping> Meant = copiesFor(I.Named, Phase::Fetch, {});
      return Meant.size() == 1 && Now.life(Meant.front()).isMapped() &&
             isEdge(*Sites[I.Step.Site].Item);
    });
    return Items;
  };
  apply(Moved("OmpFromClause", MapType::From), Phase::Fetch);
  for (const Item &I : Moved("OmpToClause", MapType::To))
    discardResults(I.Named);
}

void Walker::executeDirective(const Node &Construct, const Node &Directive) {
  std::string Name = directiveName(Directive);
  if (Name.ends_with("metadirective"))
    return Now.forgetEverything();
  if (Name.starts_with("target")) {
    ++Events;
    if (Construct.child("Block"))
      return executeRegion(Construct, Directive);
    branch(
        conditionOf(Directive), [&] { executeStandalone(Directive); }, [] {});
    return;
  }

  // On the host, a private variable is another one for the length of the
  // construct.
  std::set<const Symbol *> Private;
  addListed(Directive, PrivateClauses, Private);
  std::map<const Symbol *, Reference> Outer;
  for (const Symbol *Variable : Private)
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
