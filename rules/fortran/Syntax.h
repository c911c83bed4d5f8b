//===- Syntax.h - A Fortran program as plain data ---------------*- C++ -*-===//
//
// Flang's parse tree and symbols, copied into two structs, so that only the
// files in flang/ pay for Flang's headers. A node's kind is the name of its
// class in flang/Parser/parse-tree.h, which is the grammar's reference.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_SYNTAX_H
#define ROWMAP_FORTRAN_SYNTAX_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <vector>

namespace rowmap::fortran {

/// An entity, whatever name a `use` or a host gives it.
struct Symbol {
  enum Category { Variable, Constant, Association, Procedure, Binding, Other };
  struct Bounds {
    std::optional<int64_t> Lower, Upper;
  };

  /// The name, where it is declared.
  llvm::StringRef Name;
  Category Kind = Other;
  /// The procedure, program or module that declares it.
  const Symbol *Owner = nullptr;
  /// The bounds of each dimension, as far as they are constant.
  std::vector<Bounds> Shape;
  /// A procedure's dummy arguments; null for an alternate return.
  std::vector<const Symbol *> Dummies;
  /// What a binding calls, and the dummy that gets the object, if any.
  const Symbol *Bound = nullptr;
  std::optional<llvm::StringRef> PassedAs;

  bool IsPointer = false, IsAllocatable = false, IsTarget = false;
  bool IsDummy = false, IsValue = false, IsIntentIn = false, IsSaved = false;
  bool IsDerived = false, IsPolymorphic = false, IsModule = false;
  bool IsPure = false, IsInCommon = false, IsDeclareTarget = false;
  /// Whether it shares storage by `equivalence` or through a Cray pointer.
  bool IsOverlaid = false;
  /// Whether it is an intrinsic, or comes from an intrinsic module.
  bool IsIntrinsic = false;
  /// Whether it is the component that stands for the type that was extended.
  bool IsParent = false;
  bool IsAssumedShape = false;
};

struct Node {
  /// As in "IfConstruct" or "Expr::Add". A list of statements is a "Block", and
  /// a part of a subscript triplet that is left out is "Absent".
  llvm::StringRef Kind;
  /// The source, preprocessed, in lower case and on one line. Empty for kinds
  /// of which Flang keeps none.
  llvm::StringRef Text;
  /// What a "Name" stands for, once names are resolved.
  const Symbol *Entity = nullptr;
  /// The value of a constant integer or logical "Expr", of a "Label", or of a
  /// "Statement"'s label.
  std::optional<int64_t> Value;
  std::vector<Node> Children;

  /// The first child of a kind, or null.
  const Node *child(llvm::StringRef OfKind) const;
  /// The first node of a kind in this tree, its root included, or null.
  const Node *find(llvm::StringRef OfKind) const;
  /// Visits the nodes of a kind in this tree, but none inside another.
  void forEach(llvm::StringRef OfKind,
               llvm::function_ref<void(const Node &)> Visit) const;
  /// The children of a kind.
  std::vector<const Node *> children(llvm::StringRef OfKind) const;
  /// The first node of a kind on the chain of only children, or null.
  const Node *as(llvm::StringRef OfKind) const;
};

/// The name of an OpenMP directive without its blanks, as in "targetexitdata".
/// \p Directive is the node that holds the name and the clauses.
std::string directiveName(const Node &Directive);

} // namespace rowmap::fortran

#endif
