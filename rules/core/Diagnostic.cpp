//===- Diagnostic.cpp - What an analysis says about a file ----------------===//

#include "rules/core/Diagnostic.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::cli {

static constexpr StringLiteral RefusalPrefix = "not fixed: ";

static bool pointsToSharedFix(const Message &Note) {
  return Note.Text.starts_with("fixed together with");
}

bool Edit::addsInclude() const {
  return Old.Length == 0 && StringRef(Text).contains("#include");
}

bool Finding::hasFix() const {
  return !Edits.empty() || any_of(Notes, pointsToSharedFix);
}

std::optional<StringRef> Finding::refusalReason() const {
  for (const Message &Note : Notes)
    if (StringRef Text = Note.Text; Text.consume_front(RefusalPrefix))
      return Text;
  return std::nullopt;
}

bool Finding::wasNotParsed() const {
  StringRef Reason = refusalReason().value_or("");
  return Reason.ends_with("inactive '#if' branch") ||
         Reason.ends_with("the directive isn't parsed");
}

void Finding::refuse(const Refusal &Why) {
  Edits.clear();
  std::erase_if(Notes, pointsToSharedFix);
  Notes.push_back(
      {RefusalPrefix.str() + Why.Reason, Warning.File, Warning.Offset});
  Notes.push_back({Why.Remedy, Warning.File, Warning.Offset});
}

std::string applyEdits(StringRef Text, const std::vector<Edit> &Edits) {
  std::string Result;
  unsigned Copied = 0;
  for (const Edit &E : Edits) {
    Result += Text.slice(Copied, E.Old.Offset);
    Result += E.Text;
    Copied = E.Old.end();
  }
  Result += Text.substr(Copied);
  return Result;
}

} // namespace rowmap::cli
