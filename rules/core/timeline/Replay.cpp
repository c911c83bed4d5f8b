//===- Replay.cpp - Runs a timeline against the ledgers -------------------===//

#include "rules/core/timeline/Replay.h"
#include "rules/core/SharedMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace rowmap::timeline {
namespace {

/// Beyond this, the outcomes of swaps are no longer told apart.
constexpr size_t MaxWorlds = 6;
/// Nested time loops take exponential time, so the replay ends after this many
/// visits for each event.
constexpr size_t VisitsPerEvent = 200;

/// The runs in which swapped pointers have the same targets.
struct World {
  SharedMap<Ledger> Ledgers;
  std::map<unsigned, unsigned> Targets;
  /// Since this event it stands for only some of the visits to later ones.
  EventId Since = 0;

  unsigned resolve(Pointee To) const {
    const auto Found = Targets.find(To.Pointer);
    return Found == Targets.end() ? To.Block : Found->second;
  }
  void change(unsigned Block, llvm::function_ref<void(Ledger &)> Change) {
    const Ledger *Old = Ledgers.find(Block);
    Ledger New = Old ? *Old : Ledger();
    Change(New);
    Ledgers.set(Block, std::move(New));
  }
};

using Worlds = llvm::SmallVector<World, 1>;

class Replay {
public:
  Replay(const Outline &Shape, const Amendments &Cures)
      : Shape(Shape), Line(Shape.Line), Cures(Cures),
        States(Line.Events.size()),
        Budget(VisitsPerEvent * Line.Events.size()) {}

  Outcome run();

private:
  /// What all visits to an event have shown.
  struct Tally {
    unsigned Visits = 0, Faulty = 0;
    /// Whether a faulty visit surely happens.
    bool IsSure = false, IsExcused = false;
    std::optional<Fault> First;
  };

  void run(EventId Begin, EventId End);
  void runRounds(const Outline::LoopFacts &Own, Worlds Current);
  void skipRounds(const Outline::LoopFacts &Own, World &Left);
  void merge(Worlds &Into, const Worlds &Other, EventId At) const;
  std::optional<Amendment> cureOf(const Event &What) const;
  void visit(EventId Id, World &Now, bool Blurs = false);
  void visitPart(EventId Id, Part Named, bool IsSure, World &Now, bool Blurs);
  void count(EventId Id, Observations Seen, const World &Now);

  const Outline &Shape;
  const Timeline &Line;
  const Amendments &Cures;
  /// After each event, at its latest visit.
  std::vector<Worlds> States;
  Counters Known;
  std::map<EventId, Tally> Tallies;
  Outcome Result;
  size_t Budget;
};

void Replay::merge(Worlds &Into, const Worlds &Other, EventId At) const {
  for (const World &Next : Other) {
    auto *Same = llvm::find_if(
        Into, [&](const World &Own) { return Own.Targets == Next.Targets; });
    if (Same == Into.end() && Into.size() < MaxWorlds) {
      Into.push_back(Next);
      continue;
    }
    if (Same == Into.end())
      (Same = Into.begin())->Targets.clear();
    if (Next.Since && (!Same->Since || Next.Since < Same->Since))
      Same->Since = Next.Since;
    Same->Ledgers.merge(Next.Ledgers,
                        [&](unsigned, const Ledger *A, const Ledger *B) {
                          Ledger Joined = A ? *A : Ledger();
                          Joined.join(B ? *B : Ledger(), At, Line.Space);
                          return std::optional(std::move(Joined));
                        });
  }
}

std::optional<Amendment> Replay::cureOf(const Event &What) const {
  if (What.isAccess())
    return What.Is == Event::Read && Cures.Updates.contains(What.Site)
               ? std::optional(Amendment())
               : std::nullopt;
  const auto Found = Cures.Items.find(What.Place);
  return Found == Cures.Items.end() ? std::nullopt
                                    : std::optional(Found->second);
}

void Replay::count(EventId Id, Observations Seen, const World &Now) {
  for (const EventId Read : Seen.Excused)
    Tallies[Read].IsExcused = true;
  if (!Seen.Hazard.empty())
    Result.Hazards.try_emplace(Id, Seen.Hazard);
  if (Seen.MustCopyIn)
    Result.MustCopyIn.try_emplace(Id, Seen.MustCopyIn);
  if (!Seen.Found || (Seen.Since && !Shape.surelyFollows(Id, Seen.Since)))
    return;
  Tally &Own = Tallies[Id];
  ++Own.Faulty;
  Own.IsSure |= !Now.Since || Shape.surelyFollows(Id, Now.Since);
  if (!Own.First)
    Own.First = std::move(Seen.Found);
}

void Replay::visitPart(EventId Id, Part Named, bool IsSure, World &Now,
                       bool Blurs) {
  const Event &What = Line.Events[Id];
  const std::optional<Amendment> Cure = cureOf(What);
  for (auto [I, Next] : llvm::enumerate(Named.Axes))
    if (Cure && Cure->WholeAxes >> I & 1)
      std::tie(Next.First, Next.Length) = std::pair(Formula(0), Next.Size);
  Observations Seen;
  Visit Step{Shape,
             Line,
             Id,
             What,
             Named,
             Shape.reach(Id, Named, Known),
             What.Is == Event::Read ? Shape.reachOfRead(Id, Named, Known)
                                    : std::nullopt,
             IsSure && !Blurs,
             What.Pointer != 0,
             Cure,
             Seen};
  for (Axis &Next : Step.Named.Axes)
    for (Formula *Sum : {&Next.First, &Next.Length, &Next.Size})
      *Sum = Shape.evaluate(*Sum, Id, Known);
  // A size that differs from row to row bounds no one of them.
  for (Axis &Next : Step.Named.Axes)
    if (Next.Size.mentions([&](unsigned Variable) {
          return Line.Births.lookup(Variable) == Timeline::Never;
        }))
      Next.Size = {};
  Now.change(Named.Block,
             [&](Ledger &Own) { Blurs ? Own.blur(Step) : Own.apply(Step); });
  count(Id, std::move(Seen), Now);
}

void Replay::visit(EventId Id, World &Now, bool Blurs) {
  const Event &What = Line.Events[Id];
  Tallies[Id].Visits += !Blurs;
  if (What.Parts.empty()) {
    for (const unsigned Block : Shape.mappedBlocks())
      visitPart(Id, {.Block = Block, .IsExact = false}, false, Now, Blurs);
    return;
  }
  const auto RootOf = [](const Part &Named) {
    return Named.Table ? Named.Table : Named.Block;
  };
  const unsigned Chosen = Blurs ? 0 : Now.resolve({0, What.Pointer});
  const auto IsChosen = [&](const Part &Named) {
    return RootOf(Named) == Chosen;
  };
  const size_t Count = Chosen ? llvm::count_if(What.Parts, IsChosen)
                              : What.Parts.size() + (What.Pointer != 0);
  for (const Part &Named : What.Parts)
    if (!Chosen || !Count || IsChosen(Named))
      visitPart(Id, Named, What.IsSure && Count == 1, Now, Blurs);
}

/// Does to \p Left what the rounds that aren't run may do.
void Replay::skipRounds(const Outline::LoopFacts &Own, World &Left) {
  const Loop &Source = *Own.Source;
  for (const EventId Id : llvm::seq(Source.Head, Source.End))
    if (Shape.matters(Id) && Shape.mentions(Id, Source.Counter))
      visit(Id, Left, true);
}

/// How many rounds stand for all those of \p Source, which has \p Trips.
int64_t roundsOf(const Loop &Source, std::optional<int64_t> Trips) {
  // Two or three buffers are back in place after six rounds.
  constexpr int64_t Period = 6;
  if (Trips && *Trips <= 2)
    return std::max<int64_t>(*Trips, 1);
  if (Source.Pointers.empty())
    return 2;
  return Trips && !Source.MayEndAnywhere ? 2 + ((*Trips - 2) % Period) : 4;
}

void Replay::runRounds(const Outline::LoopFacts &Own, Worlds Current) {
  const Loop &Source = *Own.Source;
  const Formula Begin = Shape.evaluate(Source.Begin, Source.Head, Known);
  const Formula Limit = Shape.evaluate(Source.Limit, Source.Head, Known);
  const std::optional<int64_t> Trips = (Limit - Begin).constant();
  const int64_t Rounds = roundsOf(Source, Trips);
  llvm::SmallVector<Worlds, 2> Leaving(Own.Exits.size());
  llvm::SmallVector<unsigned> Unbalanced;
  for (const int64_t Round : llvm::seq(Rounds)) {
    Known[Source.Counter] = Source.Descends ? Limit - 1 - Round : Begin + Round;
    for (World &Next : Current) {
      const World Before = Next;
      for (const Carried &Pointer : Source.Pointers)
        Next.Targets[Pointer.Pointer] =
            Before.resolve(Round ? Pointer.Next : Pointer.First);
      Next.Since = Next.Since ? Next.Since : Source.Head;
    }
    States[Source.Head] = Current;
    run(Source.Head + 1, Source.End + 1);
    for (const auto [Before, After] : llvm::zip(Current, States[Source.End]))
      SharedMap(Before.Ledgers)
          .merge(After.Ledgers,
                 [&](unsigned Block, const Ledger *A, const Ledger *B) {
                   if (!(A ? *A : Ledger()).hasSameCount(B ? *B : Ledger()))
                     Unbalanced.push_back(Block);
                   return std::optional<Ledger>();
                 });
    Current = States[Source.End];
    if (Round + 1 == Rounds || (Round && Source.MayEndAnywhere))
      for (const auto [From, All] : llvm::zip(Own.Exits, Leaving))
        merge(All, States[From], Source.End + 1);
  }
  Known.erase(Source.Counter);

  for (const auto [From, All] : llvm::zip(Own.Exits, Leaving)) {
    const bool KnowsRounds =
        Source.MayEndAnywhere || (Trips && From == Source.End);
    States[From].clear();
    for (World &Left : All) {
      if (Trips != Rounds) {
        skipRounds(Own, Left);
        for (const unsigned Block : Unbalanced)
          Left.change(Block, std::mem_fn(&Ledger::lose));
      }
      for (const Carried &Pointer : Source.Pointers)
        if (!KnowsRounds)
          Left.Targets.erase(Pointer.Pointer);
      if (Left.Since == Source.Head)
        Left.Since = All.size() > 1 ? Source.End + 1 : 0;
      merge(States[From], {Left}, Source.End + 1);
    }
  }
}

void Replay::run(EventId Begin, EventId End) {
  for (EventId Id = Begin; Id < End && Budget; ++Id) {
    if (!Shape.isLive(Id))
      continue;
    --Budget;
    const Event &What = Line.Events[Id];
    Worlds Now = What.After ? States[What.After] : Worlds(1);
    merge(Now, States[What.OrAfter], Id);
    const Outline::LoopFacts *In = Shape.loopOf(Id);
    if (In && In->Source->Head == Id && In->IsTimeLoop) {
      runRounds(*In, std::move(Now));
      Id = In->Source->End;
      continue;
    }
    if (Shape.matters(Id) || cureOf(What))
      for (World &Next : Now)
        visit(Id, Next);
    States[Id] = std::move(Now);
    // Earlier rounds may have done all that this one does, before any exit.
    if (In && In->Source->End == Id && !In->IsTimeLoop)
      for (const EventId From : In->Exits)
        if (From != Id)
          merge(States[From], States[Id], Id + 1);
  }
}

Outcome Replay::run() {
  run(1, Line.Events.size());
  // A later visit might have excused any fault.
  if (!Budget)
    return {};
  for (Tally &Own : llvm::make_second_range(Tallies))
    if (Own.First && !Own.IsExcused && (Own.IsSure || Own.Faulty == Own.Visits))
      Result.Faults.push_back(std::move(*Own.First));
  return std::move(Result);
}

} // namespace

Outcome replay(const Outline &Shape, const Amendments &Cures) {
  return Replay(Shape, Cures).run();
}

} // namespace rowmap::timeline
