//===- Companions.cpp - Variables beside a device table -------------------===//

#include "rules/edit/Names.h"
#include "rules/fix/cuda/Planning.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap::cuda {

/// Whether other code may name the pointer \p Variable, or hold it too.
static bool mayHaveAliases(const VarDecl &Variable,
                           const SourceManager &Sources) {
  return isa<ParmVarDecl>(Variable) || !Variable.getType()->isPointerType() ||
         Variable.isStaticDataMember() || Variable.getTLSKind() ||
         (!Variable.isLocalVarDecl() &&
          (!Sources.isInMainFile(Variable.getLocation()) ||
           Variable.hasExternalStorage() ||
           Variable.getMostRecentDecl() != &Variable));
}

const DeviceUse *soleAllocation(const DeviceVariable &Table, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const Stmt *Declaration = Index.declaration(*Table.Variable);
  const auto IsAccountedFor = [&](const DeviceUse &Use) {
    const bool MayMoveRows =
        Use.Kernel.MayWriteBlock && !Use.Kernel.ReachesUnseenKernel;
    const bool IsInLambda = Declaration && Index.function(*Declaration) !=
                                               Index.function(*Use.Name);
    return Use.What != DeviceUse::Other && !MayMoveRows && !IsInLambda;
  };
  const auto Allocations = Table.all(DeviceUse::Allocate);
  if (mayHaveAliases(*Table.Variable, File.program().sources()) ||
      !llvm::all_of(Table.Uses, IsAccountedFor) ||
      !llvm::hasSingleElement(Allocations))
    return nullptr;
  const DeviceUse &Only = *Allocations.begin();
  return Only.Call.is("cudaMalloc") || Only.Call.is("cudaMallocManaged")
             ? &Only
             : nullptr;
}

/// Adds \p Line after the line that ends the declaration of a global.
static std::optional<Fix> declareAfter(const VarDecl &Global, const Twine &Line,
                                       const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  std::optional<Token> Next;
  for (SourceLocation At = Global.getEndLoc(); !Next || Next->isNot(tok::semi);
       At = Next->getLocation()) {
    Next = Lexer::findNextToken(At, Sources, Context.getLangOpts());
    if (!Next || Next->isOneOf(tok::eof, tok::hash, tok::l_brace))
      return std::nullopt;
  }
  const auto [File, Offset] = Sources.getDecomposedLoc(Next->getEndLoc());
  const StringRef Text = Sources.getBufferData(File);
  const SourceLocation End = Next->getEndLoc().getLocWithOffset(
      static_cast<int>(restOfLine(Text.drop_front(Offset)).value_or(0)));
  return Fix{{{End, End, (newlineAt(Text, Offset) + Line).str()}}};
}

static std::optional<Fix>
declareBeside(const VarDecl &Table, const std::string &Declarator, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const DeclStmt *Declaration = Index.declaration(Table);
  if (!Declaration)
    return declareAfter(Table, "static " + Declarator + ";",
                        File.program().context());
  const std::optional<Statement> Place =
      llvm::expectedToOptional(Statement::around(*Declaration, File));
  if (!Place || !Place->isInBlock() || &Place->node() != Declaration)
    return std::nullopt;
  if (Table.isStaticLocal())
    return Place->after(Code("static " + Declarator + ";"));
  const bool MayBeJumpedOver =
      !Table.hasInit() && hasJumps(*Declaration, Index);
  return Place->after(Code(Declarator + (MayBeJumpedOver ? ";" : " = NULL;")));
}

std::optional<Companion> planCompanion(const DeviceVariable &Table,
                                       StringRef Type, StringRef Suffix,
                                       Unit &File) {
  Companion Plan;
  SmallVector<const Stmt *> Users;
  for (const DeviceUse &Use : Table.Uses)
    Users.push_back(Use.Name);
  Plan.Name = Namer(Users, File).reserve(Table.Variable->getName() + Suffix);
  Plan.IsReset = !Table.all(DeviceUse::Reset).empty();
  std::optional<Fix> Declared =
      declareBeside(*Table.Variable, (Type + Plan.Name).str(), File);
  if (!Declared)
    return std::nullopt;
  Plan.Declared = std::move(*Declared);
  for (const DeviceUse &Use : Table.all(DeviceUse::Free)) {
    std::optional<CheckedCall> Free =
        llvm::expectedToOptional(readCheckedCall(*Use.Call.Node, File));
    if (!Free)
      return std::nullopt;
    Plan.Frees.push_back(std::move(*Free));
  }
  return Plan;
}

} // namespace rowmap::cuda
