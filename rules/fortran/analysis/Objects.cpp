//===- Objects.cpp - Tells the Recorder what happens to objects -----------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

Event Interpreter::context() {
  Event E;
  E.Enclosing = Constructs.empty() ? nullptr : Constructs.back();
  E.Scope = Calls.back().Running.Entity;
  for (const Frame &F : drop_begin(Calls))
    E.Callers.push_back(F.Caller);
  E.Guards = Guards;
  E.When = Mem.tick();
  return E;
}

Located Interpreter::resolve(const Node &Designator) {
  return {&Designator, locate(Designator),
          isSlot(Designator) ? locateSlot(Designator).Of : nullptr};
}

std::vector<EventId> Interpreter::recordItems(const Directive &D,
                                              const Node &Construct) {
  std::vector<std::pair<ListItem, Located>> Named;
  for (ListItem Item : D.Items) {
    Item.IsPlain &= !Program.HasMappers || D.IsOpenACC;
    if (Item.Designator && Item.Does != ListItem::Privatizes)
      Named.emplace_back(Item, resolve(*Item.Designator));
  }
  return Notes.apply(D, Construct, Named);
}

std::vector<EventId> Interpreter::recordUses(const Directive &D,
                                             const Node &Construct) {
  if (Program.HasMappers && !D.IsOpenACC)
    return {};
  std::vector<std::pair<DeviceUse, Reference>> Uses;
  for (const DeviceUse &Use : findDeviceUses(Construct, Program))
    if (Reference Object = locate(*Use.Base);
        Object.Of && !Use.Base->Entity->IsInDeviceMemory)
      Uses.emplace_back(Use, Object);
  return Notes.runKernel(D, Construct, Uses);
}

/// Whether the loop \p Control runs over all of the last dimension of \p Array.
bool Interpreter::spans(const Node &Control, const Reference &Array) {
  auto Meets = [&](const Node &Limit, Value Bound) {
    const Node *Call = Limit.child(Kind::FunctionReference);
    return valueOf(Limit) == Bound ||
           (Call && isInquiry(calleeOf(Call->first()).Text));
  };
  return Control.Children.size() == 3 &&
         Meets(Control.Children[1], Array.Lower) &&
         Meets(Control.Children[2], Array.Upper);
}

/// Whether the current statement is reached for each element of the arrays in
/// \p Designator, and under no condition.
bool Interpreter::reachesAll(const Node &Designator) {
  if (any_of(Guards, [](Outcome G) { return !G.first->is(Kind::DoConstruct); }))
    return false;
  const Node *Element = Designator.find(Kind::ArrayElement);
  for (; Element; Element = Element->first().find(Kind::ArrayElement))
    if (none_of(Guards, [&](Outcome Loop) {
          const Node *Control = Loop.first->first().find(Kind::LoopBounds);
          return Control &&
                 Control->first().Text == Element->last().fullText() &&
                 spans(*Control, locate(Element->first()));
        }))
      return false;
  return true;
}

/// Whether the section \p Target may have gaps.
static bool mayHaveGaps(const Node &Target) {
  const Node &Last = Target.unwrap();
  bool IsElement = Last.is(Kind::ArrayElement);
  const Node &Whole = IsElement ? Last.first().unwrap() : Last;
  // As in `cells%mass`, or `cells(:)%mass`.
  if (Whole.is(Kind::StructureComponent)) {
    const Node &Object = Whole.first().unwrap();
    const Symbol *Array = lastEntity(Object);
    if (Object.is(Kind::ArrayElement)
            ? Object.find(Kind::SubscriptTriplet) != nullptr
            : Array && !Array->Shape.empty())
      return true;
  }
  if (!IsElement)
    return false;
  bool EarlierAreAll = true;
  for (const Node &Subscript : drop_begin(Last.Children)) {
    const Node *Range = Subscript.child(Kind::SubscriptTriplet);
    if (Range && !(EarlierAreAll && Range->last().is(Kind::Absent)))
      return true;
    EarlierAreAll &= Range && !Range->find(Kind::Expr);
  }
  return false;
}

void Interpreter::recordChange(const Node &Object, Event::Role How,
                               Allocation Has, const Node *Source) {
  if (!isSlot(Object))
    return;
  Block *Slot = locateSlot(Object).Of;
  Notes.change(*Statement, {&Object, {}, Slot}, How, Has, Source != nullptr);
  if (!Slot || !Slot->Component)
    return;
  Place Own = Notes.placeOf(Slot);
  if (Has == Allocation::None || reachesAll(Object))
    Notes.Log.Defined.insert(Own);
  const Node *Target = Source ? Source->child(Kind::Designator) : nullptr;
  if (Target && Target->unwrap().is(Kind::ArrayElement))
    Notes.Log.Sliced.insert(Own);
  if (Target && mayHaveGaps(*Target))
    Notes.Log.Strided.insert(Own);
}

} // namespace rowmap::fortran
