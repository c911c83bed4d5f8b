//===- Workspace.h - What the hooks know of the editor's files --*- C++ -*-===//
//
// clangd's own state is out of reach, so the hooks keep the little that they
// need to place rowmap.h. Any thread may call these functions.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_TOOL_CLANGD_WORKSPACE_H
#define ROWMAP_TOOL_CLANGD_WORKSPACE_H

#include "tool/output/Header.h"

namespace rowmap::clangd {

/// Remembers how a file is compiled, if it is open.
void noteCommand(const cli::Job &J);

/// Decides, before a parse, which header the fixes in the open \p File include.
/// \p Configured is the user's choice, or empty. Returns the header's path.
std::string placeHeader(llvm::StringRef File, llvm::StringRef Configured);

/// The last decision of placeHeader() for \p File.
cli::HeaderPlace headerPlaceOf(llvm::StringRef File);

/// The editor's text of each open file called rowmap.h.
cli::FileTexts openHeaders();

} // namespace rowmap::clangd

#endif
