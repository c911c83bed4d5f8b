//===- Names.h - Names for generated variables ------------------*- C++ -*-===//

#ifndef ROWMAP_EDIT_NAMES_H
#define ROWMAP_EDIT_NAMES_H

#include "rules/analysis/tables/FileFacts.h"
#include "llvm/ADT/StringSet.h"

namespace rowmap {

/// Makes names for one directive's fix that neither hide nor are hidden by the
/// user's, or by those of the fixes around it.
class Names {
public:
  Names(const Directive &At, FileFacts &File);

  /// A new name, which no other fix in the function has.
  std::string lasting(const llvm::Twine &Wanted);

  /// A name for use inside one generated loop: the first of \p Choices that is
  /// free, which is the same each time.
  std::string brief(llvm::ArrayRef<llvm::StringRef> Choices) const;

private:
  bool isTaken(llvm::StringRef Name) const;

  const Directive &At;
  FileFacts &File;
  /// What the directive and its statement name from outside, and the names made
  /// so far.
  llvm::StringSet<> Used;
};

/// An identifier made of the words in \p Base: "grid_v" for `grid->v`.
std::string stemOf(llvm::StringRef Base);

} // namespace rowmap

#endif
