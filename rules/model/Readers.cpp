//===- Readers.cpp - From each model's AST to a Directive -----------------===//

#include "rules/model/Directive.h"
#include "rules/model/Program.h"
#include "rules/model/SourceText.h"
#include "rules/model/parse/HiddenLengths.h"
#include "rules/model/parse/PragmaTokens.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace rowmap {

/// The items of a clause, without those that an error has left null.
static std::vector<Item> readItems(ArrayRef<const Expr *> List,
                                   const ASTContext &Context) {
  std::vector<Item> Items;
  for (const Expr *E : List)
    if (E)
      Items.push_back(readItem(E, Context));
  return Items;
}

/// The modifiers of a clause with a list, as written: for
/// `map(always, mapper(id), to: a)`, "always", "mapper(id)" and "to".
static std::vector<std::string> readModifiers(const Clause &List,
                                              const ASTContext &Context) {
  if (List.Items.empty())
    return {};
  const std::vector<Token> Tokens =
      rawTokens(CharSourceRange::getCharRange(
                    List.Range.getBegin(), List.Items.front().Range.getBegin()),
                Context);
  // The first two tokens are the clause's name and its parenthesis.
  if (Tokens.size() < 2)
    return {};
  std::vector<std::string> Modifiers;
  for (const ArrayRef<Token> Word : splitWords(ArrayRef(Tokens).drop_front(2)))
    if (Word.front().is(tok::raw_identifier))
      Modifiers.push_back(spell(Word, Context));
  return Modifiers;
}

// OpenMP

static std::optional<DirectiveKind> kindOf(OpenMPDirectiveKind Kind) {
  switch (Kind) {
  case llvm::omp::OMPD_target_data:
    return DirectiveKind::DataRegion;
  case llvm::omp::OMPD_target_enter_data:
    return DirectiveKind::EnterData;
  case llvm::omp::OMPD_target_exit_data:
    return DirectiveKind::ExitData;
  case llvm::omp::OMPD_target_update:
    return DirectiveKind::Update;
  default:
    if (isOpenMPTargetExecutionDirective(Kind))
      return DirectiveKind::Kernel;
    return std::nullopt;
  }
}

static MapType typeOf(OpenMPMapClauseKind Kind, DirectiveKind On) {
  switch (Kind) {
  case OMPC_MAP_alloc:
  case OMPC_MAP_release:
    return On == DirectiveKind::ExitData ? MapType::Release : MapType::Alloc;
  case OMPC_MAP_to:
    return MapType::To;
  case OMPC_MAP_from:
    return MapType::From;
  case OMPC_MAP_delete:
    return MapType::Delete;
  default:
    if (On == DirectiveKind::EnterData)
      return MapType::To;
    return On == DirectiveKind::ExitData ? MapType::From : MapType::ToFrom;
  }
}

/// Reads the list of \p Source if it is one of the given clause classes.
template <typename... Lists>
static bool readList(const OMPClause &Source, Clause &Result,
                     const ASTContext &Context) {
  const auto Read = [&](const auto *List) {
    if (List)
      Result.Items =
          readItems({List->varlist_begin(), List->varlist_end()}, Context);
    return List != nullptr;
  };
  return (Read(dyn_cast<Lists>(&Source)) || ...);
}

/// Reads the items and the other modifiers of a `map`, `to` or `from`.
template <typename DataClause>
static void readData(const DataClause &Source, Clause &List,
                     const ASTContext &Context) {
  for (const auto [E, Mapper] :
       llvm::zip(Source.varlist(), Source.mapperlists()))
    if (E)
      List.Items.emplace_back(readItem(E, Context)).HasMapper =
          isa_and_nonnull<DeclRefExpr>(Mapper);
  for (std::string &Modifier : readModifiers(List, Context))
    if (!llvm::is_contained({"always", "present", "alloc", "storage", "to",
                             "from", "tofrom", "release", "delete"},
                            Modifier) &&
        !StringRef(Modifier).starts_with("iterator"))
      List.OtherModifiers.push_back(std::move(Modifier));
}

template <typename MotionClause>
static void readMotion(const MotionClause &Source, MapType Type, Clause &Result,
                       const ASTContext &Context) {
  Result.Kind = ClauseKind::Motion;
  Result.Type = Type;
  Result.Present = llvm::is_contained(Source.getMotionModifiers(),
                                      OMPC_MOTION_MODIFIER_present);
  if (llvm::is_contained(Source.getMotionModifiers(),
                         OMPC_MOTION_MODIFIER_iterator))
    Result.Iterator = Source.getIteratorModifier();
  readData(Source, Result, Context);
}

static void readMap(const OMPMapClause &Source, DirectiveKind On,
                    Clause &Result, const ASTContext &Context) {
  const auto Has = [&](OpenMPMapModifierKind Modifier) {
    return llvm::is_contained(Source.getMapTypeModifiers(), Modifier);
  };
  Result.Kind = ClauseKind::Map;
  Result.Type = typeOf(Source.getMapType(), On);
  Result.Always = Has(OMPC_MAP_MODIFIER_always);
  Result.Present = Has(OMPC_MAP_MODIFIER_present);
  if (Has(OMPC_MAP_MODIFIER_iterator))
    Result.Iterator = const_cast<OMPMapClause &>(Source).getIteratorModifier();
  readData(Source, Result, Context);
}

static Clause readClause(const OMPClause &Source, DirectiveKind On,
                         const ASTContext &Context) {
  Clause Result;
  Result.Name = llvm::omp::getOpenMPClauseName(Source.getClauseKind());
  // A clause without parentheses ends where the next one starts.
  const auto *Nowait = dyn_cast<OMPNowaitClause>(&Source);
  Result.Range =
      fileRange({Source.getBeginLoc(), Nowait && !Nowait->getCondition()
                                           ? Source.getBeginLoc()
                                           : Source.getEndLoc()},
                Context);

  if (const auto *Map = dyn_cast<OMPMapClause>(&Source)) {
    readMap(*Map, On, Result, Context);
  } else if (const auto *To = dyn_cast<OMPToClause>(&Source)) {
    readMotion(*To, MapType::To, Result, Context);
  } else if (const auto *From = dyn_cast<OMPFromClause>(&Source)) {
    readMotion(*From, MapType::From, Result, Context);
  } else if (const auto *If = dyn_cast<OMPIfClause>(&Source)) {
    if (If->getNameModifier() == llvm::omp::OMPD_unknown ||
        kindOf(If->getNameModifier())) {
      Result.Kind = ClauseKind::If;
      Result.Argument = readOperand(If->getCondition(), Context);
    }
  } else if (const auto *Device = dyn_cast<OMPDeviceClause>(&Source)) {
    Result.Kind = ClauseKind::Device;
    Result.Argument = readOperand(
        revealLength(readOperand(Device->getDevice(), Context).Source),
        Context);
    if (Device->getModifier() == OMPC_DEVICE_ancestor)
      Result.OtherModifiers.emplace_back("ancestor");
  } else if (Nowait) {
    Result.Kind = ClauseKind::Nowait;
  } else if (readList<OMPDependClause>(Source, Result, Context)) {
    Result.Kind = ClauseKind::Depend;
  } else if (readList<OMPIsDevicePtrClause, OMPHasDeviceAddrClause>(
                 Source, Result, Context)) {
    Result.Kind = ClauseKind::DevicePtr;
  } else if (readList<OMPUseDevicePtrClause, OMPUseDeviceAddrClause>(
                 Source, Result, Context)) {
    Result.Kind = ClauseKind::UseDevicePtr;
  } else if (readList<OMPPrivateClause, OMPFirstprivateClause,
                      OMPReductionClause>(Source, Result, Context)) {
    Result.Kind = ClauseKind::Private;
  }
  return Result;
}

std::optional<Directive> readOpenMP(const Stmt &Node,
                                    const ASTContext &Context) {
  const auto *Source = dyn_cast<OMPExecutableDirective>(&Node);
  const std::optional<DirectiveKind> Kind =
      Source ? kindOf(Source->getDirectiveKind()) : std::nullopt;
  if (!Kind)
    return std::nullopt;
  Directive Result{Model::OpenMP, *Kind, &Node};
  if (!Source->isStandaloneDirective())
    Result.Body = Source->getRawStmt();
  for (const OMPClause *C : Source->clauses())
    if (C && !C->isImplicit())
      Result.Clauses.push_back(readClause(*C, *Kind, Context));
  return Result;
}

std::vector<Item> itemsOf(const OMPDeclareMapperDecl &Mapper) {
  std::vector<Item> Items;
  for (const OMPClause *C : Mapper.clauselists())
    if (const auto *Map = dyn_cast<OMPMapClause>(C))
      llvm::append_range(Items,
                         readItems({Map->varlist_begin(), Map->varlist_end()},
                                   Mapper.getASTContext()));
  return Items;
}

// OpenACC

static std::optional<DirectiveKind> kindOf(const Stmt &Node) {
  if (isa<OpenACCComputeConstruct, OpenACCCombinedConstruct>(Node))
    return DirectiveKind::Kernel;
  if (isa<OpenACCDataConstruct, OpenACCHostDataConstruct>(Node))
    return DirectiveKind::DataRegion;
  if (isa<OpenACCEnterDataConstruct>(Node))
    return DirectiveKind::EnterData;
  if (isa<OpenACCExitDataConstruct>(Node))
    return DirectiveKind::ExitData;
  if (isa<OpenACCUpdateConstruct>(Node))
    return DirectiveKind::Update;
  return std::nullopt;
}

static ClauseKind otherKind(OpenACCClauseKind Kind) {
  switch (Kind) {
  case OpenACCClauseKind::DevicePtr:
    return ClauseKind::DevicePtr;
  case OpenACCClauseKind::UseDevice:
    return ClauseKind::UseDevicePtr;
  case OpenACCClauseKind::Private:
  case OpenACCClauseKind::FirstPrivate:
  case OpenACCClauseKind::Reduction:
    return ClauseKind::Private;
  case OpenACCClauseKind::Attach:
  case OpenACCClauseKind::Detach:
    return ClauseKind::Attach;
  case OpenACCClauseKind::If:
    return ClauseKind::If;
  case OpenACCClauseKind::Async:
    return ClauseKind::Async;
  case OpenACCClauseKind::Wait:
    return ClauseKind::Wait;
  case OpenACCClauseKind::Finalize:
    return ClauseKind::Finalize;
  case OpenACCClauseKind::IfPresent:
    return ClauseKind::IfPresent;
  default:
    return ClauseKind::Other;
  }
}

static std::pair<ClauseKind, MapType> classify(const OpenACCClause &Source) {
  if (isa<OpenACCCopyClause>(Source))
    return {ClauseKind::Map, MapType::ToFrom};
  if (isa<OpenACCCopyInClause>(Source))
    return {ClauseKind::Map, MapType::To};
  if (isa<OpenACCCopyOutClause>(Source))
    return {ClauseKind::Map, MapType::From};
  if (isa<OpenACCCreateClause, OpenACCPresentClause, OpenACCNoCreateClause>(
          Source))
    return {ClauseKind::Map, MapType::Alloc};
  if (isa<OpenACCDeleteClause>(Source))
    return {ClauseKind::Map, MapType::Release};
  if (isa<OpenACCDeviceClause>(Source))
    return {ClauseKind::Motion, MapType::To};
  const auto *Self = dyn_cast<OpenACCSelfClause>(&Source);
  if (isa<OpenACCHostClause>(Source) || (Self && Self->isVarListClause()))
    return {ClauseKind::Motion, MapType::From};
  return {otherKind(Source.getClauseKind()), MapType::ToFrom};
}

static ArrayRef<Expr *> listOf(const OpenACCClause &Source) {
  if (const auto *List = dyn_cast<OpenACCClauseWithVarList>(&Source))
    return List->getVarList();
  if (const auto *Self = dyn_cast<OpenACCSelfClause>(&Source))
    if (Self->isVarListClause())
      return Self->getVarList();
  return {};
}

static Clause readClause(const OpenACCClause &Source,
                         const ASTContext &Context) {
  Clause Result;
  std::tie(Result.Kind, Result.Type) = classify(Source);
  llvm::raw_string_ostream Name(Result.Name);
  Name << Source.getClauseKind();
  // The end of a clause without parentheses is not reliable.
  const auto *Params = dyn_cast<OpenACCClauseWithParams>(&Source);
  const bool HasParens = Params && Params->getLParenLoc().isValid();
  Result.Range =
      fileRange({Source.getBeginLoc(),
                 HasParens ? Source.getEndLoc() : Source.getBeginLoc()},
                Context);
  Result.Present = isa<OpenACCPresentClause>(Source);
  Result.Items = readItems(listOf(Source), Context);
  if (Result.Kind == ClauseKind::Map)
    Result.OtherModifiers = readModifiers(Result, Context);
  if (const auto *If = dyn_cast<OpenACCIfClause>(&Source))
    Result.Argument = readOperand(If->getConditionExpr(), Context);
  if (const auto *Async = dyn_cast<OpenACCAsyncClause>(&Source))
    Result.Argument = readOperand(Async->getIntExpr(), Context);
  return Result;
}

std::optional<Directive> readOpenACC(const Stmt &Node,
                                     const ASTContext &Context) {
  const std::optional<DirectiveKind> Kind = kindOf(Node);
  if (!Kind)
    return std::nullopt;
  Directive Result{Model::OpenACC, *Kind, &Node};
  if (!Node.children().empty())
    Result.Body = *Node.child_begin();
  for (const OpenACCClause *C : cast<OpenACCConstructStmt>(Node).clauses())
    Result.Clauses.push_back(readClause(*C, Context));
  return Result;
}

bool assumesPresence(const Directive &Kernel) {
  const auto *Source = dyn_cast<OpenACCConstructStmt>(Kernel.Node);
  return Source && llvm::any_of(Source->clauses(), [](const OpenACCClause *C) {
           const auto *Default = dyn_cast<OpenACCDefaultClause>(C);
           return Default && Default->getDefaultClauseKind() ==
                                 OpenACCDefaultClauseKind::Present;
         });
}

std::vector<Item> privateItems(const Directive &Kernel) {
  const ASTContext &Context = Kernel.Function->getASTContext();
  std::vector<Item> Items;
  walk(Kernel.Node, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Source = dyn_cast<OpenACCConstructStmt>(&Node))
      for (const OpenACCClause *C : Source->clauses())
        if (otherKind(C->getClauseKind()) == ClauseKind::Private)
          llvm::append_range(Items, readItems(listOf(*C), Context));
    if (const auto *Source = dyn_cast<OMPExecutableDirective>(&Node))
      for (const OMPClause *C : Source->clauses())
        if (C && !C->isImplicit() && isOpenMPPrivate(C->getClauseKind()))
          for (const Stmt *Named : C->children())
            llvm::append_range(Items,
                               readItems(cast_or_null<Expr>(Named), Context));
  });
  return Items;
}

} // namespace rowmap
