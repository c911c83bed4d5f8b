//===- Losses.cpp - Finds results that never reach the host ---------------===//

#include "rules/fortran/analysis/Losses.h"
#include "rules/fortran/analysis/Walker.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

/// How many conditions of a procedure get a run of their own.
constexpr size_t MostAssumptions = 16;
/// Calls in loops multiply the statements to walk. Once a file has had its
/// share, only its main program still gets long runs.
constexpr unsigned StepsOfFile = 100000, StepsOfLongRun = 20000,
                   StepsOfShortRun = 300;

Verdict findLosses(const Node &Program,
                   const std::vector<const Node *> &Units) {
  Verdict Result;
  // With one memory, there are no copies to lose.
  if (Program.find("OmpClause::UnifiedSharedMemory") ||
      Program.find("OmpClause::SelfMaps"))
    return Result;
  const Outline Known(Program);
  Work Spent;
  for (const Node *Unit : Units)
    forProcedures(*Unit, [&](Outline::Procedure Start) {
      if (!Known.effectsOf(Start).Offloads)
        return;
      auto Share = [&](unsigned Used) {
        bool IsLong = Used < StepsOfFile || Start.Tree->Kind == "MainProgram";
        return IsLong ? StepsOfLongRun : StepsOfShortRun;
      };
      auto Run = [&](Outcome Assumed) {
        Walker Walk(Known, Assumed, {Share(Spent.Offload), Share(Spent.Host)});
        Walk.run(Start);
        Spent.Offload += Walk.spent().Offload;
        Spent.Host += Walk.spent().Host;
        append_range(Result.Losses, Walk.Losses);
        Result.Omitted.insert(Walk.Omitted.begin(), Walk.Omitted.end());
        return Walk.RanKernel ? Walk.Decisive : std::vector<Outcome>();
      };
      // Directives often share a condition, which a join would forget.
      std::vector<Outcome> Decisive = Run({});
      for (Outcome Assumed : ArrayRef(Decisive).take_front(MostAssumptions))
        Run(Assumed);
      if (Decisive.size() > MostAssumptions)
        Result.Omitted.insert(Decisive[MostAssumptions].first);
    });
  return Result;
}

} // namespace rowmap::fortran
