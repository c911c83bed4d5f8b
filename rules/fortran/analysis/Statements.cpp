//===- Statements.cpp - Transfer functions of control flow ----------------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

/// Far more than widening needs to reach a fixed point.
constexpr unsigned MaxIterations = 8;

/// Calls \p Visit with each label to which \p N may jump.
static void forEachJump(const Node &N, function_ref<void(int64_t)> Visit) {
  bool Jumps =
      N.is(Kind::GotoStmt, Kind::ComputedGotoStmt, Kind::AssignedGotoStmt,
           Kind::ArithmeticIfStmt, Kind::AltReturnSpec, Kind::ErrLabel,
           Kind::EndLabel, Kind::EorLabel);
  for (const Node &Child : N.Children)
    if (Jumps && Child.is(Kind::Label))
      Visit(*Child.Value);
    else if (!Child.is(Kind::Variable))
      forEachJump(Child, Visit);
}

/// The label of the statement that \p N is, or starts with.
static std::optional<int64_t> labelOf(const Node &N) {
  if (N.is(Kind::Statement))
    return N.Value;
  if (N.Children.empty() || N.is(Kind::OpenMPConstruct, Kind::OpenACCConstruct))
    return std::nullopt;
  return labelOf(N.first());
}

/// How many of \p Statements form a loop by jumping back to the first.
static size_t lengthOfLoop(ArrayRef<Node> Statements) {
  if (!labelOf(Statements.front()))
    return 0;
  size_t Length = 0;
  for (size_t Head = 0; Head == 0 || Head < Length; ++Head)
    if (std::optional<int64_t> Label = labelOf(Statements[Head]))
      for (size_t I = std::max(Head, Length); I < Statements.size(); ++I)
        forEachJump(Statements[I], [&](int64_t To) {
          if (To == *Label)
            Length = I + 1;
        });
  return Length;
}

static StringRef nameOf(const Node &Construct) {
  const Node *Name = Construct.last().find(Kind::Name);
  return Name ? Name->Text : "";
}

void Interpreter::giveUp(const Node &At) {
  if (!Now.Copies.empty())
    GaveUpAt.push_back(At.find(Kind::Statement));
  Now.forgetEverything();
}

void Interpreter::jump(Destination To) {
  if (Now.IsReachable)
    JumpTimes[{Calls.size(), To}] = Mem.tick();
  if (auto [Entry, IsNew] = Jumps.try_emplace(To, Now); !IsNew)
    Entry->second.join(Now);
}

void Interpreter::arrive(Destination At) {
  JumpTimes.erase({Calls.size(), At});
  if (auto Entry = Jumps.extract(At))
    Now.join(Entry.mapped());
}

Value Interpreter::decide(const Node *Condition) {
  if (!Condition)
    return Value::constant(true);
  evaluate(*Condition);
  SaveAndRestore Constants(WantsConstants, true);
  Value Test = valueOf(*Condition);
  FirstTests.try_emplace(Test.Base, Condition, Test.Offset == 0);
  if (Condition == Assumed.first && Test.Base &&
      !PathCondition.contains(Test.Base)) {
    PathCondition[Test.Base] = Assumed.second == (Test.Offset == 0);
    // If the condition varies, later iterations may have either outcome.
    Assumed.first = nullptr;
  }
  return Test;
}

void Interpreter::split(Value Test, Action Then, Action Else) {
  if (auto Fact = PathCondition.find(Test.Base); Fact != PathCondition.end())
    Test = Value::constant(Fact->second == (Test.Offset == 0));
  if (Test.isConstant()) {
    ++Transitions;
    return Test.Offset ? Then() : Else();
  }
  auto Take = [&](bool Result, Action Way) {
    bool Holds = PathCondition[Test.Base] = Result == (Test.Offset == 0);
    auto [Condition, Sense] = FirstTests.at(Test.Base);
    Guards.emplace_back(Condition, Holds == Sense);
    Way();
    PathCondition.erase(Test.Base);
    Guards.pop_back();
  };
  State Other = Now;
  Take(true, Then);
  std::swap(Now, Other);
  Take(false, Else);
  Now.join(Other);
}

void Interpreter::loop(const Node &N, Action Body) {
  // A timeline doesn't follow a loop of jumps.
  if (Mem.Line)
    Now.Last = Mem.Line->add({timeline::Event::Lose}, Now.Last);
  SaveAndRestore<timeline::Timeline *> Unrecorded(Mem.Line, nullptr);
  Guards.emplace_back(&N, true);
  SaveAndRestore Outermost(LoopStart, LoopStart ? LoopStart : Mem.tick());
  size_t Reported = Losses.size();
  // Copies that later iterations add are only further elements, which those of
  // the first stand for. So only the latter need to reach a fixed point.
  std::vector<Mapping> Watched;
  for (unsigned Iteration = 0;; ++Iteration) {
    if (Iteration == MaxIterations)
      giveUp(N);
    Losses.resize(Reported);
    State Head = Now;
    unsigned TransitionsBefore = Transitions;
    Body();
    State End = std::exchange(Now, Head);
    Now.widen(End);
    if (Iteration == 0)
      append_range(Watched, make_first_range(Now.Copies));
    bool IsFixedPoint = Now.Targets == Head.Targets &&
                        Now.Constants == Head.Constants &&
                        (Iteration > 0 || Transitions == TransitionsBefore) &&
                        all_of(Watched, [&](const Mapping &Key) {
                          return Now.lifetime(Key) == Head.lifetime(Key);
                        });
    if (IsFixedPoint || Iteration == MaxIterations)
      break;
  }
  Guards.pop_back();
}

void Interpreter::executeBlock(ArrayRef<Node> Statements) {
  while (!Statements.empty()) {
    size_t Length = lengthOfLoop(Statements);
    ArrayRef<Node> Span = Statements.take_front(std::max<size_t>(Length, 1));
    Statements = Statements.drop_front(Span.size());
    if (!Length) {
      execute(Span.front());
      continue;
    }
    const Node &First = Span.front();
    arrive({.Label = *labelOf(First)});
    loop(First, [&] {
      for (const Node &Inner : Span) {
        // A loop of jumps inside another is not followed.
        if (&Inner != &First && lengthOfLoop({&Inner, Span.end()})) {
          Now.IsReachable = true;
          giveUp(Inner);
        }
        execute(Inner);
      }
      jump({&First});
      Now.IsReachable = false;
      arrive({.Label = *labelOf(First)});
    });
    Now.IsReachable = false;
    arrive({&First});
  }
}

void Interpreter::executeAction(const Node &N) {
  ++Steps;
  auto Leave = [&](Destination To) {
    jump(To);
    Now.IsReachable = false;
  };
  if (N.is(Kind::IfStmt))
    return split(decide(&N.first()),
                 [&] { executeAction(N.find(Kind::ActionStmt)->first()); });
  if (N.is(Kind::ExitStmt, Kind::CycleStmt)) {
    const Node *Name = N.child(Kind::Name);
    auto Left = find_if(reverse(Constructs), [&](const Node *Construct) {
      return Name ? nameOf(*Construct) == Name->Text
                  : Construct->is(Kind::DoConstruct);
    });
    if (Left != Constructs.rend())
      Leave({*Left, N.is(Kind::CycleStmt)});
    return;
  }

  if (N.is(Kind::PointerAssignmentStmt))
    return assignPointer(N);
  if (N.is(Kind::AssignmentStmt))
    return assign(N);
  // An assignment inside another statement is under a mask.
  SaveAndRestore Masked(MayReadLess, N.find(Kind::AssignmentStmt) != nullptr);
  evaluate(N);
  for (const Node &Child : N.Children)
    if (Child.is(Kind::Allocation))
      allocate(Child);
    else if (Child.is(Kind::AllocateObject, Kind::PointerObject))
      release(Child, /*Frees=*/N.is(Kind::DeallocateStmt));

  forEachJump(N, [&](int64_t Label) { jump({.Label = Label}); });
  if (N.is(Kind::ReturnStmt))
    Leave({Calls.back().Running.Tree});
  if (Mem.Line && N.is(Kind::StopStmt))
    Mem.Line->Ends.push_back(Now.Last);
  if (N.is(Kind::GotoStmt, Kind::AssignedGotoStmt, Kind::ArithmeticIfStmt,
           Kind::StopStmt, Kind::FailImageStmt))
    Now.IsReachable = false;
}

/// \p Parts are a statement and a block, and then any further branches.
void Interpreter::executeIf(ArrayRef<Node> Parts) {
  if (Parts.empty())
    return;
  bool IsFirst = Parts.front().is(Kind::Statement);
  const Node *Head = IsFirst ? Parts.data() : Parts.front().Children.data();
  Statement = Head;
  split(
      decide(Head->find(Kind::Expr)), [&] { execute(Head[1]); },
      [&] { executeIf(Parts.drop_front(IsFirst ? 2 : 1)); });
}

void Interpreter::executeDo(const Node &N) {
  const Node *Control = N.first().find(Kind::LoopControl);
  auto Advance = [&] {
    if (!Control)
      return;
    Statement = &N.first();
    evaluate(*Control);
    if (const Node *Counter = Control->first().child(Kind::Name))
      write(*Counter);
  };
  auto Body = [&] {
    execute(*N.child(Kind::Block));
    execute(N.last());
    arrive({&N, /*IsCycle=*/true});
  };
  if (Mem.Line)
    return addLoop(N, Control, Body);
  SaveAndRestore Counting(LoopStart, LoopStart ? LoopStart : Mem.tick());
  Advance();
  loop(N, [&] {
    Body();
    Advance();
  });
  Now.IsReachable &= Control != nullptr;
}

/// A `select case`, a `select type`, a `select rank` or an `associate`.
void Interpreter::executeSelect(const Node &N) {
  const Node &Head = N.first().first();
  size_t Outer = Associations.size();
  std::vector<std::pair<StringRef, Reference>> Named;
  auto Associate = [&](const Node *Name, const Node &Selector) {
    const Node *Variable = Selector.first().child(Kind::Designator);
    Reference Meant;
    if (Variable)
      Meant = locate(*Variable);
    else
      evaluate(Selector);
    if (Name || Variable)
      Named.emplace_back((Name ? Name : Variable->find(Kind::Name))->Text,
                         Meant);
  };
  for (const Node *Association : Head.findAll(Kind::Association))
    Associate(Association->child(Kind::Name),
              *Association->child(Kind::Selector));
  if (const Node *Selector = Head.child(Kind::Selector)) {
    // Before the selector come the construct's name and the associate name.
    size_t Place = Selector - Head.Children.data();
    bool HasOwnName = Place > (nameOf(N).empty() ? 0 : 1);
    Associate(HasOwnName ? &Head.Children[Place - 1] : nullptr, *Selector);
  } else if (const Node *Choice = Head.child(Kind::Expr)) {
    evaluate(*Choice);
  }
  append_range(Associations, Named);

  if (const Node *Only = N.child(Kind::Block)) {
    execute(*Only);
  } else {
    State Before = Now;
    ArrayRef<Node> Cases = ArrayRef(N.Children).drop_front().drop_back();
    Now.IsReachable &= none_of(Cases, [](const Node &Case) {
      return Case.first().find(Kind::Default);
    });
    for (const Node &Case : Cases) {
      State Others = std::exchange(Now, Before);
      Guards.emplace_back(&Case, true);
      execute(*Case.child(Kind::Block));
      Guards.pop_back();
      Now.join(Others);
    }
  }
  Associations.resize(Outer);
}

void Interpreter::executeConstruct(const Node &N) {
  Statement = &N.first();
  if (Statement->Value)
    arrive({.Label = *Statement->Value});
  if (!Now.IsReachable)
    return;
  Constructs.push_back(&N);
  if (N.is(Kind::IfConstruct))
    executeIf(ArrayRef(N.Children).drop_back());
  else if (N.is(Kind::DoConstruct))
    executeDo(N);
  else if (N.is(Kind::SelectRankConstruct, Kind::SelectTypeConstruct,
                Kind::CaseConstruct, Kind::AssociateConstruct))
    executeSelect(N);
  else if (const Node *Body = N.child(Kind::Block))
    execute(*Body);
  else {
    SaveAndRestore Masked(MayReadLess, true);
    evaluate(N);
  }
  assert(Constructs.back() == &N);
  Constructs.pop_back();
  execute(N.last());
  arrive({&N});
}

void Interpreter::execute(const Node &N) {
  if (N.is(Kind::Block))
    return executeBlock(N.Children);
  if (N.is(Kind::Statement)) {
    if (N.Value)
      arrive({.Label = *N.Value});
    Statement = &N;
    if (!Now.IsReachable)
      return;
    if (const Node *Simple = N.child(Kind::ActionStmt))
      executeAction(Simple->first());
    else if (const Node *Atomic = N.child(Kind::AssignmentStmt))
      executeAction(*Atomic);
    return;
  }
  if (N.Children.empty())
    return;
  const Node &First = N.first();
  if (First.is(Kind::Statement) && N.Children.size() > 1)
    return executeConstruct(N);
  if (!First.directiveName()) {
    for (const Node &Child : N.Children)
      execute(Child);
  } else if (Now.IsReachable) {
    executeDirective(N, First);
  }
}

} // namespace rowmap::fortran
