//===- NamesTest.cpp - Names for generated variables ----------------------===//

#include "rules/edit/Names.h"
#include "rules/analysis/scope/Variables.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include <gmock/gmock.h>

using namespace clang;

namespace rowmap {

namespace {

TEST(Namer, AvoidsTheUsersNamesAndThoseOfOtherFixes) {
  const std::unique_ptr<ASTUnit> Parsed =
      tooling::buildASTFromCodeWithArgs(R"(
    #define macro 1
    int global;
    void f(int n) {
    #pragma omp target map(n)
      for (int i = 0; i < n; i++);
    #pragma omp target map(n)
      ;
    })",
                                        {"-fopenmp", "-w"}, "input.c");
  const Program In(Parsed->getASTContext(), Parsed->getPreprocessor());
  Variables Vars(In);
  Namer First(In.directives()[0], Vars), Second(In.directives()[1], Vars);

  EXPECT_EQ(First.local({"n", "global", "macro", "i"}), "i");
  EXPECT_EQ(First.local({"n", "global"}), "global2");
  EXPECT_EQ(First.reserve("i"), "i2");
  EXPECT_EQ(Second.reserve("i"), "i3");
  // The same fix, planned again, gets the same name.
  EXPECT_EQ(Namer(In.directives()[0], Vars).reserve("i"), "i2");
}

TEST(Namer, AStemIsAnIdentifier) {
  EXPECT_EQ(stemOf("this->grid->v[k]"), "grid_v_k");
  EXPECT_EQ(stemOf("(*this)[0]"), "matrix_0");
}

} // namespace

} // namespace rowmap
