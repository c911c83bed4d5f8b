//===- Subjects.h - The items that bring an object over ---------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OBJECTS_SUBJECTS_H
#define ROWMAP_FIX_DIRECTIVES_OBJECTS_SUBJECTS_H

#include "rules/analysis/objects/Gaps.h"
#include "rules/fix/directives/repair/Mentions.h"

namespace rowmap {

/// An item that must name what its object points to as well; or a variable that
/// a kernel has no item for.
struct Subject {
  const Directive *On;
  /// Both null for such a variable.
  DataItem Written;
  /// What is written, or else the variable alone.
  Item Section;

  bool enters() const {
    return On->isStructured() || On->Kind == DirectiveKind::EnterData;
  }
  /// Whether it names the elements behind a pointer, or a section of an array.
  bool isSection() const;
  /// The place that a finding or a refusal shows.
  clang::SourceLocation location() const {
    return Section.Base.Source->getBeginLoc();
  }

  /// The links that its own brackets go through, and those beyond for which the
  /// runs of \p Kernel need something; the runs of any kernel, if that is null.
  std::optional<Reach> reach(const Directive *Kernel, Unit &File) const;
  /// The links of \p Tree, a result of reach(), beyond its own brackets.
  llvm::SmallVector<const Reach *> linksBeyond(const Reach &Tree) const;
};

/// The item that would name \p Variable, which may be `this`, alone.
Item variableItem(const clang::Expr &Variable,
                  const clang::ASTContext &Context);

/// \p Named with the length of its pointer, if it is a bare one.
llvm::Expected<Item> completeSection(const Subject &Named, Unit &File);

/// All that must be rewritten to close \p Open. The first is what brings the
/// holder to the device. Refuses if no directive in sight does.
llvm::Expected<std::vector<Subject>> findSubjects(const Gap &Open, Unit &File);

/// The items that name each block, or a part of it, by any of their brackets.
class ObjectMentions : SpansFiles {
public:
  explicit ObjectMentions(Unit &File);
  /// Each once, in the order of the directives.
  llvm::SmallVector<Mention> of(llvm::ArrayRef<unsigned> Blocks) const;
  llvm::ArrayRef<unsigned> blocksOf(const Mention &Named) const;
  /// The exits and updates of what the analysis doesn't know.
  llvm::ArrayRef<Mention> strays() const { return Strays; }

private:
  std::vector<Mention> All, Strays;
  llvm::DenseMap<unsigned, llvm::SmallVector<size_t, 2>> ByBlock;
  llvm::DenseMap<const Item *, llvm::SmallSetVector<unsigned, 2>> ByItem;
};

} // namespace rowmap

#endif
