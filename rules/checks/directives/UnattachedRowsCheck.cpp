//===- UnattachedRowsCheck.cpp - Rows that no table leads to --------------===//

#include "rules/checks/directives/UnattachedRowsCheck.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/checks/FlowNotes.h"
#include "rules/edit/Layout.h"
#include "rules/edit/Names.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/TableRepairs.h"
#include "rules/model/SourceText.h"
#include "rules/model/UseIndex.h"

using namespace clang;

namespace rowmap {
namespace {

Finding describe(const RowUse &Use, Unit &File) {
  const ASTContext &Context = File.program().context();
  const Access &First = *Use.First;
  const auto &Element = cast<Expr>(First.When.node());
  const std::string Table = quoted(*First.Root, Context);
  const bool HasTable = First.Table.Copy != Presence::Unmapped;
  const Stmt *Mapper = First.Accessed.MappedBy;

  Finding Found{Mapper ? Mapper->getBeginLoc() : Element.getBeginLoc()};
  bool IsEarly = false;
  for (const Mention &Named : File.get<Mentions>().of(First.Accessed))
    if (Named.On->Node == Mapper) {
      Found.Range = Named.item().Whole.Source->getSourceRange();
      IsEarly = namesSlot(Named) && !namesSlab(Named, Context);
    }
  Found.Message = "the rows of " + Table + " are mapped ";
  if (!HasTable)
    Found.Message += "without their table, so the kernel can't reach them";
  else
    Found.Message +=
        std::string(IsEarly ? "before their table" : "apart from their table") +
        ", so its device copy still holds host addresses";
  noteOrigin(Found, First.Accessed, "the rows are");
  if (First.Table.MappedBy && First.Table.MappedBy != Mapper)
    Found.Notes.push_back(
        {First.Table.MappedBy->getBeginLoc(), "the table is mapped here"});
  Found.Notes.push_back(
      {Element.getBeginLoc(), "the kernel follows the table here"});
  noteCallers(Found, First.When);
  return Found;
}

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

class Repairer {
public:
  explicit Repairer(Unit &File) : File(File) {}
  void repair(const RowUse &Use, Repair &Made);

private:
  Expected<Rewrite> replaceLoop(const Directive &D);
  Expected<std::vector<Rewrite>> replaceLoops(const RowUse &Use,
                                              ArrayRef<Mention> Rows);
  bool nameRowsLocally(const RowUse &Use, const Directive &D,
                       std::vector<Edit> &Edits);
  Expected<std::vector<Rewrite>> attachForKernel(const RowUse &Use);

  Unit &File;
  /// For a directive that is all of a loop, one that stands for the loop.
  std::map<const Directive *, Directive> Loops;
};

/// Makes the loop around \p D one map of the table with its rows.
Expected<Rewrite> Repairer::replaceLoop(const Directive &D) {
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
    if (IsPlain && C.Kind != ClauseKind::Map && C.Kind != ClauseKind::Motion) {
      IsPlain = C.Items.empty();
      walk(C.Argument.Source, [&](const Stmt &Node, const Stmt *) {
        const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
        IsPlain &= !Ref || Ref->getDecl() != Range->Index;
      });
    }
  if (!IsPlain)
    return refuse(D.location(),
                  "this directive is not alone in a plain loop over the rows",
                  "map the table before its rows, or both at once as "
                  "'a[0:n][0:m]', and run rowmap again");

  Directive &Whole = Loops.try_emplace(&D, D).first->second;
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
Expected<std::vector<Rewrite>> Repairer::attachForKernel(const RowUse &Use) {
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
bool Repairer::nameRowsLocally(const RowUse &Use, const Directive &D,
                               std::vector<Edit> &Edits) {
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

Expected<std::vector<Rewrite>> Repairer::replaceLoops(const RowUse &Use,
                                                      ArrayRef<Mention> Rows) {
  if (llvm::Error Why = checkTableItems(Use, File))
    return std::move(Why);
  std::vector<Rewrite> Result;
  for (const Mention &Named : Rows)
    if (llvm::Error Why =
            replaceLoop(*Named.On).moveInto(Result.emplace_back()))
      return std::move(Why);
  return Result;
}

void Repairer::repair(const RowUse &Use, Repair &Made) {
  SmallVector<Mention> Rows = File.get<Mentions>().of(Use.First->Accessed);
  llvm::erase_if(Rows, std::not_fn(namesSlot));
  if (Rows.empty())
    return Made.resolve(attachForKernel(Use));
  if (llvm::all_of(Rows, [&](const Mention &Named) {
        return namesSlab(Named, File.program().context());
      }))
    return Made.resolve(replaceSlabs(Use, Rows, File));
  Expected<std::vector<Rewrite>> Whole = replaceLoops(Use, Rows);
  if (Whole || !llvm::all_of(Rows, [&](const Mention &Named) {
        return nameRowsLocally(Use, *Named.On, Made.Edits);
      })) {
    Made.Edits.clear();
    return Made.resolve(std::move(Whole));
  }
  llvm::consumeError(Whole.takeError());
  Made.resolve(attachForKernel(Use));
}

} // namespace

std::vector<Finding> UnattachedRowsCheck::find(Unit &File) {
  if (File.program().directives().empty())
    return {};
  std::vector<Repair> All;
  Repairer Maker(File);
  for (const RowUse &Use :
       findRowUses(File.get<DataFlow>(), [](const Access &Next) {
         return Next.IsUnattached && Next.Accessed.Copy == Presence::Mapped &&
                Next.Accessed.MappedBy && Next.Table.Where == Space::Host &&
                !Next.Accessed.overlaps(Next.Table);
       })) {
    Repair Made{describe(Use, File)};
    if (isSilenced(Made.Found.Range.getBegin()))
      continue;
    Maker.repair(Use, Made);
    All.push_back(std::move(Made));
  }
  return finish(std::move(All), File);
}

} // namespace rowmap
