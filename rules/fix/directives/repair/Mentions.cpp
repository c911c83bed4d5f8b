//===- Mentions.cpp - The items that name a table or its rows -------------===//

#include "rules/fix/directives/repair/Mentions.h"
#include "rules/analysis/scope/Variables.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace rowmap {

Mentions::Mentions(Unit &File) {
  const DataFlow &Flow = File.get<DataFlow>();
  for (const Directive &D :
       llvm::make_pointee_range(File.program().linkage().directives()))
    for (const DataItem &Written : dataItems(D)) {
      const Expr &Base = *Written.Entry->Base.Source;
      if (elementOf(objectType(&Base)).isNull())
        continue;
      llvm::SmallSetVector<unsigned, 2> Blocks;
      for (const ProgramPoint &When : Flow.at(*D.Node))
        Blocks.insert_range(When.pointee(Base).Blocks);
      for (const unsigned Id : Blocks)
        ByBlock[Id].push_back({&D, Written});
    }
}

SmallVector<Mention> Mentions::of(const Memory &Block) const {
  SmallVector<Mention> Result;
  for (const unsigned Id : Block.Blocks)
    if (const auto Found = ByBlock.find(Id); Found != ByBlock.end())
      llvm::append_range(Result, Found->second);
  return Result;
}

std::optional<Mention> ownMention(const RowUse &Use) {
  std::optional<Mention> Found;
  for (const DataItem &Written : dataItems(Use.kernel())) {
    const Expr &Base = *Written.Entry->Base.Source;
    // Two tables that are swapped may each be either.
    if (isTableType(objectType(&Base)) &&
        (!Found || namedBy(&Base) == namedBy(Use.First->Root)) &&
        Use.Start->pointee(Base).overlaps(Use.First->Table))
      Found = Mention{&Use.kernel(), Written};
  }
  return Found;
}

bool namesSlot(const Mention &Named) {
  return isa<ArraySubscriptExpr>(Named.item().Base.Source) &&
         objectType(Named.item().Base.Source)->isPointerType();
}

bool namesSlab(const Mention &Named, const ASTContext &Context) {
  return namesSlot(Named) &&
         Operand{cast<ArraySubscriptExpr>(Named.item().Base.Source)->getIdx()}
                 .value(Context) == 0;
}

} // namespace rowmap
