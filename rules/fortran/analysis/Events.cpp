//===- Events.cpp - Writes a run's timeline -------------------------------===//

#include "rules/fortran/analysis/Interpreter.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace rowmap::fortran {

/// An Event is one of the History's.
using Moment = timeline::Event;
using timeline::Part;

/// Whether the run sees all that happens to \p Root.
bool Interpreter::isFollowed(const Storage &Root) const {
  const Symbol *Variable = Root.Via ? Root.Via->Root->Variable : Root.Variable;
  return !Root.MayBeMapped && !HasAssociations && Root.Blocks.size() == 1 &&
         Mem.ForgottenAt <= Root.CreatedAt &&
         !(Root.IsShared && Mem.UnseenCodeAt > Root.CreatedAt) &&
         !(Variable && (Variable->IsDeclareTarget || Variable->IsOverlaid ||
                        Variable->Common || Variable->IsInDeviceMemory));
}

void Interpreter::addEvent(Moment Next, const Reference &Data, Part Named) {
  if (!Mem.Line || !Now.IsReachable || !Data.Of)
    return;
  Storage &Root = *Data.Of->Root;
  Named.Block = numberOf(Root);
  if (!Root.isUnknownTarget() || Next.Is == Moment::Read) {
    Next.Parts = {std::move(Named)};
    Next.Pointer = Data.Pointer;
  }
  // A write through an unknown pointer may go anywhere.
  if (Next.Parts.empty() && Next.Is == Moment::Write)
    Next.IsSure = false;
  else if (!isFollowed(Root))
    Next.Is = Moment::Lose;
  Now.Last = Log.Line.add(std::move(Next), Now.Last);
}

static unsigned numberOfDevice(Value Device) {
  return hash_combine(Device.Base, Device.Offset);
}

void Interpreter::addEvent(Moment Next, const Node &Designator,
                           const Node *Directive) {
  const Symbol *Last = lastEntity(Designator);
  auto [Data, Named] = partOf(Designator);
  if (!Data.Of || !Last)
    return;
  if (!Next.isAccess() && (Last->IsDerived || Last->Shape.empty()))
    Next.Is = Moment::Lose;
  if (Next.isAccess() && Last->Shape.empty() && Data.isWhole() &&
      !Data.Of->Parent)
    return;
  Next.Site = Log.Sites.size();
  Next.Place = reinterpret_cast<uintptr_t>(&Designator);
  Log.Sites.push_back({{Directive, &Designator}, Calls.size() == 1});
  if (Next.Is >= Moment::Enter)
    for (const timeline::Axis &Own : Named.Axes)
      Log.Line.Space.addSize(Own.First + Own.Length);
  addEvent(std::move(Next), Data, std::move(Named));
}

void Interpreter::addAccess(Moment::Kind How, const Node &Designator,
                            bool IsSure, timeline::Store Stores) {
  if (!Mem.Line)
    return;
  Moment Next{.Is = How, .IsSure = IsSure, .Stores = std::move(Stores)};
  if (Kernel) {
    Next.Kernel = Kernel->Tree;
    Next.Device = numberOfDevice(KernelStart.first);
    const Symbol *Last = lastEntity(Designator);
    Next.NeedsCopy = Kernel->AssumesPresence &&
                     Calls.size() == KernelStart.second && Last &&
                     Last->Kind == Symbol::Variable && !Last->Shape.empty() &&
                     !Designator.find(Kind::StructureComponent) &&
                     none_of(Constructs, [](const Node *N) {
                       return N->first().Text.contains("block");
                     });
  }
  addEvent(std::move(Next), Designator, Kernel ? Kernel->Tree : Statement);
}

void Interpreter::addUnsureWrite(const Reference &Data) {
  addEvent({.Is = Kernel ? Moment::Lose : Moment::Write, .IsSure = false}, Data,
           {.IsExact = false});
}

void Interpreter::addItems(const Directive &D, bool Ends) {
  if (!Mem.Line)
    return;
  if (Ends) {
    for (const Moment &Exit : Entered[D.Tree])
      Now.Last = Log.Line.add(Exit, Now.Last);
    return;
  }
  std::vector<Moment> &Exits = Entered[D.Tree] = {};
  std::set<const Block *> Named;
  for (const ListItem &Item : D.Items) {
    const Reference Data =
        Item.Designator ? locate(*Item.Designator) : Reference();
    const bool IsPresent = Item.Does == ListItem::Asserts &&
                           Item.Clause->first().is(Kind::AccClausePresent);
    if (!Data.Of || (Item.Does != ListItem::Maps && !IsPresent))
      continue;
    // Some compilers map an object's allocatable components along with it.
    for (const auto &[Slot, Target] : Now.Targets)
      if (!D.IsOpenACC && Slot->Parent && Slot->Root == Data.Of->Root)
        addEvent({Moment::Lose}, Target, {});
    const bool IsUpdate = D.Is == Directive::Update;
    Moment Next{.Is = IsPresent                 ? Moment::Expect
                      : D.Is == Directive::Exit ? Moment::Exit
                      : !IsUpdate               ? Moment::Enter
                      : copiesOut(Item.Type)    ? Moment::Fetch
                                                : Moment::Send,
                .IsSure = Item.IsPlain && !D.Tree->Text.contains("if_present"),
                .Device = numberOfDevice(deviceOf(D)),
                .Copies = D.Is == Directive::Exit ? copiesOut(Item.Type)
                                                  : copiesIn(Item.Type),
                .Always = Item.Always,
                .Deletes = Item.Deletes,
                .Holds = Item.Holds && !IsUpdate,
                .NeedsCopy = IsPresent || (IsUpdate && D.IsOpenACC),
                .IsRepeat = !IsUpdate && !Named.insert(Data.Of).second};
    const timeline::EventId Before = Now.Last;
    addEvent(std::move(Next), *Item.Designator, D.Tree);
    if (Now.Last == Before || Log.Line.Events[Now.Last].Is != Moment::Enter)
      continue;
    Moment &Exit = Exits.emplace_back(Log.Line.Events[Now.Last]);
    Exit.Is = Moment::Exit;
    Exit.Copies = copiesOut(Item.Type);
  }
}

void Interpreter::addKernel(const Node &Construct, const Directive &D,
                            Action Body) {
  if (!IsChronicle)
    return;
  for (const Node *Tree : directivesIn(Construct))
    for (const ListItem &Item : readDirective(*Tree).Items)
      if (Item.Designator && (Item.Does == ListItem::Privatizes ||
                              Item.Does == ListItem::Reduces ||
                              Item.Does == ListItem::TakesAddress))
        if (const Reference Own = locate(*Item.Designator); Own.Rank)
          addEvent({Moment::Lose}, Own, {});
  const Time Start = Mem.tick();
  SaveAndRestore Running(Kernel, &D);
  KernelStart = {deviceOf(D), Calls.size()};
  Body();
  // The scalars and the pointers that it has changed may have been its own.
  const auto IsChanged = [&](const auto &Entry) {
    return Entry.first->ChangedAt > Start;
  };
  std::erase_if(Now.Formulas, IsChanged);
  std::erase_if(Now.Constants, IsChanged);
  std::erase_if(Now.Targets, IsChanged);
}

/// Gives a number to each pointer that has changed \p Since the dry round
/// began.
void Interpreter::carryPointers(Time Since, timeline::Loop &Into,
                                std::vector<Block *> &Slots) {
  std::erase_if(Now.Targets, [&](const auto &Entry) {
    const auto &[Slot, Target] = Entry;
    return Slot->ChangedAt > Since && Target.Of && !Target.IsArray;
  });
  for (auto &[Slot, Target] : Now.Targets) {
    if (Slot->ChangedAt <= Since || !Target.Of)
      continue;
    const timeline::Pointee First{numberOf(*Target.Of->Root), Target.Pointer};
    Target.Pointer = Mem.fresh().Base;
    Into.Pointers.push_back({Target.Pointer, First});
    Slots.push_back(Slot);
  }
}

void Interpreter::addLoop(const Node &N, const Node *Control, Action Body) {
  timeline::Loop Own;
  const Node *Bounds = Control ? Control->child(Kind::LoopBounds) : nullptr;
  const Node *Counter = Bounds ? Bounds->child(Kind::Name) : nullptr;
  if (Counter) {
    evaluate(*Bounds);
    const std::vector<const Node *> Given = Bounds->findAll(Kind::Expr);
    const std::optional<int64_t> Step = Given.size() == 3 ? Given[2]->Value : 1;
    Own.Descends = Step == -1;
    if (Given.size() >= 2 && (Step == 1 || Step == -1)) {
      Own.Counter = Mem.fresh().Base;
      Own.Begin = formulaOf(*Given[Own.Descends]);
      Own.Limit = formulaOf(*Given[!Own.Descends]) + 1;
      Log.Line.Births[Own.Counter] = timeline::Timeline::Never;
      Log.Line.Space.addSize(Own.Limit);
    }
  }
  const std::optional<int64_t> Trips = (Own.Limit - Own.Begin).constant();
  if (Trips && *Trips <= 0)
    return;

  // A dry round shows what the loop changes.
  const Time Start = Mem.tick();
  SaveAndRestore Outermost(LoopStart, LoopStart ? LoopStart : Start);
  if (Counter)
    overwrite(*Counter);
  {
    SaveAndRestore<timeline::Timeline *> Dry(Mem.Line, nullptr);
    SaveAndRestore Pending(Jumps);
    SaveAndRestore Before(Now);
    Body();
  }
  const auto IsChanged = [&](const auto &Entry) {
    return Entry.first->ChangedAt > Start;
  };
  std::erase_if(Now.Formulas, IsChanged);
  std::erase_if(Now.Constants, IsChanged);
  std::vector<Block *> Slots;
  carryPointers(Start, Own, Slots);

  Now.Last = Own.Head = Log.Line.add({}, Now.Last);
  if (Own.Counter && locate(*Counter).Of)
    Now.Formulas[locate(*Counter).Of] = Formula::variable(Own.Counter);
  const Node *Test = Control ? Control->child(Kind::Expr) : nullptr;
  if (Test) {
    evaluate(*Test);
    jump({&N});
  }
  Body();
  if (!Now.IsReachable)
    return;
  for (auto [Slot, Pointer] : zip(Slots, Own.Pointers))
    if (const auto Next = Now.Targets.find(Slot);
        Next != Now.Targets.end() && Next->second.IsArray && Next->second.Of)
      Pointer.Next = {numberOf(*Next->second.Of->Root), Next->second.Pointer};
  // A program that takes a remainder may know that the rounds are even.
  const Formula Rounds = Own.Limit - Own.Begin;
  Own.MayEndAnywhere =
      Rounds && !Trips && Rounds.terms().rbegin()->second == 1 &&
      none_of(Calls.front().Running.Tree->findAll(Kind::Name),
              [](const Node *Name) {
                return is_contained({"mod", "modulo", "iand"}, Name->Text);
              });
  Now.Last = Log.Line.close(std::move(Own), Now.Last);
  if (Counter)
    overwrite(*Counter);
  Now.IsReachable = Control && !Test;
}

/// An event through a swapped pointer may concern any of its targets.
void Interpreter::addOtherTargets() {
  std::map<unsigned, const timeline::Carried *> ByNumber;
  for (const timeline::Loop &Next : Log.Line.Loops)
    for (const timeline::Carried &Pointer : Next.Pointers)
      ByNumber[Pointer.Pointer] = &Pointer;
  for (Moment &Next : Log.Line.Events) {
    if (!Next.Pointer)
      continue;
    const Part Own = Next.Parts.front();
    SmallSetVector<unsigned, 4> Pointers, Blocks;
    Pointers.insert(Next.Pointer);
    Blocks.insert(Own.Block);
    for (size_t I = 0; I < Pointers.size(); ++I)
      if (const auto Found = ByNumber.find(Pointers[I]);
          Found != ByNumber.end())
        for (const auto &[Block, Pointer] :
             {Found->second->First, Found->second->Next}) {
          Pointers.insert(Pointer);
          if (!Block || !Blocks.insert(Block))
            continue;
          Next.Parts.push_back(Arrays[Block - 1] == Arrays[Own.Block - 1]
                                   ? Part{Block, 0, Own.Axes, Own.IsExact}
                                   : Part{.Block = Block, .IsExact = false});
        }
  }
}

Chronicle Interpreter::chronicle(const Summary::Procedure &Start) {
  IsChronicle = true;
  Mem.Line = &Log.Line;
  Now.Last = Log.Line.add({}, 0);
  run(Start);
  if (Now.IsReachable)
    Log.Line.Ends.push_back(Now.Last);
  addOtherTargets();
  return std::move(Log);
}

} // namespace rowmap::fortran
