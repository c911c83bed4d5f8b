//===- ClangOptions.h - Sorts flags by Clang's table of options -*- C++ -*-===//

#ifndef ROWMAP_PROJECT_CLANGOPTIONS_H
#define ROWMAP_PROJECT_CLANGOPTIONS_H

#include "rules/core/Job.h"
#include "tool/project/FlagFiles.h"

namespace rowmap::cli {

/// \p Args, the flags that cl or clang-cl gets in \p J, in GCC's spelling.
Words fromMsvc(Words Args, const Job &J);

/// Those of Clang's flags in \p Args that can change what a source means. None
/// of them writes a file or loads code.
Words keepForParsing(llvm::ArrayRef<std::string> Args);

} // namespace rowmap::cli

#endif
