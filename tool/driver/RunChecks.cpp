//===- RunChecks.cpp - One parse, with the checks -------------------------===//

#include "tool/driver/RunChecks.h"
#include "clang-tidy/ClangTidy.h"
#include "clang-tidy/ClangTidyModule.h"
#include "rules/core/Paths.h"
#include "rules/core/TidyText.h"
#include "rules/model/parse/HipFinder.h"
#include "rules/model/parse/ParserSetup.h"
#include "tool/project/FileScan.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {
namespace {

/// Gives the real paths of the files of one translation unit.
class FileNames {
public:
  explicit FileNames(StringRef Directory) : Directory(Directory) {}

  const std::string &operator()(StringRef Name) {
    auto [Entry, IsNew] = Known.try_emplace(Name);
    if (IsNew)
      Entry->second = realPath(Name, Directory);
    return Entry->second;
  }

private:
  StringRef Directory;
  StringMap<std::string> Known;
};

struct CompilerError {
  std::string Text;
  /// Where the error is, and then where its notes are.
  SmallVector<SourceLocation> Places;
};

/// Prints the compiler's first errors, with their notes, into a \c Parse.
class ErrorCollector : public DiagnosticConsumer {
public:
  ErrorCollector(Parse &Out, FileNames &Names) : Out(Out), Names(Names) {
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
      Out.Result.FirstError.File =
          Names(SM.getFilename(SM.getExpansionLoc(Info.getLocation())));
    }
  }

  Parse &Out;
  FileNames &Names;
  raw_string_ostream Stream{Out.Result.Errors};
  DiagnosticOptions Options;
  TextDiagnosticPrinter Printer{Stream, Options};
  std::vector<CompilerError> All;
  bool IsInError = false;
};

/// Notes in \p Out which errors lie in directives, and how to trim those.
void findCures(ArrayRef<CompilerError> Errors, const DirectiveTrimmer &Trimmer,
               const SourceManager &SM, FileNames &Names, Parse &Out) {
  bool IsCurable = !SM.getDiagnostics().hasFatalErrorOccurred();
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
    const std::string &File = Names(SM.getFilename(At));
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
  DirectiveLister(const SourceManager &SM, FileNames &Names, Analysis &Out)
      : SM(SM), Names(Names), Out(Out) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || SM.isInSystemHeader(D->getLocation()) ||
        (isa<FunctionDecl>(D) && D->isTemplated()))
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitStmt(Stmt *S) override {
    if (!isa<OMPExecutableDirective, OpenACCConstructStmt>(S))
      return true;
    SourceLocation Begin = SM.getExpansionLoc(S->getBeginLoc());
    unsigned From = SM.getFileOffset(Begin);
    unsigned To = SM.getFileOffset(SM.getExpansionLoc(S->getEndLoc()));
    if (From <= To)
      Out.Directives[Names(SM.getFilename(Begin))].insert({From, To - From});
    return true;
  }

private:
  const SourceManager &SM;
  FileNames &Names;
  Analysis &Out;
};

class CheckAction : public ASTFrontendAction {
public:
  CheckAction(tidy::ClangTidyContext &Context, const Trims &Trimmed,
              FileNames &Names, Analysis &Out)
      : Factory(Context), Trimmed(Trimmed), Names(Names), Out(Out) {}

  /// Null if the file couldn't be opened. The preprocessor owns them.
  DirectiveTrimmer *Trimmer = nullptr;
  HipFinder *Hip = nullptr;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    Preprocessor &PP = Compiler.getPreprocessor();
    Trimmer = new DirectiveTrimmer(PP, Trimmed);
    Hip = new HipFinder(PP.getSourceManager());
    PP.addPPCallbacks(std::unique_ptr<PPCallbacks>(Trimmer));
    PP.addPPCallbacks(std::unique_ptr<PPCallbacks>(Hip));
    PP.setTokenWatcher([this](const Token &Next) {
      Trimmer->watch(Next);
      Hip->watch(Next);
    });
    return Factory.createASTConsumer(Compiler, File);
  }

  void EndSourceFileAction() override {
    CompilerInstance &Compiler = getCompilerInstance();
    if (Compiler.hasASTContext())
      DirectiveLister(Compiler.getSourceManager(), Names, Out)
          .TraverseAST(Compiler.getASTContext());
  }

  tidy::ClangTidyASTConsumerFactory Factory;
  const Trims &Trimmed;
  FileNames &Names;
  Analysis &Out;
};

/// Turns clang-tidy's diagnostics into findings.
class Converter {
public:
  Converter(const SourceManager &SM, FileNames &Names, Parse &Out)
      : SM(SM), Names(Names), Out(Out) {
    for (unsigned I = 0, N = SM.local_sloc_entry_size(); I < N; ++I)
      if (const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(I);
          Entry.isFile())
        addFile(Entry.getFile());
  }

  void add(const tidy::ClangTidyError &Error) {
    if (auto Facts = dataIn<std::vector<TableFact>>(Error.Message.Message)) {
      Out.Result.Facts = std::move(*Facts);
      return;
    }
    if (!StringRef(Error.DiagnosticName).starts_with("rowmap-") ||
        Error.DiagLevel == tooling::Diagnostic::Error)
      return addProblem(Error.Message);
    if (Error.DiagLevel == tooling::Diagnostic::Remark)
      return addGap(Error.Message);
    Diagnostic F{Error.DiagnosticName, convert(Error.Message)};
    std::vector<Message> *Notes = &F.Notes;
    for (const tooling::DiagnosticMessage &Note : Error.Notes) {
      if (std::optional<FixState> State = dataIn<FixState>(Note.Message)) {
        F.Fix = std::move(*State);
        Notes = &F.FixNotes;
      } else if (!Note.FilePath.empty() ||
                 !Note.Message.starts_with("expanded from")) {
        Notes->push_back(convert(Note));
      }
    }
    for (const auto &[Name, Replacements] : Error.Message.Fix)
      for (const tooling::Replacement &R : Replacements)
        F.Edits.push_back({mention(Name),
                           {R.getOffset(), R.getLength()},
                           R.getReplacementText().str()});
    sort(F.Edits);
    Out.Result.Findings.push_back(std::move(F));
  }

private:
  void addFile(const SrcMgr::FileInfo &Info) {
    const SrcMgr::ContentCache &Content = Info.getContentCache();
    std::optional<StringRef> Text = Content.getBufferDataIfLoaded();
    if (!Content.OrigEntry || !Text)
      return;
    Buffers[&Content.OrigEntry->getFileEntry()] = *Text;
    if (SrcMgr::isSystem(Info.getFileCharacteristic()))
      return;
    Out.Result.Files.insert(Names(Info.getName()));
    if (Out.ErrorCount &&
        scanText(*Text).has(FileScan::AccDirective | FileScan::TestsOpenACC))
      Out.MentionsOpenACC = true;
  }

  /// Keeps the text of the file \p Name, and returns its real path.
  std::string mention(StringRef Name) {
    OptionalFileEntryRef File = SM.getFileManager().getOptionalFileRef(Name);
    if (Name.empty() || !File)
      return "";
    const std::string &Path = Names(Name);
    Out.Result.Texts.try_emplace(Path, Buffers.lookup(&File->getFileEntry()));
    return Path;
  }

  Message convert(const tooling::DiagnosticMessage &From) {
    Message To{From.Message, mention(From.FilePath), From.FileOffset};
    for (const tooling::FileByteRange &Range : From.Ranges)
      if (Range.FilePath == From.FilePath)
        To.Ranges.push_back({Range.FileOffset, Range.Length});
    return To;
  }

  /// A check's remark is a place where its analysis gave up.
  void addGap(const tooling::DiagnosticMessage &Remark) {
    Message M = convert(Remark);
    unsigned Line = lineAndColumn(Out.Result.Texts[M.File], M.Offset).first;
    Out.Result.Gaps.insert({Gap::Kind::GaveUp, M.File, Line});
  }

  /// Fails the file for a wrong option, a stray NOLINTEND and the like.
  void addProblem(const tooling::DiagnosticMessage &Problem) {
    Message M = convert(Problem);
    std::string Place = "rowmap";
    if (!M.File.empty()) {
      auto [Line, Column] = lineAndColumn(Out.Result.Texts[M.File], M.Offset);
      Place = displayPath(M.File) + ":" + utostr(Line) + ":" + utostr(Column);
    }
    Out.Result.Errors += Place + ": error: " + M.Text + "\n";
    if (++Out.ErrorCount == 1)
      Out.Result.FirstError = M;
  }

  const SourceManager &SM;
  FileNames &Names;
  Parse &Out;
  DenseMap<const FileEntry *, StringRef> Buffers;
};

} // namespace

Parse runChecks(const Job &J, std::vector<std::string> Args,
                const ClangSetup &Setup, const Overlay &Files,
                const Trims &Trimmed) {
  const tidy::ClangTidyOptions &Options = Setup.Options;
  append_range(Args, Setup.Flags.Args);
  IntrusiveRefCntPtr<vfs::FileSystem> FS = makeFileSystem(J, Files);
  auto Invocation = makeInvocation(J, Args, FS);
  if (!Invocation)
    return {Analysis::failure(toString(Invocation.takeError())), 1};

  // As in clang-tidy, the checks report through an engine of their own.
  tidy::ClangTidyContext Context(std::make_unique<tidy::DefaultOptionsProvider>(
      tidy::ClangTidyGlobalOptions(), Options));
  tidy::ClangTidyDiagnosticConsumer Warnings(
      Context, nullptr, /*RemoveIncompatibleErrors=*/false);
  auto EngineOptions = std::make_unique<DiagnosticOptions>();
  DiagnosticsEngine Engine(DiagnosticIDs::create(), *EngineOptions, &Warnings,
                           /*ShouldOwnClient=*/false);
  Context.setDiagnosticsEngine(std::move(EngineOptions), &Engine);

  Parse Out;
  FileNames Names(J.Directory);
  ErrorCollector Errors(Out, Names);
  CompilerInstance Compiler(std::move(*Invocation));
  Compiler.setVirtualFileSystem(FS);
  Compiler.createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  setUpParser(Compiler);
  Compiler.createFileManager();
  // Volatile files are copied, so that a later change can't reach the text.
  Compiler.setSourceManager(makeIntrusiveRefCnt<SourceManager>(
      Compiler.getDiagnostics(), Compiler.getFileManager(),
      /*UserFilesAreVolatile=*/true));

  Warnings.BeginSourceFile(Compiler.getLangOpts());
  CheckAction Action(Context, Trimmed, Names, Out.Result);
  Compiler.ExecuteAction(Action);
  Warnings.EndSourceFile();

  const SourceManager &SM = Compiler.getSourceManager();
  if (Action.Trimmer) {
    std::set<Gap> Hip;
    for (SourceLocation At : Action.Hip->starts())
      Hip.insert({Gap::Kind::Hip, Names(SM.getFilename(At)),
                  SM.getExpansionLineNumber(At)});
    // HIP seldom parses as C++, which matters only if there is more to check.
    const bool IsOnlyHip = Out.ErrorCount &&
                           (Setup.Flags.IsHip || !Hip.empty()) &&
                           !Action.Trimmer->sawOffloadDirective();
    const std::string &Main = Names(J.File);
    if (IsOnlyHip ? none_of(Hip, [&](const Gap &G) { return G.File == Main; })
                  : Setup.Flags.IsHip && Hip.empty())
      Hip.insert({Gap::Kind::Hip, Main});
    if (IsOnlyHip)
      return {{.Gaps = std::move(Hip)}};
    Out.Result.Gaps = std::move(Hip);
    findCures(Errors.errors(), *Action.Trimmer, SM, Names, Out);
  }

  Converter Convert(SM, Names, Out);
  for (const tidy::ClangTidyError &Error : Warnings.take())
    Convert.add(Error);
  return Out;
}

} // namespace rowmap::cli
