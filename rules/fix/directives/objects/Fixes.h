//===- Fixes.h - The fixes for objects that hold pointers -------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_FIXES_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_FIXES_H

#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/objects/Subjects.h"

namespace rowmap {

/// Closes \p Open, by rewriting \p Subjects, which findSubjects() gave for it.
llvm::Expected<std::vector<Rewrite>>
mapMissingTargets(const Gap &Open, llvm::ArrayRef<Subject> Subjects,
                  Unit &File);

/// Replaces \p Named, an item with Subscripts, and the exits and updates that
/// may follow it and name the vector alone.
llvm::Expected<std::vector<Rewrite>> mapVectorSection(const Mention &Named,
                                                      Unit &File);

} // namespace rowmap

#endif
