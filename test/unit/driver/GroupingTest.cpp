//===- GroupingTest.cpp - Which files are analysed together ---------------===//

#include "tool/driver/Grouping.h"
#include "tool/project/FileScan.h"
#include "llvm/Support/FormatVariadic.h"
#include <deque>
#include <gmock/gmock.h>

using testing::ElementsAre;
using testing::IsEmpty;

namespace rowmap::cli {
namespace {

const std::string Offloads = "{\n#pragma omp target\n;}\n";

class Grouping : public testing::Test {
protected:
  const Outline *outline(const std::string &Code) {
    return &Outlines.emplace_back(outlineOf(RawTokens(Code)));
  }

  NameGraph graph(const std::vector<std::string> &Files,
                  const std::string &Header = "") {
    const Outline *Shared = outline(Header);
    std::vector<Source> Sources;
    Sources.reserve(Files.size());
    for (const std::string &Code : Files)
      Sources.push_back({outline(Code), {Shared}, scanText(Code).mayOffload()});
    return NameGraph(std::move(Sources));
  }

  std::vector<std::set<unsigned>> groups(const std::vector<std::string> &Files,
                                         const std::string &Header = "",
                                         unsigned Most = 96) {
    std::vector<std::set<unsigned>> All;
    for (const Group &Next : graph(Files, Header).groups(Most))
      All.push_back(Next.Members);
    return All;
  }

  std::deque<Outline> Outlines;
};

TEST_F(Grouping, TakesCallersAndTheCalleesThatPassData) {
  EXPECT_THAT(groups({"void kernel(double **a)" + Offloads,
                      "int main() { kernel(make(twice(2))); say(\"hi\"); }",
                      "double **make(int n) { return 0; }",
                      "int twice(int n) { return 2 * n; }",
                      "void say(const char *text) {}",
                      "void unused(double **a) { make(1); }"}),
              ElementsAre(ElementsAre(0, 1, 2)));
}

TEST_F(Grouping, TakesAllCalleesOfCodeThatUsesGlobals) {
  EXPECT_THAT(groups({"void kernel(void) { use(grid);\n#pragma omp target\n;}",
                      "int main() { setup(); kernel(); }",
                      "double **grid; void setup(void) {}"}),
              ElementsAre(ElementsAre(0, 1, 2)));
}

TEST_F(Grouping, KeepsStaticsAndProgramsApart) {
  EXPECT_THAT(groups({"static void run(int *a)" + Offloads,
                      "void f(void) { run(0); }"}),
              IsEmpty());
  const std::string Program =
      "void run(int *a)" + Offloads + "int main() { run(0); }";
  EXPECT_THAT(groups({Program, Program}), IsEmpty());
  EXPECT_THAT(groups({"void step(int *a)" + Offloads,
                      "void f(void) { int step = 1; step++; }"}),
              IsEmpty());
}

TEST_F(Grouping, SeesThroughHeadersAndClasses) {
  EXPECT_THAT(
      groups({"namespace n { void Grid::run() const" + Offloads + "}",
              "n::Grid::Grid(int k) : a{new int[k]}, k{k} { fill(a); }",
              "int main() { Solver s; GO(s); }", "void fill(int *a) {}"},
             "#define GO(s) (s).go()\n"
             "class Solver { public: void go() { g.run(); } n::Grid g; };"),
      ElementsAre(ElementsAre(0, 1, 2, 3)));
}

TEST_F(Grouping, ReadsBothBranchesOfAHead) {
  EXPECT_THAT(groups({"#ifdef A\nvoid f(float *a) {\n#else\nvoid f(double *a) "
                      "{\n#endif\n}\n"
                      "extern \"C\" { void kernel(int *a)" +
                          Offloads + "}",
                      "void (*table[])(int *) = {kernel};"}),
              ElementsAre(ElementsAre(0, 1)));
}

TEST_F(Grouping, SplitsALargeProgramAndKnowsWhatIsLeftOut) {
  std::vector<std::string> Files = {"double **make(void) {}", "int main() {"};
  for (const char Letter : llvm::StringRef("abcdefghij")) {
    const std::string Name(2, Letter);
    Files.push_back(llvm::formatv("void {0}(double **a){1}", Name, Offloads));
    Files.push_back(
        llvm::formatv("void drive_{0}(void) {{ {0}(make()); }", Name));
    Files[1] += "drive_" + Name + "();";
  }
  Files[1] += "}";
  const NameGraph Names = graph(Files);
  unsigned Subjects = 0;
  for (const Group &Next : Names.groups(8)) {
    EXPECT_LE(Next.Members.size(), 8U);
    EXPECT_TRUE(Names.isUsedOutside(Next.Members, "make"));
    for (const unsigned Kernel : Next.Subjects) {
      ++Subjects;
      EXPECT_THAT(Next.Members, testing::IsSupersetOf({0U, 1U, Kernel + 1}));
      EXPECT_FALSE(
          Names.isUsedOutside(Next.Members, Files[Kernel].substr(5, 2)));
    }
  }
  EXPECT_EQ(Subjects, 10U);
  EXPECT_TRUE(Names.isDefinedOutside({1}, "", "make"));
  EXPECT_FALSE(Names.isDefinedOutside({1}, "Mesh", "make"));
}

} // namespace
} // namespace rowmap::cli
