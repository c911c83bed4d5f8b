//===- Conversions.h - The loops that must become macros --------*- C++ -*-===//
//
// The loops of `rows` keep no record of an entry. An exit or an update that
// doesn't name the rows needs that record, and so do the macros of `table`.
// Where the two meet, the loops are replaced.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_CONVERT_CONVERSIONS_H
#define ROWMAP_FIX_DIRECTIVES_CONVERT_CONVERSIONS_H

#include "rules/analysis/tables/TableFacts.h"
#include "rules/edit/Fix.h"

namespace rowmap {

/// Entries and exits that must have one strategy, of which some are loops of
/// `rows`, although a directive or a macro on their table needs `table`.
struct Conversion {
  /// That directive or macro.
  const LocatedFact *Cause;
  /// The loops, and the ends that aren't rewritten yet.
  std::vector<const LocatedFact *> Members;
};

/// The conversions of the whole program, as far as its facts are known. Each
/// file finds the same ones, and makes its own part of them.
class Conversions {
public:
  explicit Conversions(Unit &File);

  /// The conversion that the fact \p Loops is a member of, or null.
  const Conversion *of(const TableFact &Loops) const;
  /// The conversion with a member that may be about \p Subject, or null.
  const Conversion *about(const TableFact &Subject) const;

  /// Refuses, at \p At, unless all members of \p Wanted can be converted. One
  /// that was left would no longer fit the others.
  llvm::Error check(const Conversion &Wanted, clang::SourceLocation At);

  /// The edits that turn the loops of \p Use into macros, without the
  /// `#include`. None if the user has edited the loops, or `table` can't do
  /// what they do.
  const std::vector<Edit> &editsFor(const RewrittenUse &Use);

  /// This file's facts, which say whether its loops can be converted.
  std::vector<TableFact> factsForOtherFiles();

private:
  Unit &File;
  std::map<const RewrittenUse *, std::vector<Edit>> Edits;
  std::vector<Conversion> All;
};

} // namespace rowmap

#endif
