//===- Sequence.cpp - Prints the directives for an object's parts ---------===//

#include "rules/fortran/Sequence.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap::fortran {

std::string clauseFor(Directive::Role Role, bool IsOpenACC, MapType Type,
                      StringRef Items, const Layout &Style) {
  std::string Start;
  if (Role == Directive::Update && IsOpenACC)
    Start = copiesIn(Type) ? "device(" : "self(";
  else if (Role == Directive::Update)
    Start = copiesIn(Type) ? "to(" : "from(";
  else if (!IsOpenACC)
    Start = "map(" + std::string(rowmap::spelling(Type)) + ": ";
  else if (Role == Directive::Enter)
    Start = copiesIn(Type) ? "copyin(" : "create(";
  else if (Role == Directive::Exit)
    Start = copiesOut(Type) ? "copyout(" : "delete(";
  else if (copiesIn(Type))
    Start = copiesOut(Type) ? "copy(" : "copyin(";
  else
    Start = copiesOut(Type) ? "copyout(" : "create(";
  return Style.cased(Start) + Items.str() + ")";
}

Sequence::Sequence(Directive::Role Role, const Node &Model,
                   std::string Condition, std::string Clauses,
                   const Layout &Style, Sources &Read)
    : Role(Role), IsOpenACC(isOpenACC(Model)), Scope(Model.fullText()),
      Clauses(std::move(Clauses)), Style(Style), Read(Read) {
  if (!Condition.empty())
    Always.push_back(std::move(Condition));
}

std::string Sequence::freshName(StringRef Stem, ArrayRef<std::string> Taken) {
  constexpr size_t LongestStem = 50;
  std::string Name = Stem.take_front(LongestStem).lower();
  while (Read.lookUp(Name, Scope) || is_contained(Taken, Style.cased(Name)))
    Name += "_";
  return Style.cased(Name);
}

std::string Sequence::call(StringRef Intrinsic, const std::string &Arguments) {
  const Symbol *Meant = Read.lookUp(Intrinsic, Scope);
  if (Meant && !Meant->IsIntrinsic) {
    if (Intrinsic == "size")
      return call("product", call("shape", Arguments));
    Problem = "a declaration hides the intrinsic '" + Intrinsic.str() + "'";
  }
  return Style.cased(Intrinsic) + "(" + Arguments + ")";
}

/// gfortran 12 stops at a component without data, or without elements. Fortran
/// may evaluate both sides of an `.and.`, so the tests stay apart.
Sequence::Conditions Sequence::testsFor(const Named &Slot, Conditions Outer,
                                        bool ForElements) {
  const auto &[Text, P] = Slot;
  if (P->Has < Allocation::Some)
    Outer.push_back(
        call(P->Entity->IsPointer ? "associated" : "allocated", Text));
  if (ForElements && IsOpenACC && P->Has != Allocation::Filled &&
      !P->Entity->Shape.empty())
    Outer.push_back(call("size", Text) + " > 0");
  return Outer;
}

void Sequence::open(const std::string &Text) {
  Lines.push_back({Line::Statement, Text, Depth++});
}

void Sequence::close(StringRef Words) {
  Lines.push_back({Line::Statement, Style.cased(Words), --Depth});
}

/// gfortran 12 takes no component in an update of OpenMP. In one of OpenACC to
/// the device, it spoils a slot. An associate name avoids both.
bool Sequence::needsAlias(const Part &P) {
  if (!IsOpenACC)
    return true;
  if (Role != Directive::Update || !copiesIn(*P.Type) || !P.Entity->isSlot())
    return false;
  if (P.Entity->Shape.empty())
    Problem = "gfortran 12 can't update the scalar '" + P.Entity->Name.str() +
              "' on the device";
  return true;
}

/// The last of \p Tests becomes a clause, where that is enough.
void Sequence::addDirective(ArrayRef<Named> Parts, Conditions Tests) {
  std::vector<std::string> Aliases, Associations;
  MapVector<int, std::vector<std::string>> Lists;
  constexpr int Attachment = -1;
  for (auto [Text, P] : Parts) {
    if (needsAlias(*P)) {
      Aliases.push_back(freshName(P->Entity->Name, Aliases));
      Associations.push_back(Aliases.back() + " => " + Text);
      Text = Aliases.back();
    }
    Lists[P->Attaches ? Attachment : static_cast<int>(*P->Type)].push_back(
        Text);
  }
  std::string If;
  if (Aliases.empty() && !Tests.empty()) {
    If = Style.cased(" if(") + Tests.back() + ")";
    Tests.pop_back();
  }
  for (const std::string &Test : Tests)
    open(Style.cased("if (") + Test + Style.cased(") then"));

  std::string Text = Style.cased(Role == Directive::Enter    ? "enter data"
                                 : Role == Directive::Exit   ? "exit data"
                                 : Role == Directive::Region ? "data"
                                 : IsOpenACC                 ? "update"
                                                             : "target update");
  for (const auto &[Type, Items] : Lists)
    Text += " " + (Type == Attachment
                       ? Style.cased(Role == Directive::Exit ? "detach("
                                                             : "attach(") +
                             join(Items, ", ") + ")"
                       : clauseFor(Role, IsOpenACC, static_cast<MapType>(Type),
                                   join(Items, ", "), Style));
  Line::Form Form = IsOpenACC ? Line::Statement : Line::OpenMPStatement;
  if (!Aliases.empty())
    Lines.push_back(
        {Form, Style.cased("associate (") + join(Associations, ", ") + ")",
         Depth});
  Lines.push_back({Line::Directive, Text + If + Clauses, Depth});
  if (!Aliases.empty())
    Lines.push_back({Form, Style.cased("end associate"), Depth});
  for (size_t Open = Tests.size(); Open; --Open)
    close("end if");
}

/// Lists the parts that lie in the own storage of \p Holder.
void Sequence::collect(const Named &Holder, std::vector<Named> &Into) const {
  for (const Part &P : Holder.second->Inner) {
    Named Own(Holder.first + "%" + shown(P.Entity->Name, Read), &P);
    if (P.Has == Allocation::None)
      continue;
    if (P.Type || P.Entity->isSlot() || !P.Entity->Shape.empty())
      Into.push_back(Own);
    else
      collect(Own, Into);
  }
}

void Sequence::addLevel(ArrayRef<Named> Parts, const Conditions &Outer) {
  auto AddBelow = [&] {
    for (const Named &Holder : Parts)
      addInner(Holder, Outer, nullptr);
  };
  if (Role == Directive::Exit)
    AddBelow();
  std::vector<Named> Sure;
  copy_if(Parts, std::back_inserter(Sure), [&](const Named &N) {
    return N.second->Type && testsFor(N, {}, /*ForElements=*/true).empty();
  });
  if (!Sure.empty())
    addDirective(Sure, Outer);
  for (const Named &N : Parts)
    if (N.second->Type && !is_contained(Sure, N))
      addDirective(N, testsFor(N, Outer, /*ForElements=*/true));
  if (Role != Directive::Exit)
    AddBelow();
}

/// \p Section has the subscripts of the holder, if it names any.
void Sequence::addInner(const Named &Holder, Conditions Outer,
                        const Node *Section) {
  auto [Text, P] = Holder;
  if (P->Inner.empty())
    return;
  Outer = testsFor(Holder, Outer, /*ForElements=*/false);
  const size_t Rank = P->Entity->Shape.size(), OuterLoops = Loops;
  std::vector<std::string> Subscripts(Rank), Heads;
  for (size_t Dimension = Rank; Dimension--;) {
    const Node *Given = Section ? &Section->Children[Dimension + 1] : nullptr;
    const Node *Range = Given ? Given->child(Kind::SubscriptTriplet) : nullptr;
    auto Repeat = [&](const Node &Expression) {
      std::string Spelled = repeatable(Expression, Read);
      if (Spelled.empty())
        Problem = "a subscript can't be repeated";
      return Spelled;
    };
    if (Given && !Range) {
      Subscripts[Dimension] = Repeat(Given->first());
      continue;
    }
    auto Limit = [&](size_t Index, StringRef Intrinsic) {
      return Range && Range->Children[Index].is(Kind::Expr)
                 ? Repeat(Range->Children[Index])
                 : call(Intrinsic, Text + ", " + utostr(Dimension + 1));
    };
    if (Loops == Counters.size())
      Counters.push_back(
          freshName("item" + (Loops ? utostr(Loops + 1) : ""), Counters));
    Subscripts[Dimension] = Counters[Loops++];
    Heads.push_back(Style.cased("do ") + Subscripts[Dimension] + " = " +
                    Limit(0, "lbound") + ", " + Limit(1, "ubound"));
  }
  if (Rank)
    Text += "(" + join(Subscripts, ", ") + ")";

  std::vector<Named> Parts;
  collect({Text, P}, Parts);
  if (Heads.empty() || Parts.empty()) {
    addLevel(Parts, Outer);
  } else {
    for (const std::string &Test : Outer)
      open(Style.cased("if (") + Test + Style.cased(") then"));
    for (const std::string &Head : Heads)
      open(Head);
    addLevel(Parts, {});
    for (size_t Open = Heads.size(); Open; --Open)
      close("end do");
    for (size_t Open = Outer.size(); Open; --Open)
      close("end if");
  }
  Loops = OuterLoops;
}

void Sequence::add(const Part &Object, const Node &Item,
                   const std::string &Text, bool WithObject) {
  const Node &Last = Item.unwrap();
  bool HasSubscripts = Last.is(Kind::ArrayElement) && !Object.Inner.empty();
  std::string Array = Text;
  if (HasSubscripts) {
    StringRef Cooked = Item.Text.trim();
    Array =
        shown(Cooked.take_front(Last.first().fullText().end() - Cooked.begin()),
              Read);
  }
  Named Own(Text, &Object);
  auto AddObject = [&] {
    if (WithObject)
      addDirective(Own, Object.Inner.empty()
                            ? testsFor(Own, Always, /*ForElements=*/true)
                            : Always);
  };
  if (Role != Directive::Exit)
    AddObject();
  addInner({Array, &Object}, Always, HasSubscripts ? &Last : nullptr);
  if (Role == Directive::Exit)
    AddObject();
}

Expected<std::vector<Line>> Sequence::take() {
  if (!Problem.empty())
    return createStringError(Problem);
  if (Counters.empty() || Lines.empty())
    return std::move(Lines);
  for (Line &L : Lines)
    ++L.Depth;
  Lines.insert(Lines.begin(),
               {{Line::Statement, Style.cased("block")},
                {Line::Statement,
                 Style.cased("integer :: ") + join(Counters, ", "), 1}});
  Lines.push_back({Line::Statement, Style.cased("end block")});
  return std::move(Lines);
}

} // namespace rowmap::fortran
