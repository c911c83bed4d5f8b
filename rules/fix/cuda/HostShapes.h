//===- HostShapes.h - The shapes of host tables, as text --------*- C++ -*-===//

#ifndef ROWMAP_FIX_CUDA_HOSTSHAPES_H
#define ROWMAP_FIX_CUDA_HOSTSHAPES_H

#include "rules/checks/cuda/Finder.h"
#include "rules/fix/cuda/Planning.h"

namespace rowmap {

/// A table of host rows, as it is at one moment.
struct HostTable {
  Moment When;
  const clang::Expr *Table = nullptr;
};

class CudaShapes {
public:
  CudaShapes(Unit &File, const CudaEvents &Events)
      : File(File), Events(Events) {}

  /// Sets \p Agreed to the shape of \p Host, or refuses one that is unknown or
  /// differs from what it has. The text is for \p SpelledAt, where \p Beside is
  /// a table of the same type.
  llvm::Error agree(SlabShape &Agreed, const HostTable &Host,
                    const Moment &SpelledAt, const clang::Expr &Beside) const;
  /// Adds to \p Shape whether \p Host may have repeated or null rows.
  llvm::Error noteIrregularities(SlabShape &Shape, const HostTable &Host) const;
  /// As agree(), for the slots alone, where \p Host is.
  llvm::Error agreeOnSlots(SlabShape &Agreed, const HostTable &Host) const;

private:
  /// Those of the first \p Levels.
  llvm::Expected<Shape> extents(const HostTable &Host, unsigned Levels,
                                const Moment &SpelledAt,
                                const clang::Expr &Beside) const;

  Unit &File;
  const CudaEvents &Events;
};

/// Whether \p Bytes, or a variable in it that is set once, has a `sizeof` of
/// \p Type in it.
bool countsElementsOf(const clang::Expr &Bytes, clang::QualType Type,
                      const UseIndex &Index);

/// The table `a` of `&a`, `a[0]`, `*a` or `&a[0][0]`, or null.
const clang::Expr *tableAround(const clang::Expr &Pointer, const Moment &When);

/// A type that counts up to a value of \p Bound without a warning.
std::string counterFor(clang::QualType Bound, const clang::ASTContext &Context);

/// Refuses \p Bytes, which isn't the size of \p Wanted.
llvm::Error refuseSize(const clang::Expr &Bytes, const llvm::Twine &Wanted);

} // namespace rowmap

#endif
