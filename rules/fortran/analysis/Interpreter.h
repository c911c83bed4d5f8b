//===- Interpreter.h - An abstract interpreter for Fortran ------*- C++ -*-===//
//
// A run starts at one procedure, and applies the transfer function of each
// statement to the abstract state (State.h). Fortran's control flow is
// structured but for jumps, so there is no graph: the interpreter takes both
// ways at a branch and joins them, iterates a loop to a fixed point, and keeps
// the state of a jump until it reaches the destination. Calls are inlined.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_INTERPRETER_H
#define ROWMAP_FORTRAN_ANALYSIS_INTERPRETER_H

#include "rules/fortran/Libraries.h"
#include "rules/fortran/analysis/Chronicle.h"
#include "rules/fortran/analysis/Losses.h"
#include "rules/fortran/analysis/Recorder.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace rowmap::fortran {

/// Statements interpreted: in code that leads to directives, and in host-only
/// calls.
struct Work {
  unsigned Offload = 0, Host = 0;
};

class Interpreter {
public:
  /// Takes \p Assumed as given, for as long as its variables keep their values.
  /// Callees of either kind are followed until its \p Budget is spent.
  Interpreter(const Summary &Program, Outcome Assumed, Work Budget)
      : Program(Program), Assumed(Assumed), Budget(Budget) {}

  void run(const Summary::Procedure &Start);
  /// A run of another kind: it enters kernels, and takes a loop only once.
  Chronicle chronicle(const Summary::Procedure &Start);
  Work spent() const { return {Steps, HostSteps}; }
  History takeHistory() { return std::move(Notes.Log); }

  std::vector<Loss> Losses;
  /// The statements at which it gave up.
  std::vector<const Node *> GaveUpAt;
  /// The outcomes on which exits and updates were seen to depend.
  std::vector<Outcome> Controlling;
  bool RanKernel = false;

private:
  using Action = llvm::function_ref<void()>;

  struct Frame {
    Summary::Procedure Running;
    /// The statement that called it, and when.
    const Node *Caller = nullptr;
    Time Start = 0;
  };
  /// Where a jump leads: to the end of a construct or a procedure, to the next
  /// iteration of a loop, or else to a label.
  struct Destination {
    const Node *Construct = nullptr;
    bool IsCycle = false;
    int64_t Label = 0;
    auto operator<=>(const Destination &) const = default;
  };

  /// A Mention in one calling context, as it was at the last visit.
  struct Site : Mention {
    Extent Where;
    /// The pointers and scalars on which \c Where depends.
    std::vector<Block *> Inputs;
    /// When it was visited, and when its region ended, if it has one.
    Time When = 0, LeftAt = 0;
    /// When the last jump that bypasses it was made.
    Time BypassedAt = 0;
    std::vector<Frame> Calls;
    std::vector<Outcome> Guards;
    /// The directive that closes its region, if it has one.
    const Node *End = nullptr;
  };
  struct Item {
    Mapping Named;
    MapStep Step;
    /// Whether its entry copies to the device whatever the count.
    bool Overwrites = false;
    /// Whether it may count by itself, beside others of its directive.
    bool CountsAlone = false;
  };
  enum class Phase { Enter, Exit, Fetch };

  // Statements.cpp
  void execute(const Node &N);
  void executeBlock(llvm::ArrayRef<Node> Statements);
  void executeAction(const Node &N);
  void executeConstruct(const Node &N);
  void executeIf(llvm::ArrayRef<Node> Parts);
  void executeDo(const Node &N);
  void executeSelect(const Node &N);
  /// Runs the actions that \p Test allows, and joins their states.
  void split(Value Test, Action Then, Action Else = [] {});
  /// Evaluates \p Condition. A null one is true.
  Value decide(const Node *Condition);
  void loop(const Node &N, Action Body);
  void jump(Destination To);
  /// Joins the states of the jumps that lead to \p At.
  void arrive(Destination At);
  /// Forgets all that is known, because \p At is too hard to follow.
  void giveUp(const Node &At);

  // Expressions.cpp
  /// The data that the designator \p N refers to.
  Reference locate(const Node &N);
  /// Like locate(), but doesn't dereference a final slot.
  Reference locateSlot(const Node &N);
  /// If \p N is a slot, makes it refer to \p Target, or to something unknown.
  void point(const Node &N, std::optional<Reference> Target);
  Reference storageOf(const Symbol &Variable);
  Reference subscript(Reference Array, llvm::ArrayRef<Node> Subscripts);
  /// The symbolic value of \p N, without its side effects.
  Value valueOf(const Node &N);
  Value resultOf(const Node &Call);
  void assign(const Node &Assignment);
  /// Applies the reads, the writes and the calls in \p N.
  void evaluate(const Node &N);
  void write(const Node &Variable);
  /// The same, for data that gets no value, as when it is freed.
  void overwrite(const Node &Variable);
  /// Whether \p Designator is a fixed element or face of an array whose kernels
  /// write more than that, as in the exchange of a halo.
  bool isBoundary(const Node &Designator);
  void assignPointer(const Node &N);
  void allocate(const Node &Request);
  void release(const Node &Object, bool Frees);

  // Calls.cpp
  /// The variables that \p Call, in a kernel, is seen to write.
  std::vector<const Node *> writtenBy(const Node &Call) const;
  /// \p Target is given to ask for what a function's result points to.
  void call(const Node &Call, bool IsFunction,
            std::optional<Reference> *Target = nullptr);
  void callIntrinsic(const Node &Call, llvm::StringRef Name, bool IsFunction);
  /// Returns whether \p Call is to a routine of OpenACC.
  bool callOpenACC(const Node &Call);
  void callUnseen(const Node &Call, const Symbol *Callee);
  void testPresence(const Extent &Asked);
  void inlineCall(const Node &Call, const Summary::Procedure &Callee,
                  std::optional<Reference> *Target);
  void callOnHost(const Node &Call, const Summary::Procedure &Callee,
                  std::optional<Reference> *Target);
  bool mayEnter(const Summary::Procedure &Callee) const;
  void applySummary(const Node &Call, const Summary::Procedure &Callee);
  Reference bind(const Argument &Actual);
  /// Returns what the callee's result points to, if that is known.
  std::optional<Reference> invoke(const Summary::Procedure &Callee);
  /// The data of `x` if \p Address is `c_loc(x)`, and else nothing.
  Extent dataAt(const Node &Address);
  void convertAddress(const Node &Address, const Node &Pointer);

  // Directives.cpp
  void executeDirective(const Node &Construct, const Node &Tree);
  void executeRegion(const Node &Construct, const Directive &D);
  void executeStandalone(const Directive &D);
  void executeOnHost(const Node &Construct, const Directive &D);
  void declare(const Node &Procedure);
  void runKernel(const Node &Construct, const Directive &D);
  Value deviceOf(const Directive &D);
  std::vector<Item> itemsOf(const Directive &D);
  SiteId visit(const Node &Directive, const Node &Object);
  std::vector<Mapping> copiesFor(const Mapping &Named, Phase When,
                                 llvm::ArrayRef<Item> All) const;
  void apply(llvm::ArrayRef<Item> Items, Phase When);
  void discardResults(const Mapping &Named);

  // Objects.cpp
  /// An event that has only its place in the run.
  Event context();
  Located resolve(const Node &Designator);
  /// Both return the entries that they make.
  std::vector<EventId> recordItems(const Directive &D, const Node &Construct);
  std::vector<EventId> recordUses(const Directive &D, const Node &Construct);
  /// The slot \p Object changes, to the data of \p Source if that is given.
  void recordChange(const Node &Object, Event::Role How, Allocation Has,
                    const Node *Source = nullptr);
  bool reachesAll(const Node &Designator);
  bool spans(const Node &Control, const Reference &Array);

  // Parts.cpp
  struct Dimension {
    Formula Lower, Extent;
    bool operator==(const Dimension &) const = default;
  };
  using Dimensions = llvm::SmallVector<Dimension, 3>;
  /// Whether \p Scalar keeps its value through the loops under way.
  bool isSteady(const Block &Scalar) const;
  Formula formulaOf(const Node &N);
  Formula formulaOfCall(const Node &Call);
  Formula formulaOfScalar(const Node &Designator);
  /// The timeline's number for \p Root.
  unsigned numberOf(Storage &Root);
  /// The bounds of \p Array as its name has them; none unless it is an array.
  Dimensions dimensionsOf(const Reference &Array);
  /// The array that \p Designator names or subscripts, and which part of it.
  std::pair<Reference, timeline::Part> partOf(const Node &Designator);
  void noteShape(const Node &Request, const Reference &New);
  /// An assignment may give an allocatable another shape.
  void noteReshaping(const Node &Variable, const Node &Source);

  // Sketches.cpp
  timeline::Sketch withValue(timeline::Sketch Own, const Node &Designator);
  timeline::Store storeOf(const Node &Assignment);
  timeline::Sketch sketch(const Node &N, unsigned Depth,
                          unsigned Substitutions);
  timeline::Sketch sketchName(const Node &Name, unsigned Depth,
                              unsigned Substitutions);

  // Events.cpp. These do nothing unless the run writes a timeline.
  bool isFollowed(const Storage &Root) const;
  void addEvent(timeline::Event Next, const Reference &Data,
                timeline::Part Named);
  void addEvent(timeline::Event Next, const Node &Designator,
                const Node *Directive);
  void addAccess(timeline::Event::Kind How, const Node &Designator, bool IsSure,
                 timeline::Store Stores = {});
  void addUnsureWrite(const Reference &Data);
  void addItems(const Directive &D, bool Ends = false);
  void addKernel(const Node &Construct, const Directive &D, Action Body);
  /// \p Control is the loop's, or null.
  void addLoop(const Node &N, const Node *Control, Action Body);
  void carryPointers(Time Since, timeline::Loop &Into,
                     std::vector<Block *> &Slots);
  void addOtherTargets();

  // Losses.cpp
  void report(const LostCopy &Lost, const Extent &Copy);

  const Summary &Program;
  Outcome Assumed;
  Work Budget;
  Memory Mem;
  State Now{Mem};
  Recorder Notes{Mem, Now, [this] { return context(); }};
  /// Whether the code is a kernel's, which a false `if` leaves on the host.
  bool IsFallback = false;

  std::vector<Frame> Calls;
  const Node *Statement = nullptr;
  std::vector<const Node *> Constructs;
  /// The enclosing loops, and the enclosing branches whose outcome is unknown.
  std::vector<Outcome> Guards;
  /// When the outermost of those loops began; 0 outside loops.
  Time LoopStart = 0;
  /// Whether each of these unknowns is true on the current path.
  std::map<unsigned, bool> PathCondition;
  /// For each unknown that was tested, the first outcome that makes it true.
  std::map<unsigned, Outcome> FirstTests;
  /// The joined states of the pending jumps of the current procedure.
  std::map<Destination, State> Jumps;
  /// When each pending jump was last made, by call depth.
  std::map<std::pair<size_t, Destination>, Time> JumpTimes;
  std::map<const Symbol *, Reference> Variables;
  std::vector<std::pair<llvm::StringRef, Reference>> Associations;

  /// Number 0 is no site.
  std::vector<Site> Sites{1};
  std::map<std::vector<const Node *>, SiteId> SiteIds;
  /// Where locate() and valueOf() list what they consult, if anywhere.
  std::vector<Block *> *Inputs = nullptr;
  /// Statements interpreted, and those of them that may have another effect in
  /// a loop's next iteration.
  unsigned Steps = 0, Transitions = 0;
  /// The statements of host-only calls that have ended, which Steps leaves out.
  unsigned HostSteps = 0;
  /// The host-only call under way follows its callees until Steps is here.
  struct Allowance {
    unsigned Until = 0;
    bool MayRepoint = false;
  };
  std::optional<Allowance> HostCall;
  /// When the last call that wasn't followed may have read any of the data.
  Time SummarizedAt = 0;
  /// Whether valueOf() replaces scalars by the constants that they hold.
  bool WantsConstants = false;
  /// Whether the program has called `omp_target_associate_ptr`.
  bool HasAssociations = false;

  // For a timeline.
  Chronicle Log;
  bool IsChronicle = false;
  /// The shape of the storage that each number stands for, from 1 on.
  std::vector<Dimensions> Arrays;
  std::map<const Storage *, unsigned> Numbers;
  /// What the items of each open region named at its start.
  std::map<const Node *, std::vector<timeline::Event>> Entered;
  /// What each dummy was given at the latest call.
  llvm::DenseMap<const Symbol *, const Node *> Actuals;
  /// The procedures whose assignments are in Undoers.
  std::set<const Node *> Searched;
  timeline::Undoers Undoers;
  /// The kernel under way, or null, with its device and its depth of calls.
  const Directive *Kernel = nullptr;
  std::pair<Value, size_t> KernelStart;
  /// Whether the expression under way may read only some of what it names.
  bool MayReadLess = false;
};

} // namespace rowmap::fortran

#endif
