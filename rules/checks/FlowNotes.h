//===- FlowNotes.h - Notes that show the path to a fault --------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_FLOWNOTES_H
#define ROWMAP_CHECKS_FLOWNOTES_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/checks/Finding.h"

namespace rowmap {

/// \p E as the user wrote it, or as Clang prints it where a macro hides that.
std::string textOf(const clang::Expr &E, const clang::ASTContext &Context);
/// The same in quotes.
std::string quoted(const clang::Expr &E, const clang::ASTContext &Context);

/// Adds "\p Subject allocated here", or "declared", with \p Rest after it. The
/// subject includes its verb: "the rows are".
void noteOrigin(Finding &Found, const Memory &Block, const llvm::Twine &Subject,
                llvm::StringRef Rest = "");

/// Adds the calls that lead to \p When.
void noteCallers(Finding &Found, const Moment &When);

/// The moment of \p Node under the calls of \p Context, or null.
const Moment *momentOf(const clang::Stmt &Node, unsigned Context,
                       const DataFlow &Flow);

/// The moment at which the kernel of \p Inside began, or null.
const Moment *startOfKernel(const Moment &Inside, const DataFlow &Flow);

} // namespace rowmap

#endif
