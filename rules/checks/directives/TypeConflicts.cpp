//===- TypeConflicts.cpp - Two map types for one item ---------------------===//

#include "rules/checks/directives/TypeConflicts.h"
#include "rules/analysis/flow/DataFlow.h"
#include "rules/core/timeline/Faults.h"
#include "rules/edit/ClauseEdits.h"

using namespace clang;

namespace rowmap {
namespace {

enum class Likeness { Different, SameStart, Same };

/// Whether the two items surely name the same data \p When their directive
/// runs.
Likeness compare(const Item &A, const Item &B, const ProgramPoint &When) {
  const auto IsSame = [&](const Operand &X, const Operand &Y) {
    if (X.Source && Y.Source)
      return When.isSame(*X.Source, When, *Y.Source);
    const Expr *Given = X.Source ? X.Source : Y.Source;
    return !Given || When.number(*Given) == 0;
  };
  const Dimension None;
  const auto FirstOf = [&](const Item &Named) -> const Dimension & {
    return Named.Dimensions.empty() ? None : Named.Dimensions.front();
  };
  const bool IsOneName = isa<DeclRefExpr, MemberExpr>(A.Base.Source) &&
                         !A.Base.Text.empty() && A.Base.Text == B.Base.Text;
  if (A.isBarePointer() || B.isBarePointer() || A.crossesTable() ||
      B.crossesTable() || !IsSame(FirstOf(A).Lower, FirstOf(B).Lower) ||
      !(IsOneName || (!A.Dimensions.empty() && !B.Dimensions.empty() &&
                      IsSame(A.Base, B.Base))))
    return Likeness::Different;
  const bool IsAlike = llvm::equal(
      A.Dimensions, B.Dimensions, [&](const Dimension &X, const Dimension &Y) {
        return IsSame(X.Lower, Y.Lower) && IsSame(X.Length, Y.Length);
      });
  return IsAlike ? Likeness::Same : Likeness::SameStart;
}

/// Whether Clang skips the copy back, with \p First written before \p Second.
bool losesResults(const Clause &First, const Clause &Second,
                  const Memory &Data) {
  if (First.Always || Second.Always || Data.Where == Space::Managed ||
      copiesOut(First.Type) == copiesOut(Second.Type))
    return false;
  const MapType Other = copiesOut(First.Type) ? Second.Type : First.Type;
  if (Other == MapType::Delete)
    return Second.Type == MapType::Delete || Data.HasSeveralReferences;
  // While another reference remains, no order copies back.
  if (Data.Copy == Presence::Mapped)
    return false;
  return Other == MapType::Alloc || First.Type == MapType::To;
}

Finding describe(const Directive &D, const DataItem &First,
                 const DataItem &Second, Likeness How,
                 const ASTContext &Context) {
  const Expr &Later = *Second.Entry->Whole.Source;
  const MapType A = First.List->Type, B = Second.List->Type;
  Finding Found{Later.getSourceRange(),
                quoted(Later, Context) + " is mapped with both '" +
                    spelling(A) + "' and '" + spelling(B) +
                    "' here, and Clang then doesn't copy it back"};
  Found.Notes.push_back({First.Entry->Whole.Source->getBeginLoc(),
                         "the same data is named here"});
  const MapType Both = combine(A, B);
  const auto IsPlain = [&](const Clause *List) {
    return isEditable(*List, Context) && !List->Present &&
           List->OtherModifiers.empty();
  };
  if (A == MapType::Delete || B == MapType::Delete)
    Found.leave({Later.getBeginLoc(), "no one map type does both",
                 "fetch it with 'target update from' before this directive, "
                 "and only delete it here"});
  else if (How != Likeness::Same ||
           First.Entry->Base.Text != Second.Entry->Base.Text ||
           D.Range.isInvalid() || !IsPlain(First.List) || !IsPlain(Second.List))
    Found.leave({Later.getBeginLoc(), "the two items aren't written alike",
                 std::string("name it once, with '") + spelling(Both) + "'"});
  else
    Found.Fix = Fix{editClauses(
        D,
        {{First, First.Entry->Whole.Text, timeline::openingOf(Both, false)},
         {Second}},
        {}, Context)};
  return Found;
}

} // namespace

std::vector<Finding> findTypeConflicts(Unit &File) {
  std::vector<Finding> All;
  for (const Directive &D : File.program().directives()) {
    const SmallVector<DataItem> Items = dataItems(D);
    if (D.Model != Model::OpenMP || D.Kind == DirectiveKind::Update)
      continue;
    for (const auto [I, Second] : llvm::enumerate(Items))
      for (const DataItem &First : ArrayRef(Items).take_front(I))
        for (const ProgramPoint &When : File.get<DataFlow>().at(*D.Node)) {
          if (First.List->Type == Second.List->Type)
            break;
          const Item &Named = *First.Entry;
          const Likeness How = compare(Named, *Second.Entry, When);
          if (How != Likeness::Different &&
              losesResults(*First.List, *Second.List,
                           Named.Dimensions.empty()
                               ? When.storage(*Named.Base.Source)
                               : When.pointee(*Named.Base.Source)))
            All.push_back(
                describe(D, First, Second, How, File.program().context()));
        }
  }
  return All;
}

} // namespace rowmap
