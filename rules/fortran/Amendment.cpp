//===- Amendment.cpp - The fix for components that a kernel lacks ---------===//

#include "rules/fortran/Amendment.h"
#include "rules/fortran/Layout.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

Part &Part::at(ArrayRef<const Symbol *> Path) {
  if (Path.empty())
    return *this;
  // Parts are kept in the order of their declarations.
  auto Rank = [&](const Symbol *Component) {
    ArrayRef<const Symbol *> All;
    if (Entity->Type)
      All = Entity->Type->Components;
    return std::pair(find(All, Component), Component->Name);
  };
  auto Found = partition_point(
      Inner, [&](const Part &P) { return Rank(P.Entity) < Rank(Path[0]); });
  if (Found == Inner.end() || Found->Entity->Name != Path[0]->Name)
    Found = Inner.insert(Found, {Path[0]});
  return Found->at(Path.drop_front());
}

void Part::merge(const Part &Other) {
  if (Other.Type)
    Type = combine(Type.value_or(MapType::Alloc), *Other.Type);
  Attaches |= Other.Attaches;
  Has = either(Has, Other.Has);
  for (const Part &Theirs : Other.Inner) {
    size_t Known = Inner.size();
    Part &Mine = at(Theirs.Entity);
    if (Inner.size() > Known)
      Mine = Theirs;
    else
      Mine.merge(Theirs);
  }
}

void merge(Plan &Into, const Amendment &New) {
  auto Same = find_if(Into, [&](const Amendment &A) {
    return A.Does == New.Does && A.At->Directive == New.At->Directive &&
           (A.Does == Amendment::AddHolder
                ? holderText(*A.At->Item) == holderText(*New.At->Item)
                : A.At->Item == New.At->Item);
  });
  if (Same == Into.end())
    Into.push_back(New);
  else
    Same->Object.merge(New.Object);
}

static bool liesIn(const Symbol *Scope, const Symbol *Module) {
  return Scope && (Scope == Module || liesIn(Scope->Owner, Module));
}

std::optional<Refusal> checkNames(const Event &At, const Part &Object) {
  std::string Name = "'" + Object.Entity->Name.str() + "'";
  if (Object.Entity->IsPolymorphic)
    return Refusal{Name + " is polymorphic, and gfortran 12 can't map that",
                   "declare " + Name +
                       " as 'type(...)', or map it where it is, and run "
                       "rowmap again"};
  if (Object.Entity->IsOptional)
    return Refusal{Name + " is optional",
                   "name its components under 'if (present(" +
                       Object.Entity->Name.str() + "))'"};
  for (const Part &Inner : Object.Inner) {
    const Symbol *Type = Inner.Entity->Owner;
    if (Inner.Entity->IsPrivate && Type && !liesIn(At.Scope, Type->Owner))
      return Refusal{"the component '" + Inner.Entity->Name.str() +
                         "' is private",
                     "move the directives on " + Name +
                         " into procedures of its type's module, and run "
                         "rowmap again"};
    if (std::optional<Refusal> Why = checkNames(At, Inner))
      return Why;
  }
  return std::nullopt;
}

/// The component in \p Item that comes right after the holder.
static const Node &componentIn(const Node &Item) {
  const Node *Last = Item.find(Kind::StructureComponent);
  while (Last->first().unwrap().is(Kind::StructureComponent) &&
         !isSlot(Last->first()))
    Last = &Last->first().unwrap();
  return *Last;
}

const Node &holderIn(const Node &Item) { return componentIn(Item).first(); }

StringRef holderText(const Node &Item) {
  StringRef All = Item.Text.trim();
  return All.take_front(componentIn(Item).last().Text.begin() - All.begin())
      .rtrim(" %");
}

std::string slotName(const Event &Use, Sources &Read) {
  StringRef Text = Use.Item->Text.trim();
  std::vector<const Node *> Names = Use.Item->findAll(Kind::Name);
  for (const Node *Name : reverse(Names))
    if (Name->Entity == Use.Slot.Path.back())
      return shown(Text.take_front(Name->Text.end() - Text.begin()), Read);
  return shown(Use.Slot.Path.back()->Name, Read);
}

} // namespace rowmap::fortran
