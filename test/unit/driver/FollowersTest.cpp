//===- FollowersTest.cpp - Findings in fixed text -------------------------===//

#include "tool/driver/Followers.h"
#include <gtest/gtest.h>

namespace rowmap::cli {
namespace {

Diagnostic fixing(const char *Check, Span Old, const char *Text) {
  return {.Check = Check,
          .Warning = {Text, "a.c", Old.Offset},
          .Edits = {{"a.c", Old, Text}},
          .Fix = {FixState::Fixed}};
}

/// Its fixed text is "one ENTER(alloc) three".
Report withOneFix() {
  return {.Findings = {fixing("rowmap-shallow-map", {4, 3}, "ENTER(alloc)")},
          .Texts = {{"a.c", "one two three"}}};
}

TEST(Followers, EditInsideAndAfterAnEarlierFix) {
  Report R = withOneFix();
  addFollowers(
      R, findFollowers(R, {fixing("rowmap-stale-data", {10, 5}, "to"),
                           fixing("rowmap-section-bounds", {17, 5}, "four"),
                           fixing("rowmap-shallow-map", {0, 3}, "none")}));
  EXPECT_EQ(R.fixedTexts().at("a.c"), "one ENTER(to) four");
  ASSERT_EQ(R.Findings.size(), 3U);
  EXPECT_EQ(R.Findings.back().Warning.Offset, 8U);
}

TEST(Followers, LeaveAnEditThatStraddlesAnEarlierFix) {
  Report R = withOneFix();
  addFollowers(R, {fixing("rowmap-stale-data", {14, 6}, "to")});
  EXPECT_EQ(R.fixedTexts().at("a.c"), "one ENTER(alloc) three");
  EXPECT_EQ(R.Findings.back().Fix.Is, FixState::Refused);
}

} // namespace
} // namespace rowmap::cli
