//===- DeepCopies.cpp - Maps what objects point to ------------------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/fix/directives/objects/Fixes.h"
#include "rules/fix/directives/objects/Walks.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap {
namespace {

/// An entry among the subjects, with what it must follow.
struct Entry {
  const Subject *Named;
  Reach Tree;
  SmallVector<const Reach *> Links;

  Entry(const Subject &Named, Reach Made)
      : Named(&Named), Tree(std::move(Made)), Links(Named.linksBeyond(Tree)) {}
  Entry(const Entry &) = delete;
};

class CopyPlanner {
public:
  CopyPlanner(const Gap &Open, ArrayRef<Subject> Subjects, Unit &File)
      : Open(Open), Subjects(Subjects), File(File), Flow(File.get<DataFlow>()),
        Known(File.get<Gaps>()), Index(File.get<ObjectMentions>()) {}

  /// With \p IsWide, a kernel's own entry follows what any kernel needs of its
  /// object, so that they can share one shape.
  Expected<std::vector<Rewrite>> run(bool IsWide);
  /// The rewrites that only add sections; none if clauses won't do.
  Expected<std::vector<Rewrite>> withClauses();

private:
  Error readEntries(bool IsWide);
  /// The runs of kernels that count on \p Own, and follow \p Link.
  SmallVector<const Footprint *> runsOf(const Entry &Own,
                                        const Reach &Link) const;
  bool isWritten(const Entry &Own, const Reach &Link) const;
  MapType typeOf(const Entry &Own) const;
  bool anyClause(
      llvm::function_ref<bool(const Directive &, const Clause &)> Test) const;
  Error checkLink(const Entry &Own, const Reach &Link) const;
  Error checkDirection(const Entry &Own, const Reach &Link) const;
  Error checkHolders(const Entry &Own) const;
  SmallVector<Mention> siblingsByHand(const Entry &Own) const;
  bool copiesWhole() const {
    return anyClause([](const Directive &D, const Clause &List) {
      return D.Kind == DirectiveKind::Update || List.Always;
    });
  }
  bool suitsClauses(const Entry &Own) const;
  Error addClauses(const Entry &Own, std::vector<Rewrite> &Out) const;
  Error takeOverItems(const Entry &Own, std::vector<Rewrite> &Out) const;
  bool isSubject(const Mention &Named) const {
    return llvm::any_of(Subjects, [&](const Subject &S) {
      return S.Written.Entry == Named.Written.Entry;
    });
  }

  const Gap &Open;
  ArrayRef<Subject> Subjects;
  Unit &File;
  const DataFlow &Flow;
  const Gaps &Known;
  const ObjectMentions &Index;
  std::list<Entry> Entries;
};

} // namespace

static SmallVector<unsigned> targetsOf(const Reach &Link) {
  SmallVector<unsigned> Blocks;
  for (const Object &Pointer : Link.At)
    llvm::append_range(Blocks, Pointer.elements().storage().Blocks);
  return Blocks;
}

static std::string nameOf(const Reach &Link, const Subject &Named) {
  return "'" +
         (Link.Field ? Link.Field->getNameAsString()
                     : Named.Section.Base.Text) +
         "'";
}

/// The first write of \p Run to one of \p Ids, which are keys of \p Uses.
static const Expr *
writeTo(ArrayRef<unsigned> Ids,
        const llvm::DenseMap<unsigned, Footprint::Use> &Uses) {
  for (const unsigned Id : Ids)
    if (const Expr *Write = Uses.lookup(Id).Write)
      return Write;
  return nullptr;
}

SmallVector<const Footprint *> CopyPlanner::runsOf(const Entry &Own,
                                                   const Reach &Link) const {
  const Directive &D = *Own.Named->On;
  SmallVector<const Footprint *> Runs;
  for (const Footprint &Run : Flow.footprints())
    if (Run.Kernel == &D)
      Runs.push_back(&Run);
  if (D.Kind != DirectiveKind::Kernel)
    for (const Object &Pointer : Link.At)
      llvm::append_range(Runs, Known.runsOf(Pointer));
  if (D.Kind != DirectiveKind::Kernel && &Link == &Own.Tree)
    Runs.push_back(Open.Run);
  return Runs;
}

bool CopyPlanner::isWritten(const Entry &Own, const Reach &Link) const {
  return llvm::any_of(runsOf(Own, Link), [&](const Footprint *Run) {
    return writeTo(targetsOf(Link), Run->Blocks);
  });
}

MapType CopyPlanner::typeOf(const Entry &Own) const {
  if (Own.Named->Written.List)
    return Own.Named->Written.List->Type;
  bool Writes = false;
  Own.Tree.forEachLink(
      [&](const Reach &Link) { Writes |= isWritten(Own, Link); });
  for (const Footprint *Run : runsOf(Own, Own.Tree))
    for (const Object &Root : Own.Tree.At)
      Writes |= !Own.Named->isSection() &&
                writeTo(Root.storage().Blocks, Run->Blocks);
  return Writes ? MapType::ToFrom : MapType::To;
}

bool CopyPlanner::anyClause(
    llvm::function_ref<bool(const Directive &, const Clause &)> Test) const {
  return llvm::any_of(Subjects, [&](const Subject &S) {
    return S.Written.List && Test(*S.On, *S.Written.List);
  });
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

/// Code that rowmap can't see or rewrite would copy device addresses to the
/// host, or follow what was left behind.
Error CopyPlanner::checkHolders(const Entry &Own) const {
  const Subject &Named = *Own.Named;
  if (Named.Written.Entry && Named.Written.Entry->HasMapper)
    return refuse(Named.location(), "a mapper says what goes with this item",
                  "add " + nameOf(*Own.Links.front(), Named) +
                      " to the mapper, with its length");
  const Expr *Count = !Named.Section.Dimensions.empty()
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

Error CopyPlanner::readEntries(bool IsWide) {
  Entries.clear();
  for (const Subject &Named : Subjects) {
    const bool IsKernel = Named.On->Kind == DirectiveKind::Kernel;
    std::optional<Reach> Tree =
        Named.reach(IsKernel && !IsWide ? Named.On : nullptr, File);
    if (!Named.enters() || !Tree)
      continue;
    const Entry &Own = Entries.emplace_back(Named, std::move(*Tree));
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
  }
  return Error::success();
}

/// The user's own maps of other members of the structs that \p Own follows.
SmallVector<Mention> CopyPlanner::siblingsByHand(const Entry &Own) const {
  SmallVector<Mention> Found;
  for (const Directive *D : File.program().linkage().directives())
    for (const DataItem &Written : dataItems(*D)) {
      const Expr &Base = *Written.Entry->Base.Source;
      const auto IsBeside = [&](const ProgramPoint &When) {
        return llvm::any_of(Own.Links, [&](const Reach *Link) {
          return When.storage(Base).overlaps(Link->At.front().storage());
        });
      };
      if (Written.List->Kind == ClauseKind::Map && !Written.List->Present &&
          !Written.Entry->Dimensions.empty() && isa<MemberExpr>(Base) &&
          objectType(&Base)->isPointerType() && !isSubject({D, Written}) &&
          llvm::any_of(Flow.at(*D->Node), IsBeside))
        Found.push_back({D, Written});
    }
  return Found;
}

/// Clang and GCC agree on a construct that names one struct and then its
/// members, each with a target of its own that is new to the device. Other
/// directives get sections only where they have some for other members.
bool CopyPlanner::suitsClauses(const Entry &Own) const {
  constexpr size_t Few = 6;
  const Clause *List = Own.Named->Written.List;
  if (Own.Links.empty())
    return true;
  // GCC 12 loses members that are named through a pointer or a reference.
  const Expr *Base = Own.Named->Section.Base.Source;
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Base));
  const bool IsPortable = isa<CXXThisExpr>(Base)
                              ? Own.Named->On->Kind == DirectiveKind::Kernel
                              : Own.Named->On->isStructured() && Variable &&
                                    Variable->getType()->isRecordType();
  // It also loses them beside an item for a plain member.
  const bool IsNamedInPart = !List && llvm::any_of(Index.of(Open.Holder.Blocks), [&](const Mention &Other) { return Other.On == Own.Named->On; });
  if (Own.Named->On->Model != Model::OpenMP || IsNamedInPart || Own.Links.size() > Few ||
      Own.Named->Section.crossesTable() || copiesWhole() ||
      (!IsPortable && siblingsByHand(Own).empty()) ||
      (List &&
       (List->Always || List->Present || !List->OtherModifiers.empty())))
    return false;
  return llvm::all_of(Own.Links, [&](const Reach *Link) {
    return Link->Field && Link->Parts.empty() &&
           Link->type()->isPointerType() &&
           !Link->type()->isVoidPointerType() &&
           llvm::none_of(Index.of(targetsOf(*Link)),
                         [&](const Mention &Other) {
                           return !isSubject(Other) &&
                                  (Other.On == Own.Named->On ||
                                   Other.On->Kind == DirectiveKind::ExitData);
                         }) &&
           llvm::all_of(Link->At, [&](const Object &Pointer) {
             const Memory Target = Pointer.elements().storage();
             return !Pointer.isMany() && !Pointer.mayBeNull() &&
                    !Pointer.repointedBy() && !Known.isShared(Target) &&
                    Target.Copy != Presence::Mapped &&
                    !Target.overlaps(Pointer.storage());
           });
  });
}

static Request plain(const Subject &Named, std::string Text, MapType Type,
                     DataItem Written = {}) {
  Request Wanted{Named.Section, Type, Written};
  Wanted.Section.Dimensions.clear();
  Wanted.Section.Whole.Text = Wanted.Section.Base.Text = std::move(Text);
  Wanted.IsPlain = true;
  return Wanted;
}

Error CopyPlanner::addClauses(const Entry &Own,
                              std::vector<Rewrite> &Out) const {
  const Subject &Named = *Own.Named;
  const MapType Type = typeOf(Own);
  Expected<Item> Whole = completeSection(Named, File);
  if (!Whole)
    return Whole.takeError();
  Rewrite Made{Named.On};
  const bool IsThis = isa<CXXThisExpr>(Named.Section.Base.Source);
  if (Named.Written.List
          ? Named.Section.isBarePointer() && !IsThis
          : !IsThis && (Open.IsRootPointer || siblingsByHand(Own).empty()))
    Made.Requests.push_back(
        plain(Named, Whole->Whole.Text, Type, Named.Written));
  if (!Own.Links.empty()) {
    Expected<std::vector<std::string>> Sections =
        memberSections(Named, Own.Tree, File);
    if (!Sections)
      return Sections.takeError();
    if (Sections->size() != Own.Links.size())
      return refuse(Named.location(), "", "");
    for (const auto [Text, Link] : llvm::zip(*Sections, Own.Links))
      Made.Requests.push_back(
          plain(Named, Text,
                Type == MapType::ToFrom && !isWritten(Own, *Link) ? MapType::To
                                                                  : Type));
  }
  Out.push_back(std::move(Made));
  return Error::success();
}

Expected<std::vector<Rewrite>> CopyPlanner::withClauses() {
  std::vector<Rewrite> Result;
  if (Error Why = readEntries(/*IsWide=*/false))
    return std::move(Why);
  if (!llvm::all_of(Entries,
                    [&](const Entry &Own) { return suitsClauses(Own); }))
    return Result;
  for (const Subject &Named : Subjects)
    if (!Named.enters()) {
      std::optional<Reach> Tree = Named.reach(nullptr, File);
      if (!Tree)
        return std::vector<Rewrite>();
      Entries.emplace_back(Named, std::move(*Tree));
    }
  for (const Entry &Own : Entries)
    if (Error Why = addClauses(Own, Result)) {
      if (Own.Links.empty())
        return std::move(Why);
      // A shape function may see members that the directive may not.
      llvm::consumeError(std::move(Why));
      return std::vector<Rewrite>();
    }
  return Result;
}

/// Deals with the user's own items for the targets, and for other members. The
/// last of \p Out is the rewrite of \p Own.
Error CopyPlanner::takeOverItems(const Entry &Own,
                                 std::vector<Rewrite> &Out) const {
  const Subject &Named = *Own.Named;
  const size_t Position = Out.size() - 1;
  const auto Refuse = [&](const Mention &Other) {
    return refuse(Other.item().Range.getBegin(),
                  "this maps a part of what '" + Named.Section.Base.Text +
                      "' leads to by hand",
                  "map all that the kernels follow by hand; or remove this "
                  "item from its directives, and run rowmap again");
  };
  SmallVector<const Reach *> Links = Own.Links;
  if (Named.isSection() && Named.Section.isBarePointer())
    Links.push_back(&Own.Tree);
  for (const Reach *Link : Links)
    for (const Mention &Other : Index.of(targetsOf(*Link))) {
      const Clause &List = *Other.Written.List;
      const Item &Part = Other.item();
      if (isSubject(Other))
        continue;
      if (Other.On == Named.On && Named.On->isStructured()) {
        // The copy of the whole does this item's work.
        MapType &Type = Out[Position].Requests.front().Type;
        if (List.Always || Part.crossesTable() ||
            (Named.Written.List && combine(Type, List.Type) != Type))
          return Refuse(Other);
        Type = combine(Type, List.Type);
        Out[Position].Requests.push_back(
            plain(Named, "", List.Type, Other.Written));
      } else if (Named.On->Kind == DirectiveKind::Kernel ||
                 Part.isBarePointer()) {
        continue;
      } else if (Other.On->Kind == DirectiveKind::Update) {
        if (Part.crossesTable() ||
            (!Link->Parts.empty() && !Part.Dimensions.empty()))
          return Refuse(Other);
        if (Part.Dimensions.size() == 1 && !isa<DeclRefExpr>(Part.Base.Source))
          Out.push_back({Other.On,
                         {{Part, List.Type, Other.Written, /*IsShort=*/false,
                           /*IsRow=*/true}}});
      } else if (!List.Present &&
                 llvm::any_of(
                     Flow.at(*Other.On->Node), [&](const ProgramPoint &When) {
                       return When.now(Open.Holder).Copy != Presence::Unmapped;
                     })) {
        return Refuse(Other);
      }
    }
  if (Named.On->Kind == DirectiveKind::Kernel)
    return Error::success();
  // The runtime's own attachments are unknown to a copy of the whole.
  const SmallVector<Mention> Siblings = siblingsByHand(Own);
  const bool IsFetchedAttached =
      anyClause([](const Directive &, const Clause &List) {
        return copiesOut(List.Type);
      }) &&
      llvm::none_of(Siblings, [](const Mention &Other) {
        return Other.On->Kind == DirectiveKind::ExitData;
      });
  for (const Mention &Other : Siblings)
    if (copiesWhole() ||
        (!Other.On->isStructured() &&
         (IsFetchedAttached || llvm::any_of(Subjects, [&](const Subject &S) {
            return S.On == Other.On;
          }))))
      return Refuse(Other);
  return Error::success();
}

Expected<std::vector<Rewrite>> CopyPlanner::run(bool IsWide) {
  if (Error Why = readEntries(IsWide))
    return std::move(Why);
  std::vector<Rewrite> Result;
  for (const Subject &Named : Subjects) {
    const auto Own = llvm::find_if(
        Entries, [&](const Entry &E) { return E.Named == &Named; });
    const bool Follows = Own != Entries.end() && !Own->Links.empty();
    Expected<Request> Wanted = requestDeepCopy(
        Named, Follows ? &Own->Tree : nullptr,
        Follows ? typeOf(*Own) : Named.Written.List->Type, File);
    if (!Wanted)
      return Wanted.takeError();
    Result.push_back({Named.On, {std::move(*Wanted)}});
    if (Follows)
      if (Error Why = takeOverItems(*Own, Result))
        return std::move(Why);
  }
  return Result;
}

Expected<std::vector<Rewrite>>
mapMissingTargets(const Gap &Open, ArrayRef<Subject> Subjects, Unit &File) {
  CopyPlanner Planner(Open, Subjects, File);
  Expected<std::vector<Rewrite>> Result = Planner.withClauses();
  if (!Result || !Result->empty())
    return Result;
  if (auto Wide = llvm::expectedToOptional(Planner.run(/*IsWide=*/true)))
    return std::move(*Wide);
  return Planner.run(/*IsWide=*/false);
}

} // namespace rowmap
