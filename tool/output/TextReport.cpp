//===- TextReport.cpp - Findings for people to read -----------------------===//

#include "rules/core/Paths.h"
#include "tool/output/Formats.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/TextDiagnostic.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {
namespace {

/// Lets Clang draw messages about text that it hasn't parsed.
class Renderer {
public:
  Renderer(raw_ostream &OS, const FileTexts &Texts,
           const std::map<std::string, std::string> &Names)
      : Printer(OS, Lang, Options) {
    Options.ShowColors =
        OS.has_colors() && StringRef(getenv("NO_COLOR")).empty();
    OS.enable_colors(Options.ShowColors);
    for (const auto &[File, Text] : Texts) {
      auto Given = Names.find(File);
      std::string Name =
          Given == Names.end() ? displayPath(File) : Given->second;
      Starts[File] = Sources.get().getLocForStartOfFile(
          Sources.get().createFileID(MemoryBuffer::getMemBuffer(Text, Name)));
    }
  }

  void print(DiagnosticsEngine::Level Level, const Message &M,
             const Twine &Suffix) {
    SourceLocation Start = Starts.lookup(M.File);
    SmallVector<CharSourceRange> Ranges;
    FullSourceLoc Place;
    if (Start.isValid()) {
      Place = FullSourceLoc(Start.getLocWithOffset(M.Offset), Sources.get());
      for (Span Range : M.Ranges)
        Ranges.push_back(
            CharSourceRange::getCharRange(Start.getLocWithOffset(Range.Offset),
                                          Start.getLocWithOffset(Range.end())));
    }
    Printer.emitDiagnostic(Place, Level, (M.Text + Suffix).str(), Ranges, {});
  }

private:
  SourceManagerForFile Sources{"<none>", ""};
  StringMap<SourceLocation> Starts;
  LangOptions Lang;
  DiagnosticOptions Options;
  TextDiagnostic Printer;
};

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

/// A file that has an entry in \p Names is shown by that name.
void printFindings(raw_ostream &OS, const Report &R,
                   const std::map<std::string, std::string> &Names) {
  Renderer Out(OS, R.Texts, Names);
  auto Print = [&](DiagnosticsEngine::Level Level, ArrayRef<Diagnostic> All) {
    for (const Diagnostic &F : All) {
      Out.print(Level, F.Warning, " [" + F.Check + "]");
      for (const Message &Note : F.allNotes())
        Out.print(DiagnosticsEngine::Note, Note, "");
    }
  };
  Print(DiagnosticsEngine::Warning, R.Findings);
  Print(DiagnosticsEngine::Note, R.Inactive);
  OS.flush();
}

/// Prints how many findings there are, how many have a fix, and why the others
/// have none. \p Outcome says what became of the fixes, as in "fixed".
void printSummary(raw_ostream &OS, const Report &R, ArrayRef<Job> Jobs,
                  StringRef Outcome) {
  std::map<StringRef, unsigned> Reasons;
  std::set<StringRef> Files;
  size_t Fixed = 0;
  for (const Diagnostic &F : R.Findings) {
    Files.insert(F.Warning.File);
    if (F.hasFix())
      ++Fixed;
    else
      ++Reasons[F.Fix.Is == FixState::None
                    ? StringRef("the check offers no fix")
                    : F.Fix.Reason];
  }

  if (R.Findings.empty() && R.Errors.size() < Jobs.size())
    OS << "rowmap: 0 found in "
       << counted(Jobs.size() - R.Errors.size(), "file") << "\n";
  if (!R.Findings.empty())
    OS << "rowmap: " << R.Findings.size() << " found in "
       << counted(Files.size(), "file") << ", " << Fixed << " " << Outcome
       << ", " << R.Findings.size() - Fixed << " left\n";
  for (const auto &[Reason, Count] : Reasons)
    OS << "  " << Count << " left: " << Reason << "\n";
  if (!R.Inactive.empty())
    OS << "rowmap: " << counted(R.Inactive.size(), "note")
       << " on code that the build leaves out\n";
  if (R.Skipped)
    OS << "rowmap: " << counted(R.Skipped, "file")
       << " without offload code not parsed\n";
  if (!R.Gaps.empty())
    OS << "rowmap: " << counted(R.Gaps.size(), "place") << " not checked:\n";
  for (const Gap &G : R.Gaps)
    OS << "  " << displayPath(G.File)
       << (G.Line ? ":" + std::to_string(G.Line) : "") << ": " << G.reason()
       << "\n";
  if (!R.Errors.empty())
    OS << "rowmap: " << counted(R.Errors.size(), "file")
       << " could not be analysed:\n";
  for (const auto &[Index, Errors] : R.Errors)
    OS << "  " << displayPath(Jobs[Index].File) << "\n";
}

} // namespace

void printReport(const Request &R, const Project &P, const Proposal &Made) {
  const Report &Found = Made.Found;
  if (R.OutputFormat == Format::Sarif) {
    printSarif(outs(), Found, Made.Jobs);
  } else {
    std::map<std::string, std::string> Names;
    for (const std::string &Path : R.Paths)
      Names.try_emplace(realPath(Path), Path);
    // Unlike errs(), this stream has a buffer.
    raw_fd_ostream Errors(2, /*shouldClose=*/false);
    printFindings(R.takesOutput() ? Errors : outs(), Found, Names);
  }
  // A fault in '.clang-tidy' is the same for many files.
  std::set<StringRef> Said;
  for (const auto &[Index, Text] : Found.Errors)
    if (Said.insert(Text).second)
      errs() << Text;
  for (const auto &[Index, Text] : Found.Remarks)
    for (StringRef Line : split(StringRef(Text).rtrim(), '\n'))
      if (Said.insert(Line).second)
        errs() << Line << "\n";
  if (!R.BuildDir.empty() || !Found.Findings.empty() || !Found.Errors.empty() ||
      !Found.Gaps.empty())
    printSummary(errs(), Found, Made.Jobs,
                 R.editsFiles() ? "fixed" : "fixable");
  if (size_t Count = P.OtherLanguages.size())
    errs() << "rowmap: " << Count
           << (Count == 1 ? " file in another language"
                          : " files in other languages")
           << " not checked, such as '"
           << displayPath(*P.OtherLanguages.begin()) << "'\n";
}

} // namespace rowmap::cli
