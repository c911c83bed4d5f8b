//===- ExportYaml.cpp - Findings for clang-apply-replacements -------------===//

#include "tool/output/Formats.h"
#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::tooling;

namespace rowmap::cli {

static DiagnosticMessage convert(const Message &From) {
  DiagnosticMessage To(From.Text);
  To.FilePath = From.File;
  To.FileOffset = From.Offset;
  for (Span Range : From.Ranges) {
    FileByteRange &Added = To.Ranges.emplace_back();
    Added.FilePath = From.File;
    Added.FileOffset = Range.Offset;
    Added.Length = Range.Length;
  }
  return To;
}

std::string toReplacementsYaml(const Report &R, StringRef MainFile) {
  // The reader drops two edits at one offset, so the first takes in the rest.
  std::map<std::pair<std::string, unsigned>, Edit> Joined;
  for (const auto &[File, Edits] : R.edits())
    for (const Edit &E : Edits) {
      Edit &Sum = Joined[{File, E.Old.Offset}];
      Sum.Old.Length += E.Old.Length;
      Sum.Text += E.Text;
    }

  TranslationUnitDiagnostics All{MainFile.str(), {}};
  for (const Diagnostic &F : R.Findings) {
    auto &D = All.Diagnostics.emplace_back(
        F.Check, clang::tooling::Diagnostic::Warning,
        sys::path::parent_path(F.Warning.File));
    D.Message = convert(F.Warning);
    for (const Message &Note : F.allNotes())
      D.Notes.push_back(convert(Note));
    for (const Edit &E : F.Edits)
      if (auto Sum = Joined.extract({E.File, E.Old.Offset})) {
        Replacements &Fix = D.Message.Fix[E.File];
        cantFail(Fix.add({E.File, E.Old.Offset, Sum.mapped().Old.Length,
                          Sum.mapped().Text}));
      }
  }
  std::string Text;
  raw_string_ostream Stream(Text);
  yaml::Output Yaml(Stream);
  Yaml << All;
  return Text;
}

} // namespace rowmap::cli
