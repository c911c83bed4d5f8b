//===- Expressions.cpp - Transfer functions of expressions ----------------===//

#include "rules/fortran/analysis/Interpreter.h"

using namespace llvm;

namespace rowmap::fortran {

constexpr Value One = {0, 1};

Reference Interpreter::storageOf(const Symbol &Variable) {
  auto [Entry, IsNew] = Variables.try_emplace(&Variable);
  if (!IsNew)
    return Entry->second;
  auto Owner = find_if(Calls, [&](const Frame &F) {
    return F.Running.Entity == Variable.Owner;
  });
  bool IsLocal =
      Owner != Calls.end() && !Variable.IsDummy && !Variable.Common &&
      (!Variable.IsSaved || Owner->Running.Tree->is(Kind::MainProgram));
  bool StartsHere = Calls.front().Running.Tree->is(Kind::MainProgram);
  Block *Root = Mem.addRoot(
      {.Variable = &Variable,
       .IsTarget = Variable.IsTarget,
       .IsSymbolic = Variable.IsDummy && !Variable.isSlot(),
       .IsShared = !IsLocal && (!Variable.IsDummy || Variable.IsTarget),
       .MayBeMapped = !IsLocal && !StartsHere,
       .IsForeign = !IsLocal && !StartsHere,
       .CreatedAt = IsLocal ? Owner->Start : 0});
  return Entry->second = Mem.whole(Root, Variable);
}

Reference Interpreter::subscript(Reference Array, ArrayRef<Node> Subscripts) {
  assert(!Subscripts.empty());
  // The first and the last subscript in each dimension.
  std::vector<Value> Bounds;
  bool HasStride = false, InnerAreAll = true, InnerAreRanges = true;
  unsigned Rank = 0;
  for (const Node &Subscript : Subscripts) {
    const Node *Triplet = Subscript.child(Kind::SubscriptTriplet);
    bool IsLast = &Subscript == &Subscripts.back();
    if (!Triplet) {
      Bounds.insert(Bounds.end(), 2, valueOf(Subscript.first()));
      InnerAreRanges &= IsLast;
      continue;
    }
    ++Rank;
    for (auto [Part, Default] :
         zip(Triplet->Children, std::array{Array.Lower, Array.Upper})) {
      Bounds.push_back(Part.is(Kind::Absent) ? Default : valueOf(Part));
      InnerAreAll &= IsLast || Part.is(Kind::Absent);
    }
    const Node &Stride = Triplet->last();
    HasStride |= !Stride.is(Kind::Absent) && Stride.Value != 1;
  }

  Value First = Bounds[Bounds.size() - 2], Last = Bounds.back();
  Reference Result{{.Of = Array.Of, .Pointer = Array.Pointer},
                   Mem.fresh(),
                   Mem.fresh(),
                   Rank};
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

Reference Interpreter::locateSlot(const Node &Designator) {
  const Node &N = Designator.unwrap();
  const Symbol *Last = lastEntity(N);
  if (N.is(Kind::Name) && Last) {
    if (Last->Kind == Symbol::Variable)
      return storageOf(*Last);
    for (const auto &[Name, Meant] : reverse(Associations))
      if (Last->Kind == Symbol::Association && Name == N.Text)
        return Meant;
  }
  if (N.Children.empty() || N.is(Kind::CoindexedNamedObject))
    return {};
  Reference Base = locate(N.first());
  if (!Base.Of)
    return {};
  if (N.is(Kind::ArrayElement))
    return subscript(Base, ArrayRef(N.Children).drop_front());
  if (!N.is(Kind::StructureComponent))
    return {{Base.Of, Mem.fresh(), Mem.fresh()}};
  if (!Last || Last->IsParent)
    return Base;
  return Mem.whole(Mem.component(Base, *Last), *Last);
}

Reference Interpreter::locate(const Node &N) {
  Reference Found = locateSlot(N);
  if (!Found.Of || !isSlot(N))
    return Found;
  if (Inputs)
    Inputs->push_back(Found.Of);
  return Now.dereference(Found.Of, *lastEntity(N));
}

void Interpreter::point(const Node &N, std::optional<Reference> Target) {
  if (Block *Slot = locateSlot(N).Of; Slot && isSlot(N))
    Now.point(Slot, Target);
}

Value Interpreter::resultOf(const Node &Call) {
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
    if (Arguments.size() == 1 && (!Asked.Of || !Asked.Of->Root->IsSymbolic) &&
        is_contained({"allocated", "associated", "present"}, Name))
      return Value::constant(Asked.Of != nullptr);
    Operands = {Asked.Of ? Asked.Of->Identity : Mem.fresh(), Asked.Begin,
                Asked.Lower, Asked.Upper};
  }
  return Mem.apply(Name, Operands);
}

Value Interpreter::valueOf(const Node &N) {
  if (!N.is(Kind::Expr))
    return Mem.fresh();
  if (N.Value)
    return Mem.number(*N.Value);
  const Node &Inner = N.first();
  if (Inner.is(Kind::LiteralConstant))
    return Mem.apply(N.Text);
  if (Inner.is(Kind::FunctionReference))
    return resultOf(Inner.first());
  if (Inner.is(Kind::Designator)) {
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
  SmallVector<Value> Operands;
  for (const Node &Operand : Inner.Children)
    Operands.push_back(valueOf(Operand));
  return Mem.calculate(Inner.Tag, Operands);
}

void Interpreter::assign(const Node &Assignment) {
  const Node &Variable = Assignment.first();
  const Node &Source = Assignment.last();
  const Formula Sum = Mem.Line && Variable.child(Kind::Designator)
                          ? formulaOf(Source)
                          : Formula();
  evaluate(Assignment);
  if (const Node *Assigned = Variable.child(Kind::Designator);
      Assigned && Mem.Line) {
    if (!Kernel)
      noteReshaping(*Assigned, Source);
    addAccess(timeline::Event::Write, *Assigned, true, storeOf(Assignment));
  }
  if (const Reference Scalar = Sum ? locate(Variable) : Reference();
      Scalar.Of && Scalar.isWhole() && !Scalar.Rank)
    Now.Formulas[Scalar.Of] = Sum;
  if (!Source.Value || !Variable.child(Kind::Designator))
    return;
  const Symbol *Last = lastEntity(Variable);
  Reference Flag = locate(Variable);
  if (Last && Last->Shape.empty() && Flag.Of && Flag.isWhole() && !Flag.Rank)
    if (Value Given = valueOf(Source); Given.isConstant())
      Now.Constants[Flag.Of] = Given;
}

bool Interpreter::isBoundary(const Node &Designator) {
  const Node &Element = Designator.unwrap();
  // Implied and concurrent loops are not iterated, so their counters look
  // fixed.
  auto Counts = [](const Node *N) {
    return N->find(Kind::ConcurrentHeader) || N->find(Kind::InputImpliedDo);
  };
  if (!Element.is(Kind::ArrayElement) || Counts(Statement) ||
      any_of(Constructs, [&](const Node *N) { return Counts(&N->first()); }))
    return false;
  Block *Array = locate(Element.first()).Of;
  if (!Array || Array->Root->HasPartialWrite)
    return false;
  return any_of(drop_begin(Element.Children), [&](const Node &Subscript) {
    const Node *Range = Subscript.child(Kind::SubscriptTriplet);
    const Node &First = (Range ? *Range : Subscript).first();
    const Symbol *Index = lastEntity(First);
    if (!Range && Index && !Index->Shape.empty())
      return false;
    std::vector<Block *> Read;
    SaveAndRestore Listing(Inputs, &Read);
    // A subscript is evaluated twice, since a call would give two values.
    return valueOf(First) == valueOf(Range ? Range->Children[1] : First) &&
           (!LoopStart || all_of(Read, [&](const Block *Input) {
             return Input->ChangedAt < LoopStart &&
                    Input->Root->CreatedAt < LoopStart;
           }));
  });
}

void Interpreter::write(const Node &Variable) {
  if (!IsFallback)
    Notes.assign(*Statement, resolve(Variable));
  addAccess(timeline::Event::Write, Variable, false);
  overwrite(Variable);
}

void Interpreter::overwrite(const Node &Variable) {
  Reference Written = locate(Variable);
  if (!Written.Of) // The assignment allocates it.
    return point(Variable, std::nullopt);
  Written.Of->UsedAt = Mem.tick();
  if (isBoundary(Variable))
    Mem.change(Written.Of);
  else
    Now.write(Written);
  if (const Symbol *Last = lastEntity(Variable); Last && Last->IsDerived)
    Now.forgetPointers(Written.Of);
}

void Interpreter::evaluate(const Node &N) {
  if (N.is(Kind::FunctionReference, Kind::CallStmt))
    return call(N.first(), N.is(Kind::FunctionReference));
  const Node *Assigned =
      N.is(Kind::Variable) ? N.child(Kind::Designator) : nullptr;
  // An assignment's variable comes first, and is written last.
  for (const Node &Child : reverse((Assigned ? *Assigned : N).Children))
    evaluate(Child);
  if (Assigned) {
    write(N);
  } else if (Reference Read = N.is(Kind::Designator) ? locate(N) : Reference();
             Read.Of) {
    Read.Of->UsedAt = Mem.tick();
    addAccess(timeline::Event::Read, N, !MayReadLess);
    if (!IsFallback)
      Notes.read(Read);
  }
}

/// What is sure of a pointer that is given \p Target.
static Allocation allocationOf(const std::optional<Reference> &Target) {
  if (!Target || Target->Of->Root->IsSymbolic)
    return Allocation::Unknown;
  return Target->Rank <= 1 && isAtMost(Target->Lower, Target->Upper)
             ? Allocation::Filled
             : Allocation::Some;
}

void Interpreter::assignPointer(const Node &N) {
  ++Transitions;
  const Node &Pointer = N.first(), &Source = N.last();
  std::optional<Reference> Target;
  if (const Node *Variable = Source.child(Kind::Designator))
    Target = locate(*Variable);
  else if (const Node *Result = Source.child(Kind::FunctionReference); !Result)
    evaluate(Source);
  else if (calleeOf(Result->first()).Text == "null")
    Target.emplace();
  else
    call(Result->first(), /*IsFunction=*/true, &Target);

  const Node &Bounds = N.Children[1];
  if (Target && Target->Of && !Bounds.Children.empty()) {
    const Node &Last = Bounds.last();
    Value Lower = valueOf(Last.first());
    if (Last.is(Kind::BoundsSpec))
      *Target = {*Target, Lower,
                 Mem.add(Lower, Mem.subtract(Target->Upper, Target->Lower)),
                 Target->Rank};
    else // Its subscripts no longer count the target's last dimension.
      *Target = {*Target, Mem.fresh(), Mem.fresh()};
  }
  if (Target && !Target->Of)
    recordChange(Pointer, Event::Repoint, Allocation::None);
  else
    recordChange(Pointer, Event::Repoint, allocationOf(Target), &Source);
  point(Pointer, Target);
}

void Interpreter::allocate(const Node &Request) {
  ++Transitions;
  const Node &Object = Request.first();
  Block *Slot = locateSlot(Object).Of;
  if (!Slot || !isSlot(Object))
    return;
  const Symbol &Declared = *lastEntity(Object);
  Reference New = Mem.whole(
      Mem.addRoot({.Holder = Declared.IsPointer ? nullptr : Slot,
                   .Via = Slot,
                   .IsTarget = Declared.IsPointer || Slot->Root->IsTarget,
                   .IsShared = Slot->Root->IsShared,
                   .CreatedAt = Mem.tick()}),
      Declared);
  auto BoundsOf = [&](const Node &Shape) {
    return std::pair(Shape.Children.size() == 2 ? valueOf(Shape.first()) : One,
                     valueOf(Shape.last()));
  };
  std::vector<const Node *> Shapes = Request.findAll(Kind::AllocateShapeSpec);
  if (!Shapes.empty())
    std::tie(New.Lower, New.Upper) = BoundsOf(*Shapes.back());
  bool IsFilled = Shapes.size() == Declared.Shape.size() &&
                  all_of(Shapes, [&](const Node *Shape) {
                    SaveAndRestore Constants(WantsConstants, true);
                    return std::apply(isAtMost, BoundsOf(*Shape));
                  });
  recordChange(Object, Event::Repoint,
               IsFilled ? Allocation::Filled : Allocation::Some);
  Now.point(Slot, New);
  if (Mem.Line)
    noteShape(Request, New);
  addEvent({.Is = timeline::Event::Allocate,
            .Copies = Statement->Text.contains("source")},
           New, {});
}

void Interpreter::release(const Node &Object, bool Frees) {
  ++Transitions;
  recordChange(Object, Frees ? Event::Free : Event::Repoint, Allocation::None);
  if (Frees)
    overwrite(Object);
  point(Object, Reference());
}

} // namespace rowmap::fortran
