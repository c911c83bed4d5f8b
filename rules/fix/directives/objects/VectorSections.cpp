//===- VectorSections.cpp - Rewrites sections on vectors ------------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/edit/Names.h"
#include "rules/fix/directives/objects/Fixes.h"

using namespace clang;

namespace rowmap {

/// The steps for \p Brackets on \p Value, which is of type \p Type.
static Expected<Step> stepsFor(const std::string &Value, QualType Type,
                               ArrayRef<Dimension> Brackets, char Letter,
                               const Namer &Names, SourceLocation At) {
  const Dimension &Own = Brackets.front();
  const QualType Element = targetOf(Type);
  Step Follow{Step::Follow, Value,
              Own.Lower.Text.empty() ? "0" : Own.Lower.Text, Own.Length.Text};
  if (Element.isNull() || (Follow.Length.empty() && !isContainer(Type)))
    return refuse(
        At, "a level of this section is no vector, or has no length",
        "map the vector whole, by its name alone, and run rowmap again");
  if (Follow.Length.empty())
    Follow.Length =
        Value + ".size()" +
        (Follow.Lower == "0" ? "" : " - " + asOperand(Follow.Lower));
  if (Brackets.size() == 1 && !isContainer(Element)) {
    if (holdsPointers(Element))
      return refuse(
          At, "the elements hold pointers of their own",
          "map the vector whole, by its name alone, and run rowmap again");
    return Follow;
  }
  const std::string Index(1, Letter);
  Follow.Index = Names.local({Index, Index + Index, Index + "_index"});
  // A section that stops short of the rows means all of each.
  const Dimension Whole;
  Expected<Step> Inner =
      stepsFor(Value + "[" + Follow.Index + "]", Element,
               Brackets.size() > 1 ? Brackets.drop_front() : Whole,
               char(Letter + 1), Names, At);
  if (!Inner)
    return Inner;
  Follow.Inner.push_back(std::move(*Inner));
  return Follow;
}

static Rewrite rewriteOf(const Mention &Named, std::vector<Step> Steps) {
  Request Wanted{Named.item(), Named.Written.List->Type, Named.Written};
  Wanted.Deep = Walk{Named.item().Base.Text, "", std::move(Steps)};
  return {Named.On, {std::move(Wanted)}};
}

Expected<std::vector<Rewrite>> mapVectorSection(const Mention &Named,
                                                Unit &File) {
  const Item &Section = Named.item();
  const QualType Type = objectType(Section.Base.Source);
  Expected<Step> Steps = stepsFor(Section.Base.Text, Type, Section.Subscripts,
                                  'i', Namer(*Named.On, File.get<Variables>()),
                                  Section.Range.getBegin());
  if (!Steps)
    return Steps.takeError();
  std::vector<Rewrite> Result{rewriteOf(Named, {std::move(*Steps)})};
  if (Named.On->Kind == DirectiveKind::Kernel)
    return Result;
  // Any vector of this type may be this one. Where it isn't, the macros do what
  // the directive did.
  const std::string TypeName =
      Type.getCanonicalType().getUnqualifiedType().getAsString();
  for (const Directive *D : File.program().linkage().directives())
    for (const DataItem &Written : dataItems(*D)) {
      const Item &Other = *Written.Entry;
      if (D->isStructured() || D->Model != Named.On->Model ||
          !Other.Dimensions.empty() ||
          objectType(Other.Base.Source)
                  .getCanonicalType()
                  .getUnqualifiedType()
                  .getAsString() != TypeName)
        continue;
      if (!Other.Subscripts.empty())
        Result.push_back({D});
      else if (D->Kind != DirectiveKind::EnterData)
        Result.push_back(rewriteOf({D, Written}, {}));
    }
  return Result;
}

} // namespace rowmap
