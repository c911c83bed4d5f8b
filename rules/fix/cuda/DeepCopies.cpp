//===- DeepCopies.cpp - What the planners of deep copies share ------------===//

#include "rules/fix/cuda/DeepCopies.h"
#include "rules/fix/directives/TableFixer.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap::cuda {

SmallVector<const CudaEvent *> eventsOfText(const CallExpr &Call,
                                            const CudaEvents &Events) {
  SmallVector<const CudaEvent *> Same;
  for (const CudaEvent &Event : Events.all())
    if (Event.Call.Node->getRParenLoc() == Call.getRParenLoc())
      Same.push_back(&Event);
  return Same;
}

static bool leadsToHost(const KernelLink *Link) {
  return Link->Target.Where == Space::Host;
}

bool mayWrite(ArrayRef<const KernelLink *> Links) {
  return llvm::any_of(Links, [](const KernelLink *Link) {
    return Link->MayBeWritten &&
           (leadsToHost(Link) || Link->Target.Where == Space::Unknown);
  });
}

Error checkLinks(ArrayRef<const KernelLink *> Links,
                 ArrayRef<const KernelLink *> Others) {
  for (const KernelLink *Link : llvm::make_filter_range(Links, leadsToHost)) {
    if (Link->MayMove)
      return refuse(Link->Argument->getBeginLoc(),
                    "this kernel may change '" + Link->Text +
                        "', or store it somewhere else",
                    CopyByHand);
    for (const KernelLink *Other : Others)
      if ((Link->MayBeWritten || Other->MayBeWritten) &&
          Link->Target.overlaps(Other->Target))
        return refuse(Other->Argument->getBeginLoc(),
                      "a kernel may write the data of '" + Link->Text +
                          "', and this argument may lead to the same",
                      CopyByHand);
  }
  return Error::success();
}

Error refuseUnset(SourceLocation At) {
  return refuse(At, "some of these structs may never get their pointers",
                "copy only the others, or allocate them with 'calloc', and run "
                "rowmap again");
}

/// Why the link at the end of \p Path can't be followed; empty if it can.
static StringRef obstacleTo(ArrayRef<const Reach *> Path) {
  const Reach &Link = *Path.back();
  if (!Link.type()->isPointerType())
    return "is a reference";
  for (const Reach *Node : Path)
    if (const RecordDecl *Record = Node->type()->getAsRecordDecl();
        Record && (Record->isUnion() || Record->isLambda()))
      return Record->isUnion() ? "is in a union" : "is in a lambda";
  const auto *Class = targetOf(Link.type())->getAsCXXRecordDecl();
  if (Class && Class->hasDefinition() && Class->isDynamicClass())
    return "points to objects with virtual functions";
  const bool IsEverElsewhere = llvm::any_of(Link.At, [](const Object &Pointer) {
    const Space Where = Pointer.elements().storage().Where;
    return Where != Space::Host && Where != Space::Unknown;
  });
  return IsEverElsewhere ? "doesn't point to host memory each time" : "";
}

Expected<Reach> treeOf(ArrayRef<Object> Roots, bool IsPointer,
                       ArrayRef<const KernelLink *> Links, SourceLocation At,
                       Unit &File) {
  std::string Obstacle;
  bool IsSetInPart = false;
  const auto IsWanted = [&](ArrayRef<const Reach *> Path) {
    if (IsPointer && Path.size() == 1)
      return true;
    const Route Steps =
        routeOf(Path.drop_front(IsPointer), File.program().linkage());
    // A host address that is replaced before the launch needs no copy.
    const bool IsUnknown = llvm::any_of(Path.back()->At, [](const Object &Own) {
      return !Own.isEmpty() && Own.elements().storage().Where == Space::Unknown;
    });
    const auto *Link = llvm::find_if(Links, [&](const KernelLink *Next) {
      return Next->Steps == Steps &&
             (leadsToHost(Next) ||
              (IsUnknown && Next->Target.Where == Space::Unknown));
    });
    if (Link == Links.end())
      return false;
    // How many of the first structs matter, the caller knows.
    for (const auto &[Own, Root] : llvm::zip(Path.back()->At, Roots))
      IsSetInPart |= Own.isMany() && !Own.storage().overlaps(Root.storage()) &&
                     !isZeroed(Own.storage()) && Own.isSetInPart(nullptr);
    if (const StringRef Why = obstacleTo(Path); !Why.empty())
      Obstacle = ("'" + (*Link)->Text + "' " + Why).str();
    return true;
  };
  std::optional<Reach> Tree = reachOf(Roots, IsWanted);
  if (!Tree)
    return refuse(At, "this code also gets data that needs no deep copy",
                  "give that data code of its own, and run rowmap again");
  bool IsRecursive = false;
  Tree->forEachLink(
      [&](const Reach &Link) { IsRecursive |= Link.IsRecursive; });
  if (IsRecursive)
    return refuse(
        At, "the structs are linked to each other, as a list or a tree",
        spelledFor(File.program().context(),
                   "keep them in one array and link them by their indices, or "
                   "allocate them with 'cudaMallocManaged'"));
  if (IsSetInPart)
    return refuseUnset(At);
  if (!Obstacle.empty())
    return refuse(At, Obstacle, CopyByHand);
  return std::move(*Tree);
}

Expected<std::string> argumentText(const Expr &Argument, Unit &File) {
  const ASTContext &Context = File.program().context();
  std::string Text =
      spell(fileRange(Argument.getSourceRange(), Context), Context);
  if (Text.empty())
    return refuse(Argument.getBeginLoc(), "a macro hides this argument",
                  "write it out, and run rowmap again");
  return Text;
}

Expected<Fix> replaceWith(DeepCall New, const Expr &Old, const CallExpr &Call,
                          Unit &File, const Reach *Tree, const WalkRoot &Root) {
  const ASTContext &Context = File.program().context();
  const SourceLocation At = Old.getBeginLoc();
  if (!Context.getLangOpts().CUDA || !Context.getLangOpts().CPlusPlus11)
    return refuse(
        At, spelledFor(Context, "a deep copy needs CUDA C++11"),
        spelledFor(Context,
                   "move this code to a '.cu' file, and run rowmap again"));
  New.Range = fileRange(Old.getSourceRange(), Context);
  if (New.Range.isInvalid() ||
      (&Old == &Call &&
       Context.getSourceManager().isMacroBodyExpansion(Call.getRParenLoc())))
    return refuse(At, "a macro makes this call",
                  "write the call out here, and run rowmap again");
  if (!preprocessorLines(New.Range, Context).empty())
    return refuse(At, "this call has a preprocessor line in it",
                  "move that line out of the call, and run rowmap again");
  Expected<Statement> Place = Statement::around(Call, File);
  if (!Place)
    return Place.takeError();
  const Stmt &Around = Place->node();
  Expected<Layout> Style =
      Layout::of(Around, File.get<UseIndex>().parent(Around), File.program());
  if (!Style)
    return Style.takeError();
  if (Tree)
    if (Error Why =
            planWalk(Call, Around, Root, *Tree, File).moveInto(New.Deep))
      return std::move(Why);

  New.Macro = spelledFor(Context, New.Macro);
  Fix Result{New.Deep.Definitions};
  Result.Edits.push_back(emit(New, *Style));
  for (const Edit &Next : Result.Edits)
    if (Error Why = includeFor(spelledFor(Context, "ROWMAP_CUDA_SEND"),
                               Next.Begin, File)
                        .moveInto(Result.Includes.emplace_back()))
      return std::move(Why);
  return Result;
}

Expected<Fix> ifConsistent(Fix Made) {
  for (const Edit &A : Made.Edits)
    for (const Edit &B : Made.Edits)
      if (A.Begin == B.Begin && A.Begin != A.End && A != B)
        return refuse(A.Begin,
                      "this code is used in ways that need different edits",
                      "give each use its own function, and run rowmap again");
  return Made;
}

} // namespace rowmap::cuda
