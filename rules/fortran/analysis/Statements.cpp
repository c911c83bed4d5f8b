//===- Statements.cpp - Follows the flow of control -----------------------===//

#include "rules/fortran/analysis/Walker.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace rowmap::fortran {

/// Far more rounds than the lives of copies need to settle.
constexpr unsigned MostRounds = 8;

/// Calls \p Visit with each label to which \p N may jump.
static void forJumps(const Node &N, function_ref<void(int64_t)> Visit) {
  bool Jumps = N.Kind.ends_with("GotoStmt") ||
               is_contained({"ArithmeticIfStmt", "AltReturnSpec", "ErrLabel",
                             "EndLabel", "EorLabel"},
                            N.Kind);
  for (const Node &Child : N.Children)
    if (Jumps && Child.Kind == "Label")
      Visit(*Child.Value);
    else if (Child.Kind != "Variable")
      forJumps(Child, Visit);
}

/// The label of the statement that \p N is, or starts with.
static std::optional<int64_t> labelOf(const Node &N) {
  if (N.Kind == "Statement")
    return N.Value;
  if (N.Children.empty() || N.Kind == "OpenMPConstruct")
    return std::nullopt;
  return labelOf(N.Children.front());
}

/// How many of \p Statements form a loop by jumping back to the first.
static size_t lengthOfLoop(ArrayRef<Node> Statements) {
  if (!labelOf(Statements.front()))
    return 0;
  size_t Length = 0;
  for (size_t Head = 0; Head == 0 || Head < Length; ++Head)
    if (std::optional<int64_t> Label = labelOf(Statements[Head]))
      for (size_t I = std::max(Head, Length); I < Statements.size(); ++I)
        forJumps(Statements[I], [&](int64_t To) {
          if (To == *Label)
            Length = I + 1;
        });
  return Length;
}

static StringRef nameOf(const Node &Construct) {
  const Node *Name = Construct.Children.back().find("Name");
  return Name ? Name->Text : "";
}

void Walker::giveUp(const Node &At) {
  if (!Now.Copies.empty())
    Omitted.push_back(At.find("Statement"));
  Now.forgetEverything();
}

void Walker::jump(Destination To) {
  if (Now.IsReachable)
    JumpTimes[{Calls.size(), To}] = Mem.tick();
  if (auto [Entry, IsNew] = Jumps.try_emplace(To, Now); !IsNew)
    Entry->second.join(Now);
}

void Walker::arrive(Destination At) {
  JumpTimes.erase({Calls.size(), At});
  if (auto Entry = Jumps.extract(At))
    Now.join(Entry.mapped());
}

Value Walker::decide(const Node *Condition) {
  if (!Condition)
    return Value::constant(true);
  evaluate(*Condition);
  Value Test = currentValueOf(*Condition);
  FirstTests.try_emplace(Test.Base, Condition, Test.Offset == 0);
  if (Condition == Assumed.first && Test.Base && !Facts.contains(Test.Base)) {
    Facts[Test.Base] = Assumed.second == (Test.Offset == 0);
    // In a loop's later rounds, a condition that varies is open again.
    Assumed.first = nullptr;
  }
  return Test;
}

void Walker::split(Value Test, Action Then, Action Else) {
  if (auto Fact = Facts.find(Test.Base); Fact != Facts.end())
    Test = Value::constant(Fact->second == (Test.Offset == 0));
  if (Test.isConstant()) {
    ++Events;
    return Test.Offset ? Then() : Else();
  }
  auto Take = [&](bool Result, Action Way) {
    bool Holds = Facts[Test.Base] = Result == (Test.Offset == 0);
    auto [Condition, Sense] = FirstTests.at(Test.Base);
    Guards.emplace_back(Condition, Holds == Sense);
    Way();
    Facts.erase(Test.Base);
    Guards.pop_back();
  };
  State Other = Now;
  Take(true, Then);
  std::swap(Now, Other);
  Take(false, Else);
  Now.join(Other);
}

void Walker::branch(const Node *Condition, Action Then, Action Else) {
  split(decide(Condition), Then, Else);
}

void Walker::loop(const Node &N, Action Body) {
  Guards.emplace_back(&N, true);
  SaveAndRestore Outermost(LoopStart, LoopStart ? LoopStart : Mem.tick());
  size_t Reported = Losses.size();
  // Later rounds bring only further elements that the first one stands for.
  std::vector<Mapping> Watched;
  for (unsigned Round = 0;; ++Round) {
    if (Round == MostRounds)
      giveUp(N);
    Losses.resize(Reported);
    State Head = Now;
    unsigned EventsBefore = Events;
    Body();
    State End = std::exchange(Now, Head);
    Now.join(End, &MapLifetime::widen);
    if (Round == 0)
      append_range(Watched, make_first_range(Now.Copies));
    bool IsSettled = Now.Targets == Head.Targets &&
                     Now.Constants == Head.Constants &&
                     (Round > 0 || Events == EventsBefore) &&
                     all_of(Watched, [&](const Mapping &Key) {
                       return Now.life(Key) == Head.life(Key);
                     });
    if (IsSettled || Round == MostRounds)
      break;
  }
  Guards.pop_back();
}

void Walker::executeBlock(ArrayRef<Node> Statements) {
  while (!Statements.empty()) {
    size_t Length = lengthOfLoop(Statements);
    ArrayRef<Node> Span = Statements.take_front(std::max<size_t>(Length, 1));
    Statements = Statements.drop_front(Span.size());
    if (!Length) {
      execute(Span.front());
      continue;
    }
    const Node &First = Span.front();
    arrive({nullptr, *labelOf(First)});
    loop(First, [&] {
      for (const Node &Inner : Span) {
        // The inner loops of such a tangle are not followed.
        if (&Inner != &First && lengthOfLoop({&Inner, Span.end()})) {
          Now.IsReachable = true;
          giveUp(Inner);
        }
        execute(Inner);
      }
      jump({&First, 0});
      Now.IsReachable = false;
      arrive({nullptr, *labelOf(First)});
    });
    Now.IsReachable = false;
    arrive({&First, 0});
  }
}

void Walker::executeAction(const Node &N) {
  ++Steps;
  auto Leave = [&](Destination To) {
    jump(To);
    Now.IsReachable = false;
  };
  if (N.Kind == "IfStmt") {
    branch(
        &N.Children.front(),
        [&] { executeAction(N.find("ActionStmt")->Children.front()); }, [] {});
    return;
  }
  if (N.Kind == "ExitStmt" || N.Kind == "CycleStmt") {
    const Node *Name = N.child("Name");
    auto Left = find_if(reverse(Constructs), [&](const Node *Construct) {
      return Name ? nameOf(*Construct) == Name->Text
                  : Construct->Kind == "DoConstruct";
    });
    if (Left != Constructs.rend())
      Leave({*Left, N.Kind == "CycleStmt"});
    return;
  }

  if (N.Kind == "PointerAssignmentStmt")
    return assignPointer(N);
  if (N.Kind == "AssignmentStmt")
    return assign(N);
  evaluate(N);
  for (const Node &Child : N.Children)
    if (Child.Kind == "Allocation")
      allocate(Child);
    else if (Child.Kind == "AllocateObject" || Child.Kind == "PointerObject")
      release(Child, /*Frees=*/N.Kind == "DeallocateStmt");

  forJumps(N, [&](int64_t Label) { jump({nullptr, Label}); });
  if (N.Kind == "ReturnStmt")
    Leave({Calls.back().Running.Tree, 0});
  if (is_contained({"GotoStmt", "AssignedGotoStmt", "ArithmeticIfStmt",
                    "StopStmt", "FailImageStmt"},
                   N.Kind))
    Now.IsReachable = false;
}

/// \p Parts are a statement and a block, and then any further branches.
void Walker::executeIf(ArrayRef<Node> Parts) {
  if (Parts.empty())
    return;
  bool IsFirst = Parts.front().Kind == "Statement";
  const Node *Head = IsFirst ? Parts.data() : Parts.front().Children.data();
  Statement = Head;
  branch(
      Head->find("Expr"), [&] { execute(Head[1]); },
      [&] { executeIf(Parts.drop_front(IsFirst ? 2 : 1)); });
}

void Walker::executeDo(const Node &N) {
  const Node *Control = N.Children.front().find("LoopControl");
  auto Advance = [&] {
    if (!Control)
      return;
    Statement = &N.Children.front();
    evaluate(*Control);
    if (const Node *Counter = Control->Children.front().child("Name"))
      write(*Counter);
  };
  SaveAndRestore Counting(LoopStart, LoopStart ? LoopStart : Mem.tick());
  Advance();
  loop(N, [&] {
    execute(*N.child("Block"));
    execute(N.Children.back());
    arrive({&N, 1});
    Advance();
  });
  Now.IsReachable &= Control != nullptr;
}

/// A `select case`, a `select type`, a `select rank` or an `associate`.
void Walker::executeSelect(const Node &N) {
  const Node &Head = N.Children.front().Children.front();
  size_t Outer = Associations.size();
  std::vector<std::pair<StringRef, Reference>> Named;
  auto Associate = [&](const Node *Name, const Node &Selector) {
    const Node *Variable = Selector.Children.front().child("Designator");
    Reference Meant;
    if (Variable)
      Meant = locate(*Variable);
    else
      evaluate(Selector);
    if (Name || Variable)
      Named.emplace_back((Name ? Name : Variable->find("Name"))->Text, Meant);
  };
  for (const Node *Association : Head.children("Association"))
    Associate(Association->child("Name"), *Association->child("Selector"));
  if (const Node *Selector = Head.child("Selector")) {
    std::vector<const Node *> Names = Head.children("Name");
    bool HasOwnName = Names.size() > (nameOf(N).empty() ? 0 : 1);
    Associate(HasOwnName ? Names.back() : nullptr, *Selector);
  } else if (const Node *Choice = Head.child("Expr")) {
    evaluate(*Choice);
  }
  append_range(Associations, Named);

  if (const Node *Only = N.child("Block")) {
    execute(*Only);
  } else {
    State Before = Now;
    ArrayRef<Node> Cases = ArrayRef(N.Children).drop_front().drop_back();
    Now.IsReachable &= none_of(Cases, [](const Node &Case) {
      return Case.Children.front().find("Default");
    });
    for (const Node &Case : Cases) {
      State Others = std::exchange(Now, Before);
      Guards.emplace_back(&Case, true);
      execute(*Case.child("Block"));
      Guards.pop_back();
      Now.join(Others);
    }
  }
  Associations.resize(Outer);
}

void Walker::executeConstruct(const Node &N) {
  Statement = &N.Children.front();
  if (Statement->Value)
    arrive({nullptr, *Statement->Value});
  if (!Now.IsReachable)
    return;
  Constructs.push_back(&N);
  if (N.Kind == "IfConstruct")
    executeIf(ArrayRef(N.Children).drop_back());
  else if (N.Kind == "DoConstruct")
    executeDo(N);
  else if (N.Kind.starts_with("Select") || N.Kind == "CaseConstruct" ||
           N.Kind == "AssociateConstruct")
    executeSelect(N);
  else if (const Node *Body = N.child("Block"))
    execute(*Body);
  else
    evaluate(N);
  Constructs.pop_back();
  execute(N.Children.back());
  arrive({&N, 0});
}

void Walker::execute(const Node &N) {
  if (N.Kind == "Block")
    return executeBlock(N.Children);
  if (N.Kind == "Statement") {
    if (N.Value)
      arrive({nullptr, *N.Value});
    Statement = &N;
    if (const Node *Simple = N.child("ActionStmt"); Simple && Now.IsReachable)
      executeAction(Simple->Children.front());
    return;
  }
  if (N.Children.empty())
    return;
  const Node &First = N.Children.front();
  if (First.Kind == "Statement" && N.Children.size() > 1)
    return executeConstruct(N);
  if (!First.child("OmpDirectiveName")) {
    for (const Node &Child : N.Children)
      execute(Child);
  } else if (Now.IsReachable) {
    executeDirective(N, First);
  }
}

} // namespace rowmap::fortran
