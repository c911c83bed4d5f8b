//===- RowChanges.cpp - Where rows are re-pointed or freed ----------------===//

#include "rules/analysis/tables/RowChanges.h"
#include "rules/model/CudaCall.h"
#include "clang/AST/ExprCXX.h"
#include <set>

using namespace clang;

namespace rowmap {
namespace {

constexpr unsigned MaxCallDepth = 16;
/// The most entries that are followed at once, and the most events that a
/// caller is shown. It keeps the time linear.
constexpr size_t MostEvents = 32;

/// \p E, if it is a pointer that is stored in a table.
const Expr *asSlot(const Expr *E) {
  E = E->IgnoreParenCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  const bool IsElement =
      isa<ArraySubscriptExpr>(E) || (Unary && Unary->getOpcode() == UO_Deref);
  return IsElement && E->getType()->isPointerType() ? E : nullptr;
}

/// Whether \p Value is read from a slot or a variable, and so isn't new.
bool isStoredPointer(const Expr &Value) {
  return asSlot(&Value) || isa<DeclRefExpr>(Value.IgnoreParenCasts());
}

/// `a[i]`, if \p E is its address.
const Expr *addressed(const Expr &E) {
  const UnaryOperator *Address = asOperator(E.IgnoreParenCasts(), UO_AddrOf);
  return Address ? Address->getSubExpr() : &E;
}

/// The changes that \p Node makes itself.
SmallVector<RowChange, 2> directChanges(const Stmt &Node) {
  SmallVector<RowChange, 2> Found;
  const auto Add = [&](const Expr *Operand, bool Frees, bool Moves = false) {
    if (const Expr *Slot = asSlot(Operand))
      Found.push_back({{}, cast<Expr>(&Node), Slot, Frees, false, Moves});
  };
  const auto *Binary = dyn_cast<BinaryOperator>(&Node);
  const auto *Unary = dyn_cast<UnaryOperator>(&Node);
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  const StringRef Name =
      Callee && Callee->getIdentifier() ? Callee->getName() : "";
  if (Binary && Binary->isAssignmentOp())
    Add(Binary->getLHS(), false,
        Binary->getOpcode() == BO_Assign && isStoredPointer(*Binary->getRHS()));
  else if (Unary && Unary->isIncrementDecrementOp())
    Add(Unary->getSubExpr(), false);
  else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Node))
    Add(Delete->getArgument(), true);
  else if (Name == "free" && Call->getNumArgs() == 1)
    Add(Call->getArg(0), true);
  else if (Name == "realloc" && Call->getNumArgs() == 2)
    Add(Call->getArg(0), false);
  else if (Name == "posix_memalign" && Call->getNumArgs() == 3)
    Add(addressed(*Call->getArg(0)), false);
  else if (Callee && !isa<CXXOperatorCallExpr>(Call))
    // A slot that is passed by reference, as to std::swap.
    for (const auto [Parameter, Argument] :
         llvm::zip(Callee->parameters(), Call->arguments()))
      if (Parameter->getType()->isLValueReferenceType() &&
          !Parameter->getType()->getPointeeType().isConstQualified())
        Add(Argument, false, Name == "swap");
  return Found;
}

/// Whether control never goes on after the block \p Node.
bool leavesFunction(const Stmt &Node) {
  const auto *Block = dyn_cast<CompoundStmt>(&Node);
  if (!Block || Block->body_empty())
    return false;
  const auto *Call = dyn_cast<CallExpr>(Block->body_back());
  return isa<ReturnStmt, CXXThrowExpr>(Block->body_back()) ||
         (Call && Call->getDirectCallee() &&
          Call->getDirectCallee()->isNoReturn());
}

/// What the caller at \p Call names the callee's \p Inner.
std::optional<Path> inCaller(Path Inner, const Stmt &Call,
                             const FunctionDecl &Callee,
                             ArrayRef<const Expr *> Arguments) {
  const Expr *Object = nullptr;
  if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Inner.Root);
      Parameter && llvm::is_contained(Callee.parameters(), Parameter)) {
    if (Parameter->getFunctionScopeIndex() >= Arguments.size())
      return std::nullopt;
    Object = Arguments[Parameter->getFunctionScopeIndex()];
  } else if (Inner.Root) {
    return Inner;
  } else if (const auto *Method = dyn_cast<CXXMemberCallExpr>(&Call)) {
    Object = Method->getImplicitObjectArgument();
  } else {
    return std::nullopt;
  }
  Path Outer = pathOf(Object);
  Outer.Field = Inner.Field ? Inner.Field : Outer.Field;
  return Outer;
}

/// Whether \p Name can be a caller's too: anything but a local variable.
bool isSeenOutside(Path Name, const FunctionDecl &Function) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(Name.Root);
  return !Variable || isa<ParmVarDecl>(Variable) ||
         !Variable->hasLocalStorage() ||
         Variable->getParentFunctionOrMethod() != &Function;
}

/// Whether \p Node is in the loops of an earlier fix, which only attach rows.
bool isGenerated(const Stmt &Node, const Linkage &Link) {
  const SourceLocation At = Node.getBeginLoc();
  return llvm::any_of(
      Link.fileOf(At).rewrittenUses(), [&](const RewrittenUse &Use) {
        return Use.Inside &&
               Span{Use.Block.getBegin(), Use.Block.getEnd()}.contains(At);
      });
}

/// Many programs end by freeing their rows, with no exit before.
bool mayBeCleanup(const RowChange &Change) {
  const auto *Assignment = dyn_cast<BinaryOperator>(Change.Cause);
  return Change.Frees ||
         (Assignment && isa<IntegerLiteral, GNUNullExpr, CXXNullPtrLiteralExpr>(
                            Assignment->getRHS()->IgnoreParenCasts()));
}

/// Replays, in the order of the text, what one function does with one table.
class RowHistory {
public:
  /// \p UnseenExits counts the steps so far that may have ended any entry
  /// unseen.
  void add(const TableEvent &Next, unsigned UnseenExits, ChangedEntries &Found);

  /// Ends the function, and gives the events that matter to its callers.
  std::vector<TableEvent> finish(ChangedEntries &Found) &&;

private:
  struct OpenEntry {
    const Item *Section;
    unsigned UnseenExits;
    std::optional<RowChange> Change = std::nullopt;
    /// Whether the change is a fault even if no exit follows.
    bool IsCertain = false;
  };
  void show(const TableEvent &Next) {
    if (!HasExited && Outward.size() < MostEvents)
      Outward.push_back(Next);
  }

  std::vector<OpenEntry> Open;
  std::vector<TableEvent> Outward;
  /// Whether it has ended an entry of a caller's.
  bool HasExited = false;
};

void RowHistory::add(const TableEvent &Next, unsigned UnseenExits,
                     ChangedEntries &Found) {
  if (const auto *Entry = std::get_if<TableEntry>(&Next)) {
    if (Open.size() < MostEvents)
      Open.push_back({Entry->Section, UnseenExits});
  } else if (const auto *Change = std::get_if<RowChange>(&Next)) {
    show(Next);
    for (OpenEntry &Own : Open)
      if (!Own.Change && Change->concerns(*Own.Section)) {
        Own.Change = *Change;
        Own.IsCertain = Own.UnseenExits == UnseenExits && !Change->InKernel &&
                        !mayBeCleanup(*Change);
      }
  } else if (const auto *New = std::get_if<TableReplacement>(&Next)) {
    show(Next);
    llvm::erase_if(Open, [&](const OpenEntry &Own) {
      return !Own.IsCertain && depthOf(objectType(Own.Section->Base.Source)) ==
                                   depthOf(New->Type);
    });
  } else {
    if (Open.empty() && !std::exchange(HasExited, true))
      Outward.push_back(Next);
    for (const OpenEntry &Own : std::exchange(Open, {}))
      if (Own.Change)
        Found.try_emplace(Own.Section, *Own.Change);
  }
}

std::vector<TableEvent> RowHistory::finish(ChangedEntries &Found) && {
  for (const OpenEntry &Own : Open)
    if (Own.Change && Own.IsCertain)
      Found.try_emplace(Own.Section, *Own.Change);
    else if (!Own.Change)
      Outward.emplace_back(TableEntry{Own.Section});
  return std::move(Outward);
}

} // namespace

bool RowChange::concerns(const Item &Section) const {
  // Types of different files can't be compared, but their depths can.
  return !Section.crossesTable() ||
         llvm::any_of(
             llvm::drop_begin(Section.Dimensions), [&](const Dimension &Level) {
               return Level.followsPointer() &&
                      depthOf(Level.Indexed) == depthOf(Slot->getType());
             });
}

/// \p Name as all linked files know it.
static Path linked(Path Name, const Linkage &Link) {
  for (const ValueDecl **Part : {&Name.Root, &Name.Field})
    if (*Part)
      *Part = cast<ValueDecl>(Link.canonical(**Part));
  return Name;
}

Path RowChanges::Summary::leader(Path Name) const {
  for (auto Next = Alias.find(Name); Next != Alias.end();
       Next = Alias.find(Name))
    Name = Next->second;
  return Name;
}

/// Summarises one function.
class RowChanges::Reader {
public:
  Reader(RowChanges &Owner, const FunctionDecl &Function, unsigned Depth)
      : Owner(Owner), In(Owner.In), Function(Function), Depth(Depth) {}

  Summary run() && {
    walk(Function.getBody(),
         [&](const Stmt &Node, const Stmt *Parent) { visit(Node, Parent); });
    sortChanges();
    replayEvents();
    Result.MayExit = UnseenExits > 0;
    return std::move(Result);
  }

private:
  struct Surroundings {
    bool InKernel = false, IsLeaving = false;
  };
  struct Step {
    Path Name;
    TableEvent Event;
    unsigned UnseenExits;
  };

  void visit(const Stmt &Node, const Stmt *Parent);
  void visitDirective(const Directive &D);
  void visitCall(const Stmt &Node);
  void addChange(Path Name, RowChange Change);
  void addEvent(Path Name, TableEvent Event);
  void sortChanges();
  void replayEvents();

  RowChanges &Owner;
  const Program &In;
  const FunctionDecl &Function;
  const unsigned Depth;
  Summary Result;
  std::vector<std::pair<Path, RowChange>> Changes;
  std::vector<Step> Steps;
  std::set<Path> Names;
  llvm::DenseMap<const Stmt *, Surroundings> Inside;
  /// Of the statement that is being visited.
  Surroundings Here;
  SourceLocation At;
  unsigned UnseenExits = 0;
};

void RowChanges::Reader::addChange(Path Name, RowChange Change) {
  Name = linked(Name, In.linkage());
  Change.At = In.sources().getExpansionLoc(At);
  Change.InKernel |= Here.InKernel;
  if (Name.holder() && (!Here.IsLeaving || Change.InKernel)) {
    Changes.emplace_back(Name, Change);
    Names.insert(Name);
  }
}

void RowChanges::Reader::addEvent(Path Name, TableEvent Event) {
  Name = linked(Name, In.linkage());
  if (auto *Change = std::get_if<RowChange>(&Event)) {
    Change->At = In.sources().getExpansionLoc(At);
    Change->InKernel |= Here.InKernel;
  }
  if (Name.holder() && !Here.IsLeaving) {
    Steps.push_back({Name, Event, UnseenExits});
    Names.insert(Name);
  }
}

void RowChanges::Reader::visitDirective(const Directive &D) {
  UnseenExits += D.Kind == DirectiveKind::ExitData;
  for (const DataItem &Written : dataItems(D)) {
    const Path Name = pathOf(Written.Entry->Base.Source);
    if (D.Kind == DirectiveKind::ExitData)
      addEvent(Name, TableExit());
    if (D.Kind == DirectiveKind::EnterData &&
        (Written.Entry->crossesTable() ||
         holdsTables(objectType(Written.Entry->Base.Source))))
      addEvent(Name, TableEntry{Written.Entry});
  }
}

void RowChanges::Reader::visitCall(const Stmt &Node) {
  const auto [Callee, Arguments] = calleeOf(Node);
  if (Callee && In.sources().isInSystemHeader(Callee->getLocation()))
    return;
  SmallVector<const FunctionDecl *, 1> Bodies;
  if (Callee && Depth < MaxCallDepth)
    Bodies = In.linkage().candidates(*Callee);
  UnseenExits += Bodies.empty() && isa<CallExpr>(Node);
  for (const FunctionDecl *Body : Bodies) {
    At = Node.getBeginLoc();
    const Summary &Inner = Owner.summarize(*Body, Depth + 1);
    UnseenExits += Inner.MayExit;
    for (const auto &[Name, Change] : Inner.Visible)
      if (const auto Outer = inCaller(Name, Node, *Body, Arguments))
        addChange(*Outer, Change);
    for (const auto &[Name, Event] : Inner.Events)
      if (const auto Outer = inCaller(Name, Node, *Body, Arguments))
        addEvent(*Outer, Event);
  }
}

void RowChanges::Reader::visit(const Stmt &Node, const Stmt *Parent) {
  Here = Inside.lookup(Parent);
  const Directive *D = isa<Expr>(Node) ? nullptr : In.directive(&Node);
  Here.InKernel |= D && D->Kind == DirectiveKind::Kernel;
  Here.IsLeaving |= isa_and_nonnull<IfStmt>(Parent) && leavesFunction(Node);
  if (Here.InKernel || Here.IsLeaving)
    Inside[&Node] = Here;
  if (D)
    visitDirective(*D);
  for (const RowChange &Change : directChanges(Node)) {
    if (Here.InKernel && isGenerated(Node, In.linkage()))
      break;
    At = Node.getBeginLoc();
    addChange(pathOf(Change.Slot), Change);
    addEvent(pathOf(Change.Slot), Change);
  }
  forEachAssignment(Node, [&](Path To, QualType Type, const Expr &Value) {
    if (!holdsTables(Type) || !To.holder())
      return;
    To = linked(To, In.linkage());
    const Path From = linked(pathOf(&Value), In.linkage());
    if (!From.holder())
      return addEvent(To, TableReplacement{Type});
    Names.insert({To, From});
    if (Result.leader(To) != Result.leader(From))
      Result.Alias[Result.leader(To)] = Result.leader(From);
  });
  visitCall(Node);
}

void RowChanges::Reader::sortChanges() {
  for (const auto &[Name, Change] : Changes)
    Result.Changes[Result.leader(Name)].push_back(Change);
  for (const Path Name : Names) {
    const auto Found = Result.Changes.find(Result.leader(Name));
    if (Found == Result.Changes.end() || !isSeenOutside(Name, Function))
      continue;
    std::set<std::tuple<const Type *, bool, bool>> Kinds;
    for (const RowChange &Change : Found->second)
      if (Kinds
              .emplace(Change.Slot->getType().getCanonicalType().getTypePtr(),
                       Change.InKernel, Change.Moves)
              .second)
        Result.Visible.emplace_back(Name, Change);
  }
}

void RowChanges::Reader::replayEvents() {
  std::map<Path, RowHistory> Histories;
  for (const Step &Next : Steps)
    if (const auto *Change = std::get_if<RowChange>(&Next.Event);
        !Change || Owner.counts(*Change))
      Histories[Result.leader(Next.Name)].add(Next.Event, Next.UnseenExits,
                                              Owner.Changed);
  std::map<Path, std::vector<TableEvent>> Outward;
  for (auto &[Leader, History] : Histories)
    Outward[Leader] = std::move(History).finish(Owner.Changed);
  for (const Path Name : Names)
    if (isSeenOutside(Name, Function))
      for (const TableEvent &Event : Outward[Result.leader(Name)])
        Result.Events.emplace_back(Name, Event);
}

const RowChanges::Summary &RowChanges::summarize(const FunctionDecl &Function,
                                                 unsigned Depth) {
  const auto [Entry, IsNew] = Summaries.try_emplace(&Function);
  if (IsNew)
    Entry->second = Reader(*this, Function, Depth).run();
  return Entry->second;
}

std::optional<RowChange> RowChanges::afterEntry(const Item &Section) {
  if (!std::exchange(HasReadAll, true))
    for (const FunctionDecl *Function : In.linkage().functions())
      summarize(*Function, 0);
  const auto Found = Changed.find(&Section);
  return Found == Changed.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<RowChange> RowChanges::find(const Item &Section,
                                          const FunctionDecl &Function,
                                          Span Where) {
  const Summary &Known = summarize(Function, 0);
  const auto Found = Known.Changes.find(
      Known.leader(linked(pathOf(Section.Base.Source), In.linkage())));
  if (Found == Known.Changes.end())
    return std::nullopt;
  for (auto Change = llvm::partition_point(
           Found->second,
           [&](const RowChange &C) { return C.At < Where.Begin; });
       Change != Found->second.end() && Where.contains(Change->At); ++Change)
    if (counts(*Change) && Change->concerns(Section))
      return *Change;
  return std::nullopt;
}

ArrayRef<RowChange> RowChanges::inKernels() {
  if (KernelChanges)
    return *KernelChanges;
  KernelChanges.emplace();
  llvm::SetVector<const FunctionDecl *> Launchers;
  for (const Directive *D : In.linkage().directives())
    if (D->Kind == DirectiveKind::Kernel)
      Launchers.insert(D->Function);
  for (const FunctionDecl *Function : Launchers)
    for (const auto &[Name, Changes] : summarize(*Function, 0).Changes)
      llvm::copy_if(Changes, std::back_inserter(*KernelChanges),
                    [](const RowChange &C) { return C.InKernel; });
  llvm::sort(*KernelChanges, [](const RowChange &A, const RowChange &B) {
    return A.At < B.At;
  });
  return *KernelChanges;
}

} // namespace rowmap
