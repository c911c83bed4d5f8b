//===- Includes.h - Adds the headers that a fix needs -----------*- C++ -*-===//

#ifndef ROWMAP_EDIT_INCLUDES_H
#define ROWMAP_EDIT_INCLUDES_H

#include "rules/edit/Fix.h"
#include "rules/model/Program.h"

namespace rowmap {

/// Decides from a file's own text alone, so that a header gets the same edit
/// whichever file includes it.
class IncludePlacer {
public:
  explicit IncludePlacer(const Program &In) : In(In) {}

  /// The edit that adds \p Needed at the top of its file, or nothing if it is
  /// there already.
  std::optional<Edit> place(const Include &Needed);

private:
  /// The preprocessor lines before a file's first token of code.
  struct Preamble {
    clang::FileID File;
    /// The start of the line where a new `#include` goes.
    unsigned Offset = 0;
    /// Each header, with the condition that it is under or an empty one.
    std::vector<std::pair<std::string, std::string>> Headers;
    std::vector<std::string> Macros;
  };
  Preamble scan(clang::FileID File) const;

  const Program &In;
  llvm::DenseMap<clang::FileID, Preamble> Preambles;
};

} // namespace rowmap

#endif
