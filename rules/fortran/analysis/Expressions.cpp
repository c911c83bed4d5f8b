//===- Expressions.cpp - What designators and expressions mean ------------===//

#include "rules/fortran/analysis/Walker.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace rowmap::fortran {

constexpr Value One = {0, 1};

/// The name, component, element or substring that \p N wraps.
static const Node &unwrap(const Node &N) {
  const Node *Inner = &N;
  while (Inner->Children.size() == 1)
    Inner = &Inner->Children.front();
  return *Inner;
}

const Symbol *lastEntity(const Node &Designator) {
  const Node &N = unwrap(Designator);
  if (N.Kind == "StructureComponent")
    return N.Children.back().Entity;
  return N.Children.empty() ? N.Entity : lastEntity(N.Children.front());
}

bool isSlot(const Node &Designator) {
  const Symbol *Last = lastEntity(Designator);
  StringRef Kind = unwrap(Designator).Kind;
  return (Kind == "Name" || Kind == "StructureComponent") && Last &&
         Last->Kind == Symbol::Variable &&
         (Last->IsPointer || Last->IsAllocatable);
}

Reference Walker::storageOf(const Symbol &Variable) {
  auto [Entry, IsNew] = Variables.try_emplace(&Variable);
  if (!IsNew)
    return Entry->second;
  auto Owner = find_if(Calls, [&](const Frame &F) {
    return F.Running.Entity == Variable.Owner;
  });
  bool IsLocal =
      Owner != Calls.end() && !Variable.IsDummy && !Variable.IsInCommon &&
      (!Variable.IsSaved || Owner->Running.Tree->Kind == "MainProgram");
  bool StartsHere = Calls.front().Running.Tree->Kind == "MainProgram";
  bool IsSlot = Variable.IsPointer || Variable.IsAllocatable;
  Block *Root = Mem.addRoot(
      {.Variable = &Variable,
       .IsTarget = Variable.IsTarget,
       .IsGuessed = Variable.IsDummy && !IsSlot,
       .IsShared = !IsLocal && (!Variable.IsDummy || Variable.IsTarget),
       .MayBeMapped = !IsLocal && !StartsHere,
       .Born = IsLocal ? Owner->Start : 0});
  return Entry->second = Mem.whole(Root, Variable);
}

Reference Walker::subscript(Reference Array, ArrayRef<Node> Subscripts) {
  // The first and the last subscript in each dimension.
  std::vector<Value> Bounds;
  bool HasStride = false, InnerAreAll = true, InnerAreRanges = true;
  unsigned Rank = 0;
  for (const Node &Subscript : Subscripts) {
    const Node *Triplet = Subscript.child("SubscriptTriplet");
    bool IsLast = &Subscript == &Subscripts.back();
    if (!Triplet) {
      Bounds.insert(Bounds.end(), 2, valueOf(Subscript.Children.front()));
      InnerAreRanges &= IsLast;
      continue;
    }
    ++Rank;
    for (auto [Part, Default] :
         zip(Triplet->Children, std::array{Array.Lower, Array.Upper})) {
      Bounds.push_back(Part.Kind == "Absent" ? Default : valueOf(Part));
      InnerAreAll &= IsLast || Part.Kind == "Absent";
    }
    const Node &Stride = Triplet->Children.back();
    HasStride |= Stride.Kind != "Absent" && Stride.Value != 1;
  }

  Value First = Bounds[Bounds.size() - 2], Last = Bounds.back();
  Reference Result{{Array.Of}, Mem.fresh(), Mem.fresh(), Rank};
  // Mapped sections are contiguous, so that over a range of the last dimension
  // the others are whole.
  if (HasStride || !InnerAreRanges || (First == Last && !InnerAreAll)) {
    Bounds.push_back(Array.Begin);
    Result.Begin = Mem.apply("part", Bounds);
    Result.End = Mem.apply("end", {Result.Begin});
    return Result;
  }
  auto OffsetOf = [&](Value Index) {
    return Mem.add(Array.Begin, Mem.subtract(Index, Array.Lower));
  };
  Result.Begin = OffsetOf(First);
  bool IsRange = Rank == Subscripts.size();
  Result.End =
      IsRange && Last == Array.Upper ? Array.End : Mem.add(OffsetOf(Last), One);
  if (IsRange) {
    Result.Lower = One;
    Result.Upper = Mem.add(Mem.subtract(Last, First), One);
  }
  return Result;
}

Reference Walker::locateSlot(const Node &Designator) {
  const Node &N = unwrap(Designator);
  const Symbol *Last = lastEntity(N);
  if (N.Kind == "Name" && Last) {
    if (Last->Kind == Symbol::Variable)
      return storageOf(*Last);
    for (const auto &[Name, Meant] : reverse(Associations))
      if (Last->Kind == Symbol::Association && Name == N.Text)
        return Meant;
  }
  if (N.Children.empty() || N.Kind == "CoindexedNamedObject")
    return {};
  Reference Base = locate(N.Children.front());
  if (!Base.Of)
    return {};
  if (N.Kind == "ArrayElement")
    return subscript(Base, ArrayRef(N.Children).drop_front());
  if (N.Kind != "StructureComponent")
    return {{Base.Of, Mem.fresh(), Mem.fresh()}};
  if (!Last || Last->IsParent)
    return Base;
  return Mem.whole(Mem.component(Base, Last->Name), *Last);
}

Reference Walker::locate(const Node &N) {
  Reference Found = locateSlot(N);
  if (!Found.Of || !isSlot(N))
    return Found;
  if (Inputs)
    Inputs->push_back(Found.Of);
  return Now.follow(Found.Of, *lastEntity(N));
}

Value Walker::resultOf(const Node &Call) {
  const Symbol *Callee = calleeOf(Call).Entity;
  if (!Callee || !Callee->IsIntrinsic)
    return Mem.fresh();
  StringRef Name = Callee->Name;
  if (Name == "omp_get_default_device")
    return Now.DefaultDevice;
  if (Name.starts_with("omp_target_") || Name == "omp_get_mapped_ptr")
    return Mem.fresh();
  std::vector<Argument> Arguments = argumentsOf(Call, nullptr);
  std::vector<Value> Operands;
  for (const Argument &A : Arguments) {
    if (!A.Variable || !isInquiry(Name) || !Operands.empty()) {
      Operands.push_back(valueOf(*A.Tree));
      continue;
    }
    Reference Asked =
        Name == "present" ? locateSlot(*A.Variable) : locate(*A.Variable);
    if (Arguments.size() == 1 && (!Asked.Of || !Asked.Of->Root->IsGuessed) &&
        is_contained({"allocated", "associated", "present"}, Name))
      return Value::constant(Asked.Of != nullptr);
    Operands = {Asked.Of ? Asked.Of->Identity : Mem.fresh(), Asked.Begin,
                Asked.Lower, Asked.Upper};
  }
  return Mem.apply(Name, Operands);
}

Value Walker::valueOf(const Node &N) {
  if (N.Kind != "Expr")
    return Mem.fresh();
  if (N.Value)
    return Mem.number(*N.Value);
  const Node &Inner = N.Children.front();
  if (Inner.Kind == "LiteralConstant")
    return Mem.apply(N.Text);
  if (Inner.Kind == "FunctionReference")
    return resultOf(Inner.Children.front());
  if (Inner.Kind == "Designator") {
    Reference Read = locate(Inner);
    if (!Read.Of)
      return Mem.fresh();
    if (Inputs)
      Inputs->push_back(Read.Of);
    if (auto Known = Now.Constants.find(Read.Of);
        WantsConstants && Known != Now.Constants.end())
      return Known->second;
    return Read.isWhole() ? Read.Of->Content
                          : Mem.apply("at", {Read.Of->Content, Read.Begin});
  }
  std::vector<Value> Operands;
  Operands.reserve(Inner.Children.size());
  for (const Node &Operand : Inner.Children)
    Operands.push_back(valueOf(Operand));
  return Mem.calculate(Inner.Kind, Operands);
}

Value Walker::currentValueOf(const Node &N) {
  SaveAndRestore Wanted(WantsConstants, true);
  return valueOf(N);
}

void Walker::assign(const Node &Assignment) {
  const Node &Variable = Assignment.Children.front();
  const Node &Source = Assignment.Children.back();
  evaluate(Assignment);
  if (!Source.Value || !Variable.child("Designator"))
    return;
  const Symbol *Last = lastEntity(Variable);
  Reference Flag = locate(Variable);
  if (Last && Last->Shape.empty() && Flag.Of && Flag.isWhole() && !Flag.Rank)
    if (Value Given = valueOf(Source); Given.isConstant())
      Now.Constants[Flag.Of] = Given;
}

bool Walker::isEdge(const Node &Designator) {
  const Node &Element = unwrap(Designator);
  // Implied and concurrent loops are not walked round.
  auto Counts = [](const Node *N) {
    return N->find("ConcurrentHeader") || N->find("InputImpliedDo");
  };
  if (Element.Kind != "ArrayElement" || Counts(Statement) ||
      any_of(Constructs,
             [&](const Node *N) { return Counts(&N->Children.front()); }))
    return false;
  Block *Array = locate(Element.Children.front()).Of;
  if (!Array || Array->Root->HasNarrowWrite)
    return false;
  return any_of(drop_begin(Element.Children), [&](const Node &Subscript) {
    const Node *Range = Subscript.child("SubscriptTriplet");
    const Node &First = (Range ? *Range : Subscript).Children.front();
    const Symbol *Index = lastEntity(First);
    if (!Range && Index && !Index->Shape.empty())
      return false;
    std::vector<Block *> Read;
    SaveAndRestore Listing(Inputs, &Read);
    // Equal twice, so that no call or the like is part of it.
    return valueOf(First) == valueOf(Range ? Range->Children[1] : First) &&
           (!LoopStart || all_of(Read, [&](const Block *Input) {
             return Input->ChangedAt < LoopStart &&
                    Input->Root->Born < LoopStart;
           }));
  });
}

void Walker::write(const Node &Variable) {
  Reference Written = locate(Variable);
  if (!Written.Of) {
    // Assignment allocates.
    if (Block *Slot = locateSlot(Variable).Of; Slot && isSlot(Variable))
      Now.point(Slot, std::nullopt);
    return;
  }
  Written.Of->UsedAt = Mem.tick();
  if (isEdge(Variable))
    Mem.change(Written.Of);
  else
    Now.write(Written);
  if (const Symbol *Last = lastEntity(Variable); Last && Last->IsDerived)
    Now.forgetPointers(Written.Of);
}

void Walker::evaluate(const Node &N) {
  if (N.Kind == "FunctionReference" || N.Kind == "CallStmt")
    return call(N.Children.front(), N.Kind == "FunctionReference");
  // An assignment's variable comes first, and is written last.
  for (const Node &Child : reverse(N.Children))
    evaluate(Child);
  if (N.Kind == "Designator") {
    if (Block *Read = locate(N).Of)
      Read->UsedAt = Mem.tick();
  } else if (N.Kind == "Variable" && N.child("Designator")) {
    write(N);
  }
}

void Walker::assignPointer(const Node &N) {
  ++Events;
  const Node &Pointer = N.Children.front(), &Source = N.Children.back();
  std::optional<Reference> Target;
  if (const Node *Variable = Source.child("Designator"))
    Target = locate(*Variable);
  else if (const Node *Result = Source.child("FunctionReference"); !Result)
    evaluate(Source);
  else if (calleeOf(Result->Children.front()).Text == "null")
    Target.emplace();
  else
    call(Result->Children.front(), /*IsFunction=*/true, &Target);

  const Node &Bounds = N.Children[1];
  if (Target && Target->Of && !Bounds.Children.empty()) {
    const Node &Last = Bounds.Children.back();
    Value Lower = valueOf(Last.Children.front());
    if (Last.Kind == "BoundsSpec")
      *Target = {*Target, Lower,
                 Mem.add(Lower, Mem.subtract(Target->Upper, Target->Lower)),
                 Target->Rank};
    else // Its subscripts no longer count the target's last dimension.
      *Target = {*Target, Mem.fresh(), Mem.fresh()};
  }
  if (Block *Slot = locateSlot(Pointer).Of; Slot && isSlot(Pointer))
    Now.point(Slot, Target);
}

void Walker::allocate(const Node &Allocation) {
  ++Events;
  const Node &Object = Allocation.Children.front();
  Block *Slot = locateSlot(Object).Of;
  if (!Slot || !isSlot(Object))
    return;
  const Symbol &Declared = *lastEntity(Object);
  Reference New = Mem.whole(
      Mem.addRoot({.Holder = Declared.IsPointer ? nullptr : Slot,
                   .IsTarget = Declared.IsPointer || Slot->Root->IsTarget,
                   .IsShared = Slot->Root->IsShared,
                   .Born = Mem.tick()}),
      Declared);
  for (const Node *Shape : Allocation.children("AllocateShapeSpec")) {
    New.Lower =
        Shape->Children.size() == 2 ? valueOf(Shape->Children.front()) : One;
    New.Upper = valueOf(Shape->Children.back());
  }
  Now.point(Slot, New);
}

void Walker::release(const Node &Object, bool Frees) {
  ++Events;
  if (Frees)
    write(Object);
  if (Block *Slot = locateSlot(Object).Of; Slot && isSlot(Object))
    Now.point(Slot, Reference());
}

} // namespace rowmap::fortran
