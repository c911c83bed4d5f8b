//===- TableRepairs.cpp - From a table that a kernel uses to a fix --------===//

#include "rules/fix/directives/TableRepairs.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/edit/Spelling.h"
#include "rules/model/SourceText.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {

std::vector<RowUse>
findRowUses(const DataFlow &Flow,
            llvm::function_ref<bool(const Access &)> IsWanted) {
  std::vector<RowUse> Uses;
  using BlockInKernel = std::tuple<const Directive *, unsigned, unsigned>;
  llvm::DenseMap<std::pair<BlockInKernel, const Decl *>, size_t> Known;
  llvm::DenseSet<BlockInKernel> Reached;
  for (const Access &Next : Flow.accesses()) {
    if (!Next.Depth || !Next.Root || Next.Accessed.Where != Space::Host ||
        Next.Accessed.HasEscaped || Next.Table.HasEscaped || !IsWanted(Next))
      continue;
    const ProgramPoint *Start = startOfKernel(Next.When, Flow);
    if (!Start)
      continue;
    // Below the first level that is missing, all others are missing too.
    Reached.insert(
        {Next.When.kernel(), Start->context(), Next.Accessed.Blocks.front()});
    if (Next.Depth > 1 && !Next.Table.overlaps(Next.Accessed) &&
        Reached.contains({Next.When.kernel(), Start->context(),
                          Next.Table.Blocks.front()})) {
      for (auto Outer = Uses.rbegin();
           Outer != Uses.rend() && Outer->Start == Start; ++Outer)
        Outer->Writes |=
            Next.IsWrite && namedBy(Outer->First->Root) == namedBy(Next.Root);
      continue;
    }
    // Two names that may each be one of the same tables need a section each.
    const auto [Slot, IsNew] = Known.try_emplace(
        {{Next.When.kernel(), Start->context(), Next.Table.Blocks.front()},
         Next.Accessed.Blocks.size() > 1 ? namedBy(Next.Root) : nullptr},
        Uses.size());
    if (IsNew)
      Uses.push_back({&Next, Start});
    Uses[Slot->second].Writes |= Next.IsWrite;
  }
  return Uses;
}

Mentions::Mentions(Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  for (const Directive &D : File.program().directives())
    for (const DataItem &Written : dataItems(D)) {
      const Expr &Base = *Written.Entry->Base.Source;
      if (elementOf(objectType(&Base)).isNull())
        continue;
      llvm::SmallSetVector<unsigned, 2> Blocks;
      for (const ProgramPoint &When : Flow.at(*D.Node))
        Blocks.insert_range(When.pointee(Base).Blocks);
      for (const unsigned Id : Blocks)
        ByBlock[Id].push_back({&D, Written});
    }
}

SmallVector<Mention> Mentions::of(const Memory &Block) const {
  SmallVector<Mention> Result;
  for (const unsigned Id : Block.Blocks)
    if (const auto Found = ByBlock.find(Id); Found != ByBlock.end())
      llvm::append_range(Result, Found->second);
  return Result;
}

std::optional<Mention> ownMention(const RowUse &Use) {
  std::optional<Mention> Found;
  for (const DataItem &Written : dataItems(Use.kernel())) {
    const Expr &Base = *Written.Entry->Base.Source;
    // Two tables that are swapped may each be either.
    if (isTableType(objectType(&Base)) &&
        (!Found || namedBy(&Base) == namedBy(Use.First->Root)) &&
        Use.Start->pointee(Base).overlaps(Use.First->Table))
      Found = Mention{&Use.kernel(), Written};
  }
  return Found;
}

Expected<Operand> tableAtKernel(const RowUse &Use, Unit &File) {
  const Program &In = File.program();
  const Expr &Root = *Use.First->Root;
  const Span Inside = spanOf(*Use.kernel().Node, In.sources());
  const auto IsInside = [&](SourceLocation At) {
    return Inside.contains(In.sources().getExpansionLoc(At));
  };
  bool IsOutside = IsInside(Root.getExprLoc());
  walk(&Root, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      IsOutside &= !IsInside(Ref->getDecl()->getLocation());
    IsOutside &= !isa<CallExpr>(Node);
  });
  Operand Table = readOperand(&Root, In.context());
  if (!IsOutside || Table.Text.empty() || Use.First->Depth != 1 ||
      !isTableType(objectType(&Root)) ||
      !Use.Start->pointee(Root).overlaps(Use.First->Table))
    return refuse(Root.getExprLoc(),
                  "the kernel reaches this table in a way that its directive "
                  "can't name",
                  "name the table with all its levels in a map clause, as in "
                  "'a[0:n][0:m]', and run rowmap again");
  return Table;
}

bool namesSlot(const Mention &Named) {
  return isa<ArraySubscriptExpr>(Named.item().Base.Source) &&
         objectType(Named.item().Base.Source)->isPointerType();
}

bool namesSlab(const Mention &Named, const ASTContext &Context) {
  return namesSlot(Named) &&
         Operand{cast<ArraySubscriptExpr>(Named.item().Base.Source)->getIdx()}
                 .value(Context) == 0;
}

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
    Expected<Item> Section =
        wholeSection(*Named.On, Table, nullptr, Presence::Unmapped, File);
    if (!Section)
      return Section.takeError();
    Result.push_back(
        {Named.On,
         {{std::move(*Section), Named.Written.List->Type, Named.Written}}});
  }
  return Result;
}

static bool names(const Expr *E, const Decl &Index) {
  bool Found = false;
  walk(E, [&](const Stmt &Node, const Stmt *) {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    Found |= Ref && Ref->getDecl() == &Index;
  });
  return Found;
}

/// \p Length, with the index of any row in place of \p Index; unknown if a
/// macro hides that variable.
static Bound forAnyRow(const Operand &Length, const Decl &Index,
                       const ASTContext &Context) {
  llvm::DenseSet<SourceLocation> Uses;
  walk(Length.Source, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      if (Ref->getDecl() == &Index)
        Uses.insert(Ref->getLocation());
  });
  std::string Text;
  SmallVector<size_t> IndexAt;
  SourceLocation End;
  for (const Token &Next : rawTokens(
           fileRange(Length.Source->getSourceRange(), Context), Context)) {
    if (End.isValid() && End != Next.getLocation())
      Text += ' ';
    if (Uses.erase(Next.getLocation()))
      IndexAt.push_back(Text.size());
    else
      Text += spell(Next, Context);
    End = Next.getEndLoc();
  }
  return Uses.empty() ? Bound(Text, IndexAt) : Bound();
}

Expected<Item> sectionOfRows(const Item &Row, const Decl &Index,
                             const Operand &Lower, const Operand &End,
                             const ASTContext &Context) {
  const auto Irregular = [&] {
    return refuse(
        Row.Whole.Source->getBeginLoc(),
        "these rows are not one section of a table",
        "name the rows as 'a[first:count][0:m]', and run rowmap again");
  };
  const auto *Slot = dyn_cast<ArraySubscriptExpr>(Row.Base.Source);
  if (!Slot || namedBy(Slot->getIdx()) != &Index ||
      names(Slot->getBase(), Index) || Row.Dimensions.size() != 1 ||
      Lower.Text.empty() || End.Text.empty() || !isPure(Lower) || !isPure(End))
    return Irregular();
  Dimension Columns = Row.Dimensions.front();
  if (names(Columns.Length.Source, Index))
    Columns.setLength(forAnyRow(Columns.Length, Index, Context));
  Item Section;
  Section.Base = readOperand(Slot->getBase()->IgnoreParenImpCasts(), Context);
  if (!Columns.length().isKnown() || Section.Base.Text.empty() ||
      names(Columns.Lower.Source, Index))
    return Irregular();
  Operand Count = End;
  if (Lower.Text != "0")
    Count = {nullptr, asOperand(End) + " - " + asOperand(Lower)};
  appendDimension(Section, {Lower, Count});
  appendDimension(Section, Columns);
  return Section;
}

void Repair::resolve(Expected<std::vector<Rewrite>> Result) {
  if (Result)
    Rewrites = std::move(*Result);
  else
    Found.resolve(Result.takeError());
}

/// The rewrites of \p Group, with each directive once and in source order.
static std::vector<Rewrite> combine(ArrayRef<Repair *> Group, Unit &File) {
  llvm::MapVector<const Directive *, std::vector<Request>> ByDirective;
  for (const Repair *Member : Group)
    for (const Rewrite &Next : Member->Rewrites)
      for (const Request &Wanted : Next.Requests) {
        std::vector<Request> &All = ByDirective[Next.Target];
        const auto Same = llvm::find_if(All, [&](const Request &Earlier) {
          return Earlier.Written.Entry == Wanted.Written.Entry &&
                 Earlier.Section.Base.Text == Wanted.Section.Base.Text;
        });
        if (Same == All.end())
          All.push_back(Wanted);
        else if (copiesOut(Wanted.Type))
          Same->Type = Wanted.Type;
      }
  std::vector<Rewrite> Result;
  for (auto &[Target, Requests] : ByDirective) {
    Result.push_back({Target, std::move(Requests)});
    for (const Directive *Twin : File.get<FileFacts>().instancesOf(*Target))
      if (!ByDirective.contains(Twin))
        Result.push_back({Twin, {}});
  }
  llvm::stable_sort(Result, [&](const Rewrite &A, const Rewrite &B) {
    return isBefore(A.Target->location(), B.Target->location(),
                    File.program().sources());
  });
  return Result;
}

std::vector<Finding> finish(std::vector<Repair> Repairs, Unit &File) {
  llvm::EquivalenceClasses<SourceLocation> Together;
  for (const Repair &Next : Repairs) {
    Together.insert(Next.Found.Range.getBegin());
    for (const Rewrite &Wanted : Next.Rewrites)
      Together.unionSets(Next.Found.Range.getBegin(),
                         Wanted.Target->location());
  }
  llvm::MapVector<SourceLocation, SmallVector<Repair *, 2>> Groups;
  for (Repair &Next : Repairs)
    Groups[Together.getLeaderValue(Next.Found.Range.getBegin())].push_back(
        &Next);

  std::vector<Finding> Result;
  for (auto &[Leader, Group] : Groups) {
    // A refusal for one call of a function holds for the others too.
    llvm::MapVector<SourceLocation, Repair *> Kept;
    for (Repair *Next : Group) {
      Repair *&First = Kept[Next->Found.Range.getBegin()];
      if (!First || (Next->Rewrites.empty() && !First->Rewrites.empty()))
        First = Next;
    }
    llvm::erase_if(Group, [&](const Repair *Next) {
      return Kept[Next->Found.Range.getBegin()]->Rewrites.empty();
    });
    Finding Shared;
    if (!Group.empty())
      fixTables(Shared, combine(Group, File), File);
    for (const Repair *Member : Group)
      if (Shared.Fix)
        llvm::append_range(Shared.Fix->Edits, Member->Edits);
    for (auto &[At, Next] : Kept) {
      Finding &Found = Result.emplace_back(std::move(Next->Found));
      if (Next->Rewrites.empty())
        continue;
      Found.Refused = Shared.Refused;
      Found.FixKey = Shared.FixKey;
      Found.Fix = std::exchange(Shared.Fix, std::nullopt);
    }
  }
  return Result;
}

} // namespace rowmap
