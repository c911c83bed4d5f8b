//===- RuntimeTests.cpp - Code that reads old values on purpose -----------===//

#include "rules/fortran/RuntimeTests.h"
#include "rules/core/timeline/Faults.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace rowmap::fortran {

static bool isWithin(const Node &Inner, const Node &Outer) {
  const StringRef Part = Inner.fullText(), Whole = Outer.fullText();
  return Whole.begin() <= Part.begin() && Part.end() <= Whole.end();
}

static void walk(const Node &N, function_ref<void(const Node &)> Visit) {
  Visit(N);
  for (const Node &Child : N.Children)
    walk(Child, Visit);
}

/// The condition of \p N if that is an `if`, and else null.
static const Node *conditionOf(const Node &N) {
  return N.is(Kind::IfStmt, Kind::IfConstruct) ? N.first().find(Kind::Expr)
                                               : nullptr;
}

static bool mentions(const Node &Code, const StringSet<> &Names) {
  return any_of(Code.findAll(Kind::Name),
                [&](const Node *Name) { return Names.contains(Name->Text); });
}

/// The routines that say if there is a device, and all that holds their answer.
static StringSet<> deviceQueries(const Node &Program) {
  StringSet<> Names{"omp_get_num_devices", "omp_is_initial_device",
                    "acc_get_device_type", "acc_get_num_devices",
                    "acc_on_device"};
  std::vector<const Node *> Statements =
      Program.findAll({Kind::IfStmt, Kind::AssignmentStmt});
  for (size_t Known = 0; std::exchange(Known, Names.size()) != Names.size();)
    for (const Node *Next : Statements)
      if (const Node *Set = Next->find(Kind::AssignmentStmt);
          Set && mentions(*Next, Names))
        if (const Symbol *Flag = lastEntity(Set->first());
            Flag && Flag->Shape.empty())
          Names.insert(Flag->Name);
  return Names;
}

/// Whether \p Body reads arrays on the host only if there is a device, or none.
static bool dependsOnDevice(const Node &Body, const StringSet<> &Queries) {
  bool Depends = false;
  walk(Body, [&](const Node &If) {
    const Node *Condition = conditionOf(If);
    Depends |= Condition && mentions(*Condition, Queries) &&
               !If.find(Kind::OpenMPConstruct) &&
               !If.find(Kind::OpenACCConstruct) &&
               any_of(If.findAll(Kind::Name), [](const Node *Name) {
                 return Name->Entity && !Name->Entity->Shape.empty();
               });
  });
  return Depends;
}

/// Whether \p Read, in \p Body, is tested for what the host gave it last.
static bool expectsOldValue(const Node &Read, const Node &Kernel,
                            const Node &Body) {
  const Node &Limit = isWithin(Kernel, Body) ? Kernel : Read;
  StringRef Old;
  for (const Node *Set : Body.findAll(Kind::AssignmentStmt))
    if (Set->fullText().end() <= Limit.fullText().begin() &&
        lastEntity(Set->first()) == lastEntity(Read))
      Old = Set->last().fullText();
  bool Expects = false;
  const auto IsRead = [&](const Node &Side) { return isWithin(Side, Read); };
  walk(Body, [&](const Node &Test) {
    if (const Node *Condition = conditionOf(Test))
      Expects |= IsRead(*Condition) && Old == ".true.";
    else if (Test.is(Kind::ExprEQ, Kind::ExprNE, Kind::ExprEQV, Kind::ExprNEQV))
      Expects |= IsRead(Test.first()) && Test.last().fullText() == Old;
  });
  return Expects;
}

RuntimeTests::RuntimeTests(const Node &Program,
                           const std::deque<Chronicle> &Runs) {
  const std::vector<const Node *> All = Program.findAll(Kind::ExecutionPart);
  const auto BodyOf = [&](const Node &N) {
    const auto Found =
        find_if(All, [&](const Node *Next) { return isWithin(N, *Next); });
    return Found == All.end() ? &Program : *Found;
  };
  std::optional<StringSet<>> Queries;
  for (const Chronicle &Run : Runs)
    for (const timeline::Fault &Found : listFaults(Run.Line)) {
      if (Found.isOfBounds() || !Found.Use || !Found.Entry)
        continue;
      if (!Queries)
        Queries = deviceQueries(Program);
      const Node *Body = BodyOf(*Run.siteOf(Found.Entry).Item);
      const Node &Read = *Run.siteOf(Found.Use).Item;
      if (dependsOnDevice(*Body, *Queries) ||
          (!Run.Line.Events[Found.Use].Kernel && Found.Write &&
           expectsOldValue(Read, *Run.siteOf(Found.Write).Directive,
                           *BodyOf(Read))))
        Bodies.push_back(Body);
    }
}

bool RuntimeTests::contains(const Node &N) const {
  return any_of(Bodies, [&](const Node *Body) { return isWithin(N, *Body); });
}

} // namespace rowmap::fortran
