//===- Amendment.h - The fix for components that a kernel lacks -*- C++ -*-===//
//
// A fix makes the program behave as if a component's data lay inside its
// holder: each directive on the holder gets a counterpart for the component.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_AMENDMENT_H
#define ROWMAP_FORTRAN_AMENDMENT_H

#include "rules/fortran/Sources.h"
#include "rules/fortran/analysis/ShallowMaps.h"
#include <variant>

namespace rowmap::fortran {

/// An object or a component, with those below it that need a directive.
struct Part {
  const Symbol *Entity = nullptr;
  /// How it is mapped or moved; empty if it only leads to others.
  std::optional<MapType> Type;
  /// Whether its data is on the device already, so that it is only attached.
  bool Attaches = false;
  Allocation Has = Allocation::Filled;
  std::vector<Part> Inner;

  /// The part that \p Path leads to, which is added if need be.
  Part &at(llvm::ArrayRef<const Symbol *> Path);
  /// Adds what \p Other, the same object in another context, needs.
  void merge(const Part &Other);
};

/// What is done about one list item, or one deallocation.
struct Amendment {
  enum Action {
    Follow,    ///< The parts of \c Object go where the item does.
    AddHolder, ///< The item's holder comes before it, or leaves after it.
    Remove,
  };

  Action Does = Follow;
  const Event *At = nullptr;
  /// The item, or for AddHolder its holder.
  Part Object;
};

using Plan = std::vector<Amendment>;

/// A value, or the reason for which there is none.
template <typename T> using OrRefusal = std::variant<T, cli::Refusal>;

/// Plans the fix of \p Fault. Its directives may serve other objects too, in
/// any of the \p Runs.
OrRefusal<Plan> planComponents(const ShallowMap &Fault,
                               llvm::ArrayRef<History> Runs, Sources &Read);

/// The same for a component that is mapped without its holder, or before it,
/// where the holder can be entered first.
OrRefusal<Plan> planHolder(const ShallowMap &Fault, Sources &Read);

/// Why no directive can name the components of the object at \p At, if so.
std::optional<cli::Refusal> checkNames(const Event &At, const Part &Object);

/// Refuses \p Whole if a directive that no run reaches, as under a flag or an
/// `#if` that is off, would keep naming one of its objects alone.
std::optional<cli::Refusal> checkIdleDirectives(const Plan &Whole,
                                                llvm::ArrayRef<History> Runs,
                                                Sources &Read);

/// Adds \p New to \p Into, which has one amendment for each item and action.
void merge(Plan &Into, const Amendment &New);

/// The edits of \p All. Fails with the reason for which the text allows none.
llvm::Expected<std::vector<cli::Edit>> emitPlan(const Plan &All, Sources &Read);

/// The designator of the largest holder of the component that \p Item names.
const Node &holderIn(const Node &Item);
/// Its preprocessed text.
llvm::StringRef holderText(const Node &Item);

/// How the kernel of \p Use spells the way to the slot that it follows.
std::string slotName(const Event &Use, Sources &Read);

} // namespace rowmap::fortran

#endif
