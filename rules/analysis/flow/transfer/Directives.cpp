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
  return eval().number(*Chosen->Argument.Source);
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

/// What mappers do with the members of \p Object isn't followed.
void Interpreter::applyMappers(const Value &Object, QualType Type) {
  const RecordDecl *Record =
      Heap.AST.getBaseElementType(Type)->getAsRecordDecl();
  if (!Record)
    return;
  for (const FieldDecl *Field : allFields(*Record))
    if (const Value Place = Heap.member(Object, *Field);
        Heap.MappedByMapper.contains(Heap.Link.canonical(*Field)))
      Heap.escape(Now, Heap.loadPointer(Now, Place));
    else
      applyMappers(Place, Field->getType());
}

/// Forgets the maps of the table and the rows of \p Section, but not of what
/// the structs or arrays in the rows point to.
void Interpreter::forgetLevels(const Item &Section) {
  Value Level = eval().value(*Section.Base.Source);
  for (const Dimension &Next : Section.Dimensions) {
    if (&Next != &Section.Dimensions.front() && Next.followsPointer())
      Level = Heap.loadSlot(Now, Level);
    Level.IsElement = true;
    change(Level, [](BlockState &Status) { Status.IsUntracked = true; });
  }
}

/// The first byte of an item, with its size; nothing if it isn't followed.
std::optional<Value> Interpreter::startOf(const Directive &D,
                                          const DataItem &Named) {
  const Item &Entry = *Named.Entry;
  const Expr &Base = *Entry.Base.Source;
  const QualType Type = objectType(&Base);
  Evaluator Eval = eval();
  const QualType Element =
      Entry.Dimensions.empty() ? Type : Entry.Dimensions.back().element();
  // A fix leaves the other items of its construct as the user wrote them.
  const bool IsFromFix = D.IsRewritten && (!D.isStructured() ||
                                           Named.List->Type == MapType::Alloc);
  if (Entry.crossesTable() || Named.List->Iterator || IsFromFix) {
    noteAttachment(D, Entry, {});
    // The fix for `u[p][0:m][0:k]` maps the slot too.
    if (isa<ArraySubscriptExpr>(Base))
      change(Eval.place(Base),
             [](BlockState &Table) { Table.IsUntracked = true; });
  }
  if (Entry.crossesTable() && !Element.isNull() && !Element->isPointerType() &&
      holdsPointers(Element)) {
    forgetLevels(Entry);
    return std::nullopt;
  }
  // Other checks own deep sections and iterators.
  if (Element.isNull() || Entry.crossesTable() || Named.List->Iterator ||
      IsFromFix || !Entry.Subscripts.empty()) {
    Heap.escape(Now, Eval.value(Base));
    return std::nullopt;
  }
  if (Now.Traits & HasMappers && D.Model == Model::OpenMP)
    applyMappers(Eval.value(Base), Element);
  if (Entry.Dimensions.empty()) {
    if (D.Model == Model::OpenACC && Type->isPointerType()) {
      // Compilers differ on whether this names what the pointer points to.
      change(Eval.value(Base), [&](BlockState &Status) {
        Status.IsUntracked |= !D.isStructured() && !Status.Life.isUnmapped();
      });
      return std::nullopt;
    }
    Value Start = Eval.place(Base);
    Start.Number = Heap.sizeOf(Type);
    if (!Start.IsElement)
      for (Target &T : Start.Targets)
        T.Size = Start.Number = T.Size ? T.Size : Pool.symbol(&Entry, 0);
    return Start;
  }
  const Dimension &First = Entry.Dimensions.front();
  const auto Number = [&](const Operand &Bound) -> const Term * {
    if (Bound.Source)
      return Eval.number(*Bound.Source);
    return Pool.number(Bound.value(Heap.AST).value_or(0));
  };
  Value Start =
      Eval.advance(Eval.value(Base), Number(First.Lower), First.element());
  Start.Number =
      Pool.binary(BO_Mul, Number(First.Length), Heap.sizeOf(First.element()));
  if (First.Length.isOmitted())
    Start.Number = Start.only() && isZero(Start.only()->Offset)
                       ? Start.only()->Size
                       : nullptr;
  return Start;
}

Mapping Interpreter::mappingOf(const Directive &D, const DataItem &Named,
                               Value Start, Mapping::Operation What) {
  Mapping Asked{What, std::move(Start)};
  Asked.Step = MapStep::of(Heap.site({D.Node, &D, Named, Current->Context}),
                           Named.List->Type);
  Asked.Step.Always = Named.List->Always;
  Asked.Step.Deletes |= D.find(ClauseKind::Finalize) != nullptr;
  Asked.Step.IsStructured = D.isStructured();
  Asked.Step.Holds =
      D.isStructured() &&
      (D.Model == Model::OpenACC ||
       llvm::is_contained(Named.List->OtherModifiers, "ompx_hold"));
  Asked.Device = deviceOf(D);
  Asked.Guard = guardOf(D);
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

void Interpreter::standAlone(const Directive &D) {
  Seen->Points.push_back(point(*D.Node));
  const std::optional<bool> Enabled = isEnabled(D);
  if (Enabled == false)
    return;
  SmallVector<Mapping, 4> All;
  SmallVector<std::pair<const Item *, Value>, 4> Entered;
  for (const DataItem &Named : dataItems(D)) {
    std::optional<Value> Start = startOf(D, Named);
    if (!Start)
      continue;
    Mapping::Operation What =
        copiesOut(Named.List->Type) ? Mapping::Fetch : Mapping::Send;
    if (D.Kind != DirectiveKind::Update)
      What =
          D.Kind == DirectiveKind::EnterData ? Mapping::Enter : Mapping::Exit;
    if (What == Mapping::Enter)
      Entered.emplace_back(Named.Entry, *Start);
    const bool IsEmpty = isZero(Start->Number);
    Mapping &Asked =
        All.emplace_back(mappingOf(D, Named, std::move(*Start), What));
    Asked.IsConditional = !Enabled;
    if ((IsEmpty && What == Mapping::Enter) || D.find(ClauseKind::IfPresent)) {
      Asked.IsConditional = true;
      Asked.Guard = nullptr;
    }
    Asked.Step.Fetches &= !IsEmpty;
  }
  applyAll(All);
  for (const auto &[Named, Row] : Entered)
    noteAttachment(D, *Named, Row);
  for (const Clause &List : D.Clauses)
    if (List.Kind == ClauseKind::Attach)
      for (const Item &Named : List.Items)
        change(eval().place(*Named.Base.Source),
               [](BlockState &Table) { Table.MayBeAttached = true; });
}

void Interpreter::useDeviceAddress(const Directive &D, const Clause &List,
                                   const Item &Named) {
  const Expr &Base = *Named.Base.Source;
  const Value Place = eval().place(Base);
  if (!objectType(&Base)->isPointerType()) {
    change(Place, [](BlockState &Status) { Status.IsRedirected = true; });
    if (isEnabled(D) != true || !Place.only() ||
        Heap.block(Place.only()->Block).Kind != BlockKind::Variable)
      Heap.escape(Now, Place);
    return;
  }
  Value Host = Heap.loadPointer(Now, Place);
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

void Interpreter::open(const Directive &D) {
  Seen->Points.push_back(point(*D.Node));
  Now.Open = &D;
  if (isEnabled(D) == false)
    return;
  SmallVector<Mapping, 4> All;
  SmallVector<std::pair<const Item *, Value>, 4> Entered;
  for (const DataItem &Named : dataItems(D)) {
    std::optional<Value> Start = startOf(D, Named);
    if (!Start)
      continue;
    Entered.emplace_back(Named.Entry, *Start);
    // These leave the count as they find it, and copy nothing.
    if (isZero(Start->Number) || Named.List->Name == "no_create" ||
        (D.Model == Model::OpenACC && Named.List->Present))
      continue;
    Now.Private.set(Heap.cell(*newTemporary(Named.Entry).only()), *Start);
    All.push_back(mappingOf(D, Named, std::move(*Start), Mapping::Enter));
  }
  applyAll(All);
  for (const auto &[Named, Row] : Entered)
    noteAttachment(D, *Named, Row);
  for (const Clause &List : D.Clauses)
    for (const Item &Named : List.Items)
      if (List.Kind == ClauseKind::UseDevicePtr)
        useDeviceAddress(D, List, Named);
      else if (List.Kind == ClauseKind::Private && Named.crossesTable())
        Heap.escape(Now, eval().value(*Named.Base.Source));
      else if (List.Kind == ClauseKind::Attach)
        change(eval().place(*Named.Base.Source),
               [](BlockState &Table) { Table.MayBeAttached = true; });
  if (D.Kind == DirectiveKind::Kernel) {
    Now.Kernel = &D;
    BeforeKernel.clear();
  }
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
  SmallVector<Mapping, 4> All;
  for (const DataItem &Named : dataItems(D))
    if (std::optional<Value> Start = Saved(*Named.Entry))
      All.push_back(mappingOf(D, Named, std::move(*Start), Mapping::Exit));
  applyAll(All);
}

} // namespace rowmap::flow
