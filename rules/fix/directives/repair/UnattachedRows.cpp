//===- UnattachedRows.cpp - Attaches rows that are mapped apart -----------===//

#include "rules/analysis/tables/FileFacts.h"
#include "rules/edit/Layout.h"
#include "rules/edit/Names.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "rules/model/SourceText.h"
#include "rules/model/UseIndex.h"

using namespace clang;

namespace rowmap {
namespace {

/// `for (Index = Lower; Index < End; Index++)`.
struct RowLoop {
  const ValueDecl *Index = nullptr;
  const Expr *Lower = nullptr, *End = nullptr;
};

std::optional<RowLoop> readRowLoop(const ForStmt &Loop) {
  RowLoop Result;
  if (const auto *Declared = dyn_cast_or_null<DeclStmt>(Loop.getInit())) {
    if (const auto *Index = dyn_cast_or_null<VarDecl>(
            Declared->isSingleDecl() ? Declared->getSingleDecl() : nullptr))
      Result = {Index, Index->getInit()};
  } else if (const auto *Set = dyn_cast_or_null<BinaryOperator>(Loop.getInit());
             Set && Set->getOpcode() == BO_Assign) {
    Result = {namedBy(Set->getLHS()), Set->getRHS()};
  }
  const auto *Test = dyn_cast_or_null<BinaryOperator>(Loop.getCond());
  const auto *Next = dyn_cast_or_null<UnaryOperator>(Loop.getInc());
  if (!Result.Index || !Result.Lower || !Test || Test->getOpcode() != BO_LT ||
      namedBy(Test->getLHS()) != Result.Index || !Next ||
      !Next->isIncrementOp() || namedBy(Next->getSubExpr()) != Result.Index)
    return std::nullopt;
  Result.End = Test->getRHS();
  return Result;
}

/// For a directive that is all of a loop's body, a copy that stands for the
/// loop.
struct LoopDirectives : std::map<const Directive *, Directive> {
  explicit LoopDirectives(const Program &) {}
};

/// Makes the loop around \p D one map of the table with its rows.
Expected<Rewrite> replaceLoop(const Directive &D, Unit &File) {
  const Program &In = File.program();
  const UseIndex &Parents = File.get<UseIndex>();
  const Stmt *Above = D.Parent;
  if (const auto *Body = dyn_cast<CompoundStmt>(Above);
      Body && Body->size() == 1)
    Above = Parents.parent(*Body);
  const auto *Loop = dyn_cast_or_null<ForStmt>(Above);
  const std::optional<RowLoop> Range = Loop ? readRowLoop(*Loop) : std::nullopt;
  const Stmt *Outer = Loop ? Parents.parent(*Loop) : nullptr;
  bool IsPlain = Range && !D.isStructured() && isa<CompoundStmt>(Outer);
  for (const Clause &C : D.Clauses)
    if (IsPlain && C.Kind != ClauseKind::Map && C.Kind != ClauseKind::Motion)
      IsPlain = C.Items.empty() && !refersTo(C.Argument.Source, *Range->Index);
  if (!IsPlain)
    return refuse(D.location(),
                  "this directive is not alone in a plain loop over the rows",
                  "map the table before its rows, or both at once as "
                  "'a[0:n][0:m]', and run rowmap again");

  Directive &Whole =
      File.get<LoopDirectives>().try_emplace(&D, D).first->second;
  Whole.Node = Loop;
  Whole.Parent = Outer;
  Rewrite Result{&Whole};
  for (const DataItem &Written : dataItems(Whole)) {
    Expected<Item> Section = sectionOfRows(
        *Written.Entry, *Range->Index, readOperand(Range->Lower, In.context()),
        readOperand(Range->End, In.context()), In.context());
    if (!Section)
      return Section.takeError();
    Result.Requests.push_back(
        {std::move(*Section), Written.List->Type, Written});
  }
  return Result;
}

/// The rows stay as the user maps them, and the kernel takes a reference to
/// them through the table.
Expected<std::vector<Rewrite>> attachForKernel(const RowUse &Use, Unit &File) {
  if (!Use.First->Accessed.HasWholeRows)
    return refuse(Use.First->Accessed.MappedBy->getBeginLoc(),
                  "this may map only a part of the rows",
                  "map the mapped part of the table on the kernel too, as in "
                  "'a[0:n][0:m]', and run rowmap again");
  const std::optional<Mention> Own = ownMention(Use);
  Expected<Operand> Table = Own ? Own->item().Base : tableAtKernel(Use, File);
  if (!Table)
    return Table.takeError();
  const bool IsOwn = Use.First->Accessed.MappedBy == Use.kernel().Node;
  Expected<Item> Section =
      wholeSection(Use.kernel(), *Table, Own ? &Own->item() : nullptr,
                   IsOwn ? Presence::Unmapped : Presence::Mapped, File);
  if (!Section)
    return Section.takeError();
  if (Own && Own->Written.List->Present && Use.kernel().Model == Model::OpenACC)
    return refuse(Own->item().Whole.Source->getBeginLoc(),
                  "'present' attaches nothing",
                  "call 'acc_attach' for each row, once it and the table are "
                  "on the device");
  return std::vector<Rewrite>{{&Use.kernel(),
                               {{std::move(*Section), MapType::Alloc,
                                 Own ? Own->Written : DataItem()}}}};
}

/// Gives each `a[i]` of \p D a local, since compilers map the slot along with
/// the row. Returns whether that can be done, and harms no attached table.
bool nameRowsLocally(const RowUse &Use, const Directive &D,
                     std::vector<Edit> &Edits, Unit &File) {
  FileFacts &Facts = File.get<FileFacts>();
  const DataFlow &Flow = File.get<DataFlow>();
  std::optional<Layout> Place =
      llvm::expectedToOptional(Layout::of(*D.Node, D.Parent, File.program()));
  if (!Place || D.isStructured() || D.Range.isInvalid() ||
      Flow.at(*D.Node).size() != 1 ||
      !Flow.comesOnlyFromHere(Use.First->Table, Flow.at(*D.Node).front()))
    return false;
  const ProgramPoint &When = Flow.at(*D.Node).front();
  Namer Names(D, Facts.Vars);
  Code Before, After;
  Before.open();
  After.line("}");
  std::vector<std::string> Locals;
  for (const DataItem &Written : dataItems(D)) {
    if (!namesSlot({&D, Written}))
      continue;
    const Operand &Row = Written.Entry->Base;
    const Expr &Table = *cast<ArraySubscriptExpr>(Row.Source)->getBase();
    const CharSourceRange Range =
        fileRange(Row.Source->getSourceRange(), File.program().context());
    if (Range.isInvalid() || !isPure(Row) ||
        Written.Entry->Dimensions.empty() ||
        (D.Kind == DirectiveKind::EnterData &&
         When.pointee(Table).Copy != Presence::Unmapped))
      return false;
    Locals.push_back(Names.reserve(
        stemOf(textOf(Table, File.program().context())) + "_row"));
    Before.line(
        declarePointer(pointerType(elementOf(objectType(Row.Source)), Table, D,
                                   Facts.Vars.of(*D.Function)),
                       Locals.back(), Row.Text) +
        " = " + Row.Text + ";");
    Edits.push_back({Range.getBegin(), Range.getEnd(), Locals.back()});
  }
  // A name in a directive alone doesn't count as a use.
  for (const std::string &Local : Locals)
    Before.line("(void)" + Local + ";");
  Edits.push_back(Place->before(Before));
  Edits.push_back(Place->after(After));
  return true;
}

/// Refuses if an item that names the table alone would overwrite its slots.
llvm::Error checkTableItems(const RowUse &Use, Unit &File) {
  for (const Mention &Named : File.get<Mentions>().of(Use.First->Table)) {
    const Clause &List = *Named.Written.List;
    if (List.Always || List.Type == MapType::Delete ||
        Named.On->Kind == DirectiveKind::Update ||
        Named.On->find(ClauseKind::Finalize) || Named.item().Dimensions.empty())
      return refuse(Named.item().Whole.Source->getBeginLoc(),
                    "this would undo the attachment of the rows",
                    "name the table with its rows, as 'a[0:n][0:m]', in place "
                    "of the loops and here, and run rowmap again");
  }
  return llvm::Error::success();
}

Expected<std::vector<Rewrite>>
replaceLoops(const RowUse &Use, ArrayRef<Mention> Rows, Unit &File) {
  if (llvm::Error Why = checkTableItems(Use, File))
    return std::move(Why);
  std::vector<Rewrite> Result;
  for (const Mention &Named : Rows)
    if (llvm::Error Why =
            replaceLoop(*Named.On, File).moveInto(Result.emplace_back()))
      return std::move(Why);
  return Result;
}

} // namespace

Expected<std::vector<Rewrite>>
replaceSlabs(const RowUse &Use, ArrayRef<Mention> Slabs, Unit &File) {
  if (llvm::Error Why = checkTableItems(Use, File))
    return std::move(Why);
  const ASTContext &Context = File.program().context();
  std::vector<Rewrite> Result;
  for (const Mention &Named : Slabs) {
    const Item &Slab = Named.item();
    const Operand Table = readOperand(cast<ArraySubscriptExpr>(Slab.Base.Source)
                                          ->getBase()
                                          ->IgnoreParenImpCasts(),
                                      Context);
    const bool IsWhole =
        Slab.Dimensions.size() == 1 && Slab.Dimensions[0].Length.Source &&
        llvm::all_of(File.get<DataFlow>().at(*Named.On->Node),
                     [&](const ProgramPoint &When) {
                       return When.isSlabLength(
                           *Slab.Dimensions[0].Length.Source, *Table.Source);
                     });
    if (!IsWhole || Table.Text.empty())
      return refuse(Slab.Whole.Source->getBeginLoc(),
                    "this may be only a part of the rows",
                    "name the rows as 'a[first:count][0:m]' in its place, and "
                    "run rowmap again");
    if (llvm::Error Why = replaceWith(wholeSection(*Named.On, Table, nullptr,
                                                   Presence::Unmapped, File),
                                      Named)
                              .moveInto(Result.emplace_back()))
      return std::move(Why);
  }
  return Result;
}

Expected<std::vector<Rewrite>> attachRows(const RowUse &Use, Unit &File) {
  SmallVector<Mention> Rows = File.get<Mentions>().of(Use.First->Accessed);
  llvm::erase_if(Rows, std::not_fn(namesSlot));
  if (Rows.empty())
    return attachForKernel(Use, File);
  if (llvm::all_of(Rows, [&](const Mention &Named) {
        return namesSlab(Named, File.program().context());
      }))
    return replaceSlabs(Use, Rows, File);
  Expected<std::vector<Rewrite>> Whole = replaceLoops(Use, Rows, File);
  std::vector<Edit> Locals;
  if (Whole || !llvm::all_of(Rows, [&](const Mention &Named) {
        return nameRowsLocally(Use, *Named.On, Locals,
                               File.at(Named.On->location()));
      }))
    return Whole;
  llvm::consumeError(Whole.takeError());
  Expected<std::vector<Rewrite>> OnKernel = attachForKernel(Use, File);
  if (OnKernel)
    OnKernel->front().OtherEdits = std::move(Locals);
  return OnKernel;
}

} // namespace rowmap
