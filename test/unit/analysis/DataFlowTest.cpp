//===- DataFlowTest.cpp - What the analysis knows at a point --------------===//

#include "rules/analysis/flow/DataFlow.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include <gmock/gmock.h>

using namespace clang;
using testing::HasSubstr;

namespace rowmap {
namespace {

class Flow : public testing::Test {
protected:
  /// Analyses \p Body as main's. Returns the points before `probe(...)`.
  std::vector<ProgramPoint> probe(const std::string &Body,
                                  const std::string &Helpers = "") {
    Unit = tooling::buildASTFromCodeWithArgs(
        "void *malloc(unsigned long); void probe(void *), unseen(void *);\n" +
            Helpers + "\nint main(int c, char **v) {\n" + Body +
            "\n#pragma omp target update from(c)\n}\n",
        {"-fopenmp", "-w"}, "input.c");
    In = std::make_unique<Program>(Unit->getASTContext(),
                                   Unit->getPreprocessor());
    Analysis = std::make_unique<DataFlow>(*In);
    std::vector<ProgramPoint> Found;
    for (const ProgramPoint &Next : Analysis->points())
      if (const auto *Call = dyn_cast<CallExpr>(&Next.node());
          Call && Call->getDirectCallee()->getName() == "probe")
        Found.push_back(Next);
    return Found;
  }

  static Memory pointee(const ProgramPoint &At) {
    return At.pointee(*cast<CallExpr>(At.node()).getArg(0));
  }

  std::unique_ptr<ASTUnit> Unit;
  std::unique_ptr<Program> In;
  std::unique_ptr<DataFlow> Analysis;
};

const std::string Allocated = "double *x = malloc(64), *y = malloc(64);\n";
const std::string Enter = "\n#pragma omp target enter data map(to: x[0:8])\n";

TEST_F(Flow, KeepsWhatHoldsOnBothPaths) {
  EXPECT_EQ(pointee(probe(Allocated + "if (c) {" + Enter + "} else {" + Enter +
                          "} probe(x);")
                        .at(0))
                .Copy,
            Presence::Mapped);
  EXPECT_EQ(
      pointee(probe(Allocated + "if (c) {" + Enter + "} probe(x);").at(0)).Copy,
      Presence::Unknown);
}

TEST_F(Flow, UnitesTheTargetsOfALoop) {
  const Memory Either =
      pointee(probe(Allocated +
                    "while (c--) { double *t = x; x = y; y = t; } probe(x);")
                  .at(0));
  EXPECT_EQ(Either.Blocks.size(), 2U);
  EXPECT_EQ(Either.Copy, Presence::Unmapped);
}

TEST_F(Flow, GivesJaggedRowsOfRecordsAShape) {
  const ProgramPoint At =
      probe("struct S { int *p; } **a = malloc(c * sizeof *a);"
            "for (int i = 0; i < c; i++)"
            "  a[i] = malloc((i + 1) * sizeof **a);"
            "probe(a);")
          .at(0);
  const Shape Table = At.shape(*cast<CallExpr>(At.node()).getArg(0));
  ASSERT_EQ(Table.levels().size(), 2U);
  EXPECT_EQ(Table.Length.text(), "c");
  EXPECT_EQ(Table.levels()[1]->Length.at("k"), "k + 1");
  EXPECT_EQ(Table.leaf().What, Shape::Record);
}

TEST_F(Flow, ForgetsOnlyWhatEscapes) {
  const std::vector<ProgramPoint> Points =
      probe(Allocated + "unseen(x); probe(x); probe(y);");
  EXPECT_EQ(pointee(Points.at(0)).Copy, Presence::Unknown);
  EXPECT_EQ(pointee(Points.at(1)).Copy, Presence::Unmapped);
}

TEST_F(Flow, TellsTheCallsOfAHelperApart) {
  const std::vector<ProgramPoint> Points =
      probe(Allocated + Enter + "look(x); look(y);",
            "void look(double *p) { probe(p); }");
  ASSERT_EQ(Points.size(), 2U);
  EXPECT_EQ(pointee(Points[0]).Copy, Presence::Mapped);
  EXPECT_EQ(pointee(Points[1]).Copy, Presence::Unmapped);
}

TEST_F(Flow, DumpsItsState) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  probe("double *x = malloc(c * sizeof *x);" + Enter + "probe(x);")
      .at(0)
      .dump(Out);
  EXPECT_THAT(Text, HasSubstr(" + 0 of (c * 8) bytes\n"));
  EXPECT_THAT(Text, HasSubstr(" is mapped\n"));
}

} // namespace
} // namespace rowmap
