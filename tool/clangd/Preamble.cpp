//===- Preamble.cpp - Keeps the bodies of headers' helpers ----------------===//
//
// clangd skips the function bodies of headers, so the checks could not see that
// a helper there allocates a table. In a file that offloads, the bodies of the
// user's own headers are kept.
//
//===----------------------------------------------------------------------===//

#include "tool/project/FileScan.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/PrecompiledPreamble.h"
#include "clang/Lex/PPCallbacks.h"

using namespace llvm;
using namespace clang;

namespace rowmap::clangd {

using BuildPreamble = decltype(PrecompiledPreamble::Build);

BuildPreamble realBuildPreamble asm("__real_" ROWMAP_BUILD_PREAMBLE);
BuildPreamble buildPreamble asm("__wrap_" ROWMAP_BUILD_PREAMBLE);

namespace {

class KeepHelpers : public PreambleCallbacks {
public:
  explicit KeepHelpers(PreambleCallbacks &Own) : Own(Own) {}

  void BeforeExecute(CompilerInstance &CI) override { Own.BeforeExecute(CI); }
  void AfterExecute(CompilerInstance &CI) override { Own.AfterExecute(CI); }
  void AfterPCHEmitted(ASTWriter &W) override { Own.AfterPCHEmitted(W); }
  void HandleTopLevelDecl(DeclGroupRef G) override {
    Own.HandleTopLevelDecl(G);
  }
  std::unique_ptr<PPCallbacks> createPPCallbacks() override {
    return Own.createPPCallbacks();
  }
  CommentHandler *getCommentHandler() override {
    return Own.getCommentHandler();
  }

  /// The checks don't watch the pragmas of a preamble, so a header that
  /// offloads stays unseen.
  bool shouldSkipFunctionBody(Decl *D) override {
    if (!Own.shouldSkipFunctionBody(D))
      return false;
    const SourceManager &SM = D->getASTContext().getSourceManager();
    SourceLocation Place = SM.getExpansionLoc(D->getLocation());
    if (Place.isInvalid() || SM.isInSystemHeader(Place))
      return true;
    auto [Entry, IsNew] = Offloads.try_emplace(SM.getFileID(Place));
    if (IsNew)
      Entry->second =
          cli::scanText(SM.getBufferData(Entry->first)).mayOffload();
    return Entry->second;
  }

private:
  PreambleCallbacks &Own;
  DenseMap<FileID, bool> Offloads;
};

} // namespace

ErrorOr<PrecompiledPreamble>
buildPreamble(const CompilerInvocation &Invocation, const MemoryBuffer *Main,
              PreambleBounds Bounds,
              IntrusiveRefCntPtr<DiagnosticsEngine> Diagnostics,
              IntrusiveRefCntPtr<vfs::FileSystem> Files,
              std::shared_ptr<PCHContainerOperations> Containers,
              bool IsInMemory, StringRef Storage, PreambleCallbacks &Own) {
  KeepHelpers Keeping(Own);
  bool Offloads = cli::scanText(Main->getBuffer().str()).mayOffload();
  return realBuildPreamble(Invocation, Main, Bounds, std::move(Diagnostics),
                           std::move(Files), std::move(Containers), IsInMemory,
                           Storage, Offloads ? Keeping : Own);
}

} // namespace rowmap::clangd
