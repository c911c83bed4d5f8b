//===- Summary.cpp - A program's procedures and their effects -------------===//

#include "rules/fortran/analysis/Summary.h"
#include "rules/core/Routines.h"
#include "rules/fortran/Directive.h"
#include "rules/fortran/Libraries.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

const Node &calleeOf(const Node &Call) {
  const Node &Designator = Call.first();
  const Node *Component = Designator.find(Kind::StructureComponent);
  return (Component ? *Component : Designator).last();
}

const Symbol *procedureOf(const Node &Call) {
  const Symbol *Callee = calleeOf(Call).Entity;
  return Callee && Callee->Bound ? Callee->Bound : Callee;
}

std::vector<Argument> argumentsOf(const Node &Call, const Symbol *Callee) {
  std::vector<const Symbol *> Open;
  if (Callee)
    Open = Callee->Dummies;
  auto Take = [&](StringRef Keyword) -> const Symbol * {
    auto Dummy = find_if(Open, [&](const Symbol *S) {
      return Keyword.empty() || (S && S->Name == Keyword);
    });
    if (Dummy == Open.end())
      return nullptr;
    const Symbol *Taken = *Dummy;
    Open.erase(Dummy);
    return Taken;
  };

  std::vector<Argument> Arguments;
  if (const Node *Component = Call.first().find(Kind::StructureComponent)) {
    const Node *Object = &Component->first();
    const Symbol *Binding = calleeOf(Call).Entity;
    if (Binding && Binding->PassedAs)
      Arguments.push_back({{}, Object, Object, Take(*Binding->PassedAs)});
    else if (!Binding || Binding->Kind != Symbol::Binding)
      Arguments.push_back({{}, Object, Object});
  }
  for (const Node &Spec : drop_begin(Call.Children)) {
    assert(Spec.is(Kind::ActualArgSpec));
    const Node *Keyword = Spec.child(Kind::Keyword);
    StringRef Name = Keyword ? Keyword->first().Text : "";
    const Node &Tree = Spec.last().first();
    Arguments.push_back(
        {Name, &Tree, Tree.child(Kind::Designator), Take(Name)});
  }
  return Arguments;
}

void forEachProcedure(const Node &N,
                      function_ref<void(Summary::Procedure)> Visit) {
  if (N.child(Kind::ExecutionPart)) {
    const Node &First = N.first();
    const Node *Name =
        First.is(Kind::Statement) ? First.first().child(Kind::Name) : nullptr;
    Visit({&N, Name ? Name->Entity : nullptr});
  }
  if (!N.is(Kind::ExecutionPart, Kind::SpecificationPart))
    for (const Node &Child : N.Children)
      forEachProcedure(Child, Visit);
}

Summary::Procedure Summary::bodyOf(const Symbol *Callee) const {
  if (auto Own = Procedures.find(Callee); Own != Procedures.end())
    return Own->second;
  if (Callee && !Callee->IsDummy && !Callee->IsPointer)
    if (auto Named = ByName.find(Callee->Name); Named != ByName.end())
      return Named->second;
  return {};
}

bool Summary::mayBeOverridden(const Symbol *Callee) const {
  if (!Callee || Callee->Kind != Symbol::Binding)
    return false;
  auto Count = Bindings.find(Callee->Name);
  return Count == Bindings.end() || Count->second > 1;
}

bool Effects::mayRepoint() const {
  return any_of(Escaped, [](const Symbol *S) {
    return !S->Shape.empty() || S->IsDerived || S->isSlot();
  });
}

/// Reads the effects of one procedure.
class Summary::EffectReader {
public:
  EffectReader(Summary &Program, Procedure Own)
      : Program(Program), Own(Own), Result(Program.EffectsByTree[Own.Tree]) {
    read(*Own.Tree->child(Kind::ExecutionPart));
  }

  /// Adds what is known so far of its callees. Returns whether that changed
  /// anything.
  bool addCallees() {
    auto Size = [&] {
      return Result.Written.size() + Result.Escaped.size() + Result.Offloads +
             Result.RunsUnseen;
    };
    size_t Before = Size();
    for (const auto &[Call, Callee] : Calls) {
      // A copy, since a recursive procedure adds to its own lists.
      const Effects Theirs = Program.effectsOf(Callee);
      Result.Offloads |= Theirs.Offloads;
      Result.RunsUnseen |= Theirs.RunsUnseen;
      for (const Argument &A : argumentsOf(*Call, Callee.Entity)) {
        if (A.Variable && Theirs.Written.contains(A.Dummy))
          write(*A.Variable);
        if (A.Variable && Theirs.Escaped.contains(A.Dummy))
          escape(*A.Variable);
      }
      for (const auto List : {&Effects::Written, &Effects::Escaped})
        for (const Symbol *Variable : Theirs.*List)
          if (!Variable->IsDummy || Variable->Owner != Callee.Entity)
            add(Variable, Result.*List);
    }
    return Size() != Before;
  }

private:
  void add(const Symbol *Variable, SetVector<const Symbol *> &Into) const {
    if (Variable && Variable->Kind == Symbol::Variable &&
        (Variable->Owner != Own.Entity || Variable->Common ||
         (Variable->IsDummy && !Variable->IsValue)))
      Into.insert(Variable);
  }

  void escape(const Node &Designator) {
    if (const Node *Base = Designator.find(Kind::Name))
      add(Base->Entity, Result.Escaped);
  }

  void write(const Node &Designator) {
    const Node *Base = Designator.find(Kind::Name);
    if (!Base)
      return;
    add(Base->Entity, Result.Written);
    // What a pointer component leads to is no part of its variable.
    for (const Node *Part : Designator.findAll(Kind::Name))
      if (Part != Base && Part->Entity && Part->Entity->IsPointer)
        escape(Designator);
  }

  void readCall(const Node &Call, bool IsFunction) {
    const Node &Name = calleeOf(Call);
    const Symbol *Callee = procedureOf(Call);
    Procedure Body = Program.bodyOf(Callee);
    if (Body.Tree)
      Calls.emplace_back(&Call, Body);
    if (Body.Tree && !Program.mayBeOverridden(Name.Entity))
      return;
    StringRef Routine = Callee ? Callee->Name : "";
    Result.Offloads |= isOffloadRoutine(Routine, Runtime::OpenMP) ||
                       isOffloadRoutine(Name.Text, Runtime::OpenACC);
    bool IsKnown =
        Callee && (Callee->IsIntrinsic || Routine.starts_with("omp_"));
    if (IsFunction && (IsKnown || (Callee && Callee->IsPure)) &&
        !Routine.ends_with("loc"))
      return;
    Result.RunsUnseen |= !IsKnown && !isLibraryProcedure(Name.Text);
    for (const Argument &A : argumentsOf(Call, Callee)) {
      if (!A.Variable)
        continue;
      escape(*A.Variable);
      if (!IsFunction && A.Dummy && !A.Dummy->IsInput)
        write(*A.Variable);
    }
  }

  void read(const Node &N) {
    if (const Node *Name = N.directiveName()) {
      Result.Offloads |= roleOf(*Name) != Directive::None;
    } else if (N.is(Kind::CallStmt, Kind::FunctionReference)) {
      readCall(N.first(), N.is(Kind::FunctionReference));
    } else if (N.is(Kind::Variable, Kind::LoopBounds)) {
      write(N);
    } else if (N.is(Kind::PointerAssignmentStmt)) {
      escape(N.first());
      escape(N.last());
    } else if (N.is(Kind::AllocateObject, Kind::PointerObject,
                    Kind::Selector)) {
      escape(N);
    }
    for (const Node &Child : N.Children)
      read(Child);
  }

  const Summary &Program;
  Procedure Own;
  Effects &Result;
  std::vector<std::pair<const Node *, Procedure>> Calls;
};

Summary::Summary(const Node &Program)
    : HasMappers(Program.find(Kind::OpenMPDeclareMapperConstruct)) {
  forEachProcedure(Program, [&](Procedure P) {
    Declares[P.Tree] =
        P.Tree->child(Kind::SpecificationPart)
            ->findAll(Kind::OpenACCStandaloneDeclarativeConstruct);
    if (!P.Entity)
      return;
    Procedures[P.Entity] = P;
    if (!P.Entity->Owner || P.Tree->is(Kind::SeparateModuleSubprogram))
      ByName[P.Entity->Name] = P;
  });
  for (const Node *Binding : Program.findAll(Kind::TypeBoundProcDecl))
    ++Bindings[Binding->first().Text];
  std::vector<EffectReader> Readers;
  forEachProcedure(Program,
                   [&](Procedure P) { Readers.emplace_back(*this, P); });
  // Effects pass from callees to callers, up to a fixed point.
  for (bool HasChanged = true; std::exchange(HasChanged, false);)
    for (EffectReader &Reader : Readers)
      HasChanged |= Reader.addCallees();
}

} // namespace rowmap::fortran
