//===- Effects.h - What host-only functions may change ----------*- C++ -*-===//
//
// A tree of calls can be far larger than its text. For one that offloads
// nothing, the text alone shows enough to step over it.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_EFFECTS_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_EFFECTS_H

#include "rules/analysis/flow/transfer/CallGraph.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace rowmap::flow {

/// What a function may do to memory other than its own local variables.
struct Effects {
  /// The globals that it names, except numbers that it only reads, each as
  /// Linkage::canonical() gives it.
  llvm::SmallSetVector<const clang::VarDecl *, 4> Globals;
  /// Whether it stores through a pointer, or into a global array or struct.
  bool WritesData = false;
  /// Whether it stores pointers there, or hands them to code that may.
  bool MovesPointers = false;
  /// Whether it calls code of the user's that no linked file has.
  bool RunsUnseen = false;
};

class EffectTable {
public:
  EffectTable(const CallGraph &Calls, const Linkage &Link)
      : Calls(Calls), Link(Link) {}

  /// The effects of \p Function together with all that it calls.
  const Effects &of(const clang::FunctionDecl &Function);

private:
  const CallGraph &Calls;
  const Linkage &Link;
  std::map<const clang::FunctionDecl *, Effects> Own, Whole;
};

} // namespace rowmap::flow

#endif
