//===- MapLifetimeTest.cpp - Reference counts and lost results ------------===//

#include "rules/core/MapLifetime.h"
#include <gtest/gtest.h>

namespace rowmap {
namespace {

enum : SiteId { Entry = 1, Kernel, Drop, Fetch, Region };

MapStep step(SiteId Site, MapType Type) { return MapStep::of(Site, Type); }

MapLifetime written(unsigned References = 1) {
  MapLifetime Block;
  for (unsigned I = 0; I < References; ++I)
    Block.enter(step(Entry, MapType::To));
  Block.kernelWrites(Kernel);
  return Block;
}

bool losesResults(MapLifetime Block, MapType DropType) {
  Block.exit(step(Drop, DropType));
  return Block.exit(step(Fetch, MapType::From)).has_value();
}

TEST(MapLifetime, ReportsThePathOfALoss) {
  MapLifetime Block = written(2);
  EXPECT_FALSE(Block.exit(step(Drop, MapType::Delete)));
  const std::optional<LostCopy> Lost = Block.exit(step(Fetch, MapType::From));
  ASSERT_TRUE(Lost);
  EXPECT_EQ(Lost->Mapped, Entry);
  EXPECT_EQ(Lost->Written, Kernel);
  EXPECT_EQ(Lost->Dropped, Drop);
  EXPECT_EQ(Lost->Fetched, Fetch);
  EXPECT_FALSE(Lost->FetchIsEarly);
}

TEST(MapLifetime, OnlyTheLastReleaseDrops) {
  EXPECT_TRUE(losesResults(written(1), MapType::Release));
  EXPECT_FALSE(losesResults(written(2), MapType::Release));
}

TEST(MapLifetime, AnUpdateSavesTheResults) {
  MapLifetime Block = written();
  EXPECT_FALSE(Block.fetch(Fetch, BlockPart::whole()));
  EXPECT_FALSE(losesResults(Block, MapType::Delete));
}

TEST(MapLifetime, ALateUpdateFindsNothing) {
  MapLifetime Block = written();
  Block.exit(step(Drop, MapType::Delete));
  EXPECT_TRUE(Block.fetch(Fetch, BlockPart::whole()));
}

TEST(MapLifetime, DeleteAndFromOnOneDirectiveCopyBack) {
  MapLifetime Block = written(2);
  MapStep Both = step(Drop, MapType::Delete);
  Both.merge(step(Fetch, MapType::From));
  EXPECT_FALSE(Block.exit(Both));
  EXPECT_TRUE(Block.isUnmapped());
  EXPECT_FALSE(Block.exit(step(Fetch, MapType::From)));
}

TEST(MapLifetime, TwoNamesOnOneDirectiveCountOnceOrMaybeTwice) {
  MapStep Both = step(Entry, MapType::To);
  Both.merge(Both);
  for (const unsigned Most : {1U, 2U}) {
    Both.MostReferences = Most;
    MapLifetime Block;
    Block.enter(Both);
    Block.kernelWrites(Kernel);
    EXPECT_EQ(losesResults(Block, MapType::Release), Most == 1);
  }
}

TEST(MapLifetime, FromBeforeDeleteFailsOnlyUnderASecondReference) {
  for (const unsigned References : {1U, 2U}) {
    MapLifetime Block = written(References);
    EXPECT_FALSE(Block.exit(step(Fetch, MapType::From)));
    const std::optional<LostCopy> Lost =
        Block.exit(step(Drop, MapType::Delete));
    EXPECT_EQ(Lost && Lost->FetchIsEarly, References == 2);
  }
}

TEST(MapLifetime, AnInnerRegionsFromIsNoRequestForResults) {
  MapLifetime Block = written();
  MapStep Inner = step(Region, MapType::ToFrom);
  Inner.IsStructured = true;
  Block.enter(Inner);
  EXPECT_FALSE(Block.exit(Inner));
  EXPECT_FALSE(Block.exit(step(Drop, MapType::Release)));
}

TEST(MapLifetime, AHeldReferenceOutlivesDelete) {
  MapLifetime Block = written();
  MapStep Held = step(Region, MapType::ToFrom);
  Held.IsStructured = Held.Holds = true;
  Block.enter(Held);
  Block.exit(step(Drop, MapType::Delete));
  EXPECT_TRUE(Block.hasOneReference());
  EXPECT_FALSE(Block.exit(Held));
  EXPECT_TRUE(Block.isUnmapped());
}

TEST(MapLifetime, UnknownAndPermanentCounts) {
  MapLifetime Block = MapLifetime::unknown();
  Block.enter(step(Entry, MapType::To));
  Block.kernelWrites(Kernel);
  EXPECT_FALSE(losesResults(Block, MapType::Release));
  EXPECT_TRUE(losesResults(Block, MapType::Delete));

  Block = MapLifetime::permanent(Entry);
  Block.kernelWrites(Kernel);
  EXPECT_FALSE(losesResults(Block, MapType::Delete));
}

TEST(MapLifetime, PiecesAreNotOneCopy) {
  MapLifetime Block;
  Block.enter(MapStep::of(Entry, MapType::To, {0, 8}));
  Block.enter(MapStep::of(Entry, MapType::To, {8, 16}));
  Block.kernelWrites(Kernel);
  Block.exit(MapStep::of(Drop, MapType::Delete, {0, 8}));
  EXPECT_FALSE(Block.exit(MapStep::of(Fetch, MapType::From, {8, 16})));
}

TEST(MapLifetime, JoinsKeepWhatIsSure) {
  MapLifetime MaybeDropped = written();
  MaybeDropped.exit(step(Drop, MapType::Delete));
  MaybeDropped.join(written());
  EXPECT_FALSE(MaybeDropped.exit(step(Fetch, MapType::From)));

  MapLifetime MaybeFetched = written();
  MaybeFetched.fetch(Fetch, BlockPart::whole());
  MaybeFetched.join(written());
  EXPECT_FALSE(losesResults(MaybeFetched, MapType::Delete));

  MapLifetime MaybeWritten;
  MaybeWritten.enter(step(Entry, MapType::To));
  MaybeWritten.join(written());
  EXPECT_TRUE(losesResults(MaybeWritten, MapType::Delete));
}

TEST(MapLifetime, WideningEnds) {
  MapLifetime Head = written();
  MapLifetime Next = Head;
  Next.enter(step(Entry, MapType::To));
  Head.widen(Next);
  Next = Head;
  Next.enter(step(Entry, MapType::To));
  MapLifetime Again = Head;
  Again.widen(Next);
  EXPECT_EQ(Again, Head);
}

} // namespace
} // namespace rowmap
