//===- TimeLoops.cpp - Maps data once around a loop -----------------------===//

#include "rules/fix/directives/objects/TimeLoops.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/core/Routines.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/TableFixer.h"
#include "rules/fix/directives/objects/Fixes.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "rules/model/SourceText.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace rowmap {
namespace {

/// The regions that fixes have made up, one for each loop.
struct LoopRegions : std::map<const Stmt *, Directive>, SpansFiles {
  explicit LoopRegions(const Program &) {}
};

class Hoister {
public:
  Hoister(ArrayRef<Rewrite> Inner, const ProgramPoint &Start, const Expr &Root,
          Unit &File)
      : Inner(Inner), Start(Start), Root(Root), Kernel(*Inner.front().Target),
        File(File), Flow(File.get<DataFlow>()), Index(File.get<UseIndex>()) {}

  /// The rewrites that map the data around \p Loop; none if that isn't right.
  std::vector<Rewrite> around(const Stmt &Loop, const Stmt &Site);

  /// Where the host has been found to use the data.
  const Stmt *HostUse = nullptr;

private:
  SmallVector<const ProgramPoint *> pointsIn(const Stmt &Loop) const;
  bool isPlain(const Stmt &Loop, const Stmt &Site) const;
  bool hidesUse(const Stmt &Loop) const;
  const Stmt *findUseInClause(unsigned Block) const;
  const Directive &regionFor(const Stmt &Loop);
  const Expr *nameAt(const Stmt &Loop, const Stmt &Site) const;
  bool isLeftAlone(const Stmt &Loop, unsigned Block, bool &IsWritten);
  Expected<std::vector<Rewrite>> plan(const Subject &Named, bool IsWritten,
                                      bool KeepsInner);
  bool needsOwnFix(const Stmt &Loop, const Stmt &Site) const;

  ArrayRef<Rewrite> Inner;
  const ProgramPoint &Start;
  const Expr &Root;
  const Directive &Kernel;
  Unit &File;
  const DataFlow &Flow;
  const UseIndex &Index;
  /// What runs in the loop that is being tried.
  SmallVector<const ProgramPoint *> Inside;
};

} // namespace

SmallVector<LoopAround> loopsAround(const ProgramPoint &When,
                                    const UseIndex &Index) {
  SmallVector<LoopAround> Found;
  SmallVector<const Stmt *> Sites = When.callers();
  Sites.insert(Sites.begin(), &When.node());
  for (const Stmt *Site : Sites)
    for (const Stmt *Above = Index.parent(*Site); Above;
         Above = Index.parent(*Above))
      if (isa<ForStmt, WhileStmt, DoStmt>(Above))
        Found.push_back({Above, Site});
  return Found;
}

/// The points that run in \p Loop, and in the functions that it calls.
SmallVector<const ProgramPoint *> Hoister::pointsIn(const Stmt &Loop) const {
  const auto IsInside = [&](const Stmt *Node) {
    return Index.contains(Loop, *Node);
  };
  SmallVector<const ProgramPoint *> Found;
  for (const ProgramPoint &When : Flow.points())
    if (IsInside(&When.node()) || llvm::any_of(When.callers(), IsInside))
      Found.push_back(&When);
  return Found;
}

/// Whether one thread runs \p Loop, enters it at its top and leaves it for the
/// statement after it, with one device all through.
bool Hoister::isPlain(const Stmt &Loop, const Stmt &Site) const {
  bool IsPlain = isa_and_nonnull<CompoundStmt>(Index.parent(Loop)) &&
                 Loop.getBeginLoc().isFileID();
  for (const Stmt *Above = Index.parent(Site); Above;
       Above = Index.parent(*Above))
    IsPlain &=
        !isa<OMPExecutableDirective, OpenACCConstructStmt, CXXTryStmt>(Above) ||
        File.program().directive(Above);
  walk(&Loop, [&](const Stmt &Node, const Stmt *) {
    IsPlain &= !isa<ReturnStmt, GotoStmt, IndirectGotoStmt, LabelStmt,
                    CXXThrowExpr, CoreturnStmt>(Node);
    if (const auto *Declared = dyn_cast<DeclStmt>(&Node))
      IsPlain &= llvm::none_of(Declared->decls(),
                               std::mem_fn(&Decl::hasAttr<CleanupAttr>));
  });
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    walk(For->getInit(), [&](const Stmt &Node, const Stmt *) {
      const auto *Set = dyn_cast<BinaryOperator>(&Node);
      IsPlain &= !isa<CallExpr>(Node) && !(Set && Set->isAssignmentOp() &&
                                           !Set->getType()->isArithmeticType());
    });
  return IsPlain && llvm::none_of(Inside, [](const ProgramPoint *When) {
           const auto *Call = dyn_cast<CallExpr>(&When->node());
           const Routine *Row =
               Call ? findRoutine(libraryName(*Call)) : nullptr;
           return Row && Row->Kind == RoutineKind::SetDevice;
         });
}

/// Whether \p Loop names data in text that another build may compile: an
/// inactive branch, or an argument that `assert` or the like drops.
bool Hoister::hidesUse(const Stmt &Loop) const {
  const ASTContext &Context = File.program().context();
  const SourceManager &Sources = File.program().sources();
  llvm::StringSet<> Names;
  llvm::DenseSet<SourceLocation> Parsed;
  const auto Add = [&](const Decl *Named, SourceLocation At) {
    const auto *Data = dyn_cast_or_null<DeclaratorDecl>(Named);
    if (Data && !isa<FunctionDecl>(Data) &&
        !Data->getType()->isArithmeticType())
      Names.insert(Data->getNameAsString());
    Parsed.insert(Sources.getSpellingLoc(At));
  };
  walk(Index.function(Loop)->getBody(), [&](const Stmt &Node, const Stmt *) {
    if (isa<DeclRefExpr, MemberExpr>(Node))
      Add(namedBy(cast<Expr>(&Node)), cast<Expr>(Node).getExprLoc());
    else if (const auto *Declared = dyn_cast<DeclStmt>(&Node))
      for (const Decl *Next : Declared->decls())
        Add(Next, Next->getLocation());
  });
  const Span Whole = spanOf(Loop, Sources);
  const auto Text = CharSourceRange::getTokenRange(Whole.Begin, Whole.End);
  for (const PreprocessorLine &Line : preprocessorLines(Text, Context))
    for (const Token &Next : Line.Rest)
      Parsed.insert(Next.getLocation());
  return llvm::any_of(rawTokens(Text, Context), [&](const Token &Next) {
    return Names.contains(spell(Next, Context)) &&
           !Parsed.contains(Next.getLocation());
  });
}

/// Where a clause in the loop reads a number from \p Block, as the host does.
const Stmt *Hoister::findUseInClause(unsigned Block) const {
  const Stmt *Found = nullptr;
  for (const ProgramPoint *When : Inside) {
    const Directive *D = File.program().directive(&When->node());
    if (!D)
      continue;
    const auto Look = [&](const Stmt &Node, const Stmt *) {
      if (const auto *Load = dyn_cast<ImplicitCastExpr>(&Node);
          Load && Load->getCastKind() == CK_LValueToRValue &&
          Load->getType()->isArithmeticType() &&
          llvm::is_contained(When->storage(*Load->getSubExpr()).Blocks, Block))
        Found = Load;
    };
    for (const Clause &List : D->Clauses) {
      walk(List.Argument.Source, Look);
      for (const Item &Named : List.Items)
        walk(Named.Whole.Source, Look);
    }
  }
  return Found;
}

const Directive &Hoister::regionFor(const Stmt &Loop) {
  return File.get<LoopRegions>()
      .try_emplace(&Loop,
                   Directive{Kernel.Model, DirectiveKind::DataRegion, &Loop,
                             &Loop, Index.parent(Loop), Index.function(Loop)})
      .first->second;
}

/// A variable from outside \p Loop, or `this`, that \p Site names the data by.
const Expr *Hoister::nameAt(const Stmt &Loop, const Stmt &Site) const {
  const Memory Wanted = dataOf(Start.object(Root));
  const SourceManager &Sources = File.program().sources();
  SmallVector<const Expr *> Names{&Root};
  if (&Site != Kernel.Node) {
    Names.clear();
    walk(&Site, [&](const Stmt &Node, const Stmt *) {
      if (isa<DeclRefExpr, CXXThisExpr>(Node))
        Names.push_back(cast<Expr>(&Node));
    });
    if (const auto *Global = dyn_cast_or_null<VarDecl>(namedBy(&Root));
        Global && Global->isFileVarDecl() &&
        Sources.isWrittenInSameFile(Root.getExprLoc(), Loop.getBeginLoc()) &&
        !File.get<Variables>()
             .of(*Index.function(Loop))
             .declares(Global->getName()))
      Names.push_back(&Root);
  }
  for (const Expr *Name : Names) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Name));
    if ((isa<CXXThisExpr>(Name) ||
         (Variable &&
          isBefore(Variable->getLocation(), Loop.getBeginLoc(), Sources))) &&
        llvm::any_of(Flow.at(Loop), [&](const ProgramPoint &When) {
          // With two buffers that are swapped, each name stands for its own.
          const Object Named = When.object(*Name);
          const ProgramPoint *Here = pointOf(Site, When.context(), Flow);
          return dataOf(Named).overlaps(Wanted) && Here &&
                 dataOf(Here->object(*Name)).Blocks == Wanted.Blocks;
        }))
      return Name;
  }
  return nullptr;
}

/// Whether in \p Loop only kernels use \p Block, and each keeps what it writes.
bool Hoister::isLeftAlone(const Stmt &Loop, unsigned Block, bool &IsWritten) {
  bool IsChanged = false;
  const SmallVector<Mention> Items = File.get<ObjectMentions>().of(Block);
  for (const Footprint &Run : Flow.footprints()) {
    if (!Run.Blocks.contains(Block))
      continue;
    IsChanged |= Run.Blocks.at(Block).Write != nullptr;
    if (Run.Kernel->Model != Kernel.Model ||
        llvm::any_of(Run.Kernel->Clauses, [](const Clause &C) {
          return llvm::is_contained({ClauseKind::If, ClauseKind::Device,
                                     ClauseKind::Nowait, ClauseKind::Async},
                                    C.Kind);
        }))
      return false;
  }
  for (const Mention &Named : Items)
    if (Named.On->Kind != DirectiveKind::Kernel || Named.Written.List->Always ||
        Named.item().crossesTable() ||
        (!copiesOut(Named.Written.List->Type) &&
         llvm::any_of(Flow.footprints(), [&](const Footprint &Run) {
           return Run.Kernel == Named.On && Run.Blocks.lookup(Block).Write &&
                  dataOf(Run.Start->object(*Named.item().Base.Source))
                          .Blocks.size() == 1;
         })))
      return false;
  IsWritten |= IsChanged;
  HostUse =
      Flow.findHostUse(Block, /*OnlyWrites=*/!IsChanged, [&](const Stmt &Node) {
        return Index.contains(Loop, Node);
      });
  if (!HostUse && IsChanged)
    HostUse = findUseInClause(Block);
  return !HostUse;
}

Expected<std::vector<Rewrite>> Hoister::plan(const Subject &Named,
                                             bool IsWritten, bool KeepsInner) {
  const Request &Own = Inner.front().Requests.front();
  if (!Own.isTable())
    return mapMissingTargets(Named, File,
                             /*MayUseClauses=*/Own.IsPlain || !KeepsInner);
  Expected<Item> Section = wholeSection(*Named.On, Named.Section.Base, nullptr,
                                        Presence::Unmapped, File);
  if (!Section)
    return Section.takeError();
  return std::vector<Rewrite>{
      {Named.On,
       {{std::move(*Section), IsWritten ? MapType::ToFrom : MapType::To}}}};
}

/// Whether the kernel may run outside the region, or miss the data in it.
bool Hoister::needsOwnFix(const Stmt &Loop, const Stmt &Site) const {
  const ValueDecl *Variable = namedBy(&Root);
  const bool IsPointer = Variable && objectType(&Root)->isPointerType();
  return &Site != Kernel.Node || Inner.size() > 1 ||
         (IsPointer &&
          File.get<Variables>()
              .of(*Kernel.Function)
              .mayChange(*Variable, spanOf(Loop, File.program().sources()))) ||
         llvm::any_of(Inner.front().Requests, [&](const Request &Own) {
           return Own.Written.Entry
                      ? Own.Written.Entry->isBarePointer() ||
                            Own.Section.Whole.Text.empty()
                      : IsPointer && Kernel.Model == Model::OpenACC;
         });
}

std::vector<Rewrite> Hoister::around(const Stmt &Loop, const Stmt &Site) {
  Inside = pointsIn(Loop);
  const Expr *Name =
      isPlain(Loop, Site) && !hidesUse(Loop) ? nameAt(Loop, Site) : nullptr;
  if (!Name || !File.at(Loop.getBeginLoc()).owns(Kernel.location()) ||
      isInTemplate(*Index.function(Loop)))
    return {};
  Subject Named{&regionFor(Loop),
                {},
                variableItem(*Name, Index.function(Loop)->getASTContext())};
  const std::optional<Reach> Tree = Named.reach(nullptr, File);
  if (!Tree || Named.Section.Base.Text.empty() ||
      Named.On->Model != Kernel.Model)
    return {};
  llvm::SmallSetVector<unsigned, 8> Blocks;
  for (const Object &Own : Tree->At)
    Blocks.insert_range(dataOf(Own).Blocks);
  Blocks.insert_range(dataOf(Start.object(Root)).Blocks);
  // The loop may skip the kernel where there is no data.
  if (llvm::any_of(Tree->At, [](const Object &Own) {
        return dataOf(Own).MayBeFreed || (Own.type()->isPointerType() &&
                                          (Own.mayBeNull() || !Own.isSet()));
      }))
    return {};
  const auto AddTargets = [&](const Reach &Link) {
    for (const Object &Pointer : Link.At)
      Blocks.insert_range(Pointer.elements().storage().Blocks);
  };
  Tree->forEachLink(AddTargets);
  if (const auto Used =
          Subject{
              &Kernel, {}, variableItem(Root, Kernel.Function->getASTContext())}
              .reach(nullptr, File))
    Used->forEachLink(AddTargets);
  bool IsWritten = false;
  if (!llvm::all_of(Blocks, [&](unsigned Block) {
        return isLeftAlone(Loop, Block, IsWritten);
      }))
    return {};
  const bool KeepsInner = needsOwnFix(Loop, Site);
  std::optional<std::vector<Rewrite>> Outer =
      llvm::expectedToOptional(plan(Named, IsWritten, KeepsInner));
  if (!Outer || Outer->size() != 1 || Outer->front().Requests.empty())
    return {};
  // A swap brings each buffer to the name that is written.
  if (IsWritten && Outer->front().Requests.size() == 1)
    Outer->front().Requests.front().Type = MapType::ToFrom;
  const bool IsHeader = !Outer->front().Requests.front().IsPlain;
  if (IsHeader && File.settings().Strategy != Strategy::Table &&
      (File.settings().Strategy ||
       !llvm::expectedToOptional(
           includeFor("ROWMAP_FOLLOW", Loop.getBeginLoc(), File))))
    return {};
  if (!llvm::expectedToOptional(fixTables(*Outer, File)))
    return {};
  if (KeepsInner) {
    // The runtime's own attachments don't mix with those of the header.
    if (IsHeader == Inner.front().Requests.front().IsPlain)
      return {};
    llvm::append_range(*Outer, Inner);
  }
  return std::move(*Outer);
}

std::optional<Note> mapAroundLoop(std::vector<Rewrite> &Rewrites,
                                  const ProgramPoint &Start, const Expr &Root,
                                  Unit &File) {
  if (Rewrites.empty() || Rewrites.front().Requests.empty() ||
      llvm::any_of(Rewrites, [&](const Rewrite &Next) {
        return Next.Target->Node != &Start.node();
      }))
    return std::nullopt;
  Hoister Planner(Rewrites, Start, Root, File);
  const auto Loops = loopsAround(Start, File.get<UseIndex>());
  std::vector<Rewrite> Best;
  for (const auto &[Loop, Site] : Loops) {
    std::vector<Rewrite> Wider = Planner.around(*Loop, *Site);
    if (Wider.empty())
      break;
    Best = std::move(Wider);
  }
  if (!Best.empty())
    Rewrites = std::move(Best);
  else if (Planner.HostUse)
    return Note{Planner.HostUse->getBeginLoc(),
                "the host uses the data here, so the fix moves all of it at "
                "each trip of the loop; "
                "to move less, map it around the loop and update only what the "
                "host uses"};
  else if (!Loops.empty())
    return Note{Loops.front().Loop->getBeginLoc(),
                "the fix moves all of the data at each trip of this loop; to "
                "move it once, map it around the loop"};
  return std::nullopt;
}

} // namespace rowmap
