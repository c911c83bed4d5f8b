//===- ItemsByHand.cpp - The user's own maps of an object's parts ---------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/fix/directives/objects/CopyPlanner.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap {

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

/// Whether \p Part is reached through the base of \p Whole.
static bool startsFrom(const Item &Part, const Item &Whole) {
  const ValueDecl *Base = namedBy(Whole.Base.Source);
  bool Starts = false;
  walk(Part.Base.Source, [&](const Stmt &Node, const Stmt *) {
    Starts |= Base ? isa<DeclRefExpr, MemberExpr>(Node) &&
                         namedBy(cast<Expr>(&Node)) == Base
                   : isa<CXXThisExpr>(Node);
  });
  return Starts;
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
        // Under another name it may be another object's, and must stay.
        if (!startsFrom(Part, Named.Section))
          continue;
        if (Link->At.front().isMany())
          return Refuse(Other);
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
                       return When.now(Own.Data).Copy != Presence::Unmapped;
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

} // namespace rowmap
