//===- Directives.cpp - What a directive asks for, and when ---------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"

using namespace clang;

namespace rowmap::flow {

const Term *Interpreter::deviceOf(const Directive &D) {
  const Clause *Chosen = D.find(ClauseKind::Device);
  if (!Chosen)
    return eval().defaultDevice();
  if (!Chosen->OtherModifiers.empty())
    return Pool.make(TermKind::HostNumber);
  const Term *Number = eval().number(*Chosen->Argument.Source);
  if (constant(Number) == DefaultDeviceNumber)
    return eval().defaultDevice();
  return constant(Number) == NoDeviceNumber ? Pool.make(TermKind::HostNumber)
                                            : Number;
}

std::optional<bool> Interpreter::isEnabled(const Directive &D) {
  if (sideOf(deviceOf(D)) == Space::Host || Now.Kernel)
    return false;
  if (llvm::any_of(D.Clauses, [](const Clause &C) {
        return C.Kind == ClauseKind::Other && C.Name == "self";
      }))
    return false;
  const Clause *If = D.find(ClauseKind::If);
  if (!If || !If->Argument.Source)
    return true;
  // `if(row)` spares a null row, which has no data to be wrong about.
  const ValueDecl *Tested = namedBy(If->Argument.Source->IgnoreParenImpCasts());
  if (Tested && Tested->getType()->isPointerType() &&
      llvm::any_of(dataItems(D), [&](const DataItem &Named) {
        return namedBy(Named.Entry->Base.Source) == Tested;
      }))
    return eval().truth(*If->Argument.Source).value_or(true);
  return eval().truth(*If->Argument.Source);
}

/// A term for the condition of the `if` clause, unless that is known.
const Term *Interpreter::guardOf(const Directive &D) {
  if (isEnabled(D))
    return nullptr;
  const auto [Test, IsPositive] =
      eval().tested(*D.find(ClauseKind::If)->Argument.Source);
  if (!Test || Test->HasCounter)
    return nullptr;
  return IsPositive ? Test : Pool.binary(BO_EQ, Test, Pool.number(0));
}

Mapping Interpreter::mappingOf(const Directive &D, const DataItem &Named,
                               Value Start, bool IsRegion) {
  const Clause &List = *Named.List;
  Mapping Asked{D.Kind == DirectiveKind::ExitData ? Mapping::Exit
                : D.Kind != DirectiveKind::Update ? Mapping::Enter
                : copiesOut(List.Type)            ? Mapping::Fetch
                                                  : Mapping::Send,
                std::move(Start)};
  Asked.Step =
      MapStep::of(Heap.site({D.Node, &D, Named, Current->Context}), List.Type);
  Asked.Step.Always = List.Always;
  Asked.Step.Deletes |= D.find(ClauseKind::Finalize) != nullptr;
  Asked.Step.IsStructured = IsRegion;
  Asked.Step.Holds =
      IsRegion && (D.Model == Model::OpenACC ||
                   llvm::is_contained(List.OtherModifiers, "ompx_hold"));
  Asked.Device = deviceOf(D);
  Asked.Guard = guardOf(D);
  Asked.Sends = copiesIn(List.Type);
  Asked.NeedsCopy =
      List.Present || (D.Model == Model::OpenACC && Asked.isUpdate());
  const ValueDecl *Name = namedBy(Named.Entry->Base.Source);
  Asked.IsExact =
      isEnabled(D) && !Named.Entry->HasMapper &&
      !(Name && Heap.MappedByMapper.contains(Heap.Link.canonical(*Name))) &&
      !llvm::is_contained(List.OtherModifiers, "zero");
  if (!Named.Entry->Dimensions.empty())
    Asked.Unit =
        constant(Heap.sizeOf(Named.Entry->Dimensions.front().element()))
            .value_or(1);
  if (IsRegion)
    return Asked;
  const bool IsEmpty = isZero(Asked.Start.Number);
  Asked.IsConditional = !isEnabled(D);
  if ((IsEmpty && Asked.What == Mapping::Enter) ||
      D.find(ClauseKind::IfPresent)) {
    Asked.IsConditional = true;
    Asked.Guard = nullptr;
  }
  Asked.Step.Fetches &= !IsEmpty;
  return Asked;
}

/// An entry of `a[i][0:m]` attaches the row, unless the table isn't there yet.
void Interpreter::noteAttachment(const Directive &D, const Item &Named,
                                 const Value &Row) {
  const Expr &Base = *Named.Base.Source;
  const bool IsEachRow =
      D.Kind == DirectiveKind::EnterData && asCounter(Row.RowIndex);
  const bool IsSection =
      !Named.Dimensions.empty() && Base.getType()->isPointerType();
  // Compilers differ on how much of the way to `a[i]->v` or `*a[i]` they map.
  if (!isa<DeclRefExpr>(Base) && !(IsSection && IsEachRow))
    walk(&Base, [&](const Stmt &Node, const Stmt *) {
      const auto *Part = dyn_cast<Expr>(&Node);
      if (!Part || !isa<ArraySubscriptExpr, MemberExpr, UnaryOperator>(Part) ||
          !Part->isLValue() || !Part->getType()->isPointerType())
        return;
      const Value Holder = eval().place(*Part);
      change(Holder, [&](BlockState &Status) {
        Status.MayBeAttached |= Part != &Base;
        Status.IsUntracked |= Holder.Table && Status.Life.isUnmapped();
      });
    });
  if (!IsSection)
    return;
  const Value Slot = eval().place(Base);
  change(Slot, [&](BlockState &Table) {
    Table.IsMappedByMember |= Named.crossesTable() && isa<MemberExpr>(Base);
    (isZero(Row.RowIndex) ? Table.HasFirstRow : Table.MayBeAttached) |=
        !IsEachRow || !Table.Life.isUnmapped();
  });
}

Interpreter::Mappings Interpreter::applyItems(const Directive &D,
                                              const MacroCall *Macro) {
  const bool IsRegion = D.isStructured() || (Macro && Macro->Start);
  Mappings All, Expected;
  SmallVector<std::pair<const Item *, Value>, 4> Entered;
  for (const DataItem &Named : dataItems(D)) {
    const std::optional<Value> Start = startOf(D, Named);
    if (!Start)
      continue;
    const Mapping Asked = mappingOf(D, Named, *Start, IsRegion);
    if (Asked.What == Mapping::Enter)
      Entered.emplace_back(Named.Entry, *Start);
    // These leave the count as they find it, and copy nothing.
    if (IsRegion && (isZero(Start->Number) || Named.List->Name == "no_create"))
      continue;
    // OpenACC's `present` keeps the data while a data region runs.
    const bool OnlyExpects =
        D.isStructured() && D.Model == Model::OpenACC && Named.List->Present &&
        (D.Kind == DirectiveKind::Kernel ||
         Heap.describe(Now, *Start).Copy != Presence::Mapped);
    Mappings &Into = OnlyExpects ? Expected : All;
    const ArrayRef<Dimension> Levels = Named.Entry->Dimensions;
    if (Macro && Macro->Walk)
      addObjects(Asked, *Macro, Into);
    else
      addLevels(Asked,
                Levels.empty() ? elementOf(objectType(Named.Entry->Base.Source))
                               : Levels.front().element(),
                Levels.drop_front(!Levels.empty()), Into);
  }
  applyAll(All);
  for (const Mapping &Next : Expected)
    Log.expect(Next);
  for (const auto &[Named, Row] : Entered)
    noteAttachment(D, *Named, Row);
  for (const Clause &List : D.Clauses)
    if (List.Kind == ClauseKind::Attach)
      for (const Item &Named : List.Items)
        change(eval().place(*Named.Base.Source),
               [](BlockState &Table) { Table.MayBeAttached = true; });
  for (Mapping &Next : All)
    Next.What = Mapping::Exit;
  return All;
}

void Interpreter::standAlone(const Directive &D) {
  Seen->Points.push_back(point(*D.Node));
  if (isEnabled(D) != false) {
    applyItems(D);
    return;
  }
  // A program that switches an update off knows that the copies differ.
  for (const DataItem &Named : dataItems(D))
    if (const Expr &Base = *Named.Entry->Base.Source;
        D.Kind == DirectiveKind::Update)
      Log.lend(Named.Entry->Dimensions.empty() ? eval().place(Base)
                                               : eval().value(Base),
               true);
}

void Interpreter::callMacro(const MacroCall &Macro) {
  const Directive &D = Macro.As;
  const AbstractHeap::Run Region{Macro.Start, Current->Context};
  if (!Macro.Start || Macro.Start == D.Node) {
    Mappings Entered =
        isEnabled(D) == false ? Mappings() : applyItems(D, &Macro);
    Opened[Region] = std::move(Entered);
    return;
  }
  const DataItem Named = dataItems(D).front();
  Mappings All = Opened.lookup(Region);
  for (Mapping &Next : All) {
    Next.Step = mappingOf(D, Named, {}, true).Step;
    Next.Step.Fetches &= !Next.IsTable;
  }
  applyAll(All);
}

void Interpreter::useDeviceAddress(const Directive &D, const Clause &List,
                                   const Item &Named) {
  const Expr &Base = *Named.Base.Source;
  const Value Place = eval().place(Base);
  if (!objectType(&Base)->isPointerType()) {
    Log.lose(Place);
    change(Place, [](BlockState &Status) { Status.IsRedirected = true; });
    if (isEnabled(D) != true || !Place.only() ||
        Heap.block(Place.only()->Block).Kind != BlockKind::Variable)
      Heap.escape(Now, Place);
    return;
  }
  Value Host = Heap.loadPointer(Now, Place);
  Log.lose(Host);
  const bool IsSure =
      isEnabled(D) == true && !D.find(ClauseKind::IfPresent) &&
      (List.Name != "use_device_addr" || !Named.Dimensions.empty());
  Heap.storePointer(Now, Place, deviceCopy(Host, IsSure), D.Node);
  Now.Private.set(Heap.cell(*newTemporary(&Named).only()), std::move(Host));
}

/// Opens the regions down to \p Region. The CFG marks only their ends.
void Interpreter::reach(const Directive *Region) {
  SmallVector<const Directive *, 4> Closed;
  for (; Region && Region != Now.Open; Region = Region->Enclosing)
    Closed.push_back(Region);
  if (Region == Now.Open)
    for (const Directive *D : llvm::reverse(Closed))
      open(*D);
}

void Interpreter::startKernel(const Directive &D) {
  for (const Item &Own : privateItems(D))
    if (const Expr &Base = *Own.Base.Source; !Own.isBarePointer())
      Log.lose(Own.Dimensions.empty() ? eval().place(Base)
                                      : eval().value(Base));
  const bool IsHidden =
      Now.Traits & (D.Model == Model::OpenMP ? HidesOpenMP : HidesOpenACC);
  const Term *Device = isEnabled(D) && !IsHidden ? deviceOf(D) : nullptr;
  Now.Kernel = &D;
  BeforeKernel.clear();
  Log.startKernel(D, Device);
}

void Interpreter::open(const Directive &D) {
  Seen->Points.push_back(point(*D.Node));
  Now.Open = &D;
  const bool IsOff = isEnabled(D) == false;
  Mappings Entered = IsOff ? Mappings() : applyItems(D);
  Opened[{D.Node, Current->Context}] = std::move(Entered);
  if (IsOff)
    return;
  for (const Clause &List : D.Clauses)
    for (const Item &Named : List.Items)
      if (List.Kind == ClauseKind::UseDevicePtr)
        useDeviceAddress(D, List, Named);
      else if (List.Kind == ClauseKind::DevicePtr)
        Log.lose(eval().value(*Named.Base.Source));
      else if (List.Kind == ClauseKind::Private && Named.crossesTable())
        Heap.escape(Now, eval().value(*Named.Base.Source));
  if (D.Kind == DirectiveKind::Kernel)
    startKernel(D);
}

void Interpreter::close(const Directive &D) {
  assert(D.isStructured() && "only a region has an end");
  reach(&D);
  Seen->Ends.push_back(point(*D.Node));
  Now.Open = D.Enclosing;
  if (Now.Kernel == &D) {
    Now.Kernel = nullptr;
    // A variable that the kernel changed may have been its private copy.
    for (const auto &[Cell, Old] : BeforeKernel) {
      const Value Place = Heap.address(Heap.blockOf(Cell));
      const Value *New = Heap.lookup(Now, Cell);
      if (New && New->Number)
        Heap.storeNumber(Now, Place, nullptr, D.Node);
      else if (New)
        Heap.storePointer(Now, Place, Old, D.Node, true);
    }
  }
  const auto Saved = [&](const Item &Named) -> std::optional<Value> {
    const CellId Cell = Heap.cell({Heap.temporary(&Named)});
    const Value *Found = Now.Private.find(Cell);
    if (!Found)
      return std::nullopt;
    Value Result = *Found;
    Now.Private.erase(Cell);
    return Result;
  };
  for (const Clause &List : D.Clauses) {
    if (List.Kind != ClauseKind::UseDevicePtr)
      continue;
    for (const Item &Named : List.Items) {
      const Value Place = eval().place(*Named.Base.Source);
      if (std::optional<Value> Host = Saved(Named))
        Heap.storePointer(Now, Place, std::move(*Host), D.Node);
      else
        change(Place, [](BlockState &Status) { Status.IsRedirected = false; });
    }
  }
  applyAll(Opened.lookup({D.Node, Current->Context}));
}

} // namespace rowmap::flow
