//===- Sections.cpp - The memory that a list item names -------------------===//

#include "rules/analysis/flow/transfer/Interpreter.h"

using namespace clang;

namespace rowmap::flow {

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

/// The first of the \p Wanted elements of \p Array, with their size.
Value Interpreter::select(Value Array, const Dimension &Wanted) {
  const auto Number = [&](const Operand &Bound) -> const Term * {
    if (Bound.Source)
      return eval().number(*Bound.Source);
    return Pool.number(Bound.value(Heap.AST).value_or(0));
  };
  Value Start =
      eval().advance(std::move(Array), Number(Wanted.Lower), Wanted.element());
  Start.Number =
      Pool.binary(BO_Mul, Number(Wanted.Length), eval().size(Wanted.element()));
  if (Wanted.Length.isOmitted())
    Start.Number = Start.only() && isZero(Start.only()->Offset)
                       ? Start.only()->Size
                       : nullptr;
  return Start;
}

bool Interpreter::hasRows(const Value &Table) const {
  return llvm::any_of(Table.Targets, [&](const Target &T) {
    return Heap.status(Now, T.Block).HasRows;
  });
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
  if (Entry.crossesTable() || Named.List->Iterator) {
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
  // Other checks own iterators, and sections on vectors.
  if (Element.isNull() || Named.List->Iterator || !Entry.Subscripts.empty()) {
    Heap.escape(Now, Eval.value(Base));
    return std::nullopt;
  }
  if (Now.Traits & HasMappers && D.Model == Model::OpenMP)
    applyMappers(Eval.value(Base), Element);
  if (!Entry.Dimensions.empty())
    return select(Eval.value(Base), Entry.Dimensions.front());

  // A bare pointer means the table that was entered with its rows.
  if (Value Table = Eval.value(Base);
      Type->isPointerType() && !D.isStructured() && hasRows(Table)) {
    Table.Number = Table.Targets.front().Size;
    return Table;
  }
  if (D.Model == Model::OpenACC && Type->isPointerType()) {
    // Compilers differ on whether this names what the pointer points to.
    change(Eval.value(Base), [&](BlockState &Status) {
      Status.IsUntracked |= !D.isStructured() && !Status.Life.isUnmapped();
    });
    if (!Named.List->Present)
      Log.lose(Eval.value(Base));
    return std::nullopt;
  }
  Value Start = Eval.place(Base);
  Start.Number = Eval.size(Type);
  if (!Start.IsElement)
    for (Target &T : Start.Targets)
      T.Size = Start.Number = T.Size         ? T.Size
                              : Start.Number ? Start.Number
                                             : Pool.symbol(&Entry, 0);
  return Start;
}

static bool isMacro(const Stmt *Node) { return isa_and_nonnull<Expr>(Node); }

/// Whether \p Node is a directive that the `rows` strategy has written.
static bool isInRowLoops(const Stmt *Node, const Linkage &Link) {
  const Directive *D = isMacro(Node) ? nullptr : Link.directive(Node);
  return D && D->IsRewritten;
}

/// Adds \p Asked, which names some \p Element, and the rows that the \p Inner
/// dimensions of its item name. Beyond those, a directive of its own means the
/// rows that were entered.
void Interpreter::addLevels(Mapping Asked, QualType Element,
                            ArrayRef<Dimension> Inner, Mappings &All) {
  for (; !Inner.empty() && !Inner.front().followsPointer();
       Inner = Inner.drop_front()) {
    const Dimension &Array = Inner.front();
    Asked.IsExact &=
        (Array.Length.isOmitted() && Array.Lower.isOmitted()) ||
        areEqual(select({}, Array).Number, eval().size(Array.Indexed));
  }
  const bool HoldsSlots =
      !Element.isNull() && Element->getBaseElementTypeUnsafe()->isPointerType();
  const bool MayMeetRows = !Asked.Step.IsStructured && HoldsSlots;
  Value Slots = Asked.Start;
  Slots.IsElement = true;
  const Stmt *Own = Heap.site(Asked.Step.Site).Node;
  const Stmt *RowsBy =
      MayMeetRows ? Heap.describe(Now, Heap.loadSlot(Now, Slots)).MappedBy
                  : nullptr;
  // rowmap.h counts its own references to the rows, and no directive's.
  const bool HasRows = MayMeetRows && hasRows(Asked.Start);
  const bool AwaitsMacro =
      Inner.empty() && HasRows && isMacro(RowsBy) && !isMacro(Own);
  const bool LoopsAwaitMacro = isInRowLoops(RowsBy, Heap.Link) &&
                               !isInRowLoops(Own, Heap.Link) &&
                               (Inner.empty() || isMacro(Own));
  // Another check makes a macro of one end or the other, which then moves the
  // rows.
  if ((AwaitsMacro || LoopsAwaitMacro) && Asked.What != Mapping::Enter)
    for (const BlockId Id : Heap.reachable(Now, Asked.Start))
      Log.lose(Value::to({Id}));
  if (Inner.empty() && (!HasRows || AwaitsMacro)) {
    All.push_back(std::move(Asked));
    return;
  }
  if (!Asked.isUpdate()) {
    Mapping &Table = All.emplace_back(Asked);
    Table.HasRows = Table.IsTable = true;
    Table.Step.Fetches = false;
  }
  Slots.Subscript = nullptr;
  Value Rows = Heap.loadPointer(Now, Slots);
  for (Target &T : Rows.Targets)
    if (T.Via) {
      Route Step = *T.Via;
      Step.Length = Slots.Number;
      T.Via = Heap.route(Step);
    }
  Asked.IsAllRows = true;
  if (Inner.empty()) {
    Asked.IsAsEntered = true;
    Asked.Start = std::move(Rows);
    return addLevels(std::move(Asked),
                     Heap.AST.getBaseElementType(Element)->getPointeeType(), {},
                     All);
  }
  const Dimension &Columns = Inner.front();
  Asked.Start = select(std::move(Rows), Columns);
  Asked.Unit = constant(Heap.sizeOf(Columns.element())).value_or(1);
  Asked.HasWholeRows = Columns.Length.isOmitted();
  addLevels(std::move(Asked), Columns.element(), Inner.drop_front(), All);
}

/// Adds the members that \p Walk names, also in the functions that it calls.
static void addMembers(const Stmt *Walk, const Linkage &Link,
                       Declarations &Found) {
  walk(Walk, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Member = dyn_cast<MemberExpr>(&Node))
      Found.insert(Link.canonical(*Member->getMemberDecl()));
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && !isFromSystem(*Callee) && headerFunction(Node).empty() &&
        Found.insert(Callee).second)
      addMembers(Callee->getBody(), Link, Found);
  });
}

/// Adds \p Asked, the objects of \p Macro, and all that its walk leads to.
void Interpreter::addObjects(Mapping Asked, const MacroCall &Macro,
                             Mappings &All) {
  Declarations Own;
  addMembers(Macro.Walk, Heap.Link, Own);
  Followed.insert_range(Own);
  const Declarations &Members = Asked.What == Mapping::Enter ? Own : Followed;
  const Item &Root = *dataItems(Macro.As).front().Entry;
  SmallVector<std::pair<Value, QualType>> Pending{
      {Asked.Start, Root.Dimensions.empty()
                        ? objectType(Root.Base.Source)
                        : Root.Dimensions.front().element()}};
  Asked.HasRows = true;
  All.push_back(Asked);
  Asked.IsAllRows = Asked.IsAsEntered = true;
  llvm::SmallDenseSet<BlockId> Seen;
  while (!Pending.empty()) {
    auto [Place, Type] = Pending.pop_back_val();
    Type = Heap.AST.getBaseElementType(Type);
    if (const QualType Next = targetOf(Type); !Next.isNull()) {
      for (const Target &T : (isContainer(Type) ? Heap.loadBuffer(Now, Place)
                                                : Heap.loadSlot(Now, Place))
                                 .Targets) {
        if (!Seen.insert(T.Block).second)
          continue;
        Asked.Start = Heap.address(T.Block, T.Size);
        Asked.Start.Number = T.Size;
        All.push_back(Asked);
        Pending.emplace_back(Asked.Start, Next).first.IsElement = true;
      }
    } else if (const RecordDecl *Record = Type->getAsRecordDecl()) {
      for (const FieldDecl *Field : allFields(*Record))
        if (Members.contains(Heap.Link.canonical(*Field)) ||
            targetOf(Heap.AST.getBaseElementType(Field->getType())).isNull() ||
            Field == wrappedArray(Type))
          Pending.emplace_back(Heap.member(Place, *Field), Field->getType());
    }
  }
}

} // namespace rowmap::flow
