//===- Dump.cpp - A state as text, for contributors -----------------------===//

#include "rules/analysis/flow/domain/AbstractHeap.h"

using namespace clang;

namespace rowmap::flow {

static raw_ostream &operator<<(raw_ostream &Out, const Term *T) {
  if (!T)
    return Out << '?';
  if (T->Constant)
    return Out << *T->Constant;
  if (T->Kind == TermKind::Named)
    return Out << *static_cast<const ValueDecl *>(T->Key);
  if (T->Kind == TermKind::Binary)
    return Out << '(' << T->Left << ' '
               << BinaryOperator::getOpcodeStr(BinaryOperatorKind(T->Datum))
               << ' ' << T->Right << ')';
  if (T->Kind == TermKind::Counter)
    return Out << '[' << T->Left << ", " << T->Right << ')';
  return T->Kind == TermKind::Row ? Out << "row" : Out << '$' << T->Id;
}

void AbstractHeap::dump(const State &Now, raw_ostream &Out) const {
  const auto Name = [&](BlockId Id, PathId Path) {
    std::string Fields;
    for (; Path; Path = Paths[Path].first)
      Fields.insert(0, "." + Paths[Path].second->getNameAsString());
    const VarDecl *Variable = Blocks[Id].Variable;
    return (Variable ? Variable->getNameAsString() : "#" + std::to_string(Id)) +
           Fields;
  };
  for (BlockId Id = 1; Id < Blocks.size(); ++Id) {
    if (Blocks[Id].Kind == BlockKind::Temporary)
      continue;
    for (const CellId Cell : Blocks[Id].Cells) {
      const Value *Held = lookup(Now, Cell);
      if (!Held)
        continue;
      Out << "  " << Name(Id, Cells[Cell].second) << " =";
      if (Held->Number)
        Out << ' '
            << (Held->Number->isName() ? Held->Number->Left : Held->Number);
      else if (Held->MayBeOther || Held->isNull())
        Out << (Held->MayBeOther ? " unknown" : " null");
      for (const Target &T : Held->Targets)
        Out << (T.IsCopy ? " copy of &" : " &") << Name(T.Block, T.Path)
            << " + " << T.Offset << " of " << T.Size << " bytes";
      if (Held->Filled)
        Out << ", in " << Held->Filled << " slots";
      Out << '\n';
    }
    if (!Now.Blocks.find(Id))
      continue;
    const BlockState Status = status(Now, Id);
    Out << "  " << Name(Id, 0) << " is "
        << (Status.Life.isMapped()     ? "mapped"
            : Status.Life.isUnmapped() ? "unmapped"
                                       : "perhaps mapped")
        << (Status.Life.hasResults() ? ", written by a kernel" : "")
        << (Status.IsSummary ? ", a summary" : "")
        << (Status.HasEscaped ? ", escaped" : "")
        << (Status.IsFreed ? ", freed" : "") << '\n';
  }
}

} // namespace rowmap::flow
