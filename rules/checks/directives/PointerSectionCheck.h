//===- PointerSectionCheck.h - Sections across a table ----------*- C++ -*-===//

#ifndef ROWMAP_CHECKS_DIRECTIVES_POINTERSECTIONCHECK_H
#define ROWMAP_CHECKS_DIRECTIVES_POINTERSECTIONCHECK_H

#include "rules/checks/RowmapCheck.h"

namespace rowmap {

/// Finds `a[0:n][0:m]` where `a` is a table of pointers, in one model.
///
/// See docs/checks/rowmap-pointer-section.md and rowmap-acc-pointer-section.md.
class PointerSectionCheck : public RowmapCheck {
public:
  PointerSectionCheck(llvm::StringRef Name,
                      clang::tidy::ClangTidyContext *Context,
                      Model Dialect = Model::OpenMP)
      : RowmapCheck(Name, Context), Dialect(Dialect) {}

private:
  std::vector<Finding> find(Unit &File) override;

  Model Dialect;
};

class AccPointerSectionCheck : public PointerSectionCheck {
public:
  AccPointerSectionCheck(llvm::StringRef Name,
                         clang::tidy::ClangTidyContext *Context)
      : PointerSectionCheck(Name, Context, Model::OpenACC) {}
};

} // namespace rowmap

#endif
