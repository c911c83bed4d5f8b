//===- Sharing.h - Other names for a table's memory -------------*- C++ -*-===//
//
// Rows may be cut from a slab that has a name of its own, and a table may be an
// array inside an object. A fix must allow for what is done with those.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_SHARING_H
#define ROWMAP_FIX_DIRECTIVES_SHARING_H

#include "rules/fix/directives/Planner.h"

namespace rowmap {

/// Whether \p E has the same value before and after the statement of \p D.
bool survives(const Operand &E, const Directive &D, FileFacts &File);

/// Whether the kernel \p D, or another of its items, uses more of the object
/// that has \p Section's pointer as a member.
bool usesMoreOfOwner(const Directive &D, const Item &Section, FileFacts &File);

/// `u`, if \p Section starts from `u[p]` and \p D is a kernel that uses `u`.
const clang::Expr *tableAbove(const Item &Section, const Directive &D,
                              FileFacts &File);

/// Whether the table of \p Section may be on the device without its rows.
bool mayBeMappedAlone(const Item &Section, FileFacts &File);

/// What the structured directive \p D maps that holds the table or the rows of
/// \p Wanted. Refuses if that can't be named again after the statement.
llvm::Expected<std::vector<Container>>
findContainers(const Directive &D, const Request &Wanted, FileFacts &File);

/// Where an object that has the table of \p Section in it, as an array, is
/// copied whole although it is present; otherwise invalid.
clang::SourceLocation findObjectCopy(const Item &Section, const Program &In);

/// The object that has \p Section's pointer as a member, if \p D maps it and
/// the member stays as it is.
std::optional<Container> findOwner(const Directive &D, const Item &Section,
                                   FileFacts &File);

/// Whether the pointer that \p Section starts from may be on the device itself.
bool mayNeedAttaching(const Item &Section, FileFacts &File);

} // namespace rowmap

#endif
