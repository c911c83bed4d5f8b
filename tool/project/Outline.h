//===- Outline.h - What a file defines and names, by its tokens -*- C++ -*-===//
//
// Only a parse can say what a name refers to, and parsing every file of a
// project costs too much. An outline is enough to say which files are worth
// parsing together. It errs towards seeing a use; a definition that it misses,
// such as one that a macro makes, is unknown to the analysis.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_OUTLINE_H
#define ROWMAP_PROJECT_OUTLINE_H

#include "tool/project/Tokens.h"
#include "llvm/ADT/SmallVector.h"

namespace rowmap::cli {

/// The hash of an identifier. A clash only adds a file that isn't needed.
using NameId = uint64_t;
NameId nameId(llvm::StringRef Name);

/// A declaration outside any function, or a macro.
struct Entity {
  enum class Kind {
    Function, ///< With its body.
    Variable, ///< Not `extern`.
    Prototype,
    Other, ///< A macro, a type, a class's members, or code of no known form.
  };

  Kind What = Kind::Other;
  /// The names by which code may reach it. Constructors, destructors and
  /// operators go by their class's, or their operands'.
  llvm::SmallVector<NameId, 1> Names;
  /// For a function, the class or namespace that its text gives it; or 0.
  NameId Qualifier = 0;
  /// The other identifiers in it, less those that it plainly declares itself.
  std::vector<NameId> Uses;
  bool IsStatic = false;
  bool MayOffload = false;
  /// Whether its declaration has more than numbers and strings: for a
  /// function, whether a caller may give it data or get data from it.
  bool PassesData = false;
};

using Outline = std::vector<Entity>;

Outline outlineOf(const RawTokens &Tokens);

} // namespace rowmap::cli

#endif
