//===- TableFixer.h - Rewrites pointer tables for any check -----*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_TABLEFIXER_H
#define ROWMAP_FIX_DIRECTIVES_TABLEFIXER_H

#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/convert/Conversions.h"

namespace rowmap {

/// The fix that makes all of \p Rewrites, or the reason why one of them can't
/// be made. They name each directive once, and are in source order. They may
/// lie in any of the units that are linked with \p Any.
llvm::Expected<Fix> fixTables(llvm::ArrayRef<Rewrite> Rewrites, Unit &Any);

/// The fix that puts macros in place of \p Loops, which are this file's part of
/// \p Wanted.
llvm::Expected<Fix> convertLoops(const RewrittenUse &Loops,
                                 const Conversion &Wanted, Unit &File);

/// The `#include` that gives the code at \p User the macro \p Macro of
/// rowmap.h, or why that can't be had.
llvm::Expected<Include> includeFor(llvm::StringRef Macro,
                                   clang::SourceLocation User, Unit &File);

} // namespace rowmap

#endif
