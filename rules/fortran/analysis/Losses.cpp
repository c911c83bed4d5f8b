//===- Losses.cpp - Finds results that never reach the host ---------------===//

#include "rules/fortran/analysis/Losses.h"
#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// A call such as `acc_delete` has no clauses to lend.
static void anchorAt(const Node &Directive, Loss &L) {
  L.Anchor = &Directive;
  L.Model = Directive.directiveName() ? &Directive : nullptr;
}

/// Records \p Lost, with the place at which an update would save the results.
void Interpreter::report(const LostCopy &Lost, const Extent &Copy) {
  assert(Lost.Dropped && Lost.Fetched && "a loss without its directives");
  const Site &Map = Sites[Lost.Mapped], &Write = Sites[Lost.Written],
             &Drop = Sites[Lost.Dropped], &Fetch = Sites[Lost.Fetched];
  Loss L{Map, Write, Drop, Fetch, Lost.FetchIsEarly};
  // The calls that the drop and the fetch are both in.
  size_t Common = 0;
  while (Common < std::min(Drop.Calls.size(), Fetch.Calls.size()) &&
         Drop.Calls[Common].Start == Fetch.Calls[Common].Start)
    ++Common;

  if (Lost.FetchIsEarly) {
    // A callee's `from` asks for results only on behalf of callers that haven't
    // mapped the data themselves.
    if (Common < Fetch.Calls.size())
      return;
    anchorAt(*Fetch.Directive, L);
    if (covers(Copy, Fetch.Where))
      L.Names = {Fetch.Item};
    Losses.push_back(L);
    return;
  }

  // The update goes into the procedure that leads to both directives: others
  // may call the one with the drop, and want no copy.
  bool IsInCallee = Common < Drop.Calls.size();
  Time Before = IsInCallee ? Drop.Calls[Common].Start : Drop.LeftAt;
  L.Anchor = IsInCallee ? Drop.Calls[Common].Caller : Drop.End;
  if (!L.Anchor)
    anchorAt(*Drop.Directive, L);

  const Extent *Wanted = covers(Copy, Fetch.Where)   ? &Fetch.Where
                         : covers(Fetch.Where, Copy) ? &Copy
                                                     : nullptr;
  for (const Site *S : {&Fetch, &Drop, &Map})
    if (Wanted && S->Where == *Wanted &&
        (S->Directive == L.Anchor || all_of(S->Inputs, [&](const Block *Input) {
           return Input->ChangedAt < std::min(S->When, Before);
         })))
      L.Names.push_back(S->Item);

  L.IsConditional =
      mismatch(Fetch.Guards, Drop.Guards).first != Fetch.Guards.end() ||
      Fetch.BypassedAt > Before;
  if (Write.Directive == Drop.Directive)
    L.Obstacle = "the kernel itself holds the last reference";
  else if (Write.When > Before)
    L.Obstacle = "one call both runs the kernel and drops its results";
  else if (L.IsConditional)
    L.Obstacle = "the copy back depends on a condition that the drop does not";
  else if (!L.Model && !Drop.Directive->findAll(ControlClauses).empty())
    L.Obstacle = "the clauses of the drop can't be repeated before it";
  else if (SummarizedAt > Before ||
           any_of(Copy.Of->Root->Blocks, [&](Block *Part) {
             return Part->UsedAt > Before && mayOverlap({Part}, Fetch.Where);
           }))
    L.Obstacle = "the host uses the data between the drop and the copy back";
  Losses.push_back(L);
}

} // namespace rowmap::fortran
