//===- Syntax.cpp - A Fortran program as plain data -----------------------===//

#include "rules/fortran/Syntax.h"

using namespace llvm;

namespace rowmap::fortran {

const Node *Node::child(Kind Wanted) const {
  for (const Node &Child : Children)
    if (Child.is(Wanted))
      return &Child;
  return nullptr;
}

const Node *Node::find(Kind Wanted) const {
  if (is(Wanted))
    return this;
  for (const Node &Child : Children)
    if (const Node *Found = Child.find(Wanted))
      return Found;
  return nullptr;
}

std::vector<const Node *> Node::findAll(ArrayRef<Kind> Wanted) const {
  if (is_contained(Wanted, Tag))
    return {this};
  std::vector<const Node *> Found;
  for (const Node &Child : Children)
    append_range(Found, Child.findAll(Wanted));
  return Found;
}

const Node &Node::unwrap() const {
  return Children.size() == 1 ? first().unwrap() : *this;
}

const Node *Node::directiveName() const {
  const Node *Name = child(Kind::OmpDirectiveName);
  return Name ? Name : child(Kind::AccDirectiveName);
}

StringRef Node::fullText() const {
  StringRef All = Text.trim();
  for (const Node &Child : Children) {
    StringRef Part = Child.fullText();
    if (All.empty())
      All = Part;
    else if (!Part.empty() && Part.end() > All.end())
      All = StringRef(All.begin(), Part.end() - All.begin());
  }
  return All;
}

bool holdsSlots(const Symbol &Object) {
  return Object.Type && any_of(Object.Type->Components, [](const Symbol *Part) {
           return Part->isSlot() || holdsSlots(*Part);
         });
}

const Symbol *lastEntity(const Node &Designator) {
  const Node &N = Designator.unwrap();
  if (N.is(Kind::StructureComponent))
    return N.last().Entity;
  return N.Children.empty() ? N.Entity : lastEntity(N.first());
}

bool isSlot(const Node &Designator) {
  const Symbol *Last = lastEntity(Designator);
  return Designator.unwrap().is(Kind::Name, Kind::StructureComponent) && Last &&
         Last->Kind == Symbol::Variable && Last->isSlot();
}

} // namespace rowmap::fortran
