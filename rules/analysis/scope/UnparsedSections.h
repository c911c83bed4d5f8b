//===- UnparsedSections.h - Sections that aren't in the AST -----*- C++ -*-===//
//
// No rewrite is possible without the AST, but silence would read as "clean".
// So these are found by their tokens, and by the declaration of their name.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_SCOPE_UNPARSEDSECTIONS_H
#define ROWMAP_ANALYSIS_SCOPE_UNPARSEDSECTIONS_H

#include "rules/model/Program.h"
#include "rules/model/parse/PragmaRecorder.h"

namespace rowmap {

struct UnparsedSection {
  enum Cause {
    Inactive,  ///< It is in an `#if` branch that isn't compiled.
    Disabled,  ///< The compiler wasn't told to read its model's directives.
    Container, ///< Its table, or its rows, are objects of a class.
    Dropped,  ///< Clang leaves it out in silence, since a call gives its table.
    Declared, ///< It is on `declare` or `declare mapper`.
  };
  Cause Why;
  clang::SourceRange Range;
  std::string Text, Name;
  /// Null if only inactive text declares the name.
  const clang::ValueDecl *Declaration = nullptr;
};

/// Marks the held errors that the results explain.
std::vector<UnparsedSection> findUnparsedSections(Model Dialect,
                                                  PragmaRecorder &Recorder,
                                                  const Program &In);

} // namespace rowmap

#endif
