//===- DomainTest.cpp - Values and states of the Fortran analysis ---------===//

#include "rules/fortran/analysis/State.h"
#include <gmock/gmock.h>

namespace rowmap::fortran {
namespace {

TEST(FortranDirective, TargetDirectivesAreThoseNamedSo) {
  using namespace llvm;
  for (size_t I = 0; I < omp::Directive_enumSize; ++I) {
    Node N{.Tag = Kind::OmpDirectiveName,
           .Names = static_cast<omp::Directive>(I)};
    StringRef Name = getOpenMPDirectiveName(N.Names, 52);
    EXPECT_EQ(roleOf(N) != Directive::None,
              Name.starts_with("target") || Name == "metadirective")
        << Name.str();
  }
}

TEST(FortranPlace, ASlotEndsItsHolder) {
  Symbol Plain, Slot;
  Slot.IsPointer = true;
  Place Object{1}, Near = Object.below({&Plain, &Slot}),
                   Far = Near.below({&Plain, &Slot});
  EXPECT_TRUE(Object.holds(Near));
  EXPECT_FALSE(Object.contains(Near));
  EXPECT_FALSE(Object.holds(Far));
  EXPECT_EQ(Near.holder(), Object);
  EXPECT_EQ(Far.holder(), Near);
}

TEST(FortranResidence, AnObjectIsSureIfEachPathEntersIt) {
  Residence Then{{{0, {.Object = 7}}, {1, {.Object = 8}}}};
  Then.join({{{2, {.Object = 7}}}});
  EXPECT_TRUE(Then.Entries.at(0).IsSure);
  EXPECT_FALSE(Then.Entries.at(1).IsSure);
  EXPECT_TRUE(Then.Entries.at(2).IsSure);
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
