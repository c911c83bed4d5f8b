//===- Walk.h - What a deep copy follows ------------------------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_EMIT_WALK_H
#define ROWMAP_FIX_DIRECTIVES_EMIT_WALK_H

#include "rules/edit/Layout.h"

namespace rowmap {

/// One statement of the code that names the targets of an object's pointers.
struct Step {
  enum Kind {
    Follow, ///< Subject leads to [Lower, Lower + Length), each with Inner.
    String, ///< Subject leads to a string.
    All,    ///< Subject is a container of plain data, or of such containers.
    For,    ///< Inner, for each Index below Length.
    If,     ///< Inner, unless Subject is null.
    Call,   ///< Subject is the call of a shape function.
  };
  Kind What;
  std::string Subject, Lower, Length, Index;
  std::vector<Step> Inner;
};

/// How rowmap.h is told of an object, or of the elements of a section.
struct Walk {
  /// The object; empty for a section, whose elements Index counts.
  std::string Object, Index;
  /// None for an exit or an update of all that was entered.
  std::vector<Step> Steps;
  /// The edits that define the shape functions that it calls.
  std::vector<Edit> Definitions;
};

/// A function that holds the steps for one type.
struct ShapeFunction {
  std::string Name, Type, Parameter;
  std::vector<Step> Steps;
  bool IsFriend = false, IsC89 = false;
};

/// In C89, whose loops declare nothing, the first line declares all indices.
Code emitSteps(llvm::ArrayRef<Step> Steps, bool IsC89);
/// \p Steps as one statement without its semicolon; empty if they are several.
std::string emitOnOneLine(llvm::ArrayRef<Step> Steps, bool IsC89);
/// The definition, without its comment.
Code emitShape(const ShapeFunction &Function);

} // namespace rowmap

#endif
