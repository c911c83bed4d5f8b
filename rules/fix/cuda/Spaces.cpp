//===- Spaces.cpp - Gives a CUDA call the right side ----------------------===//

#include "rules/fix/cuda/Spaces.h"
#include "rules/analysis/cuda/DeviceVariable.h"
#include "rules/fix/cuda/emit/CheckedCall.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap {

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

Expected<Fix> fixCopyKind(const CudaCall &Copy, CopyKind Right,
                          const UseIndex &Index) {
  const SourceLocation At = Copy.Direction->getBeginLoc();
  const std::string Remedy =
      ("if the pointers are right, write '" + spelling(Right) + "'").str();
  if (!showsDirection(Copy, writesDevice(Right), Index))
    return refuse(At, "the pointers may be what is wrong", Remedy);
  const auto *Name = dyn_cast<DeclRefExpr>(Copy.Direction->IgnoreParens());
  const ASTContext &Context = Index.program().context();
  const CharSourceRange Range =
      Name ? fileRange(Name->getLocation(), Context) : CharSourceRange();
  if (Range.isInvalid() || !isa<EnumConstantDecl>(Name->getDecl()))
    return refuse(At, "the kind is written elsewhere", Remedy);
  return Fix{{{Range.getBegin(), Range.getEnd(), spelling(Right).str()}}};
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
         Callee->getName().starts_with("cuda") &&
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

static bool declaresWait(const UseIndex &Index) {
  const IdentifierTable &Names = Index.program().context().Idents;
  return Names.find("cudaGetErrorString") != Names.end() &&
         Names.find("cudaDeviceSynchronize") != Names.end();
}

Expected<Fix> fixWithDeviceAddresses(const CallExpr &Call,
                                     ArrayRef<const Expr *> Arguments,
                                     Model Owner, const UseIndex &Index) {
  const bool IsAcc = Owner == Model::OpenACC;
  const std::string Remedy =
      IsAcc ? "pass the device address, from 'host_data use_device' or "
              "'acc_deviceptr'"
            : "pass the device address, from 'target data use_device_ptr'";
  Expected<Statement> Place = Statement::alone(Call, Index);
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
  Code Lines;
  Lines.line(Line);
  if (isAwaited(Call, Index))
    return Place->before(Lines);

  // Neither runtime knows of the other's work.
  if (!declaresWait(Index))
    return refuse(Call.getBeginLoc(),
                  "the fix must wait for this call, and "
                  "'cudaDeviceSynchronize' isn't declared",
                  "include <cuda_runtime.h>, and run rowmap again");
  return surroundReported(*Place, Lines,
                          {"waiting for the device",
                           "",
                           {},
                           {{Step::Call, "cudaDeviceSynchronize()"}}},
                          Index);
}

} // namespace rowmap
