//===- KernelLinks.cpp - The pointers in what CUDA kernels get ------------===//

#include "rules/analysis/cuda/KernelLinks.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

Route routeOf(ArrayRef<const Reach *> Path, const Linkage &Link) {
  Route Steps;
  for (const Reach *Node : Path.drop_front())
    Steps.push_back(Node->Field ? Link.canonical(*Node->Field) : nullptr);
  return Steps;
}

Object objectBehind(const Expr &Pointer, const ProgramPoint &When) {
  const Object Named = When.object(Pointer);
  return Pointer.isPRValue() ? Named : Named.elements();
}

static bool isWithinReach(const Memory &Block) {
  return Block.Where != Space::Host && Block.Where != Space::Unknown &&
         !Block.IsDeviceCopy;
}

/// Whether a copy that names no member may have set a pointer in \p Holder.
static bool mayBePatched(const Memory &Holder, const CudaEvents &Events) {
  return llvm::any_of(Holder.Blocks, [&](unsigned Block) {
    return llvm::any_of(Events.on(Block), [&](const CudaEvent *Event) {
      const CudaCall &Call = Event->Call;
      return Call.Action == RoutineKind::Copy &&
             Event->When.pointee(*Call.Target).overlaps(Holder) &&
             !Call.Source->getType()
                  ->getPointeeOrArrayElementType()
                  ->isRecordType() &&
             !isa_and_nonnull<MemberExpr>(Call.allocated());
    });
  });
}

/// The text for the last of \p Path, without the name of the first.
static std::string describe(ArrayRef<const Reach *> Path) {
  for (size_t I = Path.size(); I--;)
    if (const LambdaCapture *Capture =
            Path[I]->Field ? captureOf(*Path[I]->Field) : nullptr)
      return describePath(Capture->capturesVariable()
                              ? Capture->getCapturedVar()->getName()
                          : I + 1 == Path.size() ? "this"
                                                 : "",
                          Path.drop_front(I));
  return describePath("", Path);
}

namespace {

/// Adds the links under one argument.
struct LinkFinder {
  std::vector<KernelLink> &Out;
  const CudaEvents &Events;
  const UseIndex &Index;
  /// What all of them have in common.
  KernelLink Start;
  /// What device code knows the argument as, if it isn't a kernel's.
  const VarDecl *Symbol = nullptr;

  void run(const Object &Root) {
    reachOf(Root, [&](ArrayRef<const Reach *> Path) { return visit(Path); });
  }
  bool visit(ArrayRef<const Reach *> Path);
};

} // namespace

bool LinkFinder::visit(ArrayRef<const Reach *> Path) {
  const Object &Pointer = Path.back()->At.front();
  if (!Pointer.type()->isPointerOrReferenceType() || Pointer.isEmpty())
    return false;
  KernelLink Link = Start;
  size_t First = 0;
  // How many pointers and arrays lead from the last member to the target.
  unsigned Levels = 1;
  bool IsFirst = !Link.Holder || isWithinReach(*Link.Holder);
  for (const auto [I, Node] : llvm::enumerate(Path)) {
    if (Node->Field) {
      Link.Members.push_back(Node->Field);
      Levels = 0;
    }
    Levels += Node->What != Reach::Record;
    if (Node->What != Reach::Link)
      continue;
    Link.Target = Node->At.front().elements().storage();
    if (Node == Path.back())
      break;
    IsFirst &= isWithinReach(Link.Target);
    if (isWithinReach(Link.Target)) {
      Link.Holder = Link.Target;
      First = I + 1;
    }
  }

  const KernelUse Use = Symbol ? kernelUse(*Symbol, Index, Link.Members)
                               : kernelUse(*Link.Argument, Link.Members, Index);
  const bool IsRow = Levels > 1;
  if (!(IsRow ? Use.MayTouchRows : Use.MayTouchBlock))
    return false;
  Link.Steps = routeOf(Path.drop_front(First), Index.program().linkage());
  Link.Text = describe(Path);
  Link.IsGap =
      IsFirst && Link.Target.Where == Space::Host &&
      (IsRow ? Use.TouchesRows && !Use.MayWriteBlock : Use.TouchesBlock) &&
      !(Link.Holder && mayBePatched(*Link.Holder, Events));
  Link.MayBeWritten = IsRow ? Use.MayWriteRows : Use.MayWriteBlock;
  Link.MayMove =
      Use.MayWriteMember || Use.MayBeKept || (IsRow && Use.MayWriteBlock);
  Out.push_back(std::move(Link));
  return Out.back().Target.Where != Space::Unknown;
}

/// The symbol that \p Copy fills with structs, if no other host code names it.
static const VarDecl *soleSymbol(const CudaCall &Copy, const UseIndex &Index) {
  const VarDecl *Symbol = namedVariable(Copy.Target);
  const QualType Element = elementOf(Copy.Source->getType());
  const auto OnHost = [&](const DeclRefExpr *Name) {
    return !isDeviceCode(*Index.function(*Name)) && !isInSizeof(*Name, Index);
  };
  return Symbol && !Element.isNull() && Element->isRecordType() &&
                 llvm::count_if(Index.uses(*Symbol), OnHost) == 1
             ? Symbol
             : nullptr;
}

KernelLinks::KernelLinks(Unit &File) {
  const CudaEvents &Events = File.get<CudaEvents>();
  const UseIndex &Index = File.get<UseIndex>();
  for (const CudaEvent &Event : Events.all()) {
    const CudaCall &Call = Event.Call;
    if (Call.Action == RoutineKind::CopyToSymbol)
      if (const VarDecl *Symbol = soleSymbol(Call, Index))
        LinkFinder{All, Events, Index, {&Event, Call.Source}, Symbol}.run(
            objectBehind(*Call.Source, Event.When));
    if (Call.Action != RoutineKind::Launch)
      continue;
    for (const CudaArgument &Given : Call.Arguments) {
      const QualType Type = Given.Value->getType();
      if (elementOf(Type).isNull() && !Type->isRecordType())
        continue;
      const Object Root = Type->isRecordType()
                              ? Event.When.object(Given.object())
                              : objectBehind(*Given.Value, Event.When);
      LinkFinder Finder{All, Events, Index, {&Event, Given.Value}};
      if (!Type->isRecordType() || Given.isReference())
        Finder.Start.Holder = Root.storage();
      Finder.run(Root);
    }
  }
}

} // namespace rowmap
