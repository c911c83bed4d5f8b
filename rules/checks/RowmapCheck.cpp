//===- RowmapCheck.cpp - The base of every check --------------------------===//

#include "rules/checks/RowmapCheck.h"
#include "rules/analysis/flow/DataFlow.h"
#include "rules/checks/MergeFixes.h"
#include "rules/core/Diagnostic.h"
#include "rules/core/TidyText.h"
#include "rules/fix/directives/convert/Conversions.h"
#include "rules/model/parse/HiddenLengths.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace clang::tidy;

namespace rowmap {

struct FileChecks {
  Preprocessor &PP;
  PragmaRecorder &Recorder;
  std::vector<RowmapCheck *> Checks;
  /// Both are set once the file is parsed.
  ASTContext *Context = nullptr;
  SourceLocation Begin;
  NoLintDirectiveHandler Comments;
};

/// A file's checks are registered and run one after another, on one thread.
static thread_local std::weak_ptr<FileChecks> Latest;

std::shared_ptr<FileChecks> checksOf(const Preprocessor &PP) {
  const std::shared_ptr<FileChecks> Found = Latest.lock();
  return Found && &Found->PP == &PP && Found->Context ? Found : nullptr;
}

static StringRef option(const ClangTidyContext &Tidy, StringRef Name,
                        StringRef Default) {
  const ClangTidyOptions::OptionMap &All = Tidy.getOptions().CheckOptions;
  const std::string Key = ("rowmap." + Name).str();
  if (llvm::StringSet<> *Known = Tidy.getOptionsCollector())
    Known->insert(Key);
  const auto Found = All.find(Key);
  return Found == All.end() ? Default : StringRef(Found->second.Value);
}

/// Whether the option has the value \p Other rather than \p Default.
static bool choice(ClangTidyContext &Tidy, StringRef Name, StringRef Default,
                   StringRef Other) {
  const StringRef Value = option(Tidy, Name, Default);
  if (Value != Default && Value != Other)
    Tidy.configurationDiag("invalid value '%0' for option 'rowmap.%1'; "
                           "expected '%2' or '%3'",
                           DiagnosticIDs::Error)
        << Value << Name << Default << Other;
  return Value == Other;
}

RowmapCheck::RowmapCheck(StringRef Name, ClangTidyContext *Context)
    : ClangTidyCheck(Name, Context), Tidy(*Context) {
  if (!option(Tidy, "Strategy", "").empty())
    Configured.Strategy = choice(Tidy, "Strategy", "rows", "table")
                              ? Strategy::Table
                              : Strategy::Rows;
  if (choice(Tidy, "CudaStrategy", "staged", "managed"))
    Configured.CudaStrategy = CudaStrategy::Managed;
  Configured.ForNvc = choice(Tidy, "Compiler", "any", "nvc");
  Configured.Header = option(Tidy, "Header", Configured.Header).str();
  Configured.HeaderPath = option(Tidy, "HeaderPath", "");
  Configured.SuppliesHeader = choice(Tidy, "SuppliesHeader", "false", "true");
}

RowmapCheck::~RowmapCheck() = default;

void RowmapCheck::storeOptions(ClangTidyOptions::OptionMap &Stored) {
  Stored["rowmap.Strategy"] =
      Configured.Strategy ? spelling(*Configured.Strategy) : "";
  Stored["rowmap.CudaStrategy"] = spelling(Configured.CudaStrategy);
  Stored["rowmap.Compiler"] = Configured.ForNvc ? "nvc" : "any";
  Stored["rowmap.Header"] = StringRef(Configured.Header);
  Stored["rowmap.HeaderPath"] = StringRef(Configured.HeaderPath);
  Stored["rowmap.SuppliesHeader"] =
      Configured.SuppliesHeader ? "true" : "false";
  Stored["rowmap.MappedTables"] = option(Tidy, "MappedTables", "");
}

void RowmapCheck::readOtherFiles() {
  Configured.OtherFiles = readMappedTables(option(Tidy, "MappedTables", ""));
  if (!answersWithData())
    return;
  if (const auto Given = fromTidyText<std::vector<TableFact>>(
          option(Tidy, TableFactsOption, "")))
    llvm::append_range(Configured.OtherFiles, *Given);
  else
    Tidy.configurationDiag("invalid value for option 'rowmap.%0'",
                           DiagnosticIDs::Error)
        << TableFactsOption;
}

bool RowmapCheck::answersWithData() const {
  return !option(Tidy, TableFactsOption, "").empty();
}

void RowmapCheck::reportFacts(Unit &File) {
  diag(DataMessage, DiagnosticIDs::Remark)
      << toTidyText(File.get<Conversions>().factsForOtherFiles());
}

void RowmapCheck::registerPPCallbacks(const SourceManager &, Preprocessor *PP,
                                      Preprocessor *) {
  Peers = Latest.lock();
  if (!Peers || &Peers->PP != PP || Peers->Context)
    Latest = Peers = std::shared_ptr<FileChecks>(
        new FileChecks{*PP, PragmaRecorder::attach(*PP)});
  Peers->Checks.push_back(this);
}

void RowmapCheck::registerMatchers(ast_matchers::MatchFinder *Finder) {
  Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
}

void RowmapCheck::check(const ast_matchers::MatchFinder::MatchResult &Result) {
  if (!Peers || std::exchange(Peers->Context, Result.Context))
    return;
  Peers->Begin = Result.SourceManager->getLocForStartOfFile(
      Result.SourceManager->getMainFileID());
  llvm::sort(Peers->Checks, [](const RowmapCheck *A, const RowmapCheck *B) {
    return static_cast<const MatchCallback *>(A)->getID() <
           static_cast<const MatchCallback *>(B)->getID();
  });
  checkTogether({{Peers.get()}}, {});
}

void RowmapCheck::addUnit(Unit::Set &To, std::optional<cli::Refusal> ReadOnly) {
  Configured.InEditor = areDiagsSelfContained();
  Configured.ReadOnly = std::move(ReadOnly);
  readOtherFiles();
  To.Units.emplace_back(
      To, Peers->Begin, *Peers->Context, Peers->PP, Peers->Recorder, Configured,
      [this](SourceLocation At, Model Dialect) {
        return isSilenced(At, Dialect == Model::OpenMP
                                  ? "rowmap-pointer-section"
                                  : "rowmap-acc-pointer-section");
      });
}

void checkTogether(ArrayRef<LinkedFile> Files, UnlinkedFiles Others) {
  Unit::Set Linked{Linkage(std::move(Others))};
  for (const LinkedFile &Next : Files)
    Next.Checks->Checks.front()->addUnit(Linked, Next.ReadOnly);

  std::vector<Finding> All;
  std::vector<RowmapCheck *> Owners;
  for (auto [Next, File] : llvm::zip_equal(Files, Linked.Units)) {
    bool NeedsFlow = false;
    for (RowmapCheck *Check : Next.Checks->Checks) {
      for (Finding &Found : withoutRepeats(Check->find(File)))
        if (!Check->isLeftOut(Found.Range.getBegin(), File)) {
          All.push_back(std::move(Found));
          Owners.push_back(Check);
        }
      // The first check to need the analysis says what that has left out.
      if (File.has<DataFlow>() && !std::exchange(NeedsFlow, true))
        for (const Omission &Left : File.get<DataFlow>().omissions())
          if (File.owns(Left.Location))
            Check->diag(Left.Location, "the analysis gave up here: %0",
                        DiagnosticIDs::Remark)
                << Left.Reason;
    }
    Next.Checks->Recorder.releaseErrors();
    reportHiddenErrors(File.program());
  }

  Unit &First = Linked.Units.front();
  const std::vector<size_t> Order = sourceOrder(All, First.program().sources());
  mergeFixes(All, Order, First);
  for (const size_t I : Order)
    Owners[I]->report(All[I]);
  for (auto [Next, File] : llvm::zip_equal(Files, Linked.Units))
    if (RowmapCheck &Check = *Next.Checks->Checks.front();
        Check.answersWithData())
      Check.reportFacts(File);
}

bool RowmapCheck::isLeftOut(SourceLocation Location, const Unit &File) {
  return !File.owns(Location) || isSilenced(Location);
}

bool RowmapCheck::isSilenced(SourceLocation Location) {
  return isSilenced(Location,
                    static_cast<const MatchCallback *>(this)->getID());
}

bool RowmapCheck::isSilenced(SourceLocation Location, StringRef Check) {
  NoLintDirectiveHandler &Comments = Peers->Comments;
  const DiagnosticStorage NoArguments{};
  const Diagnostic Probe(&Peers->PP.getDiagnostics(), Location, 0, NoArguments,
                         "");
  SmallVector<tooling::Diagnostic, 1> Malformed;
  return Comments.shouldSuppress(DiagnosticsEngine::Warning, Probe, Check,
                                 Malformed,
                                 /*AllowIO=*/true, /*EnableNoLintBlocks=*/true);
}

static void addEdits(const DiagnosticBuilder &Out, const Fix &Edits,
                     const SourceManager &Sources) {
  for (Edit Next : Edits.Edits) {
    // Clang would extend a mere removal over the blank after it.
    if (Next.Text.empty() && *Sources.getCharacterData(Next.End) == ' ') {
      Next.End = Next.End.getLocWithOffset(1);
      Next.Text = " ";
    }
    Out << FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(Next.Begin, Next.End), Next.Text);
  }
}

static FixState stateOf(const Finding &Found) {
  if (Found.Fix || Found.FixedWith.isValid())
    return {FixState::Fixed};
  if (!Found.Refused)
    return {};
  return {Found.WasNotParsed ? FixState::NotParsed : FixState::Refused,
          Found.Refused->Reason};
}

/// Spares the user the notes on how a library's macro passes its arguments on.
static SourceLocation beforeSystemMacros(SourceLocation At,
                                         const SourceManager &Sources) {
  SourceLocation Parameter;
  while (Sources.isMacroArgExpansion(At, &Parameter) &&
         Sources.isInSystemMacro(Parameter))
    At = Sources.getImmediateSpellingLoc(At);
  return At;
}

void RowmapCheck::report(const Finding &Found) {
  const SourceManager &Sources = Peers->PP.getSourceManager();
  const SourceLocation At = beforeSystemMacros(Found.Range.getBegin(), Sources);
  // clangd would title a fix of several edits with the whole warning.
  const bool NeedsTitle =
      areDiagsSelfContained() && Found.Fix && Found.Fix->Edits.size() > 1;
  {
    const DiagnosticBuilder Warning = diag(At, "%0");
    Warning << Found.Message << Found.Range;
    if (Found.Fix && !NeedsTitle)
      addEdits(Warning, *Found.Fix, Sources);
  }
  const auto AddNote = [&](SourceLocation Place, StringRef Text) {
    Place = beforeSystemMacros(Place, Sources);
    // clang-tidy drops a note on a NOLINT line, and all that follow it.
    diag(Place.isValid() && !isSilenced(Place) ? Place : At, "%0",
         DiagnosticIDs::Note)
        << Text;
  };
  for (const Note &Next : Found.Notes)
    AddNote(Next.Location, Next.Message);
  // Outside any macro, so that Clang adds no "expanded from" notes to it.
  if (answersWithData())
    diag(Sources.getExpansionLoc(At), DataMessage, DiagnosticIDs::Note)
        << toTidyText(stateOf(Found));
  if (Found.FixedWith.isValid()) {
    AddNote(Found.FixedWith, SharedFixNote);
  } else if (const std::optional<Refusal> &Why = Found.Refused) {
    AddNote(Why->Location, RefusalLead + Why->Reason);
    AddNote(Why->Location, Why->Remedy);
  }
  if (NeedsTitle)
    addEdits(diag(At, "apply rowmap's fix", DiagnosticIDs::Note), *Found.Fix,
             Sources);
}

} // namespace rowmap
