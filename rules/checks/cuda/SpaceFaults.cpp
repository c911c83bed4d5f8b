//===- SpaceFaults.cpp - CUDA calls that get the wrong side ---------------===//

#include "rules/analysis/cuda/DeviceVariable.h"
#include "rules/fix/cuda/Indexing.h"
#include "rules/fix/cuda/Spaces.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {
namespace {

StringRef memoryName(bool IsDevice) {
  return IsDevice ? "device memory" : "host memory";
}

bool isPointer(const Expr &Value) {
  return Value.getType()->isPointerType() || Value.getType()->isArrayType();
}

/// Whether the cuBLAS handle of \p Call surely takes its scalars from the
/// device, or surely from the host.
std::optional<bool> hasDeviceScalars(const CudaCall &Call,
                                     const UseIndex &Index) {
  const VarDecl *Handle = namedVariable(Call.Handle);
  const DeclStmt *Declaration = Handle ? Index.declaration(*Handle) : nullptr;
  if (!Declaration)
    return std::nullopt;
  std::optional<bool> Mode;
  bool IsPast = false;
  for (const DeclRefExpr *Use : Index.uses(*Handle)) {
    IsPast |= Use == Call.Handle;
    const Stmt *User = Index.user(*Use);
    if (isa_and_nonnull<UnaryOperator>(User))
      User = Index.user(*cast<Expr>(User));
    const std::optional<CudaCall> Other =
        User ? readCudaCall(*User) : std::nullopt;
    if (!Other)
      return std::nullopt;
    if (Other->Name == "cublasCreate" && !IsPast)
      Mode = false;
    if (Other->Name != "cublasSetPointerMode")
      continue;
    bool IsDevice = false;
    if (Index.parent(*User) != Index.parent(*Declaration) ||
        !Other->Node->getArg(1)->EvaluateAsBooleanCondition(
            IsDevice, Index.program().context()))
      return std::nullopt;
    if (!IsPast)
      Mode = IsDevice;
  }
  return Mode;
}

/// The local `std::vector` with the standard allocator that \p Pointer is the
/// `data()` of, or null.
const VarDecl *vectorOf(const Expr &Pointer) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(&Pointer);
  const CXXMethodDecl *Method = Call ? Call->getMethodDecl() : nullptr;
  if (!Method || !Method->getIdentifier() || Method->getName() != "data")
    return nullptr;
  const auto *Class =
      dyn_cast<ClassTemplateSpecializationDecl>(Method->getParent());
  if (!Class || !Class->isInStdNamespace() || Class->getName() != "vector")
    return nullptr;
  const TagDecl *Allocator =
      Class->getTemplateArgs().asArray().back().getAsType()->getAsTagDecl();
  const VarDecl *Vector = namedVariable(Call->getImplicitObjectArgument());
  return Allocator && Allocator->isInStdNamespace() &&
                 Allocator->getName() == "allocator" && Vector &&
                 Vector->isLocalVarDecl() &&
                 !Vector->getType()->isReferenceType()
             ? Vector
             : nullptr;
}

/// Whether no function registers memory with CUDA, or replaces `new`.
bool hasPlainHeap(const Program &In) {
  bool IsPlain = true;
  for (const FunctionDecl *Function : In.functions()) {
    IsPlain &= !Function->isReplaceableGlobalAllocationFunction();
    walk(Function->getBody(), [&](const Stmt &Node, const Stmt *) {
      const std::optional<CudaCall> Call = readCudaCall(Node);
      IsPlain &= !Call || Call->Action != CudaAction::Register;
    });
  }
  return IsPlain;
}

class SpaceFaultFinder {
public:
  SpaceFaultFinder(Unit &File, const CudaEvents &Events)
      : Events(Events), Index(Events.index()),
        Context(Index.program().context()), Tables(File, Events) {}

  std::vector<Finding> run() {
    for (const CudaEvent &Event : Events.all())
      check(Event);
    for (const Access &Found : Events.flow().accesses())
      if (isPointerInCudaMemory(Found) && !Events.slot(Found.When.node()))
        reportMember(cast<Expr>(Found.When.node()), Found.Accessed);
    for (const auto &[Call, Passed] : Calls)
      for (const size_t I : Passed.Findings) {
        Findings[I].resolve(
            passDeviceAddresses(*Call, Passed.Arguments.getArrayRef()));
        if (Findings[I].Fix)
          Findings[I].FixKey = Call;
      }
    return std::move(Findings);
  }

private:
  /// As Moment::pointee(), but knows the elements of a vector too.
  Memory pointee(const CudaEvent &Event, const Expr &Pointer) const {
    Memory Block = Event.When.pointee(Pointer);
    const VarDecl *Vector = vectorOf(Pointer);
    if (Vector && Block.Where == Space::Unknown &&
        hasPlainHeap(Index.program()) && !Events.flow().sharesMemory()) {
      Block.Where = Space::Host;
      Block.Variable = Vector;
    }
    return Block;
  }

  void check(const CudaEvent &Event) {
    const CudaCall &Call = Event.Call;
    if (Call.Action == CudaAction::Copy)
      checkKind(Event);
    if (Call.Action == CudaAction::Free || Call.Action == CudaAction::Fill)
      checkTarget(Event);
    for (const PassedPointer &Given : Event.Passed)
      if (Given.Field && !isTableType(Given.Field->getType()))
        checkField(Event, Given);
    for (const CudaArgument &Argument : Call.Arguments)
      if (isPointer(*Argument.Value))
        Argument.FollowsPointerMode ? checkScalar(Event, *Argument.Value)
                                    : checkArgument(Event, *Argument.Value);
  }

  Finding &add(const Expr &At, const Twine &Message) {
    Findings.push_back({At.getSourceRange(), Message.str()});
    return Findings.back();
  }

  void noteBlock(Finding &Found, const Memory &Block, const Expr &Pointer) {
    noteOrigin(Found, Block,
               "the memory of " + quoted(Pointer, Context) + " is");
    if (Block.Copy == Presence::Mapped && Block.MappedBy)
      Found.Notes.push_back(
          {Block.MappedBy->getBeginLoc(), "it gets a device copy here"});
  }

  void reportMember(const Expr &Member, const Memory &Block) {
    Finding &Found =
        add(Member, "the host accesses " + quoted(Member, Context) +
                        ", which is in device memory");
    noteOrigin(Found, Block, "that memory is");
    Found.leave({Member.getBeginLoc(), "the host needs a copy of this pointer",
                 "keep the pointer in a host variable, and send it to the "
                 "device with 'cudaMemcpy'"});
  }

  void checkField(const CudaEvent &Event, const PassedPointer &Given) {
    if (Given.Block.Where != Space::Host || Events.mayBePatched(Event, Given) ||
        !Given.use(Index).TouchesBlock)
      return;
    const std::string Name = "'" + Given.Field->getNameAsString() + "'";
    Finding &Found =
        add(*Given.Argument, "the member " + Name + " of " +
                                 quoted(*Given.Argument, Context) +
                                 " is a host address, but the kernel accesses "
                                 "it on the device");
    noteOrigin(Found, Given.Block, "its memory is");
    Found.leave({Given.Argument->getBeginLoc(),
                 "the kernel needs a struct of its own",
                 "copy the data to a device buffer, and give the kernel a "
                 "struct whose " +
                     Name + " points to that"});
  }

  /// `cudaFree`, `cudaFreeHost` and `cudaMemset`.
  void checkTarget(const CudaEvent &Event) {
    const CudaCall &Call = Event.Call;
    const Memory Block = pointee(Event, *Call.Target);
    const bool WantsPinned = Call.Memory == CudaMemory::Pinned;
    const bool IsDevice = Block.Where == Space::Device;
    const bool IsPinned = Block.Where == Space::Pinned && !WantsPinned &&
                          Call.Action == CudaAction::Free;
    if (Block.Where != Space::Host && !(WantsPinned && IsDevice) && !IsPinned)
      return;
    Finding &Found =
        add(*Call.Target,
            "'" + Call.Name + "' fails: " + quoted(*Call.Target, Context) +
                " is " + memoryName(IsDevice) + ", not " +
                (WantsPinned ? "pinned memory" : "device memory"));
    noteBlock(Found, Block, *Call.Target);
    const StringRef Other = Call.Action == CudaAction::Fill ? "use 'memset'"
                            : IsDevice ? "use 'cudaFree'"
                                       : "release it the way it was allocated";
    Found.leave({Call.Target->getBeginLoc(),
                 "either the pointer or the routine may be the wrong one",
                 ("name the pointer that was meant, or " + Other).str()});
  }

  /// The kind that the pointers of a copy call for, if both are known.
  std::optional<CopyKind> rightKind(const CudaEvent &Event) const {
    const Space From = pointee(Event, *Event.Call.Source).Where;
    const Space To = pointee(Event, *Event.Call.Target).Where;
    for (const Space Side : {From, To})
      if (Side == Space::Unknown || Side == Space::Managed)
        return std::nullopt;
    return copyKind(From == Space::Device, To == Space::Device);
  }

  void checkKind(const CudaEvent &Event) {
    const CudaCall &Copy = Event.Call;
    const std::optional<CopyKind> Kind = Copy.kind(Context);
    if (!Kind)
      return;
    std::string Facts;
    Finding Found{Copy.Direction->getSourceRange()};
    for (const auto &[Pointer, IsSaidDevice] :
         {std::pair(Copy.Target, writesDevice(*Kind)),
          std::pair(Copy.Source, readsDevice(*Kind))}) {
      const Memory Block = pointee(Event, *Pointer);
      // A row of a device table has the other check's finding.
      if (Events.slot(*Pointer) ||
          Block.Where != (IsSaidDevice ? Space::Host : Space::Device))
        continue;
      Facts += (Facts.empty() ? "" : " and ") + quoted(*Pointer, Context) +
               " is " + memoryName(!IsSaidDevice).str();
      noteBlock(Found, Block, *Pointer);
    }
    if (Facts.empty())
      return;
    Found.Message =
        ("'" + spelling(*Kind) + "' contradicts this copy's pointers: " + Facts)
            .str();
    Found.resolve(correctKind(Event));
    Findings.push_back(std::move(Found));
  }

  Expected<Fix> correctKind(const CudaEvent &Event) const {
    const CudaCall &Copy = Event.Call;
    const std::optional<CopyKind> Right = rightKind(Event);
    auto Refuse = [&](const Twine &Reason) {
      return refuse(Copy.Direction->getBeginLoc(), Reason,
                    "if the pointers are right, write '" +
                        (Right ? spelling(*Right) : "cudaMemcpyDefault") + "'");
    };
    if (!Right || readsDevice(*Right) == writesDevice(*Right))
      return Refuse("one of the pointers may be what is wrong");
    const Expr &Host = writesDevice(*Right) ? *Copy.Source : *Copy.Target;
    if (pointee(Event, Host).Copy == Presence::Mapped)
      return Refuse("the device copy of " + quoted(Host, Context) +
                    " may be what was meant");
    if (!Events.flow().comesOnlyFromHere(pointee(Event, Host), Event.When) ||
        llvm::any_of(Events.at(*Copy.Node), [&](const CudaEvent *Other) {
          return rightKind(*Other) != Right;
        }))
      return Refuse("other callers may give this copy other pointers");
    return fixCopyKind(Copy, *Right, Index);
  }

  void checkScalar(const CudaEvent &Event, const Expr &Scalar) {
    const Memory Block = pointee(Event, Scalar);
    const std::optional<bool> WantsDevice = hasDeviceScalars(Event.Call, Index);
    if (!WantsDevice ||
        Block.Where != (*WantsDevice ? Space::Host : Space::Device))
      return;
    Finding &Found = add(
        Scalar, quoted(Scalar, Context) + " is " + memoryName(!*WantsDevice) +
                    ", but in the handle's pointer mode '" + Event.Call.Name +
                    "' takes it for " + memoryName(*WantsDevice));
    noteBlock(Found, Block, Scalar);
    Found.leave({Scalar.getBeginLoc(),
                 "either the pointer or the mode may be the wrong one",
                 "pass the other side's scalar, or call "
                 "'cublasSetPointerMode' first"});
  }

  void checkArgument(const CudaEvent &Event, const Expr &Argument) {
    const Memory Block = pointee(Event, Argument);
    if (Block.Where != Space::Host ||
        !kernelUse(Argument, Index).needsBlock() ||
        leadsKernelToHostRows(Event.When, Argument, Index))
      return;
    const Handover From = Events.origin(Event, Argument, /*AsItIs=*/false);
    HostCall &Passed = Calls[From.Call];
    if (!Passed.Arguments.insert(From.Argument))
      return;
    Passed.Findings.push_back(Findings.size());
    const CudaCall &Call = Event.Call;
    const std::string Callee =
        Call.Name.empty() ? "the kernel" : ("'" + Call.Name + "'").str();
    Finding &Found =
        add(*From.Argument, quoted(*From.Argument, Context) +
                                " is a host address, but " + Callee +
                                " accesses it on the device");
    noteBlock(Found, Block, *From.Argument);
    if (From.Argument != &Argument)
      Found.Notes.push_back({Argument.getBeginLoc(), "it is passed on here"});
  }

  /// The model that has mapped all the memory of \p Argument, if one has.
  std::optional<Model> owner(const Moment &When, const Expr &Argument) const {
    const Memory Block = When.pointee(Argument);
    if (Block.Where != Space::Host || Block.Copy != Presence::Mapped ||
        Block.IsPartlyMapped)
      return std::nullopt;
    if (const auto *Call = dyn_cast_or_null<CallExpr>(Block.MappedBy);
        Call && Call->getDirectCallee())
      return Call->getDirectCallee()->getName().starts_with("acc_")
                 ? Model::OpenACC
                 : Model::OpenMP;
    const Directive *Mapping = Index.program().directive(Block.MappedBy);
    return Mapping ? std::optional(Mapping->Model) : std::nullopt;
  }

  Expected<Fix> passDeviceAddresses(const CallExpr &Call,
                                    ArrayRef<const Expr *> Arguments) {
    const Moment &First = Events.flow().at(Call).front();
    // A table of host rows has the other check's fix of this statement.
    if (llvm::all_of(Arguments,
                     [&](const Expr *Next) {
                       return isHostTableOfDeviceRows(First, *Next);
                     }) &&
        llvm::none_of(Call.arguments(), [&](const Expr *Next) {
          return leadsKernelToHostRows(First, *Next->IgnoreParenCasts(), Index);
        }))
      return Tables.passCopies(Call, Arguments);
    std::optional<Model> Agreed;
    for (const Expr *Argument : Arguments)
      for (const Moment &When : Events.flow().at(Call)) {
        const std::optional<Model> Owner = owner(When, *Argument);
        if (!Owner || (Agreed && Agreed != Owner) ||
            !Events.flow().comesOnlyFromHere(When.pointee(*Argument), When))
          return refuse(Argument->getBeginLoc(),
                        "no directive is sure to have mapped all of " +
                            quoted(*Argument, Context),
                        "pass a device buffer that it is copied to, or "
                        "allocate it with 'cudaMallocManaged'");
        Agreed = Owner;
      }
    return fixWithDeviceAddresses(Call, Arguments,
                                  Agreed.value_or(Model::OpenMP), Index);
  }

  /// A call with host addresses among its arguments.
  struct HostCall {
    llvm::SetVector<const Expr *> Arguments;
    SmallVector<size_t> Findings;
  };

  const CudaEvents &Events;
  const UseIndex &Index;
  const ASTContext &Context;
  CudaTableFixer Tables;
  std::vector<Finding> Findings;
  llvm::MapVector<const CallExpr *, HostCall> Calls;
};

} // namespace

std::vector<Finding> findCudaSpaceFaults(Unit &File) {
  const CudaEvents *Events = cudaEvents(File);
  return Events ? SpaceFaultFinder(File, *Events).run()
                : std::vector<Finding>();
}

} // namespace rowmap
