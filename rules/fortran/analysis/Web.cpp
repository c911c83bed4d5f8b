//===- Web.cpp - The events of one mapping of a holder --------------------===//

#include "rules/fortran/analysis/Web.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

Web::Web(const History &Run, const Place &Slot, ArrayRef<const Event *> Seeds)
    : Run(Run), Entries(Seeds.begin(), Seeds.end()) {
  std::vector<const Event *> Candidates;
  for (const Event &E : Run.Events)
    if ((E.isEntry() || E.Is == Event::Exit || E.Is == Event::Update) &&
        E.Data.holds(Slot))
      Candidates.push_back(&E);
  for (size_t Known = 0; std::exchange(Known, Entries.size()) < Entries.size();)
    for (const Event *E : Candidates) {
      if (!Entries.contains(E) && !spans(*E))
        continue;
      if (E->isEntry())
        Entries.insert(E);
      for (const Event *Outer : Run.holdersAt(*E, Slot))
        Entries.insert(Outer);
    }
  copy_if(Candidates, std::back_inserter(Directives),
          [&](const Event *E) { return Entries.contains(E) || spans(*E); });
}

bool Web::spans(const Event &E) const {
  return any_of(make_first_range(E.Before.Entries),
                [&](EventId Id) { return Entries.contains(&Run.Events[Id]); });
}

std::vector<const Event *>
Web::find(Event::Role Is, function_ref<bool(const Event &)> Wanted) const {
  std::vector<const Event *> Found;
  for (const Event &E : Run.Events)
    if (E.Is == Is && Wanted(E) && spans(E))
      Found.push_back(&E);
  return Found;
}

bool Web::hostTouches(std::set<Place> Event::*List, const Place &Data) const {
  return any_of(Entries, [&](const Event *E) {
    return any_of(E->*List, [&](const Place &Touched) {
      return Touched.contains(Data) || Data.contains(Touched);
    });
  });
}

} // namespace rowmap::fortran
