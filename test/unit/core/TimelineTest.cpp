//===- TimelineTest.cpp - Formulas, regions and replays -------------------===//

#include "rules/core/timeline/Faults.h"
#include <gmock/gmock.h>
#include <random>

namespace rowmap::timeline {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

const Formula N = Formula::variable(1), M = Formula::variable(2);

Geometry withSizes() {
  Geometry Space;
  Space.addSize(N * M);
  return Space;
}

TEST(Formula, MultipliesOutAndSpreadsInvalidity) {
  EXPECT_TRUE(areEqual((N + 2) * M, M * (N + 1) + M));
  EXPECT_EQ((N * M + N).with(2, 3).with(1, 5).constant(), 20);
  EXPECT_FALSE(Formula() * 0);
  EXPECT_FALSE(Formula(INT64_MAX) + 1);
}

TEST(Geometry, OrdersSizesButNoOtherVariables) {
  const Geometry Space = withSizes();
  EXPECT_TRUE(Space.isBelow(M + 1, N * M - M));
  EXPECT_FALSE(Space.isBelow(N, M));
  EXPECT_FALSE(Space.isBelow(N, N + Formula::variable(3)));
  EXPECT_TRUE(Space.exceeds(N * M, N));
  EXPECT_FALSE(Space.exceeds(N, 100));
  EXPECT_FALSE(Space.exceeds(N + M, N));
  EXPECT_TRUE(Space.exceeds(N * M + M, N * M));
}

TEST(Geometry, KnowsAQuotientButNotItsRemainder) {
  Geometry Space = withSizes();
  const Formula Half = Formula::variable(3);
  Space.addQuotient(3, N, 2);
  EXPECT_TRUE(Space.exceeds(N, Half));
  EXPECT_FALSE(Space.exceeds(Half * 2 + 1, N));
}

TEST(Geometry, SubtractsBoxesExactly) {
  constexpr int Side = 6;
  std::mt19937 Random(7); // NOLINT(bugprone-random-generator-seed)
  const auto Box = [&] {
    Region Made;
    for (int I = 0; I < 2; ++I) {
      const int64_t Begin = Random() % Side;
      Made.Ranges.push_back(
          {Begin, Begin + 1 + int64_t(Random() % (Side - Begin)), false});
    }
    return Made;
  };
  const Geometry Space;
  for (int Round = 0; Round < 100; ++Round) {
    const Region From = Box(), Cut = Box();
    const auto Rest = Space.subtract(From, Cut);
    for (int Cell = 0; Cell < Side * Side; ++Cell) {
      const int X = Cell / Side, Y = Cell % Side;
      const auto Has = [&](const Region &In) {
        return Space.covers(In, {0, {{X, X + 1, false}, {Y, Y + 1, false}}});
      };
      ASSERT_EQ(llvm::count_if(Rest, Has), Has(From) && !Has(Cut));
    }
  }
}

class Replay : public testing::Test {
protected:
  Replay() { Line.Space = withSizes(); }

  /// Adds an event on elements \p First to \p End of an array of N.
  EventId add(Event Next, const Formula &First = 0, const Formula &End = N) {
    Next.Parts = {{1, 0, {{First, End - First, N}}}};
    Next.Place = Next.Site = Line.Events.size();
    return Last = Line.add(std::move(Next), Last);
  }
  std::vector<Fault> faults() {
    Line.Ends = {Last};
    std::vector<Fault> All;
    findFaults(Line, [&](const Fault &Found) {
      All.push_back(Found);
      return true;
    });
    return All;
  }

  Timeline Line;
  EventId Last = Line.add({}, 0);
};

TEST_F(Replay, FetchesOnlyWhatWasSet) {
  const EventId Entry = add({Event::Enter});
  add({.Is = Event::Write, .Kernel = this}, 1, N - 1);
  const EventId Exit = add({Event::Exit});
  add({Event::Read});
  const std::vector<Fault> All = faults();
  ASSERT_THAT(All, ElementsAre(Field(&Fault::Is, Fault::Dropped)));
  EXPECT_THAT(All[0].Cure,
              ElementsAre(testing::Pair(Exit, Field(&Amendment::Out, true)),
                          testing::Pair(Entry, Field(&Amendment::In, true))));
}

TEST_F(Replay, TrustsAFetchThatOnlySomePathsMake) {
  add({.Is = Event::Enter, .Copies = true});
  const EventId Fork = add({.Is = Event::Write, .Kernel = this});
  Last = Line.join(Fork, add({Event::Fetch}));
  add({Event::Read});
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Replay, RefusesACureThatOverwritesTheHost) {
  add({.Is = Event::Enter, .Copies = true});
  add({.Is = Event::Write, .Kernel = this}, 1);
  add({Event::Write}, 0, 1);
  add({Event::Exit});
  add({Event::Read});
  EXPECT_THAT(faults(), ElementsAre(Field(&Fault::Obstacle, testing::Ne(""))));
}

} // namespace
} // namespace rowmap::timeline
