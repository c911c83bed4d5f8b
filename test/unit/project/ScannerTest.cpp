//===- ScannerTest.cpp - Reads a project's sources without a parse --------===//

#include "tool/project/Scanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <gtest/gtest.h>

namespace rowmap::cli {
namespace {

TEST(RawTokens, JoinsContinuationsAndDropsComments) {
  const RawTokens Tokens("#define A \\\n 1 // one\n\nin\\\nt /* two */ b;");
  ASSERT_EQ(Tokens.lines().size(), 2U);
  EXPECT_EQ(llvm::join(Tokens.lines()[0], " "), "# define A 1");
  EXPECT_EQ(llvm::join(Tokens.lines()[1], " "), "int b ;");
  EXPECT_TRUE(RawTokens("// nothing").lines().empty());
}

TEST(FileScan, FindsDirectivesInEachSpelling) {
  for (const char *Code : {"#pragma omp \\\n target", "_Pragma(\"omp target\")",
                           "DO_PRAGMA(omp target)"})
    EXPECT_EQ(scanText(Code).Signs &
                  (FileScan::TargetDirective | FileScan::AccDirective),
              FileScan::TargetDirective)
        << Code;
  for (const char *Code : {"# pragma acc data", "_Pragma(\"acc data\")"})
    EXPECT_TRUE(scanText(Code).has(FileScan::AccDirective)) << Code;
}

TEST(FileScan, FindsWhatIsDeclaredForTheDevice) {
  constexpr unsigned Sign = FileScan::DeclaresForDevice;
  EXPECT_TRUE(scanText("#pragma omp begin declare target").has(Sign));
  EXPECT_TRUE(scanText("_Pragma(\"acc declare create(g)\")").has(Sign));
  EXPECT_TRUE(scanFortran("!$OMP DECLARE TARGET(g)").has(Sign));
  EXPECT_FALSE(scanText("#pragma omp declare simd\n#pragma omp target\n"
                        "declare(target);")
                   .has(Sign));
}

TEST(FileScan, LookAlikesAreNoOffload) {
  for (const char *Code :
       {"/*\n#pragma omp target\n*/", "puts(\"#pragma acc cudaFree\");",
        "#pragma omp parallel", "double acc, acc_sum, target;"})
    EXPECT_FALSE(scanText(Code).mayOffload()) << Code;
}

TEST(FileScan, ReadsFortran) {
  const FileScan Scan =
      scanFortran("  INCLUDE 'Sizes.inc'\n!!$acc data\n  !$ACC data\n");
  EXPECT_TRUE(Scan.has(FileScan::AccDirective));
  EXPECT_FALSE(scanFortran("!!$acc data").has(FileScan::AccDirective));
  EXPECT_FALSE(Scan.has(FileScan::TargetDirective));
  ASSERT_EQ(Scan.Includes.size(), 1U);
  EXPECT_EQ(Scan.Includes[0].Name, "Sizes.inc");
  EXPECT_TRUE(scanFortran("c$omp target data").has(FileScan::TargetDirective));
}

class ScannerTest : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("rowmap", Home));
  }
  void TearDown() override {
    std::ignore = llvm::sys::fs::remove_directories(Home);
  }

  /// Writes a file, and returns a job for it.
  Job write(llvm::StringRef Name, llvm::StringRef Text) {
    const std::string File = realPath(Name, Home);
    std::error_code Problem;
    llvm::raw_fd_ostream(File, Problem) << Text;
    return {File, realPath(Home), {"cc"}};
  }

  llvm::SmallString<64> Home;
};

TEST_F(ScannerTest, FollowsIncludesInAllBranches) {
  write("device.h", "#include \"device.h\"\nvoid *acc_malloc(long);\n");
  Scanner Sources;
  const JobScan Hidden =
      Sources.scan(write("a.c", "#if 0\n#include \"device.h\"\n#endif\n"), {});
  EXPECT_TRUE(Hidden.NeedsParse);
  EXPECT_EQ(Hidden.Files.size(), 2U);
  EXPECT_FALSE(Sources.scan(write("b.c", "int b;\n"), {}).NeedsParse);

  const JobScan Missing =
      Sources.scan(write("c.c", "#include \"gone.h\"\n"), {});
  EXPECT_TRUE(Missing.NeedsParse);
  EXPECT_TRUE(Missing.IsHostOnly);
}

TEST_F(ScannerTest, OutlinesEachFileOnce) {
  Scanner Sources(/*MakesOutlines=*/true);
  write("grid.h", "extern double **grid;\n");
  const JobScan A =
      Sources.scan(write("a.c", "#include \"grid.h\"\n// grid\n"), {});
  const JobScan B =
      Sources.scan(write("b.c", "#include \"grid.h\"\ndouble **grid;\n"), {});
  EXPECT_EQ(A.Headers, B.Headers);
  EXPECT_TRUE(A.Own->empty());
  ASSERT_EQ(B.Own->size(), 1U);
  EXPECT_THAT(B.Own->front().Names, testing::ElementsAre(nameId("grid")));
}

} // namespace
} // namespace rowmap::cli
