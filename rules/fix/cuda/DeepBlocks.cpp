//===- DeepBlocks.cpp - Makes the copies of a device block deep -----------===//
//
// rowmap.h keeps a record for each block that it has filled, by the block's
// address. So the calls may stand in any functions, but each call that fills,
// fetches or frees the block must be found.
//
//===----------------------------------------------------------------------===//

#include "rules/fix/cuda/DeepCopies.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using llvm::Error;

namespace rowmap::cuda {

namespace {

class BlockPlanner {
public:
  BlockPlanner(const Memory &Device, Unit &Any)
      : Any(Any), Events(Any.get<CudaEvents>()), Flow(Events.flow()),
        Index(Any.get<UseIndex>()), Origin(Device.origin()) {
    Blocks.insert_range(Device.Blocks);
  }

  Expected<Fix> run();

  /// The blocks that share a call which fills them.
  llvm::SetVector<unsigned> Blocks;

private:
  bool isOwn(const Memory &Block) const {
    return llvm::any_of(Block.Blocks,
                        [&](unsigned Id) { return Blocks.contains(Id); });
  }
  Unit &unitOf(const CudaCall &Call) const {
    return Any.at(Call.Node->getBeginLoc());
  }
  const CudaEvent *lastSend(const CudaEvent &Before, const Memory &Block) const;
  bool isOtherMember(const Expr &Device) const;

  Error addBlock(unsigned Block);
  Error addCopy(const CudaEvent &Event, bool ToDevice);
  Error checkBlock(unsigned Block) const;
  Error checkSharing() const;
  bool mayBeGone(const CudaEvent &Send, const CudaEvent &Fetch) const;
  Expected<StringRef> chooseFetch(const CudaEvent &Fetch) const;
  Expected<Fix> planFetch(const CudaCall &Copy) const;
  Expected<Fix> planFree(const CudaCall &Free) const;

  Unit &Any;
  const CudaEvents &Events;
  const DataFlow &Flow;
  const UseIndex &Index;
  const SourceLocation Origin;
  llvm::SetVector<const CudaEvent *> Sends, Fetches, Frees;
  /// The addresses of the members that are copied by themselves.
  SmallVector<const Expr *> MemberCopies;
  LinkList Links;
};

constexpr StringRef FetchAll = "ROWMAP_CUDA_FETCH";
constexpr StringRef FetchShallow = "ROWMAP_CUDA_FETCH_SHALLOW";
constexpr StringRef FetchInto = "ROWMAP_CUDA_FETCH_INTO";

} // namespace

/// The member that \p Pointer is the address of, or is an array; or null.
static const MemberExpr *memberAt(const Expr &Pointer) {
  if (const UnaryOperator *Address = asOperator(&Pointer, UO_AddrOf))
    return dyn_cast<MemberExpr>(Address->getSubExpr()->IgnoreParens());
  return Pointer.getType()->isArrayType() ? dyn_cast<MemberExpr>(&Pointer)
                                          : nullptr;
}

/// Whether \p Device is the address of a member that no deep copy changes.
bool BlockPlanner::isOtherMember(const Expr &Device) const {
  const Decl *Field =
      Index.program().linkage().canonical(*memberAt(Device)->getMemberDecl());
  return llvm::none_of(Links, [&](const KernelLink *Link) {
    return Link->Target.Where == Space::Host &&
           llvm::is_contained(Link->Steps, Field);
  });
}

Error BlockPlanner::addCopy(const CudaEvent &Event, bool ToDevice) {
  const CudaCall &Copy = Event.Call;
  const Expr &Device = ToDevice ? *Copy.Target : *Copy.Source;
  const Expr &Host = ToDevice ? *Copy.Source : *Copy.Target;
  if (memberAt(Device)) {
    MemberCopies.push_back(&Device);
    return Error::success();
  }
  const SourceLocation At = Copy.Node->getBeginLoc();
  const QualType Element = elementOf(Host.getType());
  const Space Near = Event.When.pointee(Host).Where;
  const std::optional<CopyKind> Kind =
      Copy.kind(unitOf(Copy).program().context());
  if (Copy.Height || Element.isNull() || Element->isArrayType() ||
      !(Element->isPointerType() || holdsPointers(Element)) ||
      (Near != Space::Host && Near != Space::Pinned) ||
      (Kind && Kind != (ToDevice ? HostToDevice : DeviceToHost)))
    return refuse(At,
                  "this isn't a plain copy between the device's structs and "
                  "the host's",
                  CopyByHand);
  if (!Event.When.pointee(Device).IsAtStart)
    return refuse(At, "this copy may not start at the device's first struct",
                  "copy all of them in one call, and run rowmap again");
  (ToDevice ? Sends : Fetches).insert(&Event);
  return Error::success();
}

/// Sorts the calls that name \p Block, and adds the blocks that go with it.
Error BlockPlanner::addBlock(unsigned Block) {
  for (const CudaEvent *Event : Events.on(Block)) {
    const CudaCall &Call = Event->Call;
    if (Call.Action == RoutineKind::Free)
      Frees.insert(Event);
    if (Call.Action != RoutineKind::Copy)
      continue;
    if (!llvm::is_contained(Event->When.pointee(*Call.Target).Blocks, Block)) {
      if (Error Why = addCopy(*Event, /*ToDevice=*/false))
        return Why;
      continue;
    }
    if (Error Why = addCopy(*Event, /*ToDevice=*/true))
      return Why;
    for (const CudaEvent *Same : eventsOfText(*Call.Node, Events)) {
      if (llvm::errorToBool(addCopy(*Same, /*ToDevice=*/true)))
        return refuse(Call.Node->getBeginLoc(),
                      "this call also copies other data than these structs",
                      "give them a copy of their own, and run rowmap again");
      if (Sends.contains(Same))
        Blocks.insert_range(Same->When.pointee(*Same->Call.Target).Blocks);
    }
  }
  return Error::success();
}

/// Refuses a block that code out of sight may fetch or free.
Error BlockPlanner::checkBlock(unsigned Block) const {
  const CudaEvent *Made = Events.allocationOf(Block);
  const Memory Own{.Blocks = {Block}};
  if (!Made)
    return refuse(Sends.front()->Call.Node->getBeginLoc(),
                  "where the target of this copy comes from doesn't show",
                  CopyByHand);
  const SourceLocation At = Made->Call.Node->getBeginLoc();
  for (const ProgramPoint &When : Flow.points())
    if (When.now(Own).HasEscaped)
      return refuse(At,
                    "code that the analysis can't follow gets this block, and "
                    "may copy or free it",
                    CopyByHand);
  const SmallVector<const Stmt *> Calls = Made->When.callers();
  const FunctionDecl *Root =
      Calls.empty() ? &Made->When.function() : Index.function(*Calls.back());
  const auto IsFree = [&](const CudaEvent *Event) {
    return Frees.contains(Event);
  };
  if (!(Root && Root->isMain()) && llvm::none_of(Events.on(Block), IsFree))
    return refuse(At, "nothing in sight frees this block", CopyByHand);
  return Error::success();
}

/// The last copy into \p Block that runs before \p Before, or null.
const CudaEvent *BlockPlanner::lastSend(const CudaEvent &Before,
                                        const Memory &Block) const {
  const CudaEvent *Last = nullptr;
  for (const CudaEvent *Send : Sends)
    if (Send < &Before && Send > Last &&
        Send->When.pointee(*Send->Call.Target).overlaps(Block))
      Last = Send;
  return Last;
}

/// Two blocks that are filled from different structs get two copies of what
/// those share.
Error BlockPlanner::checkSharing() const {
  const auto SourceOf = [&](const KernelLink &Link) {
    SmallVector<unsigned, 1> Sources;
    for (const CudaEvent *Event : Events.on(Link.Holder->Blocks.front()))
      if (Event < Link.Event && Event->Call.Action == RoutineKind::Copy &&
          Event->When.pointee(*Event->Call.Target).overlaps(*Link.Holder))
        Sources = Event->When.pointee(*Event->Call.Source).Blocks;
    return Sources;
  };
  for (const KernelLink *Link : Links) {
    LinkList Others;
    for (const KernelLink &Other : Any.get<KernelLinks>().all()) {
      const bool IsSent = Other.Holder && Other.Holder->Where == Space::Device;
      if (Other.Target.overlaps(Link->Target) &&
          (IsSent ? !Other.Holder->overlaps(*Link->Holder) &&
                        SourceOf(Other) != SourceOf(*Link)
                  : Other.Event > lastSend(*Link->Event, *Link->Holder)))
        Others.push_back(&Other);
    }
    if (Error Why = checkLinks(Link, Others))
      return Why;
  }
  return Error::success();
}

/// Whether host data that \p Send takes along may have ended before \p Fetch.
bool BlockPlanner::mayBeGone(const CudaEvent &Send,
                             const CudaEvent &Fetch) const {
  Memory Data;
  llvm::DenseSet<const FunctionDecl *> Running{&Fetch.When.function()};
  for (const Stmt *Call : Fetch.When.callers())
    Running.insert(Index.function(*Call));
  for (const KernelLink *Link : Links) {
    const Memory &Target = Link->Target;
    if (Target.Where != Space::Host || Link->Event < &Send ||
        Link->Event > &Fetch)
      continue;
    llvm::append_range(Data.Blocks, Target.Blocks);
    // A variable or a vector ends without a call.
    const Stmt *Made = Target.Variable ? Index.declaration(*Target.Variable)
                       : isa_and_nonnull<CXXConstructExpr, CXXMemberCallExpr>(
                             Target.Allocation)
                           ? Target.Allocation
                           : static_cast<const Stmt *>(nullptr);
    const FunctionDecl *Maker = Made ? Index.function(*Made) : nullptr;
    if (Maker && !isa<CXXMethodDecl>(Maker) && !Running.contains(Maker))
      return true;
  }
  const auto Is = [](const CudaEvent &Event, const ProgramPoint &When) {
    return &When.node() == Event.Call.Node &&
           When.context() == Event.When.context();
  };
  return llvm::any_of(
      Flow.points()
          .drop_until([&](const ProgramPoint &When) { return Is(Send, When); })
          .take_until(
              [&](const ProgramPoint &When) { return Is(Fetch, When); }),
      [&](const ProgramPoint &When) {
        const auto *Delete = dyn_cast<CXXDeleteExpr>(&When.node());
        const auto *Call = dyn_cast<CallExpr>(&When.node());
        const Expr *Freed = Delete ? Delete->getArgument()
                            : Call && libraryName(*Call) == "free"
                                ? Call->getArg(0)
                                : nullptr;
        return Freed && When.pointee(*Freed).overlaps(Data);
      });
}

/// The macro for one run of a copy back.
Expected<StringRef> BlockPlanner::chooseFetch(const CudaEvent &Fetch) const {
  const Expr &Host = *Fetch.Call.Target;
  const Memory Target = Fetch.When.pointee(Host);
  const CudaEvent *Send =
      lastSend(Fetch, Fetch.When.pointee(*Fetch.Call.Source));
  if (!Send)
    return FetchAll;
  const bool IsSource = Target.overlaps(Send->When.pointee(*Send->Call.Source));
  if (IsSource && !mayBeGone(*Send, Fetch))
    return FetchAll;
  if (IsSource && mayWrite(Links))
    return refuse(Host.getBeginLoc(),
                  "data that was sent with these structs may be gone here",
                  "keep it until after this copy, and run rowmap again");
  bool HasTargets = false;
  reachOf(objectBehind(Host, Fetch.When), [&](ArrayRef<const Reach *> Path) {
    const Object &Pointer = Path.back()->At.front();
    const Route Steps = routeOf(Path, Index.program().linkage());
    HasTargets |=
        Pointer.type()->isPointerType() && !Pointer.isEmpty() &&
        llvm::any_of(Links, [&](const KernelLink *Link) {
          return Link->Steps == Steps && Link->Target.Where == Space::Host;
        });
    return false;
  });
  if (!IsSource && HasTargets)
    return FetchInto;
  if (!mayWrite(Links))
    return FetchShallow;
  return refuse(Host.getBeginLoc(),
                "these structs point to no memory for the kernel's results",
                "copy back to the structs that were sent, or give these "
                "memory of their own, and run rowmap again");
}

Expected<Fix> BlockPlanner::planFetch(const CudaCall &Copy) const {
  StringRef Macro;
  bool ServesOthers = false;
  for (const CudaEvent *Event : eventsOfText(*Copy.Node, Events)) {
    ServesOthers |= !Fetches.contains(Event);
    if (!Fetches.contains(Event))
      continue;
    Expected<StringRef> Own = chooseFetch(*Event);
    if (!Own)
      return Own.takeError();
    Macro = Macro.empty() || Macro == *Own ? *Own : "?";
  }
  // Without a walk, the macro copies any other block as cudaMemcpy does.
  if (Macro == "?" || (ServesOthers && Macro == FetchInto))
    return refuse(Copy.Node->getBeginLoc(),
                  "this copy is used in ways that need different edits",
                  "give each use its own function, and run rowmap again");
  return replaceCopy(Copy, *Copy.Target, Macro,
                     Macro == FetchInto ? ArrayRef(Links)
                                        : ArrayRef<const KernelLink *>(),
                     unitOf(Copy));
}

Expected<Fix> BlockPlanner::planFree(const CudaCall &Free) const {
  Unit &File = unitOf(Free);
  if (!Free.is("cudaFree"))
    return refuse(
        Free.Node->getBeginLoc(), "this wouldn't free the copies of the data",
        spelledFor(File.program().context(),
                   "use 'cudaMalloc' and 'cudaFree', and run rowmap again"));
  Expected<std::string> Block = argumentText(*Free.Node->getArg(0), File);
  if (!Block)
    return Block.takeError();
  return replaceWith({"ROWMAP_CUDA_FREE", {*Block}}, *Free.Node, *Free.Node,
                     File);
}

Expected<Fix> BlockPlanner::run() {
  // The list grows on the way.
  for (size_t I = 0; I < Blocks.size(); ++I)
    if (Error Why = addBlock(Blocks[I]))
      return std::move(Why);
  for (const KernelLink &Link : Any.get<KernelLinks>().all())
    if (Link.Holder && isOwn(*Link.Holder))
      Links.push_back(&Link);
  if (Links.empty() || Sends.empty())
    return refuse(Origin, "no copy in sight fills these structs for a kernel",
                  CopyByHand);
  if (Error Why = checkSharing())
    return std::move(Why);
  for (const Expr *Member : MemberCopies)
    if (!isOtherMember(*Member))
      return refuse(Member->getBeginLoc(),
                    "this copies one of the pointers by itself", CopyByHand);
  for (const KernelLink *Link : Links)
    if (Link->MayBeWritten && Flow.isUsedWhileStale(Link->Target) &&
        Link->Target.Where == Space::Host && Fetches.empty())
      return refuse(
          Link->Argument->getBeginLoc(),
          "the host uses the data of '" + Link->Text +
              "' after this kernel may have written it, and nothing "
              "copies it back",
          spelledFor(
              Any.program().context(),
              "copy the structs back with 'cudaMemcpy' after the kernel, "
              "and run rowmap again"));

  Fix All;
  llvm::DenseSet<const CallExpr *> Seen;
  for (const CudaEvent *Event :
       llvm::concat<const CudaEvent *const>(Sends, Fetches, Frees)) {
    const CudaCall &Call = Event->Call;
    if (!Seen.insert(Call.Node).second)
      continue;
    Expected<Fix> Own = Sends.contains(Event) ? replaceCopy(Call, *Call.Source,
                                                            "ROWMAP_CUDA_SEND",
                                                            Links, unitOf(Call))
                        : Fetches.contains(Event) ? planFetch(Call)
                                                  : planFree(Call);
    if (!Own)
      return Own;
    All.append(std::move(*Own));
  }
  for (const unsigned Block : Blocks)
    if (Error Why = checkBlock(Block))
      return std::move(Why);
  return ifConsistent(std::move(All));
}

Expected<Fix> sendDeeply(const Memory &Device, llvm::DenseSet<unsigned> &Blocks,
                         Unit &File) {
  if (Device.Where != Space::Device)
    return refuse(
        Device.origin(),
        "the host and the device share these structs, and so their "
        "pointers",
        spelledFor(File.program().context(),
                   "allocate what they point to with 'cudaMallocManaged' too"));
  BlockPlanner Planner(Device, File);
  Expected<Fix> Made = Planner.run();
  Blocks.insert_range(Planner.Blocks);
  return Made;
}

} // namespace rowmap::cuda
