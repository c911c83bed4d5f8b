//===- Followers.cpp - Faults that show only in the fixed text ------------===//

#include "tool/driver/Followers.h"
#include "rules/core/timeline/Faults.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

/// A place in the fixed text.
struct Origin {
  /// In the original text.
  unsigned Offset;
  /// The edit whose text it is in, if any, and where in that.
  const Edit *Inside = nullptr;
  unsigned Within = 0;
};

/// \p Edits are those of one file, in order.
Origin originOf(unsigned Offset, ArrayRef<Edit> Edits) {
  int64_t Growth = 0;
  for (const Edit &Next : Edits) {
    const int64_t Begin = Next.Old.Offset + Growth;
    if (Offset < Begin)
      break;
    if (Offset < Begin + int64_t(Next.Text.size()))
      return {Next.Old.Offset, &Next, unsigned(Offset - Begin)};
    Growth += int64_t(Next.Text.size()) - Next.Old.Length;
  }
  return {unsigned(Offset - Growth)};
}

bool isSame(const Diagnostic &A, const Diagnostic &B) {
  return A.Check == B.Check && A.Warning.File == B.Warning.File &&
         A.Warning.Text == B.Warning.Text;
}

} // namespace

std::vector<Diagnostic> findFollowers(const Report &R,
                                      ArrayRef<Diagnostic> After) {
  std::vector<Diagnostic> New;
  for (const Diagnostic &F : After)
    if ((F.Check == timeline::StaleCheck || F.Check == timeline::BoundsCheck) &&
        none_of(R.Findings,
                [&](const Diagnostic &Old) { return isSame(Old, F); }))
      New.push_back(F);
  return New;
}

void addFollowers(Report &R, std::vector<Diagnostic> Followers) {
  std::map<std::string, std::vector<Edit>> Made = R.edits();
  // The changes to each edit's own text.
  std::map<Edit, std::vector<Edit>> Patches;
  std::set<std::tuple<std::string, unsigned, std::string>> Seen;
  for (Diagnostic &F : Followers) {
    if (!Seen.emplace(F.Warning.File, F.Warning.Offset, F.Warning.Text).second)
      continue;
    const auto IsUnread = [&](const Message &M) {
      return !R.Texts.contains(M.File);
    };
    if (IsUnread(F.Warning))
      continue;
    erase_if(F.Notes, IsUnread);
    erase_if(F.FixNotes, IsUnread);
    for (Message &M :
         concat<Message>(MutableArrayRef(F.Warning), F.Notes, F.FixNotes)) {
      M.Offset = originOf(M.Offset, Made[M.File]).Offset;
      M.Ranges.clear();
    }
    for (Edit &Next : std::exchange(F.Edits, {})) {
      const Origin At = originOf(Next.Old.Offset, Made[Next.File]);
      const unsigned Last = Next.Old.end() - (Next.Old.Length > 0);
      if (At.Inside != originOf(Last, Made[Next.File]).Inside ||
          !R.Texts.contains(Next.File)) {
        F.refuse({"it shows only once the other fixes are made",
                  "make those, and run rowmap again"});
        break;
      }
      Next.Old.Offset = At.Inside ? At.Within : At.Offset;
      (At.Inside ? Patches[*At.Inside] : F.Edits).push_back(std::move(Next));
    }
    R.Findings.push_back(std::move(F));
  }
  for (Diagnostic &F : R.Findings)
    for (Edit &Own : F.Edits)
      if (const auto Found = Patches.find(Own); Found != Patches.end()) {
        sort(Found->second);
        Own.Text = applyEdits(Own.Text, Found->second);
      }
  stable_sort(R.Findings, [](const Diagnostic &A, const Diagnostic &B) {
    return std::tie(A.Warning.File, A.Warning.Offset) <
           std::tie(B.Warning.File, B.Warning.Offset);
  });
}

} // namespace rowmap::cli
