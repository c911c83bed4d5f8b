//===- Spaces.cpp - Gives a CUDA call the right side ----------------------===//

#include "rules/fix/cuda/Planning.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap::cuda {

/// Whether \p Use gives the block to the device: in a call, or in a construct.
static bool isOnDevice(const DeviceUse &Use, const UseIndex &Index) {
  for (const Stmt *Outer = Use.Name; Outer; Outer = Index.parent(*Outer))
    if (const Directive *Construct = Index.program().directive(Outer);
        Construct && Construct->Kind == DirectiveKind::Kernel)
      return true;
  return Use.What == DeviceUse::Pass;
}

/// Whether the device block of \p Copy is new and so must be its target, or
/// holds a kernel's last results and so must be its source.
static bool showsDirection(const CudaCall &Copy, bool ToDevice,
                           const UseIndex &Index) {
  const DeclRefExpr *Name = rootName(ToDevice ? *Copy.Target : *Copy.Source);
  if (!Name)
    return false;
  DeviceVariable Block = DeviceVariable::read(*namedVariable(Name), Index);
  llvm::erase_if(Block.Uses, [&](const DeviceUse &Use) {
    return Index.function(*Use.Name) != Index.function(*Name);
  });
  const auto Here = llvm::find_if(
      Block.Uses, [&](const DeviceUse &Use) { return Use.Name == Name; });
  if (Here == Block.Uses.begin() || Here == Block.Uses.end())
    return false;
  const DeviceUse &Before = *std::prev(Here);
  if (ToDevice)
    return Before.What == DeviceUse::Allocate;
  if (!isOnDevice(Before, Index) ||
      (Before.What == DeviceUse::Pass && !Before.Kernel.MayWriteBlock))
    return false;
  // A kernel that runs after the copy may have been meant to get new input.
  for (const Stmt *Outer = Name; Outer; Outer = Index.parent(*Outer))
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Outer) &&
        Index.contains(*Outer, *Before.Name) &&
        llvm::none_of(Block.Uses, [&](const DeviceUse &Use) {
          return Use.Name != Name && Index.contains(*Outer, *Use.Name) &&
                 (Use.What == DeviceUse::Allocate ||
                  Use.What == DeviceUse::CopyTo);
        }))
      return false;
  const auto After = std::next(Here);
  return After == Block.Uses.end() || After->What == DeviceUse::Free ||
         After->What == DeviceUse::CopyTo || After->What == DeviceUse::Fill;
}

/// The kind that the pointers of a copy call for, if both are known.
static std::optional<CopyKind> rightKind(const CudaEvent &Event,
                                         const CudaEvents &Events) {
  const Space From = Events.pointee(Event, *Event.Call.Source).Where;
  const Space To = Events.pointee(Event, *Event.Call.Target).Where;
  for (const Space Side : {From, To})
    if (Side == Space::Unknown || Side == Space::Managed)
      return std::nullopt;
  return CopyKind{From == Space::Device, To == Space::Device};
}

Expected<Fix> correctKind(const CudaEvent &Event, Unit &File) {
  const CudaEvents &Events = File.get<CudaEvents>();
  const ASTContext &Context = File.program().context();
  const CudaCall &Copy = Event.Call;
  const std::optional<CopyKind> Right = rightKind(Event, Events);
  const std::string Wanted = Copy.directionFor(Right, Context);
  auto Refuse = [&](const Twine &Reason) {
    return refuse(Copy.Direction->getBeginLoc(), Reason,
                  "if the pointers are right, write '" + Wanted + "'");
  };
  if (!Right || Right->FromDevice == Right->ToDevice)
    return Refuse("one of the pointers may be what is wrong");
  const Expr &Host = Right->ToDevice ? *Copy.Source : *Copy.Target;
  if (Events.pointee(Event, Host).Copy == Presence::Mapped)
    return Refuse("the device copy of " + quoted(Host, Context) +
                  " may be what was meant");
  if (!Events.flow().comesOnlyFromHere(Events.pointee(Event, Host),
                                       Event.When) ||
      llvm::any_of(Events.at(*Copy.Node), [&](const CudaEvent *Other) {
        return rightKind(*Other, Events) != Right;
      }))
    return Refuse("other callers may give this copy other pointers");
  if (!showsDirection(Copy, Right->ToDevice, File.get<UseIndex>()))
    return Refuse("the pointers may be what is wrong");
  const auto *Name = dyn_cast<DeclRefExpr>(Copy.Direction->IgnoreParens());
  const CharSourceRange Range =
      Name ? fileRange(Name->getLocation(), Context) : CharSourceRange();
  if (Range.isInvalid() ||
      !isa<EnumConstantDecl, FunctionDecl>(Name->getDecl()))
    return Refuse("the kind is written elsewhere");
  return Fix{{{Range.getBegin(), Range.getEnd(), Wanted}}};
}

/// A statement in \p Whole that may leave it other than at its end, or null.
static const Stmt *findJump(const Stmt &Whole) {
  const Stmt *Jump = nullptr;
  walk(&Whole, [&](const Stmt &Node, const Stmt *) {
    if (isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt, CXXThrowExpr>(Node))
      Jump = &Node;
  });
  return Jump;
}

static bool waitsForDevice(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() &&
         isOffloadRoutine(Callee->getName(), Runtime::Cuda) &&
         Callee->getName().contains("Synchronize");
}

/// Whether \p Call, or the code between it and the next directive, waits.
static bool isAwaited(const CallExpr &Call, const UseIndex &Index) {
  bool IsPast = false, IsDecided = false, Waits = false;
  if (const FunctionDecl *Callee = Call.getDirectCallee();
      Callee && Callee->getBody())
    walk(Callee->getBody(), [&](const Stmt &Node, const Stmt *) {
      Waits |= waitsForDevice(Node);
    });
  const Stmt *Region = &Call;
  while (Index.parent(*Region) && !Index.program().directive(Region))
    Region = Index.parent(*Region);
  walk(Region, [&](const Stmt &Node, const Stmt *) {
    IsPast |= &Node == &Call;
    IsDecided |= IsPast && Index.program().directive(&Node);
    Waits |= IsPast && !IsDecided && waitsForDevice(Node);
  });
  return Waits;
}

static bool declaresWait(const ASTContext &Context) {
  return hasRuntimeName(Context, "cudaGetErrorString") &&
         hasRuntimeName(Context, "cudaDeviceSynchronize");
}

/// Puts the statement of \p Call under a directive of \p Owner that turns
/// \p Arguments, host addresses of mapped data, into device addresses.
static Expected<Fix> translateAddresses(const CallExpr &Call,
                                        ArrayRef<const Expr *> Arguments,
                                        Model Owner, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const bool IsAcc = Owner == Model::OpenACC;
  const std::string Remedy =
      IsAcc ? "pass the device address, from 'host_data use_device' or "
              "'acc_deviceptr'"
            : "pass the device address, from 'target data use_device_ptr'";
  Expected<Statement> Place = Statement::alone(Call, File);
  if (!Place)
    return Place.takeError();
  if (const Stmt *Jump = findJump(Place->node()))
    return refuse(Jump->getBeginLoc(),
                  "the statement may jump out of a directive around it",
                  Remedy);

  llvm::SetVector<StringRef> Pointers, Arrays;
  for (const Expr *Argument : Arguments) {
    const VarDecl *Variable = namedVariable(rootName(*Argument));
    if (!Variable || Variable->getType()->isReferenceType())
      return refuse(Argument->getBeginLoc(),
                    "the directive needs the name of a variable", Remedy);
    for (const DeclRefExpr *Use : Index.uses(*Variable))
      if (Index.contains(Place->node(), *Use) && !isInSizeof(*Use, Index) &&
          (kernelUse(*Use, Index).IsUsedByHost ||
           !isa<ImplicitCastExpr>(Index.parent(*Use)) ||
           llvm::none_of(Arguments, [&](const Expr *Other) {
             return rootName(*Other) == Use;
           })))
        return refuse(Use->getBeginLoc(),
                      "the statement needs the host address of '" +
                          Variable->getName() + "' too",
                      Remedy);
    (!IsAcc && Variable->getType()->isArrayType() ? Arrays : Pointers)
        .insert(Variable->getName());
  }

  std::string Line =
      IsAcc ? "#pragma acc host_data" : "#pragma omp target data";
  if (!Pointers.empty())
    Line += (IsAcc ? " use_device(" : " use_device_ptr(") +
            llvm::join(Pointers, ", ") + ")";
  if (!Arrays.empty())
    Line += " use_device_addr(" + llvm::join(Arrays, ", ") + ")";
  if (isAwaited(Call, Index))
    return Place->before(Code(Line));

  // Neither runtime knows of the other's work.
  if (!declaresWait(File.program().context()))
    return refuse(
        Call.getBeginLoc(),
        spelledAt(*Place, "the fix must wait for this call, and "
                          "'cudaDeviceSynchronize' isn't declared"),
        spelledAt(*Place, "include <cuda_runtime.h>, and run rowmap again"));
  return surroundReported(*Place, Code(Line), waitForDevice(*Place));
}

/// The model that has mapped all the memory of \p Argument, if one has.
static std::optional<Model> owner(const ProgramPoint &When,
                                  const Expr &Argument, const Program &In) {
  const Memory Block = When.pointee(Argument);
  if (Block.Where != Space::Host || Block.Copy != Presence::Mapped ||
      Block.IsPartlyMapped)
    return std::nullopt;
  if (const auto *Call = dyn_cast_or_null<CallExpr>(Block.MappedBy);
      Call && Call->getDirectCallee())
    return Call->getDirectCallee()->getName().starts_with("acc_")
               ? Model::OpenACC
               : Model::OpenMP;
  const Directive *Mapping = In.directive(Block.MappedBy);
  return Mapping ? std::optional(Mapping->Model) : std::nullopt;
}

Expected<Fix> passDeviceAddresses(const CallExpr &Call,
                                  ArrayRef<const Expr *> Arguments,
                                  Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  const ProgramPoint &First = Flow.at(Call).front();
  // A table of host rows has the other check's fix of this statement.
  if (llvm::all_of(Arguments,
                   [&](const Expr *Next) {
                     return isHostTableOfDeviceRows(First, *Next);
                   }) &&
      llvm::none_of(Call.arguments(), [&](const Expr *Next) {
        return leadsKernelToHostRows(First, *Next->IgnoreParenCasts(),
                                     File.get<UseIndex>());
      }))
    return passCopies(Call, Arguments, File);
  std::optional<Model> Agreed;
  for (const Expr *Argument : Arguments)
    for (const ProgramPoint &When : Flow.at(Call)) {
      const std::optional<Model> Owner = owner(When, *Argument, File.program());
      if (!Owner || (Agreed && Agreed != Owner) ||
          !Flow.comesOnlyFromHere(When.pointee(*Argument), When))
        return refuse(
            Argument->getBeginLoc(),
            "no directive is sure to have mapped all of " +
                quoted(*Argument, File.program().context()),
            spelledFor(File.program().context(),
                       "pass a device buffer that it is copied to, or "
                       "allocate it with 'cudaMallocManaged'"));
      Agreed = Owner;
    }
  return translateAddresses(Call, Arguments, Agreed.value_or(Model::OpenMP),
                            File);
}

} // namespace rowmap::cuda
