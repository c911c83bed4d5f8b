//===- LossFindings.cpp - Words and fixes for lost results ----------------===//

#include "rules/fortran/Findings.h"
#include "rules/fortran/Update.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

static std::string quoted(const Mention &M, Sources &Read) {
  return "'" + shown(M.Item->Text, Read) + "'";
}

static Diagnostic describe(const Loss &L, Sources &Read) {
  const Node *Name = L.Dropped.Directive->directiveName();
  bool IsExit = !Name || roleOf(*Name) == Directive::Exit;
  std::string Fetch = isOpenACC(*L.Fetched.Directive) ? "copy back" : "'from'";
  Diagnostic F{FortranLossCheck.str()};
  F.Warning = messageAt(
      *L.Dropped.Item,
      "the kernel's results in " + quoted(L.Dropped, Read) + " are lost: " +
          (IsExit ? "this exit" : "the end of this region") + " drops them " +
          (L.FetchIsEarly ? "and the earlier " + Fetch + " copied nothing"
                          : "before the " + Fetch + " that was to fetch them"),
      Read);
  F.Notes = {messageAt(*L.Mapped.Item, "it is mapped here", Read),
             messageAt(*L.Written.Item, "the kernel writes it here", Read)};
  if (L.Anchor->is(Kind::Statement) && L.Anchor != L.Dropped.Directive)
    F.Notes.push_back(
        messageAt(*L.Anchor, "this call leads to the drop", Read));
  F.Notes.push_back(messageAt(
      *L.Fetched.Item,
      quoted(L.Fetched, Read) +
          (L.FetchIsEarly ? " has another reference here, so it isn't copied"
                          : " is no longer on the device here"),
      Read));
  return F;
}

void addLosses(const Runs &Found, Sources &Read, Analysis &Result) {
  for (const Node *Place : Found.GaveUpAt) {
    Message At = Read.locate(Place->Text.ltrim().begin());
    unsigned Line = Read.textBefore(At).count('\n') + 1;
    Result.Gaps.insert({Gap::Kind::GaveUp, At.File, Line});
  }

  // Each chain of calls to a drop and a fetch gives a loss. They share a
  // finding, but may need several updates.
  MapVector<std::pair<const Node *, const Node *>, std::vector<const Loss *>>
      Groups;
  for (const Loss &L : Found.Losses)
    Groups[{L.Dropped.Item, L.Fetched.Item}].push_back(&L);

  // By anchor, with the index of the finding that carries the edit.
  MapVector<const Node *, std::pair<Update, size_t>> Updates;
  for (ArrayRef<const Loss *> Same : make_second_range(Groups)) {
    const Loss &First = *Same.front();
    size_t Index = Result.Findings.size();
    Diagnostic &F = Result.Findings.emplace_back(describe(First, Read));
    Result.Directives[F.Warning.File].insert(
        spanOf(*First.Dropped.Directive, Read));

    std::vector<Update> Plans(Same.size());
    for (auto [L, Plan] : zip(Same, Plans))
      if (Error E = planUpdate(*L, Read).moveInto(Plan)) {
        std::string Fetch = isOpenACC(*L->Dropped.Directive)
                                ? "update self"
                                : "target update from";
        F.refuse({toString(std::move(E)), "fetch the results with '" + Fetch +
                                              "' while they are "
                                              "still on the device"});
        break;
      }
    if (F.Fix.Is == FixState::Refused)
      continue;
    F.Fix.Is = FixState::Fixed;
    std::optional<size_t> Shared;
    for (auto [L, Plan] : zip(Same, Plans)) {
      auto &[Merged, Owner] =
          Updates.try_emplace(L->Anchor, Plan, Index).first->second;
      if (!is_contained(Merged.Items, Plan.Items.front()))
        Merged.Items.push_back(Plan.Items.front());
      if (Owner != Index)
        Shared = Owner;
    }
    if (Shared)
      shareFix(F, Result.Findings[*Shared]);
  }
  for (const auto &[Plan, Owner] : make_second_range(Updates))
    Result.Findings[Owner].Edits.push_back(emitUpdate(Plan, Read));
}

} // namespace rowmap::fortran
