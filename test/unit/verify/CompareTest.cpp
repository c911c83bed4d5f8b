//===- CompareTest.cpp - When two outputs count as the same ---------------===//

#include "tool/verify/run/Compare.h"
#include <gmock/gmock.h>

using namespace rowmap::verify;

static bool same(const char *A, const char *B, double Tolerance = 0) {
  return !firstDifference({A}, {B}, {.Tolerance = Tolerance});
}

TEST(Compare, IgnoresLayoutAndTheSpellingOfNumbers) {
  EXPECT_TRUE(same("x =  1.50\n\n", "x = 1.5\r\n"));
  EXPECT_TRUE(same("-0.000 1.0D+02", "0.0 100"));
  EXPECT_FALSE(same("1 2", "12"));
  EXPECT_FALSE(same("ok", "okay"));
  EXPECT_FALSE(same("9007199254740993", "9007199254740992"));
}

TEST(Compare, ToleranceIsRelativeAboveOneAndAbsoluteBelow) {
  EXPECT_TRUE(same("sum=1000.5;", "sum=1000.0;", 1e-3));
  EXPECT_FALSE(same("sum=1002;", "sum=1000;", 1e-3));
  EXPECT_TRUE(same("3e-12", "-1e-12", 1e-9));
  EXPECT_FALSE(same("3e-12", "1e-12"));
}

TEST(Compare, ToleranceNeverCoversWordsOrNonNumbers) {
  EXPECT_FALSE(same("md5 ab1000", "md5 ab1001", 0.5));
  EXPECT_FALSE(same("nan", "1", 0.5));
  EXPECT_FALSE(same("1e99999", "2e99999", 0.9));
}

TEST(Compare, NamesTheLineOfTheFirstDifference) {
  RunSettings Settings{.IgnoredLines = {"^time"}};
  EXPECT_EQ(firstDifference({"a\nb\n"}, {"time 3\na\nc\n"}, Settings)->Text,
            "line 3 has 'c' where the reference has 'b'");
  EXPECT_EQ(firstDifference({"a\nb\n"}, {"a\n"}, Settings)->Text,
            "line 2 has nothing where the reference has 'b'");
  EXPECT_EQ(firstDifference({""}, {"a"}, Settings)->Text,
            "line 1 has 'a' where the reference has nothing");
}
