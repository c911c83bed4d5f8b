//===- ExportSarif.cpp - Findings as SARIF --------------------------------===//
//
// Clang's own SARIF writer has no fixes, notes or rule help.
//
//===----------------------------------------------------------------------===//

#include "rules/core/Paths.h"
#include "tool/output/Formats.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace rowmap::cli {
namespace {

constexpr char RootId[] = "%SRCROOT%";

Object text(StringRef Text) { return Object{{"text", jsonText(Text)}}; }

/// A byte that is not UTF-8 counts as one character.
unsigned countCharacters(StringRef Text) {
  unsigned Count = 0;
  for (const UTF8 *At = Text.bytes_begin(); At < Text.bytes_end(); ++Count)
    At +=
        isLegalUTF8Sequence(At, Text.bytes_end()) ? getNumBytesForUTF8(*At) : 1;
  return Count;
}

/// \p Page without its links to other pages, which a code scanner would look
/// for in the user's repository. Each is replaced by how to get to that page.
std::string withoutLocalLinks(StringRef Page) {
  static const Regex Link(R"(\[([^][]+)\]\(([^():# ]+\.md)?(#[^() ]*)?\))");
  std::string Result;
  for (SmallVector<StringRef, 4> Match; Link.match(Page, &Match);
       Page = Page.substr(Match[0].end() - Page.begin())) {
    Result.append(Page.begin(), Match[0].begin());
    Result += Match[1];
    StringRef Target = Match[2];
    if (Target.consume_front("../"))
      Result += (" (`docs/" + Target + "` in rowmap's manual)").str();
    else if (Target.consume_back(".md"))
      Result += (" (`rowmap --explain=" + Target + "`)").str();
  }
  return Result + Page.str();
}

Object rule(const std::string &Check) {
  std::string Summary = withoutLocalLinks(checkSummary(Check));
  std::string Page = withoutLocalLinks(checkPage(Check));
  StringRef Sentence = StringRef(Summary).split(". ").first.rtrim('.');
  return Object{{"id", Check},
                {"shortDescription", text(Sentence.str() + ".")},
                {"fullDescription", text(Summary)},
                {"help", Object{{"text", Page}, {"markdown", Page}}}};
}

/// Code scanners resolve addresses from the top of the repository.
std::string addressRoot() {
  std::string Here = realPath(".");
  return repositoryOf(Here).value_or(Here);
}

class SarifWriter {
public:
  explicit SarifWriter(const Report &R) : R(R) {
    for (const auto &[File, Text] : R.Texts) {
      std::vector<unsigned> &Starts = LineStarts[File];
      Starts.push_back(0);
      for (auto [Offset, C] : enumerate(Text))
        if (C == '\n')
          Starts.push_back(Offset + 1);
    }
  }

  Object run(ArrayRef<Job> Jobs) const;

private:
  Object artifact(StringRef File) const;
  Object region(const std::string &File, Span Bytes) const;
  Object location(const Message &M) const;
  Object fix(const Diagnostic &F) const;
  Object result(const Diagnostic &F) const;
  Object invocation(ArrayRef<Job> Jobs) const;

  const Report &R;
  std::string Root = addressRoot();
  std::map<std::string, std::vector<unsigned>> LineStarts;
};

Object SarifWriter::artifact(StringRef File) const {
  if (!isWithin(File, Root))
    return Object{{"uri", "file://" + percentEncoded(File)}};
  return Object{{"uri", percentEncoded(relativePath(File, Root))},
                {"uriBaseId", RootId}};
}

Object SarifWriter::region(const std::string &File, Span Bytes) const {
  const std::vector<unsigned> &Starts = LineStarts.at(File);
  auto Position = [&](unsigned Offset) {
    unsigned Line = upper_bound(Starts, Offset) - Starts.begin();
    StringRef Before =
        StringRef(R.Texts.at(File)).slice(Starts[Line - 1], Offset);
    if (Line == 1)
      Before.consume_front("\xEF\xBB\xBF");
    return std::pair(Line, countCharacters(Before) + 1);
  };
  auto [StartLine, StartColumn] = Position(Bytes.Offset);
  auto [EndLine, EndColumn] = Position(Bytes.end());
  return Object{{"startLine", StartLine},     {"startColumn", StartColumn},
                {"endLine", EndLine},         {"endColumn", EndColumn},
                {"byteOffset", Bytes.Offset}, {"byteLength", Bytes.Length}};
}

Object SarifWriter::location(const Message &M) const {
  if (M.File.empty())
    return {};
  Span Where{M.Offset, 0};
  for (Span Range : M.Ranges)
    if (Range.Offset <= M.Offset && M.Offset < Range.end())
      Where.Length = Range.end() - M.Offset;
  return Object{
      {"physicalLocation", Object{{"artifactLocation", artifact(M.File)},
                                  {"region", region(M.File, Where)}}}};
}

Object SarifWriter::fix(const Diagnostic &F) const {
  std::map<std::string, Array> ByFile;
  for (const Edit &E : F.Edits) {
    Object Inserted = json::isUTF8(E.Text)
                          ? text(E.Text)
                          : Object{{"binary", encodeBase64(E.Text)}};
    ByFile[E.File].push_back(Object{{"deletedRegion", region(E.File, E.Old)},
                                    {"insertedContent", std::move(Inserted)}});
  }
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  return Object{
      {"description", text("Apply together with the file's other fixes")},
      {"artifactChanges", std::move(Changes)}};
}

Object SarifWriter::result(const Diagnostic &F) const {
  Array Notes;
  for (const Message &Note : F.allNotes()) {
    Object Related = location(Note);
    Related["id"] = Notes.size();
    Related["message"] = text(Note.Text);
    Notes.push_back(std::move(Related));
  }
  Object Result{{"ruleId", F.Check},
                {"ruleIndex", find(allChecks(), F.Check) - allChecks().begin()},
                {"level", "warning"},
                {"message", text(F.Warning.Text)},
                {"locations", Array{location(F.Warning)}},
                {"relatedLocations", std::move(Notes)}};
  if (!F.Edits.empty())
    Result["fixes"] = Array{fix(F)};
  return Result;
}

Object SarifWriter::invocation(ArrayRef<Job> Jobs) const {
  Array Failures;
  auto Add = [&](StringRef Level, StringRef Text, StringRef File,
                 unsigned Line) {
    Object Place{{"artifactLocation", artifact(File)}};
    if (Line)
      Place["region"] = Object{{"startLine", Line}};
    Failures.push_back(Object{
        {"level", Level},
        {"message", text(Text)},
        {"locations", Array{Object{{"physicalLocation", std::move(Place)}}}}});
  };
  for (const auto &[Index, Errors] : R.Errors)
    Add("error", Errors, Jobs[Index].File, /*Line=*/0);
  for (const Gap &G : R.Gaps)
    Add("warning", ("not checked: " + G.reason()).str(), G.File, G.Line);
  return Object{{"executionSuccessful", R.Errors.empty()},
                {"toolExecutionNotifications", std::move(Failures)}};
}

Object SarifWriter::run(ArrayRef<Job> Jobs) const {
  Array Rules, Results;
  for (const std::string &Check : allChecks())
    Rules.push_back(rule(Check));
  for (const Diagnostic &F : R.Findings)
    Results.push_back(result(F));
  for (const Diagnostic &F : R.Inactive) {
    Object Note = result(F);
    Note["level"] = "note";
    Results.push_back(std::move(Note));
  }
  Object Driver{{"name", "rowmap"},
                {"version", ROWMAP_VERSION},
                {"rules", std::move(Rules)}};
  Object Base{
      {"uri", "file://" + percentEncoded(StringRef(Root).rtrim('/')) + "/"}};
  return Object{{"tool", Object{{"driver", std::move(Driver)}}},
                {"originalUriBaseIds", Object{{RootId, std::move(Base)}}},
                {"columnKind", "unicodeCodePoints"},
                {"invocations", Array{invocation(Jobs)}},
                {"results", std::move(Results)}};
}

} // namespace

void printSarif(raw_ostream &OS, const Report &R, ArrayRef<Job> Jobs) {
  Object Log{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                         "errata01/os/schemas/sarif-schema-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Array{SarifWriter(R).run(Jobs)}}};
  OS << formatv("{0:2}\n", json::Value(std::move(Log)));
  OS.flush();
}

} // namespace rowmap::cli
