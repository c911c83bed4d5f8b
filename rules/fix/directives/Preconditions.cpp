//===- Preconditions.cpp - When there is no right edit --------------------===//

#include "rules/fix/directives/Preconditions.h"
#include "rules/analysis/tables/Slabs.h"
#include "rules/edit/ClauseEdits.h"
#include "rules/fix/directives/Sharing.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap {

static constexpr const char *WriteItOut =
    "write the directive out as a '#pragma' line at each use, and run rowmap "
    "again";
static constexpr const char *ByHand =
    "map the table with 'alloc', map each row, and store the rows' device "
    "addresses in the device's table";

static bool isSpelled(const Operand &E, const ASTContext &Context) {
  return !E.Source || !E.Text.empty() || E.value(Context) == 0;
}

Error checkEditable(const Directive &D, ArrayRef<Request> Requests,
                    const Program &In) {
  if (D.Range.isInvalid() && !D.isMadeUp())
    return refuse(D.location(),
                  Twine(D.location().isMacroID()
                            ? "the directive is made by a macro or '_Pragma'"
                            : "the directive is an attribute, or a part of a "
                              "metadirective") +
                      ", so there is no line to edit",
                  WriteItOut);
  for (const Request &Wanted : Requests) {
    const Clause *List = Wanted.Written.List;
    if (!List)
      continue;
    const Item &Written = *Wanted.Written.Entry;
    const bool HasBounds =
        llvm::all_of(Written.Dimensions, [&](const Dimension &Level) {
          return isSpelled(Level.Lower, In.context()) &&
                 (!Level.Length.Source || !Level.Length.Text.empty());
        });
    if (!isEditable(*List, In.context()) || Written.Base.Text.empty() ||
        !HasBounds)
      return refuse(Written.Whole.Source->getBeginLoc(),
                    "a macro makes this part of the directive",
                    "write the clause and its items out, and run rowmap again");
    if (List->Iterator && Written.crossesTable())
      return refuse(
          List->Range.getBegin(), "the clause has an iterator",
          "write the iterator's range as a section, and run rowmap again");
    for (const StringRef Modifier : List->OtherModifiers)
      if (!Modifier.starts_with("mapper") &&
          !llvm::is_contained({"close", "zero", "readonly"}, Modifier))
        return refuse(
            List->Range.getBegin(),
            "'" + Modifier +
                "' is a macro, or a modifier that can't be applied to "
                "each row",
            "write the clause out without it, and run rowmap again");
  }
  return Error::success();
}

bool canCallHeader(const FunctionDecl &Function) {
  return Function.getASTContext().getLangOpts().CPlusPlus ||
         !Function.isInlined() || !Function.isExternallyVisible() ||
         Function.isInlineDefinitionExternallyVisible();
}

bool hasAddress(const Expr &Table) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(&Table));
  return Table.isLValue() &&
         (!Variable || Variable->getStorageClass() != SC_Register);
}

Error checkSurroundings(const Directive &D, Strategy Chosen, FileFacts &File) {
  unsigned Nesting = 0;
  for (const Directive *Outer = D.Enclosing; Outer; Outer = Outer->Enclosing) {
    if (Outer->Kind == DirectiveKind::Kernel)
      return refuse(Outer->location(), "the directive is inside a kernel",
                    "map the table from the host, before this kernel");
    if (++Nesting > MaxNesting)
      return refuse(D.location(),
                    "the directive is nested in more than " +
                        Twine(MaxNesting) + " data regions",
                    "move the inner regions into a function of their own");
  }
  for (const Clause &C : D.Clauses) {
    const bool IsCopied = llvm::is_contained(
        {ClauseKind::If, ClauseKind::Device, ClauseKind::Nowait,
         ClauseKind::Depend, ClauseKind::Async, ClauseKind::Wait},
        C.Kind);
    if (IsCopied && (C.Range.isInvalid() ||
                     (C.Argument.Source && C.Argument.Text.empty()) ||
                     !spell(C.Range, File.In.context()).starts_with(C.Name)))
      return refuse(D.location(), "a macro makes the '" + C.Name + "' clause",
                    WriteItOut);
    if (C.Kind == ClauseKind::Other && C.Name == "self")
      return refuse(D.location(), "with 'self' the kernel may run on the host",
                    "use an 'if' clause instead, and run rowmap again");
  }
  if (Chosen == Strategy::Table && !canCallHeader(*D.Function))
    return refuse(D.Function->getLocation(),
                  "C lets no inline definition call the static functions of "
                  "rowmap.h",
                  "make the function 'static inline', and run rowmap again");
  return Error::success();
}

/// Whether \p Level may name all the elements of the array that it indexes.
static bool mayBeWhole(const Dimension &Level, const ASTContext &Context) {
  const auto *Array = Context.getAsConstantArrayType(Level.Indexed);
  const std::optional<int64_t> Length = Level.Length.value(Context);
  return isPure(Level.Length) &&
         (Level.Lower.isOmitted() || Level.Lower.value(Context) == 0) &&
         (!Array || !Length || *Length == Array->getSExtSize());
}

static Error checkShape(const Directive &D, const Request &Wanted,
                        SourceLocation At, const ASTContext &Context) {
  const ArrayRef<Dimension> Levels = Wanted.Section.Dimensions;
  if (Levels.size() > MaxDimensions)
    return refuse(
        At, "the section has more than " + Twine(MaxDimensions) + " dimensions",
        ByHand);
  const bool Enters = D.Kind == DirectiveKind::EnterData || D.isStructured();
  if ((Levels.empty() && Enters) ||
      llvm::any_of(Levels, std::mem_fn(&Dimension::isOpen)))
    return refuse(At, "a pointer has no length of its own, and none is given",
                  "write each level's length, as in 'a[0:n][0:m]'");
  for (const auto [I, Level] : llvm::enumerate(Levels)) {
    if (Level.HasStride)
      return refuse(At, "the section has a stride",
                    "update the rows in a loop, one 'a[i:1][0:m]' at a time");
    if (Level.Indexed.isNull())
      return refuse(At, "the type of a level depends on a template parameter",
                    "run rowmap on a file that instantiates this template");
    if (I > 0 && !Level.followsPointer() && !mayBeWhole(Level, Context))
      return refuse(At,
                    "the section names only a part of an inner array, which "
                    "is not one block",
                    "name that array whole");
  }
  return Error::success();
}

/// Whether \p Table may be on the device when the kernel \p D runs.
static bool mayBeMapped(const Expr &Table, const Directive &D,
                        FileFacts &File) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(pathOf(&Table).holder());
  return !Variable || Variable->hasExternalFormalLinkage() ||
         File.Tables.origins().isFromElsewhere(Table) ||
         llvm::any_of(
             File.Tables.familyOf(Table).Uses, [&](const TableUse &Use) {
               return (Use.isEntry() || Use.On == &D) &&
                      File.In.context().hasSimilarType(
                          elementOf(objectType(Use.item().Base.Source)),
                          elementOf(objectType(&Table)));
             });
}

/// The innermost loop of \p Function around \p At.
static std::optional<Span> loopAround(SourceLocation At,
                                      const FunctionDecl &Function,
                                      const SourceManager &Sources) {
  std::optional<Span> Loop;
  walk(Function.getBody(), [&](const Stmt &Node, const Stmt *) {
    if (isa<ForStmt, WhileStmt, DoStmt>(Node) &&
        spanOf(Node, Sources).Begin != At && spanOf(Node, Sources).contains(At))
      Loop = spanOf(Node, Sources);
  });
  return Loop;
}

/// The device's slots follow a swap on the host at the next update or map of
/// the rows. Refuses a swap after which a kernel may run with neither.
static Error checkMoves(const Directive &D, const Request &Wanted,
                        FileFacts &File) {
  const Item &Section = Wanted.Section;
  const auto Move =
      File.Tables.moveWhileMapped(D, Section, Wanted.Written.Entry);
  if (!Move)
    return Error::success();
  const TableFamily &Family = File.Tables.familyOf(*Section.Base.Source);
  const Linkage &Link = File.In.linkage();
  llvm::DenseSet<const Directive *> Repointing;
  bool IsSent = false;
  const auto Add = [&](const Directive &On, const Clause &List, bool IsDeep) {
    IsSent |= copiesIn(List.Type) &&
              (On.Kind == DirectiveKind::Update || List.Always);
    if (IsDeep && !List.Present)
      Repointing.insert(&On);
  };
  for (const TableUse &Use : Family.Uses)
    Add(*Use.On, *Use.Written.List, Use.IsDeep);
  // Families end with the file, so in others any table may be this one.
  for (const Directive *On : Link.directives())
    if (&Link.fileOf(On->location()) != &File.In)
      for (const auto &[List, Entry] : dataItems(*On))
        if (holdsTables(objectType(Entry->Base.Source)))
          Add(*On, *List, Entry->crossesTable());
  if (IsSent)
    return Error::success();
  // Where another file has had the table, rows are sent through the header.
  if (&Link.fileOf(Move->Cause->getExprLoc()) != &File.In)
    for (const Directive *On : File.directivesOf(*D.Function))
      for (const auto &[List, Entry] : dataItems(*On))
        if (On->Kind == DirectiveKind::Update && copiesIn(List->Type) &&
            Move->At < On->location() && namesRow(*Entry, Section))
          return Error::success();
  const SourceManager &Sources = File.In.sources();
  const auto MayFollow = [&](const Directive &Kernel) {
    const SourceLocation At = Sources.getExpansionLoc(Kernel.location());
    return Kernel.Kind == DirectiveKind::Kernel &&
           !Repointing.contains(&Kernel) &&
           (!spanOf(*Kernel.Function->getBody(), Sources).contains(Move->At) ||
            Move->At < At || loopAround(At, *Kernel.Function, Sources));
  };
  if (llvm::none_of(llvm::make_pointee_range(Link.directives()), MayFollow))
    return Error::success();
  return refuse(Move->Cause->getExprLoc(),
                "the rows of '" + Section.Base.Text +
                    "' are reordered while they are mapped, and no update "
                    "tells the device",
                "update the table with its rows to the device after this, and "
                "run rowmap again");
}

/// An `enter data` of other rows at each trip of a loop would give each piece
/// of the table a device block of its own, which no kernel can index as one.
static Error checkPieces(const Directive &D, const Item &Section,
                         SourceLocation At, FileFacts &File) {
  const Expr *First = Section.Dimensions.front().Lower.Source;
  if (D.Kind != DirectiveKind::EnterData || !First ||
      mayBeMappedAlone(Section, File))
    return Error::success();
  const SourceManager &Sources = File.In.sources();
  const std::optional<Span> Loop =
      loopAround(Sources.getExpansionLoc(D.location()), *D.Function, Sources);
  if (!Loop)
    return Error::success();
  bool Varies = false;
  walk(First, [&](const Stmt &Node, const Stmt *) {
    if (const ValueDecl *Named = namedBy(dyn_cast<DeclRefExpr>(&Node)))
      Varies |= Loop->contains(Sources.getExpansionLoc(Named->getLocation())) ||
                File.Vars.of(*D.Function).mayChange(*Named, *Loop);
  });
  // A pipeline uses each piece, or gives it a device, within its own trip.
  const bool IsPipeline =
      D.find(ClauseKind::Device) ||
      llvm::any_of(File.directivesOf(*D.Function), [&](const Directive *Other) {
        return (Other->Kind == DirectiveKind::Kernel ||
                Other->Kind == DirectiveKind::ExitData) &&
               Loop->contains(Sources.getExpansionLoc(Other->location()));
      });
  if (!Varies || IsPipeline)
    return Error::success();
  return refuse(
      At,
      "each trip of the loop enters another piece of '" + Section.Base.Text +
          "', and a kernel can't index those as one table",
      "enter the table alone before the loop, as in 'a[0:n]', and run "
      "rowmap again");
}

static Error checkForTable(const Request &Wanted, SourceLocation At) {
  if (!hasAddress(*Wanted.Section.Base.Source))
    return refuse(
        At, "'" + Wanted.Section.Base.Text + "' has no address",
        "store the table in a plain variable first, and run rowmap again");
  if (Wanted.Written.Entry && Wanted.Written.Entry->HasMapper)
    return refuse(At, "the 'table' strategy can't apply a mapper",
                  "use the 'rows' strategy");
  return Error::success();
}

Error checkSection(const Directive &D, const Request &Wanted, Strategy Chosen,
                   FileFacts &File) {
  const Item &Section = Wanted.Section;
  const std::string &Name = Section.Base.Text;
  const SourceLocation At = Wanted.location(D);
  if (Wanted.Deep && Chosen == Strategy::Rows)
    return llvm::make_error<NeedsTable>(
        At, "'rows' can't copy what objects point to");
  if (!Wanted.Deep || !Section.Dimensions.empty())
    if (Error Why = checkShape(D, Wanted, At, File.In.context()))
      return Why;

  for (const Clause &C : D.Clauses)
    if (C.Kind == ClauseKind::Private || C.Kind == ClauseKind::DevicePtr)
      for (const Item &Other : C.Items)
        if (Other.Base.Text == Name)
          return refuse(Other.Range.getBegin(),
                        "'" + Name + "' is in a '" + C.Name +
                            "' clause, so it can't be mapped here too",
                        "remove it from that clause, and run rowmap again");
  if (!isPure(Section.Base))
    return refuse(At, "'" + Name + "' has side effects",
                  "store the table in a variable first, and run rowmap again");
  if (Wanted.Deep && isa<CXXThisExpr>(Section.Base.Source))
    return Error::success();
  if (!Section.crossesTable())
    return Chosen == Strategy::Table ? checkForTable(Wanted, At)
                                     : Error::success();
  if (Error Why = checkPieces(D, Section, At, File))
    return Why;

  if (const auto Change =
          File.Tables.changeWhileMapped(D, Section, Wanted.Written.Entry)) {
    const SourceLocation Cause = Change->Cause->getExprLoc();
    if (Change->InKernel)
      return refuse(Cause,
                    "a kernel changes the row pointers of '" + Name +
                        "', which the host would never see",
                    "move the rows' elements instead, or keep the order of the "
                    "rows in an array of indices");
    return refuse(Cause,
                  "a row of '" + Name + "' is " +
                      (Change->Frees ? "freed" : "re-pointed") +
                      " while it is mapped",
                  "take the table off the device before this, and map it again "
                  "afterwards");
  }

  if (Error Why = checkMoves(D, Wanted, File))
    return Why;

  if (const SourceLocation Copy = findObjectCopy(Section, File.In);
      Copy.isValid())
    return refuse(
        Copy,
        "this copies the row pointers of '" + Name +
            "' from one side to the other",
        "update the object's other members by name, and run rowmap again");

  if (const Expr *Outer = tableAbove(Section, D, File);
      Outer && !mayBeMapped(*Outer, D, File))
    return refuse(At,
                  "the kernel reaches '" + Name +
                      "' through a table that nothing maps",
                  "name all the planes that it uses in one section, and run "
                  "rowmap again");

  if (const SourceLocation Exit =
          D.Kind == DirectiveKind::EnterData
              ? findSlabExit(Section, Wanted.Written.Entry, File)
              : SourceLocation();
      Exit.isValid())
    return refuse(Exit,
                  "the rows of '" + Name +
                      "' leave the device here without their table",
                  "name the table with its rows in this exit, as the entry "
                  "does, and run rowmap again");
  if (const SourceLocation Row = findOutlastingRow(D, Section, File);
      Row.isValid())
    return refuse(
        Row, "this map of a row of '" + Name + "' outlasts the table's",
        "end it before the table's exit, or begin it before the table's entry");
  return Chosen == Strategy::Table ? checkForTable(Wanted, At)
                                   : Error::success();
}

Expected<std::string> findConditional(const Directive &D, SourceLocation End,
                                      FileFacts &File) {
  const auto Shared = [&](SourceLocation At) {
    return refuse(At,
                  "the directive and its statement are in different '#if' "
                  "branches, so code around them would be left in only some "
                  "builds",
                  "give each branch its own copy of the statement, or move it "
                  "into a function, and run rowmap again");
  };
  const ArrayRef<PreprocessorLine> All =
      File.linesOf(File.In.sources().getFileID(D.location()));
  const auto From = [&](SourceLocation At) {
    return llvm::partition_point(
        All, [&](const PreprocessorLine &Line) { return Line.Begin < At; });
  };
  const PreprocessorLine *Own = From(D.location()), *Closing = nullptr;
  int Depth = 0;
  bool Redefines = false;
  for (const PreprocessorLine &Line : ArrayRef(Own, From(End))) {
    Redefines |= Line.Name == "define" || Line.Name == "undef";
    if (Depth == 0 && Line.closesConditional() && !Closing &&
        Line.Begin < File.In.sources().getExpansionLoc(D.Body->getBeginLoc()))
      Closing = &Line;
    else if (Depth == 0 && (Line.switchesBranch() || Line.closesConditional()))
      return Shared(Line.Begin);
    else
      Depth += Line.opensConditional() - Line.closesConditional();
  }
  if (Depth != 0)
    return Shared(D.location());
  if (!Closing)
    return "";

  // With a single branch, its condition can be asked again after the statement.
  for (const PreprocessorLine &Line :
       llvm::reverse(ArrayRef(All.begin(), Own))) {
    Redefines |= Line.Name == "define" || Line.Name == "undef";
    if (Redefines || (Depth == 0 && Line.switchesBranch()))
      break;
    if (Depth == 0 && Line.opensConditional())
      return "#" + Line.Name + " " + spell(Line.Rest, File.In.context());
    Depth += Line.closesConditional() - Line.opensConditional();
  }
  return Shared(Closing->Begin);
}

} // namespace rowmap
