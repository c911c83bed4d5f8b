//===- TidyOptions.h - The checks, and which of them run --------*- C++ -*-===//
//
// Combines `.clang-tidy` files with the command line. Unlike in clang-tidy,
// rowmap's checks are on until something names them, and no others ever run.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_TIDYOPTIONS_H
#define ROWMAP_PROJECT_TIDYOPTIONS_H

#include "clang-tidy/ClangTidyOptions.h"
#include "tool/project/Settings.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

/// The names of rowmap's checks, sorted.
const std::vector<std::string> &allChecks();

/// The page of \p Check in docs/checks, in Markdown; empty if it has none. The
/// pages are built in, so that help and manual are one text.
llvm::StringRef checkPage(llvm::StringRef Check);

/// The first paragraph of that page, on one line.
std::string checkSummary(llvm::StringRef Check);

/// The checks that are on, given the globs of `.clang-tidy` and of --checks.
std::vector<std::string> selectChecks(llvm::StringRef Configured,
                                      llvm::StringRef Requested);

/// Rejects globs of --checks that name no check, or that leave none on.
llvm::Error validateChecks(llvm::StringRef Requested);

/// The options for \p File. Fails if a `.clang-tidy` above it is malformed, or
/// misspells one of rowmap's checks or options.
llvm::Expected<clang::tidy::ClangTidyOptions> tidyOptions(llvm::StringRef File,
                                                          const Settings &S);

/// Whether --checks or the `.clang-tidy` files of \p File have \p Check by its
/// full name.
bool namesCheck(llvm::StringRef File, const Settings &S, llvm::StringRef Check);

/// Whether the configuration for \p File is sound, but leaves no check on.
bool hasAllChecksOff(llvm::StringRef File, const Settings &S);

} // namespace rowmap::cli

#endif
