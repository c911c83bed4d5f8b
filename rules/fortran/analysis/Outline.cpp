//===- Outline.cpp - What all runs need to know of a program --------------===//

#include "rules/fortran/analysis/Outline.h"
#include "rules/core/Routines.h"
#include "rules/fortran/Libraries.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

const Node &calleeOf(const Node &Call) {
  const Node &Designator = Call.Children.front();
  const Node *Component = Designator.find("StructureComponent");
  return (Component ? *Component : Designator).Children.back();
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
  if (const Node *Component =
          Call.Children.front().find("StructureComponent")) {
    const Node *Object = &Component->Children.front();
    const Symbol *Binding = calleeOf(Call).Entity;
    if (Binding && Binding->PassedAs)
      Arguments.push_back({{}, Object, Object, Take(*Binding->PassedAs)});
    else if (!Binding || Binding->Kind != Symbol::Binding)
      Arguments.push_back({{}, Object, Object});
  }
  for (const Node *Spec : Call.children("ActualArgSpec")) {
    const Node *Keyword = Spec->child("Keyword");
    StringRef Name = Keyword ? Keyword->Children.front().Text : "";
    const Node &Tree = Spec->Children.back().Children.front();
    Arguments.push_back({Name, &Tree, Tree.child("Designator"), Take(Name)});
  }
  return Arguments;
}

void forProcedures(const Node &N,
                   function_ref<void(Outline::Procedure)> Visit) {
  if (N.child("ExecutionPart")) {
    const Node &First = N.Children.front();
    const Node *Name = First.Kind == "Statement"
                           ? First.Children.front().child("Name")
                           : nullptr;
    Visit({&N, Name ? Name->Entity : nullptr});
  }
  if (N.Kind != "ExecutionPart" && N.Kind != "SpecificationPart")
    for (const Node &Child : N.Children)
      forProcedures(Child, Visit);
}

Outline::Procedure Outline::bodyOf(const Symbol *Callee) const {
  if (auto Own = Procedures.find(Callee); Own != Procedures.end())
    return Own->second;
  if (Callee && !Callee->IsDummy && !Callee->IsPointer)
    if (auto Named = ByName.find(Callee->Name); Named != ByName.end())
      return Named->second;
  return {};
}

bool Effects::movesPointers() const {
  return any_of(Moved, [](const Symbol *S) {
    return !S->Shape.empty() || S->IsDerived || S->IsPointer ||
           S->IsAllocatable;
  });
}

/// Reads the effects of one procedure.
class Outline::EffectReader {
public:
  EffectReader(Outline &Program, Procedure Own)
      : Program(Program), Own(Own), Result(Program.EffectsByTree[Own.Tree]) {
    read(*Own.Tree->child("ExecutionPart"));
  }

  /// Adds what is known so far of its callees. Returns whether that is news.
  bool addCallees() {
    auto Size = [&] {
      return Result.Written.size() + Result.Moved.size() + Result.Offloads +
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
        if (A.Variable && Theirs.Moved.contains(A.Dummy))
          move(*A.Variable);
      }
      for (const auto List : {&Effects::Written, &Effects::Moved})
        for (const Symbol *Variable : Theirs.*List)
          if (!Variable->IsDummy || Variable->Owner != Callee.Entity)
            add(Variable, Result.*List);
    }
    return Size() != Before;
  }

private:
  void add(const Symbol *Variable, SetVector<const Symbol *> &Into) const {
    if (Variable && Variable->Kind == Symbol::Variable &&
        (Variable->Owner != Own.Entity || Variable->IsInCommon ||
         (Variable->IsDummy && !Variable->IsValue)))
      Into.insert(Variable);
  }

  void move(const Node &Designator) {
    if (const Node *Base = Designator.find("Name"))
      add(Base->Entity, Result.Moved);
  }

  void write(const Node &Designator) {
    const Node *Base = Designator.find("Name");
    if (!Base)
      return;
    add(Base->Entity, Result.Written);
    // What a pointer component leads to is no part of its variable.
    Designator.forEach("Name", [&](const Node &Part) {
      if (&Part != Base && Part.Entity && Part.Entity->IsPointer)
        move(Designator);
    });
  }

  void readCall(const Node &Call, bool IsFunction) {
    const Node &Name = calleeOf(Call);
    const Symbol *Callee = Name.Entity;
    bool MayBeOverridden = false;
    if (Callee && Callee->Kind == Symbol::Binding) {
      auto Count = Program.Bindings.find(Callee->Name);
      MayBeOverridden = Count == Program.Bindings.end() || Count->second > 1;
      Callee = Callee->Bound;
    }
    Procedure Body = Program.bodyOf(Callee);
    if (Body.Tree)
      Calls.emplace_back(&Call, Body);
    if (Body.Tree && !MayBeOverridden)
      return;
    StringRef Routine = Callee ? Callee->Name : "";
    Result.Offloads |= isOffloadRoutine(Routine, Runtime::OpenMP);
    bool IsKnown =
        Callee && (Callee->IsIntrinsic || Routine.starts_with("omp_"));
    if (IsFunction && (IsKnown || (Callee && Callee->IsPure)) &&
        !Routine.ends_with("loc"))
      return;
    Result.RunsUnseen |= !IsKnown && !isLibraryProcedure(Name.Text);
    for (const Argument &A : argumentsOf(Call, Callee)) {
      if (!A.Variable)
        continue;
      move(*A.Variable);
      if (!IsFunction && A.Dummy && !A.Dummy->IsIntentIn && !A.Dummy->IsValue)
        write(*A.Variable);
    }
  }

  void read(const Node &N) {
    if (N.child("OmpDirectiveName")) {
      std::string Name = directiveName(N);
      Result.Offloads |=
          Name.starts_with("target") || Name.ends_with("metadirective");
    } else if (N.Kind == "CallStmt" || N.Kind == "FunctionReference") {
      readCall(N.Children.front(), N.Kind == "FunctionReference");
    } else if (N.Kind == "Variable" || N.Kind == "LoopBounds") {
      write(N);
    } else if (N.Kind == "PointerAssignmentStmt") {
      move(N.Children.front());
      move(N.Children.back());
    } else if (is_contained({"AllocateObject", "PointerObject", "Selector"},
                            N.Kind)) {
      move(N);
    }
    for (const Node &Child : N.Children)
      read(Child);
  }

  const Outline &Program;
  Procedure Own;
  Effects &Result;
  std::vector<std::pair<const Node *, Procedure>> Calls;
};

Outline::Outline(const Node &Program)
    : HasMappers(Program.find("OpenMPDeclareMapperConstruct")) {
  forProcedures(Program, [&](Procedure P) {
    if (!P.Entity)
      return;
    Procedures[P.Entity] = P;
    if (!P.Entity->Owner || P.Tree->Kind == "SeparateModuleSubprogram")
      ByName[P.Entity->Name] = P;
  });
  Program.forEach("TypeBoundProcDecl", [&](const Node &Binding) {
    ++Bindings[Binding.Children.front().Text];
  });
  std::vector<EffectReader> Readers;
  forProcedures(Program, [&](Procedure P) { Readers.emplace_back(*this, P); });
  for (bool HasChanged = true; std::exchange(HasChanged, false);)
    for (EffectReader &Reader : Readers)
      HasChanged |= Reader.addCallees();
}

} // namespace rowmap::fortran
