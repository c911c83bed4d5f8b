//===- Header.h - Gives a project the rowmap.h it needs ---------*- C++ -*-===//
//
// A fix-it can't create a file, so the command and the editor supply the header
// themselves. Two versions in one program don't share their records, so a copy
// that the project has is used, and all of its copies are renewed together.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_HEADER_H
#define ROWMAP_OUTPUT_HEADER_H

#include "tool/project/Settings.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

inline constexpr llvm::StringLiteral HeaderName = "rowmap.h";

/// This release's header, with its checksum.
llvm::StringRef headerText();

/// Whether \p Code, which may be a fragment, has one of the header's names.
bool usesHeader(llvm::StringRef Code);

/// Where the header is, or will be.
struct HeaderPlace {
  /// The header that fixes include.
  std::string Path;
  /// Whether the user chose \c Path.
  bool IsChosen = false;
  /// The files called rowmap.h that the project includes.
  std::vector<std::string> Included;

  /// Adds the files called rowmap.h among \p Files to \c Included.
  void addIncluded(const std::set<std::string> &Files);
  /// Unless \c Path is chosen, moves it to a header that exists: the first that
  /// is included, or else one on the include path of \p Jobs.
  void preferExisting(llvm::ArrayRef<Job> Jobs, const Settings &S);
};

/// Whether there is a file at \p Path that is not rowmap's header.
bool isForeignHeader(llvm::StringRef Path);

struct HeaderWrite {
  std::string Path;
  /// Absent if the file is to be created.
  std::optional<std::string> Old;
  std::string New;

  /// Writes the file, and makes its directory. Fails if it no longer is \c Old.
  llvm::Error perform() const;
};

struct HeaderPlan {
  /// Empty if there is an obstacle.
  std::vector<HeaderWrite> Writes;
  std::optional<Refusal> Obstacle;
};

enum class HeaderGoal {
  /// A header that this release's fixes can call.
  Sufficient,
  /// This release's very text, as --write-header asks, or a newer one.
  Pristine
};

/// What must be written to reach \p Goal. Neither an edit nor a newer version
/// is ever overwritten. \p Unsaved has text that stands in for the disk's.
HeaderPlan planHeader(const HeaderPlace &Place, HeaderGoal Goal,
                      const FileTexts &Unsaved = {});

} // namespace rowmap::cli

#endif
