//===- Summary.h - A program's procedures and their effects -----*- C++ -*-===//
//
// A flow-insensitive summary of each procedure's side effects. The interpreter
// applies it in place of a host-only call that would be too costly to follow.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_SUMMARY_H
#define ROWMAP_FORTRAN_ANALYSIS_SUMMARY_H

#include "rules/fortran/Syntax.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace rowmap::fortran {

/// What a procedure and its callees may do to its dummies, and to the variables
/// of modules, hosts and common blocks.
struct Effects {
  /// Whether it has a directive that offloads, or calls a routine for devices.
  bool Offloads = false;
  /// Whether it calls code whose source is not in the program.
  bool RunsUnseen = false;
  /// The variables that it is seen to assign.
  llvm::SetVector<const Symbol *> Written;
  /// Those that it allocates, associates, or passes to unseen code.
  llvm::SetVector<const Symbol *> Escaped;

  /// Whether \c Escaped has more than plain scalars.
  bool mayRepoint() const;
};

class Summary {
public:
  struct Procedure {
    const Node *Tree = nullptr;
    /// Null for a main program with no name.
    const Symbol *Entity = nullptr;
  };

  explicit Summary(const Node &Program);

  /// The code that a call of \p Callee runs; it has no tree if that is unseen.
  Procedure bodyOf(const Symbol *Callee) const;
  const Effects &effectsOf(const Procedure &Callee) const {
    return EffectsByTree.at(Callee.Tree);
  }

  /// The `acc declare` directives of the procedure \p Tree.
  llvm::ArrayRef<const Node *> declaresOf(const Node &Tree) const {
    return Declares.at(&Tree);
  }

  /// Whether \p Callee is a binding that another type may bind differently.
  bool mayBeOverridden(const Symbol *Callee) const;

  std::map<const Symbol *, Procedure> Procedures;
  bool HasMappers = false;

private:
  class EffectReader;

  /// External and separate module procedures, which callers know by name.
  std::map<llvm::StringRef, Procedure> ByName;
  /// How many types bind each name.
  std::map<llvm::StringRef, unsigned> Bindings;
  std::map<const Node *, Effects> EffectsByTree;
  std::map<const Node *, std::vector<const Node *>> Declares;
};

/// Calls \p Visit for each procedure in \p N, those that it contains included.
void forEachProcedure(const Node &N,
                      llvm::function_ref<void(Summary::Procedure)> Visit);

struct Argument {
  llvm::StringRef Keyword;
  /// The actual argument, and its designator if it is a variable.
  const Node *Tree = nullptr, *Variable = nullptr;
  const Symbol *Dummy = nullptr;
};

/// The name of the procedure or the binding in \p Call.
const Node &calleeOf(const Node &Call);
/// The procedure that \p Call runs, unless a type overrides it; or null.
const Symbol *procedureOf(const Node &Call);
/// Pairs the arguments of \p Call with the dummies of \p Callee, if there is
/// one.
std::vector<Argument> argumentsOf(const Node &Call, const Symbol *Callee);

} // namespace rowmap::fortran

#endif
