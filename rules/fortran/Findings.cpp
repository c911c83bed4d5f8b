//===- Findings.cpp - Words and fixes for what the runs show --------------===//

#include "rules/fortran/Findings.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

Span spanOf(const Node &N, Sources &Read) {
  StringRef Text = N.fullText();
  Message First = Read.locate(Text.begin()), Last = Read.locate(Text.end() - 1);
  bool IsSound = First.File == Last.File && First.Offset <= Last.Offset;
  return {First.Offset, IsSound ? Last.Offset + 1 - First.Offset : 0};
}

Message messageAt(const Node &N, const Twine &Text, Sources &Read) {
  Message Result = Read.locate(N.fullText().begin());
  Result.Text = Text.str();
  Result.Ranges = {spanOf(N, Read)};
  return Result;
}

void shareFix(Diagnostic &F, const Diagnostic &Owner) {
  F.FixNotes = {Owner.Warning};
  F.FixNotes.back().Text = SharedFixNote;
}

} // namespace rowmap::fortran
