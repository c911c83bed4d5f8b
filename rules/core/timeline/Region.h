//===- Region.h - Boxes of elements, and how they overlap -------*- C++ -*-===//

#ifndef ROWMAP_CORE_TIMELINE_REGION_H
#define ROWMAP_CORE_TIMELINE_REGION_H

#include "rules/core/Formula.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace rowmap::timeline {

/// From Begin up to End. An invalid bound leaves that side open.
struct Range {
  Formula Begin, End;
  /// Whether it is all that there is, whatever its bounds.
  bool IsWhole = true;

  bool operator==(const Range &) const = default;
};

/// A part of a block: one range for each axis. Axes that are left out at the
/// end are whole.
struct Region {
  /// The table whose slots the first axis counts, or 0. The axes of different
  /// tables can't be compared.
  unsigned Table = 0;
  llvm::SmallVector<Range, 2> Ranges;

  Range range(size_t Axis) const {
    return Axis < Ranges.size() ? Ranges[Axis] : Range();
  }
  /// Whether it has all of \p Other, however small the sizes are.
  bool fills(const Region &Other) const;
  bool operator==(const Region &) const = default;
};

/// The places that a nest of loops reaches on one axis, such as the interior of
/// a grid that is stored flat.
struct Lattice {
  struct Level {
    Formula Step, Count;
    bool operator==(const Level &) const = default;
  };
  Formula First;
  /// The outermost first.
  llvm::SmallVector<Level, 0> Levels;

  bool operator==(const Lattice &) const = default;
};

/// Compares formulas and regions. False always means "not surely".
///
/// A fault for large inputs is a fault, so a size counts as larger than any
/// constant, and `n * m` as larger than `n`. Other variables may have any sign.
class Geometry {
public:
  /// The variables in \p Extent are sizes.
  void addSize(const Formula &Extent);
  /// \p Variable stands for \p Dividend divided by \p Divisor.
  void addQuotient(unsigned Variable, const Formula &Dividend, int64_t Divisor);

  bool isBelow(const Formula &A, const Formula &B) const;
  bool isAtMost(const Formula &A, const Formula &B) const {
    return areEqual(A, B) || isBelow(A, B);
  }
  /// Whether \p A is above \p B for large sizes, and not below it for any.
  bool exceeds(const Formula &A, const Formula &B) const;

  bool covers(const Region &Outer, const Region &Inner) const;
  bool areApart(const Region &A, const Region &B) const;
  /// Whether they share an element, provided that neither is empty.
  bool overlap(const Region &A, const Region &B) const;
  bool contains(const Lattice &Places, const Formula &Place) const;
  /// A region that lies in both, if there surely is one.
  std::optional<Region> intersect(const Region &A, const Region &B) const;
  /// The parts of \p From that surely lie outside \p Cut.
  llvm::SmallVector<Region, 2> subtract(Region From, const Region &Cut) const;

private:
  struct Quotient {
    /// The dividend's variable, and its value in terms of the quotient.
    unsigned Replaced;
    Formula Value;
  };

  bool isSize(unsigned Variable) const;
  /// \p Difference without both a dividend and its quotient.
  Formula inQuotients(Formula Difference) const;
  bool grows(const Formula &Difference) const;
  bool covers(const Range &Outer, const Range &Inner) const;
  bool overlap(const Range &A, const Range &B) const;
  std::optional<Range> intersect(const Range &A, const Range &B) const;

  llvm::DenseSet<unsigned> Sizes;
  llvm::DenseMap<unsigned, Quotient> Quotients;
};

} // namespace rowmap::timeline

#endif
