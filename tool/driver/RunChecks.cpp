//===- RunChecks.cpp - One parse, with the checks -------------------------===//

#include "tool/driver/RunChecks.h"
#include "clang-tidy/ClangTidy.h"
#include "clang-tidy/ClangTidyModule.h"
#include "rules/checks/Together.h"
#include "rules/core/Paths.h"
#include "rules/model/parse/ParserSetup.h"
#include "tool/driver/Converter.h"
#include "tool/project/FileScan.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {
namespace {

struct CompilerError {
  std::string Text;
  /// Where the error is, and then where its notes are.
  SmallVector<SourceLocation> Places;
};

/// Prints the compiler's first errors, with their notes, into a \c Parse.
class ErrorCollector : public DiagnosticConsumer {
public:
  ErrorCollector(Parse &Out, ReadFiles &Names) : Out(Out), Names(Names) {
    Options.ShowCarets = true;
  }

  void BeginSourceFile(const LangOptions &Lang,
                       const Preprocessor *PP) override {
    Printer.BeginSourceFile(Lang, PP);
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    if (Level >= DiagnosticsEngine::Error)
      record(Info);
    if (Level != DiagnosticsEngine::Note)
      IsInError = Level >= DiagnosticsEngine::Error;
    if (!IsInError)
      return;
    All.back().Places.push_back(Info.getLocation());
    if (Out.ErrorCount <= MaxShown)
      Printer.HandleDiagnostic(Level, Info);
  }

  ArrayRef<CompilerError> errors() const { return All; }

private:
  static constexpr unsigned MaxShown = 10;

  void record(const clang::Diagnostic &Info) {
    SmallString<128> Text;
    Info.FormatDiagnostic(Text);
    All.push_back({Text.str().str()});
    if (++Out.ErrorCount > 1)
      return;
    Out.Result.FirstError.Text = Text.str();
    if (Info.getLocation().isValid() && Info.hasSourceManager()) {
      const SourceManager &SM = Info.getSourceManager();
      Out.Result.FirstError.File = Names.realPathOf(
          SM.getFilename(SM.getExpansionLoc(Info.getLocation())));
    }
  }

  Parse &Out;
  ReadFiles &Names;
  raw_string_ostream Stream{Out.Result.Errors};
  DiagnosticOptions Options;
  TextDiagnosticPrinter Printer{Stream, Options};
  std::vector<CompilerError> All;
  bool IsInError = false;
};

/// Notes in \p Out which errors lie in directives, and how to trim those.
void findCures(ArrayRef<CompilerError> Errors, const DirectiveTrimmer &Trimmer,
               const SourceManager &SM, ReadFiles &Names, Parse &Out) {
  bool IsCurable = true;
  for (const CompilerError &Error : Errors) {
    Out.HasErrorInOpenMPDirective |=
        Trimmer.isInOpenMPDirective(Error.Places.front());
    IsCurable &= !Trimmer.isAtSharedLoop(Error.Places.front());
  }
  if (!IsCurable)
    return;
  for (const CompilerError &Error : Errors) {
    std::optional<Trims::value_type> Cure = Trimmer.cure(Error.Places);
    if (!Cure)
      continue;
    Out.Cures.insert(*Cure);
    SourceLocation At = SM.getExpansionLoc(Error.Places.front());
    const std::string &File = Names.realPathOf(SM.getFilename(At));
    Out.CuredErrors.try_emplace(
        File, "rowmap: note: " + displayPath(File) + ":" +
                  std::to_string(SM.getExpansionLineNumber(At)) +
                  ": passed over an error that has no bearing on data: " +
                  Error.Text + "\n");
  }
}

/// Lists the directives in the user's code whose types are known.
class DirectiveLister : public DynamicRecursiveASTVisitor {
public:
  DirectiveLister(const SourceManager &SM, ReadFiles &Names, Analysis &Out)
      : SM(SM), Names(Names), Out(Out) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || SM.isInSystemHeader(D->getLocation()) ||
        (isa<FunctionDecl>(D) && D->isTemplated()))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const SaveAndRestore Inside(
        IsUncalled, Function
                        ? Function->isInlined() && !Function->isReferenced() &&
                              !SM.isInMainFile(D->getLocation())
                        : IsUncalled);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitStmt(Stmt *S) override {
    // A file has no say on a header's construct that it never runs. On an entry
    // or an exit it has, since it may hold the other end.
    if (!isa<OMPExecutableDirective, OpenACCConstructStmt>(S) ||
        (IsUncalled &&
         !isa<OMPTargetEnterDataDirective, OMPTargetExitDataDirective,
              OMPTargetUpdateDirective, OpenACCEnterDataConstruct,
              OpenACCExitDataConstruct, OpenACCUpdateConstruct>(S)))
      return true;
    SourceLocation Begin = SM.getExpansionLoc(S->getBeginLoc());
    unsigned From = SM.getFileOffset(Begin);
    unsigned To = SM.getFileOffset(SM.getExpansionLoc(S->getEndLoc()));
    if (From <= To)
      Out.Directives[Names.realPathOf(SM.getFilename(Begin))].insert(
          {From, To - From});
    return true;
  }

private:
  const SourceManager &SM;
  ReadFiles &Names;
  Analysis &Out;
  bool IsUncalled = false;
};

class CheckAction : public ASTFrontendAction {
public:
  CheckAction(tidy::ClangTidyContext &Context, Trims Trimmed)
      : Factory(Context), Trimmed(std::move(Trimmed)) {}

  /// Null if the file couldn't be opened. The preprocessor owns it.
  DirectiveTrimmer *Trimmer = nullptr;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    Preprocessor &PP = Compiler.getPreprocessor();
    Trimmer = new DirectiveTrimmer(PP, Trimmed);
    PP.addPPCallbacks(std::unique_ptr<PPCallbacks>(Trimmer));
    PP.setTokenWatcher([this](const Token &Next) { Trimmer->watch(Next); });
    return Factory.createASTConsumer(Compiler, File);
  }

  tidy::ClangTidyASTConsumerFactory Factory;
  Trims Trimmed;
};

} // namespace

/// A file's AST, with its checks still attached.
struct Workspace::Tree {
  Tree(const tidy::ClangTidyOptions &Options,
       std::shared_ptr<CompilerInvocation> Invocation, Trims Trimmed)
      : Context(std::make_unique<tidy::DefaultOptionsProvider>(
            tidy::ClangTidyGlobalOptions(), Options)),
        Compiler(std::move(Invocation)), Action(Context, std::move(Trimmed)) {
    Context.setDiagnosticsEngine(std::move(EngineOptions), &Engine);
  }

  ~Tree() {
    Checks.reset();
    if (IsOpen)
      Action.EndSourceFile();
  }

  // As in clang-tidy, the checks report through an engine of their own.
  tidy::ClangTidyContext Context;
  tidy::ClangTidyDiagnosticConsumer Warnings{
      Context, nullptr, /*RemoveIncompatibleErrors=*/false};
  std::unique_ptr<DiagnosticOptions> EngineOptions =
      std::make_unique<DiagnosticOptions>();
  DiagnosticsEngine Engine{DiagnosticIDs::create(), *EngineOptions, &Warnings,
                           /*ShouldOwnClient=*/false};
  IgnoringDiagConsumer AfterParse;
  CompilerInstance Compiler;
  CheckAction Action;
  bool IsOpen = false;
  std::shared_ptr<FileChecks> Checks;
};

struct Workspace::Shared {
  explicit Shared(IntrusiveRefCntPtr<vfs::FileSystem> Disk)
      : Files(makeIntrusiveRefCnt<FileManager>(FileSystemOptions(),
                                               std::move(Disk))) {}

  IntrusiveRefCntPtr<FileManager> Files;
  DiagnosticOptions Options;
  IgnoringDiagConsumer AfterParse;
  DiagnosticsEngine Engine{DiagnosticIDs::create(), Options, &AfterParse,
                           /*ShouldOwnClient=*/false};
  // Volatile files are copied, so that a later change can't reach the text.
  IntrusiveRefCntPtr<SourceManager> Sources =
      makeIntrusiveRefCnt<SourceManager>(Engine, *Files,
                                         /*UserFilesAreVolatile=*/true);
  ReadFiles Names{*Sources};
};

Workspace::Workspace(const Job &First, const Overlay &Files)
    : All(std::make_unique<Shared>(makeFileSystem(First, Files))) {}
Workspace::~Workspace() = default;

void Workspace::parse(Tree &Into, DiagnosticConsumer &Errors) {
  CompilerInstance &Compiler = Into.Compiler;
  Compiler.setVirtualFileSystem(All->Files->getVirtualFileSystemPtr());
  Compiler.createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  setUpParser(Compiler);
  Compiler.setFileManager(All->Files);
  Compiler.setSourceManager(All->Sources);
  Compiler.getDiagnostics().setSourceManager(All->Sources.get());
  All->Engine.Reset();
  All->Engine.setClient(&Errors, /*ShouldOwnClient=*/false);

  // CompilerInstance::ExecuteAction would empty the SourceManager first, and
  // free the AST afterwards.
  Into.Warnings.BeginSourceFile(Compiler.getLangOpts());
  Into.IsOpen = Compiler.createTarget() &&
                Into.Action.BeginSourceFile(
                    Compiler, Compiler.getFrontendOpts().Inputs.front());
  if (Into.IsOpen) {
    consumeError(Into.Action.Execute());
    Into.Checks = checksOf(Compiler.getPreprocessor());
  }
  All->Engine.setClient(&All->AfterParse, /*ShouldOwnClient=*/false);
  Compiler.getDiagnostics().setClient(&Into.AfterParse,
                                      /*ShouldOwnClient=*/false);
}

Parse Workspace::runChecks(const Job &J, std::vector<std::string> Args,
                           const ClangSetup &Setup, const Trims &Trimmed) {
  append_range(Args, Setup.Flags.Args);
  IntrusiveRefCntPtr<vfs::FileSystem> Disk =
      All->Files->getVirtualFileSystemPtr();
  // A build directory may be gone. Then only relative paths fail, by name.
  std::ignore = Disk->setCurrentWorkingDirectory(J.Directory);
  auto Invocation = makeInvocation(J, Args, std::move(Disk));
  if (!Invocation)
    return {Analysis::failure(toString(Invocation.takeError())), 1};

  Parse Out;
  ReadFiles &Names = All->Names;
  ErrorCollector Errors(Out, Names);
  auto Made =
      std::make_unique<Tree>(Setup.Options, std::move(*Invocation), Trimmed);
  parse(*Made, Errors);
  Out.Result.Files = Names.update();

  const SourceManager &SM = *All->Sources;
  const CheckAction &Action = Made->Action;
  if (Made->Compiler.hasASTContext())
    DirectiveLister(SM, Names, Out.Result)
        .TraverseAST(Made->Compiler.getASTContext());
  if (Action.Trimmer) {
    findCures(Errors.errors(), *Action.Trimmer, SM, Names, Out);
    if (Made->Compiler.getDiagnostics().hasFatalErrorOccurred())
      Out.Cures.clear();
  }

  Out.MentionsOpenACC =
      Out.ErrorCount && any_of(Out.Result.Files, [&](StringRef Path) {
        return scanText(*Names.textOf(Path))
            .has(FileScan::AccDirective | FileScan::TestsOpenACC);
      });
  Out.ErrorCount += convert(Made->Warnings.take(), Names, Out.Result);
  if (!Out.Result.failed())
    Trees.emplace(&J, std::move(Made));
  return Out;
}

bool Workspace::canLink(const Job &J) const {
  return Trees.count(&J) == 1 && Trees.find(&J)->second->Checks;
}

void Workspace::link(ArrayRef<Member> Members, UnlinkedFiles Others) {
  std::vector<LinkedFile> Files;
  for (const Member &Next : Members)
    Files.push_back(
        {Trees.find(Next.Which)->second->Checks.get(), Next.ReadOnly});
  checkTogether(Files, std::move(Others));
  for (const Member &Next : Members) {
    Analysis &Out = *Next.Result;
    Out.Findings.clear();
    std::erase_if(Out.Gaps,
                  [](const Gap &G) { return G.Why == Gap::Kind::GaveUp; });
    convert(Trees.find(Next.Which)->second->Warnings.take(), All->Names, Out);
  }
}

} // namespace rowmap::cli
