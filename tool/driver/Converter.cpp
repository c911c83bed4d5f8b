//===- Converter.cpp - Turns clang-tidy's diagnostics into plain data -----===//

#include "tool/driver/Converter.h"
#include "rules/core/Paths.h"
#include "rules/core/TidyText.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {

std::set<std::string> ReadFiles::update() {
  std::set<std::string> Own;
  for (; Seen < SM.local_sloc_entry_size(); ++Seen) {
    const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(Seen);
    if (!Entry.isFile())
      continue;
    const SrcMgr::FileInfo &Info = Entry.getFile();
    const std::optional<StringRef> Text =
        Info.getContentCache().getBufferDataIfLoaded();
    if (!Info.getContentCache().OrigEntry || !Text)
      continue;
    Texts[Info.getName()] = *Text;
    if (SrcMgr::isSystem(Info.getFileCharacteristic()))
      continue;
    const std::string &Path = realPathOf(Info.getName());
    Texts[Path] = *Text;
    Own.insert(Path);
  }
  return Own;
}

const std::string &ReadFiles::realPathOf(StringRef Name) {
  auto [Entry, IsNew] = Paths.try_emplace(Name);
  if (IsNew)
    Entry->second = realPath(Name);
  return Entry->second;
}

std::optional<StringRef> ReadFiles::textOf(StringRef Path) const {
  const auto Found = Texts.find(Path);
  return Found == Texts.end() ? std::nullopt : std::optional(Found->second);
}

namespace {

class Converter {
public:
  Converter(ReadFiles &Files, Analysis &Out) : Files(Files), Out(Out) {}

  unsigned ErrorCount = 0;

  void add(const tidy::ClangTidyError &Error) {
    if (auto Facts = dataIn<std::vector<TableFact>>(Error.Message.Message)) {
      Out.Facts = std::move(*Facts);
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
    Out.Findings.push_back(std::move(F));
  }

private:
  /// Keeps the text of the file \p Name, and returns its real path.
  std::string mention(StringRef Name) {
    const std::optional<StringRef> Text = Files.textOf(Name);
    if (!Text)
      return "";
    return Out.Texts.try_emplace(Files.realPathOf(Name), *Text).first->first;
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
    unsigned Line = lineAndColumn(Out.Texts[M.File], M.Offset).first;
    Out.Gaps.insert({Gap::Kind::GaveUp, M.File, Line});
  }

  /// Fails the file for a wrong option, a stray NOLINTEND and the like.
  void addProblem(const tooling::DiagnosticMessage &Problem) {
    Message M = convert(Problem);
    std::string Place = "rowmap";
    if (!M.File.empty()) {
      auto [Line, Column] = lineAndColumn(Out.Texts[M.File], M.Offset);
      Place = displayPath(M.File) + ":" + utostr(Line) + ":" + utostr(Column);
    }
    if (!Out.failed())
      Out.FirstError = M;
    Out.Errors += Place + ": error: " + M.Text + "\n";
    ++ErrorCount;
  }

  ReadFiles &Files;
  Analysis &Out;
};

} // namespace

unsigned convert(ArrayRef<tidy::ClangTidyError> Reported, ReadFiles &Files,
                 Analysis &Out) {
  Converter Convert(Files, Out);
  for (const tidy::ClangTidyError &Error : Reported)
    Convert.add(Error);
  return Convert.ErrorCount;
}

} // namespace rowmap::cli
