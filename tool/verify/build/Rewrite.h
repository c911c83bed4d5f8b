//===- Rewrite.h - Has rowmap fix a copy of the sources ---------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_BUILD_REWRITE_H
#define ROWMAP_VERIFY_BUILD_REWRITE_H

#include "tool/verify/build/CompilerScript.h"

namespace rowmap::verify {

struct Variant {
  /// The name of the program that it leads to.
  std::string Name;
  /// What selects it on rowmap's command line.
  Strings Args;
};

/// The ways of rewriting that \p O asks for and that apply to \p S.
std::vector<Variant> variantsOf(const Options &O, const Sources &S);

struct Rewritten {
  /// The new text of each edited file, by its original's path.
  std::map<std::string, std::string> Texts;
  LineMaps Edited;
  /// The warnings that remain.
  Strings FindingsLeft;
};

/// Runs rowmap on \p Copy, which copySources() has filled.
/// A project's flags come from \p Recorded, unless that is empty.
/// Fails if a file can't be analysed, and before any edit outside the copy.
llvm::Expected<Rewritten> rewrite(const Options &O, const Sources &S,
                                  const Variant &V, const std::string &Copy,
                                  const Recording &Recorded);

} // namespace rowmap::verify

#endif
