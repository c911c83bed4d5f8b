//===- EarlyFetch.cpp - The update that saves lost results ----------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/edit/Layout.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "rules/model/SourceText.h"
#include "rules/model/UseIndex.h"

using namespace clang;

namespace rowmap {

const Expr &subjectOf(const FlowSite &Site) {
  return Site.On ? *Site.Written.Entry->Whole.Source
                 : *cast<CallExpr>(Site.Node)->getArg(0)->IgnoreParenCasts();
}

namespace {

/// The pointer, the first element and the length that a site names. Each may be
/// null. A call's length is in bytes.
std::array<const Expr *, 3> operandsOf(const FlowSite &Site) {
  if (!Site.On) {
    const auto &Call = *cast<CallExpr>(Site.Node);
    return {Call.getArg(0), nullptr, Call.getArg(1)};
  }
  const Item &Named = *Site.Written.Entry;
  if (Named.Dimensions.empty())
    return {Named.Base.Source};
  const Dimension &First = Named.Dimensions.front();
  return {Named.Base.Source, First.Lower.Source, First.Length.Source};
}

/// The directive or call that the update goes before.
const FlowSite &anchorOf(const LostResults &Lost) {
  return Lost.FetchIsEarly ? Lost.Fetched : Lost.Dropped;
}

/// Whether the update needs this clause of its anchor too.
bool isRepeated(const Clause &C) {
  return llvm::is_contained({ClauseKind::If, ClauseKind::Device,
                             ClauseKind::Depend, ClauseKind::Async,
                             ClauseKind::Wait},
                            C.Kind);
}

class Fixer {
public:
  Fixer(const LostResults &Lost, Unit &File)
      : Lost(Lost), File(File), In(File.program()), Flow(File.get<DataFlow>()),
        Anchor(anchorOf(Lost)) {}

  /// Adds the update before the anchor, or before the call that leads to it.
  Expected<Fix> run();
  Expected<Fix> runInCaller();

private:
  llvm::Error decline(const Twine &Reason) const;
  bool meansTheSame(const ProgramPoint &Here, const ProgramPoint &There,
                    bool WithBounds = true);
  std::string respelled(const ProgramPoint &Here, const ProgramPoint &There);
  bool runsKernel(const Stmt &Call) const;
  bool dropNamesTheSame(const ProgramPoint &Here,
                        const ProgramPoint &There) const;
  const Stmt *loopOfAnchor() const;
  Expected<std::string> updateOf(const FlowSite &Named, bool MayBeAbsent,
                                 std::string Text = "") const;
  Expected<Fix> insert(Expected<std::string> Line, const Stmt &Before) const;

  const LostResults &Lost;
  Unit &File;
  const Program &In;
  const DataFlow &Flow;
  /// Where the update goes.
  const FlowSite &Anchor;
};

llvm::Error Fixer::decline(const Twine &Reason) const {
  const bool IsOpenMP = Anchor.On && Anchor.On->Model == Model::OpenMP;
  return refuse(Anchor.Node->getBeginLoc(), Reason,
                Twine("fetch the results with '") +
                    (IsOpenMP ? "target update from" : "update self") +
                    "' while they are still on the device");
}

/// Whether the fetch's own item can be written at \p Here.
bool Fixer::meansTheSame(const ProgramPoint &Here, const ProgramPoint &There,
                         bool WithBounds) {
  if (&Here.function() != &There.function() ||
      Here.context() != There.context())
    return false;
  const FunctionVariables &Scope = File.get<Variables>().of(Here.function());
  const SourceLocation At =
      In.sources().getExpansionLoc(Here.node().getBeginLoc());
  bool IsSame = true;
  const auto Parts = operandsOf(Lost.Fetched);
  for (const Expr *Part : Parts) {
    if (!Part || (!WithBounds && Part != Parts[0]))
      continue;
    const bool IsVariable =
        isa<DeclRefExpr>(Part) && Lost.Block.Variable &&
        Part->getReferencedDeclOfCallee() == Lost.Block.Variable;
    IsSame &=
        IsVariable || (isPure({Part}) && Here.isSame(*Part, There, *Part));
    walk(Part, [&](const Stmt &Node, const Stmt *) {
      const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
      if (!Ref || !Ref->getDecl()->getIdentifier())
        return;
      const ValueDecl *Named = Ref->getDecl();
      IsSame &= Scope.visible(Named->getName(), At) ==
                (Named->getParentFunctionOrMethod() ? Named : nullptr);
    });
  }
  return IsSame;
}

/// The fetch's section, with bounds in names that hold them at \p Here; empty
/// if there are none.
std::string Fixer::respelled(const ProgramPoint &Here,
                             const ProgramPoint &There) {
  const auto [Base, Lower, Length] = operandsOf(Lost.Fetched);
  if (!Lost.Fetched.On || !Length ||
      Lost.Fetched.Written.Entry->Dimensions.size() != 1 ||
      !meansTheSame(Here, There, false))
    return "";
  const std::string &Name = Lost.Fetched.Written.Entry->Base.Text;
  const std::string First = Lower ? There.spell(*Lower, Here) : "0";
  const std::string Count = There.spell(*Length, Here);
  if (Name.empty() || First.empty() || Count.empty())
    return "";
  return asOperand(Name) + "[" + First + ":" + Count + "]";
}

bool Fixer::runsKernel(const Stmt &Call) const {
  return llvm::any_of(
      llvm::make_pointee_range(In.linkage().directives()),
      [&](const Directive &D) {
        return D.Kind == DirectiveKind::Kernel &&
               llvm::any_of(Flow.at(*D.Node), [&](const ProgramPoint &When) {
                 return llvm::is_contained(When.callers(), &Call);
               });
      });
}

/// Whether the drop names all that the fetch does, and no more.
bool Fixer::dropNamesTheSame(const ProgramPoint &Here,
                             const ProgramPoint &There) const {
  const auto Drop = operandsOf(Lost.Dropped), Fetch = operandsOf(Lost.Fetched);
  if (!llvm::all_of(Drop, [](const Expr *E) { return isPure({E}); }) ||
      (Drop[2] && Here.number(*Drop[2]) == 0))
    return false;
  const auto IsRow = [](const Expr *Base) {
    return isa<ArraySubscriptExpr>(Base->IgnoreParenCasts());
  };
  // The rows of a slab, taken together, are the slab.
  if (IsRow(Fetch[0]) && !IsRow(Drop[0]))
    return Here.pointee(*Drop[0]).IsAtStart && !Lost.Block.IsPartlyMapped;
  const auto Agree = [&](const Expr *A, const Expr *B) {
    if (A && B)
      return Here.isSame(*A, There, *B) ||
             (IsRow(Drop[0]) &&
              textOf(*A, In.context()) == textOf(*B, In.context()));
    return (!A || Here.number(*A) == 0) && (!B || There.number(*B) == 0);
  };
  return !Lost.Dropped.On == !Lost.Fetched.On &&
         ((IsRow(Drop[0]) && IsRow(Fetch[0])) || Agree(Drop[0], Fetch[0])) &&
         Agree(Drop[1], Fetch[1]) && Agree(Drop[2], Fetch[2]);
}

/// The loop that does nothing but take data off the device, as the anchor does.
const Stmt *Fixer::loopOfAnchor() const {
  const UseIndex &Index = File.get<UseIndex>();
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Index.parent(*Anchor.Node));
  if (!Body || !llvm::all_of(Body->body(), [&](const Stmt *Next) {
        if (const auto *Declared = dyn_cast<DeclStmt>(Next))
          return llvm::all_of(Declared->decls(), [](const Decl *D) {
            const auto *Row = dyn_cast<VarDecl>(D);
            return Row && Row->getType()->isPointerType() &&
                   isPure({Row->getInit()});
          });
        const Directive *D = In.directive(Next);
        return D && D->Kind == DirectiveKind::ExitData &&
               llvm::all_of(D->Clauses, [](const Clause &C) {
                 return C.Kind == ClauseKind::Map ||
                        C.Kind == ClauseKind::Finalize;
               });
      }))
    return nullptr;
  const auto *Loop = dyn_cast_or_null<ForStmt>(Index.parent(*Body));
  bool NamesItsOwn = false;
  walk(&subjectOf(Lost.Fetched), [&](const Stmt &Node, const Stmt *) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node); Ref && Loop)
      NamesItsOwn |=
          spanOf(*Loop, In.sources()).contains(Ref->getDecl()->getLocation());
  });
  return NamesItsOwn ? nullptr : Loop;
}

Expected<std::string> Fixer::updateOf(const FlowSite &Named, bool MayBeAbsent,
                                      std::string Text) const {
  const ASTContext &Context = In.context();
  if (!Named.On) {
    const auto Parts = operandsOf(Named);
    const std::string Pointer = readOperand(Parts[0], Context).Text;
    const std::string Bytes = readOperand(Parts[2], Context).Text;
    if (Pointer.empty() || Bytes.empty() || MayBeAbsent)
      return decline("the call's arguments can't be repeated here");
    return "acc_update_self(" + Pointer + ", " + Bytes + ");";
  }
  if (Named.Written.Entry->crossesTable() || isa<Expr>(Named.Node))
    return decline("the update would need a fix of its own, for the rows");
  if (Text.empty())
    Text = Named.Written.Entry->Whole.Text;
  if (Text.empty())
    return decline("a macro makes the list item");
  const bool IsOpenMP = Named.On->Model == Model::OpenMP;
  std::string Line = IsOpenMP ? "#pragma omp target update from(" + Text + ")"
                              : "#pragma acc update self(" + Text + ")";
  if (MayBeAbsent && !IsOpenMP)
    Line += " if_present";
  if (!Anchor.On)
    return Line;
  for (const Clause &C : Anchor.On->Clauses) {
    if (!isRepeated(C))
      continue;
    if (C.Range.isInvalid() || !isPure(C.Argument))
      return decline("the '" + C.Name + "' clause can't be repeated");
    Line += " " + (C.Kind == ClauseKind::If ? "if(" + C.Argument.Text + ")"
                                            : spell(C.Range, Context));
  }
  return Line;
}

Expected<Fix> Fixer::run() {
  const ProgramPoint *Here = pointOf(*Anchor.Node, Anchor.Context, Flow);
  const ProgramPoint *There =
      pointOf(*Lost.Fetched.Node, Lost.Fetched.Context, Flow);
  if (Anchor.On && Anchor.On->isStructured())
    return refuse(Anchor.Node->getBeginLoc(),
                  "the region itself would have to copy the results back",
                  Anchor.On->Model == Model::OpenMP
                      ? "map the data with 'tofrom' or 'from' here"
                      : "use 'copy' or 'copyout' for the data here");
  if (Anchor.On && Anchor.On->Range.isInvalid())
    return decline("the directive is made by a macro or '_Pragma'");
  if (!Here || !There || !Flow.comesOnlyFromHere(Lost.Block, *Here))
    return decline("other callers may not want this data back");

  const Stmt *Before = Anchor.Node;
  const FlowSite *Named = &Lost.Fetched;
  bool MayBeAbsent = false;
  std::string Text;
  bool UsesFetch = !Lost.FetchIsEarly && meansTheSame(*Here, *There);
  if (!Lost.FetchIsEarly && !UsesFetch && dropNamesTheSame(*Here, *There)) {
    Named = &Lost.Dropped;
  } else if (!Lost.FetchIsEarly && !UsesFetch) {
    Text = respelled(*Here, *There);
    if (Text.empty())
      return decline("what is to be fetched can't be named here");
    UsesFetch = true;
  }
  if (UsesFetch) {
    // A loop over a slab's rows drops the whole slab in its first round.
    const bool IsRow = !objectType(operandsOf(Anchor)[0])->isArithmeticType() &&
                       !Here->isSame(*operandsOf(Anchor)[0], *There,
                                     *operandsOf(Lost.Fetched)[0]);
    if (const Stmt *Loop = IsRow ? loopOfAnchor() : nullptr)
      Before = Loop;
    else
      MayBeAbsent = IsRow;
  }
  return insert(updateOf(*Named, MayBeAbsent, std::move(Text)), *Before);
}

Expected<Fix> Fixer::insert(Expected<std::string> Line,
                            const Stmt &Before) const {
  if (!Line)
    return Line.takeError();
  Expected<Layout> Place =
      Layout::of(Before, File.get<UseIndex>().parent(Before), In);
  if (!Place)
    return Place.takeError();
  if (Place->needsBraces())
    return decline("this is not a statement of its own in a block");
  Code Update;
  Update.line(*Line);
  return Fix{{Place->before(Update)}};
}

Expected<Fix> Fixer::runInCaller() {
  const ProgramPoint *Here = pointOf(*Anchor.Node, Anchor.Context, Flow);
  const ProgramPoint *There =
      pointOf(*Lost.Fetched.Node, Lost.Fetched.Context, Flow);
  const auto Declined = [&] { return decline("no caller can fetch them"); };
  if (!Here || !There || Lost.FetchIsEarly ||
      !Flow.comesOnlyFromHere(Lost.Block, *There) ||
      (Anchor.On && llvm::any_of(Anchor.On->Clauses, isRepeated)))
    return Declined();
  for (const Stmt *Call : Here->callers()) {
    const ProgramPoint *Before = pointOf(*Call, There->context(), Flow);
    if (!Before || Flow.at(*Call).size() != 1 ||
        !isa_and_nonnull<CompoundStmt>(File.get<UseIndex>().parent(*Call)) ||
        !meansTheSame(*Before, *There) || runsKernel(*Call))
      continue;
    return insert(updateOf(Lost.Fetched, false), *Call);
  }
  return Declined();
}

Expected<Fix> fixEach(ArrayRef<const LostResults *> Group,
                      Expected<Fix> (Fixer::*Run)(), Unit &File) {
  Fix Joined;
  for (const LostResults *Lost : Group) {
    Expected<Fix> Own = (Fixer(*Lost, File).*Run)();
    if (!Own)
      return Own;
    Joined.append(std::move(*Own));
  }
  return Joined;
}

} // namespace

Expected<Fix> fetchInTime(ArrayRef<const LostResults *> Group, Unit &File) {
  const Stmt &Anchor = *anchorOf(*Group.front()).Node;
  for (const LostResults *Lost : Group)
    if (!Lost->FetchIsEarly &&
        File.get<DataFlow>().isUsedWhileStale(Lost->Block))
      return refuse(Anchor.getBeginLoc(),
                    "the host may use its old values after the drop, and an "
                    "update would overwrite them",
                    "drop the data only after the last place that may fetch "
                    "it");
  llvm::DenseSet<unsigned> Losing;
  for (const LostResults *Lost : Group)
    Losing.insert(anchorOf(*Lost).Context);
  Expected<Fix> AtDrop = fixEach(Group, &Fixer::run, File);
  if (AtDrop && Losing.size() == File.get<DataFlow>().at(Anchor).size())
    return AtDrop;
  if (std::optional<Fix> InCaller =
          llvm::expectedToOptional(fixEach(Group, &Fixer::runInCaller, File))) {
    llvm::consumeError(AtDrop.takeError());
    return std::move(*InCaller);
  }
  if (!AtDrop)
    return AtDrop;
  return refuse(Anchor.getBeginLoc(),
                "other calls reach this too, and may not want their data back",
                "fetch the results in the caller, before the call");
}

} // namespace rowmap
