//===- ReportTest.cpp - Merging, rechecking and writing fixes -------------===//

#include "tool/driver/Recheck.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include <gmock/gmock.h>

namespace rowmap::cli {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

const std::vector<Job> Jobs = {{"/a.c"}, {"/b.c"}};

Diagnostic replacing(const std::string &File, Span Old,
                     const std::string &Text) {
  return {"rowmap-test",
          {"wrong", File, Old.Offset},
          {},
          {{File, Old, Text}},
          {FixState::Fixed}};
}

/// An analysis of a job that reads /h.h and /g.h.
Analysis finding(std::vector<Diagnostic> Findings) {
  return {.Findings = std::move(Findings),
          .Texts = {{"/h.h", "0123456789"}, {"/g.h", "0123456789"}},
          .Files = {"/h.h", "/g.h"}};
}

Report merge(std::vector<Analysis> Results) {
  Merger Merged(Jobs);
  for (unsigned Index = Results.size(); Index-- > 0;)
    Merged.add(Index, std::move(Results[Index]));
  return std::move(Merged).finish();
}

TEST(Report, SharedFindingStandsOnceInTheFirstJobsWords) {
  Diagnostic First = replacing("/h.h", {2, 1}, "x"), Second = First;
  Second.Warning.Text = "other words";
  Report R = merge({finding({First}), finding({Second})});
  ASSERT_EQ(R.Findings.size(), 1U);
  EXPECT_EQ(R.Findings[0].Warning.Text, "wrong");
  EXPECT_EQ(R.fixedTexts().at("/h.h"), "01x3456789");
}

TEST(Report, IncludeIsAddedOnceWhicheverFindingBringsIt) {
  Diagnostic Early = replacing("/h.h", {2, 1}, "x");
  Diagnostic Late = replacing("/h.h", {6, 1}, "y"), LateAlone = Late;
  Early.Edits.push_back({"/h.h", {0, 0}, "#include <x>\n"});
  LateAlone.Edits.push_back(Early.Edits.back());
  EXPECT_EQ(merge({finding({Early, Late}), finding({LateAlone})})
                .fixedTexts()
                .at("/h.h"),
            "#include <x>\n01x345y789");
}

TEST(Report, OneDisagreementWithholdsTheWholeFile) {
  Diagnostic Agreed = replacing("/h.h", {6, 1}, "y");
  Report R = merge({finding({replacing("/h.h", {2, 1}, "a"), Agreed}),
                    finding({replacing("/h.h", {2, 1}, "b"), Agreed})});
  EXPECT_THAT(R.edits(), IsEmpty());
  EXPECT_THAT(R.Findings.back().Fix.Reason, HasSubstr("need different edits"));
}

TEST(Report, OverlappingFixesAreWithheld) {
  Report R = merge({finding(
      {replacing("/h.h", {2, 3}, "a"), replacing("/h.h", {4, 1}, "b")})});
  EXPECT_THAT(R.Findings.front().Fix.Reason, HasSubstr("overlap"));
}

TEST(Report, FileThatChangesBetweenJobsIsWithheld) {
  Analysis Early = finding({replacing("/h.h", {2, 1}, "a")}), Late = Early;
  Late.Texts["/h.h"] += "more";
  EXPECT_THAT(merge({Early, Late}).Findings.front().Fix.Reason,
              HasSubstr("changed while it was read"));
}

TEST(Report, WithholdingFollowsAFixIntoOtherFiles) {
  Diagnostic Across = replacing("/h.h", {2, 1}, "a");
  Across.Edits.push_back({"/g.h", {0, 1}, "b"});
  Report R = merge({finding({replacing("/g.h", {5, 1}, "c"), Across})});
  R.withhold({{"/h.h", {"no", "ask"}}});
  EXPECT_THAT(R.edits(), IsEmpty());
}

TEST(Report, WordsDoNotChangeAState) {
  Diagnostic F{"rowmap-test", {"wrong", "/h.h"}, {{SharedFixNote}}};
  EXPECT_FALSE(merge({finding({F})}).Findings.at(0).hasFix());
  F.refuse({"the directive is in an inactive '#if' branch", SharedFixNote});
  Report R = merge({finding({F})});
  R.setInactiveAside();
  EXPECT_EQ(R.Findings.at(0).Fix.Is, FixState::Refused);
}

TEST(Report, WithholdingReplacesTheNotesOnTheFix) {
  Diagnostic Sharer{"rowmap-test", {"wrong", "/h.h", 6}, {{"declared here"}}};
  Sharer.Fix.Is = FixState::Fixed;
  Sharer.FixNotes = {{SharedFixNote}};
  Report R = merge({finding({replacing("/h.h", {2, 1}, "a"), Sharer})});
  R.withhold({{"/h.h", {"no", "ask"}}});
  std::vector<std::string> Shown;
  for (const Message &Note : R.Findings.back().allNotes())
    Shown.push_back(Note.Text);
  EXPECT_THAT(Shown,
              testing::ElementsAre("declared here", "not fixed: no", "ask"));
}

/// Jobs that run alone, and give what \p Answer says.
struct Answering : Reanalysis {
  explicit Answering(std::function<Analysis(unsigned)> Answer)
      : Answer(std::move(Answer)) {}

  std::vector<unsigned>
  withPeers(llvm::ArrayRef<unsigned> Indices) const override {
    return Indices.vec();
  }
  void analyzeAgain(
      llvm::ArrayRef<unsigned> Due, const Overlay &,
      llvm::function_ref<void(unsigned, Analysis)> Take) const override {
    for (const unsigned Index : Due)
      Take(Index, Answer(Index));
  }

  std::function<Analysis(unsigned)> Answer;
};

TEST(Recheck, FixThatLeavesItsFindingIsWithheldAlone) {
  Diagnostic Stubborn = replacing("/h.h", {2, 1}, "a");
  Report R = merge({finding({Stubborn, replacing("/g.h", {2, 1}, "b")})});
  recheck(R, {}, Answering([&](unsigned) { return finding({Stubborn}); }));
  EXPECT_EQ(R.fixedTexts(), (FileTexts{{"/g.h", "01b3456789"}}));
  EXPECT_THAT(R.Findings.back().Fix.Reason, HasSubstr("still be reported"));
}

TEST(Recheck, ErrorInAnyIncluderWithholdsTheFix) {
  Report R = merge({finding({replacing("/h.h", {2, 1}, "a")}), finding({})});
  recheck(R, {}, Answering([](unsigned Index) {
            return Index == 1 ? Analysis::failure("no such name") : finding({});
          }));
  EXPECT_THAT(R.Findings.front().Fix.Reason, HasSubstr("no such name"));
}

TEST(WriteFile, FileThatChangedSinceItWasReadStays) {
  llvm::SmallString<128> Path;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("rowmap", "c", Path));
  llvm::FileRemover Remover(Path);
  llvm::cantFail(writeFile(Path, "newer"));
  EXPECT_THAT(toString(replaceFile(Path, "older", "fixed")),
              HasSubstr("changed after it was read"));
  EXPECT_EQ((*llvm::MemoryBuffer::getFile(Path))->getBuffer(), "newer");
}

} // namespace
} // namespace rowmap::cli
