//===- MapLifetime.h - The life of one block's device copy ------*- C++ -*-===//
//
// Reference counts, and the rule that finds results dropped before they are
// fetched. It knows no language: a front end keeps one MapLifetime for each
// block of host memory, resolves names to blocks, and feeds it the directives.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_MAPLIFETIME_H
#define ROWMAP_CORE_MAPLIFETIME_H

#include "rules/core/MapType.h"
#include <cstdint>
#include <limits>
#include <optional>

namespace rowmap {

/// A front end's own number for a place in the program; 0 is no place.
using SiteId = unsigned;

/// The part of a block that a list item names.
struct BlockPart {
  /// Bounds in any one unit, the end excluded; empty where they are unknown.
  std::optional<int64_t> Begin, End;
  /// The front end's name for what the bounds count from; null for the start of
  /// the block.
  const void *Origin = nullptr;
  bool IsWhole = false;

  static BlockPart whole() { return {0, std::nullopt, nullptr, true}; }
  bool operator==(const BlockPart &) const = default;
};

/// What one directive does to one block.
struct MapStep {
  SiteId Site = 0;
  BlockPart Part = BlockPart::whole();
  /// For an exit: `from`, `always` and `delete` or `finalize`.
  bool Fetches = false, Always = false, Deletes = false;
  /// Whether it is one end of a structured region.
  bool IsStructured = false;
  /// Whether `delete` leaves its reference alone, as with OpenACC's regions.
  bool Holds = false;
  /// How often the runtime may count it. It surely counts once.
  unsigned MostReferences = 1;

  static MapStep of(SiteId Site, MapType Type,
                    BlockPart Part = BlockPart::whole());

  /// Adds another item of the same directive that names the same block. The
  /// directive still counts once, as in gfortran; where a compiler may count
  /// each item, raise MostReferences too.
  void merge(const MapStep &Other);
};

/// A kernel's results that never reach the host.
struct LostCopy {
  SiteId Mapped = 0, Written = 0, Dropped = 0;
  /// The `from` that copies nothing.
  SiteId Fetched = 0;
  /// Whether that `from` comes first, and another reference defeats it. An
  /// update then belongs before it; otherwise before the drop.
  bool FetchIsEarly = false;

  bool operator==(const LostCopy &) const = default;
};

/// What is known of one block at one point. A small value: copy it at a branch.
class MapLifetime {
public:
  /// A block that nothing has mapped yet.
  MapLifetime() = default;
  /// A block that unseen code may have mapped or unmapped.
  static MapLifetime unknown();
  /// A block that no exit removes: `declare target`, or an associated range.
  static MapLifetime permanent(SiteId Site);

  void enter(const MapStep &Step);
  std::optional<LostCopy> exit(const MapStep &Step);
  /// An `update` towards the host.
  std::optional<LostCopy> fetch(SiteId Site, const BlockPart &Part);
  /// A kernel writes the device copy. Call it between the kernel's own entry
  /// and exit.
  void kernelWrites(SiteId Site);
  /// The host writes or frees the block, or updates the device copy from it, so
  /// that earlier results are no longer wanted.
  void discardResults();

  /// Keeps what holds whichever of two paths was taken.
  void join(const MapLifetime &Other);
  /// The same at the head of a loop; reaches a fixed point in a few rounds.
  void widen(const MapLifetime &Next);

  bool isMapped() const { return Counted.Least + Held.Least > 0; }
  bool isUnmapped() const { return Counted.Most == 0 && Held.Most == 0; }
  /// Whether a kernel has made results that the host lacks.
  bool hasResults() const { return Written != 0; }
  /// Whether it is mapped with exactly one reference.
  bool hasOneReference() const;
  bool hasSeveralReferences() const { return Counted.Least + Held.Least > 1; }
  /// The entry that made the device copy.
  SiteId mappedAt() const { return Mapped; }

  bool operator==(const MapLifetime &) const = default;

private:
  struct Count {
    static constexpr unsigned Many = std::numeric_limits<unsigned>::max();
    unsigned Least = 0, Most = 0;

    void add(unsigned MostReferences);
    void remove(unsigned MostReferences);
    void join(const Count &Other);
    bool operator==(const Count &) const = default;
  };

  void markFetched();
  std::optional<LostCopy> fetchFromNothing(SiteId Site, const BlockPart &Part);

  Count Counted, Held;
  /// The one part with a device copy; empty if there is none or may be several.
  std::optional<BlockPart> Extent;
  /// Whether entries have named parts that can't be told apart.
  bool IsInPieces = false;
  SiteId Mapped = 0;
  /// The kernel whose results the host lacks, and the last one that it got.
  SiteId Written = 0, Saved = 0;
  /// The exit that dropped those results, and the `from` that passed them by.
  SiteId Dropped = 0, Skipped = 0;
};

} // namespace rowmap

#endif
