//===- Names.cpp - Names for generated variables --------------------------===//

#include "rules/edit/Names.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/model/UseIndex.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap {

std::string stemOf(StringRef Base) {
  const auto InWord = [](char C) {
    return llvm::isAlnum(C) || !llvm::isASCII(C);
  };
  SmallVector<StringRef> Words;
  while (!(Base = Base.drop_until(InWord)).empty()) {
    const StringRef Word = Base.take_while(InWord);
    if (Word != "this")
      Words.push_back(Word);
    Base = Base.drop_front(Word.size());
  }
  if (Words.empty() || llvm::isDigit(Words.front().front()))
    Words.insert(Words.begin(), "matrix");
  return llvm::join(Words, "_");
}

void Namer::addName(const Stmt &Node) {
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
    Used.insert(Ref->getNameInfo().getAsString());
  else if (const auto *Lookup = dyn_cast<OverloadExpr>(&Node))
    Used.insert(Lookup->getName().getAsString());
}

Namer::Namer(const Directive &At, Variables &Vars)
    : Vars(Vars), Sites{{At.Function, At.location()}} {
  const auto Add = [&](const Stmt &Node, const Stmt *) { addName(Node); };
  for (const Clause &C : At.Clauses) {
    walk(C.Argument.Source, Add);
    for (const Item &I : C.Items)
      walk(I.Whole.Source, Add);
  }
  // The statement's own locals, such as a loop's `i`, are not in the way.
  walk(At.Body, [&](const Stmt &Node, const Stmt *) {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    if (!Ref || !Ref->getDecl()->getParentFunctionOrMethod())
      addName(Node);
  });
}

Namer::Namer(ArrayRef<const Stmt *> Users, Unit &File)
    : Vars(File.get<Variables>()) {
  assert(!Users.empty());
  for (const Stmt *User : Users) {
    Sites.push_back(
        {File.get<UseIndex>().function(*User), User->getBeginLoc()});
    // The locals of a check macro count, as new code becomes its argument.
    walk(User, [&](const Stmt &Node, const Stmt *) { addName(Node); });
  }
}

static bool hasMember(const DeclContext &Scope, DeclarationName Name) {
  if (Scope.isFunctionOrMethod() || Scope.isTransparentContext())
    return false;
  if (!Scope.lookup(Name).empty())
    return true;
  const auto *Class = dyn_cast<CXXRecordDecl>(&Scope);
  return Class && Class->hasDefinition() &&
         llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
           const CXXRecordDecl *Parent = Base.getType()->getAsCXXRecordDecl();
           return Parent && Parent != Class && hasMember(*Parent, Name);
         });
}

bool Namer::isVisible(IdentifierInfo &Name, const Site &At) const {
  const SourceLocation Here =
      At.Function->getASTContext().getSourceManager().getExpansionLoc(
          At.Location);
  for (const FunctionDecl *F = At.Function; F; F = outerFunction(*F))
    if (F->hasBody() && Vars.of(*F).visible(Name.getName(), Here))
      return true;
  for (const DeclContext *Scope = At.Function; Scope;
       Scope = Scope->getParent()) {
    const TemplateParameterList *Parameters =
        cast<Decl>(Scope)->getDescribedTemplateParams();
    if (hasMember(*Scope, &Name) ||
        (Parameters && llvm::any_of(*Parameters, [&](const NamedDecl *P) {
           return P->getIdentifier() == &Name;
         })))
      return true;
  }
  return false;
}

bool Namer::isTaken(StringRef Name) const {
  IdentifierInfo &Identifier =
      Sites.front().Function->getASTContext().Idents.get(Name);
  return Used.contains(Name) || Identifier.hadMacroDefinition() ||
         llvm::any_of(
             Sites, [&](const Site &At) { return isVisible(Identifier, At); });
}

/// \p Wanted, or else the first of its numbered forms for which \p IsFree
/// holds.
static std::string firstFree(const Twine &Wanted,
                             llvm::function_ref<bool(StringRef)> IsFree) {
  std::string Name = Wanted.str();
  for (unsigned Number = 2; !IsFree(Name); ++Number)
    Name = (Wanted + Twine(Number)).str();
  return Name;
}

std::string Namer::reserve(const Twine &Wanted) {
  const auto [Function, Fix] = Sites.front();

  const std::string Made = firstFree(Wanted, [&](StringRef Name) {
    const auto Declares = [&](const Site &At) {
      return Vars.of(*At.Function).declares(Name);
    };
    return !isTaken(Name) && llvm::none_of(Sites, Declares) &&
           Vars.reserve(Name, *Function, Fix);
  });
  Used.insert(Made);
  return Made;
}

std::string Namer::local(ArrayRef<std::string> Choices) const {
  const auto IsFree = [&](StringRef Name) { return !isTaken(Name); };
  const auto *Free = llvm::find_if(Choices, IsFree);
  return Free != Choices.end() ? *Free : firstFree(Choices.back(), IsFree);
}

} // namespace rowmap
