//===- Graph.h - A function's CFG, reduced to what matters ------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_GRAPH_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_GRAPH_H

#include "rules/model/Program.h"
#include "llvm/ADT/DenseSet.h"
#include <memory>

namespace clang {
class CFG;
} // namespace clang

namespace rowmap::flow {

using Declarations = llvm::DenseSet<const clang::Decl *>;

/// What a statement is nested in.
struct Surroundings {
  /// The innermost kernel or data region.
  const Directive *Region = nullptr;
  /// Whether the host runs it in a team of threads or as a task.
  bool IsConcurrent = false;
};

/// One of: a statement, whose operands are earlier steps, and which for a
/// structured directive is its end; a member initialiser; a destructor.
struct Step {
  const clang::Stmt *Node = nullptr;
  const clang::CXXCtorInitializer *Initializer = nullptr;
  const clang::VarDecl *Destroyed = nullptr;
  Surroundings Around;
};

/// A loop that takes a variable through a range, one at a time.
struct CountedLoop {
  const clang::VarDecl *Counter = nullptr;
  const clang::Expr *Bound = nullptr, *Increment = nullptr;
  bool Descends = false, IncludesBound = false;
};

struct Edge {
  unsigned From, To;
  /// For a two-way branch, the value of the condition that takes it.
  std::optional<bool> Taken;
  bool IsBack = false;
  /// For a `switch`, the constant that takes it; empty for the default.
  std::optional<int64_t> Case;
};

struct Vertex {
  std::vector<Step> Steps;
  llvm::SmallVector<unsigned, 2> In, Out;
  const clang::Expr *Condition = nullptr;
  /// The operand of a `switch`.
  const clang::Expr *Selector = nullptr;
  /// The region of the branch at its end, and of the loop that it heads.
  const Directive *BranchRegion = nullptr, *LoopRegion = nullptr;
  /// Whether it heads a loop, and whether only a `goto` makes that one.
  bool IsHead = false, IsJumpedTo = false;
  /// For the head of a loop statement, that statement.
  const clang::Stmt *Loop = nullptr;
  std::optional<CountedLoop> Counted;
};

/// Vertices with higher numbers come earlier in the text.
struct Graph {
  /// Null if Clang can't build the CFG. Of the variables, only the reads of
  /// those in \p Watched are steps.
  static std::unique_ptr<Graph> of(const clang::FunctionDecl &Function,
                                   const Program &In,
                                   const Declarations &Watched);
  ~Graph();

  std::vector<Vertex> Vertices;
  std::vector<Edge> Edges;
  unsigned Entry = 0, Exit = 0;
  /// Owns the statements that it splits a declaration of several names into.
  std::unique_ptr<clang::CFG> Source;
};

/// Whether \p Object is a variable itself, and not what a reference stands for.
bool isVariable(const clang::Expr &Object);

/// If \p Node makes a pointer of an integer that was just made of one, as
/// `(void *)(size_t)p` does to drop a `const`, that first cast; else null.
const clang::CastExpr *undoneCast(const clang::Stmt &Node);

/// Whether a round of a loop may skip the rest of \p Body.
bool hasContinue(const clang::Stmt &Body);

/// The constructor call that \p Init comes down to, or null.
const clang::CXXConstructExpr *asConstruction(const clang::Expr *Init);

} // namespace rowmap::flow

#endif
