//===- Planner.cpp - Decides how a directive is rewritten -----------------===//

#include "rules/fix/directives/Planner.h"
#include "rules/analysis/tables/RowLookups.h"
#include "rules/core/timeline/Faults.h"
#include "rules/edit/ClauseEdits.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/Operands.h"
#include "rules/fix/directives/Preconditions.h"
#include "rules/fix/directives/Sharing.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using llvm::Error;

namespace rowmap {
namespace {

bool haveSameBounds(const Item &A, const Item &B) {
  return hasPureBounds(A) &&
         llvm::equal(A.Dimensions, B.Dimensions,
                     [](const Dimension &X, const Dimension &Y) {
                       return X.Lower.Text == Y.Lower.Text &&
                              X.length() == Y.length();
                     });
}

/// The first dimension as the user wrote it: "a[1:n]".
std::string tableAsWritten(const Item &Section) {
  const Dimension &First = Section.Dimensions.front();
  return asOperand(Section.Base.Text) + "[" + First.Lower.Text + ":" +
         First.Length.Text + "]";
}

class Planner {
public:
  Planner(const Directive &D, ArrayRef<Request> Requests, Strategy Chosen,
          bool HasNewHeader, FileFacts &File)
      : D(D), Requests(Requests), HasNewHeader(HasNewHeader), File(File),
        Names(D, File.Vars), Saver(D, Result, Names, File) {
    Result.Chosen = Chosen;
    Result.Dialect = D.Model;
    Result.Kind = D.Kind;
    Result.Written = languageAt(D);
  }

  /// Whether \p Wanted takes code, and not just a shorter item.
  bool needsCode(const Request &Wanted) const;
  Expected<Plan> run();

private:
  bool isRows() const { return Result.Chosen == Strategy::Rows; }
  bool isNamedApart(const Request &Wanted) const;
  void shorten(const Request &Wanted);
  void addPlain(const Request &Wanted);
  bool mergeWithEarlier(const Request &Wanted);
  Error addContainers(const Request &Wanted);
  Shape levelOf(const Item &Section, size_t Index, const std::string &Stem);
  void addLevels(TablePlan &Table, const Item &Section);
  void replaceItem(const Request &Wanted, const TablePlan &Table);
  Error addTable(const Request &Wanted);
  bool mayOverlap() const;
  void chooseNames();
  void replaceImpureArguments();
  bool keepDeferred();
  void makeSynchronous();
  bool needsBlock() const;

  const Directive &D;
  ArrayRef<Request> Requests;
  const bool HasNewHeader;
  FileFacts &File;
  Plan Result;
  Namer Names;
  Operands Saver;
  /// The request behind each of the plan's tables.
  std::vector<const Request *> Planned;
  std::vector<ItemChange> Changes;
  std::vector<const Clause *> Removed;
};

bool Planner::needsCode(const Request &Wanted) const {
  const Clause *List = Wanted.Written.List;
  if (!Wanted.meansRows())
    return false;
  if (!List || List->Always || Wanted.Deep || !hasPureBounds(Wanted.Section))
    return true;
  // What is present has its rows, and keeps them while nothing else runs.
  if (D.Model == Model::OpenACC)
    return List->Name != "no_create" &&
           (!List->Present || mayExitInside(D, File.In));
  return !List->Present || D.Kind != DirectiveKind::Kernel ||
         mayBeMappedAlone(Wanted.Section, File) ||
         !File.Vars
              .usedOnlyInClauses(
                  ArrayRef(Wanted.Section.Dimensions).drop_front(), *D.Function)
              .empty();
}

/// Whether \p Wanted is for a part such as `a[r][0:m]`, and the construct keeps
/// another item of that table. GCC takes only one.
bool Planner::isNamedApart(const Request &Wanted) const {
  const std::string &Table = Wanted.Section.Base.Text;
  if (!D.isStructured() || !Wanted.Written.Entry ||
      Wanted.Written.Entry->Base.Text == Table)
    return false;
  const auto Stays = [&](const DataItem &Other) {
    return Other.Entry->Base.Text == Table &&
           llvm::none_of(Requests, [&](const Request &R) {
             return R.Written.Entry == Other.Entry && needsCode(R);
           });
  };
  const auto ComesFirst = [&](const Request &Other) {
    return Other.Section.Base.Text == Table &&
           (needsCode(Other) || &Other < &Wanted);
  };
  return llvm::any_of(dataItems(D), Stays) ||
         (!needsCode(Wanted) && llvm::any_of(Requests, ComesFirst));
}

/// Leaves the item its table alone. A copy back, or a second copy to the
/// device, would overwrite row pointers with those of the other side.
void Planner::shorten(const Request &Wanted) {
  const Clause &List = *Wanted.Written.List;
  ItemChange Change{Wanted.Written, tableAsWritten(Wanted.Section)};
  const bool IsExit = D.Kind == DirectiveKind::ExitData;
  const bool CopiesIn = copiesIn(Wanted.Type) && !List.Present;
  if (D.Kind == DirectiveKind::Update || isNamedApart(Wanted))
    Change.Text.clear();
  else if (!copiesOut(Wanted.Type) && !List.Always)
    Change.Opening.clear();
  else if (D.Model == Model::OpenACC)
    Change.Opening = IsExit ? "delete(" : CopiesIn ? "copyin(" : "create(";
  else
    Change.Opening = std::string("map(") + (List.Present ? "present, " : "") +
                     (Wanted.Type == MapType::Delete ? "delete"
                      : IsExit                       ? "release"
                      : CopiesIn                     ? "to"
                                                     : "alloc") +
                     ": ";
  Changes.push_back(std::move(Change));
}

void Planner::addPlain(const Request &Wanted) {
  ItemChange Change{Wanted.Written, Wanted.Section.Whole.Text};
  if (!Wanted.Written.List || Wanted.HasNewType)
    Change.Opening =
        timeline::openingOf(Wanted.Type, D.Model == Model::OpenACC);
  Changes.push_back(std::move(Change));
}

/// A directive takes one reference to a section, however often it names it.
bool Planner::mergeWithEarlier(const Request &Wanted) {
  for (auto [Earlier, Table] : llvm::zip(Planned, Result.Tables)) {
    if (Earlier->Section.Base.Text != Wanted.Section.Base.Text)
      continue;
    if (Wanted.Deep && !D.isStructured())
      continue;
    if ((Wanted.Section.crossesTable() || Wanted.IsRow || Wanted.Deep) &&
        !haveSameBounds(Earlier->Section, Wanted.Section))
      continue;
    if (Wanted.meansRows()) {
      if (D.Kind == DirectiveKind::Update && Table.Type != Wanted.Type)
        continue;
      // Next to a section with rows, the table alone says nothing of them.
      if (Wanted.Section.crossesTable() || Earlier->IsShort || Wanted.Deep) {
        Table.Type = combine(Table.Type, Wanted.Type);
        Table.Always |= Wanted.Written.List && Wanted.Written.List->Always;
      }
      Table.Deletes |= Wanted.Type == MapType::Delete;
    }
    Changes.push_back({Wanted.Written});
    return true;
  }
  return false;
}

Error Planner::addContainers(const Request &Wanted) {
  if (Wanted.Deep && !Wanted.Deep->Object.empty())
    return Error::success();
  Expected<std::vector<Container>> Found = findContainers(D, Wanted, File);
  if (!Found)
    return Found.takeError();
  // GCC refuses an object and its member on one OpenACC construct, and the
  // loops of `rows` attach a member only if its object is there first.
  if ((D.Model == Model::OpenACC || isRows()) &&
      mayNeedAttaching(Wanted.Section, File))
    if (std::optional<Container> Owner = findOwner(D, Wanted.Section, File))
      Found->push_back(std::move(*Owner));
  for (Container &Next : *Found) {
    const auto Same = llvm::find_if(Result.Containers, [&](const Container &C) {
      return C.Item == Next.Item;
    });
    if (Same == Result.Containers.end())
      Result.Containers.push_back(std::move(Next));
    else
      Same->Type = combine(Same->Type, Next.Type);
  }
  return Error::success();
}

Shape Planner::levelOf(const Item &Section, size_t Index,
                       const std::string &Stem) {
  const ArrayRef<Dimension> All = Section.Dimensions;
  const Dimension &Own = All[Index];
  const std::string Noun = Index + 1 == All.size()   ? "col"
                           : Index + 2 == All.size() ? "row"
                                                     : "plane";
  // A construct names its table again, and a jagged table its rows.
  const bool IsRepeated =
      Index == 0 && (D.isStructured() || All.back().isJagged());
  Shape Made{Own.followsPointer() ? Shape::Pointer : Shape::Array};
  Made.Lower = Own.Lower.Text.empty()
                   ? Bound("0")
                   : Saver.bound(Own.Lower, Stem + "_first_" + Noun,
                                 IsRepeated || !Own.length().isKnown());
  if (Own.isJagged()) {
    Made.Length = isRows() ? Own.JaggedLength.parenthesized().castTo("long")
                           : Own.JaggedLength;
    return Made;
  }
  Operand Length = Own.Length;
  if (Length.isOmitted()) {
    const std::string Array = asOperand(Section.Base.Text);
    Length.Text = "sizeof " + Array + " / sizeof " + Array + "[0]";
    if (Made.Lower.text() != "0")
      Length.Text =
          "(long)(" + Length.Text + ") - " + Made.Lower.castTo("long").text();
  }
  Made.Length = Saver.bound(Length, Stem + "_" + Noun + "_count", IsRepeated);
  return Made;
}

void Planner::addLevels(TablePlan &Table, const Item &Section) {
  const std::string Stem = stemOf(Section.Base.Text);
  const ArrayRef<Dimension> All = Section.Dimensions;
  Shape *Innermost = &Table.Extents;
  const auto Add = [&](Shape Level) {
    *Innermost = std::move(Level);
    Innermost = &Innermost->Parts.emplace_back();
  };
  for (const auto [I, Own] : llvm::enumerate(All)) {
    if (I > 0 && !Own.followsPointer()) {
      // The code takes an inner array whole, and needs none of its bounds.
      llvm::append_range(Result.OtherwiseUnused,
                         File.Vars.usedOnlyInClauses(Own, *D.Function));
      if (llvm::any_of(All.drop_front(I),
                       std::mem_fn(&Dimension::followsPointer)))
        Add({Shape::Array});
      continue;
    }
    Add(levelOf(Section, I, Stem));
    if (!isRows())
      continue;
    LoopPointer &Made = Table.Pointers.emplace_back();
    Made.Type = pointerType(Own.element(), *Section.Base.Source, D,
                            File.Vars.of(*D.Function));
    Made.HasConstSlots = Own.element().isConstQualified();
    const bool IsRow = llvm::none_of(All.drop_front(I + 1),
                                     std::mem_fn(&Dimension::followsPointer));
    const std::string Noun = IsRow    ? "row"
                             : I == 1 ? "plane"
                                      : "plane" + std::to_string(I);
    const std::string Longer = (Twine(Stem) + "_" + Noun).str();
    Made.Name = I == 0 ? Saver.pointer(Section.Base, Made.Type, Stem + "_table")
                       : Names.local({Noun, Longer, Longer + "_"});
  }
}

void Planner::replaceItem(const Request &Wanted, const TablePlan &Table) {
  const Item &Section = Wanted.Section;
  // The construct names each table once, and never beside its own object.
  const bool IsNamed = isNamedApart(Wanted) ||
                       llvm::any_of(Planned, [&](const Request *Earlier) {
                         return Earlier->Section.Base.Text == Section.Base.Text;
                       });
  const bool IsObject = Wanted.Deep && !Wanted.Deep->Object.empty();
  const bool HasOwner = D.Model == Model::OpenACC && D.isStructured() &&
                        !IsObject && mayNeedAttaching(Section, File) &&
                        findOwner(D, Section, File);
  // GCC takes a struct only before its members. Where it stands, the item does
  // no more than count.
  const ValueDecl *Object = namedBy(Section.Base.Source);
  if (IsObject && Object && D.Model == Model::OpenACC && D.isStructured() &&
      llvm::any_of(dataItems(D), [&](const DataItem &Other) {
        return isa<MemberExpr>(Other.Entry->Base.Source) &&
               Other.Entry != Wanted.Written.Entry &&
               refersTo(Other.Entry->Base.Source, *Object);
      }))
    return;
  // A kernel finds by itself an object that it had no clause for. In OpenMP it
  // does so through a reference or a local pointer too.
  const QualType Declared = Object ? Object->getType() : QualType();
  const bool IsFound =
      IsObject && !Wanted.Written.List &&
      (Section.Dimensions.empty()
           ? D.Model == Model::OpenMP || !Object || !Declared->isReferenceType()
           : D.Model == Model::OpenMP && isa_and_nonnull<VarDecl>(Object) &&
                 cast<VarDecl>(Object)->hasLocalStorage() &&
                 Declared->isPointerType());
  ItemChange Change{Wanted.Written};
  if (D.isStructured() && !D.isMadeUp() && !IsNamed && !HasOwner && !IsFound) {
    if (Section.Dimensions.empty())
      Change.Text = Section.Base.Text;
    else if (const Dimension &First = Section.Dimensions.front();
             isPure(First.Lower) && isPure(First.Length))
      Change.Text = tableAsWritten(Section);
    else
      Change.Text = asOperand(Section.Base.Text) + "[" +
                    Table.Extents.Lower.text() + ":" +
                    Table.Extents.Length.text() + "]";
    Change.Opening = D.Model == Model::OpenACC ? "present(" : "map(alloc: ";
  }
  Changes.push_back(std::move(Change));
}

Error Planner::addTable(const Request &Wanted) {
  const Item &Section = Wanted.Section;
  TablePlan Table;
  Table.Table = Section.Base.Text;
  Table.Type = Wanted.Type;
  Table.Deletes =
      Wanted.Type == MapType::Delete || D.find(ClauseKind::Finalize);
  if (const Clause *List = Wanted.Written.List) {
    Table.Always = List->Always;
    Table.Present = List->Present;
    Table.Modifiers = List->OtherModifiers;
  }
  if (isRows()) {
    Expected<RowsChecks> Needed = judgeForRows(D, Wanted, File);
    if (!Needed)
      return Needed.takeError();
    addLevels(Table, Section);
    Table.ChecksEntry = Needed->AtEntry;
    Table.ChecksExit = Needed->AtExit;
    Table.Table =
        Needed->NamesPointer ? asOperand(Table.Table) : Table.Pointers[0].Name;
  } else {
    addLevels(Table, Section);
    Table.Deep = Wanted.Deep;
    Table.RowsMayBeNamed = isa<CXXThisExpr>(Section.Base.Source) ||
                           D.isMadeUp() || Wanted.IsShort ||
                           rowsMayBeNamed(D, *Section.Base.Source,
                                          Wanted.Deep.has_value(), File.In);
    if (D.isStructured())
      Table.Name = Names.reserve(
          (Section.Base.Text == "this" ? "this" : stemOf(Section.Base.Text)) +
          (Wanted.Deep ? "_deep" : "_rows"));
  }
  replaceItem(Wanted, Table);
  Result.Tables.push_back(std::move(Table));
  Planned.push_back(&Wanted);
  return Error::success();
}

/// Two names for one table with the same bounds need only the right order.
bool Planner::mayOverlap() const {
  const ASTContext &Context = File.In.context();
  for (const auto [I, A] : llvm::enumerate(Planned))
    for (const Request *B : ArrayRef(Planned).take_front(I))
      if (!A->Deep && !B->Deep && !haveSameBounds(A->Section, B->Section) &&
          (isInTemplate(*D.Function) ||
           slotTypeName(objectType(A->Section.Base.Source), Context) ==
               slotTypeName(objectType(B->Section.Base.Source), Context)))
        return D.Kind != DirectiveKind::Update;
  return false;
}

void Planner::chooseNames() {
  llvm::SmallSetVector<StringRef, 4> Subjects;
  size_t Depth = 0;
  for (const Request *Wanted : Planned) {
    Subjects.insert(Wanted->Section.Base.Text);
    Depth = std::max(Depth, Wanted->Section.Dimensions.size());
  }
  Result.Subject = llvm::join(Subjects, ", ");
  for (size_t I = 0; I < Depth; ++I) {
    const std::string Letter(1, char('i' + I));
    Result.Indices.push_back(
        Names.local({Letter, Letter + Letter, Letter + "_index"}));
  }
  Result.WasPresent = Names.local({"was_present"});
  Result.Neighbours = Names.local({"neighbours", "slot_neighbours"});
  Result.Differs = Names.local({"differs", "rows_differ"});
}

void Planner::replaceImpureArguments() {
  for (const Clause &C : D.Clauses) {
    if ((C.Kind != ClauseKind::If && C.Kind != ClauseKind::Device) ||
        isPure(C.Argument))
      continue;
    const CharSourceRange Range =
        fileRange(C.Argument.Source->getSourceRange(), File.In.context());
    Result.ClauseEdits.push_back(
        {Range.getBegin(), Range.getEnd(),
         C.Kind == ClauseKind::If ? Result.Condition : Result.Device});
  }
}

/// A kernel whose data is on the device already needs nothing of the host, and
/// the header can tell.
bool Planner::keepDeferred() {
  const Clause *Defers =
      D.find(D.Model == Model::OpenMP ? ClauseKind::Nowait : ClauseKind::Async);
  if (!Defers || !HasNewHeader || isRows() || D.Kind != DirectiveKind::Kernel ||
      !Result.Containers.empty() ||
      llvm::any_of(Result.Tables, std::mem_fn(&TablePlan::Always)))
    return false;
  Result.Notes.push_back({Defers->Range.getBegin(),
                          "'" + Defers->Name +
                              "' keeps its overlap while the data is mapped "
                              "around this kernel; otherwise the host waits"});
  return Result.StaysDeferred = true;
}

/// The host walks the rows, so it waits where the directive would have.
void Planner::makeSynchronous() {
  std::string Dependences;
  for (const Clause &C : D.Clauses) {
    std::string Text = spell(C.Range, File.In.context());
    if (C.Kind == ClauseKind::Depend) {
      for (const StringRef Kind : {"mutexinoutset", "inoutset"})
        if (mentions(Text, Kind))
          Text.replace(Text.find(Kind), Kind.size(), "inout");
      Dependences += " " + Text;
    } else if (C.Kind == ClauseKind::Wait) {
      Result.Waits.push_back("#pragma acc " + Text);
    } else if (C.Kind == ClauseKind::Async) {
      Result.Waits.push_back("#pragma acc wait" + Text.substr(C.Name.size()));
    } else if (C.Kind != ClauseKind::Nowait) {
      continue;
    }
    Removed.push_back(&C);
    if (C.Kind == ClauseKind::Nowait || C.Kind == ClauseKind::Async)
      Result.Notes.push_back(
          {C.Range.getBegin(), "the fix keeps the order that '" + C.Name +
                                   "' has, but the host now waits here"});
  }
  if (!Dependences.empty())
    Result.Waits.push_back("#pragma omp taskwait" + Dependences);
}

bool Planner::needsBlock() const {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(D.Parent);
  if (!Block)
    return D.isStructured() ||
           !isa_and_nonnull<SwitchCase, LabelStmt>(D.Parent) ||
           !Result.Variables.empty();
  const bool Declares = isRows()
                            ? D.isStructured() && !Result.Variables.empty()
                            : D.isStructured() || !Result.Variables.empty();
  return Declares && Block->size() > 1 &&
         !allowsDeclarations(Block, Result.Written);
}

Expected<Plan> Planner::run() {
  SmallVector<const Request *> Coded;
  for (const Request &Wanted : Requests)
    if (needsCode(Wanted))
      Coded.push_back(&Wanted);
  llvm::stable_sort(Coded, [](const Request *A, const Request *B) {
    return A->IsShort < B->IsShort;
  });
  if (D.isStructured())
    for (const Request *Wanted : Coded)
      if (Error Why = addContainers(*Wanted))
        return std::move(Why);
  if (!Coded.empty())
    Saver.saveTarget(D.isStructured() || dataItems(D).size() > 1);
  for (const Request *Wanted : Coded)
    if (!mergeWithEarlier(*Wanted))
      if (Error Why = addTable(*Wanted))
        return std::move(Why);
  for (const Request &Wanted : Requests)
    if (Wanted.IsPlain)
      addPlain(Wanted);
    else if (!needsCode(Wanted) && !mergeWithEarlier(Wanted))
      shorten(Wanted);
  Result.TablesMayOverlap = mayOverlap();
  if (isRows() && Result.TablesMayOverlap)
    if (Error Why = checkApartForRows(Planned, File))
      return std::move(Why);
  chooseNames();
  Result.NeedsBlock = !Result.Tables.empty() && needsBlock();

  const auto IsRemoved = [](const ItemChange &Change) {
    return Change.Written.Entry && Change.Text.empty();
  };
  Result.RemovesDirective =
      !D.isStructured() && !D.find(ClauseKind::Attach) &&
      size_t(llvm::count_if(Changes, IsRemoved)) == dataItems(D).size();
  if (Result.RemovesDirective || (!Result.Tables.empty() && !keepDeferred()))
    makeSynchronous();
  if (D.isMadeUp()) {
    Result.NewClauses = clausesFor(Changes);
    return std::move(Result);
  }
  if (Result.RemovesDirective) {
    Result.Comments = commentsIn(D.Range, File.In.context());
    return std::move(Result);
  }
  Result.ClauseEdits = editClauses(D, Changes, Removed, File.In.context());
  if (!Result.Tables.empty())
    replaceImpureArguments();
  return std::move(Result);
}

} // namespace

bool allowsDeclarations(const Stmt *Parent, const Language &Written) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Parent);
  return Block && !Written.IsC89 &&
         llvm::none_of(Block->body(), llvm::IsaPred<SwitchCase, LabelStmt>);
}

Expected<Plan> makePlan(const Directive &D, ArrayRef<Request> Requests,
                        Strategy Chosen, bool HasNewHeader, FileFacts &File) {
  if (Error Why = checkEditable(D, Requests, File.In))
    return std::move(Why);
  Planner Maker(D, Requests, Chosen, HasNewHeader, File);
  for (const Request &Wanted : Requests) {
    if (!Maker.needsCode(Wanted))
      continue;
    if (Error Why = checkSurroundings(D, Chosen, File))
      return std::move(Why);
    if (Error Why = checkSection(D, Wanted, Chosen, File))
      return std::move(Why);
  }
  return Maker.run();
}

} // namespace rowmap
