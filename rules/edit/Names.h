//===- Names.h - Names for generated variables ------------------*- C++ -*-===//

#ifndef ROWMAP_EDIT_NAMES_H
#define ROWMAP_EDIT_NAMES_H

#include "rules/model/Unit.h"
#include "llvm/ADT/StringSet.h"

namespace rowmap {

class Variables;

/// Makes the names of one fix. They neither hide nor are hidden by the user's
/// names, or by those of other fixes.
class Namer {
public:
  /// For code around the directive \p At.
  Namer(const Directive &At, Variables &Vars);
  /// For code next to each of \p Users, of which there is at least one.
  Namer(llvm::ArrayRef<const clang::Stmt *> Users, Unit &File);

  /// A name for a variable in one of the user's blocks: \p Wanted, with a
  /// number if the function or another of its fixes has that name.
  std::string reserve(const llvm::Twine &Wanted);

  /// A name for a variable in a generated block or loop: the first of
  /// \p Choices that hides nothing, or else the last with a number. The same
  /// choices give the same name again.
  std::string local(llvm::ArrayRef<std::string> Choices) const;

private:
  struct Site {
    const clang::FunctionDecl *Function;
    clang::SourceLocation Location;
  };

  void addName(const clang::Stmt &Node);
  bool isTaken(llvm::StringRef Name) const;
  bool isVisible(clang::IdentifierInfo &Name, const Site &At) const;

  Variables &Vars;
  llvm::SmallVector<Site, 1> Sites;
  /// The names in the user's code at the sites, and those reserved so far.
  llvm::StringSet<> Used;
};

/// An identifier made of the words in \p Base: "grid_v" for `grid->v`.
std::string stemOf(llvm::StringRef Base);

} // namespace rowmap

#endif
