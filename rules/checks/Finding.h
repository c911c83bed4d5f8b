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

  /// Takes the fix, or the refusal's reason and remedy as notes.
  void resolve(llvm::Expected<rowmap::Fix> Result) {
    if (Result)
      Fix = std::move(*Result);
    else
      llvm::handleAllErrors(Result.takeError(),
                            [&](const Refusal &Why) { leave(Why); });
  }

  void leave(const Refusal &Why) {
    Notes.push_back({Why.Location, "not fixed: " + Why.Reason});
    Notes.push_back({Why.Location, Why.Remedy});
  }
};

} // namespace rowmap

#endif
