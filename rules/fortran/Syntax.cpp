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

omp::Directive Node::directive() const {
  const Node *Name = child(Kind::OmpDirectiveName);
  return Name ? Name->Names : omp::OMPD_unknown;
}

bool isTarget(omp::Directive D) {
  using namespace omp;
  return is_contained({OMPD_target, OMPD_target_data, OMPD_target_enter_data,
                       OMPD_target_exit_data, OMPD_target_update},
                      getLeafConstructsOrSelf(D).front());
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
