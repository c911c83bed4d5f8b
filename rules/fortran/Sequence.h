//===- Sequence.h - Prints the directives for an object's parts -*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_SEQUENCE_H
#define ROWMAP_FORTRAN_SEQUENCE_H

#include "rules/fortran/Amendment.h"
#include "rules/fortran/Layout.h"

namespace rowmap::fortran {

/// The clause that maps or moves \p Items in a directive of \p Role.
std::string clauseFor(Directive::Role Role, bool IsOpenACC, MapType Type,
                      llvm::StringRef Items, const Layout &Style);

/// Directives of one role, within the loops and the tests that they need.
/// Holders come first, but in exits last.
class Sequence {
public:
  /// The lines are for the place of \p Model, and repeat its \p Clauses. They
  /// run only under \p Condition, if there is one.
  Sequence(Directive::Role Role, const Node &Model, std::string Condition,
           std::string Clauses, const Layout &Style, Sources &Read);

  /// Adds the parts of \p Object, and the object itself if \p WithObject.
  /// \p Item spells it, as \p Text.
  void add(const Part &Object, const Node &Item, const std::string &Text,
           bool WithObject);

  /// Fails if the scope hides an intrinsic that the lines need.
  llvm::Expected<std::vector<Line>> take();

private:
  using Conditions = std::vector<std::string>;
  using Named = std::pair<std::string, const Part *>;

  void addLevel(llvm::ArrayRef<Named> Parts, const Conditions &Outer);
  void addInner(const Named &Holder, Conditions Outer, const Node *Section);
  void collect(const Named &Holder, std::vector<Named> &Into) const;
  void addDirective(llvm::ArrayRef<Named> Parts, Conditions Tests);
  bool needsAlias(const Part &P);
  void open(const std::string &Text);
  void close(llvm::StringRef Words);
  std::string call(llvm::StringRef Intrinsic, const std::string &Arguments);
  Conditions testsFor(const Named &Slot, Conditions Outer, bool ForElements);
  std::string freshName(llvm::StringRef Stem,
                        llvm::ArrayRef<std::string> Taken);

  Directive::Role Role;
  bool IsOpenACC;
  llvm::StringRef Scope;
  Conditions Always;
  std::string Clauses;
  const Layout &Style;
  Sources &Read;

  std::vector<Line> Lines;
  unsigned Depth = 0;
  /// The counters of the loops, of which the first \c Loops are in use.
  std::vector<std::string> Counters;
  size_t Loops = 0;
  std::string Problem;
};

} // namespace rowmap::fortran

#endif
