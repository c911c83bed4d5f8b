//===- ShapeTest.cpp - Bounds and shapes ----------------------------------===//

#include "rules/core/Shape.h"
#include <gmock/gmock.h>

namespace rowmap {

namespace {

TEST(Bound, OperandsGetParenthesesOnlyWhereNeeded) {
  for (const char *Postfix : {"n", "grid->v[k + 1]", "v.size()", "(a + 1)"})
    EXPECT_EQ(asOperand(Postfix), Postfix);
  for (const std::string Other : {"*p", "a + 1", "(int)n", "(a) * (b)"})
    EXPECT_EQ(asOperand(Other), "(" + Other + ")");
}

TEST(Bound, TheIndexIsNamedLast) {
  const Bound Row = Bound::rowIndex();
  const Bound Length = Bound::binary(Bound::element("len", Row), "*",
                                     Bound::binary(Row, "+", Bound("1")));
  EXPECT_TRUE(Length.dependsOnRow());
  EXPECT_EQ(Length.at("i"), "len[i] * (i + 1)");
  EXPECT_EQ(Length.castTo("size_t").at("k", "int"),
            "(size_t)(len[k] * ((int)k + 1))");
}

TEST(Bound, NoTextStandsForTheIndex) {
  const Bound Length("strlen(\"@row\")");
  EXPECT_FALSE(Length.dependsOnRow());
  EXPECT_EQ(Length.at("i"), Length.text());
  EXPECT_NE(Bound::element("len", Bound::rowIndex()), Bound("len[]"));
}

TEST(Bound, AnUnknownPartMakesAllUnknown) {
  EXPECT_TRUE(Bound::rowIndex().isKnown());
  EXPECT_FALSE(Bound::binary(Bound("n"), "+", {}).isKnown());
  EXPECT_FALSE(Bound::element("len", {}).isKnown());
  EXPECT_FALSE(Bound().castTo("long").isKnown());
}

TEST(Shape, LevelsEndAtAnInnerArray) {
  // `double *(*a[n])[4]`, with jagged rows.
  Shape Whole = Shape::of(Shape::Pointer, Bound::rowIndex(), {});
  for (const Shape::Kind What : {Shape::Array, Shape::Pointer, Shape::Array})
    Whole = Shape::of(What, Bound("n"), Whole);
  EXPECT_EQ(Whole.dimensions().size(), 4U);
  EXPECT_EQ(Whole.levels().size(), 2U);
  EXPECT_EQ(Whole.leaf().What, Shape::Array);
  EXPECT_TRUE(Whole.leaf().holdsPointers());
  EXPECT_TRUE(Whole.isJagged());
}

} // namespace

} // namespace rowmap
