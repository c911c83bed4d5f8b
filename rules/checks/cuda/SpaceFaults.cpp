//===- SpaceFaults.cpp - CUDA calls that get the wrong side ---------------===//

#include "rules/checks/cuda/Finder.h"
#include "rules/fix/cuda/Fixes.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

StringRef memoryName(bool IsDevice) {
  return IsDevice ? "device memory" : "host memory";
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
    const std::optional<CudaCall> Other = readCudaCall(User);
    if (!Other)
      return std::nullopt;
    if (Other->is("cublasCreate") && !IsPast)
      Mode = false;
    if (!Other->is("cublasSetPointerMode"))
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

class SpaceFaultFinder : Finder {
public:
  explicit SpaceFaultFinder(Unit &File) : Finder(File) {}

  std::vector<Finding> run() {
    for (const CudaEvent &Event : Events.all())
      check(Event);
    for (const Access &Found : Events.flow().accesses())
      if (isPointerInCudaMemory(Found) && !Events.slot(Found.When.node()))
        reportMember(cast<Expr>(Found.When.node()), Found.Accessed);
    fixArguments(passDeviceAddresses, /*NotesGoToEach=*/true);
    return std::move(Findings);
  }

private:
  void check(const CudaEvent &Event) {
    const CudaCall &Call = Event.Call;
    if (Call.Action == RoutineKind::Copy)
      checkKind(Event);
    if (Call.Action == RoutineKind::Free || Call.Action == RoutineKind::Fill)
      checkTarget(Event);
    for (const CudaArgument &Argument : Call.Arguments)
      if (!elementOf(Argument.Value->getType()).isNull())
        Argument.FollowsPointerMode ? checkScalar(Event, *Argument.Value)
                                    : checkArgument(Event, *Argument.Value);
  }

  void noteBlock(Finding &Found, const Memory &Block, const Expr &Pointer) {
    noteOrigin(Found, Block, "the memory of " + quote(Pointer) + " is");
    if (Block.Copy == Presence::Mapped && Block.MappedBy)
      Found.Notes.push_back(
          {Block.MappedBy->getBeginLoc(), "it gets a device copy here"});
  }

  void reportMember(const Expr &Member, const Memory &Block) {
    addUnfixed(
        Member,
        "the host accesses " + quote(Member) + ", which is in device memory",
        Block, "that memory is", "the host needs a copy of this pointer",
        spelledFor(Context,
                   "keep the pointer in a host variable, and send it to the "
                   "device with 'cudaMemcpy'"));
  }

  /// `cudaFree`, `cudaFreeHost` and `cudaMemset`.
  void checkTarget(const CudaEvent &Event) {
    const CudaCall &Call = Event.Call;
    const Memory Block = Events.pointee(Event, *Call.Target);
    const bool WantsPinned = Call.Memory == CudaMemory::Pinned;
    const bool IsDevice = Block.Where == Space::Device;
    const bool IsPinned = Block.Where == Space::Pinned && !WantsPinned &&
                          Call.Action == RoutineKind::Free;
    if (Block.Where != Space::Host && !(WantsPinned && IsDevice) && !IsPinned)
      return;
    Finding &Found = add(*Call.Target,
                         "'" + Call.Name + "' fails: " + quote(*Call.Target) +
                             " is " + memoryName(IsDevice) + ", not " +
                             (WantsPinned ? "pinned memory" : "device memory"));
    noteBlock(Found, Block, *Call.Target);
    const StringRef Other = Call.Action == RoutineKind::Fill ? "use 'memset'"
                            : IsDevice ? "use 'cudaFree'"
                                       : "release it the way it was allocated";
    Found.leave(
        {Call.Target->getBeginLoc(),
         "either the pointer or the routine may be the wrong one",
         "name the pointer that was meant, or " + spelledFor(Context, Other)});
  }

  void checkKind(const CudaEvent &Event) {
    const CudaCall &Copy = Event.Call;
    const std::optional<CopyKind> Kind = Copy.kind(Context);
    if (!Kind)
      return;
    std::string Facts;
    Finding Found{Copy.Direction->getSourceRange()};
    for (const auto &[Pointer, IsSaidDevice] :
         {std::pair(Copy.Target, Kind->ToDevice),
          std::pair(Copy.Source, Kind->FromDevice)}) {
      const Memory Block = Events.pointee(Event, *Pointer);
      // A row of a device table has the other check's finding.
      if (Events.slot(*Pointer) ||
          Block.Where != (IsSaidDevice ? Space::Host : Space::Device))
        continue;
      Facts += (Facts.empty() ? "" : " and ") + quote(*Pointer) + " is " +
               memoryName(!IsSaidDevice).str();
      noteBlock(Found, Block, *Pointer);
    }
    if (Facts.empty())
      return;
    Found.Message = "'" + Copy.directionFor(Kind, Context) +
                    "' contradicts this copy's pointers: " + Facts;
    Found.resolve(correctKind(Event, File));
    Findings.push_back(std::move(Found));
  }

  void checkScalar(const CudaEvent &Event, const Expr &Scalar) {
    const Memory Block = Events.pointee(Event, Scalar);
    const std::optional<bool> WantsDevice = hasDeviceScalars(Event.Call, Index);
    if (!WantsDevice ||
        Block.Where != (*WantsDevice ? Space::Host : Space::Device))
      return;
    Finding &Found = add(
        Scalar, quote(Scalar) + " is " + memoryName(!*WantsDevice) +
                    ", but in the handle's pointer mode '" + Event.Call.Name +
                    "' takes it for " + memoryName(*WantsDevice));
    noteBlock(Found, Block, Scalar);
    Found.leave({Scalar.getBeginLoc(),
                 "either the pointer or the mode may be the wrong one",
                 spelledFor(Context, "pass the other side's scalar, or call "
                                     "'cublasSetPointerMode' first")});
  }

  void checkArgument(const CudaEvent &Event, const Expr &Argument) {
    const Memory Block = Events.pointee(Event, Argument);
    if (Block.Where != Space::Host ||
        !kernelUse(Argument, Index).needsBlock() ||
        leadsKernelToHostRows(Event.When, Argument, Index))
      return;
    const Handover From = Events.origin(Event, Argument, /*AsItIs=*/false);
    const CudaCall &Call = Event.Call;
    const std::string Callee =
        Call.Name.empty() ? "the kernel" : ("'" + Call.Name + "'").str();
    Finding Found{From.Argument->getSourceRange(),
                  quote(*From.Argument) + " is a host address, but " + Callee +
                      " accesses it on the device"};
    noteBlock(Found, Block, *From.Argument);
    addArgument(std::move(Found), From, Argument);
  }
};

} // namespace

std::vector<Finding> findSpaceFaults(Unit &File) {
  if (!CudaEvents::mayOccurIn(File))
    return {};
  std::vector<Finding> All = keptToFile(SpaceFaultFinder(File).run(), File);
  llvm::append_range(All, File.get<HostLinks>().Others);
  return All;
}

} // namespace rowmap::cuda
