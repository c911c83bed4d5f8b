//===- Update.h - The fix for lost results ----------------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_UPDATE_H
#define ROWMAP_FORTRAN_UPDATE_H

#include "rules/fortran/Layout.h"
#include "rules/fortran/analysis/Losses.h"

namespace rowmap::fortran {

/// A directive that is to be added.
struct Update {
  /// The first word of the directive or the statement that it precedes.
  cli::Message Before;
  /// The first word of the directive whose upper or lower case it follows.
  cli::Message Like;
  bool IsOpenACC = false;
  struct Item {
    std::string Text;
    /// The associate name through which it is named, if it needs one.
    std::string Alias;
    bool operator==(const Item &) const = default;
  };
  std::vector<Item> Items;
  std::vector<std::string> Clauses;
};

/// The update that saves the results of \p L. Fails with the reason for which
/// there is none.
llvm::Expected<Update> planUpdate(const Loss &L, Sources &Read);

/// The lines of \p Plan, in the form and the layout of their file.
cli::Edit emitUpdate(const Update &Plan, Sources &Read);

} // namespace rowmap::fortran

#endif
