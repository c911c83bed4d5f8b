//===- AbstractHeap.cpp - The names of abstract memory --------------------===//

#include "rules/analysis/flow/domain/AbstractHeap.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenACC.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/OpenACCClause.h"
#include "clang/AST/OpenMPClause.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap::flow {

template <typename Key>
static unsigned intern(llvm::DenseMap<Key, unsigned> &Ids,
                       std::vector<Key> &All, Key Wanted) {
  const auto [Slot, IsNew] = Ids.try_emplace(Wanted, All.size());
  if (IsNew)
    All.push_back(Wanted);
  return Slot->second;
}

/// Whether \p Macro is undefined, and a file with the user's code names it.
static bool testsUndefined(const Program &In, StringRef Macro) {
  if (In.context().Idents.get(Macro).hasMacroDefinition())
    return false;
  const SourceManager &Sources = In.sources();
  llvm::SmallDenseSet<FileID> Seen;
  return llvm::any_of(In.functions(), [&](const FunctionDecl *Function) {
    const FileID File =
        Sources.getFileID(Sources.getExpansionLoc(Function->getLocation()));
    return Seen.insert(File).second &&
           Sources.getBufferDataOrNone(File).value_or("").contains(Macro);
  });
}

/// A context of C++ can lay out the types of C, but not the reverse.
static ASTContext &widestContext(const Linkage &Link) {
  return (*llvm::max_element(Link.files(),
                             [](const Program *A, const Program *B) {
                               return A->context().getLangOpts().CPlusPlus <
                                      B->context().getLangOpts().CPlusPlus;
                             }))
      ->context();
}

AbstractHeap::AbstractHeap(const Program &In)
    : In(In), Link(In.linkage()), AST(widestContext(Link)), Scopes(In),
      Blocks(1), Paths(1), Cells(1), Contexts(1), Sites(1) {
  for (const Program *File : Link.files())
    readDeclarations(*File);
  for (const OMPDeclareMapperDecl *Mapper : Mappers)
    if (Mapper->getName() == "default" || Mapper->isReferenced())
      for (const Item &Named : itemsOf(*Mapper))
        if (const auto *Element =
                dyn_cast<ArraySubscriptExpr>(Named.Base.Source);
            Element || !Named.Dimensions.empty())
          if (const ValueDecl *Member =
                  namedBy(Element ? Element->getBase()->IgnoreParenImpCasts()
                                  : Named.Base.Source))
            MappedByMapper.insert(Link.canonical(*Member));
}

void AbstractHeap::readDeclarations(const Program &File) {
  unsigned &Own = Traits[&File.context()];
  Own = (File.context().getLangOpts().OpenMPForceUSM ? SharesMemory : 0U) |
        (testsUndefined(File, "_OPENMP") ? HidesOpenMP : 0U) |
        (testsUndefined(File, "_OPENACC") ? HidesOpenACC : 0U);
  const auto Read = [&](const Decl *D) {
    if (const auto *Mapper = dyn_cast<OMPDeclareMapperDecl>(D)) {
      Own |= HasMappers;
      Mappers.push_back(Mapper);
    }
    if (const auto *Requires = dyn_cast<OMPRequiresDecl>(D);
        Requires && llvm::any_of(Requires->clauselists(),
                                 llvm::IsaPred<OMPUnifiedSharedMemoryClause>))
      Own |= SharesMemory;
    if (const auto *Declare = dyn_cast<OpenACCDeclareDecl>(D))
      for (const OpenACCClause *C : Declare->clauses())
        if (const auto *List = dyn_cast<OpenACCClauseWithVarList>(C))
          for (const Expr *E : List->getVarList())
            if (const auto *Ref =
                    dyn_cast<DeclRefExpr>(readItem(E, AST).Base.Source))
              Declared.insert(Link.canonical(*Ref->getDecl()));
  };
  SmallVector<const DeclContext *> Pending{
      File.context().getTranslationUnitDecl()};
  llvm::append_range(Pending, File.functions());
  // In clangd, the pragmas among the first #includes are precompiled with them.
  while (!Pending.empty())
    for (const Decl *D : Pending.pop_back_val()->decls()) {
      Read(D);
      if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl, CapturedDecl>(D) &&
          !In.sources().isInSystemHeader(D->getLocation()))
        Pending.push_back(cast<DeclContext>(D));
    }
}

BlockId AbstractHeap::add(std::tuple<int, const void *, unsigned> Key,
                          bool &IsNew) {
  const auto Found = BlockIds.try_emplace(Key, Blocks.size());
  IsNew = Found.second;
  if (IsNew)
    Blocks.push_back({BlockKind(std::get<0>(Key))});
  return Found.first->second;
}

BlockId AbstractHeap::variable(const VarDecl &Variable) {
  bool IsNew = false;
  const BlockId Id =
      add({int(BlockKind::Variable), Link.canonical(Variable), 0}, IsNew);
  if (!IsNew)
    return Id;
  Block &Made = Blocks.back();
  const VarDecl *Defined = Link.definition(Variable);
  Made.Variable = Defined ? Defined : &Variable;
  Made.IsExposed = Variable.hasGlobalStorage();
  Made.IsDeclared = Declared.contains(Link.canonical(Variable));
  bool IsDefined = false, IsManaged = false, IsOnDevice = false;
  for (const ValueDecl *InFile : Link.declarations(Variable))
    for (const VarDecl *D : cast<VarDecl>(InFile)->redecls()) {
      Made.IsDeclared |= D->hasAttr<OMPDeclareTargetDeclAttr>();
      IsDefined |=
          D->isThisDeclarationADefinition() != VarDecl::DeclarationOnly;
      IsManaged |= D->hasAttr<HIPManagedAttr>();
      IsOnDevice |= D->hasAttr<CUDADeviceAttr>() ||
                    D->hasAttr<CUDAConstantAttr>() ||
                    D->hasAttr<OMPAllocateDeclAttr>();
    }
  if (IsManaged)
    Made.Where = Space::Managed;
  else if (IsDefined && !Made.IsDeclared && !IsOnDevice)
    Made.Where = Space::Host;
  if (isa<ParmVarDecl>(Variable))
    Made.Where = Space::Host;
  return Id;
}

BlockId AbstractHeap::temporary(const void *Key) {
  bool IsNew = false;
  return add({int(BlockKind::Temporary), Key, 0}, IsNew);
}

BlockId AbstractHeap::function(const FunctionDecl &Function) {
  bool IsNew = false;
  const BlockId Id =
      add({int(BlockKind::Function), Link.canonical(Function), 0}, IsNew);
  Blocks[Id].Function = &Function;
  return Id;
}

BlockId AbstractHeap::heap(const Expr &Allocation, ContextId Context,
                           Space Where) {
  bool IsNew = false;
  const BlockId Id = add({int(BlockKind::Heap), &Allocation, Context}, IsNew);
  Block &Made = Blocks[Id];
  Made.Allocation = &Allocation;
  Made.Context = Context;
  Made.Where = IsNew || Made.Where == Where ? Where : Space::Unknown;
  return Id;
}

BlockId AbstractHeap::ownRows(BlockId Table) {
  bool IsNew = false;
  const BlockId Id = add({int(BlockKind::Heap), this, Table}, IsNew);
  Blocks[Id].Allocation = Blocks[Table].Allocation;
  Blocks[Id].Context = Blocks[Table].Context;
  Blocks[Id].Where = Blocks[Table].Where;
  Blocks[Table].OwnRows = Id;
  return Id;
}

BlockId AbstractHeap::foreign(const Term *Name, unsigned Distance,
                              bool IsSummary) {
  bool IsNew = false;
  const BlockId Id = add({int(BlockKind::Foreign), Name, 0}, IsNew);
  Block &Made = Blocks[Id];
  Made.IsExposed = true;
  Made.Distance = Distance;
  Made.IsSummary |= IsSummary;
  return Id;
}

BlockId AbstractHeap::opaque(const Term *Name) {
  bool IsNew = false;
  const BlockId Id = add({int(BlockKind::Opaque), Name, 0}, IsNew);
  Blocks[Id].Where = Space::Host;
  Blocks[Id].IsSummary = true;
  return Id;
}

PathId AbstractHeap::path(PathId Parent, const FieldDecl &Field) {
  // The members of a union share a cell.
  return Field.getParent()->isUnion()
             ? Parent
             : intern(PathIds, Paths,
                      {Parent, cast<FieldDecl>(Link.canonical(Field))});
}

CellId AbstractHeap::cell(const Target &Place) {
  const size_t Count = Cells.size();
  const CellId Id = intern(CellIds, Cells, {Place.Block, Place.Path});
  if (Id == Count)
    Blocks[Place.Block].Cells.push_back(Id);
  return Id;
}

const ValueDecl *AbstractHeap::nameOf(const Target &Place) const {
  if (Place.Path)
    return Paths[Place.Path].second;
  return Blocks[Place.Block].Variable;
}

ContextId AbstractHeap::context(ContextId Caller, const Stmt &Call,
                                const FunctionDecl &Callee) {
  return intern(ContextIds, Contexts, {Caller, &Call, &Callee});
}

SmallVector<const Stmt *> AbstractHeap::calls(ContextId Context) const {
  SmallVector<const Stmt *> Result;
  for (; callerOf(Context); Context = callerOf(Context))
    Result.push_back(std::get<1>(Contexts[Context]));
  return Result;
}

const Stmt *AbstractHeap::lastCrossing(ContextId Context) const {
  for (; Link.files().size() > 1 && callerOf(Context);
       Context = callerOf(Context))
    if (&functionOf(Context).getASTContext() !=
        &functionOf(callerOf(Context)).getASTContext())
      return std::get<1>(Contexts[Context]);
  return nullptr;
}

SiteId AbstractHeap::site(const FlowSite &Site) {
  const auto [Slot, IsNew] = SiteIds.try_emplace(
      {Site.Node, Site.Written.Entry, Site.Context}, Sites.size());
  if (IsNew)
    Sites.emplace_back(Site).Through = lastCrossing(Site.Context);
  return Slot->second;
}

Value AbstractHeap::address(BlockId Id, const Term *Size) {
  return Value::to({Id, 0, Pool.number(0), Size});
}

const Term *AbstractHeap::sizeOf(QualType Type) {
  if (Type.isNull() || Type->isDependentType() || Type->isIncompleteType() ||
      Type->isFunctionType() || Type->isPlaceholderType() ||
      Type->isUndeducedType() || !Type->isConstantSizeType())
    return nullptr;
  if (const RecordDecl *Record =
          Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
      Record && Record->isInvalidDecl())
    return nullptr;
  return Pool.make(TermKind::Size, nullptr,
                   AST.getTypeSizeInChars(Type).getQuantity());
}

Value AbstractHeap::member(const Value &Object, const FieldDecl &Field) {
  Value Result;
  Result.MayBeOther = Object.MayBeOther;
  Result.IsInElement =
      Object.IsElement || Object.IsInElement || Field.getParent()->isUnion();
  Result.Identity = Object.Identity;
  Result.Instance = Object.Instance;
  Result.Table = Object.Table;
  Result.Column = Object.Column;
  Result.Root = Object.Root;
  Result.Depth = Object.Depth;
  const Term *Length = sizeOf(AST.getCanonicalTagType(Field.getParent()));
  for (const Target &T : Object.Targets) {
    Route Step = stepFrom(Object, T, Length);
    Step.Member = path(T.Path, Field);
    const bool IsKnown = Step.Member != T.Path && (T.Via || !T.Path);
    Result.Targets.push_back({T.Block, Step.Member, Pool.number(0), nullptr,
                              T.IsCopy, IsKnown ? route(Step) : nullptr});
  }
  return Result;
}

Route AbstractHeap::stepFrom(const Value &Place, const Target &From,
                             const Term *Length) {
  Route Step{From.Via, From.Offset, Length, From.Size};
  if (From.Via)
    std::tie(Step.Table, Step.Identity) =
        std::pair(From.Via->Table, From.Via->Identity);
  if (From.Via && From.Via->Stride)
    std::tie(Step.Offset, Step.Size) =
        std::pair(Place.Column, From.Via->Stride);
  return Step;
}

BlockState AbstractHeap::status(const State &Now, BlockId Id) const {
  const Block &Which = Blocks[Id];
  const BlockState *Stored = Now.Blocks.find(Id);
  BlockState Result = Stored ? *Stored : BlockState();
  Result.IsSummary |= Which.IsSummary;
  const bool IsCurrent = Stored ? Stored->Stamp == Now.Epoch
                                : Now.IsPristine && Which.Where == Space::Host;
  if (Which.IsDeclared || Result.IsUntracked ||
      ((Which.IsExposed || Result.HasEscaped) && !IsCurrent))
    Result.forgetMaps();
  return Result;
}

void AbstractHeap::setStatus(State &Now, BlockId Id, BlockState Status) const {
  Status.Stamp =
      Blocks[Id].IsExposed || Status.HasEscaped ? Now.Epoch : nullptr;
  Now.Blocks.set(Id, Status);
}

bool AbstractHeap::isExposed(const State &Now, BlockId Id) const {
  const BlockState *Stored = Now.Blocks.find(Id);
  return Blocks[Id].IsExposed || (Stored && Stored->HasEscaped);
}

bool AbstractHeap::isSummary(const State &Now, BlockId Id) const {
  const BlockState *Stored = Now.Blocks.find(Id);
  return Blocks[Id].IsSummary || (Stored && Stored->IsSummary);
}

Memory AbstractHeap::describe(const State &Now, const Value &Pointer) const {
  Memory Result;
  Result.StoredBy = Pointer.StoredBy;
  Result.IsAtStart = Result.HasWholeRows = !Pointer.Targets.empty();
  for (const Target &T : Pointer.Targets) {
    const Block &Which = Blocks[T.Block];
    const BlockState Status = status(Now, T.Block);
    Space Where = T.IsCopy ? Space::Device : Which.Where;
    if (Where == Space::Host && Status.IsPinned)
      Where = Space::Pinned;
    if (Now.Traits & SharesMemory && Where != Space::Unknown)
      Where = Space::Managed;
    // Part of the way through a loop, some rows are mapped and some are not.
    Presence Copy = Presence::Unknown;
    if (!Status.Sweep && Status.Life.isUnmapped())
      Copy = Presence::Unmapped;
    else if (!Status.Sweep && !Status.Guard && Status.Life.isMapped())
      Copy = Presence::Mapped;

    if (Result.Blocks.empty()) {
      Result.Where = Where;
      Result.Copy = Copy;
      Result.Allocation = Which.Allocation;
      Result.Variable = Which.Variable;
      Result.IsDeviceCopy = T.IsCopy;
      Result.AllocatedThrough = lastCrossing(Which.Context);
      if (Copy == Presence::Mapped) {
        Result.HasSeveralReferences = Status.Life.hasSeveralReferences();
        Result.MappedBy = Sites[Status.Life.mappedAt()].Node;
        Result.MappedThrough = Sites[Status.Life.mappedAt()].Through;
      }
    }
    if (Result.Where != Where || Pointer.MayBeOther)
      Result.Where = Space::Unknown;
    if (Result.Copy != Copy || Pointer.MayBeOther)
      Result.Copy = Presence::Unknown;
    Result.IsAtStart &= !T.Path && isZero(T.Offset) && !Pointer.MayBeOther;
    Result.IsSummary |= Status.IsSummary;
    Result.IsCleared |= Zeroed.contains(T.Block);
    Result.MayBeFreed |= Status.MayBeFreed && !Status.IsSummary;
    Result.HasEscaped |= Status.HasEscaped;
    Result.MayBeAttached |= Status.MayBeAttached || Status.HasFirstRow;
    Result.HasRows |= Status.HasRows;
    Result.IsMappedByMember |= Status.IsMappedByMember;
    Result.IsPartlyMapped |= Status.IsPartlyMapped;
    Result.HasWholeRows &= !Status.IsPartlyMapped || Status.HasWholeRows;
    Result.Blocks.push_back(T.Block);
  }
  return Result;
}

} // namespace rowmap::flow
