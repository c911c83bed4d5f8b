//===- Amendments.cpp - Another type or other bounds for an item ----------===//

#include "rules/fix/directives/repair/Fixes.h"
#include "rules/model/SourceText.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap {

using timeline::Amendment;

static llvm::Error decline(const FlowSite &Site, const Twine &Reason) {
  return refuse(subjectOf(Site).getBeginLoc(), Reason, "");
}

/// Changes the word after the name in `ROWMAP_EXIT(a_rows, release)`.
static Expected<Rewrite> amendMacro(const FlowSite &Site,
                                    const Amendment &Change,
                                    const ASTContext &Context) {
  if (Change.WholeAxes)
    return decline(Site, "the section is part of an earlier fix");
  const SourceManager &Sources = Context.getSourceManager();
  const bool IsExit = Site.On->Kind == DirectiveKind::ExitData;
  const bool IsOpenMP = Site.On->Model == Model::OpenMP;
  const StringRef Word = IsExit     ? IsOpenMP ? "from" : "copyout"
                         : IsOpenMP ? "to"
                                    : "copyin";
  const std::vector<Token> Tokens = rawTokens(
      Sources.getExpansionRange(Site.Node->getSourceRange()), Context);
  for (const Token &Next : Tokens)
    if (StringRef(spell(Tokens.front(), Context)).starts_with("ROWMAP_") &&
        llvm::is_contained({"alloc", "create", "release", "delete"},
                           spell(Next, Context)))
      return Rewrite{
          nullptr, {}, {{Next.getLocation(), Next.getEndLoc(), Word.str()}}};
  return decline(Site, "a macro makes the call");
}

/// Gives \p Section the allocation's bounds, on the \p Wanted of its \p Axes.
static llvm::Error resize(Item &Section, unsigned Wanted, size_t Axes,
                          const FlowSite &Site, Unit &File) {
  const Expr &Base = *Section.Base.Source;
  const size_t Levels =
      1 + llvm::count_if(ArrayRef(Section.Dimensions).drop_front(),
                         std::mem_fn(&Dimension::followsPointer));
  // The first axes may choose a member or a row, as the item's base does.
  const size_t Outer = Axes - Levels;
  if (Section.Dimensions.empty() || Axes < Levels ||
      Wanted & ((1U << Outer) - 1) ||
      (Levels > 1 && Levels != Section.Dimensions.size()))
    return decline(Site, "the wrong bound isn't one of this section's own");
  std::optional<Shape> Agreed;
  for (const ProgramPoint &When : File.get<DataFlow>().at(*Site.Node)) {
    const Shape Own = When.shape(Base);
    if ((Agreed && Own != *Agreed) || (Levels > 1 && !When.isFull(Base)))
      return decline(Site, "the allocation's size has no one name here");
    Agreed = Own;
  }
  Section.Whole.Text = asOperand(Section.Base.Text);
  for (auto [I, Next] : llvm::enumerate(Section.Dimensions)) {
    if (Wanted >> (Outer + I) & 1) {
      if (I >= Agreed->levels().size() || Agreed->isJagged() ||
          !Agreed->levels()[I]->Length.isKnown())
        return decline(Site, "the allocation's size has no name here");
      Next.Lower = {nullptr, Next.Lower.isOmitted() ? "" : "0"};
      Next.Length = {nullptr, Agreed->levels()[I]->Length.text()};
    }
    if (Next.Length.Source && Next.Length.Text.empty())
      return decline(Site, "a macro makes the section");
    Section.Whole.Text += "[" + Next.Lower.Text + ":" + Next.Length.Text + "]";
  }
  return llvm::Error::success();
}

Expected<Rewrite> amendItem(const FlowSite &Site, const Amendment &Change,
                            size_t Axes, Unit &File) {
  if (!Site.On)
    return decline(Site, "a call does this, and not a directive");
  const Directive &D = *Site.On;
  const ASTContext &Context = D.Function->getASTContext();
  if (isa<Expr>(D.Node))
    return amendMacro(Site, Change, Context);

  const Clause &List = *Site.Written.List;
  const Item &Written = *Site.Written.Entry;
  if (D.Range.isInvalid() || Written.Range.isInvalid() ||
      !isEditable(List, Context))
    return decline(Site, "a macro makes the clause");
  Request Wanted{Written, List.Type, Site.Written};
  Wanted.IsPlain = !Written.crossesTable();
  Wanted.HasNewType = Change.In || Change.Out;
  Wanted.HasNewBounds = Change.WholeAxes != 0;
  if (D.IsRewritten && Wanted.HasNewBounds)
    return decline(Site, "the section is part of an earlier fix");
  if (Wanted.IsPlain && Wanted.HasNewType &&
      isTableType(objectType(Written.Base.Source)))
    return decline(Site, "the item doesn't name the rows themselves");
  if (Wanted.HasNewType) {
    if (List.Always || List.Present || !List.OtherModifiers.empty())
      return decline(Site, "its clause has a modifier");
    Wanted.Type = combine(Change.In ? MapType::To : List.Type,
                          Change.Out ? MapType::From : List.Type);
    Wanted.Type = combine(Wanted.Type, List.Type);
  }
  if (Wanted.HasNewBounds)
    if (llvm::Error Why =
            resize(Wanted.Section, Change.WholeAxes, Axes, Site, File))
      return std::move(Why);
  return Rewrite{&D, {std::move(Wanted)}};
}

} // namespace rowmap
