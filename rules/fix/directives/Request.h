//===- Request.h - What a check asks the planner for ------------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_REQUEST_H
#define ROWMAP_FIX_DIRECTIVES_REQUEST_H

#include "rules/core/Strategy.h"
#include "rules/edit/Fix.h"
#include "rules/fix/directives/emit/Walk.h"
#include "rules/model/Directive.h"

namespace rowmap {

/// "On this directive, treat this section as if its table were a true array."
struct Request {
  /// Bounds that rowmap made up must mean the same at the directive as where
  /// they came from. A jagged section has two dimensions.
  Item Section;
  MapType Type = MapType::ToFrom;
  /// The directive's own item that this replaces; both null if it has none.
  DataItem Written = {};
  /// Whether the section stops short of the rows, and yet means those that were
  /// entered.
  bool IsShort = false;

  /// Whether the section is a row or the slab, on an update. That is no fault,
  /// but Clang 19 also copies the `a[i]` of `a[i][0:m]`, and the device's slots
  /// must follow a swap on the host.
  bool IsRow = false;

  /// Whether the section is an ordinary one, which only needs to be written.
  bool IsPlain = false;
  /// Whether Type, and whether Section, correct what is written. Another
  /// request for the same item then takes them over.
  bool HasNewType = false, HasNewBounds = false;
  /// Set if the section is objects that are to be copied with their targets. It
  /// has one dimension then, or none.
  std::optional<Walk> Deep = {};

  /// Whether it is about a table, as other files know one.
  bool isTable() const { return !IsPlain && !Deep; }
  bool meansRows() const {
    return IsShort || IsRow || Deep || Section.crossesTable();
  }
  /// The place of the written item, or else that of its directive \p On.
  clang::SourceLocation location(const Directive &On) const {
    return Written.Entry ? Written.Entry->Range.getBegin() : On.location();
  }
};

/// The requests for one directive.
struct Rewrite {
  const Directive *Target;
  std::vector<Request> Requests;
  /// Edits elsewhere that must be made with them.
  std::vector<Edit> OtherEdits;
};

} // namespace rowmap

#endif
