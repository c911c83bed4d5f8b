//===- OpenACCReader.cpp - OpenACC compute and data constructs ------------===//

#include "rules/model/Readers.h"
#include "rules/model/SourceText.h"
#include "clang/AST/StmtOpenACC.h"

using namespace clang;

namespace rowmap {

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

} // namespace rowmap
