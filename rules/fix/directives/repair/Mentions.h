//===- Mentions.h - The items that name a table or its rows -----*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_REPAIR_MENTIONS_H
#define ROWMAP_FIX_DIRECTIVES_REPAIR_MENTIONS_H

#include "rules/analysis/flow/DataFlow.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// All that one run of a kernel does with the rows of one table.
struct RowUse {
  /// The first access, and the start of its kernel.
  const Access *First;
  const ProgramPoint *Start;
  bool Writes = false;

  const Directive &kernel() const { return *First->When.kernel(); }
};

/// An item with its directive.
struct Mention {
  const Directive *On;
  DataItem Written;

  const Item &item() const { return *Written.Entry; }
};

/// The items that name each block: a table without its rows, or a row.
class Mentions : SpansFiles {
public:
  explicit Mentions(Unit &File);

  llvm::SmallVector<Mention> of(const Memory &Block) const;

private:
  llvm::DenseMap<unsigned, llvm::SmallVector<Mention, 2>> ByBlock;
};

/// The item of the use's kernel that names its table, if there is one.
std::optional<Mention> ownMention(const RowUse &Use);

/// Whether \p Named is `a[i][...]`, and not a row under a name of its own.
bool namesSlot(const Mention &Named);
/// Whether it is `a[0][...]`, which may be meant for all the rows.
bool namesSlab(const Mention &Named, const clang::ASTContext &Context);

} // namespace rowmap

#endif
