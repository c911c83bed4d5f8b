//===- Plan.h - A decided rewrite, ready to print ---------------*- C++ -*-===//
//
// All is text here: an emitter needs no AST, and decides nothing about safety.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_EMIT_PLAN_H
#define ROWMAP_FIX_DIRECTIVES_EMIT_PLAN_H

#include "rules/edit/Fix.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/emit/Walk.h"

namespace rowmap {

/// For `rows`: the variable that points to the elements of one dimension.
struct LoopPointer {
  /// \c Type is a result of pointerType().
  std::string Name, Type;
  /// Whether the elements are pointers that can't be assigned to.
  bool HasConstSlots = false;
};

struct TablePlan {
  /// The table, as an operand.
  std::string Table;
  /// The section, which has no dimensions for a bare pointer. A true array
  /// between two tables is taken whole, and has no bounds.
  Shape Extents;
  MapType Type = MapType::ToFrom;
  bool Always = false, Present = false;
  /// Whether an exit drops all references.
  bool Deletes = false;
  /// Any other modifiers, such as "zero" or "mapper(id)".
  std::vector<std::string> Modifiers;

  // For `table` alone.

  /// The variable that a construct's end gets the section from.
  std::string Name;
  /// Whether anything may look a row up by its host address while it is mapped.
  bool RowsMayBeNamed = true;
  /// Set if it is no table, but objects that are copied with their targets.
  std::optional<Walk> Deep;

  // For `rows` alone.

  /// One for each dimension.
  llvm::SmallVector<LoopPointer, 3> Pointers;

  /// Whether the entry must stop if it finds that rows are adjacent.
  bool ChecksEntry = false;
  /// Whether the exit must stop if it finds other rows than were entered.
  bool ChecksExit = false;
};

/// A variable that holds an operand of the directive.
struct Saved {
  /// \c Type is what precedes the name in a declaration.
  std::string Type, Name, Value;
};

/// An item of the directive that holds a table or its rows, and so must be on
/// the device before them and leave after them.
struct Container {
  std::string Item;
  MapType Type;
};

struct Plan {
  Strategy Chosen = Strategy::Table;
  Model Dialect = Model::OpenMP;
  DirectiveKind Kind = DirectiveKind::Kernel;
  Language Written;
  /// In order of evaluation.
  std::vector<Saved> Variables;
  /// The user's variables that only the parts which the fix drops name, and
  /// which must stay in use.
  std::vector<std::string> OtherwiseUnused;
  /// Directives that wait for what the directive was to wait for.
  std::vector<std::string> Waits;
  /// Whether the kernel keeps its `nowait` or `async` instead.
  bool StaysDeferred = false;
  /// The values of the `if` and `device` clauses; empty where there is none.
  std::string Condition, Device;
  /// A name for the index of each level's loop.
  llvm::SmallVector<std::string, 3> Indices;
  /// For `rows`: names for the variables of an exit's check.
  std::string WasPresent, Neighbours, Differs;
  /// The tables' names, for a comment.
  std::string Subject;

  std::vector<Container> Containers;
  std::vector<TablePlan> Tables;
  /// Whether two of the tables may be different parts of one.
  bool TablesMayOverlap = false;

  /// The changes inside the directive.
  std::vector<Edit> ClauseEdits;
  /// For a region that rowmap made up, the clauses of its directive, if any.
  std::string NewClauses;
  /// Whether the changes leave the directive nothing to do.
  bool RemovesDirective = false;
  /// The comments in a directive that is removed.
  std::vector<std::string> Comments;
  /// The `#if` line that the directive, but not its statement, is under.
  std::string Conditional;
  /// Whether the variables that the fix declares need a block of their own.
  bool NeedsBlock = false;
  std::vector<Note> Notes;

  bool isStructured() const {
    return Kind == DirectiveKind::Kernel || Kind == DirectiveKind::DataRegion;
  }
  bool isOpenMP() const { return Dialect == Model::OpenMP; }
  /// The macro that is defined where the directives count.
  const char *guard() const { return isOpenMP() ? "_OPENMP" : "_OPENACC"; }
};

} // namespace rowmap

#endif
