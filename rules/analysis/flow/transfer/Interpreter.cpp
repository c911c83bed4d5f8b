//===- Interpreter.cpp - The fixed point of a function --------------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "rules/model/UseIndex.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace clang;

namespace rowmap::flow {

/// An inner loop forgets its earlier states each time that the outer one
/// reaches it, which is more precise. After this many times it joins with them
/// instead, or a nest would take exponential time.
constexpr unsigned MaxFreshStarts = 8;
constexpr unsigned MaxRounds = 64;
/// What a function may cost even when the budget is spent.
constexpr size_t WorkPerVertex = 256;

void Trace::append(Trace Other) {
  llvm::move(Other.Points, std::back_inserter(Points));
  llvm::move(Other.Loops, std::back_inserter(Loops));
  llvm::move(Other.Ends, std::back_inserter(Ends));
  llvm::move(Other.Accesses, std::back_inserter(Accesses));
  llvm::move(Other.Touches, std::back_inserter(Touches));
  llvm::move(Other.Lost, std::back_inserter(Lost));
  llvm::append_range(LastEvents, Other.LastEvents);
}

/// The worklist algorithm, for one call. Vertices are taken in the order of the
/// text, so a loop reaches its fixed point before the code after it is run.
class Interpreter::Worklist {
public:
  Worklist(Interpreter &Owner, const Graph &G)
      : Owner(Owner), Heap(Owner.Heap), Now(Owner.Now), G(G),
        OnEdge(G.Edges.size()), Traces(G.Vertices.size()) {}

  /// Returns whether the exit is reached, and leaves its state in Now.
  bool run(Trace &Into) {
    Owner.IsLive = true;
    runVertex(G.Entry);
    while (!Pending.empty() && !Owner.HasGivenUp) {
      const unsigned Id = Pending.extract(Pending.begin()).value();
      if (G.Vertices[Id].IsHead) {
        visitHead(Id);
      } else if (Id != G.Exit) {
        Owner.IsLive = joinIncoming(Id, false);
        runVertex(Id);
      }
    }
    for (Trace &Part : llvm::reverse(Traces))
      Into.append(std::move(Part));
    return joinIncoming(G.Exit, false);
  }

private:
  struct Loop {
    LoopHead Head;
    std::optional<State> AtHead;
    /// Before its first round, and the event that starts its latest one.
    State AtEntry;
    timeline::EventId Opened = 0;
    bool IsReached = false;
    unsigned Starts = 0, Rounds = 0;
  };

  /// Joins the states on the forward or the back edges of a vertex into Now.
  bool joinIncoming(unsigned Id, bool Back) {
    bool Any = false;
    for (const unsigned In : G.Vertices[Id].In) {
      if (!OnEdge[In] || G.Edges[In].IsBack != Back)
        continue;
      if (std::exchange(Any, true))
        Heap.join(Now, *OnEdge[In]);
      else
        Now = *OnEdge[In];
    }
    return Any;
  }

  /// Puts a state on an edge; none marks the edge as never taken.
  void propagate(unsigned Out, std::optional<State> Sent) {
    if (!Sent && !OnEdge[Out])
      return;
    const Edge &Along = G.Edges[Out];
    OnEdge[Out] = std::move(Sent);
    Pending.insert(Along.To);
    if (G.Vertices[Along.To].IsHead && !Along.IsBack)
      Loops[Along.To].IsReached = true;
  }

  /// The edge that a `switch` takes, if its operand is known.
  std::optional<unsigned> chosenCase(const Vertex &At) {
    const std::optional<int64_t> Value =
        At.Selector ? constant(Owner.eval().number(*At.Selector))
                    : std::nullopt;
    if (Value)
      for (const unsigned Out : At.Out)
        if (G.Edges[Out].Case == Value || !G.Edges[Out].Case)
          return Out;
    return std::nullopt;
  }

  /// Applies the transfer functions of a vertex, and propagates the result.
  /// With
  /// \p MayLeave false, nothing takes a loop's exit edge; exitLoop() does that.
  void runVertex(unsigned Id, bool MayLeave = true) {
    const Vertex &At = G.Vertices[Id];
    Traces[Id] = {};
    Owner.Seen = &Traces[Id];
    Heap.Work += At.Steps.size() + 1;
    Owner.HasGivenUp |= Heap.Work > Owner.Limit;
    for (const Step &Next : At.Steps)
      if (Owner.IsLive)
        Owner.transfer(Next);
    if (Owner.IsLive)
      Owner.reach(At.BranchRegion);
    if (Owner.IsLive && At.Out.empty())
      Traces[Id].LastEvents.push_back(Now.Last);

    std::optional<bool> Decided;
    std::pair<const Term *, bool> Test;
    if (Owner.IsLive && At.Condition && MayLeave) {
      Decided = Owner.eval().truth(*At.Condition);
      Test = Owner.eval().tested(*At.Condition);
    }
    const std::optional<unsigned> Chosen =
        Owner.IsLive ? chosenCase(At) : std::nullopt;
    for (const unsigned Out : At.Out) {
      const std::optional<bool> Taken = G.Edges[Out].Taken;
      if (!Owner.IsLive || (Chosen && Chosen != Out) ||
          (Taken && Decided && Taken != Decided) ||
          (!MayLeave && Taken == false)) {
        propagate(Out, std::nullopt);
        continue;
      }
      State Sent = Now;
      if (Taken && !Decided && Test.first && !Test.first->HasCounter)
        Sent.PathConditions.set(Test.first->Id, *Taken == Test.second);
      propagate(Out, std::move(Sent));
    }
  }

  /// The counter of \p Counted, which is about to start. Null if its range is
  /// empty.
  const Term *counterOf(const CountedLoop &Counted, const Term *Name) {
    Terms &Pool = Heap.Pool;
    Evaluator Eval = Owner.eval();
    const Term *First = Heap.loadNumber(Now, Eval.place(*Counted.Counter));
    const Term *Bound = Eval.number(*Counted.Bound);
    if (First && First->Kind == TermKind::Named)
      First = First->Left;
    const Term *Lower = Counted.Descends ? Bound : First;
    const Term *Upper = Counted.Descends ? First : Bound;
    if (Counted.Descends && !Counted.IncludesBound)
      Lower = Pool.binary(BO_Add, Lower, Pool.number(1));
    if (Counted.Descends || Counted.IncludesBound)
      Upper = Pool.binary(BO_Add, Upper, Pool.number(1));
    if (constant(Lower) && constant(Upper) &&
        constant(Lower) >= constant(Upper))
      return nullptr;
    return Pool.make(TermKind::Counter, Name, 0,
                     Lower ? Lower : Pool.symbol(Name, -1),
                     Upper ? Upper : Pool.symbol(Name, -2));
  }

  void setCounter(const Vertex &At, const Term *Number) {
    Owner.store(Owner.eval().place(*At.Counted->Counter),
                At.Counted->Counter->getType(), Value::of(Number),
                *At.Counted->Bound);
  }

  /// Enters a loop from above. Returns false if no path reaches it.
  bool start(unsigned Id, Loop &State) {
    const Vertex &At = G.Vertices[Id];
    for (const unsigned In : At.In)
      if (G.Edges[In].IsBack)
        OnEdge[In].reset();
    if (!joinIncoming(Id, false)) {
      State.AtHead.reset();
      return false;
    }
    Traces[Id] = {};
    Owner.Seen = &Entries[Id];
    Entries[Id] = {};
    Owner.reach(At.LoopRegion);
    State.Rounds = 0;
    State.Head.Name = Heap.Pool.symbol(&At, Owner.Current->Context);
    if (At.Loop) {
      if (!Now.Kernel && !Owner.IsInHostCall)
        Entries[Id].Loops.push_back(Owner.point(*At.Loop));
      State.Head.Function = &Owner.Current->Function;
      State.Head.Begin = At.Loop->getBeginLoc();
    }
    State.Head.Counter =
        At.Counted ? counterOf(*At.Counted, State.Head.Name) : nullptr;
    if (State.Head.Counter)
      setCounter(At, State.Head.Counter);
    if (At.IsJumpedTo)
      Owner.Log.loseAll();
    State.AtEntry = Now;
    if (++State.Starts > MaxFreshStarts && State.AtHead) {
      const LoopHead Outer{State.Head.Name};
      Heap.join(*State.AtHead, Now, &Outer);
    } else {
      State.AtHead = Now;
    }
    return true;
  }

  /// A counted loop is taken to run at least once: it is left with the state
  /// that its last round ends with.
  void exitLoop(const Vertex &At, const Loop &State) {
    setCounter(At, nullptr);
    for (const BlockId Id : Heap.Swept.lookup(State.Head.Counter)) {
      BlockState Status = Heap.status(Now, Id);
      if (Status.Sweep != State.Head.Counter)
        continue;
      Status.Sweep = nullptr;
      Heap.setStatus(Now, Id, Status);
    }
    for (const unsigned Out : At.Out)
      if (G.Edges[Out].Taken == false)
        propagate(Out, Now);
  }

  void visitHead(unsigned Id) {
    const Vertex &At = G.Vertices[Id];
    Loop &State = Loops[Id];
    Owner.IsLive = true;
    if (std::exchange(State.IsReached, false)) {
      Owner.IsLive = start(Id, State);
    } else {
      if (!State.AtHead || !joinIncoming(Id, true))
        return;
      if (State.Head.Counter)
        setCounter(At, State.Head.Counter);
      if (!Heap.join(*State.AtHead, Now, &State.Head)) {
        Owner.Log.endLoop(At, State.Head, State.Opened, State.AtEntry);
        if (State.Head.Counter)
          exitLoop(At, State);
        return;
      }
      Owner.HasGivenUp |= ++State.Rounds > MaxRounds;
    }
    if (Owner.IsLive) {
      Now = *State.AtHead;
      State.Opened = Owner.Log.pass(State.AtEntry.Last);
    }
    runVertex(Id, !State.Head.Counter);
    Trace Own = std::exchange(Traces[Id], Entries[Id]);
    Traces[Id].append(std::move(Own));
  }

  Interpreter &Owner;
  AbstractHeap &Heap;
  State &Now;
  const Graph &G;
  std::vector<std::optional<State>> OnEdge;
  std::vector<Trace> Traces;
  /// For each loop, the trace of the regions that open just before it.
  std::map<unsigned, Trace> Entries;
  std::map<unsigned, Loop> Loops;
  std::set<unsigned, std::greater<>> Pending;
};

Interpreter::Interpreter(AbstractHeap &Heap, const CallGraph &Calls,
                         size_t Budget)
    : Heap(Heap), Pool(Heap.Pool), Calls(Calls), HostEffects(Calls, Heap.Link),
      Budget(Budget) {}

Interpreter::~Interpreter() = default;

ProgramPoint Interpreter::point(const Stmt &Node) {
  if (!isa<Expr>(Node))
    Heap.FirstRuns.try_emplace({&Node, Current->Context}, ++Heap.Clock);
  return ProgramPoint(std::make_shared<const Snapshot>(
      Snapshot{Heap, Now, Node, Current->Function, Current->Context}));
}

const Graph *Interpreter::graphOf(const FunctionDecl &Function) {
  const auto [Slot, IsNew] = Graphs.try_emplace(&Function);
  if (IsNew)
    Slot->second = Graph::of(Function, Heap.In, Log.mappedScalars());
  return Slot->second.get();
}

void Interpreter::run(Frame &Callee) {
  Trace &Into = *Seen;
  const llvm::SaveAndRestore Caller(Current, &Callee);
  const llvm::SaveAndRestore Context(Heap.Running, Callee.Context);
  const llvm::SaveAndRestore Threads(IsConcurrent);
  const State Before = Now;
  Now.Open = nullptr;
  Now.Traits |= Heap.Traits.lookup(&Callee.Function.getASTContext());
  Entered.insert(&Callee.Function);
  [[maybe_unused]] const bool IsNew = Active.insert(&Callee.Function).second;
  assert(IsNew && "recursive calls are not inlined");
  IsLive = Worklist(*this, *graphOf(Callee.Function)).run(Into);
  Active.erase(&Callee.Function);
  Seen = &Into;
  Now.Open = Before.Open;
  Now.Kernel = Before.Kernel;
  for (const BlockId Id : Callee.Locals)
    Heap.reset(Now, Id);
}

Trace Interpreter::runAlone(const FunctionDecl &Function) {
  Trace Result;
  if (!graphOf(Function)) {
    if (Function.getBody())
      Omitted.try_emplace(Function.getBody(), "it can't read this function");
    return Result;
  }
  Frame Root{Function, Heap.context(0, *Function.getBody(), Function)};
  Now = {};
  Log.pass(0);
  Now.Epoch = Pool.fresh();
  Now.IsPristine =
      Function.isMain() &&
      llvm::none_of(Heap.Link.functions(), [](const FunctionDecl *F) {
        return F->hasAttr<ConstructorAttr>();
      });
  Now.Main =
      Function.isMain() ? &Heap.Link.fileOf(Function.getLocation()) : nullptr;
  Seen = &Result;
  HasGivenUp = false;
  Limit = std::max(Heap.Work, 2 * Budget) +
          (WorkPerVertex * graphOf(Function)->Vertices.size());
  Heap.Pointed.clear();
  Entered.insert(&Function);
  const size_t Earlier = Entered.size();
  setDefaultDevice(Pool.make(TermKind::DeviceNumber));

  const auto Unknown = [&] { return Heap.address(Heap.foreign(Pool.fresh())); };
  Heap.storePointer(Now, Heap.address(Heap.temporary(&Function)), Unknown(),
                    nullptr);
  for (const ParmVarDecl *Parameter : Function.parameters()) {
    const Value Own = Heap.address(Heap.variable(*Parameter));
    if (isNumberType(Parameter->getType()))
      Heap.storeNumber(Now, Own, nullptr, nullptr);
    else if (isAddressType(Parameter->getType()))
      Heap.storePointer(Now, Own, Unknown(), nullptr);
    else
      Heap.escape(Now, Own);
  }
  if (!Function.getReturnType()->isVoidType())
    Root.Result = Heap.address(Heap.temporary(Function.getBody()));
  run(Root);
  if (IsLive) {
    Heap.escape(Now, Root.Result);
    Result.LastEvents.push_back(Now.Last);
  }
  // The caller may use whatever is still there.
  if (IsLive && !Function.isMain())
    for (const BlockId Id : Heap.EverStale)
      if (Heap.isExposed(Now, Id))
        Heap.use(Now, Id);
  if (!HasGivenUp)
    return Result;
  Omitted.try_emplace(Function.getBody(), "this function is too much work");
  // Its callees can still be run on their own.
  Skipped.insert_range(Entered);
  while (Entered.size() > Earlier)
    Entered.pop_back();
  return {};
}

} // namespace rowmap::flow
