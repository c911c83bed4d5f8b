//===- ParserSetup.cpp - Makes Clang read as other compilers do -----------===//

#include "rules/model/parse/ParserSetup.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Sema/ExternalSemaSource.h"
#include "clang/Sema/Lookup.h"

using namespace llvm;
using namespace clang;

namespace rowmap {
namespace {

/// Supplies OpenMP's `omp_initial_device` where a lookup finds none. A header
/// would clash with the programs that define their own.
struct MissingNames : ExternalSemaSource {
  bool LookupUnqualified(LookupResult &Result, Scope *) override;
};

} // namespace

bool MissingNames::LookupUnqualified(LookupResult &Result, Scope *) {
  IdentifierInfo *Name = Result.getLookupName().getAsIdentifierInfo();
  if (!Name || !Name->isStr("omp_initial_device") ||
      Result.isForRedeclaration() ||
      Result.getLookupKind() != Sema::LookupOrdinaryName)
    return false;
  ASTContext &AST = Result.getSema().getASTContext();
  auto *Enum = EnumDecl::Create(AST, AST.getTranslationUnitDecl(), {}, {},
                                /*Id=*/nullptr, /*PrevDecl=*/nullptr,
                                /*IsScoped=*/false,
                                /*IsScopedUsingClassTag=*/false,
                                /*IsFixed=*/false);
  Enum->startDefinition();
  auto *Constant =
      EnumConstantDecl::Create(AST, Enum, {}, Name, AST.IntTy, /*E=*/nullptr,
                               AST.MakeIntValue(-1, AST.IntTy));
  Enum->completeDefinition(AST.IntTy, AST.IntTy, /*NumPositiveBits=*/0,
                           /*NumNegativeBits=*/1);
  Result.addDecl(Constant);
  return true;
}

void setUpParser(CompilerInstance &Compiler) {
  // Clang only warns of an unknown clause, and skips all that follow it.
  Compiler.getDiagnostics().setSeverity(diag::warn_omp_extra_tokens_at_eol,
                                        diag::Severity::Error, {});
  Compiler.setExternalSemaSource(makeIntrusiveRefCnt<MissingNames>());
}

} // namespace rowmap
