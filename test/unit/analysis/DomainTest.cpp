//===- DomainTest.cpp - Laws of the abstract domain, on seeded input ------===//

#include "rules/analysis/flow/domain/Polynomial.h"
#include "rules/analysis/flow/domain/Value.h"
#include "rules/core/SharedMap.h"
#include <gmock/gmock.h>
#include <random>

using namespace clang;

namespace rowmap::flow {
namespace {

constexpr int Trials = 2000;

class Domain : public testing::Test {
protected:
  unsigned below(unsigned Bound) { return Random() % Bound; }

  /// A formula in three unknowns and \p Index, if that is given.
  const Term *formula(unsigned Depth, const Term *Index = nullptr) {
    if (Depth == 0 || below(4) == 0) {
      if (Index && below(3) == 0)
        return Index;
      return below(2) ? Pool.number(below(5)) : Pool.symbol(this, below(3));
    }
    const BinaryOperatorKind Op = std::array{BO_Add, BO_Sub, BO_Mul}[below(3)];
    const Term *Left = formula(Depth - 1, Index);
    return Pool.binary(Op, Left, formula(Depth - 1, Index));
  }

  /// The oracle: plain arithmetic, with \p Counter for any loop's counter.
  int64_t evaluate(const Term *T, int64_t Counter = 0) const {
    if (T->Kind == TermKind::Counter)
      return Counter;
    if (T->Kind != TermKind::Binary)
      return T->Kind == TermKind::Symbol ? Unknowns[T->Datum] : T->Datum;
    const int64_t A = evaluate(T->Left, Counter);
    const int64_t B = evaluate(T->Right, Counter);
    return T->Datum == BO_Add ? A + B : T->Datum == BO_Sub ? A - B : A * B;
  }

  void drawUnknowns() {
    for (int64_t &Next : Unknowns)
      Next = 1 + below(9);
  }

  Value pointer() {
    const auto Formula = [&] {
      return below(3) ? Pool.number(below(2)) : nullptr;
    };
    Value V;
    for (BlockId Block = 1; Block <= 3; ++Block)
      if (below(2))
        V.Targets.push_back({Block, 0, Formula(), Formula()});
    V.MayBeOther = below(3) == 0;
    if (V.isNull())
      return V;
    for (bool *Flag : {&V.MayBeNull, &V.IsElement, &V.IsInElement,
                       &V.SharesBlock, &V.HasNullRow, &V.HasStrayRow})
      *Flag = below(3) == 0;
    for (const Term **Field : {&V.Subscript, &V.Stride, &V.Filled, &V.Identity})
      *Field = Formula();
    V.Table = below(3);
    V.Depth = below(3);
    return V;
  }

  /// \p V without what join() says that the order of operands may decide.
  static Value claims(Value V) {
    llvm::sort(V.Targets, [](const Target &A, const Target &B) {
      return A.Block < B.Block;
    });
    V.Table = V.Table != 0;
    return V;
  }

  std::mt19937 Random{14}; // NOLINT(bugprone-random-generator-seed)
  Terms Pool;
  std::array<int64_t, 3> Unknowns{};
};

TEST_F(Domain, JoinIsCommutativeAndIdempotent) {
  for (int Trial = 0; Trial < Trials; ++Trial) {
    const Value A = pointer(), B = pointer();
    ASSERT_TRUE(claims(join(Pool, A, B)) == claims(join(Pool, B, A))) << Trial;
    ASSERT_TRUE(join(Pool, A, A) == A) << Trial;
  }
}

TEST_F(Domain, JoinIsAnUpperBound) {
  for (int Trial = 0; Trial < Trials; ++Trial) {
    const Value A = pointer(), B = pointer(), Both = join(Pool, A, B);
    for (const Value &Part : {A, B}) {
      ASSERT_GE(Both.MayBeOther, Part.MayBeOther) << Trial;
      ASSERT_GE(Both.SharesBlock, Part.SharesBlock) << Trial;
      ASSERT_GE(Both.MayBeNull || Both.isNull(),
                Part.MayBeNull || Part.isNull());
      for (const Target &T : Part.Targets)
        ASSERT_TRUE(llvm::any_of(Both.Targets, [&](const Target &Kept) {
          return Kept.Block == T.Block && (!Kept.Size || Kept.Size == T.Size) &&
                 (!Kept.Offset || Kept.Offset == T.Offset);
        })) << Trial;
    }
  }
}

TEST_F(Domain, JoinTakesItsEvidenceFromTheFirstOperand) {
  Value A = Value::to({1}), B = Value::to({2});
  A.Table = 3;
  B.Table = 4;
  EXPECT_EQ(join(Pool, A, B).Table, 3U);
  EXPECT_EQ(join(Pool, B, A).Targets.front().Block, 2U);
  EXPECT_EQ(join(Pool, Value::to({1}), B).Table, 4U);
}

TEST_F(Domain, ASaturatedPointerStaysUnknownAndLosesNoTarget) {
  Value All, Dropped;
  for (BlockId Block = 1; Block <= 40; ++Block)
    All = saturate(join(Pool, All, Value::to({Block})), Dropped);
  EXPECT_TRUE(All.MayBeOther && All.Targets.empty());
  EXPECT_EQ(Dropped.Targets.size(), 40U);
}

TEST_F(Domain, ComparisonsOfFormulasAgreeWithArithmetic) {
  int Equal = 0, Ordered = 0;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    const Term *A = formula(3), *B = formula(2), *C = formula(1);
    drawUnknowns();
    ASSERT_EQ(evaluate(A->Plain), evaluate(A)) << Trial;
    Equal += areEqual(A, B);
    Ordered += isAtMost(A, B);
    ASSERT_TRUE(!areEqual(A, B) || evaluate(A) == evaluate(B)) << Trial;
    ASSERT_TRUE(!isAtMost(A, B) || evaluate(A) <= evaluate(B)) << Trial;
    ASSERT_TRUE(areEqual(Pool.binary(BO_Mul, Pool.binary(BO_Add, A, B), C),
                         Pool.binary(BO_Add, Pool.binary(BO_Mul, C, B),
                                     Pool.binary(BO_Mul, A, C))))
        << Trial;
  }
  EXPECT_GT(Equal, 20);
  EXPECT_GT(Ordered, 200);
}

TEST_F(Domain, SlopesAndSubstitutionAgreeWithArithmetic) {
  const Term *Index =
      Pool.make(TermKind::Counter, this, 0, Pool.number(0), Pool.number(8));
  int Slopes = 0;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    const Term *T = formula(3, Index);
    drawUnknowns();
    ASSERT_EQ(evaluate(Pool.replace(T, Index, Pool.number(5))), evaluate(T, 5));
    if (const Term *Slope = Pool.slope(T, Index)) {
      ++Slopes;
      ASSERT_EQ(evaluate(Slope), evaluate(T, 4) - evaluate(T, 3)) << Trial;
    }
  }
  EXPECT_GT(Slopes, 200);
}

TEST_F(Domain, SharedMapsBehaveLikeSeparateMaps) {
  constexpr unsigned Keys = 600;
  std::array<SharedMap<unsigned>, 3> Maps;
  std::array<std::map<unsigned, unsigned>, 3> Models;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    const unsigned To = below(3), From = below(3), Key = below(Keys);
    std::map<unsigned, unsigned> &Model = Models[To];
    if (const unsigned Step = below(20); Step < 14) {
      Maps[To].set(Key, Model[Key] = below(4));
    } else if (Step < 18) {
      Maps[To].erase(Key);
      Model.erase(Key);
    } else if (Step == 18) {
      Maps[To] = Maps[From];
      Model = Models[From];
    } else {
      const std::map<unsigned, unsigned> Before = Model;
      for (const auto &[Other, Number] : Models[From])
        Model[Other] = std::max(Model[Other], Number);
      const bool Changed = Maps[To].merge(
          Maps[From], [](unsigned, const unsigned *A, const unsigned *B) {
            return std::max(A ? *A : 0, B ? *B : 0);
          });
      ASSERT_EQ(Changed, Model != Before) << Trial;
    }
    for (unsigned I = 0; I < 3; ++I)
      for (unsigned K = Trial % 50 ? Keys : 0; K < Keys; ++K) {
        const unsigned *Found = Maps[I].find(K);
        ASSERT_EQ(Found != nullptr, Models[I].contains(K)) << Trial;
        ASSERT_TRUE(!Found || *Found == Models[I][K]) << Trial;
      }
  }
}

} // namespace
} // namespace rowmap::flow
