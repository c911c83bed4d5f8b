//===- Diagnostic.cpp - What an analysis says about a file ----------------===//

#include "rules/core/Diagnostic.h"

using namespace llvm;

namespace rowmap::cli {

bool Edit::addsInclude() const {
  return Old.Length == 0 && StringRef(Text).contains("#include");
}

void Diagnostic::refuse(const Refusal &Why) {
  Edits.clear();
  Fix = {FixState::Refused, Why.Reason};
  FixNotes = {{RefusalLead + Why.Reason, Warning.File, Warning.Offset},
              {Why.Remedy, Warning.File, Warning.Offset}};
}

std::pair<unsigned, unsigned> lineAndColumn(StringRef Text, unsigned Offset) {
  StringRef Before = Text.take_front(Offset);
  return {Before.count('\n') + 1, Before.size() - Before.rfind('\n')};
}

std::string applyEdits(StringRef Text, const std::vector<Edit> &Edits) {
  std::string Result;
  unsigned Copied = 0;
  for (const Edit &E : Edits) {
    assert(Copied <= E.Old.Offset && "edits overlap, or are out of order");
    Result += Text.slice(Copied, E.Old.Offset);
    Result += E.Text;
    Copied = E.Old.end();
  }
  Result += Text.substr(Copied);
  return Result;
}

} // namespace rowmap::cli
