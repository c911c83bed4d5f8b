//===- Preconditions.h - When there is no right edit ------------*- C++ -*-===//
//
// Each `check` function either succeeds or returns a Refusal.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_PRECONDITIONS_H
#define ROWMAP_FIX_DIRECTIVES_PRECONDITIONS_H

#include "rules/fix/directives/Planner.h"

namespace rowmap {

/// C lets no inline definition call the static functions of rowmap.h.
bool canCallHeader(const clang::FunctionDecl &Function);

/// The macros of rowmap.h take the address of the table's pointer.
bool hasAddress(const clang::Expr &Table);

/// The directive and the items to change are written out in the file.
llvm::Error checkEditable(const Directive &D, llvm::ArrayRef<Request> Requests,
                          const Program &In);

/// Code can be put around the directive, and do what its clauses ask for.
llvm::Error checkSurroundings(const Directive &D, Strategy Chosen,
                              FileFacts &File);

/// The section has a shape that \p Chosen can map, and its rows stay as they
/// are while it is mapped.
llvm::Error checkSection(const Directive &D, const Request &Wanted,
                         Strategy Chosen, FileFacts &File);

/// The `#if` line that \p D is under while its statement, which ends at \p End,
/// is not; empty if they are in the same branch.
llvm::Expected<std::string>
findConditional(const Directive &D, clang::SourceLocation End, FileFacts &File);

/// The `rows` strategy keeps no record of an entry. So it declines what needs
/// one, and where the file doesn't show a table's whole life, the loops check
/// at run time what they count on.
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
