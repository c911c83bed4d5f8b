//===- CopyChecks.cpp - When no deep copy is right ------------------------===//

#include "rules/fix/directives/objects/CopyPlanner.h"
#include "rules/fix/directives/objects/TimeLoops.h"
#include "rules/fix/directives/repair/NewSections.h"

using namespace clang;
using llvm::Error;

namespace rowmap {

static std::string nameOf(const Reach &Link, const Subject &Named) {
  return "'" +
         (Link.Field ? Link.Field->getNameAsString()
                     : Named.Section.Base.Text) +
         "'";
}

Error CopyPlanner::checkLink(const Entry &Own, const Reach &Link) const {
  const std::string Name = nameOf(Link, *Own.Named);
  const SourceLocation At =
      Link.Field ? Link.Field->getLocation() : Own.Named->location();
  const CXXRecordDecl *Class = targetOf(Link.type())->getAsCXXRecordDecl();
  if (Link.IsRecursive)
    return refuse(
        At, Name + " makes a list or a tree, whose nodes no length counts",
        "keep the nodes in one array, link them by their indices, and map that "
        "array");
  if (Class && Class->hasDefinition() && Class->isPolymorphic() &&
      !isContainer(Link.type()))
    return refuse(At,
                  Name + " points to a polymorphic object, whose size and "
                         "functions only the host knows",
                  "make the object in a kernel, or replace the virtual "
                  "functions with a 'switch'");
  if (Link.Field && Link.Field->getParent()->isLambda())
    return refuse(At, "a lambda's capture can't be named outside it",
                  "map what it points to, in a data region around the call "
                  "that runs the lambda");
  if (Link.type()->isReferenceType() ||
      (Link.Field && Link.Field->getParent()->isUnion()))
    return refuse(At,
                  Name + " is a reference or a member of a union, which can't "
                         "be pointed at a device copy",
                  "make it a plain pointer, and run rowmap again");
  const bool IsResent = anyClause([](const Directive &D, const Clause &List) {
    return copiesIn(List.Type) &&
           (D.Kind == DirectiveKind::Update || List.Always);
  });
  for (const Object &Pointer : Link.At) {
    if (const Stmt *By = Pointer.repointedBy();
        By && !IsResent && Own.Named->On->Kind != DirectiveKind::Kernel)
      return refuse(By->getBeginLoc(),
                    Name + " changes on the host while it is mapped, and no "
                           "update tells the device",
                    "take the object off the device before this, and map it "
                    "again afterwards");
    for (const Footprint *Run : runsOf(Own, Link))
      if (const Expr *Write = writeTo(Pointer.cells(), Run->Cells))
        return refuse(
            Write->getExprLoc(),
            "a kernel changes " + Name +
                " itself, which the host would never see",
            "change a local copy of the pointer instead, and run rowmap again");
  }
  return Error::success();
}

/// A map type may have been meant for the object alone.
Error CopyPlanner::checkDirection(const Entry &Own, const Reach &Link) const {
  if (!Own.Named->Written.List ||
      llvm::none_of(Link.At, [&](const Object &Pointer) {
        return &Link == &Own.Tree ||
               Known.needOf(Pointer,
                            Own.Named->On->Kind == DirectiveKind::Kernel
                                ? Own.Named->On
                                : nullptr) != Need::Nothing;
      }))
    return Error::success();
  const bool Writes = isWritten(Own, Link);
  const auto Suffices = [&](const Directive &, const Clause &List) {
    return Writes ? copiesOut(List.Type) : copiesIn(List.Type);
  };
  // What is only allocated is scratch space, and so are the tables above it.
  if ((Writes && !copiesIn(Own.Named->Written.List->Type)) ||
      (!Writes && !Link.Parts.empty()) || Own.Named->Written.List->Present ||
      anyClause(Suffices) ||
      llvm::any_of(Index.of(targetsOf(Link)), [&](const Mention &Named) {
        return Named.On->Kind == DirectiveKind::Update &&
               Suffices(*Named.On, *Named.Written.List);
      }))
    return Error::success();
  return refuse(
      Own.Named->location(),
      std::string("the kernel ") + (Writes ? "writes" : "reads") + " what " +
          nameOf(Link, *Own.Named) + " points to, but no clause copies '" +
          Own.Named->Section.Base.Text +
          (Writes
               ? "' back, so it isn't clear whether the host wants the results"
               : "' to the device"),
      "give it the map types that its data needs, and run rowmap again");
}

/// Whether a loop repeats \p A and \p B, but not \p Outside.
static bool shareLoop(const ProgramPoint &A, const ProgramPoint &B,
                      const ProgramPoint &Outside, const UseIndex &Index) {
  const auto Others = loopsAround(B, Index),
             Wider = loopsAround(Outside, Index);
  return llvm::any_of(loopsAround(A, Index), [&](const LoopAround &Own) {
    const auto IsSame = [&](const LoopAround &Next) {
      return Next.Loop == Own.Loop;
    };
    return llvm::any_of(Others, IsSame) && llvm::none_of(Wider, IsSame);
  });
}

/// The program was written as if the target were shared, so it may lack an
/// update that the copy needs, or have one that would now undo a kernel's work.
Error CopyPlanner::checkFreshness(const Entry &Own, const Reach &Link) const {
  const Directive &D = *Own.Named->On;
  if (D.Kind == DirectiveKind::Kernel || D.isMadeUp())
    return Error::success();
  const SmallVector<unsigned> Targets = targetsOf(Link);
  // The updates, and the maps with `always`, that copy the targets one way.
  const auto Movers = [&](bool (*Way)(MapType)) {
    SmallVector<const Directive *> Found;
    const auto Add = [&](const Directive *On, const Clause *List) {
      if (List && Way(List->Type) &&
          (On->Kind == DirectiveKind::Update || List->Always))
        Found.push_back(On);
    };
    for (const Subject &Named : Subjects)
      Add(Named.On, Named.Written.List);
    for (const Mention &Named : Index.of(Targets))
      Add(Named.On, Named.Written.List);
    return Found;
  };
  const auto Sends = Movers(copiesIn), Fetches = Movers(copiesOut);
  const std::string Name = nameOf(Link, *Own.Named);
  const ArrayRef<ProgramPoint> Points = Flow.at(*D.Node);
  const unsigned Entered = Points.back().time();
  for (const Footprint *Run : runsOf(Own, Link)) {
    if (Run->Start->now(Own.Data).MappedBy != D.Node && &Link != &Own.Tree)
      continue;
    const auto FindStore = [&](unsigned Before) -> const Stmt * {
      for (const unsigned Block : Targets)
        if (const Stmt *Store = Flow.findHostStore(Block, Entered, Before))
          return Store;
      return nullptr;
    };
    if (const Stmt *Store =
            Sends.empty() ? FindStore(Run->Start->time()) : nullptr)
      return refuse(
          Store->getBeginLoc(),
          "the host writes what " + Name +
              " points to after it is mapped, and no update sends that",
          "update '" + Own.Named->Section.Base.Text +
              "' to the device after this, and run rowmap again");
    if (!writeTo(Targets, Run->Blocks) || FindStore(~0U))
      continue;
    const auto Follows = [&](const ProgramPoint &When) {
      return Run->Start->time() < When.time() ||
             shareLoop(When, *Run->Start, Points.back(), File.get<UseIndex>());
    };
    const auto IsFetchedBefore = [&](const ProgramPoint &Send) {
      return llvm::any_of(Fetches, [&](const Directive *Fetch) {
        return llvm::any_of(
            Flow.at(*Fetch->Node), [&](const ProgramPoint &When) {
              return (Run->Start->time() <= When.time() &&
                      When.time() < Send.time()) ||
                     shareLoop(When, Send, Points.back(), File.get<UseIndex>());
            });
      });
    };
    for (const Subject &Update : Subjects)
      for (const ProgramPoint &When : Flow.at(*Update.On->Node))
        if (Update.On->Kind == DirectiveKind::Update &&
            copiesIn(Update.Written.List->Type) &&
            When.now(Own.Data).MappedBy == D.Node && Follows(When) &&
            !IsFetchedBefore(When))
          return refuse(Update.location(),
                        "this update would overwrite a kernel's results in " +
                            Name + " with the host's old values",
                        "name only the members that the host has changed, and "
                        "run rowmap again");
  }
  return Error::success();
}

/// Code that rowmap can't see or rewrite would copy device addresses to the
/// host, or follow what was left behind.
Error CopyPlanner::checkHolders(const Entry &Own) const {
  const Subject &Named = *Own.Named;
  if (Named.Written.Entry && Named.Written.Entry->HasMapper)
    return refuse(
        Named.location(), "a mapper says what goes with this item",
        "map " + nameOf(*Own.Links.front(), Named) +
            " too, with its length: here, or in a mapper for its struct");
  const Expr *Count = !Named.Section.Dimensions.empty() &&
                              !isa<CXXThisExpr>(Named.Section.Base.Source)
                          ? Named.Section.Dimensions.front().Length.Source
                          : nullptr;
  for (const Reach *Link : Own.Links)
    for (const Object &Pointer : Link->At) {
      const Memory Holder = Pointer.storage();
      if (Flow.escapesWhileMapped(Holder) ||
          llvm::any_of(runsOf(Own, *Link), [&](const Footprint *Run) {
            return !Holder.HasEscaped && Run->End->now(Holder).HasEscaped;
          }))
        return refuse(
            Named.location(),
            "code that rowmap can't see gets '" + Named.Section.Base.Text +
                "' while it is mapped",
            "run rowmap on all of the program's files together, or map " +
                nameOf(*Link, Named) + " by hand");
      if (Pointer.isMany() && Link->type()->isPointerType() &&
          !isZeroed(Holder) && Pointer.isSetInPart(Count))
        return refuse(Named.location(),
                      nameOf(*Link, Named) +
                          " is never set in some of these elements",
                      "name only those that are set, or zero the others, and "
                      "run rowmap again");
    }
  return Error::success();
}

Error CopyPlanner::checkEntry(const Entry &Own) const {
  const Subject &Named = *Own.Named;
  SmallVector<const Reach *> Links = Own.Links;
  if (!Links.empty())
    if (Error Why = checkHolders(Own))
      return Why;
  for (const Reach *Link : Links)
    if (Error Why = checkLink(Own, *Link))
      return Why;
  if (Named.Section.isBarePointer() && Named.isSection())
    Links.push_back(&Own.Tree);
  for (const Reach *Link : Links)
    if (Error Why = checkDirection(Own, *Link))
      return Why;
  for (const Reach *Link : Links)
    if (Error Why = checkFreshness(Own, *Link))
      return Why;
  return Error::success();
}

} // namespace rowmap
