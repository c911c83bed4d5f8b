//===- ItemTest.cpp - The shapes of types, and operands -------------------===//

#include "rules/model/Item.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include <gmock/gmock.h>

using namespace clang;

namespace rowmap {

namespace {

class Reading : public testing::Test {
protected:
  /// Parses \p Code, and returns its variable `x`.
  const VarDecl &parse(StringRef Code) {
    Unit = tooling::buildASTFromCode(Code);
    ASTContext &Context = Unit->getASTContext();
    return *Context.getTranslationUnitDecl()
                ->lookup(&Context.Idents.get("x"))
                .find_first<VarDecl>();
  }
  Shape shape(StringRef Code) { return shapeOf(parse(Code).getType()); }

  std::unique_ptr<ASTUnit> Unit;
};

TEST_F(Reading, ARecordThatLeadsToItselfHasAFiniteShape) {
  const Shape Table = shape("struct B { int n; };"
                            "struct S : B { S *next[2]; double v; } **x;");
  const Shape &Node = Table.leaf();
  ASSERT_EQ(Node.Parts.size(), 3U);
  EXPECT_FALSE(Node.Parts[0].holdsPointers());
  EXPECT_EQ(Node.Parts[1].Name, "next");
  EXPECT_EQ(Node.Parts[1].Parts.at(0), Shape{Shape::Pointer});
  EXPECT_TRUE(Node.holdsPointers());
}

TEST_F(Reading, OnlyTheStandardVectorIsAContainer) {
  const std::string Vectors =
      "namespace std { template <class T> class vector {}; }"
      "template <class T> class vector {};";
  EXPECT_EQ(
      shape(Vectors + "std::vector<std::vector<int>> x;"),
      Shape::of(Shape::Container, {}, Shape::of(Shape::Container, {}, {})));
  EXPECT_EQ(shape(Vectors + "vector<int> x;").What, Shape::Record);
}

TEST_F(Reading, AnIncompleteClassHoldsNoPointers) {
  EXPECT_FALSE(shape("class C **x;").leaf().holdsPointers());
}

TEST_F(Reading, AMacroForASumGetsParentheses) {
  const Expr *Sum = parse("#define N 1 + 2\nint x = N;").getInit();
  EXPECT_EQ(asOperand(readOperand(Sum, Unit->getASTContext())), "(N)");
}

} // namespace

} // namespace rowmap
