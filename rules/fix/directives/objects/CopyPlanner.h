//===- CopyPlanner.h - Decides how objects get their targets ----*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_COPYPLANNER_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_COPYPLANNER_H

#include "rules/fix/directives/Request.h"
#include "rules/fix/directives/objects/Subjects.h"
#include <list>

namespace rowmap {

/// An entry among the subjects, with what it must follow.
struct DeepEntry {
  const Subject *Named;
  Reach Tree;
  llvm::SmallVector<const Reach *> Links;
  /// The blocks that it names, at all of its points.
  Memory Data;

  DeepEntry(const Subject &Named, Reach Made)
      : Named(&Named), Tree(std::move(Made)), Links(Named.linksBeyond(Tree)) {
    for (const Object &Root : Tree.At)
      llvm::append_range(Data.Blocks, dataOf(Root).Blocks);
  }
  DeepEntry(const DeepEntry &) = delete;
};

class CopyPlanner {
public:
  using Entry = DeepEntry;

  CopyPlanner(llvm::ArrayRef<Subject> Subjects, Unit &File)
      : Subjects(Subjects), File(File), Flow(File.get<DataFlow>()),
        Known(File.get<Gaps>()), Index(File.get<ObjectMentions>()) {}

  /// With \p IsWide, a kernel's own entry follows what any kernel needs of its
  /// object, so that they can share one shape.
  llvm::Expected<std::vector<Rewrite>> run(bool IsWide);
  /// The rewrites that only add sections; none if clauses won't do.
  llvm::Expected<std::vector<Rewrite>> withClauses();

private:
  llvm::Error readEntries(bool IsWide);
  /// The runs of kernels that count on \p Own, and follow \p Link.
  llvm::SmallVector<const Footprint *> runsOf(const Entry &Own,
                                              const Reach &Link) const;
  bool isWritten(const Entry &Own, const Reach &Link) const;
  MapType typeOf(const Entry &Own) const;
  bool anyClause(
      llvm::function_ref<bool(const Directive &, const Clause &)> Test) const;
  bool copiesWhole() const {
    return anyClause([](const Directive &D, const Clause &List) {
      return D.Kind == DirectiveKind::Update || List.Always;
    });
  }
  bool suitsClauses(const Entry &Own) const;
  llvm::Error addClauses(const Entry &Own, std::vector<Rewrite> &Out) const;

  // CopyChecks.cpp
  llvm::Error checkEntry(const Entry &Own) const;
  llvm::Error checkLink(const Entry &Own, const Reach &Link) const;
  llvm::Error checkDirection(const Entry &Own, const Reach &Link) const;
  llvm::Error checkFreshness(const Entry &Own, const Reach &Link) const;
  llvm::Error checkHolders(const Entry &Own) const;

  // ItemsByHand.cpp
  llvm::SmallVector<Mention> siblingsByHand(const Entry &Own) const;
  llvm::Error takeOverItems(const Entry &Own, std::vector<Rewrite> &Out) const;
  bool isSubject(const Mention &Named) const {
    return llvm::any_of(Subjects, [&](const Subject &S) {
      return S.Written.Entry == Named.Written.Entry;
    });
  }

  llvm::ArrayRef<Subject> Subjects;
  Unit &File;
  const DataFlow &Flow;
  const Gaps &Known;
  const ObjectMentions &Index;
  std::list<Entry> Entries;
};

/// The blocks that \p Link leads to, at all of its points.
llvm::SmallVector<unsigned> targetsOf(const Reach &Link);
/// The first write to one of \p Ids, which are keys of \p Uses; or null.
const clang::Expr *
writeTo(llvm::ArrayRef<unsigned> Ids,
        const llvm::DenseMap<unsigned, Footprint::Use> &Uses);
/// The request for the ordinary item \p Text; an empty one removes \p Written.
Request plain(const Subject &Named, std::string Text, MapType Type,
              DataItem Written = {});

} // namespace rowmap

#endif
