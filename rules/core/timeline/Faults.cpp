//===- Faults.cpp - Finds the faults, and tries their cures ---------------===//

#include "rules/core/timeline/Faults.h"
#include "rules/core/timeline/Replay.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace rowmap::timeline {
namespace {

bool haveSameBounds(const Part &A, const Part &B) {
  return A.Block == B.Block &&
         llvm::equal(A.Axes, B.Axes, [](const Axis &X, const Axis &Y) {
           return X.First == Y.First && X.Length == Y.Length;
         });
}

class Doctor {
public:
  explicit Doctor(const Timeline &Line)
      : Line(Line), Shape(Line), Latest(replay(Shape, Made)) {}

  void run(llvm::function_ref<bool(const Fault &)> Report);

private:
  /// Faults with the same key are one finding.
  using Key = std::tuple<uintptr_t, Fault::Kind, bool>;
  Key keyOf(const Fault &Found) const {
    const Event &At = Line.Events[Found.At];
    // Each call of a function that reads may need an update of its own.
    return {Found.At == Found.Use ? At.Site : At.Place, Found.Is, false};
  }
  void resize(Fault &Found) const;
  void propose(Fault &Found) const;
  Amendments with(const Fault &Found) const;
  bool isChangedBy(EventId Id, const Fault &Found) const;
  bool dropsOtherData(const Fault &Found) const;
  Outcome tryCure(Fault &Found) const;

  const Timeline &Line;
  const Outline Shape;
  Amendments Made;
  Outcome Latest;
};

/// All items with the faulty bounds change together.
void Doctor::resize(Fault &Found) const {
  const Event &Faulty = Line.Events[Found.At];
  std::set<uintptr_t> Places;
  for (const auto [Id, Next] : llvm::enumerate(Line.Events))
    if (Shape.isLive(Id) && Next.Is >= Event::Enter &&
        llvm::any_of(Next.Parts,
                     [&](const Part &Named) {
                       return haveSameBounds(Named, Faulty.Parts.front());
                     }) &&
        Places.insert(Next.Place).second)
      Found.Cure.push_back({EventId(Id), {.WholeAxes = Found.Axes}});
}

void Doctor::propose(Fault &Found) const {
  const Event &Faulty = Line.Events[Found.At];
  switch (Found.Is) {
  case Fault::Dropped:
    if (!Faulty.Copies) {
      Found.Cure = {{Found.At, {.Out = true}}};
      return;
    }
    for (const auto [I, Next] : llvm::enumerate(Faulty.Parts.front().Axes))
      Found.Axes |= unsigned(Next.Unit && Next.Length != Next.Size) << I;
    Found.Cure = {{Found.At, {.WholeAxes = Found.Axes}}};
    return;
  case Fault::Overwritten:
    if (Found.Write) {
      Found.Obstacle = "the host's value or the device's may be the one meant";
      return;
    }
    [[fallthrough]];
  case Fault::Unset:
    Found.Cure = {{Found.Entry, {.In = true}}};
    return;
  case Fault::NotFetched:
  case Fault::NotSent:
    Found.NeedsUpdate = true;
    return;
  case Fault::Outside:
  case Fault::PastAllocation:
  case Fault::Exchanged:
    return resize(Found);
  case Fault::Absent:
    Found.Obstacle = "only you know when it should enter and leave";
    return;
  case Fault::InPieces:
  case Fault::Extends:
    Found.Obstacle = "either section may be the wrong one";
    return;
  }
}

Amendments Doctor::with(const Fault &Found) const {
  Amendments All = Made;
  for (const auto &[Id, Change] : Found.Cure)
    All.Items[Line.Events[Id].Place] |= Change;
  if (Found.NeedsUpdate)
    All.Updates.insert(Line.Events[Found.Use].Site);
  return All;
}

bool Doctor::isChangedBy(EventId Id, const Fault &Found) const {
  const Event &Own = Line.Events[Id];
  if (Own.isAccess())
    return Found.NeedsUpdate && Own.Site == Line.Events[Found.Use].Site;
  return llvm::any_of(llvm::make_first_range(Found.Cure), [&](EventId Other) {
    return Line.Events[Other].Place == Own.Place;
  });
}

/// Whether the exit of \p Found also serves a block that shows no such fault.
bool Doctor::dropsOtherData(const Fault &Found) const {
  return llvm::any_of(llvm::enumerate(Line.Events), [&](const auto &Entry) {
    const auto &[Id, Next] = Entry;
    return Shape.isLive(Id) && Next.Is == Event::Exit &&
           Next.Place == Line.Events[Found.At].Place &&
           llvm::none_of(Latest.Faults, [&](const Fault &Other) {
             return keyOf(Other) == keyOf(Found) &&
                    llvm::any_of(Next.Parts, [&](const Part &Named) {
                      return Named.Block == Other.Block;
                    });
           });
  });
}

/// Completes the cure of \p Found, or sets its obstacle.
Outcome Doctor::tryCure(Fault &Found) const {
  Outcome After = replay(Shape, with(Found));
  const size_t Proposed = Found.Cure.size();
  for (const auto &[Id, Entry] : After.MustCopyIn)
    if (isChangedBy(Id, Found))
      Found.Cure.push_back({Entry, {.In = true}});
  if (Found.Cure.size() > Proposed)
    After = replay(Shape, with(Found));
  for (const auto &[Id, Why] : After.Hazards)
    if (isChangedBy(Id, Found) || !Latest.Hazards.contains(Id)) {
      Found.Obstacle = Why;
      Found.IsHazardous = true;
    }
  if (Found.Is == Fault::Dropped && dropsOtherData(Found))
    Found.Obstacle =
        "other calls reach this too, and may not want their data back";
  for (const Fault &Left : After.Faults)
    if (keyOf(Left) == keyOf(Found) ||
        (Left.isOfBounds() && isChangedBy(Left.At, Found)))
      Found.Obstacle = "the obvious change would not mend it";
  return After;
}

void Doctor::run(llvm::function_ref<bool(const Fault &)> Report) {
  std::set<Key> Seen;
  while (true) {
    // Until the first read that lacks an update is cured, the others wait.
    const auto Waiting = [&](const Fault &Found) {
      return Key(Line.Events[Found.Entry].Place, Found.Is, true);
    };
    const auto Next = llvm::find_if(Latest.Faults, [&](const Fault &Found) {
      return !Seen.contains(keyOf(Found)) && !Seen.contains(Waiting(Found));
    });
    if (Next == Latest.Faults.end())
      return;
    Fault Found = *Next;
    Seen.insert(keyOf(Found));
    Outcome After;
    if (Found.Obstacle.empty())
      propose(Found);
    if (Found.Obstacle.empty())
      After = tryCure(Found);
    if (Report(Found) && Found.Obstacle.empty()) {
      Made = with(Found);
      Latest = std::move(After);
    } else if (Found.At == Found.Use) {
      Seen.insert(Waiting(Found));
    }
  }
}

} // namespace

std::vector<Fault> listFaults(const Timeline &Line) {
  return replay(Outline(Line), Amendments()).Faults;
}

void findFaults(const Timeline &Line,
                llvm::function_ref<bool(const Fault &)> Report) {
  Doctor(Line).run(Report);
}

} // namespace rowmap::timeline
