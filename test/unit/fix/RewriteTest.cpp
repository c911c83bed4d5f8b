//===- RewriteTest.cpp - The model, the planner and the layout ------------===//

#include "rules/checks/directives/FaultyItems.h"
#include "rules/edit/Includes.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/Planner.h"
#include "rules/fix/directives/emit/Emit.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include <gmock/gmock.h>

using namespace clang;
using testing::HasSubstr;

namespace rowmap {
namespace {

class Rewriting : public testing::Test {
protected:
  void parse(StringRef Code) {
    Linked.reset();
    Text = Code.str();
    Parsed =
        tooling::buildASTFromCodeWithArgs(Text, {"-fopenmp", "-w"}, "input.c");
    Preprocessor &PP = Parsed->getPreprocessor();
    Unit::Set &All = Linked.emplace();
    File =
        &All.Units.emplace_back(All, SourceLocation(), Parsed->getASTContext(),
                                PP, PragmaRecorder::attach(PP), Settings(),
                                [](SourceLocation, Model) { return false; });
    In = &File->program();
  }

  /// Parses a function with the given body, and plans its directive \p Index.
  Expected<Plan> plan(const std::string &Body, size_t Index = 0,
                      Strategy Chosen = Strategy::Rows) {
    parse("int next(void);\n"
          "void f(double **a, double **b, double *x, int n, unsigned m) {\n" +
          Body + "\n}\n");
    const Directive &D = In->directives()[Index];
    std::vector<Request> Requests;
    for (const ItemGroup &Group : findFaultyItems(Model::OpenMP, *File))
      for (const FaultyItem &Fault : Group)
        if (Fault.On == &D)
          Requests.push_back(Fault.Wanted);
    return makePlan(D, Requests, Chosen, /*HasNewHeader=*/true,
                    File->get<FileFacts>());
  }

  std::string apply(std::vector<Edit> Edits) const {
    llvm::stable_sort(
        Edits, [](const Edit &A, const Edit &B) { return A.Begin < B.Begin; });
    std::string Result = Text;
    for (const Edit &Next : llvm::reverse(Edits)) {
      const unsigned Begin = In->sources().getFileOffset(Next.Begin);
      Result.replace(Begin, In->sources().getFileOffset(Next.End) - Begin,
                     Next.Text);
    }
    return Result;
  }

  std::string clausesOf(const std::string &Clauses) {
    const std::string Edited = apply(
        cantFail(plan("#pragma omp target " + Clauses + "\n;")).ClauseEdits);
    return StringRef(Edited).split("target ").second.split("\n;").first.str();
  }

  std::string withInclude(StringRef Code) {
    parse(Code);
    const SourceManager &Sources = In->sources();
    const std::optional<Edit> Line = IncludePlacer(*In).place(
        {Sources.getLocForStartOfFile(Sources.getMainFileID()), "<new.h>"});
    return Line ? apply({*Line}) : Text;
  }

  std::string Text;
  std::unique_ptr<ASTUnit> Parsed;
  std::optional<Unit::Set> Linked;
  Unit *File = nullptr;
  const Program *In = nullptr;
};

TEST_F(Rewriting, OnlyASecondPointerCrossesATable) {
  parse(R"(
    void f(int n, double **table, double (*block)[4], double *slots[4], double ***u) {
    #pragma omp target data map(table[0:n][0:4], block[0:n][0:4], slots[0:n][1], u[1][2][0:n])
    ;
    })");
  std::vector<bool> Crosses;
  for (const DataItem &Written : dataItems(In->directives().front()))
    Crosses.push_back(Written.Entry->crossesTable());
  EXPECT_THAT(Crosses, testing::ElementsAre(true, false, true, false));
}

TEST_F(Rewriting, OtherItemsKeepTheirClause) {
  EXPECT_EQ(clausesOf("map(to: x[0:n], a[0:n][0:m], n)"),
            "map(to: x[0:n], n) map(alloc: a[0:n])");
  EXPECT_EQ(clausesOf("map(from: a[:n][:m], /* too */ b[1:n][:m]) nowait"),
            "map(alloc: a[:n], /* too */ b[1:n])");
  EXPECT_EQ(clausesOf("map(a[0:n][0:0])"), "map(to: a[0:n])");
}

TEST_F(Rewriting, ASideEffectHappensOnce) {
  EXPECT_EQ(clausesOf("map(a[0:next()][0:m]) if(next())"),
            "map(alloc: a[0:a_row_count]) if(offload)");
}

TEST_F(Rewriting, OneSectionNamedTwiceIsOneMap) {
  const Plan Made = cantFail(plan(
      "#pragma omp target map(to: a[0:n][0:m]) map(from: a[0:n][0:m])\n;"));
  ASSERT_EQ(Made.Tables.size(), 1U);
  EXPECT_EQ(Made.Tables[0].Type, MapType::ToFrom);
}

TEST_F(Rewriting, OnlySteadySignedBoundsAreUsedInPlace) {
  const Plan Steady =
      cantFail(plan("#pragma omp target data map(a[0:n][0:m])\n;"));
  EXPECT_EQ(Steady.Tables[0].Table, "a");
  EXPECT_EQ(Steady.Tables[0].Extents.levels()[0]->Length.text(), "n");
  EXPECT_EQ(Steady.Tables[0].Extents.levels()[1]->Length.text(), "a_col_count");
  const Plan Changed = cantFail(
      plan("#pragma omp target data map(a[0:n][0:m])\n{ a = b; n--; }"));
  EXPECT_EQ(Changed.Tables[0].Table, "a_table");
  EXPECT_EQ(Changed.Tables[0].Extents.levels()[0]->Length.text(),
            "a_row_count");
}

TEST_F(Rewriting, OnlyTableCanExitWithoutTheBounds) {
  const std::string Body =
      "#pragma omp target enter data map(to: a[0:n][0:m])\n"
      "#pragma omp target exit data map(from: a[0:n])";
  EXPECT_EQ(cantFail(plan(Body, 1, Strategy::Table))
                .Tables[0]
                .Extents.levels()
                .size(),
            1U);
  EXPECT_THAT(toString(plan(Body, 1).takeError()),
              HasSubstr("doesn't name the rows of 'a'"));
}

TEST(TableFacts, MatchByDeclarationAndType) {
  const TableFact Parameter{TableRole::Entry, "", "double *"};
  const TableFact Member{TableRole::ShortExit, "Grid::data", "double *"};
  EXPECT_TRUE(Parameter.mayMatch(Member));
  EXPECT_FALSE(
      Parameter.mayMatch({TableRole::ShortExit, "Text::data", "char *"}));
  EXPECT_FALSE(Member.mayMatch({TableRole::Entry, "Mesh::data", "double *"}));
  EXPECT_TRUE(
      readMappedTables("cube[:][:][:]; data[:][:]")[1].mayMatch(Member));
}

TEST_F(Rewriting, NestingHasALimit) {
  std::string Regions;
  for (unsigned I = 0; I < MaxNesting + 2; ++I)
    Regions += "#pragma omp target data map(a[0:n][0:m])\n";
  EXPECT_EQ(cantFail(plan(Regions + ";", MaxNesting)).Tables.size(), 1U);
  EXPECT_THAT(toString(plan(Regions + ";", MaxNesting + 1).takeError()),
              HasSubstr("nested in more than 32"));
}

TEST_F(Rewriting, NewLinesLookLikeTheOld) {
  parse("void f(int n) {\r\n#pragma omp target \\\r\n  map(n)\r\n\tn++; // "
        "one\r\n}");
  const Directive &D = In->directives().front();
  Code Lines;
  Lines.open("if (n)");
  Lines.line("#pragma omp flush");
  Lines.line("g();");
  Lines.close();
  EXPECT_THAT(
      apply({cantFail(Layout::of(*D.Node, D.Parent, *In)).after(Lines)}),
      testing::EndsWith(
          "// one\r\n\tif (n) {\r\n#pragma omp flush\r\n\t\tg();\r\n\t}\r\n}"));
}

TEST_F(Rewriting, AnIncludeGoesWhereMacrosDoNoHarm) {
  EXPECT_EQ(withInclude("#define _GNU_SOURCE\n#define size 3\nint x;\n"),
            "#define _GNU_SOURCE\n#include <new.h>\n#define size 3\nint x;\n");
  EXPECT_EQ(withInclude("#ifndef G\n#define G\nint x;\n#endif\n"),
            "#ifndef G\n#define G\n#include <new.h>\nint x;\n#endif\n");
  EXPECT_EQ(withInclude("\xEF\xBB\xBFint x;\n"),
            "\xEF\xBB\xBF#include <new.h>\nint x;\n");
}

} // namespace
} // namespace rowmap
