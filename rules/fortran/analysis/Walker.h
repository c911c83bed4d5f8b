//===- Walker.h - One run through a procedure -------------------*- C++ -*-===//
//
// Fortran's control flow is structured but for jumps, so the tree is walked as
// it is: both ways at a branch, and round a loop until nothing changes.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_WALKER_H
#define ROWMAP_FORTRAN_ANALYSIS_WALKER_H

#include "rules/fortran/analysis/Losses.h"
#include "rules/fortran/analysis/Outline.h"
#include "rules/fortran/analysis/State.h"
#include "llvm/ADT/ArrayRef.h"

namespace rowmap::fortran {

/// A condition, and one of its outcomes.
using Outcome = std::pair<const Node *, bool>;

/// Statements walked: in code that leads to directives, and in host-only calls.
struct Work {
  unsigned Offload = 0, Host = 0;
};

class Walker {
public:
  /// Takes \p Assumed as given, for as long as its variables keep their values.
  /// Callees of either kind are followed until its \p Budget is spent.
  Walker(const Outline &Program, Outcome Assumed, Work Budget)
      : Program(Program), Assumed(Assumed), Budget(Budget) {}

  void run(const Outline::Procedure &Start);
  Work spent() const { return {Steps, HostSteps}; }

  std::vector<Loss> Losses;
  /// The statements at which it gave up.
  std::vector<const Node *> Omitted;
  /// The outcomes on which exits and updates were seen to depend.
  std::vector<Outcome> Decisive;
  bool RanKernel = false;

private:
  using Action = llvm::function_ref<void()>;

  struct Frame {
    Outline::Procedure Running;
    /// The statement that called it, and when.
    const Node *Caller = nullptr;
    Time Start = 0;
  };
  /// A label; or a construct or procedure, with 0 for its end and 1 for
  /// `cycle`.
  using Destination = std::pair<const Node *, int64_t>;

  /// An item of a directive, as it was last met.
  struct Site : Mention {
    Extent Where;
    /// The pointers and scalars that say what the item means.
    std::vector<Block *> Inputs;
    Time When = 0, LeftAt = 0;
    /// When the last jump was made that passes it by.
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
  void branch(const Node *Condition, Action Then, Action Else);
  void split(Value Test, Action Then, Action Else);
  Value decide(const Node *Condition);
  void loop(const Node &N, Action Body);
  void jump(Destination To);
  void arrive(Destination At);
  /// Forgets all that is known, because \p At is too hard to follow.
  void giveUp(const Node &At);

  // Expressions.cpp
  Reference locate(const Node &N);
  /// Like locate(), but a final pointer or allocatable is meant itself.
  Reference locateSlot(const Node &N);
  Reference storageOf(const Symbol &Variable);
  Reference subscript(Reference Array, llvm::ArrayRef<Node> Subscripts);
  /// A name for the value of \p N. Has no effects.
  Value valueOf(const Node &N);
  Value resultOf(const Node &Call);
  /// As valueOf(), but with the constants that scalars were last given.
  Value currentValueOf(const Node &N);
  void assign(const Node &Assignment);
  /// Does the reads, the writes and the calls in \p N.
  void evaluate(const Node &N);
  void write(const Node &Variable);
  /// Whether \p Designator is a fixed element or face of an array whose kernels
  /// write more than that, as in the exchange of a halo.
  bool isEdge(const Node &Designator);
  void assignPointer(const Node &N);
  void allocate(const Node &Allocation);
  void release(const Node &Object, bool Frees);

  // Calls.cpp
  /// The variables that \p Call, in a kernel, is seen to write.
  std::vector<const Node *> writtenBy(const Node &Call) const;
  /// \p Target is given to ask for what a function's result points to.
  void call(const Node &Call, bool IsFunction,
            std::optional<Reference> *Target = nullptr);
  void callIntrinsic(const Node &Call, llvm::StringRef Name, bool IsFunction);
  void callUnseen(const Node &Call, const Symbol *Callee);
  void testPresence(llvm::ArrayRef<Argument> Arguments);
  void follow(const Node &Call, const Outline::Procedure &Callee,
              std::optional<Reference> *Target);
  void followOnHost(const Node &Call, const Outline::Procedure &Callee,
                    std::optional<Reference> *Target);
  bool mayEnter(const Outline::Procedure &Callee) const;
  void summarize(const Node &Call, const Outline::Procedure &Callee);
  Reference bind(const Argument &Actual);
  /// Returns what the callee's result points to, if that is known.
  std::optional<Reference> invoke(const Outline::Procedure &Callee);
  void convertAddress(const Node &Address, const Node &Pointer);

  // Directives.cpp
  void executeDirective(const Node &Construct, const Node &Directive);
  void executeRegion(const Node &Construct, const Node &Directive);
  void executeStandalone(const Node &Directive);
  void runKernel(const Node &Construct, const Node &Directive);
  Value deviceOf(const Node &Directive);
  std::vector<Item> itemsOf(const Node &Directive, llvm::StringRef Clause,
                            MapType Default);
  SiteId visit(const Node &Directive, const Node &Object);
  std::vector<Mapping> copiesFor(const Mapping &Named, Phase When,
                                 llvm::ArrayRef<Item> All) const;
  void apply(llvm::ArrayRef<Item> Items, Phase When);
  void discardResults(const Mapping &Named);

  // Rescue.cpp
  void report(const LostCopy &Lost, const Extent &Copy);

  const Outline &Program;
  Outcome Assumed;
  Work Budget;
  Memory Mem;
  State Now{Mem};

  std::vector<Frame> Calls;
  const Node *Statement = nullptr;
  std::vector<const Node *> Constructs;
  /// The branches and the loops that the walk is in, but for sure ones.
  std::vector<Outcome> Guards;
  /// When the outermost of those loops began; 0 outside loops.
  Time LoopStart = 0;
  /// The outcomes that are known, by the conditions' unknowns.
  std::map<unsigned, bool> Facts;
  /// The first outcome met that makes each of these unknowns true.
  std::map<unsigned, Outcome> FirstTests;
  std::map<Destination, State> Jumps;
  /// When each of the jumps that are under way was last made, by call depth.
  std::map<std::pair<size_t, Destination>, Time> JumpTimes;
  std::map<const Symbol *, Reference> Variables;
  std::vector<std::pair<llvm::StringRef, Reference>> Associations;

  /// Number 0 is no site.
  std::vector<Site> Sites{1};
  std::map<std::vector<const Node *>, SiteId> SiteIds;
  /// Where locate() and valueOf() list what they consult, if anywhere.
  std::vector<Block *> *Inputs = nullptr;
  /// Statements walked, and those that a loop's next round may do otherwise.
  unsigned Steps = 0, Events = 0;
  /// The statements of host-only calls that have ended, which Steps leaves out.
  unsigned HostSteps = 0;
  /// The host-only call under way follows its callees until Steps is here.
  struct Allowance {
    unsigned Until = 0;
    bool MovesPointers = false;
  };
  std::optional<Allowance> HostCall;
  /// When the last call that wasn't followed may have read any of the data.
  Time SummarizedAt = 0;
  /// Whether valueOf() works for currentValueOf().
  bool WantsConstants = false;
  /// Whether the program has tied host memory to device memory by hand.
  bool HasAssociations = false;
};

/// The entity of the last name in a designator, or null.
const Symbol *lastEntity(const Node &Designator);
/// Whether that entity is a pointer or an allocatable.
bool isSlot(const Node &Designator);
/// Whether the intrinsic \p Name asks about its argument, but doesn't read it.
bool isInquiry(llvm::StringRef Name);

} // namespace rowmap::fortran

#endif
