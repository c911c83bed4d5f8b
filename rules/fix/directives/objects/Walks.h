//===- Walks.h - Turns a tree of links into steps ---------------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_WALKS_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_WALKS_H

#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/objects/Subjects.h"

namespace rowmap {

/// The request that puts rowmap.h in place of \p Named. An entry follows the
/// links of \p Tree; for an exit or an update that is null.
llvm::Expected<Request> requestDeepCopy(const Subject &Named, const Reach *Tree,
                                        MapType Type, Unit &File);

/// For one struct whose links all lead to plain data, a section for each.
llvm::Expected<std::vector<std::string>>
memberSections(const Subject &Named, const Reach &Tree, Unit &File);

/// Where the walk at a call starts.
struct WalkRoot {
  enum Kind {
    Object,        ///< Text is the object.
    Pointer,       ///< Text points to it.
    Elements,      ///< Text points to the first of an array.
    LaterElements, ///< Text points into an array.
  };
  Kind What;
  std::string Text;
  clang::SourceLocation Location;
};

/// The walk that follows \p Tree, whose objects are those at the points of
/// \p Call. \p Around is the statement that the call is in.
llvm::Expected<Walk> planWalk(const clang::CallExpr &Call,
                              const clang::Stmt &Around, const WalkRoot &Root,
                              const Reach &Tree, Unit &File);

} // namespace rowmap

#endif
