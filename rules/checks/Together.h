//===- Together.h - Runs the checks over several files at once --*- C++ -*-===//
//
// clang-tidy runs the checks when it has parsed one file, and that is all that
// the plugin and clangd do. The command keeps the ASTs of a group of files, and
// then has their checks run again as over one program.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CHECKS_TOGETHER_H
#define ROWMAP_CHECKS_TOGETHER_H

#include "rules/core/Diagnostic.h"
#include "rules/model/Linkage.h"
#include <memory>

namespace clang {
class Preprocessor;
} // namespace clang

namespace rowmap {

/// The checks of one file. They last only as long as its ASTConsumer.
struct FileChecks;

/// Those that have just run on the file of \p PP, on this thread; or null.
std::shared_ptr<FileChecks> checksOf(const clang::Preprocessor &PP);

struct LinkedFile {
  FileChecks *Checks;
  /// If set, why no fix may span this file and another.
  std::optional<cli::Refusal> ReadOnly;
};

/// Each file's checks report the findings that lie in it. \p Files are in the
/// order of their parses, which share one SourceManager.
void checkTogether(llvm::ArrayRef<LinkedFile> Files, UnlinkedFiles Others);

} // namespace rowmap

#endif
