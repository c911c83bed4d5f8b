//===- MissingUpdate.cpp - The update that a stale read lacks -------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/edit/Layout.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "rules/model/SourceText.h"
#include "rules/model/UseIndex.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace rowmap {
namespace {

/// The update names the section that was entered, in the function that entered
/// it. It goes before the read, and before the loops that it needn't be in.
class Placer {
public:
  Placer(const timeline::Fault &Found, Unit &File)
      : Found(Found), File(File), Flow(File.get<DataFlow>()),
        Index(File.get<UseIndex>()), Entry(siteOf(Found.Entry)),
        Use(siteOf(Found.Use)), Sends(Found.Is == timeline::Fault::NotSent) {}

  Expected<Fix> run();

private:
  const FlowSite &siteOf(timeline::EventId Id) const {
    return Flow.site(Flow.timeline()->Events[Id].Site);
  }
  llvm::Error decline(const Twine &Reason) const {
    return refuse(Use.Node->getBeginLoc(), Reason, "");
  }
  const Stmt *reader() const;
  bool changesSource(const Stmt &Node) const;
  const Stmt *anchorOf(const Stmt &Reader) const;
  bool isUnderOwnIf(const Stmt &Anchor) const;
  bool meansTheSameAt(const Stmt &Anchor) const;

  const timeline::Fault &Found;
  Unit &File;
  const DataFlow &Flow;
  const UseIndex &Index;
  const FlowSite &Entry, &Use;
  const bool Sends;
};

/// The read or its kernel, or the call that leads there from the entry's
/// function; null if there is none.
const Stmt *Placer::reader() const {
  const auto *Kernel =
      static_cast<const Directive *>(Flow.timeline()->Events[Found.Use].Kernel);
  const Stmt *Node = Kernel ? Kernel->Node : Use.Node;
  if (Index.function(*Node) == Entry.On->Function)
    return Node;
  for (const Stmt *Call : Flow.callers(Use.Context))
    if (Index.function(*Call) == Entry.On->Function)
      return Call;
  return nullptr;
}

/// Whether the side that the update copies from may change during \p Node.
bool Placer::changesSource(const Stmt &Node) const {
  const auto IsInside = [&](const Stmt *Part) {
    return Index.contains(Node, *Part);
  };
  if (IsInside(Entry.Node))
    return true;
  if (Sends)
    return Flow.findHostUse(Found.Block, true,
                            [&](const Stmt &Part) { return IsInside(&Part); });
  return llvm::any_of(Flow.footprints(), [&](const Footprint &Run) {
    return Run.Blocks.lookup(Found.Block).Write &&
           (IsInside(Run.Kernel->Node) ||
            llvm::any_of(Run.Start->callers(), IsInside));
  });
}

const Stmt *Placer::anchorOf(const Stmt &Reader) const {
  const Stmt *Anchor = nullptr;
  bool LeftLoop = false;
  for (const Stmt *At = &Reader; At && !changesSource(*At);) {
    const Stmt *Parent = Index.parent(*At);
    LeftLoop |= isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
                    OMPExecutableDirective>(At) &&
                (!File.program().directive(At) || At == &Reader);
    if (isa_and_nonnull<CompoundStmt>(Parent) &&
        (std::exchange(LeftLoop, false) || !Anchor))
      Anchor = At;
    At = Parent;
  }
  // In a loop that it should have left, it would undo what earlier rounds
  // wrote. And a jump to a label would pass it by.
  bool HasLabel = false;
  walk(Anchor, [&](const Stmt &Node, const Stmt *) {
    HasLabel |=
        isa<LabelStmt>(Node) || (&Node == Anchor && isa<SwitchCase>(Node));
  });
  if (LeftLoop || HasLabel)
    return nullptr;
  // Each thread of the host's would make the copy.
  for (const Stmt *At = Anchor; At && (At = Index.parent(*At));)
    if (isa<OMPExecutableDirective>(At) && !File.program().directive(At))
      return nullptr;
  return Anchor;
}

/// Whether an `#if` starts or ends between the entry and \p Anchor.
bool Placer::isUnderOwnIf(const Stmt &Anchor) const {
  const ASTContext &Context = Entry.On->Function->getASTContext();
  const std::vector<Token> Tokens =
      rawTokens(Context.getSourceManager().getExpansionRange(
                    {Entry.On->location(), Anchor.getBeginLoc()}),
                Context);
  return llvm::any_of(
      llvm::zip(Tokens, llvm::drop_begin(Tokens, !Tokens.empty())),
      [&](const auto &Pair) {
        const auto &[Hash, Word] = Pair;
        return Hash.is(tok::hash) && spell(Word, Context) != "pragma";
      });
}

/// Whether the entry's item has only local names, which keep their values.
bool Placer::meansTheSameAt(const Stmt &Anchor) const {
  const SourceManager &Sources = File.program().sources();
  const SourceLocation At = Sources.getExpansionLoc(Anchor.getBeginLoc());
  const FunctionVariables &Scope =
      File.get<Variables>().of(*Entry.On->Function);
  const Item &Named = *Entry.Written.Entry;
  bool IsSame = true;
  const auto Check = [&](const Stmt &Node, const Stmt *) {
    IsSame &=
        !isa<CallExpr, MemberExpr, ArraySubscriptExpr, UnaryOperator>(Node);
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    const auto *Variable = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
    if (!Variable)
      return;
    IsSame &= Scope.visible(Variable->getName(), At) ==
              (Variable->getParentFunctionOrMethod() ? Variable : nullptr);
    if (!Variable->getType()->isScalarType() ||
        (Ref == Named.Base.Source && Named.Dimensions.empty()))
      return;
    for (const DeclRefExpr *Other : Index.uses(*Variable))
      IsSame &= isRead(*Other, Index) || !Index.parent(*Other) ||
                (Index.function(*Other) == Entry.On->Function &&
                 Sources.getExpansionLoc(Other->getLocation()) <
                     Entry.On->location());
  };
  walk(Named.Base.Source, Check);
  for (const Dimension &Next : Named.Dimensions)
    for (const Expr *Bound : {Next.Lower.Source, Next.Length.Source})
      walk(Bound, Check);
  return IsSame;
}

Expected<Fix> Placer::run() {
  if (!Entry.On || isa<Expr>(Entry.Node) || Entry.On->IsRewritten ||
      Flow.timeline()->Events[Found.Use].Parts.front().Table ||
      Entry.Written.Entry->Whole.Text.empty() ||
      holdsPointers(Entry.Written.Entry->Dimensions.empty()
                        ? objectType(Entry.Written.Entry->Base.Source)
                        : Entry.Written.Entry->Dimensions.back().element()))
    return decline("a plain update can't name this data");
  const Directive &D = *Entry.On;
  if (Flow.at(*D.Node).size() > 1)
    return decline("other calls of this function may not want the update");
  for (const Directive *Other : File.program().linkage().directives())
    for (const ClauseKind Kind : {ClauseKind::Nowait, ClauseKind::Async,
                                  ClauseKind::Device, ClauseKind::If})
      if (Other->find(Kind))
        return decline("the update may need a '" + Other->find(Kind)->Name +
                       "' clause, as other directives have");
  const Stmt *Reader = reader();
  const Stmt *Anchor = Reader ? anchorOf(*Reader) : nullptr;
  if (!Anchor || isUnderOwnIf(*Anchor))
    return decline("there is no place before this that every run passes");
  if (Found.IsSwapped || !meansTheSameAt(*Anchor))
    return decline("the section that was entered can't be named here");
  Expected<Layout> Place = Layout::of(*Anchor, Index.parent(*Anchor),
                                      File.at(D.location()).program());
  if (!Place)
    return Place.takeError();
  const bool IsOpenACC = D.Model == Model::OpenACC;
  return Fix{{Place->before(
      Code((IsOpenACC ? "#pragma acc " : "#pragma omp ") +
           updateFor(Found, Entry.Written.Entry->Whole.Text, IsOpenACC)))}};
}

} // namespace

Expected<Fix> addUpdate(const timeline::Fault &Found, Unit &File) {
  return Placer(Found, File).run();
}

} // namespace rowmap
