//===- Gaps.cpp - Where kernels leave the device --------------------------===//

#include "rules/analysis/objects/Gaps.h"
#include "rules/analysis/scope/Variables.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

/// Whether a clause gives \p Kernel its own \p Variable, or says that this is
/// the device's already.
static bool isKernelsOwn(const ValueDecl &Variable, const Directive &Kernel) {
  for (const Directive *D = &Kernel; D; D = D->Enclosing)
    for (const Clause &List : D->Clauses)
      for (const Item &Named : List.Items) {
        const bool IsCopied =
            List.Name == "private" || List.Name == "reduction" ||
            (List.Name == "firstprivate" && !Named.Dimensions.empty());
        if ((List.Kind == ClauseKind::DevicePtr ||
             (D == &Kernel && IsCopied)) &&
            refersTo(Named.Base.Source, Variable))
          return true;
      }
  return false;
}

/// A use of each variable from outside that \p Kernel names, and of `this`.
static SmallVector<const Expr *> rootsOf(const Directive &Kernel,
                                         const SourceManager &Sources) {
  const Span Inside = spanOf(*Kernel.Node, Sources);
  llvm::MapVector<const Decl *, const Expr *> Roots;
  const auto Visit = [&](const auto &Self, const Stmt *Code) -> void {
    walk(Code, [&](const Stmt &Node, const Stmt *) {
      if (isa<CXXThisExpr>(Node))
        Roots.try_emplace(nullptr, cast<Expr>(&Node));
      const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
      const auto *Variable = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
      if (isa_and_nonnull<OMPCapturedExprDecl>(Variable))
        Self(Self, Variable->getInit());
      else if (Variable && !Ref->isNonOdrUse() &&
               !Inside.contains(
                   Sources.getExpansionLoc(Variable->getLocation())) &&
               !isKernelsOwn(*Variable, Kernel))
        Roots.try_emplace(Variable, Ref);
    });
  };
  Visit(Visit, Kernel.Body);
  return llvm::to_vector(llvm::make_second_range(Roots));
}

static bool isCapture(const FieldDecl *Field) {
  return Field && Field->getParent()->isLambda();
}

/// Whether compilers map what \p Capture leads to along with its closure.
static bool isMappedWithClosure(const FieldDecl *Capture) {
  return isCapture(Capture) &&
         (Capture->getType()->isReferenceType() || Capture == [&] {
           llvm::DenseMap<const ValueDecl *, FieldDecl *> Variables;
           FieldDecl *This = nullptr;
           cast<CXXRecordDecl>(Capture->getParent())
               ->getCaptureFields(Variables, This);
           return This;
         }());
}

class Gaps::Finder {
public:
  Finder(Gaps &Out, const Footprint &Run, Unit &File)
      : Out(Out), Run(Run), Flow(File.get<DataFlow>()),
        Home(File.at(Run.Kernel->location())) {}

  void run();

private:
  bool isTouched(const Object &Part) const {
    return llvm::any_of(Part.cells(),
                        [&](unsigned Id) { return Run.Cells.contains(Id); });
  }
  bool isFollowed(ArrayRef<const Reach *> Path) const;
  bool isAbsent(const Memory &Target) const;
  bool visit(ArrayRef<const Reach *> Path);
  void record(const Object &Link, const Memory &Target, Need What);
  void addGap(ArrayRef<const Reach *> Path);

  Gaps &Out;
  const Footprint &Run;
  const DataFlow &Flow;
  Unit &Home;
  const Expr *Root = nullptr;
  /// The blocks that the kernel maps because it names them.
  llvm::DenseSet<unsigned> Implicit;
  /// The cells of the gaps under this root, and the index of its first Gap.
  llvm::DenseSet<unsigned> Broken;
  size_t FirstOwn = 0;
};

/// Whether the kernel reads the link, alone or in a copy of its struct.
bool Gaps::Finder::isFollowed(ArrayRef<const Reach *> Path) const {
  if (Path.back()->type()->isReferenceType() || isCapture(Path.back()->Field) ||
      (Path.size() == 1 && Path.back()->type()->isPointerType()))
    return true;
  for (const Reach *Node : llvm::reverse(Path)) {
    if (Node != Path.back() && Node->What == Reach::Link)
      break;
    if (isTouched(Node->At.front()))
      return true;
  }
  return false;
}

bool Gaps::Finder::isAbsent(const Memory &Target) const {
  return Target.Copy == Presence::Unmapped &&
         llvm::none_of(Target.Blocks,
                       [&](unsigned Id) { return Implicit.contains(Id); });
}

void Gaps::Finder::record(const Object &Link, const Memory &Target, Need What) {
  for (const unsigned Cell : Link.cells()) {
    Out.Needs[Cell].emplace_back(&Run, What);
    for (const unsigned Block : Target.Blocks)
      Out.Ways[Block].insert(Cell);
  }
}

void Gaps::Finder::addGap(ArrayRef<const Reach *> Path) {
  const Object &Link = Path.back()->At.front();
  const Memory Holder = Link.storage();
  auto Same = std::find_if(
      Out.All.begin() + FirstOwn, Out.All.end(),
      [&](const Gap &Other) { return Other.Holder.Blocks == Holder.Blocks; });
  if (Same == Out.All.end()) {
    const auto Steps = llvm::count_if(Path.drop_back(), [](const Reach *Node) {
      return Node->What == Reach::Link;
    });
    Same = Out.All.insert(
        Same,
        {.Run = &Run,
         .Root = Root,
         .Holder = Holder,
         .IsRootPointer = Path.size() == 1 && Link.type()->isPointerType(),
         .IsAtRoot = Steps <= Path.front()->type()->isPointerType()});
  }
  Same->Links.push_back(
      {Link, describePath(isa<CXXThisExpr>(Root)
                              ? ""
                              : textOf(*Root, Home.program().context()),
                          Path)});
  Broken.insert_range(Link.cells());
}

/// Notes what the last of \p Path needs, and returns whether to go on from it.
bool Gaps::Finder::visit(ArrayRef<const Reach *> Path) {
  const Reach &Node = *Path.back();
  const Object &Link = Node.At.front();
  const bool IsUnderGap =
      llvm::any_of(Path.drop_back(), [&](const Reach *Above) {
        return Above->What == Reach::Link &&
               Broken.contains(Above->At.front().cells().front());
      });
  const Memory Holder = Link.storage(), Before = Link.elements().storage();
  const bool IsVariable = Path.size() == 1 && Link.type()->isPointerType();
  const bool IsSettled = Holder.HasEscaped || Run.End->now(Holder).HasRows;
  if (!isFollowed(Path) || Link.isEmpty() || (IsSettled && !IsUnderGap))
    return false;
  const bool IsReached = llvm::any_of(
      Before.Blocks, [&](unsigned Id) { return Run.Blocks.contains(Id); });
  if (Node.Field && Run.Kernel->Model == Model::OpenMP &&
      Flow.isMappedByMapper(*Node.Field)) {
    record(Link, {}, Need::ByMapper);
    return false;
  }
  if (Before.Where == Space::Unknown && (IsReached || Run.LeavesSight) &&
      (IsUnderGap || !Run.End->now(Holder).MayBeAttached))
    record(Link, {}, Need::Unknown);
  if (Before.Where != Space::Host || !IsReached)
    return false;
  if (isMappedWithClosure(Node.Field)) {
    Implicit.insert_range(Before.Blocks);
    return true;
  }

  const Memory Target = Run.End->now(Before);
  // A pointer that the kernel names, directly or as a capture or a member of
  // `this`, finds its target if that is mapped. No other does.
  const bool IsLookedUp = IsVariable || isCapture(Node.Field) ||
                          (isa<CXXThisExpr>(Root) && Path.size() == 2 &&
                           Link.type()->isPointerType());
  const bool IsUnattached = Node.Field && !Run.End->now(Holder).MayBeAttached;
  // A kernel may set the pointer to the device's address itself.
  const bool IsSet = llvm::any_of(
      Link.cells(), [&](unsigned Id) { return Run.Cells.lookup(Id).Write; });
  const bool IsGap = isContainer(Link.type()) || isAbsent(Target) ||
                     (IsUnattached && !IsLookedUp && !IsSet);
  if (Link.type()->isReferenceType()) {
    record(Link, {}, IsGap ? Need::Unknown : Need::Nothing);
    return false;
  }
  // Once `map(s->v[0:n][0:m])` is rewritten, only `s` is missing.
  const bool IsByHand = Path.size() == 3 &&
                        Path.front()->type()->isPointerType() &&
                        Run.End->now(Holder).IsMappedByMember && !IsGap;
  if ((IsUnderGap && !IsByHand) || IsGap || IsUnattached)
    record(Link, Target, Need::Target);
  // nvc works out the sections of plain pointers by itself.
  if (!IsUnderGap && IsGap &&
      !(IsVariable && Home.settings().ForNvc &&
        Run.Kernel->Model == Model::OpenACC))
    addGap(Path);
  return true;
}

void Gaps::Finder::run() {
  const SmallVector<const Expr *> Roots =
      rootsOf(*Run.Kernel, Home.program().sources());
  for (const Expr *Next : Roots)
    if (const Object Named = Run.Start->object(*Next);
        !Named.type()->isPointerType())
      Implicit.insert_range(Named.storage().Blocks);
  for (const Expr *Next : Roots) {
    Root = Next;
    FirstOwn = Out.All.size();
    Broken.clear();
    reachOf(Run.Start->object(*Root),
            [&](ArrayRef<const Reach *> Path) { return visit(Path); });
  }
}

Gaps::Gaps(Unit &File) {
  for (const Footprint &Run : File.get<DataFlow>().footprints())
    Finder(*this, Run, File).run();
}

Need Gaps::needOf(const Object &Link, const Directive *Kernel) const {
  Need Most = Need::Nothing;
  for (const unsigned Cell : Link.cells())
    for (const auto &[Run, What] : Needs.lookup(Cell))
      if (!Kernel || Run->Kernel == Kernel)
        Most = std::max(Most, What);
  return Most;
}

SmallVector<const Footprint *, 1> Gaps::runsOf(const Object &Link) const {
  SmallVector<const Footprint *, 1> Runs;
  for (const unsigned Cell : Link.cells())
    llvm::append_range(Runs, llvm::make_first_range(Needs.lookup(Cell)));
  return Runs;
}

bool Gaps::isShared(const Memory &Block) const {
  return llvm::any_of(Block.Blocks,
                      [&](unsigned Id) { return Ways.lookup(Id).size() > 1; });
}

} // namespace rowmap
