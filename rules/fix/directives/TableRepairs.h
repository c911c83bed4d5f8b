//===- TableRepairs.h - From a table that a kernel uses to a fix -*- C++ -*-==//
//
// What the checks for missing and for unattached rows share: which directives
// name a table, the section that its allocation shows, and one fix for all the
// findings that edit the same directives.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_DIRECTIVES_TABLEREPAIRS_H
#define ROWMAP_FIX_DIRECTIVES_TABLEREPAIRS_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/fix/directives/TableFixer.h"

namespace rowmap {

/// All that one run of a kernel does with the rows of one table.
struct RowUse {
  /// The first access, and the start of its kernel.
  const Access *First;
  const ProgramPoint *Start;
  bool Writes = false;

  const Directive &kernel() const { return *First->When.kernel(); }
};

/// The uses of host rows, through a table, for which \p IsWanted holds.
std::vector<RowUse>
findRowUses(const DataFlow &Flow,
            llvm::function_ref<bool(const Access &)> IsWanted);

/// An item with its directive.
struct Mention {
  const Directive *On;
  DataItem Written;

  const Item &item() const { return *Written.Entry; }
};

/// The items that name each block: a table without its rows, or a row.
class Mentions {
public:
  explicit Mentions(Unit &File);

  llvm::SmallVector<Mention> of(const Memory &Block) const;

private:
  llvm::DenseMap<unsigned, llvm::SmallVector<Mention, 2>> ByBlock;
};

/// The item of the use's kernel that names its table, if there is one.
std::optional<Mention> ownMention(const RowUse &Use);

/// The table as the kernel's directive can name it.
llvm::Expected<Operand> tableAtKernel(const RowUse &Use, Unit &File);

/// The section of \p Table with all its rows, as their allocation shows them at
/// each point of \p On. \p Written, if not null, gives the first dimension.
/// The rows must be host memory that is \p Wanted at all those points.
llvm::Expected<Item> wholeSection(const Directive &On, const Operand &Table,
                                  const Item *Written, Presence Wanted,
                                  Unit &File);

/// Whether \p Named is `a[i][...]`, and not a row under a name of its own.
bool namesSlot(const Mention &Named);
/// Whether it is `a[0][...]`, which may be meant for all the rows.
bool namesSlab(const Mention &Named, const clang::ASTContext &Context);

/// Refuses if an item that names the table alone would overwrite its slots.
llvm::Error checkTableItems(const RowUse &Use, Unit &File);

/// Makes each `a[0][0:n * m]` a map of the table with its rows.
llvm::Expected<std::vector<Rewrite>>
replaceSlabs(const RowUse &Use, llvm::ArrayRef<Mention> Slabs, Unit &File);

/// For \p Row, `a[i][0:m]` with `i` as \p Index, the section of all rows from
/// \p Lower up to \p End.
llvm::Expected<Item> sectionOfRows(const Item &Row, const clang::Decl &Index,
                                   const Operand &Lower, const Operand &End,
                                   const clang::ASTContext &Context);

/// A finding, and what it needs of each directive.
struct Repair {
  Finding Found;
  std::vector<Rewrite> Rewrites;
  /// Other edits that go with them.
  std::vector<Edit> Edits;

  /// Takes the rewrites, or the refusal's reason and remedy as notes.
  void resolve(llvm::Expected<std::vector<Rewrite>> Result);
};

/// The findings, with their fixes. Of those at one place, the first is kept.
std::vector<Finding> finish(std::vector<Repair> Repairs, Unit &File);

} // namespace rowmap

#endif
