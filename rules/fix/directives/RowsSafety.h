//===- RowsSafety.h - When loops over the rows are right --------*- C++ -*-===//
//
// The `rows` strategy keeps no record of an entry. So it declines what needs
// one, and where the file doesn't show a table's whole life, the loops check at
// run time what they count on.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_ROWSSAFETY_H
#define ROWMAP_FIX_DIRECTIVES_ROWSSAFETY_H

#include "rules/analysis/tables/FileFacts.h"
#include "rules/edit/Fix.h"
#include "rules/fix/directives/Request.h"

namespace rowmap {

struct RowsChecks {
  /// Whether the rows may be adjacent, and be used as one block.
  bool AtEntry = false;
  /// Whether the exit may find other rows than the entry did.
  bool AtExit = false;
  /// Whether the table must be mapped through the user's own pointer, since
  /// that may be on the device too.
  bool NamesPointer = false;
};

/// A refusal of the `rows` strategy that `table` would not make.
struct NeedsTable : llvm::ErrorInfo<NeedsTable, Refusal> {
  static inline char ID = 0;

  NeedsTable(clang::SourceLocation At, const llvm::Twine &Reason)
      : ErrorInfo(At, Reason.str(), "use the 'table' strategy") {}
};

/// What the loops for \p Wanted on \p D must check, or a Refusal.
llvm::Expected<RowsChecks> judgeForRows(const Directive &D,
                                        const Request &Wanted, FileFacts &File);

/// Refuses if two of a directive's \p Tables may be different parts of one.
llvm::Error checkApartForRows(llvm::ArrayRef<const Request *> Tables,
                              FileFacts &File);

} // namespace rowmap

#endif
