//===- Interpreter.h - The transfer functions -------------------*- C++ -*-===//
//
// Interpreter.cpp iterates a function's graph to a fixed point. The transfer
// function of each kind of step is in the file that is named above it.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_INTERPRETER_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_INTERPRETER_H

#include "rules/analysis/flow/transfer/Effects.h"
#include "rules/analysis/flow/transfer/Evaluator.h"
#include "rules/analysis/flow/transfer/Recorder.h"
#include "rules/core/Routines.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace rowmap {
struct CudaCall;
class UseIndex;
} // namespace rowmap

namespace rowmap::flow {

/// One thing that a kernel does with memory.
struct Touch {
  enum Kind { Read, Write, VirtualCall };
  Kind What;
  const clang::Expr *Node;
  Value Place;
  const Directive *Kernel;
  ContextId Context;
};

/// What a run has recorded. A vertex that is run again replaces its trace, so
/// only the states of the fixed point are left.
struct Trace {
  std::vector<ProgramPoint> Points, Ends, Loops;
  std::vector<Access> Accesses;
  std::vector<Touch> Touches;
  std::vector<LostResults> Lost;
  /// The last events of the paths that end.
  std::vector<timeline::EventId> LastEvents;

  void append(Trace Other);
};

/// One call under way.
struct Frame {
  const clang::FunctionDecl &Function;
  ContextId Context;
  /// Where `return` leaves its value.
  Value Result;
  bool IsConcurrent = false;
  /// The variables and temporaries that end with the call.
  llvm::SmallSetVector<BlockId, 8> Locals;
  /// The blocks that it and its callees have allocated.
  llvm::SmallSetVector<BlockId, 8> Made;
};

/// Whether \p Call is virtual, or through a pointer.
bool isIndirect(const clang::CallExpr &Call);

/// Whether \p Method of a library's class only leads to its elements.
bool isAccessor(const clang::CXXMethodDecl &Method);

bool isFromSystem(const clang::FunctionDecl &Function);
/// For a callee that isn't followed, and may be null. A library can't name the
/// program's globals, though it can call back.
bool mayChangeGlobals(const clang::FunctionDecl *Callee);

/// Whether \p Type is a class of the standard library whose own cell holds the
/// pointer that it wraps.
bool isHandle(clang::QualType Type);
/// Whether it is one that can't lead to the user's memory, as a string can't.
bool isSelfContained(clang::QualType Type);

class Interpreter {
public:
  /// Calls that offload are followed until the AbstractHeap has done \p Budget
  /// work. Calls of host-only code don't count towards that.
  Interpreter(AbstractHeap &Heap, const CallGraph &Calls, size_t Budget);
  ~Interpreter();

  /// Runs \p Function for a caller of which nothing is known.
  Trace runAlone(const clang::FunctionDecl &Function);

  void extendBudget(size_t More) { Budget += More; }

  /// The functions that have been run, and those with a call that wasn't
  /// followed.
  llvm::SetVector<const clang::FunctionDecl *> Entered;
  llvm::DenseSet<const clang::FunctionDecl *> Skipped;
  /// The calls, virtual or through a pointer, whose callee was found.
  llvm::DenseSet<const clang::CallExpr *> Resolved;
  /// Whether any such callee wasn't found, or unseen code was given a function.
  bool HasUnresolved = false;
  /// The calls and function bodies that it gave up on, and why.
  llvm::MapVector<const clang::Stmt *, llvm::StringRef> Omitted;

private:
  class Worklist;
  Evaluator eval() { return {Heap, Now, Current->Function}; }
  ProgramPoint point(const clang::Stmt &Node);
  const Graph *graphOf(const clang::FunctionDecl &Function);
  /// Takes Now through \p Callee. Clears IsLive if it never returns.
  void run(Frame &Callee);

  // Statements.cpp
  void transfer(const Step &Next);
  void declare(const clang::VarDecl &Variable);
  void initialize(const Value &Place, clang::QualType Type,
                  const clang::Expr *Init, const clang::Stmt &By);
  void initializeList(const Value &Place, clang::QualType Type,
                      const clang::InitListExpr &List, const clang::Stmt &By);
  void initializeMember(const clang::CXXCtorInitializer &Init);
  void assign(const clang::Expr &Target, Value New, const clang::Expr &By);
  void assignment(const clang::BinaryOperator &Node);
  void update(const clang::Expr &Target, clang::BinaryOperatorKind Op,
              const Term *Amount, const clang::Expr &By);
  void store(const Value &Place, clang::QualType Type, Value New,
             const clang::Stmt &By, bool IsWeak = false);
  /// Records a read or a write of \p Object, which lies at \p Place.
  void access(const clang::Expr &Object, const Value &Place, bool IsWrite);
  /// Adds to the footprint of the kernel under way, or to the uses by the host.
  void touch(Touch::Kind What, const clang::Expr &Node, const Value &Place);
  /// Code that isn't followed may use and change all that \p Given leads to.
  void lend(const clang::Stmt &Call, const Value &Given);
  void capture(const clang::LambdaExpr &Lambda);

  // Slabs.cpp
  const Term *strideOf(const Value &Place, const clang::Expr &Row,
                       Value &Pointer);
  void measureRow(const Value &Place, const clang::Expr &Row, Value &Pointer);
  void noteCursorMove(const clang::Expr &Cursor, const Term *Count);

  // Calls.cpp
  using Arguments = llvm::ArrayRef<const clang::Expr *>;
  void call(const clang::CallExpr &Call);
  void construct(const Value &Object, const clang::CXXConstructExpr &Call);
  void constructTemporary(const clang::Expr &Made);
  const clang::CXXRecordDecl *classOf(const Value &Object);
  const clang::FunctionDecl *calleeOf(const clang::CallExpr &Call,
                                      const Value *Object);
  void destroy(const Value &Object, clang::QualType Type,
               const clang::Stmt &At);
  void allocate(const clang::CXXNewExpr &New);
  void callUnseen(const clang::FunctionDecl *Callee, const clang::Expr &Call,
                  Arguments Given, const Value *Object);
  void accessArguments(const clang::CallExpr &Call);
  void passContainer(const clang::Expr &Given, const Value &Place,
                     bool MayChange);
  Value argument(const clang::Expr &Given);
  Value newTemporary(const void *Key);
  void setResult(const clang::Expr &Call, Value Result);
  void setUnknownResult(const clang::Expr &Call);

  // Inlining.cpp
  struct Invocation {
    const clang::FunctionDecl &Callee;
    const clang::Stmt &Call;
    Arguments Given;
    const Value *Object;
  };
  /// Returns false if the call must be taken for one of unseen code.
  bool follow(const clang::FunctionDecl *Callee, const clang::Stmt &Call,
              Arguments Given, const Value *Object);
  llvm::StringRef obstacleTo(const Invocation &Asked);
  void enter(const Invocation &Asked);
  void followOnHost(const Invocation &Asked, Value Reached);
  bool tryToEnter(const Invocation &Asked, size_t Allowance);
  Value operandsOf(const Invocation &Asked);
  bool summarize(const Invocation &Asked, const Effects &May,
                 const Value &Reached);

  // Libraries.cpp
  bool callLibrary(const clang::CallExpr &Call);
  bool callC(const clang::CallExpr &Call, llvm::StringRef Name);
  bool callRuntime(const clang::CallExpr &Call, const Routine &Row);
  void mapByCall(const clang::CallExpr &Call, RoutineKind Kind);
  bool recordRange(const clang::CallExpr &Call);
  void recordLibraryCall(const clang::CallExpr &Call);
  Value newBlock(const clang::Expr &Call, Space Where, const Term *Bytes,
                 bool HasValues = true);
  void release(const Value &Pointer);
  void reallocate(const clang::CallExpr &Call);
  void copyBytes(const clang::Expr &To, const clang::Expr &From,
                 const clang::Stmt &By, const Term *Bytes = nullptr);
  void overwrite(const Value &Pointer);
  void associate(const clang::CallExpr &Call, bool Begins);
  void setDefaultDevice(const Term *Device);

  // CudaCalls.cpp
  void callCuda(const CudaCall &Call);

  // Containers.cpp
  bool constructHandle(const Value &Object,
                       const clang::CXXConstructExpr &Call);
  bool fillVector(const Value &Object, clang::QualType Element,
                  const clang::Expr &Call, Arguments Given);
  void append(const Value &Object, clang::QualType Element,
              const clang::CallExpr &Call, const clang::Expr &Given);
  const Term *roundOf(const clang::CallExpr &Call);
  bool callContainer(const clang::CallExpr &Call, const Value &Object,
                     Arguments Given);
  bool callHandle(const clang::CallExpr &Call, const Value &Object,
                  Arguments Given);
  void refill(const Value &Object, clang::QualType Element,
              const clang::Expr &Call);
  bool callArray(const clang::CallExpr &Call, const Value &Object,
                 Arguments Given);
  bool callStandard(const clang::CallExpr &Call);
  void setHandleResult(const clang::Expr &Call, const Value &Pointer);

  // Sections.cpp
  using Mappings = llvm::SmallVector<Mapping, 2>;
  void applyMappers(const Value &Object, clang::QualType Type);
  void forgetLevels(const Item &Section);
  std::optional<Value> startOf(const Directive &D, const DataItem &Named);
  Value select(Value Array, const Dimension &Wanted);
  bool hasRows(const Value &Table) const;
  void addLevels(Mapping Asked, clang::QualType Element,
                 llvm::ArrayRef<Dimension> Inner, Mappings &All);
  void addObjects(Mapping Asked, const MacroCall &Macro, Mappings &All);

  // Directives.cpp
  void reach(const Directive *Region);
  void open(const Directive &D);
  void close(const Directive &D);
  void standAlone(const Directive &D);
  void callMacro(const MacroCall &Macro);
  void startKernel(const Directive &D);
  /// Applies the items of \p D, and returns those that a region's end undoes.
  Mappings applyItems(const Directive &D, const MacroCall *Macro = nullptr);
  Mapping mappingOf(const Directive &D, const DataItem &Named, Value Start,
                    bool IsRegion);
  void noteAttachment(const Directive &D, const Item &Named, const Value &Row);
  void useDeviceAddress(const Directive &D, const Clause &List,
                        const Item &Named);
  const Term *deviceOf(const Directive &D);
  std::optional<bool> isEnabled(const Directive &D);
  const Term *guardOf(const Directive &D);

  // Maps.cpp
  void applyAll(llvm::ArrayRef<Mapping> All);
  void apply(const Mapping &Asked);
  void applyToEither(const Mapping &Asked);
  void report(const Value &Block, const LostCopy &Lost);
  /// The program asks if \p Pointer is mapped. Returns whether it may be.
  bool testPresence(const Value &Pointer, const Term *Device);
  /// The device address of \p Pointer. Unless \p IsSure, it may be any other.
  Value deviceCopy(Value Pointer, bool IsSure);
  /// Applies \p Change to the status of each block that \p Pointer may lead to.
  void change(const Value &Pointer,
              llvm::function_ref<void(BlockState &)> Change);
  void kernelWrites(const clang::Expr &Object, const Value &Place);

  AbstractHeap &Heap;
  Terms &Pool;
  State Now;
  Recorder Log{Heap, Now};
  /// False while the code under way is unreachable: the lattice's bottom.
  bool IsLive = true;
  Frame *Current = nullptr;
  Trace *Seen = nullptr;
  /// Whether the step under way may run in several host threads.
  bool IsConcurrent = false;
  /// What the variables that the running kernel has changed held before it.
  llvm::DenseMap<CellId, Value> BeforeKernel;
  /// For rows that are cut from a slab with a cursor: what `a[i] = p` has
  /// stored, until `p += m` shows how long that row is.
  struct {
    const clang::ValueDecl *Cursor = nullptr;
    const Term *Unit = nullptr;
    CellId Slot = 0;
    const Term *Counter = nullptr;
    /// The stride that earlier rounds gave the slot, if there were any.
    std::optional<const Term *> Earlier;
    /// The slot's SharesBlock before this round.
    bool SharedBlock = false;
  } LastRow;

  /// What the open regions have entered, at their latest start.
  llvm::DenseMap<AbstractHeap::Run, Mappings> Opened;
  /// The members that the walks of rowmap.h's macros have followed so far.
  Declarations Followed;

  const CallGraph &Calls;
  EffectTable HostEffects;
  size_t Budget;
  /// The work that host-only calls have done, and whether one is under way.
  size_t HostWork = 0;
  bool IsInHostCall = false;
  /// The host-only functions that have once run out of their allowance.
  llvm::DenseSet<const clang::FunctionDecl *> TooCostly;
  /// The AbstractHeap::Work at which the run under way is given up.
  size_t Limit = 0;
  /// Set when a loop doesn't settle in time; the run's trace is then thrown
  /// away.
  bool HasGivenUp = false;
  llvm::SmallPtrSet<const clang::FunctionDecl *, 16> Active;
  llvm::DenseMap<const clang::FunctionDecl *, std::unique_ptr<Graph>> Graphs;
  std::unique_ptr<UseIndex> Uses;
};

/// What \p Pointer points to, before any cast.
clang::QualType pointeeOf(const clang::Expr &Pointer);

} // namespace rowmap::flow

#endif
