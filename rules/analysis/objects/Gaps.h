//===- Gaps.h - Where kernels leave the device ------------------*- C++ -*-===//
//
// A kernel starts from the variables that it names, and follows links from
// there. A gap is the first link on such a way that surely leads to host
// memory.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_OBJECTS_GAPS_H
#define ROWMAP_ANALYSIS_OBJECTS_GAPS_H

#include "rules/analysis/objects/Reach.h"
#include "rules/model/Unit.h"

namespace rowmap {

/// What a link needs, so that a kernel can follow it.
enum class Need {
  Nothing,  ///< It isn't followed, is attached, or holds a device address.
  ByMapper, ///< A mapper may bring its target.
  Target,   ///< Its target, once the struct that holds it is copied deeply.
  Unknown,  ///< It is followed, but to memory of which nothing is known.
};

/// The gaps of one run of a kernel that lie in one block, or one variable.
struct Gap {
  struct Link {
    Object Pointer;
    /// As describePath() gives it.
    std::string Text;
  };
  const Footprint *Run;
  /// The variable or `this` that the kernel starts from.
  const clang::Expr *Root;
  /// The block that has the links, as it is before the kernel.
  Memory Holder;
  llvm::SmallVector<Link, 1> Links;
  /// Whether Root is itself the one link, and a plain pointer.
  bool IsRootPointer = false;
  /// Whether the holder is Root or what Root points to, and not further on.
  bool IsAtRoot = false;
};

class Gaps : SpansFiles {
public:
  explicit Gaps(Unit &File);

  llvm::ArrayRef<Gap> all() const { return All; }
  /// The most that \p Link needs in the runs of \p Kernel; of any, if null.
  Need needOf(const Object &Link, const Directive *Kernel) const;
  /// The runs that follow \p Link and need something for it.
  llvm::SmallVector<const Footprint *, 1> runsOf(const Object &Link) const;
  /// Whether kernels reach \p Block through more than one such link.
  bool isShared(const Memory &Block) const;

private:
  class Finder;
  std::vector<Gap> All;
  /// By Object::cells().
  llvm::DenseMap<unsigned,
                 llvm::SmallVector<std::pair<const Footprint *, Need>, 1>>
      Needs;
  /// For each block, the cells that lead to it.
  llvm::DenseMap<unsigned, llvm::SmallDenseSet<unsigned, 2>> Ways;
};

} // namespace rowmap

#endif
