//===- Syntax.h - A Fortran program as plain data ---------------*- C++ -*-===//
//
// Flang's parse tree and symbols, copied into two structs, so that only the
// files in flang/ pay for Flang's headers. A node's kind stands for its class
// in flang/Parser/parse-tree.h, which says what children it has.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_SYNTAX_H
#define ROWMAP_FORTRAN_SYNTAX_H

#include "llvm/Frontend/OpenACC/ACC.h.inc"
#include "llvm/Frontend/OpenMP/OMP.h"
#include <optional>
#include <vector>

namespace rowmap::fortran {

/// A declared entity. All names that `use` or host association give it share
/// one Symbol.
struct Symbol {
  enum Category { Variable, Constant, Association, Procedure, Binding, Other };
  struct Bounds {
    std::optional<int64_t> Lower, Upper;
  };
  /// Where a variable lies in a common block.
  struct CommonBytes {
    llvm::StringRef Block;
    size_t Begin = 0, End = 0;
    bool overlaps(const CommonBytes &Other) const {
      return Block == Other.Block && Begin < Other.End && Other.Begin < End;
    }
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
  /// A variable's derived type, and a type's data components in their order,
  /// inherited ones included.
  const Symbol *Type = nullptr;
  std::vector<const Symbol *> Components;
  /// The variables of a namelist group.
  std::vector<const Symbol *> Listed;
  std::optional<CommonBytes> Common;

  bool IsPointer = false, IsAllocatable = false, IsTarget = false;
  bool IsDummy = false, IsValue = false, IsSaved = false;
  /// Whether it is `intent(in)` or `value`, and so leaves its actual unchanged.
  bool IsInput = false;
  bool IsDerived = false, IsPolymorphic = false, IsModule = false;
  bool IsPure = false;
  /// Whether `declare target` or `acc declare` keeps it on the device.
  bool IsDeclareTarget = false;
  /// Whether CUDA Fortran puts its data where a kernel can reach it.
  bool IsInDeviceMemory = false;
  bool IsOptional = false, IsPrivate = false, IsInitialized = false;
  /// Whether it shares storage by `equivalence` or through a Cray pointer.
  bool IsOverlaid = false;
  /// Whether it is an intrinsic, or comes from an intrinsic module.
  bool IsIntrinsic = false;
  /// Whether it is the component that stands for the type that was extended.
  bool IsParent = false;
  bool IsAssumedShape = false;

  /// Whether it holds the address of its data, and not the data itself.
  bool isSlot() const { return IsPointer || IsAllocatable; }
};

enum class Kind {
  Other,            ///< A class that NodeKinds.def doesn't list.
  Absent,           ///< A part of a subscript triplet that is left out.
  Block,            ///< A list of statements and constructs.
  Label,            ///< The label that a statement refers to.
  LoopBounds,       ///< Any instance of Flang's template of that name.
  Statement,        ///< Likewise.
  AccDirectiveName, ///< The name of a directive that concerns data or devices.
  AccZeroModifier,
  MapAlloc, ///< The map types `alloc`, `release` and `storage`.
  MapFrom,
  MapTo,
  MapToFrom,
#define NODE(Class) Class,
#define NESTED_NODE(Outer, Class) Outer##Class,
#include "rules/fortran/NodeKinds.def"
};

struct Node {
  Kind Tag = Kind::Other;
  /// The source, preprocessed, in lower case and on one line. Empty for kinds
  /// of which Flang keeps none.
  llvm::StringRef Text;
  /// What a Name stands for, once names are resolved.
  const Symbol *Entity = nullptr;
  /// The value of a constant integer or logical Expr, of a Label, or of a
  /// Statement's label.
  std::optional<int64_t> Value;
  /// What an OmpDirectiveName or an OmpDirectiveNameModifier names.
  llvm::omp::Directive Names = llvm::omp::OMPD_unknown;
  /// What an AccDirectiveName names.
  llvm::acc::Directive AccNames = llvm::acc::Directive::ACCD_unknown;
  std::vector<Node> Children;

  template <typename... Kinds> bool is(Kinds... Any) const {
    return ((Tag == Any) || ...);
  }
  const Node &first() const { return Children.front(); }
  const Node &last() const { return Children.back(); }
  /// The first child of a kind, or null.
  const Node *child(Kind Wanted) const;
  /// The first node of a kind in this tree, its root included, or null.
  const Node *find(Kind Wanted) const;
  /// The nodes of some kinds in this tree, in order, but none inside another.
  std::vector<const Node *> findAll(llvm::ArrayRef<Kind> Wanted) const;
  /// The node at the end of the chain of only children. For a designator, that
  /// is a name, a component, an element or a substring.
  const Node &unwrap() const;
  /// The name of the directive whose name and clauses are this node's children,
  /// or null.
  const Node *directiveName() const;
  /// The source from the first to the last character of this tree.
  llvm::StringRef fullText() const;
};

/// Whether the type of \p Object has a slot in its own storage.
bool holdsSlots(const Symbol &Object);

/// The entity of the last name in a designator, or null.
const Symbol *lastEntity(const Node &Designator);

/// Whether \p Designator is the whole of a pointer or of an allocatable.
bool isSlot(const Node &Designator);

} // namespace rowmap::fortran

#endif
