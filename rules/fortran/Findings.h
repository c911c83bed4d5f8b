//===- Findings.h - Words and fixes for lost results ------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_FINDINGS_H
#define ROWMAP_FORTRAN_FINDINGS_H

#include "rules/fortran/Sources.h"
#include "rules/fortran/analysis/Losses.h"

namespace rowmap::fortran {

/// Adds to \p Result one finding for each dropped item and copy back, and a gap
/// for each place where the analysis gave up.
void addFindings(const LossReport &Found, Sources &Read, cli::Analysis &Result);

/// A directive that is to be added.
struct Update {
  /// The first word of the directive or the statement that it precedes.
  cli::Message Before;
  /// The first word of the directive whose upper or lower case it follows.
  cli::Message Like;
  struct Item {
    std::string Text;
    /// The associate name through which it is named, if it needs one.
    std::string Alias;
    bool operator==(const Item &) const = default;
  };
  std::vector<Item> Items;
  std::vector<std::string> Clauses;
};

/// \p N as its author wrote it, on one line. Empty if a macro makes that
/// impossible to tell.
std::string spelling(const Node &N, Sources &Read);

/// The update that saves the results of \p L. Fails with the reason for which
/// there is none.
llvm::Expected<Update> planUpdate(const Loss &L, Sources &Read);

/// The lines of \p Plan, in the form and the layout of their file.
cli::Edit emitUpdate(const Update &Plan, Sources &Read);

} // namespace rowmap::fortran

#endif
