//===- FortranAnalysis.cpp - Analyses a Fortran file ----------------------===//

#include "clang-tidy/GlobList.h"
#include "clang-tidy/NoLintDirectiveHandler.h"
#include "rules/core/FortranRequest.h"
#include "rules/core/Paths.h"
#include "rules/core/timeline/Faults.h"
#include "tool/driver/Analysis.h"
#include "tool/project/Flags.h"
#include "tool/project/Scanner.h"
#include "tool/project/TidyOptions.h"
#include "tool/project/Wrappers.h"
#include "tool/support/Files.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Tooling/Core/Diagnostic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace rowmap::cli {

static Expected<Analysis> runReader(StringRef Reader,
                                    const FortranRequest &Asked) {
  Scratch Folder;
  if (Error E = Folder.create())
    return E;
  std::string Name = displayPath(Asked.Wanted.File);
  std::string Message = joinPath(Folder.path(), FortranMessage);
  if (Error E = savePacked(Message, Asked))
    return E;

  std::string Log = joinPath(Folder.path(), "log"), Problem;
  if (sys::ExecuteAndWait(Reader, {Reader, Folder.path()}, std::nullopt,
                          {"", Log, Log}, 0, 0, &Problem)) {
    if (std::string Said = textOrEmpty(Log); !Said.empty())
      Problem = StringRef(Said).trim().split('\n').first;
    return createStringError("the analysis of '" + Name + "' failed (" +
                             Problem + "); please report this");
  }
  return loadPacked<Analysis>(Message);
}

static void addWrapperFlags(Job &J) {
  if (ArrayRef<std::string> Command = skipLaunchers(J.Command);
      !Command.empty())
    append_range(J.Command, wrapperFlags(Command.front(), J.Directory));
}

/// Whether a NOLINT comment covers any line of the directive that \p F is on.
/// One that is malformed is added to the remarks of \p A.
static bool isSilenced(const Diagnostic &F, Analysis &A) {
  const std::string &File = F.Warning.File;
  StringRef Text = A.Texts.at(File);
  Span Lines{F.Warning.Offset, 0};
  for (Span Directive : A.Directives[File])
    if (Directive.Offset <= Lines.Offset && Lines.end() < Directive.end())
      Lines = Directive;

  clang::SourceManagerForFile Owner(File, Text);
  clang::SourceManager &SM = Owner.get();
  clang::tidy::NoLintDirectiveHandler Handler;
  clang::DiagnosticStorage None;
  for (size_t At = Lines.Offset; At <= Lines.end();) {
    clang::Diagnostic Probe(&SM.getDiagnostics(),
                            SM.getComposedLoc(SM.getMainFileID(), At), 0, None,
                            {});
    SmallVector<clang::tooling::Diagnostic, 1> Faults;
    bool IsCovered =
        Handler.shouldSuppress(clang::DiagnosticsEngine::Warning, Probe,
                               F.Check, Faults, /*AllowIO=*/true,
                               /*EnableNoLintBlocks=*/true);
    for (const clang::tooling::Diagnostic &Fault : Faults)
      if (std::string Remark = "rowmap: note: '" + displayPath(File) +
                               "': " + Fault.Message.Message + "\n";
          !StringRef(A.Remarks).contains(Remark))
        A.Remarks += Remark;
    if (IsCovered)
      return true;
    At = std::min(Text.find('\n', At), Text.size()) + 1;
  }
  return false;
}

/// The models that \p Files, or what they include, have directives of.
static Models modelsIn(ArrayRef<std::string> Files, const Job &J,
                       const ClangFlags &Flags) {
  IncludeSearch How{{{sys::path::parent_path(J.File).str()}},
                    /*IsFortran=*/true};
  FileScan All;
  for (auto [Flag, Value] :
       zip(Flags.Args, drop_begin(Flags.Args, !Flags.Args.empty())))
    if (Flag == "-I")
      How.Dirs.push_back({realPath(Value, J.Directory)});
    else if (Flag == "-D")
      All.Signs |= scanFortran("#define " + Value).Signs;
  All.Signs |= Scanner().follow(Files, J.Directory, How).Whole.Signs;
  return {All.has(FileScan::TargetDirective), All.has(FileScan::AccDirective)};
}

/// Reads each model by itself, since code often has the directives of both on
/// one loop; but both at once if the command turns both on.
static Analysis readEachModel(StringRef Reader, FortranRequest Asked) {
  const Job &J = Asked.Wanted;
  const ClangFlags Flags =
      expectedToOptional(translateCommand(J)).value_or(ClangFlags());
  auto Read = [&](Models Reads) {
    Asked.Reads = Reads;
    Expected<Analysis> Result = runReader(Reader, Asked);
    return Result ? std::move(*Result)
                  : Analysis::failure(toString(Result.takeError()));
  };
  if (Flags.OpenMP && Flags.OpenACC)
    return Read({true, true});

  const bool IsOpenACC =
      Flags.OpenACC || (!Flags.OpenMP && modelsIn(J.File, J, Flags).OpenACC);
  Analysis First = Read({!IsOpenACC, IsOpenACC});
  Models Seen = modelsIn(to_vector(First.Files), J, Flags);
  if (First.failed() || !(IsOpenACC ? Seen.OpenMP : Seen.OpenACC))
    return First;
  Analysis Second = Read({IsOpenACC, !IsOpenACC});
  if (!Second.failed()) {
    if (Second.Remarks == First.Remarks)
      Second.Remarks.clear();
    combine(First, std::move(Second));
    return First;
  }
  if (!Flags.OpenMP && !Flags.OpenACC)
    return Second;
  return withoutModel(std::move(First), IsOpenACC ? "OpenMP" : "OpenACC",
                      Second, J);
}

Analysis analyzeWithFlang(const Job &J, const Settings &S,
                          const Overlay &Files) {
  std::string Reader = installedPath(ROWMAP_FORTRAN_DIR "/rowmap-fortran");
  if (!sys::fs::can_execute(Reader)) {
    if (S.AllowUnchecked)
      return {.Gaps = {{Gap::Kind::NoReader, realPath(J.File)}}};
    return Analysis::failure(
        "'" + displayPath(J.File) +
        "' is Fortran, which this build of rowmap can't read; install "
        "libflang-22-dev and build rowmap again with -DROWMAP_FORTRAN=ON, or "
        "pass --allow-unchecked");
  }
  Expected<clang::tidy::ClangTidyOptions> Options = tidyOptions(J.File, S);
  if (!Options)
    return Analysis::failure(toString(Options.takeError()));
  const clang::tidy::GlobList Checks(*Options->Checks);
  if (none_of(ArrayRef<StringRef>{FortranLossCheck, FortranShallowCheck,
                                  timeline::StaleCheck, timeline::BoundsCheck},
              [&](StringRef Name) { return Checks.contains(Name); }))
    return {};

  FortranRequest Asked{J, S.FortranJobs, Files.Edited};
  Asked.Wanted.IsNamed |= S.ParseAll;
  addWrapperFlags(Asked.Wanted);
  for_each(Asked.Project, addWrapperFlags);
  Analysis Result = readEachModel(Reader, std::move(Asked));
  erase_if(Result.Findings, [&](const Diagnostic &F) {
    return !Checks.contains(F.Check) || isSilenced(F, Result);
  });
  return Result;
}

} // namespace rowmap::cli
