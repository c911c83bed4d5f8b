//===- Sketcher.h - What the assignments of C and C++ store -----*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_SKETCHER_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_SKETCHER_H

#include "rules/core/timeline/Stores.h"
#include "rules/model/Linkage.h"

namespace rowmap::flow {

class Sketcher {
public:
  explicit Sketcher(const Linkage &Link) : Link(Link) {}

  /// A call gives \p Argument to \p Parameter.
  void bind(const clang::ParmVarDecl &Parameter, const clang::Expr &Argument) {
    Arguments[&Parameter] = &Argument;
  }
  /// What \p Assignment stores in the call under way, which is of \p Function.
  timeline::Store storeOf(const clang::Expr &Assignment,
                          const clang::FunctionDecl &Function);

private:
  /// How much further a sketch may go.
  struct Room {
    unsigned Depth = timeline::Sketch::MaxDepth;
    unsigned Substitutions = 0;
  };

  timeline::Sketch sketch(const clang::Stmt &Node, Room Left);
  timeline::Sketch sketchExpr(const clang::Expr &Node, Room Left);
  timeline::Sketch sketchName(const clang::ValueDecl &Named, Room Left);
  bool mayChange(const clang::VarDecl &Variable);

  const Linkage &Link;
  llvm::DenseMap<const clang::VarDecl *, const clang::Expr *> Arguments;
  /// The variables with which some function does more than read them.
  std::optional<llvm::DenseSet<const clang::Decl *>> Changing;
  /// The functions whose assignments are in Undoers.
  llvm::DenseSet<const clang::FunctionDecl *> Searched;
  timeline::Undoers Undoers;
};

} // namespace rowmap::flow

#endif
