//===- Diagnostic.h - What an analysis says about a file --------*- C++ -*-===//
//
// Plain data, free of any parser: each language's reader yields it, and all of
// the command's output is made from it. Files are named by their real paths,
// and positions are byte offsets.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_DIAGNOSTIC_H
#define ROWMAP_CORE_DIAGNOSTIC_H

#include "llvm/ADT/StringRef.h"
#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rowmap::cli {

/// The contents of files, by real path.
using FileTexts = std::map<std::string, std::string>;

struct Span {
  unsigned Offset = 0;
  unsigned Length = 0;

  unsigned end() const { return Offset + Length; }
  auto operator<=>(const Span &) const = default;
};

/// A warning or a note. \c File is empty if it has no place.
struct Message {
  std::string Text;
  std::string File;
  unsigned Offset = 0;
  /// The parts of \c File to underline.
  std::vector<Span> Ranges;
};

struct Edit {
  std::string File;
  Span Old;
  std::string Text;

  /// Whether this only adds `#include` lines, which a file's fixes share.
  bool addsInclude() const;
  auto operator<=>(const Edit &) const = default;
};

/// Why a fix is withheld, and what the user can do about it.
struct Refusal {
  std::string Reason;
  std::string Remedy;
};

struct Finding {
  std::string Check;
  Message Warning;
  std::vector<Message> Notes;
  std::vector<Edit> Edits;

  /// Whether \c Edits, or those of another finding in the file, cure this one.
  bool hasFix() const;
  /// The reason that a "not fixed" note gives.
  std::optional<llvm::StringRef> refusalReason() const;
  /// Whether the directive was only seen as text, so that a parse under other
  /// flags knows better.
  bool wasNotParsed() const;
  /// Drops the fix, and says why in notes.
  void refuse(const Refusal &Why);
};

/// Returns \p Text with \p Edits made, which are in order and don't overlap.
std::string applyEdits(llvm::StringRef Text, const std::vector<Edit> &Edits);

} // namespace rowmap::cli

#endif
