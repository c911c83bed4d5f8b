//===- AbstractHeap.h - Abstract memory, and its rules ----------*- C++ -*-===//
//
// An AbstractHeap numbers the blocks, cells and contexts of a program, and
// reads and writes them in a State. It knows nothing of statements.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_DOMAIN_ABSTRACTHEAP_H
#define ROWMAP_ANALYSIS_FLOW_DOMAIN_ABSTRACTHEAP_H

#include "rules/analysis/flow/domain/State.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/core/timeline/Timeline.h"
#include "rules/model/MacroCall.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace rowmap::flow {

enum class BlockKind {
  Variable,
  Temporary, ///< The value of an expression, or of `this`.
  Heap,
  Foreign, ///< Whatever a pointer from unseen code points to.
  Function,
  Opaque, ///< Host memory of which neither the size nor the contents are known.
};

struct Block {
  BlockKind Kind = BlockKind::Foreign;
  Space Where = Space::Unknown;
  const clang::VarDecl *Variable = nullptr;
  const clang::Expr *Allocation = nullptr;
  const clang::FunctionDecl *Function = nullptr;
  ContextId Context = 0;
  /// Whether other files can reach it from the start.
  bool IsExposed = false;
  /// Whether a `declare` directive gives it a life on the device of its own.
  bool IsDeclared = false;
  bool IsSummary = false;
  /// For a Foreign block, how many others it was reached through.
  unsigned Distance = 0;
  /// The result of AbstractHeap::ownRows(), once that has been asked for.
  BlockId OwnRows = 0;
  llvm::SmallVector<CellId, 1> Cells;
};

/// The latest run of a statement that stores to a cell which many structs or
/// slots share. The cell itself keeps only what holds for all of them.
struct SharedStore {
  const clang::Stmt *By = nullptr;
  ContextId Context = 0;
  const Term *Instance = nullptr;
  Value Stored;
  /// For a number, what the cell holds afterwards.
  const Term *Version = nullptr;
  /// Terms::size() at the first run. Newer terms may differ between the runs.
  unsigned FirstRun = 0;
};

/// What one statement does with a block, under one chain of calls.
struct HostUse {
  enum Kind { Read, Lend, Write };
  Kind What = Read;
  /// AbstractHeap::Clock at its first run.
  unsigned Time = 0;
};

/// A loop's head, where states are merged until they no longer change.
struct LoopHead {
  /// Is the same for each visit of the loop under one chain of calls.
  const Term *Name = nullptr;
  /// Null unless the loop counts.
  const Term *Counter = nullptr;
  /// The function that it is in, and where it begins; null if that isn't known.
  const clang::FunctionDecl *Function = nullptr;
  clang::SourceLocation Begin;
};

class AbstractHeap {
public:
  explicit AbstractHeap(const Program &In);

  const Program &In;
  const Linkage &Link;
  /// That of any file. The sizes of types and the values of constants are the
  /// same in all.
  clang::ASTContext &AST;
  Terms Pool;
  Variables Scopes;
  /// The local variables of functions, in source order; filled on demand.
  llvm::DenseMap<const clang::FunctionDecl *,
                 std::vector<const clang::VarDecl *>>
      Locals;
  /// For each file, a set of FileTrait.
  llvm::DenseMap<const clang::ASTContext *, unsigned> Traits;

  /// The members that a mapper maps, if it is a default one or a clause names
  /// it.
  llvm::DenseSet<const clang::Decl *> MappedByMapper;
  std::vector<const clang::OMPDeclareMapperDecl *> Mappers;

  const Block &block(BlockId Id) const {
    assert(Id && Id < Blocks.size() && "not a block of this heap");
    return Blocks[Id];
  }
  BlockId variable(const clang::VarDecl &Variable);
  BlockId temporary(const void *Key);
  BlockId function(const clang::FunctionDecl &Function);
  BlockId heap(const clang::Expr &Allocation, ContextId Context, Space Where);
  /// 0 if there is no such block.
  BlockId findHeap(const clang::Expr &Allocation, ContextId Context) const {
    return BlockIds.lookup({int(BlockKind::Heap), &Allocation, Context});
  }
  /// The rows of \p Table that lie in its own allocation, behind its slots.
  BlockId ownRows(BlockId Table);
  BlockId foreign(const Term *Name, unsigned Distance = 0,
                  bool IsSummary = false);
  /// The Opaque block with the name \p Name.
  BlockId opaque(const Term *Name);
  PathId path(PathId Parent, const clang::FieldDecl &Field);
  CellId cell(const Target &Place);
  BlockId blockOf(CellId Cell) const { return Cells[Cell].first; }
  /// The variable or field that \p Place is, or null.
  const clang::ValueDecl *nameOf(const Target &Place) const;

  ContextId context(ContextId Caller, const clang::Stmt &Call,
                    const clang::FunctionDecl &Callee);
  /// 0 for the function that the analysis began in.
  ContextId callerOf(ContextId Id) const { return std::get<0>(Contexts[Id]); }
  const clang::FunctionDecl &functionOf(ContextId Id) const {
    assert(Id && "the empty context has no function");
    return *std::get<2>(Contexts[Id]);
  }
  /// The context of \p Kernel, from one \p Inside it.
  ContextId contextOf(const Directive &Kernel, ContextId Inside) const {
    while (&functionOf(Inside) != Kernel.Function)
      Inside = callerOf(Inside);
    return Inside;
  }
  llvm::SmallVector<const clang::Stmt *> calls(ContextId Context) const;
  SiteId site(const FlowSite &Site);
  const FlowSite &site(SiteId Id) const { return Sites[Id]; }

  Value address(BlockId Id, const Term *Size = nullptr);
  /// Null for a type without a constant size.
  const Term *sizeOf(clang::QualType Type);
  /// The address of \p Field in the struct at \p Object.
  Value member(const Value &Object, const clang::FieldDecl &Field);

  /// The step from \p Length bytes at \p From, a target of \p Place.
  Route stepFrom(const Value &Place, const Target &From, const Term *Length);
  const Route *route(const Route &Step) { return &*Routes.insert(Step).first; }

  /// What is known of a block, less what unseen code may since have changed.
  BlockState status(const State &Now, BlockId Id) const;
  void setStatus(State &Now, BlockId Id, BlockState Status) const;
  /// Whether unseen code can reach the block.
  bool isExposed(const State &Now, BlockId Id) const;
  bool isSummary(const State &Now, BlockId Id) const;
  /// What \p Cell holds; null if nothing in sight has written it.
  const Value *lookup(const State &Now, CellId Cell) const;

  /// The integer or pointer at \p Place.
  const Term *loadNumber(const State &Now, const Value &Place);
  Value loadPointer(const State &Now, const Value &Place);
  /// As loadPointer(), but as a table's slot holds it, for any index.
  Value loadSlot(const State &Now, const Value &Place);
  /// The buffer of the vector or string at \p Place. That is host memory even
  /// if its pointer isn't known, unless unseen code may have had the container.
  Value loadBuffer(const State &Now, const Value &Place);
  /// The Instance of \p Place, which is null only where it isn't known.
  const Term *instanceOf(const Value &Place);
  /// The Instance of the first element that \p Place leads to.
  const Term *firstUnder(const Value &Place);

  /// \p By is the statement that stores it. A weak store may not happen.
  void storeNumber(State &Now, const Value &Place, const Term *Number,
                   const clang::Stmt *By, bool IsWeak = false);
  void storePointer(State &Now, const Value &Place, Value Pointer,
                    const clang::Stmt *By, bool IsWeak = false);

  /// Makes the block new and empty.
  void reset(State &Now, BlockId Id);
  /// Forgets what the blocks of \p Place hold.
  void clobber(State &Now, const Value &Place);
  /// Unseen code gets \p Pointer, and all that it leads to.
  void escape(State &Now, const Value &Pointer);
  /// Unseen code runs: forgets all that it can reach, and starts a new epoch.
  void havoc(State &Now);
  /// The blocks of \p Pointer, and all that they lead to.
  llvm::SmallSetVector<BlockId, 8> reachable(const State &Now,
                                             const Value &Pointer);

  /// Sets BlockState::IsStale for the blocks of \p Pointer.
  void makeStale(State &Now, const Value &Pointer);
  /// The host uses what the block holds.
  void use(const State &Now, BlockId Id);
  void use(const State &Now, const Value &Pointer);
  /// The blocks that have ever been stale, and those that were used then.
  llvm::DenseSet<BlockId> EverStale, UsedWhileStale;

  // What has happened at any time of any run.
  llvm::DenseMap<CellId, llvm::SmallVector<SharedStore, 1>> SharedStores;
  /// The cells that have changed without a store.
  llvm::DenseSet<CellId> Clobbered;
  /// What has given a pointer in a mapped block another target on the host.
  llvm::DenseMap<CellId, const clang::Stmt *> Repointed;
  llvm::DenseSet<BlockId> EscapedWhileMapped;
  using Run = std::pair<const clang::Stmt *, ContextId>;
  llvm::DenseMap<BlockId, llvm::SmallDenseMap<Run, HostUse>> HostUses;
  void noteHostUse(BlockId Id, const clang::Stmt &Node, HostUse::Kind What) {
    HostUse &Use =
        HostUses[Id].try_emplace({&Node, Running}, What, ++Clock).first->second;
    Use.What = std::max(Use.What, What);
  }
  /// First runs come in the order of execution. These are those of directives.
  unsigned Clock = 0;
  llvm::DenseMap<Run, unsigned> FirstRuns;
  /// The blocks that `memset` has filled with zeros.
  llvm::DenseSet<BlockId> Zeroed;
  /// The blocks that are sized to fit a string, and those that then got one.
  llvm::DenseSet<BlockId> FitString, HoldString;
  /// The context of the code under way.
  ContextId Running = 0;
  /// Notes that \p By gives the pointers at \p Place other targets.
  void noteRepointing(const State &Now, const Value &Place,
                      const clang::Stmt *By);

  /// At the end of \p Call, forgets the blocks in \p Made that have become
  /// unreachable, and takes them off that list. The roots are the cells that
  /// the call has stored pointers in: those of Pointed from \p Since on.
  void collectGarbage(State &Now, llvm::SmallSetVector<BlockId, 8> &Made,
                      size_t Since, ContextId Call);
  /// The cells that pointers have been stored in, in order.
  std::vector<CellId> Pointed;
  /// The steps run and the values joined so far, which budgets are counted in.
  size_t Work = 0;

  /// Joins \p Other into \p Into, and returns whether that changed it. At a
  /// loop's \p Head it widens, and \p Other must come from the back edge.
  bool join(State &Into, const State &Other, const LoopHead *Head = nullptr);
  /// The blocks that the loops now under way map a row at a time, by counter.
  llvm::DenseMap<const Term *, llvm::SmallVector<BlockId, 2>> Swept;

  /// The cells whose targets differ between a loop's rounds, by its Name.
  llvm::DenseMap<const Term *, llvm::SmallSetVector<CellId, 2>> Carried;
  timeline::Timeline Events;
  /// The calls of rowmap.h that have been run, which sites point into.
  std::map<const clang::Stmt *, std::optional<MacroCall>> Macros;

  Memory describe(const State &Now, const Value &Pointer) const;
  void dump(const State &Now, llvm::raw_ostream &Out) const;

private:
  const clang::Stmt *lastCrossing(ContextId Context) const;
  void readDeclarations(const Program &File);
  BlockId add(std::tuple<int, const void *, unsigned> Key, bool &IsNew);
  Value initial(const State &Now, CellId Cell, bool IsElement);
  void put(State &Now, CellId Cell, Value New);
  bool isShared(const State &Now, const Value &Place, const Target &To) const;
  void recallSizes(Value &Pointer, CellId Cell, const Term *Instance) const;
  void routeRows(const State &Now, const Value &Place, Value &Rows);
  void recordStore(CellId Cell, SharedStore Made);
  bool endsWithRound(BlockId Id, const State &AtEnd,
                     const LoopHead &Head) const;
  BlockState joinStatus(BlockState A, BlockState B, const LoopHead *Head) const;

  std::deque<Block> Blocks;
  llvm::DenseMap<std::tuple<int, const void *, unsigned>, BlockId> BlockIds;
  std::vector<std::pair<PathId, const clang::FieldDecl *>> Paths;
  llvm::DenseMap<std::pair<PathId, const clang::FieldDecl *>, PathId> PathIds;
  std::vector<std::pair<BlockId, PathId>> Cells;
  llvm::DenseMap<std::pair<BlockId, PathId>, CellId> CellIds;
  using Call =
      std::tuple<ContextId, const clang::Stmt *, const clang::FunctionDecl *>;
  std::vector<Call> Contexts;
  llvm::DenseMap<Call, ContextId> ContextIds;
  std::deque<FlowSite> Sites;
  std::set<Route> Routes;
  llvm::DenseMap<std::tuple<const void *, const void *, ContextId>, SiteId>
      SiteIds;
  llvm::DenseSet<const clang::Decl *> Declared;
  /// The blocks that have outlived a call that made them.
  llvm::DenseSet<std::pair<BlockId, ContextId>> Outlived;
};

} // namespace rowmap::flow

#endif
