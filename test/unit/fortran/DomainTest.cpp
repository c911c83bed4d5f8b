//===- DomainTest.cpp - Values and states of the Fortran analysis ---------===//

#include "rules/fortran/analysis/State.h"
#include <gmock/gmock.h>

namespace rowmap::fortran {
namespace {

TEST(FortranSyntax, TargetDirectivesAreThoseNamedSo) {
  using namespace llvm::omp;
  for (size_t I = 0; I < Directive_enumSize; ++I) {
    auto D = static_cast<Directive>(I);
    llvm::StringRef Name = getOpenMPDirectiveName(D, 52);
    EXPECT_EQ(isTarget(D), Name.starts_with("target")) << Name.str();
  }
}

TEST(FortranValue, OppositeComparisonsShareAnUnknown) {
  Values V;
  Value A = V.fresh(), B = V.fresh();
  Value Less = V.calculate(Kind::ExprLT, {A, B});
  EXPECT_EQ(V.calculate(Kind::ExprGT, {B, A}), Less);
  EXPECT_EQ(V.calculate(Kind::ExprGE, {A, B}), Less.negation());
  EXPECT_NE(V.calculate(Kind::ExprEQ, {A, B}).Base, Less.Base);
}

TEST(FortranValue, OnlyKnownOperatorsRepeat) {
  Values V;
  Value A = V.fresh(), B = V.fresh();
  EXPECT_EQ(V.calculate(Kind::ExprAND, {A, B}),
            V.calculate(Kind::ExprAND, {A, B}));
  EXPECT_NE(V.calculate(Kind::ExprAND, {A, B}),
            V.calculate(Kind::ExprOR, {A, B}));
  EXPECT_NE(V.calculate(Kind::Other, {A, B}), V.calculate(Kind::Other, {A, B}));
}

TEST(FortranState, JoinKeepsWhatBothSidesKnow) {
  Memory Mem;
  Block *P = Mem.addRoot({}), *Q = Mem.addRoot({});
  Reference T{{Mem.addRoot({})}}, U{{Mem.addRoot({})}};
  State Left(Mem), Right(Mem);
  Left.Targets = {{P, T}, {Q, T}};
  Right.Targets = {{P, T}, {Q, U}};
  Left.Copies[{T}].enter({.Site = 1});

  Left.join(Right);
  EXPECT_THAT(Left.Targets, testing::ElementsAre(testing::Pair(P, T)));
  EXPECT_FALSE(Left.lifetime({T}).isMapped());
  EXPECT_FALSE(Left.lifetime({T}).isUnmapped());
}

TEST(FortranState, UnreachableIsTheBottom) {
  Memory Mem;
  State Known(Mem), Bottom(Mem);
  Known.Constants[Mem.addRoot({})] = Value::constant(1);
  Bottom.IsReachable = false;

  Known.join(Bottom);
  Bottom.join(Known);
  EXPECT_EQ(Known.Constants.size(), 1U);
  EXPECT_EQ(Bottom.Constants, Known.Constants);
  EXPECT_TRUE(Bottom.IsReachable);
}

} // namespace
} // namespace rowmap::fortran
