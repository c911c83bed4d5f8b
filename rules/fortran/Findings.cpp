//===- Findings.cpp - Words and fixes for lost results --------------------===//

#include "rules/fortran/Findings.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

static std::string quoted(const Mention &M, Sources &Read) {
  std::string Text = spelling(*M.Item, Read);
  return "'" + (Text.empty() ? M.Item->Text.trim().str() : Text) + "'";
}

/// The bytes of \p N, or none if its ends lie in different files.
static Span spanOf(const Node &N, Sources &Read) {
  StringRef Text = N.Text.trim();
  Message First = Read.locate(Text.begin()), Last = Read.locate(Text.end() - 1);
  bool IsSound = First.File == Last.File && First.Offset <= Last.Offset;
  return {First.Offset, IsSound ? Last.Offset + 1 - First.Offset : 0};
}

static Message at(const Mention &M, const Twine &Text, Sources &Read) {
  Message Result = Read.locate(M.Item->Text.ltrim().begin());
  Result.Text = Text.str();
  Result.Ranges = {spanOf(*M.Item, Read)};
  return Result;
}

static Diagnostic describe(const Loss &L, Sources &Read) {
  Diagnostic F{FortranCheck.str()};
  F.Warning =
      at(L.Dropped,
         "the kernel's results in " + quoted(L.Dropped, Read) + " are lost: " +
             (L.Dropped.Directive->directive() == omp::OMPD_target_exit_data
                  ? "this exit"
                  : "the end of this region") +
             " drops them " +
             (L.FetchIsEarly ? "and the earlier 'from' copied nothing"
                             : "before the 'from' that was to fetch them"),
         Read);
  F.Notes = {at(L.Mapped, "it is mapped here", Read),
             at(L.Written, "the kernel writes it here", Read)};
  if (L.Anchor->is(Kind::Statement))
    F.Notes.push_back(
        at({nullptr, L.Anchor}, "this call leads to the drop", Read));
  F.Notes.push_back(
      at(L.Fetched,
         quoted(L.Fetched, Read) +
             (L.FetchIsEarly ? " has another reference here, so it isn't copied"
                             : " is no longer on the device here"),
         Read));
  return F;
}

void addFindings(const LossReport &Found, Sources &Read, Analysis &Result) {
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
        F.refuse({toString(std::move(E)),
                  "fetch the results with 'target update from' while they are "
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
    if (Shared) {
      F.FixNotes = {Result.Findings[*Shared].Warning};
      F.FixNotes.back().Text = SharedFixNote;
    }
  }
  for (const auto &[Plan, Owner] : make_second_range(Updates))
    Result.Findings[Owner].Edits.push_back(emitUpdate(Plan, Read));
}

} // namespace rowmap::fortran
