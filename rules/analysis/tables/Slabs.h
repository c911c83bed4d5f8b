//===- Slabs.h - Rows that are also used as one block -----------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_SLABS_H
#define ROWMAP_ANALYSIS_TABLES_SLABS_H

#include "rules/analysis/tables/FileFacts.h"

namespace rowmap {

/// Whether \p Flat names the slab of \p Section, which is the block that its
/// rows are cut from: by that block's name, or as a section of the first row
/// whose length is a product. \p Replaced is the item, if any, that Section is
/// to take the place of.
bool isSlabOf(const Item &Flat, const Item &Section, const Item *Replaced,
              FileFacts &File);

/// An `exit data` of the slab of \p Section, if the file never enters that
/// slab; otherwise invalid.
clang::SourceLocation findSlabExit(const Item &Section, const Item *Replaced,
                                   FileFacts &File);

/// Whether \p Flat names a row of \p Section, itself or through a variable.
bool namesRow(const Item &Flat, const Item &Section);

/// A map of one row of \p Section, in the function of the entry \p D, that
/// starts after that entry and lasts beyond an exit of the table; otherwise
/// invalid.
clang::SourceLocation findOutlastingRow(const Directive &D, const Item &Section,
                                        FileFacts &File);

} // namespace rowmap

#endif
