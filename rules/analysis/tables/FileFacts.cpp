//===- FileFacts.cpp - What planning needs to know, gathered once ---------===//

#include "rules/analysis/tables/FileFacts.h"

using namespace clang;

namespace rowmap {

FileFacts::FileFacts(const Program &In) : In(In), Vars(In), Tables(In) {
  for (const Directive &D : In.directives()) {
    ByFunction[D.Function].push_back(&D);
    SmallVector<const Directive *, 1> &Instances = ByPlace[D.location()];
    if (!Instances.empty() && Instances.front()->Function->isDependentContext())
      Instances.clear();
    if (Instances.empty() || !D.Function->isDependentContext())
      Instances.push_back(&D);
  }
}

const RowSources &FileFacts::rowSources() {
  return Sources ? *Sources : Sources.emplace(In);
}

ArrayRef<PreprocessorLine> FileFacts::linesOf(FileID File) {
  const auto [Entry, IsNew] = Lines.try_emplace(File);
  if (IsNew)
    Entry->second = preprocessorLines(File, In.context());
  return Entry->second;
}

} // namespace rowmap
