//===- SpaceFixes.cpp - Fixes for addresses of the wrong side -------------===//

#include "rules/core/Routines.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "rules/model/CudaCall.h"
#include "rules/model/SourceText.h"

using namespace clang;

namespace rowmap {

StringRef allocatorOf(const Memory &Block) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Block.Allocation);
  return Call && !Block.IsDeviceCopy ? libraryName(*Call) : "";
}

Expected<ItemChange> useMappedCopy(const Directive &Kernel,
                                   const DataItem &Listed, Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  const ASTContext &Context = File.program().context();
  const Item &Named = *Listed.Entry;
  const Expr &Pointer = *Named.Base.Source;
  const bool IsOpenMP = Kernel.Model == Model::OpenMP;
  const std::string Remedy = "map the data, and take '" + Named.Base.Text +
                             "' out of '" + Listed.List->Name + "'";
  std::optional<std::string> Length;
  for (const ProgramPoint &When : Flow.at(*Kernel.Node)) {
    const Memory Block = When.pointee(Pointer);
    if (Block.Where != Space::Host || !Flow.comesOnlyFromHere(Block, When))
      return refuse(Pointer.getBeginLoc(),
                    "other callers may pass a device address",
                    "pass a device address in every call");
    if (Block.Copy != Presence::Mapped || Block.IsPartlyMapped)
      return refuse(Pointer.getBeginLoc(),
                    Block.Copy == Presence::Unmapped
                        ? "the data has no device copy"
                        : "the data may have no device copy here",
                    Remedy);
    const std::string Own = When.shape(Pointer).Length.text();
    Length = !Length || Length == Own ? Own : "";
  }
  if (Kernel.Range.isInvalid() || !isEditable(*Listed.List, Context))
    return refuse(Pointer.getBeginLoc(), "a macro makes the clause", Remedy);
  // OpenMP translates a pointer into mapped data by itself.
  ItemChange Change{Listed};
  if (!IsOpenMP)
    Change = {Listed,
              Named.Base.Text + "[0:" + (Length->empty() ? "1" : *Length) + "]",
              "present("};
  return Change;
}

Expected<Fix> useOwnRelease(const ProgramPoint &When, const Expr &Pointer,
                            Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  const ASTContext &Context = File.program().context();
  const Memory Block = When.pointee(Pointer);
  const rowmap::Routine *Allocator = findRoutine(allocatorOf(Block));
  const StringRef Routine =
      Allocator && Allocator->Kind == RoutineKind::Allocate
          ? releaseOf(*Allocator).Pattern
          : "cudaFree";
  const auto Decline = [&](const Twine &Reason) {
    return refuse(Pointer.getBeginLoc(), Reason,
                  Block.IsDeviceCopy
                      ? "free the host's block, outside this region"
                      : "free it with '" + spelledFor(Context, Routine) + "'");
  };
  const auto *Call = dyn_cast<CallExpr>(&When.node());
  if (!Call || libraryName(*Call) != "free" || Routine.starts_with("cuda"))
    return Decline("this is more than a change of name");
  for (const ProgramPoint &Other : Flow.at(*Call))
    if (const Memory Given = Other.pointee(Pointer);
        Given.Where != Space::Device || Given.Allocation != Block.Allocation ||
        Given.Blocks.size() != 1 || !Flow.comesOnlyFromHere(Given, Other))
      return Decline("other memory may be freed here too");

  const CharSourceRange Name =
      fileRange(Call->getCallee()->getSourceRange(), Context);
  const auto IsEarlier = [&](const NamedDecl *D) {
    return isBefore(D->getCanonicalDecl()->getLocation(), Call->getBeginLoc(),
                    Context.getSourceManager());
  };
  if (Name.isInvalid() || !Call->getRParenLoc().isFileID() ||
      llvm::none_of(Context.getTranslationUnitDecl()->lookup(
                        &Context.Idents.get(Routine)),
                    IsEarlier))
    return Decline("the routine can't be named here");
  Fix Result{{{Name.getBegin(), Name.getEnd(), Routine.str()}}};
  if (Routine == "acc_free")
    return Result;

  const Expr &Device = *cast<CallExpr>(Block.Allocation)->getArg(1);
  std::string Text;
  for (const ProgramPoint &Here : Flow.at(*Call))
    for (const ProgramPoint &There : Flow.at(*Block.Allocation)) {
      const std::string Own = There.spell(Device, Here);
      if (Own.empty() || (!Text.empty() && Text != Own))
        return Decline("the device's number isn't at hand here");
      Text = Own;
    }
  Result.Edits.push_back(
      {Call->getRParenLoc(), Call->getRParenLoc(), ", " + Text});
  return Result;
}

} // namespace rowmap
