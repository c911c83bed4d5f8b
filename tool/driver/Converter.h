//===- Converter.h - clang-tidy's diagnostics as plain data -----*- C++ -*-===//

#ifndef ROWMAP_DRIVER_CONVERTER_H
#define ROWMAP_DRIVER_CONVERTER_H

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "rules/core/Job.h"

namespace rowmap::cli {

/// The files that a SourceManager has read, by the names that they go by there.
class ReadFiles {
public:
  explicit ReadFiles(const clang::SourceManager &SM) : SM(SM) {}

  /// Takes in what has been read since the last call, and returns the real
  /// paths of the user's files among it.
  std::set<std::string> update();
  const std::string &realPathOf(llvm::StringRef Name);
  /// Nothing if no such file was read.
  std::optional<llvm::StringRef> textOf(llvm::StringRef Path) const;

private:
  const clang::SourceManager &SM;
  unsigned Seen = 0;
  llvm::StringMap<std::string> Paths;
  llvm::StringMap<llvm::StringRef> Texts;
};

/// Adds \p Reported to \p Out, and returns how many are errors.
unsigned convert(llvm::ArrayRef<clang::tidy::ClangTidyError> Reported,
                 ReadFiles &Files, Analysis &Out);

} // namespace rowmap::cli

#endif
