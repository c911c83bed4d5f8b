//===- Subjects.cpp - The items that bring an object to the device --------===//

#include "rules/fix/directives/objects/Subjects.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/edit/Fix.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <set>

using namespace clang;

namespace rowmap {

/// How many times elements() leads from the base of \p Section to what it
/// names. A bare pointer is taken to mean its target.
static size_t levelsOf(const Item &Section) {
  if (isa<CXXThisExpr>(Section.Base.Source))
    return 0;
  return Section.isBarePointer() ? 1 : Section.Dimensions.size();
}

/// The type of what \p Section names at its last level; null if unknown.
static QualType leafOf(const Item &Section) {
  const QualType Base = objectType(Section.Base.Source);
  const QualType Leaf = !Section.Dimensions.empty()
                            ? Section.Dimensions.back().element()
                        : Base->isPointerType() ? Base->getPointeeType()
                                                : Base;
  return Leaf.isNull() ? Leaf : Leaf->getCanonicalTypeUnqualified();
}

Item variableItem(const Expr &Variable, const ASTContext &Context) {
  Item Named;
  Named.Base = readOperand(&Variable, Context);
  if (isa<CXXThisExpr>(Variable))
    Named.Base.Text = "this";
  else if (const ValueDecl *Declared = namedBy(&Variable);
           Named.Base.Text.empty() && Declared->getParentFunctionOrMethod())
    Named.Base.Text = Declared->getNameAsString();
  Named.Whole = Named.Base;
  return Named;
}

bool Subject::isSection() const { return levelsOf(Section) > 0; }

std::optional<Reach> Subject::reach(const Directive *Kernel, Unit &File) const {
  SmallVector<Object, 1> Roots;
  for (const ProgramPoint &When : File.get<DataFlow>().at(*On->Node))
    Roots.push_back(When.object(*Section.Base.Source));
  if (Roots.empty())
    return std::nullopt;
  const Gaps &Known = File.get<Gaps>();
  return reachOf(Roots, [&](ArrayRef<const Reach *> Path) {
    return Path.size() <= levelsOf(Section) ||
           llvm::any_of(Path.back()->At, [&](const Object &Link) {
             return Known.needOf(Link, Kernel) >= Need::Target;
           });
  });
}

SmallVector<const Reach *> Subject::linksBeyond(const Reach &Tree) const {
  SmallVector<const Reach *> Links;
  const Reach *Node = &Tree;
  for (size_t Level = 0; Level < levelsOf(Section); ++Level) {
    if (Node->Parts.empty())
      return Links;
    Node = &Node->Parts.front();
  }
  Node->forEachLink([&](const Reach &Link) { Links.push_back(&Link); });
  return Links;
}

Expected<Item> completeSection(const Subject &Named, Unit &File) {
  if (!Named.Section.isBarePointer() ||
      isa<CXXThisExpr>(Named.Section.Base.Source))
    return Named.Section;
  const DataFlow &Flow = File.get<DataFlow>();
  const Operand &Base = Named.Section.Base;
  const auto Refuse = [&](const Twine &Reason) {
    return refuse(Named.location(), Reason,
                  "map '" + asOperand(Base.Text) +
                      "[0:LENGTH]' here, and run rowmap again");
  };
  Bound Agreed;
  for (const ProgramPoint &When : Flow.at(*Named.On->Node)) {
    const Memory Target = When.pointee(*Base.Source);
    if (Target.Where != Space::Host || Target.IsPartlyMapped ||
        !Flow.comesOnlyFromHere(Target, When, /*TrustsHeaders=*/true))
      return Refuse("this directive may also see a '" + Base.Text +
                    "' that is not like this one");
    Bound Own = When.object(*Base.Source).extent({}, Named.On->Function).Length;
    if (const Bound Near = When.shape(*Base.Source).Length;
        Near.isKnown() &&
        (!Own.isKnown() || isa<MemberExpr>(Base.Source) || Own.isLiteral()))
      Own = Near;
    if (!Own.isKnown() || Own.dependsOnRow() ||
        (Agreed.isKnown() && Agreed != Own) ||
        objectType(Base.Source)->isVoidPointerType())
      return Refuse("the allocation doesn't show the length of '" + Base.Text +
                    "' in names that hold it here");
    Agreed = Own;
  }
  if (!Agreed.isKnown())
    return Refuse("the analysis never reaches this directive");
  Item Section;
  Section.Base = Base;
  Section.Whole.Text = asOperand(Base.Text) + "[0:" + Agreed.text() + "]";
  appendDimension(Section, {{nullptr, "0"}, {nullptr, Agreed.text()}});
  return Section;
}

ObjectMentions::ObjectMentions(Unit &File) {
  for (const Directive *D : File.program().linkage().directives())
    for (const DataItem &Written : dataItems(*D)) {
      const Item &Named = *Written.Entry;
      if (D->Function->isDependentContext() || leafOf(Named).isNull())
        continue;
      auto &Blocks = ByItem[&Named];
      const ArrayRef<ProgramPoint> Points = File.get<DataFlow>().at(*D->Node);
      bool IsStray = Points.empty();
      for (const ProgramPoint &When : Points) {
        Object Next = When.object(*Named.Base.Source);
        for (size_t Level = 0; Level < levelsOf(Named); ++Level)
          Blocks.insert_range((Next = Next.elements()).storage().Blocks);
        Blocks.insert_range(Next.storage().Blocks);
        IsStray |= Next.storage().Where == Space::Unknown;
      }
      for (const unsigned Id : Blocks)
        ByBlock[Id].push_back(All.size());
      All.push_back({D, Written});
      if (IsStray && !D->isStructured() && D->Kind != DirectiveKind::EnterData)
        Strays.push_back(All.back());
    }
}

SmallVector<Mention> ObjectMentions::of(ArrayRef<unsigned> Blocks) const {
  std::set<size_t> Found;
  for (const unsigned Id : Blocks)
    if (const auto Own = ByBlock.find(Id); Own != ByBlock.end())
      Found.insert(Own->second.begin(), Own->second.end());
  return llvm::map_to_vector(Found, [&](size_t I) { return All[I]; });
}

ArrayRef<unsigned> ObjectMentions::blocksOf(const Mention &Named) const {
  return ByItem.at(Named.Written.Entry).getArrayRef();
}

namespace {

class SubjectFinder {
public:
  SubjectFinder(const Gap &Open, Unit &File)
      : Open(Open), Kernel(*Open.Run->Kernel), File(File),
        Flow(File.get<DataFlow>()), Index(File.get<ObjectMentions>()) {}

  Expected<std::vector<Subject>> run();

private:
  bool hasLinks(const Subject &Candidate) const {
    const std::optional<Reach> Tree = Candidate.reach(nullptr, File);
    return Tree && !Candidate.linksBeyond(*Tree).empty();
  }
  bool holdsGap(const Subject &Candidate) const;
  bool isAround(const Directive &D) const;
  bool onlyCounts(const Subject &Candidate) const;
  void add(const Subject &Next);
  void addPartners();

  const Gap &Open;
  const Directive &Kernel;
  Unit &File;
  const DataFlow &Flow;
  const ObjectMentions &Index;
  std::vector<Subject> Found;
};

} // namespace

static Subject subjectOf(const Mention &Named) {
  return {Named.On, Named.Written, Named.item()};
}

/// Whether \p Named is `s.v` for a pointer `v`. The copy of `s` does its work.
static bool isBareMember(const Item &Named) {
  const auto *Member = dyn_cast<MemberExpr>(Named.Base.Source);
  return Member && Named.isBarePointer() &&
         !isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts());
}

bool SubjectFinder::holdsGap(const Subject &Candidate) const {
  const std::optional<Reach> Tree = Candidate.reach(nullptr, File);
  if (!Tree)
    return false;
  const auto LeadsAlike = [&](const Reach *Link) {
    return llvm::any_of(Link->At, [&](const Object &Own) {
      return llvm::any_of(Open.Links, [&](const Gap::Link &Missing) {
        return Own.elements().storage().overlaps(
            Missing.Pointer.elements().storage());
      });
    });
  };
  return llvm::any_of(Candidate.linksBeyond(*Tree), LeadsAlike) ||
         (Candidate.Section.isBarePointer() && LeadsAlike(&*Tree));
}

bool SubjectFinder::isAround(const Directive &D) const {
  for (const Directive *Outer = Kernel.Enclosing; Outer;
       Outer = Outer->Enclosing)
    if (Outer == &D)
      return true;
  return false;
}

/// Whether a construct always finds its object on the device, and leaves it so.
bool SubjectFinder::onlyCounts(const Subject &Candidate) const {
  const Expr &Base = *Candidate.Section.Base.Source;
  if (!Candidate.On->isStructured() || Candidate.Section.isBarePointer() ||
      Candidate.Section.crossesTable() || Candidate.Written.List->Always)
    return false;
  return llvm::all_of(
      Flow.at(*Candidate.On->Node), [&](const ProgramPoint &When) {
        const Object Named = When.object(Base);
        const Presence Copy =
            (Candidate.isSection() ? Named.elements() : Named).storage().Copy;
        return Copy == Presence::Mapped ||
               (Copy == Presence::Unknown && Candidate.Written.List->Present);
      });
}

void SubjectFinder::add(const Subject &Next) {
  if (llvm::none_of(Found,
                    [&](const Subject &Earlier) {
                      return Earlier.Written.Entry == Next.Written.Entry;
                    }) &&
      !onlyCounts(Next))
    Found.push_back(Next);
}

/// An entry that serves other objects too needs all their exits and updates.
void SubjectFinder::addPartners() {
  // The list grows on the way.
  for (size_t I = 0; I < Found.size(); ++I) {
    const Subject Own = Found[I];
    if (Own.On->Kind == DirectiveKind::Kernel)
      continue;
    const auto IsAlike = [&](const Mention &Named) {
      return leafOf(Named.item()) == leafOf(Own.Section) &&
             Named.item().isBarePointer() == Own.Section.isBarePointer();
    };
    for (const Mention &Named : Index.of(Index.blocksOf({Own.On, Own.Written})))
      if ((IsAlike(Named) && !Named.On->isStructured()) ||
          ((!Named.On->isStructured() || Named.Written.List->Always) &&
           hasLinks(subjectOf(Named))))
        add(subjectOf(Named));
    for (const Mention &Named : Index.strays())
      if (IsAlike(Named) && hasLinks(Own) && Named.On->Model == Own.On->Model)
        add(subjectOf(Named));
  }
}

static llvm::Error refuseAbsent(const Subject &Named) {
  return refuse(Named.location(),
                "nothing puts '" + Named.Section.Base.Text + "' on the device",
                "map it before this kernel, and run rowmap again");
}

Expected<std::vector<Subject>> SubjectFinder::run() {
  SmallVector<unsigned, 1> Blocks = Open.Holder.Blocks;
  for (const Gap::Link &Missing : Open.Links)
    llvm::append_range(Blocks, Missing.Pointer.elements().storage().Blocks);
  std::vector<Subject> Own;
  bool IsCovered = false;
  for (const Mention &Named : Index.of(Blocks)) {
    const Subject Next = subjectOf(Named);
    if (Named.On->Model != Kernel.Model || !holdsGap(Next))
      continue;
    if (Named.On == &Kernel) {
      if (!isBareMember(Named.item()) || !Open.IsAtRoot)
        Own.push_back(Next);
    } else if (Next.enters() && Named.On->Kind != DirectiveKind::Kernel &&
               (isAround(*Named.On) ||
                Open.Holder.Copy != Presence::Unmapped)) {
      add(Next);
      IsCovered |= isAround(*Named.On);
    }
  }
  IsCovered |= Open.Holder.Copy == Presence::Mapped;
  if (IsCovered && Found.empty())
    return refuse(Open.Holder.MappedBy ? Open.Holder.MappedBy->getBeginLoc()
                                       : Kernel.location(),
                  "no item of a directive maps the whole of what holds '" +
                      Open.Links.front().Text + "'",
                  "name the whole object here, and run rowmap again");
  for (const Subject &Next : Own) {
    if (Next.Written.List->Present && Found.empty())
      return refuseAbsent(Next);
    if (!Next.Written.List->Present || Next.Section.isBarePointer())
      add(Next);
  }
  if (!IsCovered && Own.empty()) {
    Item Variable = variableItem(*Open.Root, Kernel.Function->getASTContext());
    if (!Open.IsAtRoot || Variable.Base.Text.empty())
      return refuse(Open.Root->getBeginLoc(),
                    "the kernel reaches '" + Open.Links.front().Text +
                        "' in a way that its directive doesn't name",
                    "map the object that holds it on this directive, and run "
                    "rowmap again");
    for (const Clause &List : Kernel.Clauses)
      for (const Item &Other : List.Items)
        if (Other.Base.Text == Variable.Base.Text &&
            List.Kind != ClauseKind::Depend)
          return List.Present
                     ? refuseAbsent({&Kernel, {}, Other})
                     : refuse(
                           Other.Range.getBegin(),
                           "'" + Other.Base.Text + "' is in a '" + List.Name +
                               "' clause, so it can't be mapped here too",
                           "remove it from that clause, and run rowmap again");
    // A pointer is attached only when its target is mapped after its holder.
    if (const Memory Target = Open.Links.front().Pointer.elements().storage();
        Open.IsRootPointer && Target.MayBeAttached &&
        holdsPointers(targetOf(objectType(Open.Root))))
      return refuse(
          Open.Root->getBeginLoc(),
          "an earlier directive maps a section through '" + Variable.Base.Text +
              "', but not what that points to",
          "map '" + Variable.Base.Text +
              "[0:1]' on that directive too, and release it with the section");
    Found.push_back({&Kernel, {}, std::move(Variable)});
  }
  addPartners();
  return std::move(Found);
}

Expected<std::vector<Subject>> findSubjects(const Gap &Open, Unit &File) {
  return SubjectFinder(Open, File).run();
}

} // namespace rowmap
