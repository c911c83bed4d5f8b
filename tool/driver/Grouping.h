//===- Grouping.h - Which files are analysed together -----------*- C++ -*-===//
//
// A file with offload code needs the files that call it, and those that they
// call with data. The trees of a group are all in memory at once, so a group
// has a greatest size; a larger program is analysed in parts that overlap.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_DRIVER_GROUPING_H
#define ROWMAP_DRIVER_GROUPING_H

#include "tool/project/Outline.h"
#include "llvm/ADT/DenseMap.h"
#include <optional>
#include <set>

namespace rowmap::cli {

/// A job, as far as grouping goes.
struct Source {
  const Outline *Own = nullptr;
  std::vector<const Outline *> Headers;
  bool MayOffload = false;
  /// The memory that its tree takes, where a file of C takes 1.
  unsigned Weight = 1;
};

/// Sources, by index.
struct Group {
  std::set<unsigned> Members;
  /// The members with offload code that this group was made for. Each is the
  /// subject of one group, and mere context in any other.
  std::set<unsigned> Subjects;
};

/// Who names whom in a project, by the outlines of its files.
class NameGraph {
public:
  /// The outlines must outlive the graph. A source without one takes no part.
  explicit NameGraph(std::vector<Source> Sources);

  /// The groups of two or more sources, none heavier than \p MaxWeight.
  std::vector<Group> groups(unsigned MaxWeight) const;

  /// Whether a source outside \p Members may call the function \p Name, or take
  /// its address.
  bool isUsedOutside(const std::set<unsigned> &Members,
                     llvm::StringRef Name) const;
  /// Whether one defines it too. \p Class is empty unless it is a member.
  bool isDefinedOutside(const std::set<unsigned> &Members,
                        llvm::StringRef Class, llvm::StringRef Name) const;

private:
  /// An entity of a source, or of a header if it has none.
  struct Node {
    const Entity *Is;
    const Outline *In;
    std::optional<unsigned> Owner;
    llvm::SmallVector<unsigned, 2> Uses, Users;
    /// Whether it, or anything that it uses, may offload.
    bool LeadsToOffload = false;
  };
  class Needs;

  void add(const Outline &File, std::optional<unsigned> Owner);
  void connect(unsigned Id);
  std::vector<Group> pack(unsigned MaxNeeds, unsigned MaxWeight) const;
  bool isInProgram(const Node &Which) const {
    return Which.Owner && Mains.contains(*Which.Owner);
  }
  unsigned weightOf(const std::set<unsigned> &Members) const;

  std::vector<Source> Sources;
  std::vector<Node> Nodes;
  /// The sources that define `main`. No two are parts of one program.
  std::set<unsigned> Mains;
  llvm::DenseMap<NameId, llvm::SmallVector<unsigned, 1>> ByName;
  llvm::DenseMap<unsigned, std::vector<unsigned>> NodesOf;
  /// The sources that may read each header.
  llvm::DenseMap<const Outline *, std::vector<unsigned>> Readers;
};

} // namespace rowmap::cli

#endif
