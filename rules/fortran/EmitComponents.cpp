//===- EmitComponents.cpp - Prints the amendments of each directive -------===//
//
// In OpenMP a region names components beside their holder. In OpenACC gfortran
// allows no directive to name both, so they get directives of their own.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/ClauseEdit.h"
#include "rules/fortran/Sequence.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {
namespace {

/// Emits all amendments of one directive, call or deallocation.
class Emitter {
public:
  Emitter(ArrayRef<const Amendment *> All, Sources &Read)
      : All(All), At(*All.front()->At), Tree(*At.Directive), Read(Read),
        D(Tree.directiveName() ? readDirective(Tree) : Directive{}),
        Style(startOf(Tree, Read), startOf(Tree, Read), isOpenACC(Tree), Read) {
  }

  Expected<std::vector<Edit>> emit() {
    if (Tree.is(Kind::Statement) &&
        (Tree.Value || !Tree.child(Kind::ActionStmt)))
      fail("a statement that it must precede has a label");
    for (const Amendment *A : All)
      if (A->Does == Amendment::Remove)
        Removed.insert(A->At->Item);
    if (At.Is == Event::Region && !isOpenACC(Tree))
      addClauses();
    else if (At.Is == Event::Region)
      addRegions();
    else
      addDirectives();
    std::vector<Edit> Edits = print();
    if (!Problem.empty())
      return createStringError(Problem);
    return Edits;
  }

private:
  void fail(const Twine &Reason) {
    if (Problem.empty())
      Problem = Reason.str();
  }
  template <typename T> T orFail(Expected<T> Value) {
    if (Value)
      return std::move(*Value);
    fail(toString(Value.takeError()));
    return {};
  }
  std::string repeat(const Node &N) {
    std::string Text = repeatable(N, Read);
    if (Text.empty())
      fail("'" + N.Text.trim() + "' can't be repeated");
    return Text;
  }

  std::string nameOf(const Amendment &A) {
    if (A.At->Is == Event::Free)
      return shown(A.At->Item->fullText(), Read);
    std::string Text = repeat(*A.At->Item);
    return A.Does == Amendment::AddHolder ? shown(holderText(*A.At->Item), Read)
                                          : Text;
  }

  /// Directives of \p Role for the amendments that do \p Action.
  std::vector<Line> sequence(Directive::Role Role, Amendment::Action Action,
                             bool WithObject) {
    const Node *If = Tree.directiveName() ? nullptr : Tree.find(Kind::IfStmt);
    const Node *Condition = If ? &If->first() : D.Condition;
    std::string Clauses;
    for (const Node &Clause : clausesOf(Tree))
      if (Clause.first().is(Kind::AccClauseAsync, Kind::AccClauseWait,
                            Kind::AccClauseIfPresent, Kind::OmpClauseDevice,
                            Kind::OmpClauseDepend) ||
          (Clause.first().is(Kind::AccClauseFinalize) &&
           Action == Amendment::Follow))
        Clauses += " " + repeat(Clause);
    if (const Node *Call =
            At.Is == Event::Free ? nullptr : Tree.find(Kind::CallStmt);
        Call && (Call->find(Kind::Name)->Text.contains("async") ||
                 Call->find(Kind::Name)->Text.contains("finalize")))
      fail("the call has no plain counterpart among the directives");

    Sequence Lines(Role, Tree, Condition ? repeat(*Condition) : "", Clauses,
                   Style, Read);
    for (const Amendment *A : All)
      if (A->Does == Action)
        Lines.add(A->Object, *A->At->Item, nameOf(*A), WithObject);
    return orFail(Lines.take());
  }

  /// Gives the items the map types that the amendments ask for.
  void retype() {
    for (const Amendment *A : All) {
      if (A->Does != Amendment::Follow ||
          (A->Object.Type == A->At->Type && !A->At->IsImplicit))
        continue;
      if (!Tree.directiveName())
        return fail("the call doesn't copy the object's bounds to the device");
      Removed.insert(A->At->Item);
      Added.push_back(
          clauseFor(D.Is, D.IsOpenACC, *A->Object.Type, nameOf(*A), Style));
    }
  }

  /// The items of each map type.
  using Lists = MapVector<int, std::vector<std::string>>;

  struct Levels {
    /// The pointers that lead to other parts, those parts, and all else.
    Lists Pointers, Far, Near;
  };

  void listParts(const Part &Holder, const std::string &Text, bool IsFar,
                 Levels &Into) {
    for (const Part &P : Holder.Inner) {
      std::string Own = Text + "%" + shown(P.Entity->Name, Read);
      const bool Leads = P.Entity->isSlot() && !P.Inner.empty();
      if (P.Type)
        (IsFar   ? Into.Far
         : Leads ? Into.Pointers
                 : Into.Near)[static_cast<int>(P.Attaches ? MapType::Alloc
                                                          : *P.Type)]
            .push_back(Own);
      listParts(P, Own, IsFar || Leads, Into);
    }
  }

  std::vector<std::string> clausesFor(const Lists &Each) {
    std::vector<std::string> Clauses;
    for (const auto &[Type, Items] : Each)
      Clauses.push_back(clauseFor(D.Is, /*IsOpenACC=*/false,
                                  static_cast<MapType>(Type), join(Items, ", "),
                                  Style));
    return Clauses;
  }

  /// Lists the item of \p A, and the items that hold it, for an outer region.
  void listHolders(const Amendment &A, Lists &Into) {
    const std::string Name = nameOf(A);
    for (const ListItem &Item : D.Items) {
      if (Item.Does != ListItem::Maps || !Item.Designator)
        continue;
      const std::string Holder = repeat(*Item.Designator);
      if (!StringRef(Name).starts_with_insensitive(Holder + "%"))
        continue;
      if (copiesOut(Item.Type))
        fail("gfortran 12 would copy '" + Holder +
             "' back with device addresses in it, unless it is mapped 'to'");
      Into[static_cast<int>(Item.Type)].push_back(Holder);
    }
    Into[static_cast<int>(MapType::To)].push_back(Name);
  }

  /// gfortran 16 drops a pointer component from a directive that also names a
  /// component of its target, so a region around the directive maps \p Outer.
  void addOuterRegion(const Lists &Outer) {
    std::string Text =
        Style.cased("target data ") + join(clausesFor(Outer), " ");
    if (D.Condition)
      Text += Style.cased(" if(") + repeat(*D.Condition) + ")";
    for (const Node &Clause : clausesOf(Tree))
      if (Clause.first().is(Kind::OmpClauseDevice))
        Text += " " + repeat(Clause);
    if (Tree.find(Kind::OmpClauseDepend) ||
        At.Construct->find(Kind::OmpClauseNowait))
      fail("a pointer component needs a region, which the kernel may outlive");
    nest({{Line::Directive, Text}}, Before, AfterEnd);
  }

  void addClauses() {
    for (const ListItem &Item : D.Items)
      if (Item.Always || Item.Holds || Item.Clause->Text.contains("present"))
        if (any_of(All, [&](const Amendment *A) {
              return A->At->Item == Item.Designator;
            }))
          fail("the clause has a modifier");
    for (const Node &Clause : clausesOf(Tree))
      if (Clause.find(Kind::OmpDefaultmapClause) &&
          !Clause.Text.contains("scalar") &&
          any_of(All, [](const Amendment *A) { return A->At->IsImplicit; }))
        fail("'defaultmap' decides how the object is mapped");
    Levels Parts;
    auto &[Pointers, Far, Near] = Parts;
    for (const Amendment *A : All)
      if (A->Does == Amendment::AddHolder || A->At->IsImplicit ||
          A->At->Type != MapType::To) {
        if (A->Does == Amendment::Follow)
          Removed.insert(A->At->Item);
        Near[static_cast<int>(MapType::To)].push_back(nameOf(*A));
      }
    Lists Outer;
    for (const Amendment *A : All) {
      listParts(A->Object, nameOf(*A), /*IsFar=*/false, Parts);
      if (!Pointers.empty() ||
          (A->Does == Amendment::Follow && isSlot(*A->At->Item) &&
           StringRef(nameOf(*A)).contains('%')))
        listHolders(*A, Outer);
      for (auto &[Type, Items] : std::exchange(Pointers, {}))
        append_range(Outer[Type], Items);
    }
    if (Far.size() > 1 || (!Far.empty() && Far.front().second.size() > 1))
      fail("gfortran 12 takes only one component of a pointer component in a "
           "directive, as its last item");
    if (!Outer.empty())
      addOuterRegion(Outer);
    for (const Lists &Each : {Near, Far})
      append_range(Added, clausesFor(Each));
  }

  /// Appends \p Begins to \p Start, and their ends to \p End.
  void nest(const std::vector<Line> &Begins, std::vector<Line> &Start,
            std::vector<Line> &End) {
    append_range(Start, Begins);
    End.insert(End.end(), Begins.size(),
               {Line::Directive,
                Style.cased(isOpenACC(Tree) ? "end data" : "end target data")});
  }

  /// Nested regions where they can do it, and else entries and exits around the
  /// construct: gfortran 12 leaks a holder that a region maps and whose
  /// components are entered, and fails on some regions of components.
  void addRegions() {
    const bool IsKernel = D.Is == Directive::Kernel;
    if (IsKernel && Tree.find(Kind::AccClauseSelf))
      fail("the kernel has a 'self' clause");
    nest(sequence(Directive::Region, Amendment::AddHolder, true), Before,
         AfterEnd);
    std::vector<Line> Regions =
        sequence(Directive::Region, Amendment::Follow, IsKernel);
    bool CanNest =
        all_of(Regions,
               [](const Line &L) { return L.Is == Line::Directive; }) &&
        !Tree.find(Kind::AccClauseAsync) && !Tree.find(Kind::AccClauseWait) &&
        all_of(All, [](const Amendment *A) {
          const Symbol &Base = *A->At->Item->find(Kind::Name)->Entity;
          return Base.Kind == Symbol::Variable && !Base.isSlot();
        });
    if (CanNest && IsKernel)
      return nest(Regions, Before, AfterEnd);
    if (CanNest) {
      retype();
      return nest(Regions, After, BeforeEnd);
    }
    for (const Amendment *A : All)
      if (A->Does == Amendment::AddHolder || attaches(A->Object))
        fail("the component can't be attached outside the region");
    append_range(Before, sequence(Directive::Enter, Amendment::Follow, true));
    append_range(AfterEnd, sequence(Directive::Exit, Amendment::Follow, true));
  }

  static bool attaches(const Part &P) {
    return P.Attaches || any_of(P.Inner, attaches);
  }

  void addDirectives() {
    switch (At.Is) {
    case Event::Enter:
      retype();
      Before = sequence(Directive::Enter, Amendment::AddHolder, true);
      After = sequence(Directive::Enter, Amendment::Follow, false);
      return;
    case Event::Exit:
      Before = sequence(Directive::Exit, Amendment::Follow, false);
      After = sequence(Directive::Exit, Amendment::AddHolder, true);
      return;
    case Event::Free:
      Before = sequence(Directive::Exit, Amendment::Follow, true);
      return;
    default:
      assert(At.Is == Event::Update);
      for (const Amendment *A : All)
        Removed.insert(A->At->Item);
      After = sequence(Directive::Update, Amendment::Follow, false);
    }
  }

  /// The last line of the construct; its loop's, if it has no end directive.
  const Node &endOf(const Node &Construct) {
    const Node &Last = Construct.last();
    if (!Last.is(Kind::DoConstruct))
      return Last;
    const Node *End = &Last;
    while (!End->is(Kind::Statement) || End->Text.trim().empty())
      End = &*find_if(reverse(End->Children), [](const Node &Child) {
        return !Child.fullText().empty();
      });
    if (At.Enclosing && At.Enclosing->fullText().end() == End->fullText().end())
      fail("the kernel's loop shares its last statement with an outer one");
    return *End;
  }

  /// The lines of a loop that holds nothing but the directive, or else its own.
  const Node &emptiedBy(const Node &Removal) {
    const Node *Loop = At.Enclosing;
    return Loop && Loop->is(Kind::DoConstruct) && !Loop->first().Value &&
                   !Loop->last().Text.trim().empty() &&
                   Loop->child(Kind::Block)->Children.size() == 1 &&
                   directivesIn(*Loop) == std::vector{&Removal}
               ? *Loop
               : Removal;
  }

  std::vector<Edit> print() {
    Edit Start = orFail(linesOf(Tree, Read));
    if (!Problem.empty())
      return {};
    if (!Removed.empty() || !Added.empty())
      Start.Text = orFail(editClauses(D, Removed, Added, Style, Read));
    if (Start.Text.empty() && Before.empty() && After.empty()) {
      Start = orFail(linesOf(emptiedBy(Tree), Read));
      Start.Text.clear();
    }
    Start.Text = Style.print(Before) + Start.Text + Style.print(After);
    if (BeforeEnd.empty() && AfterEnd.empty())
      return {Start};

    Edit End = orFail(linesOf(endOf(*At.Construct), Read));
    Message First{{}, Start.File, Start.Old.Offset},
        Last{{}, End.File, End.Old.Offset};
    if (First.File != Last.File || isUnderOwnIf(First, Last, Read) ||
        isUnderOwnIf(Last, First, Read))
      fail("the two ends of the construct lie under different '#if's");
    End.Text = Style.print(BeforeEnd) + End.Text + Style.print(AfterEnd);
    return {Start, End};
  }

  ArrayRef<const Amendment *> All;
  const Event &At;
  const Node &Tree;
  Sources &Read;
  const Directive D;
  const Layout Style;

  std::set<const Node *> Removed;
  std::vector<std::string> Added;
  /// The lines around the directive, and around the end of its construct.
  std::vector<Line> Before, After, BeforeEnd, AfterEnd;
  std::string Problem;
};

} // namespace

Expected<std::vector<Edit>> emitPlan(const Plan &All, Sources &Read) {
  MapVector<const Node *, std::vector<const Amendment *>> ByDirective;
  for (const Amendment &A : All)
    ByDirective[A.At->Directive].push_back(&A);
  std::vector<Edit> Edits;
  for (std::vector<const Amendment *> &Same : make_second_range(ByDirective)) {
    if (!Read.optionsOf(startOf(*Same.front()->At->Directive, Read).File))
      return createStringError("it would have to edit an included file");
    stable_sort(Same, [](const Amendment *A, const Amendment *B) {
      return A->At->Item->fullText().begin() < B->At->Item->fullText().begin();
    });
    Expected<std::vector<Edit>> Own = Emitter(Same, Read).emit();
    if (!Own)
      return Own.takeError();
    append_range(Edits, *Own);
  }
  return Edits;
}

} // namespace rowmap::fortran
