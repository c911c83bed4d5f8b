//===- Stores.h - Assignments that change nothing ---------------*- C++ -*-===//
//
// A write leaves nothing stale if the other side has computed the same values,
// or if it takes back an earlier write. Both show in the form of the code, of
// which each front end gives a Sketch.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TIMELINE_STORES_H
#define ROWMAP_CORE_TIMELINE_STORES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace rowmap::timeline {

/// An expression or a statement, in no particular language.
struct Sketch {
  enum Kind {
    Other,
    Number,
    Name,    ///< A variable, a member of its operand, or a function.
    Copy,    ///< A variable that holds the value of its operand.
    Element, ///< An array, and its subscripts.
    Add,
    Subtract,
    Multiply,
    Call,
    Assign, ///< A target, and its new value.
    Scope,  ///< Statements that run one after another, or not at all.
    Loop,   ///< Also a `switch`.
    Break,  ///< It leaves the round of the nearest Loop.
    Jump,   ///< It may leave any scope.
  };
  /// A front end sketches no deeper, and puts in what a variable stands for no
  /// more often along one path.
  static constexpr unsigned MaxDepth = 96, MaxSubstitutions = 5;

  Kind Is = Other;
  std::vector<Sketch> Operands;
  /// A hash that tells one Name, or one Other, from the next.
  size_t Label = 0;
  /// For a Number.
  double Value = 0;
  /// For a Name, whether it may stand for another number at each use.
  bool IsReassigned = false;
  /// For a Name or a Copy, equal while it keeps its value; 0 if unknown.
  unsigned Version = 0;
  /// For an Assign, the front end's node.
  const void *Source = nullptr;
};

/// What a write stores.
struct Store {
  /// Equal for writes that compute an element in the same way; 0 if unknown.
  size_t Recipe = 0;
  /// Equal for writes that give the same values, as long as the versions in
  /// Inputs last; 0 if unknown.
  size_t Outcome = 0;
  llvm::SmallVector<unsigned, 0> Inputs;
  /// The assignment that takes this one back, which may be this one; or null.
  const void *Undoer = nullptr;
  bool Undoes = false;
};

/// The Store::Undoer of each assignment that has one, by Sketch::Source.
using Undoers = llvm::DenseMap<const void *, const void *>;

/// Finds the changes in \p Body that are only tried out, as in
/// `x[i] += h; ...; x[i] -= h` and `old = x[i]; x[i] = 0; ...; x[i] = old`.
void findUndoers(const Sketch &Body, Undoers &Found);

Store storeOf(Sketch Assignment, const Undoers &Known);

} // namespace rowmap::timeline

#endif
