//===- Finding.h - What a check reports -------------------------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_FINDING_H
#define ROWMAP_CHECKS_FINDING_H

#include "rules/edit/Fix.h"
#include <optional>

namespace rowmap {

/// Messages are plain text, not diagnostic format strings.
struct Finding {
  clang::SourceRange Range;
  std::string Message;
  std::vector<Note> Notes;
  std::optional<rowmap::Fix> Fix;
  /// Findings with the same key share the fix that one of them has.
  const void *FixKey = nullptr;
  std::optional<Refusal> Refused;
  /// Whether it is refused because its directive was only seen as text.
  bool WasNotParsed = false;
  /// The place of the finding that holds this one's fix, once fixes are merged.
  clang::SourceLocation FixedWith;

  /// Takes the fix, or the refusal.
  void resolve(llvm::Expected<rowmap::Fix> Result) {
    if (Result)
      Fix = std::move(*Result);
    else
      llvm::handleAllErrors(Result.takeError(),
                            [&](const Refusal &Why) { leave(Why); });
  }

  /// Leaves the fault as it is, and drops any fix.
  void leave(const Refusal &Why) {
    Fix.reset();
    Refused = Why;
  }
};

} // namespace rowmap

#endif
