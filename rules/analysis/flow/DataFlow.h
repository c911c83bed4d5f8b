//===- DataFlow.h - Where pointers lead at each program point ---*- C++ -*-===//
//
// An abstract interpreter. It follows Clang's CFG, and inlines calls, so it is
// flow- and context-sensitive: a statement has one ProgramPoint for each chain
// of calls that reaches it. A point can evaluate any expression in its scope.
//
// The abstract state, and the join where two paths meet:
//
//   part             lattice                       join
//   integer          a formula, or unknown         the formula, if equal
//   pointer          a set of blocks, and whether  the union; unknown beyond 16
//                    it may be null or elsewhere
//   reference count  an interval                   the hull; widened at loops
//   "may" flags      false below true              or
//   path conditions  a set of tested formulas      the intersection
//
// A block is a variable, or all that one allocator call makes in one context.
// All elements of an array share one cell. A store is a strong update if it
// surely names one object, and a weak update otherwise. Code that the analysis
// can't see may change all that has escaped to it.
//
// So an answer other than Unknown holds on every path, under the assumptions in
// docs/data-flow.md. Only the evidence for notes depends on the order of paths:
// see join() in domain/Value.h.
//
// To watch it run, set ROWMAP_DUMP_FLOW to a function's name.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_DATAFLOW_H
#define ROWMAP_ANALYSIS_FLOW_DATAFLOW_H

#include "rules/model/Program.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <memory>

namespace rowmap {
namespace flow {
struct Snapshot;
struct Term;
struct Touch;
struct Value;
class AbstractHeap;
} // namespace flow
namespace timeline {
struct Timeline;
} // namespace timeline

enum class Space { Unknown, Host, Device, Managed, Pinned };
enum class Presence { Unknown, Mapped, Unmapped };

/// The name of the C or `std` function that \p Call calls; empty if the user
/// defines it.
llvm::StringRef libraryName(const clang::CallExpr &Call);
/// Whether a file that is linked with \p In defines it, after all.
bool isUserCall(const clang::CallExpr &Call, const Program &In);

/// What a pointer points into. A pointer that may be null is taken not to be.
struct Memory {
  /// Host is plain host memory. The address that `use_device_ptr` or
  /// `acc_deviceptr` gives is Device. Under `unified_shared_memory`, all is
  /// Managed.
  Space Where = Space::Unknown;
  /// Whether OpenMP or OpenACC holds a device copy of it.
  Presence Copy = Presence::Unknown;
  /// The blocks that it may be, as numbers that are equal for aliases. All rows
  /// from one call of an allocator are one block.
  llvm::SmallVector<unsigned, 1> Blocks;
  /// The call or `new` that made it, or else the variable that it is.
  const clang::Expr *Allocation = nullptr;
  const clang::VarDecl *Variable = nullptr;
  /// The directive or call that made the device copy.
  const clang::Stmt *MappedBy = nullptr;
  /// The last calls from one file into another on the way to those two; null
  /// if there are none.
  const clang::Stmt *AllocatedThrough = nullptr, *MappedThrough = nullptr;
  /// For rows: the last assignment or copy that put them in the table.
  const clang::Stmt *StoredBy = nullptr;
  /// Whether it is the device's copy of a host block.
  bool IsDeviceCopy = false;
  /// Whether it stands for several allocations that are alive at once.
  bool IsSummary = false;
  /// Whether the pointer is surely the block's first byte.
  bool IsAtStart = false;
  /// Whether `memset` fills it with zeros, and whether it may have been freed.
  bool IsCleared = false, MayBeFreed = false;
  /// Whether unseen code has had its address.
  bool HasEscaped = false;
  /// Whether a pointer in it may have been attached to its target.
  bool MayBeAttached = false;
  /// Whether a section may have named a member that is a table, with its rows.
  bool IsMappedByMember = false;
  /// Whether a section or a macro of rowmap.h may have mapped it with what it
  /// points to.
  bool HasRows = false;
  /// Whether its device copy surely has more than one reference.
  bool HasSeveralReferences = false;
  /// Whether its device copy may be of only a part of it.
  bool IsPartlyMapped = false;
  /// For rows: whether those that are mapped are mapped in full.
  bool HasWholeRows = false;

  /// Where it is allocated or declared; invalid if that is unknown.
  clang::SourceLocation origin() const;
  /// Whether the two may be the same block.
  bool overlaps(const Memory &Other) const;
};

/// How many elements a pointer leads to, as code.
struct Extent {
  /// It may depend on the index of the element that the pointer is in.
  Bound Length;
  /// Whether it is a string that ends at its terminator; Length is unknown
  /// then.
  bool IsString = false;
  /// Whether it names a member of the pointer's owners, or a local variable.
  bool UsesMembers = false, UsesLocals = false;
  /// The last declaration among the other names in it.
  clang::SourceLocation Latest;
  /// The statements that set the pointer, where many elements have it.
  llvm::SmallVector<const clang::Stmt *, 1> Stores;

  bool isKnown() const { return IsString || Length.isKnown(); }
};

/// An object in the memory of a ProgramPoint. One Object stands for all the
/// elements of an array.
class Object {
public:
  /// A struct whose members a length may name, each after \c Prefix.
  struct Owner {
    const Object *Which;
    std::string Prefix;
  };

  Object(std::shared_ptr<const flow::Snapshot> Taken, flow::Value Place,
         clang::QualType Type, llvm::ArrayRef<const flow::Term *> Counts = {});

  clang::QualType type() const { return Type; }
  Object member(const clang::FieldDecl &Field) const;
  /// The same object, as one of its \p Base classes.
  Object as(clang::QualType Base) const {
    Object Part = *this;
    Part.Type = Base;
    return Part;
  }
  /// What an array holds, or what any type with a targetOf() leads to.
  Object elements() const;

  /// The block that it is, or is a part of.
  Memory storage() const;
  /// Numbers that are equal for the same member of the same block.
  llvm::SmallVector<unsigned, 1> cells() const;
  /// Whether it stands for the elements of an array; or for several objects.
  bool isElement() const;
  bool isMany() const;

  // For a pointer.
  /// Whether it leads nowhere: it is null, or was never set.
  bool isEmpty() const;
  /// Whether something has stored to it on each path, be that a null pointer.
  bool isSet() const;
  /// Also true where it leads to no elements.
  bool mayBeNull() const;
  /// What re-points it on the host while its holder is mapped, or null.
  const clang::Stmt *repointedBy() const;
  /// Whether the stores to it surely leave out some elements of the arrays that
  /// it is in. \p Count, if not null, is how many of the outermost matter.
  bool isSetInPart(const clang::Expr *Count) const;
  /// Whether they may leave out some of the innermost array's first \p Bytes,
  /// where an element has \p Size bytes.
  bool mayBeSetInPart(const clang::Expr &Bytes, int64_t Size) const;
  /// Its extent, in the members of \p Owners, the innermost last, as far as
  /// they do; then in global names; then in local ones. The code is that of
  /// \p User, as for mayName().
  Extent extent(llvm::ArrayRef<Owner> Owners,
                const clang::DeclContext *User) const;

private:
  friend class MemberLengths;
  std::shared_ptr<const flow::Snapshot> Taken;
  std::shared_ptr<const flow::Value> Place;
  clang::QualType Type;
  /// For each call of elements() that has led to it, how many those are; null
  /// where that isn't known.
  llvm::SmallVector<const flow::Term *, 2> Counts;
};

/// The state just before a statement, under one chain of calls. Expressions are
/// evaluated without their side effects; casts may be left on or off, and an
/// array stands for its first element's address.
class ProgramPoint {
public:
  explicit ProgramPoint(std::shared_ptr<const flow::Snapshot> Taken)
      : Taken(std::move(Taken)) {}

  const clang::Stmt &node() const;
  const clang::FunctionDecl &function() const;
  /// The OpenMP or OpenACC kernel that is running; null on the host.
  const Directive *kernel() const;
  /// The calls that lead here, the innermost first.
  llvm::SmallVector<const clang::Stmt *> callers() const;
  /// A number that is equal for points with the same callers().
  unsigned context() const;
  /// For a directive or a loop, a number that grows in the order in which they
  /// are first run.
  unsigned time() const;
  /// In a kernel, the context() of its directive.
  unsigned kernelContext() const;

  /// Prints the place, its callers and the whole state.
  void dump(llvm::raw_ostream &Out) const;

  Memory pointee(const clang::Expr &Pointer) const;
  /// What the slots of \p Table point to; for a \p Depth of 2, their slots.
  Memory rows(const clang::Expr &Table, unsigned Depth = 1) const;
  /// The object that the lvalue \p Object is, or is a part of.
  Memory storage(const clang::Expr &Object) const;
  /// What \p Field points to, in the struct that \p Object is or points to.
  Memory member(const clang::Expr &Object, const clang::FieldDecl &Field) const;
  /// What has become of the blocks of \p Earlier, which another point gave.
  Memory now(const Memory &Earlier) const;
  /// The object that the lvalue \p Named is, or that an rvalue points to.
  Object object(const clang::Expr &Named) const;
  /// Whether nothing has been stored in any slot of \p Table.
  bool hasNoRows(const clang::Expr &Table) const;
  /// The block that node(), a call of an allocator, makes.
  unsigned allocated() const;

  std::optional<int64_t> number(const clang::Expr &Integer) const;
  /// Host or Device for an OpenMP device number that is surely one of them.
  Space side(const clang::Expr &DeviceNumber) const;
  /// Whether \p Here surely has the value that \p There has at \p Other.
  bool isSame(const clang::Expr &Here, const ProgramPoint &Other,
              const clang::Expr &There) const;

  /// The shape of \p Pointer, with the length of each of its levels() that can
  /// be written in the names that are in scope before node(). A table's length
  /// is the number of slots that were filled. The names are those at
  /// \p SpelledAt, if that is given, and may be the fields next to \p Beside in
  /// place of those next to Pointer.
  Shape shape(const clang::Expr &Pointer,
              const ProgramPoint *SpelledAt = nullptr,
              const clang::Expr *Beside = nullptr) const;
  /// The value of \p Integer as text for \p SpelledAt; empty if it has none.
  std::string spell(const clang::Expr &Integer,
                    const ProgramPoint &SpelledAt) const;
  /// Whether \p Count slots of \p Table have been filled, from \p First on, or
  /// from the start if that is null.
  std::optional<bool> isFilled(const clang::Expr &Table,
                               const clang::Expr *First,
                               const clang::Expr &Count) const;
  /// Whether \p Count is surely the number of elements in the rows of \p Table.
  bool isSlabLength(const clang::Expr &Count, const clang::Expr &Table) const;
  /// For the point of an Access to a row of a slab: whether it may lie outside
  /// the extent that the distance between the rows suggests.
  bool mayLeaveRow() const;
  /// Whether \p Bytes is surely the size of the filled slots of \p Table, for 1
  /// level, or of all their rows, for 2. Bytes is evaluated at \p BytesAt, if
  /// that is given.
  bool isSizeOf(const clang::Expr &Bytes, const clang::Expr &Table,
                unsigned Levels, const ProgramPoint *BytesAt = nullptr) const;
  /// The same for their number, times any `sizeof`.
  bool isCountOf(const clang::Expr &Bytes, const clang::Expr &Table,
                 unsigned Levels) const;
  /// Whether the size of each row of \p Table is surely a multiple of \p Bytes.
  bool hasRowsInUnits(const clang::Expr &Table, uint64_t Bytes) const;
  /// Whether two slots of \p Table, at any level, may hold the same row.
  bool mayRepeatRows(const clang::Expr &Table) const;
  /// Whether one of the slots that were filled, at any level, may be null.
  bool mayHaveNullRows(const clang::Expr &Table) const;
  /// Whether \p Table surely has no slots beyond those that were filled.
  bool isFull(const clang::Expr &Table) const;
  /// Whether the rows of \p Table are cut from one block and may overlap in
  /// part: the block is larger than they are together, or one is out of step.
  bool mayOverlapRows(const clang::Expr &Table) const;

private:
  friend class DataFlow;
  std::shared_ptr<const flow::Snapshot> Taken;
};

/// A read or a write through a pointer.
struct Access {
  /// Its node() is the lvalue, such as `a[i][j]`.
  ProgramPoint When;
  Memory Accessed;
  bool IsWrite = false;

  /// In a kernel: the host's expression that the kernel started from, and how
  /// many tables it went through from there. `a[i][j]` has `a` and 1.
  const clang::Expr *Root = nullptr;
  unsigned Depth = 0;
  /// The last of those tables.
  Memory Table;
  /// Whether the device's copy of that table surely holds host addresses.
  bool IsUnattached = false;
  /// Whether a map of `a[0][...]` has attached its first slot, though.
  bool HasFirstRow = false;
};

/// All that one run of an OpenMP or OpenACC kernel does with memory.
struct Footprint {
  struct Use {
    /// The first access, and the first that writes; the second may be null.
    const clang::Expr *First = nullptr, *Write = nullptr;
  };
  const Directive *Kernel = nullptr;
  /// Before its maps take effect, and just before they end.
  const ProgramPoint *Start = nullptr, *End = nullptr;
  /// By the numbers in Memory::Blocks, and by those of Object::cells().
  llvm::DenseMap<unsigned, Use> Blocks, Cells;
  /// The host's pointers that its writes start from.
  llvm::SmallPtrSet<const clang::ValueDecl *, 2> WritesThrough;
  /// The virtual calls on objects in host memory, each with its object.
  llvm::SmallVector<std::pair<const clang::Expr *, Memory>, 0> VirtualCalls;
  /// Whether it follows a pointer of which nothing is known.
  bool LeavesSight = false;
};

/// A list item of a directive, or a call of OpenACC's runtime, or a write.
struct FlowSite {
  const clang::Stmt *Node = nullptr;
  /// Both null unless Node is a directive.
  const Directive *On = nullptr;
  DataItem Written = {};
  /// As ProgramPoint::context().
  unsigned Context = 0;
  /// The last call from one file into another on the way here, or null.
  const clang::Stmt *Through = nullptr;
};

/// A kernel's results that are dropped before the copy that was to fetch them.
struct LostResults {
  Memory Block;
  FlowSite Mapped, Written, Dropped, Fetched;
  /// Whether the fetch comes first, and another reference defeats it.
  bool FetchIsEarly = false;
};

/// A call or a function that the analysis had to leave out.
struct Omission {
  clang::SourceLocation Location;
  /// Fits after "the analysis gave up here: ".
  llvm::StringRef Reason;
};

/// Covers all linked files. Get it with `Unit::get<DataFlow>()`. CUDA kernels
/// are not entered.
class DataFlow : SpansFiles {
public:
  explicit DataFlow(const Program &In);
  ~DataFlow();

  /// The points before each directive, call, launch and `delete`, in the order
  /// of execution. A file that offloads nothing has none.
  llvm::ArrayRef<ProgramPoint> points() const { return Points; }
  /// Those of one statement, which may also be a loop of the host's outside
  /// host-only calls. None if it is never reached.
  llvm::ArrayRef<ProgramPoint> at(const clang::Stmt &Node) const;
  /// The points at the ends of kernels and data regions.
  llvm::ArrayRef<ProgramPoint> after(const clang::Stmt &Node) const;

  /// The host's accesses to Device memory, and those of OpenMP and OpenACC
  /// kernels to known memory, if they go through a table or the kernel is given
  /// device pointers.
  llvm::ArrayRef<Access> accesses() const { return Accesses; }
  llvm::ArrayRef<Footprint> footprints() const { return Footprints; }
  llvm::ArrayRef<LostResults> lostResults() const { return Lost; }

  /// What the program does with its data; null if it offloads nothing. Its
  /// blocks are numbered as in Memory::Blocks.
  const timeline::Timeline *timeline() const;
  /// The Event::Site of one of its events. A macro of rowmap.h has a directive
  /// that is none of the Program's.
  const FlowSite &site(unsigned Id) const;
  /// As ProgramPoint::callers(), for a FlowSite::Context.
  llvm::SmallVector<const clang::Stmt *> callers(unsigned Context) const;

  /// Where a fault may have gone unseen, because the analysis gave up.
  llvm::ArrayRef<Omission> omissions() const { return Omissions; }

  /// Whether the host may use \p Block while its copy lacks a kernel's results:
  /// between a drop and the next fetch, or after a CUDA kernel has written the
  /// rows of a table that was copied from it.
  bool isUsedWhileStale(const Memory &Block) const;

  /// A statement for which \p IsWanted holds, and in or under which the host
  /// uses \p Block, or with \p OnlyWrites may change it; otherwise null.
  const clang::Stmt *
  findHostUse(unsigned Block, bool OnlyWrites,
              llvm::function_ref<bool(const clang::Stmt &)> IsWanted) const;
  /// The first assignment to \p Block by the host between two time()s, or null.
  const clang::Stmt *findHostStore(unsigned Block, unsigned After,
                                   unsigned Before) const;
  /// Whether unseen code may get \p Block while it is mapped.
  bool escapesWhileMapped(const Memory &Block) const;
  /// All mappers, and whether one that may be in use maps what \p Field points
  /// to.
  llvm::ArrayRef<const clang::OMPDeclareMapperDecl *> mappers() const;
  bool isMappedByMapper(const clang::FieldDecl &Field) const;
  /// Whether a file requires `unified_shared_memory`.
  bool sharesMemory() const;

  /// Whether \p Function may also run in ways that have no points: from
  /// a file that isn't linked, through a pointer, or beyond the analysis's
  /// budget. A fix that depends on its arguments isn't safe then.
  bool hasUnseenCallers(const clang::FunctionDecl &Function) const;
  /// Whether no such function lies on the way from the allocation of \p Block
  /// to \p When, so that no other block can come that way unseen.
  /// With \p TrustsHeaders, a function has no unseen callers merely because it
  /// is defined in a header, as most methods are.
  bool comesOnlyFromHere(const Memory &Block, const ProgramPoint &When,
                         bool TrustsHeaders = false) const;

private:
  void gatherFootprints(llvm::ArrayRef<flow::Touch> Touches);

  std::unique_ptr<flow::AbstractHeap> Heap;
  std::vector<ProgramPoint> Points;
  std::vector<Access> Accesses;
  std::vector<Footprint> Footprints;
  std::vector<LostResults> Lost;
  std::vector<Omission> Omissions;
  llvm::DenseMap<const clang::Stmt *, llvm::SmallVector<ProgramPoint, 1>>
      ByNode, EndsByNode;
  llvm::DenseSet<const clang::FunctionDecl *> CalledUnseen, InHeaders;
};

/// The point of \p Node under the calls of \p Context, or null.
const ProgramPoint *pointOf(const clang::Stmt &Node, unsigned Context,
                            const DataFlow &Flow);

/// The point at which the kernel of \p Inside began, or null.
const ProgramPoint *startOfKernel(const ProgramPoint &Inside,
                                  const DataFlow &Flow);

} // namespace rowmap

#endif
