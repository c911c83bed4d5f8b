//===- Syntax.cpp - A Fortran program as plain data -----------------------===//

#include "rules/fortran/Syntax.h"

using namespace llvm;

namespace rowmap::fortran {

const Node *Node::child(StringRef OfKind) const {
  for (const Node &Child : Children)
    if (Child.Kind == OfKind)
      return &Child;
  return nullptr;
}

const Node *Node::find(StringRef OfKind) const {
  if (Kind == OfKind)
    return this;
  for (const Node &Child : Children)
    if (const Node *Found = Child.find(OfKind))
      return Found;
  return nullptr;
}

void Node::forEach(StringRef OfKind,
                   function_ref<void(const Node &)> Visit) const {
  if (Kind == OfKind)
    return Visit(*this);
  for (const Node &Child : Children)
    Child.forEach(OfKind, Visit);
}

std::vector<const Node *> Node::children(StringRef OfKind) const {
  std::vector<const Node *> Found;
  for (const Node &Child : Children)
    if (Child.Kind == OfKind)
      Found.push_back(&Child);
  return Found;
}

const Node *Node::as(StringRef OfKind) const {
  if (Kind == OfKind)
    return this;
  return Children.size() == 1 ? Children.front().as(OfKind) : nullptr;
}

std::string directiveName(const Node &Directive) {
  std::string Name = Directive.child("OmpDirectiveName")->Text.str();
  std::erase_if(Name, [](char C) { return C == ' ' || C == '_'; });
  return Name;
}

} // namespace rowmap::fortran
