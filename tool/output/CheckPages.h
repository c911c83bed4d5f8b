//===- CheckPages.h - What each check is for --------------------*- C++ -*-===//
//
// The pages of docs/checks, built in, so that help and manual are one text.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_CHECKPAGES_H
#define ROWMAP_OUTPUT_CHECKPAGES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace rowmap::cli {

/// The page of \p Check, in Markdown; empty if it has none.
llvm::StringRef checkPage(llvm::StringRef Check);

/// The first paragraph of that page, on one line.
std::string checkSummary(llvm::StringRef Check);

} // namespace rowmap::cli

#endif
