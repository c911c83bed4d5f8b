//===- FileFacts.h - What planning needs to know, gathered once -*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_TABLES_FILEFACTS_H
#define ROWMAP_ANALYSIS_TABLES_FILEFACTS_H

#include "rules/analysis/tables/RowSources.h"
#include "rules/analysis/tables/TableUses.h"
#include "rules/model/SourceText.h"

namespace rowmap {

class FileFacts {
public:
  explicit FileFacts(Unit &File) : In(File.program()), Vars(In), Tables(File) {
    for (const Directive &D : In.directives()) {
      ByFunction[D.Function].push_back(&D);
      auto &Instances = ByPlace[D.location()];
      if (!Instances.empty() &&
          Instances.front()->Function->isDependentContext())
        Instances.clear();
      if (Instances.empty() || !D.Function->isDependentContext())
        Instances.push_back(&D);
    }
  }

  llvm::ArrayRef<PreprocessorLine> linesOf(clang::FileID File) {
    const auto [Entry, IsNew] = Lines.try_emplace(File);
    if (IsNew)
      Entry->second = preprocessorLines(File, In.context());
    return Entry->second;
  }

  /// In source order.
  llvm::ArrayRef<const Directive *>
  directivesOf(const clang::FunctionDecl &Function) {
    return ByFunction[&Function];
  }

  /// The directives at the place of \p D: in a template, one for each
  /// instantiation, or the template's own if it has none.
  llvm::ArrayRef<const Directive *> instancesOf(const Directive &D) {
    return ByPlace[D.location()];
  }
  bool isInUse(const Directive &D) {
    return llvm::is_contained(instancesOf(D), &D);
  }

  const RowSources &rowSources() {
    return Sources ? *Sources : Sources.emplace(In);
  }

  const Program &In;
  Variables Vars;
  TableUses Tables;

private:
  std::map<clang::FileID, std::vector<PreprocessorLine>> Lines;
  std::map<const clang::FunctionDecl *, std::vector<const Directive *>>
      ByFunction;
  llvm::DenseMap<clang::SourceLocation, llvm::SmallVector<const Directive *, 1>>
      ByPlace;

  std::optional<RowSources> Sources;
};

} // namespace rowmap

#endif
