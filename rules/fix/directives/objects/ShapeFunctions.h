//===- ShapeFunctions.h - Where a type's shape is written -------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_SHAPEFUNCTIONS_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_SHAPEFUNCTIONS_H

#include "rules/fix/directives/emit/Walk.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// A place for the shape function of one type.
struct ShapeSite {
  const clang::RecordDecl *Record;
  /// The function goes after the line that ends here, or before the one that
  /// starts here.
  clang::SourceLocation At;
  bool IsBefore = false;
  /// Whether that is in the class, as a friend of it.
  bool IsFriend = false;
  /// The type, as it is named there.
  std::string Type;
};

/// Where a function that the code of \p User calls can describe \p Record;
/// nothing if nowhere. With \p NeedsAccess it must see private members.
std::optional<ShapeSite> findShapeSite(const clang::RecordDecl &Record,
                                       const Directive &User, bool NeedsAccess,
                                       Unit &File);

/// The first of \p Choices that hides nothing in a function at \p Site.
std::string freeName(llvm::ArrayRef<std::string> Choices,
                     const ShapeSite &Site);

/// Gives equal functions one name and one definition.
class ShapeFunctions {
public:
  explicit ShapeFunctions(const Program &In) : In(In) {}

  /// Returns the name of the function with \p Steps, and adds the edit that
  /// defines it to \p Definitions, unless the file has it already.
  std::string define(const ShapeSite &Site, llvm::StringRef Parameter,
                     std::vector<Step> Steps, const Layout &Style,
                     std::vector<Edit> &Definitions);

private:
  const Program &In;
  /// The text of each function so far, by its name, and their order.
  llvm::StringMap<std::pair<std::string, int>> Defined;
};

} // namespace rowmap

#endif
