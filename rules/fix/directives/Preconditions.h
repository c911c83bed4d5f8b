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

} // namespace rowmap

#endif
