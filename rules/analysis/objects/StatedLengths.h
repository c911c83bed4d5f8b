//===- StatedLengths.h - Lengths that the user has written down -*- C++ -*-===//
//
// In any of three ways, each inside or about the struct:
//
//   // rowmap: speed[0:count]
//   double *speed __attribute__((counted_by(count)));
//   #pragma omp declare mapper(struct cell c) map(c, c.speed[0:c.count])
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_OBJECTS_STATEDLENGTHS_H
#define ROWMAP_ANALYSIS_OBJECTS_STATEDLENGTHS_H

#include "rules/analysis/flow/DataFlow.h"

namespace rowmap {

struct StatedLength {
  std::string Lower, Length;
  /// The names in it that are no members.
  llvm::SmallVector<std::string, 0> Others;
};

/// The bounds of \p Field, the outermost first; none if nothing states them.
/// The members in them come after \p Prefix.
llvm::SmallVector<StatedLength, 1> statedLengths(const clang::FieldDecl &Field,
                                                 llvm::StringRef Prefix,
                                                 const DataFlow &Flow);

/// The comment that would state the first \p Levels bounds of \p Field.
std::string lineThatStates(const clang::FieldDecl &Field, unsigned Levels);

} // namespace rowmap

#endif
