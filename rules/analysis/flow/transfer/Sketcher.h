//===- Sketcher.h - What the assignments of C and C++ store -----*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_SKETCHER_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_SKETCHER_H

#include "rules/core/timeline/Timeline.h"
#include "rules/model/Linkage.h"

namespace rowmap::flow {

class Sketcher {
public:
  Sketcher(const Linkage &Link, timeline::Timeline &Line)
      : Link(Link), Line(Line) {}

  /// A call gives \p Argument to \p Parameter.
  void bind(const clang::ParmVarDecl &Parameter, const clang::Expr &Argument) {
    change(Parameter);
    Arguments[&Parameter] = &Argument;
  }
  /// A variable, or a field of any object, may get another value.
  void change(const clang::ValueDecl &Named);
  /// What \p Assignment stores in the call under way, which is of \p Function.
  timeline::Store storeOf(const clang::Expr &Assignment,
                          const clang::FunctionDecl &Function);

private:
  /// How much further a sketch may go.
  struct Room {
    unsigned Depth = timeline::Sketch::MaxDepth;
    unsigned Substitutions = 0;
  };
  /// The globals and fields that a function's result depends on, if those and
  /// its arguments are all.
  using Sources = std::optional<llvm::SmallVector<const clang::ValueDecl *, 4>>;

  timeline::Sketch sketch(const clang::Stmt &Node, Room Left);
  timeline::Sketch sketchExpr(const clang::Expr &Node, Room Left);
  timeline::Sketch sketchName(const clang::ValueDecl &Named, Room Left);
  bool mayChange(const clang::VarDecl &Variable);
  Sources sourcesOf(const clang::FunctionDecl &Function);
  timeline::Sketch withVersion(timeline::Sketch Name,
                               const clang::ValueDecl &Named);

  const Linkage &Link;
  timeline::Timeline &Line;
  /// The versions that sketches have used, and that still last.
  llvm::DenseMap<const clang::Decl *, unsigned> Versions;
  unsigned LastVersion = 0;
  llvm::DenseMap<const clang::FunctionDecl *, Sources> Read;
  llvm::DenseMap<const clang::VarDecl *, const clang::Expr *> Arguments;
  /// The variables with which some function does more than read them.
  std::optional<llvm::DenseSet<const clang::Decl *>> Changing;
  /// The functions whose assignments are in Undoers.
  llvm::DenseSet<const clang::FunctionDecl *> Searched;
  timeline::Undoers Undoers;
};

} // namespace rowmap::flow

#endif
