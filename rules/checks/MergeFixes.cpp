//===- MergeFixes.cpp - Gives each edit one owner -------------------------===//

#include "rules/checks/MergeFixes.h"
#include "rules/checks/directives/Repairs.h"
#include "rules/edit/Includes.h"
#include "rules/model/SourceText.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include <map>
#include <numeric>
#include <set>

using namespace clang;

namespace rowmap {
namespace {

/// Sorts \p Edits, drops repeats, and joins those that meet.
void coalesce(std::vector<Edit> &Edits) {
  llvm::stable_sort(Edits, [](const Edit &A, const Edit &B) {
    return std::tie(A.Begin, A.End, A.Order) <
           std::tie(B.Begin, B.End, B.Order);
  });
  Edits.erase(llvm::unique(Edits), Edits.end());
  std::vector<Edit> Joined;
  for (Edit &Next : Edits) {
    if (Joined.empty() || Joined.back().End != Next.Begin) {
      Joined.push_back(std::move(Next));
      continue;
    }
    Joined.back().End = Next.End;
    Joined.back().Text += Next.Text;
  }
  Edits = std::move(Joined);
}

class Merger {
public:
  Merger(std::vector<Finding> &Findings, ArrayRef<size_t> Order, Unit &File)
      : Findings(Findings), Order(Order), File(File) {}

  void run() {
    llvm::DenseMap<const void *, size_t> FirstWithKey;
    for (const size_t I : Order) {
      Groups.insert(I);
      if (const void *Key = Findings[I].FixKey)
        Groups.unionSets(FirstWithKey.try_emplace(Key, I).first->second, I);
      if (Findings[I].Fix)
        claim(I);
    }
    llvm::MapVector<size_t, SmallVector<size_t, 2>> Members;
    for (const size_t I : Order)
      Members[Groups.getLeaderValue(I)].push_back(I);
    for (const auto &[Leader, Group] : Members)
      join(Group);
  }

private:
  struct Claim {
    Edit Made;
    size_t Owner;
  };

  /// Records the edits of finding \p I, and groups it with those they touch.
  void claim(size_t I) {
    SmallVector<size_t> Touched;
    for (const Edit &Next : Findings[I].Fix->Edits)
      for (auto It = Claims.upper_bound(Next.End); It != Claims.begin();) {
        const Claim &Earlier = (--It)->second;
        if (Earlier.Made.End < Next.Begin)
          break;
        if (Earlier.Made.Begin < Next.End && Next.Begin < Earlier.Made.End &&
            Earlier.Made != Next)
          return drop(I, Earlier.Owner);
        Touched.push_back(Earlier.Owner);
      }
    for (const size_t Other : Touched)
      Groups.unionSets(Other, I);
    for (const Edit &Next : Findings[I].Fix->Edits)
      Claims.emplace(Next.Begin, Claim{Next, I});
  }

  void drop(size_t I, size_t Winner) {
    Findings[I].leave({Findings[Winner].Range.getBegin(),
                       "the fix for this other finding edits the same text",
                       "apply that fix, and run rowmap again"});
  }

  /// A fix that spans units is made in all of them or in none.
  std::optional<Refusal> reachesTooFar(const Fix &Joined,
                                       ArrayRef<size_t> Group) const {
    SmallVector<SourceLocation> Places;
    for (const size_t I : Group)
      Places.push_back(Findings[I].Range.getBegin());
    for (const Edit &Next : Joined.Edits)
      Places.push_back(Next.Begin);
    const Unit &First = File.at(Places.front());
    if (llvm::all_of(Places, [&](SourceLocation At) { return First.owns(At); }))
      return std::nullopt;
    for (const SourceLocation At : Places)
      if (const std::optional<cli::Refusal> &Why =
              File.at(At).settings().ReadOnly)
        return Refusal(At, Why->Reason, Why->Remedy);
    return std::nullopt;
  }

  void join(ArrayRef<size_t> Group) {
    Fix Joined;
    for (const size_t I : Group)
      if (std::optional<Fix> &Own = Findings[I].Fix) {
        llvm::append_range(Findings[I].Notes, Own->Notes);
        Joined.append(*std::exchange(Own, std::nullopt));
      }
    if (Joined.Edits.empty())
      return;

    if (const std::optional<Refusal> Why = reachesTooFar(Joined, Group)) {
      for (const size_t I : Group)
        Findings[I].leave(*Why);
      return;
    }

    // Each unit's findings may be dropped without those of the others.
    const bool InEditor = File.settings().InEditor;
    const Unit *Own = &File.at(Findings[Group.front()].Range.getBegin());
    if (std::exchange(Latest, Own) != Own || InEditor)
      Included.clear();
    for (const Include &Needed : Joined.Includes)
      if (std::optional<Edit> Line =
              File.at(Needed.User).get<IncludePlacer>().place(Needed))
        if (Included.emplace(Line->Begin, Line->Text).second)
          Joined.Edits.push_back(std::move(*Line));
    coalesce(Joined.Edits);

    Finding &Owner = Findings[Group.front()];
    for (const size_t I : Group.drop_front())
      if (InEditor)
        Findings[I].Fix = Joined;
      else
        Findings[I].FixedWith = Owner.Range.getBegin();
    Owner.Fix = std::move(Joined);
  }

  std::vector<Finding> &Findings;
  ArrayRef<size_t> Order;
  Unit &File;
  llvm::EquivalenceClasses<size_t> Groups;
  std::multimap<SourceLocation, Claim> Claims;
  std::set<std::pair<SourceLocation, std::string>> Included;
  /// The unit that \c Included is about.
  const Unit *Latest = nullptr;
};

} // namespace

std::vector<Finding> withoutRepeats(std::vector<Finding> Findings) {
  std::vector<Finding> Kept;
  llvm::DenseMap<SourceLocation, SmallVector<size_t, 1>> Earlier;
  for (Finding &Next : Findings) {
    SmallVector<size_t, 1> &Here = Earlier[Next.Range.getBegin()];
    const auto *Same = llvm::find_if(
        Here, [&](size_t I) { return Kept[I].Message == Next.Message; });
    if (Same == Here.end()) {
      Here.push_back(Kept.size());
      Kept.push_back(std::move(Next));
      continue;
    }
    Finding &First = Kept[*Same];
    if (First.Fix && !(Next.Fix && First.Fix->Edits == Next.Fix->Edits))
      First.leave({First.Range.getBegin(),
                   "this code is used in ways that need different edits",
                   "give each use its own function, and run rowmap again"});
  }
  return Kept;
}

std::vector<size_t> sourceOrder(ArrayRef<Finding> Findings,
                                const SourceManager &Sources) {
  std::vector<size_t> Order(Findings.size());
  std::iota(Order.begin(), Order.end(), 0);
  llvm::stable_sort(Order, [&](size_t A, size_t B) {
    return isBefore(Findings[A].Range.getBegin(), Findings[B].Range.getBegin(),
                    Sources);
  });
  return Order;
}

void mergeFixes(std::vector<Finding> &Findings, ArrayRef<size_t> Order,
                Unit &File) {
  File.get<EarlierFixes>().dropAbsorbed(Findings);
  Merger(Findings, Order, File).run();
}

} // namespace rowmap
