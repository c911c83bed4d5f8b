//===- DeviceUses.cpp - The objects and components a kernel uses ----------===//

#include "rules/fortran/analysis/DeviceUses.h"
#include "rules/fortran/Directive.h"
#include "rules/fortran/Libraries.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace llvm;

namespace rowmap::fortran {
namespace {

class UseFinder {
public:
  UseFinder(const Node &Kernel, const Summary &Program) : Program(Program) {
    for (const Node *Tree : directivesIn(Kernel))
      for (const ListItem &Item : readDirective(*Tree).Items)
        if (Item.Does == ListItem::Privatizes)
          Private.insert(lastEntity(*Item.Object));
    for (const Node *Declarations : Kernel.findAll(Kind::SpecificationPart))
      for (const Node *Name : Declarations->findAll(Kind::Name))
        if (Name->Entity && Name->Entity->Name.data() == Name->Text.data())
          Private.insert(Name->Entity);
    for (const Node &Part : drop_begin(Kernel.Children))
      read(Part);
  }

  std::vector<DeviceUse> Uses;

private:
  enum Access { Inquiry = 0, Read = 1, Write = 2, Repoint = 4 };
  /// What dummies, associate names and pointers stand for; nothing if it is no
  /// part of an object.
  using Bindings = std::map<StringRef, std::optional<DeviceUse>>;

  /// The part that \p Designator names, if it lies in an object of the host's.
  std::optional<DeviceUse> resolve(const Node &Designator) {
    const Node &N = Designator.unwrap();
    if (N.is(Kind::Name))
      return resolveName(N);
    if (N.Children.empty())
      return std::nullopt;
    std::optional<DeviceUse> Found = resolve(N.first());
    const Symbol *Part = lastEntity(N);
    if (Found && N.is(Kind::StructureComponent) && Part &&
        Part->Kind == Symbol::Variable && !Part->IsParent)
      Found->Parts.push_back(Part);
    return Found;
  }

  std::optional<DeviceUse> resolveName(const Node &Name) {
    if (auto Known = Bound.find(Name.Text); Known != Bound.end())
      return Known->second;
    const Symbol *Base = Name.Entity;
    if (!Base || !Base->IsDerived || Private.contains(Base) ||
        Base->Kind == Symbol::Constant || is_contained(Callees, Base->Owner))
      return std::nullopt;
    return DeviceUse{.Base = &Name, .IsInCallee = !Callees.empty()};
  }

  void use(const Node &Designator, unsigned How) {
    readSubscripts(Designator);
    std::optional<DeviceUse> Found = resolve(Designator);
    if (!Found)
      return;
    if (How == Inquiry && !Found->Parts.empty())
      Found->Parts.pop_back();
    Found->Where = Designator.find(Kind::Designator);
    if (!Found->Where)
      Found->Where = Designator.find(Kind::Name);
    Found->Reads = How & Read;
    Found->Writes = How & Write;
    Found->Repoints = How & Repoint;
    Uses.push_back(*Found);
  }

  void readSubscripts(const Node &Designator) {
    for (const Node *Subscript : Designator.findAll(Kind::Expr))
      read(*Subscript);
  }

  /// Makes \p Name stand for the designator in the expression \p Value.
  void bind(StringRef Name, const Node &Value, Bindings &Into) {
    const Node *Variable = Value.child(Kind::Designator);
    std::optional<DeviceUse> Meant;
    if (Variable) {
      use(*Variable, Inquiry);
      Meant = resolve(*Variable);
    } else {
      read(Value);
    }
    Into[Name] = Meant;
  }

  void readCall(const Node &Call, bool IsFunction) {
    const Symbol *Callee = procedureOf(Call);
    Summary::Procedure Body = Program.bodyOf(Callee);
    if (Body.Tree && Steps < MaxSteps && !is_contained(Callees, Body.Entity))
      return follow(Call, Body);
    bool IsIntrinsic = Callee && Callee->IsIntrinsic;
    bool Inquires = IsIntrinsic && isInquiry(Callee->Name);
    for (const Argument &A : argumentsOf(Call, Callee)) {
      bool IsInput =
          (IsFunction && IsIntrinsic) || (A.Dummy && A.Dummy->IsInput);
      if (!A.Variable)
        read(*A.Tree);
      else if (Inquires)
        use(*A.Variable, Inquiry);
      else
        use(*A.Variable, IsInput ? Read : Read | Write);
    }
  }

  void follow(const Node &Call, const Summary::Procedure &Callee) {
    // An internal procedure sees the names of its host.
    Bindings Inner;
    if (is_contained(Callees, Callee.Entity->Owner))
      Inner = Bound;
    for (const Argument &A : argumentsOf(Call, Callee.Entity)) {
      if (!A.Variable || !A.Dummy || A.Dummy->IsValue) {
        read(*A.Tree);
        continue;
      }
      use(*A.Variable, Inquiry);
      Inner[A.Dummy->Name] = resolve(*A.Variable);
    }
    SaveAndRestore Scope(Bound, Inner);
    Callees.push_back(Callee.Entity);
    read(*Callee.Tree->child(Kind::ExecutionPart));
    Callees.pop_back();
  }

  void read(const Node &N) {
    Steps += N.is(Kind::Statement);
    if (N.directiveName() || N.is(Kind::AccClauseList, Kind::AccObject))
      return;
    if (N.is(Kind::CallStmt, Kind::FunctionReference))
      return readCall(N.first(), N.is(Kind::FunctionReference));
    if (N.is(Kind::Designator))
      return use(N, Read);
    if (N.is(Kind::Variable) && N.child(Kind::Designator))
      return use(N, Write);
    if (N.is(Kind::AllocateObject, Kind::PointerObject))
      return use(N, Repoint);
    if (N.is(Kind::PointerAssignmentStmt)) {
      if (N.first().unwrap().is(Kind::Name))
        return bind(N.first().unwrap().Text, N.last(), Bound);
      use(N.first(), Repoint);
      if (const Node *Target = N.last().child(Kind::Designator))
        return use(*Target, Inquiry);
    }
    if (N.is(Kind::Association))
      return bind(N.first().Text, N.last().first(), Bound);

    Bindings Outer;
    if (N.is(Kind::AssociateConstruct))
      Outer = Bound;
    for (const Node &Child : N.Children)
      read(Child);
    if (N.is(Kind::AssociateConstruct))
      Bound = std::move(Outer);
  }

  /// Beyond so many statements, callees count as unseen.
  static constexpr unsigned MaxSteps = 20000;

  const Summary &Program;
  std::set<const Symbol *> Private;
  std::vector<const Symbol *> Callees;
  Bindings Bound;
  unsigned Steps = 0;
};

} // namespace

std::vector<DeviceUse> findDeviceUses(const Node &Kernel,
                                      const Summary &Program) {
  return UseFinder(Kernel, Program).Uses;
}

} // namespace rowmap::fortran
