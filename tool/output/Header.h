//===- Header.h - The text of rowmap.h --------------------------*- C++ -*-===//
//
// The header that rowmap writes ends in a checksum, by which any release can
// tell whether it was edited. Line endings don't count as edits, and neither
// does text above the header's first line, such as a licence.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_HEADER_H
#define ROWMAP_OUTPUT_HEADER_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace rowmap::cli {

inline constexpr llvm::StringLiteral HeaderName = "rowmap.h";

/// This release's header, with its checksum.
llvm::StringRef headerText();

/// The `ROWMAP_VERSION` of headerText().
unsigned headerVersion();

/// Whether \p Text is rowmap's header, of any version, edited or not.
bool isOurHeader(llvm::StringRef Text);

struct HeaderIdentity {
  unsigned Version;
  bool IsEdited;
};

/// Which of rowmap's headers \p Text is, if it is one.
std::optional<HeaderIdentity> identifyHeader(llvm::StringRef Text);

/// This release's header, with the line endings of the header \p Old and with
/// what stands above its first line.
std::string renewedHeader(llvm::StringRef Old);

/// Whether \p Code, which may be a fragment, has one of the header's names.
bool usesHeader(llvm::StringRef Code);

} // namespace rowmap::cli

#endif
