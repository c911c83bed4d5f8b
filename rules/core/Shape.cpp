//===- Shape.cpp - The blocks that make up a piece of data ----------------===//

#include "rules/core/Shape.h"
#include "llvm/ADT/STLExtras.h"
#include <functional>

using namespace llvm;

namespace rowmap {

Shape Shape::of(Kind What, Bound Length, Shape Target) {
  assert(What != Element && What != Record && "these have no target");
  Shape Result{What, {}, std::move(Length)};
  Result.Parts.push_back(std::move(Target));
  return Result;
}

/// \p Root and the pointers after it, and with \p WithArrays the arrays too.
template <typename Node>
static SmallVector<Node *, 3> chainFrom(Node &Root, bool WithArrays) {
  SmallVector<Node *, 3> Chain;
  for (Node *Next = &Root; !Next->Parts.empty(); Next = &Next->Parts.front()) {
    if (Next->What != Shape::Pointer &&
        !(Next->What == Shape::Array && (WithArrays || Chain.empty())))
      break;
    Chain.push_back(Next);
  }
  return Chain;
}

SmallVector<const Shape *, 3> Shape::dimensions() const {
  return chainFrom(*this, /*WithArrays=*/true);
}

SmallVector<const Shape *, 3> Shape::levels() const {
  return chainFrom(*this, /*WithArrays=*/false);
}

SmallVector<Shape *, 3> Shape::levels() {
  return chainFrom(*this, /*WithArrays=*/false);
}

const Shape &Shape::leaf() const {
  const SmallVector<const Shape *, 3> Levels = levels();
  return Levels.empty() ? *this : Levels.back()->Parts.front();
}

bool Shape::isJagged() const {
  return any_of(dimensions(),
                [](const Shape *Next) { return Next->Length.dependsOnRow(); });
}

bool Shape::holdsPointers() const {
  return What == Pointer || What == Container ||
         any_of(Parts, std::mem_fn(&Shape::holdsPointers));
}

} // namespace rowmap
