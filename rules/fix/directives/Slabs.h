//===- Slabs.h - Rows that are also used as one block -----------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_SLABS_H
#define ROWMAP_FIX_DIRECTIVES_SLABS_H

#include "rules/fix/directives/FileFacts.h"

namespace rowmap {

/// Whether \p Flat names the block that the rows of \p Wanted are cut from: by
/// that block's name, or as a section of the first row with a product's length.
bool isSlabOf(const Item &Flat, const Request &Wanted, FileFacts &File);

/// An `exit data` of the slab of \p Wanted, if the file never enters that slab;
/// otherwise invalid.
clang::SourceLocation findSlabExit(const Request &Wanted, FileFacts &File);

/// Whether \p Flat names a row of \p Section, itself or through a variable.
bool namesRow(const Item &Flat, const Item &Section);

/// A map of one row of \p Section, in the function of the entry \p D, that
/// starts after that entry and lasts beyond an exit of the table; otherwise
/// invalid.
clang::SourceLocation findOutlastingRow(const Directive &D, const Item &Section,
                                        FileFacts &File);

} // namespace rowmap

#endif
