//===- PragmaRecorder.h - What only the preprocessor sees -------*- C++ -*-===//
//
// Hides outer lengths from Sema (see HiddenLengths.h), holds back the errors
// that it reports on those directives until the checks have said whether they
// explain them, and notes the text that the parser never sees.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_PARSE_PRAGMARECORDER_H
#define ROWMAP_MODEL_PARSE_PRAGMARECORDER_H

#include "clang/Basic/Diagnostic.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Pragma.h"
#include <memory>
#include <vector>

namespace rowmap {

/// A compiler error on a directive with a section of several dimensions.
struct HeldError {
  /// The location of the directive's `#`, as in Directive::location().
  clang::SourceLocation Pragma;
  /// The error, then its notes.
  std::vector<clang::StoredDiagnostic> Messages;
  /// Set by a check whose finding says it better; then it is never shown.
  bool IsExplained = false;
};

class PragmaRecorder : public clang::PPCallbacks {
public:
  /// Starts recording. \p PP owns the result.
  static PragmaRecorder &attach(clang::Preprocessor &PP);
  ~PragmaRecorder() override;

  std::vector<HeldError> &heldErrors() { return Held; }

  /// Stops holding errors, and reports once those that aren't explained.
  void releaseErrors();

  /// Inactive `#if` branches outside the system headers.
  llvm::ArrayRef<clang::SourceRange> skippedRanges() const { return Skipped; }

  /// Where each pragma outside the system headers starts.
  llvm::ArrayRef<clang::SourceLocation> pragmas() const { return Pragmas; }

  /// How many lengths were hidden in the pragma that starts at \p Pragma.
  unsigned hiddenLengths(clang::SourceLocation Pragma) const {
    return HiddenLengths.lookup(Pragma);
  }

  void PragmaDirective(clang::SourceLocation Loc,
                       clang::PragmaIntroducerKind Introducer) override;
  void SourceRangeSkipped(clang::SourceRange Range,
                          clang::SourceLocation EndifLoc) override;

private:
  class Handler;
  class ErrorFilter;

  explicit PragmaRecorder(clang::Preprocessor &PP);
  /// The directive of \p Error, if a finding may explain that; or invalid.
  clang::SourceLocation pragmaToHold(const clang::Diagnostic &Error) const;

  clang::Preprocessor &PP;
  std::vector<std::unique_ptr<Handler>> Handlers;
  std::unique_ptr<ErrorFilter> Filter;
  /// The directive that each token of a changed directive belongs to.
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> PragmaOfToken;
  llvm::DenseMap<clang::SourceLocation, unsigned> HiddenLengths;
  std::vector<HeldError> Held;
  std::vector<clang::SourceRange> Skipped;
  std::vector<clang::SourceLocation> Pragmas;
};

} // namespace rowmap

#endif
