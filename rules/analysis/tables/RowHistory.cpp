//===- RowHistory.cpp - Changes between an entry and its exit -------------===//

#include "rules/analysis/tables/RowHistory.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace rowmap {

/// The most entries that are followed at once, and the most events that a
/// caller is shown. It keeps the time linear.
constexpr size_t MostEvents = 32;

bool RowChange::concerns(const Item &Section, const ASTContext &Context) const {
  return llvm::any_of(
      llvm::drop_begin(Section.Dimensions), [&](const Dimension &Level) {
        return Level.followsPointer() &&
               Context.hasSimilarType(Level.Indexed, Slot->getType());
      });
}

/// Many programs end by freeing their rows, with no exit before.
static bool mayBeCleanup(const RowChange &Change) {
  const auto *Assignment = dyn_cast<BinaryOperator>(Change.Cause);
  return Change.Frees ||
         (Assignment && isa<IntegerLiteral, GNUNullExpr, CXXNullPtrLiteralExpr>(
                            Assignment->getRHS()->IgnoreParenCasts()));
}

void RowHistory::show(const TableEvent &Next) {
  if (!HasExited && Outward.size() < MostEvents)
    Outward.push_back(Next);
}

void RowHistory::add(const TableEvent &Next, unsigned UnseenExits,
                     ChangedEntries &Found, const ASTContext &Context) {
  if (const auto *Entry = std::get_if<TableEntry>(&Next)) {
    if (Open.size() < MostEvents)
      Open.push_back({Entry->Section, UnseenExits});
  } else if (const auto *Change = std::get_if<RowChange>(&Next)) {
    show(Next);
    for (OpenEntry &Own : Open)
      if (!Own.Change && Change->concerns(*Own.Section, Context)) {
        Own.Change = *Change;
        Own.IsCertain = Own.UnseenExits == UnseenExits && !Change->InKernel &&
                        !mayBeCleanup(*Change);
      }
  } else if (const auto *New = std::get_if<TableReplacement>(&Next)) {
    show(Next);
    llvm::erase_if(Open, [&](const OpenEntry &Own) {
      return !Own.IsCertain &&
             Context.hasSimilarType(objectType(Own.Section->Base.Source),
                                    New->Type);
    });
  } else {
    if (Open.empty() && !std::exchange(HasExited, true))
      Outward.push_back(Next);
    for (const OpenEntry &Own : std::exchange(Open, {}))
      if (Own.Change)
        Found.try_emplace(Own.Section, *Own.Change);
  }
}

std::vector<TableEvent> RowHistory::finish(ChangedEntries &Found) && {
  for (const OpenEntry &Own : Open)
    if (Own.Change && Own.IsCertain)
      Found.try_emplace(Own.Section, *Own.Change);
    else if (!Own.Change)
      Outward.emplace_back(TableEntry{Own.Section});
  return std::move(Outward);
}

} // namespace rowmap
