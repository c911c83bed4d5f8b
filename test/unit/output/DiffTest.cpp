//===- DiffTest.cpp - Edits as a unified diff -----------------------------===//

#include "tool/output/Diff.h"
#include <gtest/gtest.h>

namespace rowmap::cli {
namespace {

/// The patch, without its two lines of names.
std::string hunks(llvm::StringRef Text, const std::vector<Edit> &Edits) {
  std::string Patch;
  llvm::raw_string_ostream OS(Patch);
  printDiff(OS, "f", Text, Edits);
  return llvm::StringRef(Patch).split("+++ b/f\n").second.str();
}

TEST(Diff, InsertedLineLeavesItsNeighboursAlone) {
  EXPECT_EQ(hunks("a\nb\n", {{"f", {2, 0}, "new\n"}}),
            "@@ -1,2 +1,3 @@\n a\n+new\n b\n");
}

TEST(Diff, EditsOnOneLineMakeOneChange) {
  EXPECT_EQ(hunks("abc\r\n", {{"f", {0, 1}, "X"}, {"f", {2, 1}, "Y"}}),
            "@@ -1,1 +1,1 @@\n-abc\r\n+XbY\r\n");
}

TEST(Diff, MarksMissingFinalNewline) {
  EXPECT_EQ(hunks("a", {{"f", {1, 0}, "\n}"}}),
            "@@ -1,1 +1,2 @@\n-a\n\\ No newline at end of file\n"
            "+a\n+}\n\\ No newline at end of file\n");
}

TEST(Diff, AppendsAfterFinalNewline) {
  EXPECT_EQ(hunks("a\n", {{"f", {2, 0}, "b\n"}}), "@@ -1,1 +1,2 @@\n a\n+b\n");
}

TEST(Diff, DeletedNewlineJoinsLines) {
  EXPECT_EQ(hunks("a\nb\n", {{"f", {1, 1}, ""}}),
            "@@ -1,2 +1,1 @@\n-a\n-b\n+ab\n");
}

TEST(Diff, LaterHunkCountsEarlierLines) {
  EXPECT_EQ(hunks("1\n2\n3\n4\n5\n6\n7\n8\n9\n",
                  {{"f", {0, 0}, "0\n"}, {"f", {16, 2}, ""}}),
            "@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n"
            "@@ -6,4 +7,3 @@\n 6\n 7\n 8\n-9\n");
}

TEST(Diff, EditThatChangesNothingPrintsNothing) {
  EXPECT_EQ(hunks("a\n", {{"f", {0, 1}, "a"}}), "");
}

TEST(Diff, QuotesOddNames) {
  std::string Patch;
  llvm::raw_string_ostream OS(Patch);
  printNewFile(OS, "a\"b", "x\n");
  EXPECT_EQ(Patch, "--- /dev/null\n+++ \"b/a\\\"b\"\n@@ -0,0 +1,1 @@\n+x\n");
}

} // namespace
} // namespace rowmap::cli
