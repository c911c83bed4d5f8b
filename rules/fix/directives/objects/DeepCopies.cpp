//===- DeepCopies.cpp - Maps what objects point to ------------------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/fix/directives/objects/CopyPlanner.h"
#include "rules/fix/directives/objects/Fixes.h"
#include "rules/fix/directives/objects/Walks.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap {

SmallVector<unsigned> targetsOf(const Reach &Link) {
  SmallVector<unsigned> Blocks;
  for (const Object &Pointer : Link.At)
    llvm::append_range(Blocks, Pointer.elements().storage().Blocks);
  return Blocks;
}

const Expr *writeTo(ArrayRef<unsigned> Ids,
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
    if (Run.Kernel == &D ||
        (D.Kind != DirectiveKind::Kernel && &Link == &Own.Tree &&
         llvm::any_of(Own.Data.Blocks,
                      [&](unsigned Id) { return Run.Blocks.contains(Id); })))
      Runs.push_back(&Run);
  if (D.Kind != DirectiveKind::Kernel)
    for (const Object &Pointer : Link.At)
      llvm::append_range(Runs, Known.runsOf(Pointer));
  return Runs;
}

bool CopyPlanner::isWritten(const Entry &Own, const Reach &Link) const {
  // Of two buffers that are swapped, each is written, but under one name only.
  const bool GoesByName =
      &Link == &Own.Tree && Own.Named->On->Kind == DirectiveKind::Kernel &&
      Own.Links.empty() && dataOf(Link.At.front()).Blocks.size() > 1;
  return llvm::any_of(runsOf(Own, Link), [&](const Footprint *Run) {
    return GoesByName ? Run->WritesThrough.contains(
                            namedBy(Own.Named->Section.Base.Source))
                      : writeTo(targetsOf(Link), Run->Blocks) != nullptr;
  });
}

MapType CopyPlanner::typeOf(const Entry &Own) const {
  if (Own.Named->Written.List)
    return Own.Named->Written.List->Type;
  bool Writes = false;
  Own.Tree.forEachLink(
      [&](const Reach &Link) { Writes |= isWritten(Own, Link); });
  for (const Footprint *Run : runsOf(Own, Own.Tree))
    Writes |= !Own.Named->isSection() && writeTo(Own.Data.Blocks, Run->Blocks);
  return Writes ? MapType::ToFrom : MapType::To;
}

bool CopyPlanner::anyClause(
    llvm::function_ref<bool(const Directive &, const Clause &)> Test) const {
  return llvm::any_of(Subjects, [&](const Subject &S) {
    return S.Written.List && Test(*S.On, *S.Written.List);
  });
}

Error CopyPlanner::readEntries(bool IsWide) {
  Entries.clear();
  for (const Subject &Named : Subjects) {
    const bool IsKernel = Named.On->Kind == DirectiveKind::Kernel;
    std::optional<Reach> Tree =
        Named.reach(IsKernel && !IsWide ? Named.On : nullptr, File);
    if (!Named.enters() || !Tree)
      continue;
    if (Error Why = checkEntry(Entries.emplace_back(Named, std::move(*Tree))))
      return Why;
  }
  return Error::success();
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
  const bool IsNamedInPart =
      !List &&
      llvm::any_of(Index.of(Own.Data.Blocks), [&](const Mention &Other) {
        return Other.On == Own.Named->On;
      });
  if (Own.Named->On->Model != Model::OpenMP || IsNamedInPart ||
      Own.Links.size() > Few || Own.Named->Section.crossesTable() ||
      copiesWhole() || (!IsPortable && siblingsByHand(Own).empty()) ||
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

Request plain(const Subject &Named, std::string Text, MapType Type,
              DataItem Written) {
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
          : !IsThis && (Named.isSection() || siblingsByHand(Own).empty()))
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
mapMissingTargets(ArrayRef<Subject> Subjects, Unit &File, bool MayUseClauses) {
  CopyPlanner Planner(Subjects, File);
  if (MayUseClauses)
    if (Expected<std::vector<Rewrite>> Result = Planner.withClauses();
        !Result || !Result->empty())
      return Result;
  if (auto Wide = llvm::expectedToOptional(Planner.run(/*IsWide=*/true)))
    return std::move(*Wide);
  return Planner.run(/*IsWide=*/false);
}

} // namespace rowmap
