//===- NamedParts.h - Single rows of a table that is entered ----*- C++ -*-===//
//
// For a map of `a[r][0:m]`, compilers write to the device's slot `a[r]`, or to
// `a`, and later kernels lose the row. So where a fix enters the table, such an
// item becomes `a[r:1][0:m]`, which is the same for a true array.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_NAMEDPARTS_H
#define ROWMAP_FIX_DIRECTIVES_NAMEDPARTS_H

#include "rules/fix/directives/TableFixer.h"

namespace rowmap {

/// \p Rewrites, and what must change with them: the maps of a row or a plane of
/// a table that they enter, where that may be on the device.
llvm::Expected<std::vector<Rewrite>> withParts(llvm::ArrayRef<Rewrite> Rewrites,
                                               Unit &Any);

} // namespace rowmap

#endif
