//===- Fixes.h - The fixes for objects that hold pointers -------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_FIXES_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_FIXES_H

#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/objects/Subjects.h"

namespace rowmap {

/// Makes \p Subjects map all that kernels need of what they point to.
llvm::Expected<std::vector<Rewrite>>
mapMissingTargets(llvm::ArrayRef<Subject> Subjects, Unit &File,
                  bool MayUseClauses = true);

/// Replaces \p Named, an item with Subscripts, and the exits and updates that
/// may follow it and name the vector alone.
llvm::Expected<std::vector<Rewrite>> mapVectorSection(const Mention &Named,
                                                      Unit &File);

} // namespace rowmap

#endif
