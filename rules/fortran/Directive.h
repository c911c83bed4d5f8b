//===- Directive.h - OpenMP and OpenACC directives, read alike --*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_DIRECTIVE_H
#define ROWMAP_FORTRAN_DIRECTIVE_H

#include "rules/core/MapType.h"
#include "rules/fortran/Syntax.h"

namespace rowmap::fortran {

/// The clauses that say whether, where and when a directive takes effect.
constexpr Kind ControlClauses[] = {Kind::OmpClauseIf,     Kind::OmpClauseDevice,
                                   Kind::OmpClauseDepend, Kind::AccClauseIf,
                                   Kind::AccClauseAsync,  Kind::AccClauseWait};

/// A list item with its directive, or a variable that a kernel uses. A call
/// such as `acc_copyin` has its statement for a directive.
struct Mention {
  const Node *Directive = nullptr, *Item = nullptr;
};

struct ListItem {
  enum Purpose {
    Maps,     ///< Or, in an update, moves.
    Asserts,  ///< Is present, or is not to be created.
    Attaches, ///< Or detaches.
    Privatizes,
    Reduces,
    TakesAddress, ///< Stands for a device address.
  };

  Purpose Does = Maps;
  /// The clause, its entry in the clause's list, and that entry's designator,
  /// which a common block lacks.
  const Node *Clause = nullptr, *Object = nullptr, *Designator = nullptr;
  /// Alloc stands for all that copy nothing.
  MapType Type = MapType::Alloc;
  /// As in MapStep.
  bool Always = false, Deletes = false, Holds = false;
  /// False if a modifier, such as a mapper or an iterator, changes its meaning.
  bool IsPlain = true;
};

struct Directive {
  enum Role {
    None, ///< Has nothing to do with a device.
    Kernel,
    Region,
    Enter,
    Exit,
    Update,
    Declare,
    SetDevice,
    Opaque, ///< May do anything.
  };

  Role Is = None;
  bool IsOpenACC = false;
  /// The node whose children are its name and its clauses.
  const Node *Tree = nullptr;
  /// The condition under which it involves the device, or null.
  const Node *Condition = nullptr;
  std::vector<ListItem> Items;
  /// Whether a kernel takes the objects that it doesn't name to be present.
  bool AssumesPresence = false;
};

/// What \p Tree, which has a directive's name, does.
Directive readDirective(const Node &Tree);

/// The role of the directive whose name is \p Name.
Directive::Role roleOf(const Node &Name);

/// Whether \p N is a directive of OpenACC, or a call that acts as one.
bool isOpenACC(const Node &N);

/// The clauses of the directive \p N; none for a call.
llvm::ArrayRef<Node> clausesOf(const Node &N);

/// The directives within \p N, but for those that end a construct.
std::vector<const Node *> directivesIn(const Node &N);

} // namespace rowmap::fortran

#endif
