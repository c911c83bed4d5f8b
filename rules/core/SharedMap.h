//===- SharedMap.h - A map that is cheap to copy and to merge ---*- C++ -*-===//
//
// An analysis copies its state at each branch and merges it at each join.
// Copies of this trie share their nodes, so both cost as much as the paths
// differ, not as much as the state holds. llvm::ImmutableMap shares nodes too,
// but its shape depends on its history, so a merge can't skip them.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_SHAREDMAP_H
#define ROWMAP_CORE_SHAREDMAP_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>
#include <memory>
#include <optional>
#include <utility>

namespace rowmap {

/// From small numbers to \p T.
template <typename T> class SharedMap {
public:
  /// Gets a key with its two values, either of which may be null.
  using Combiner =
      llvm::function_ref<std::optional<T>(unsigned, const T *, const T *)>;

  const T *find(unsigned Key) const {
    const Node *At = Root.get();
    for (; At && Key; Key = (Key - 1) / Ways)
      At = At->Children[(Key - 1) % Ways].get();
    return At ? At->Entry.get() : nullptr;
  }

  void set(unsigned Key, T New) {
    const T *Old = find(Key);
    if (!Old || *Old != New)
      own(Key).Entry = std::make_shared<const T>(std::move(New));
  }

  void erase(unsigned Key) {
    if (find(Key))
      own(Key).Entry.reset();
  }

  /// Calls \p Combine for each key whose values aren't shared, and keeps the
  /// results. Returns whether this map changed.
  bool merge(const SharedMap &Other, Combiner Combine) {
    Link Merged = merge(Root, Other.Root, 0, 1, Combine);
    return std::exchange(Root, Merged) != Merged;
  }

  void forEach(llvm::function_ref<void(const T &)> Visit) const {
    SharedMap(*this).merge({}, [&](unsigned, const T *Entry, const T *) {
      Visit(*Entry);
      return std::optional<T>();
    });
  }

private:
  static constexpr unsigned Ways = 8;
  struct Node;
  using Link = llvm::IntrusiveRefCntPtr<Node>;
  struct Node : llvm::RefCountedBase<Node> {
    std::shared_ptr<const T> Entry;
    std::array<Link, Ways> Children;
  };

  static Link copy(const Link &From) {
    return From ? llvm::makeIntrusiveRefCnt<Node>(*From)
                : llvm::makeIntrusiveRefCnt<Node>();
  }

  /// The node of \p Key, which no other map shares.
  Node &own(unsigned Key) {
    for (Link *At = &Root;; Key = (Key - 1) / Ways) {
      if (!*At || At->useCount() > 1)
        *At = copy(*At);
      if (!Key)
        return **At;
      At = &(*At)->Children[(Key - 1) % Ways];
    }
  }

  static Link merge(const Link &A, const Link &B, unsigned Key, unsigned Step,
                    Combiner Combine) {
    if (A == B)
      return A;
    Link Result = A;
    const auto Edited = [&]() -> Node & {
      if (Result == A)
        Result = copy(A);
      return *Result;
    };
    const T *Left = A ? A->Entry.get() : nullptr;
    const T *Right = B ? B->Entry.get() : nullptr;
    if (Left != Right) {
      std::optional<T> New = Combine(Key, Left, Right);
      if (!New && Left)
        Edited().Entry.reset();
      else if (New && (!Left || *New != *Left))
        Edited().Entry = Right && *New == *Right
                             ? B->Entry
                             : std::make_shared<const T>(std::move(*New));
    }
    const Link None;
    for (unsigned I = 0; I < Ways; ++I) {
      const Link &Mine = A ? A->Children[I] : None;
      const Link &Theirs = B ? B->Children[I] : None;
      if (Mine == Theirs)
        continue;
      Link New =
          merge(Mine, Theirs, Key + (Step * (I + 1)), Step * Ways, Combine);
      if (New != Mine)
        Edited().Children[I] = std::move(New);
    }
    return Result;
  }

  Link Root;
};

} // namespace rowmap

#endif
