//===- Runs.cpp - Runs the interpreter over a file ------------------------===//

#include "rules/fortran/analysis/Runs.h"
#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// How many conditions of a procedure get a run of their own.
constexpr size_t MaxAssumptions = 16;
/// Calls in loops multiply the statements to interpret. Once a file has taken
/// StepsOfFile of them, only its main program still gets long runs.
constexpr unsigned StepsOfFile = 100000, StepsOfLongRun = 20000,
                   StepsOfShortRun = 300;

Runs interpret(const Node &Program, const std::vector<const Node *> &Units) {
  Runs Result;
  // With one memory, there are no copies to lose.
  if (Program.find(Kind::OmpClauseUnifiedSharedMemory) ||
      Program.find(Kind::OmpClauseSelfMaps))
    return Result;
  const Summary Known(Program);
  Work Spent;
  std::vector<Summary::Procedure> Starts;
  for (const Node *Unit : Units)
    forEachProcedure(*Unit, [&](Summary::Procedure Start) {
      if (!Known.effectsOf(Start).Offloads)
        return;
      Starts.push_back(Start);
      auto Share = [&](unsigned Used) {
        bool IsLong = Used < StepsOfFile || Start.Tree->is(Kind::MainProgram);
        return IsLong ? StepsOfLongRun : StepsOfShortRun;
      };
      auto Analyze = [&](Outcome Assumed) {
        Interpreter Run(Known, Assumed,
                        {Share(Spent.Offload), Share(Spent.Host)});
        Run.run(Start);
        Spent.Offload += Run.spent().Offload;
        Spent.Host += Run.spent().Host;
        append_range(Result.Losses, Run.Losses);
        Result.GaveUpAt.insert(Run.GaveUpAt.begin(), Run.GaveUpAt.end());
        if (!Assumed.first)
          Result.Histories.push_back(Run.takeHistory());
        return Run.RanKernel ? Run.Controlling : std::vector<Outcome>();
      };
      // Directives often share a condition, which a join would forget. So each
      // outcome that controls an exit or an update is assumed in a further run.
      std::vector<Outcome> Controlling = Analyze({});
      for (Outcome Assumed : ArrayRef(Controlling).take_front(MaxAssumptions))
        Analyze(Assumed);
      if (Controlling.size() > MaxAssumptions)
        Result.GaveUpAt.insert(Controlling[MaxAssumptions].first);
    });

  // A caller's run knows all that the callee's own does, and its arguments too.
  std::set<const Node *> Called;
  for (const History &Run : Result.Histories)
    Called.insert(Run.Entered.begin(), Run.Entered.end());
  erase_if(Result.Histories,
           [&](const History &Run) { return Called.contains(Run.Start); });
  for (const Summary::Procedure &Start : Starts)
    if (!Called.contains(Start.Tree))
      Result.Chronicles.push_back(
          Interpreter(Known, {}, {StepsOfLongRun, StepsOfLongRun})
              .chronicle(Start));
  return Result;
}

} // namespace rowmap::fortran
