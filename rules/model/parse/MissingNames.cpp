//===- MissingNames.cpp - What Clang's omp.h lacks ------------------------===//

#include "rules/model/parse/MissingNames.h"
#include "clang/Sema/Lookup.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {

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

} // namespace rowmap::cli
