//===- Diagnostic.h - What an analysis says about a file --------*- C++ -*-===//
//
// Plain data, free of any parser: each language's reader yields it, and all of
// the command's output is made from it. Files are named by their real paths,
// and positions are byte offsets.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_DIAGNOSTIC_H
#define ROWMAP_CORE_DIAGNOSTIC_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rowmap {

/// What has become of a finding's fix.
struct FixState {
  enum Kind {
    None,    ///< The check offers no fix.
    Fixed,   ///< Its own edits cure it, or those of another finding.
    Refused, ///< No edit is known to be right.
    /// The directive was only seen as text, so a parse under other flags knows
    /// better.
    NotParsed,
  };

  Kind Is = None;
  /// Why it is \c Refused or \c NotParsed.
  std::string Reason;

  bool operator==(const FixState &) const = default;
};

/// How every front end words a state. Nothing reads these words back.
constexpr char RefusalLead[] = "not fixed: ";
constexpr char SharedFixNote[] = "fixed together with this";

} // namespace rowmap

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

/// A finding of a check, with its fix.
struct Diagnostic {
  std::string Check;
  Message Warning;
  /// The notes that explain the fault.
  std::vector<Message> Notes;
  /// Empty unless it has a fix, and even then another finding may hold them.
  std::vector<Edit> Edits;
  FixState Fix;
  /// The notes that put \c Fix into words.
  std::vector<Message> FixNotes;

  bool hasFix() const { return Fix.Is == FixState::Fixed; }
  bool wasNotParsed() const { return Fix.Is == FixState::NotParsed; }
  /// All notes, in the order in which they are shown.
  auto allNotes() const { return llvm::concat<const Message>(Notes, FixNotes); }
  /// Drops the fix, and says why in notes.
  void refuse(const Refusal &Why);
};

/// Where \p Offset lies in \p Text. Both count from 1, and a column is a byte.
std::pair<unsigned, unsigned> lineAndColumn(llvm::StringRef Text,
                                            unsigned Offset);

/// Returns \p Text with \p Edits made, which are in order and don't overlap.
std::string applyEdits(llvm::StringRef Text, const std::vector<Edit> &Edits);

} // namespace rowmap::cli

#endif
