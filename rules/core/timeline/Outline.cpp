//===- Outline.cpp - The branches and the loops of a timeline -------------===//

#include "rules/core/timeline/Outline.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace rowmap::timeline {

Outline::Outline(const Timeline &Line) : Line(Line), Facts(Line.Events.size()) {
  markLive();
  nestLoops();
  findBypasses();
  for (LoopFacts &Next : Loops)
    classify(Next);
}

void Outline::markLive() {
  std::vector<EventId> Pending = Line.Ends;
  while (!Pending.empty()) {
    const EventId Id = Pending.back();
    Pending.pop_back();
    if (!Id || std::exchange(Facts[Id].IsLive, true))
      continue;
    const Event &Next = Line.Events[Id];
    llvm::append_values(Pending, Next.After, Next.OrAfter);
    if (Next.Opens)
      Pending.push_back(Line.Loops[Next.Opens - 1].End);
    if (Next.Is == Event::Read && !Next.Kernel)
      for (const Part &Named : Next.Parts)
        LastHostReads[Named.Block] =
            std::max(LastHostReads.lookup(Named.Block), Id);
    if (Next.Is == Event::Exit && Next.Copies)
      CopiesBack.insert(Next.Place);
    if (Next.Is >= Event::Enter || Next.NeedsCopy)
      for (const Part &Named : Next.Parts)
        MappedBlocks.insert(Named.Block);
  }
}

void Outline::nestLoops() {
  LoopFacts *Open = nullptr;
  for (const auto [Id, Next] : llvm::enumerate(Line.Events)) {
    if (!isLive(Id))
      continue;
    while (Open && Open->Source->End < Id)
      Open = Open->Outer ? Facts[Open->Outer->Source->Head].In : nullptr;
    // Only jumps make loops that cross, and a front end gives up on those.
    if (const Loop *Opened = Next.Opens ? &Line.Loops[Next.Opens - 1] : nullptr;
        Opened && (!Open || Opened->End < Open->Source->End))
      Open = &Loops.emplace_back(Opened, Open);
    Facts[Id].In = Open;
  }
}

void Outline::findBypasses() {
  // An edge that leaves loops counts as one from the end of the outermost.
  std::vector<std::pair<EventId, EventId>> Edges;
  for (const auto [Id, Next] : llvm::enumerate(Line.Events))
    for (const EventId From : {Next.After, Next.OrAfter}) {
      if (!isLive(Id) || !From)
        continue;
      EventId Start = From;
      for (const LoopFacts *Left = Facts[From].In;
           Left && Left->Source->End < Id; Left = Left->Outer) {
        Start = Left->Source->End;
        auto &Exits = Facts[Start].In->Exits;
        if (!llvm::is_contained(Exits, From))
          Exits.push_back(From);
      }
      Edges.emplace_back(Start, Id);
    }
  llvm::sort(Edges);
  std::vector<std::pair<EventId, EventId>> Open;
  auto Next = Edges.begin();
  for (auto [Id, Own] : llvm::enumerate(Facts)) {
    for (; Next != Edges.end() && Next->first < Id; ++Next)
      Open.push_back(*Next);
    while (!Open.empty() && Open.back().second <= Id)
      Open.pop_back();
    Own.Bypass = Open.empty() ? 0 : Open.back().first;
  }
}

bool Outline::isInTimeLoop(EventId Id) const {
  const LoopFacts *In = loopOf(Id);
  while (In && !In->IsTimeLoop)
    In = In->Outer;
  return In;
}

bool Outline::keepsInputs(EventId Id, EventId Since) const {
  EventId End = Id;
  for (const LoopFacts *In = loopOf(Id); In && In->Source->Head > Since;
       In = In->Outer)
    End = In->Source->End;
  return llvm::all_of(Line.Events[Id].Stores.Inputs, [&](unsigned Version) {
    return Line.Expiries.lookup_or(Version, End + 1) > End;
  });
}

bool Outline::matters(EventId Id) const {
  const Event &Own = Line.Events[Id];
  return isLive(Id) && Own.Is != Event::Pass &&
         (Own.Parts.empty() || Own.Pointer ||
          llvm::any_of(Own.Parts, [&](const Part &Named) {
            return MappedBlocks.contains(Named.Block);
          }));
}

bool Outline::mentions(EventId Id, unsigned Counter) const {
  return llvm::any_of(Line.Events[Id].Parts, [&](const Part &Named) {
    return llvm::any_of(Named.Axes, [&](const Axis &Next) {
      return Next.First.mentions(Counter) || Next.Length.mentions(Counter);
    });
  });
}

void Outline::classify(LoopFacts &Own) {
  const Loop &Source = *Own.Source;
  bool OnHost = false, OnDevice = false, Maps = false, Repeats = false;
  for (const EventId Id : llvm::seq(Source.Head, Source.End)) {
    if (!matters(Id))
      continue;
    const Event &Next = Line.Events[Id];
    if (Next.isAccess()) {
      (Next.Kernel ? OnDevice : OnHost) = true;
    } else if (Next.Is >= Event::Enter) {
      Maps = true;
      Repeats |= !mentions(Id, Source.Counter);
    }
    if (Next.Is == Event::Read)
      continue;
    if (Next.Parts.empty())
      Own.LastWrites[0] = Id;
    for (const Part &Named : Next.Parts)
      Own.LastWrites[Named.Block] = Id;
  }
  Own.IsTimeLoop =
      Repeats || OnHost + OnDevice + Maps > 1 || !Source.Pointers.empty();
}

} // namespace rowmap::timeline
