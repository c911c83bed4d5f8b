//===- Outline.h - What all runs need to know of a program ------*- C++ -*-===//
//
// The procedures, and what the text of each says that it may do. That is enough
// to step over a host-only call that would be too much work to follow.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_OUTLINE_H
#define ROWMAP_FORTRAN_ANALYSIS_OUTLINE_H

#include "rules/fortran/Syntax.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace rowmap::fortran {

/// What a procedure and its callees may do to its dummies, and to the variables
/// of modules, hosts and common blocks.
struct Effects {
  /// Whether it has a `target` directive, or calls a routine for devices.
  bool Offloads = false;
  bool RunsUnseen = false;
  /// The variables that it is seen to assign.
  llvm::SetVector<const Symbol *> Written;
  /// Those that it allocates, associates, or hands to code that isn't in sight.
  llvm::SetVector<const Symbol *> Moved;

  bool changes(const Symbol *Variable) const {
    return Written.contains(Variable) || Moved.contains(Variable);
  }
  /// Whether Moved has more than plain scalars.
  bool movesPointers() const;
};

class Outline {
public:
  struct Procedure {
    const Node *Tree = nullptr;
    /// Null for a main program with no name.
    const Symbol *Entity = nullptr;
  };

  explicit Outline(const Node &Program);

  /// The code that a call of \p Callee runs; it has no tree if that is unseen.
  Procedure bodyOf(const Symbol *Callee) const;
  const Effects &effectsOf(const Procedure &Callee) const {
    return EffectsByTree.at(Callee.Tree);
  }

  std::map<const Symbol *, Procedure> Procedures;
  /// How many types bind each name.
  std::map<llvm::StringRef, unsigned> Bindings;
  bool HasMappers = false;

private:
  class EffectReader;

  /// External and separate module procedures, which callers know by name.
  std::map<llvm::StringRef, Procedure> ByName;
  std::map<const Node *, Effects> EffectsByTree;
};

/// Calls \p Visit for each procedure in \p N, those that it contains included.
void forProcedures(const Node &N,
                   llvm::function_ref<void(Outline::Procedure)> Visit);

struct Argument {
  llvm::StringRef Keyword;
  /// The variable that \c Tree is, if it is one.
  const Node *Tree = nullptr, *Variable = nullptr;
  const Symbol *Dummy = nullptr;
};

/// The name by which \p Call calls.
const Node &calleeOf(const Node &Call);
std::vector<Argument> argumentsOf(const Node &Call, const Symbol *Callee);

} // namespace rowmap::fortran

#endif
