//===- Names.cpp - Names for generated variables --------------------------===//

#include "rules/edit/Names.h"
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

Names::Names(const Directive &At, FileFacts &File) : At(At), File(File) {
  const auto AddNamed = [&](const Stmt &Node, const Stmt *) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      Used.insert(Ref->getNameInfo().getAsString());
    else if (const auto *Lookup = dyn_cast<OverloadExpr>(&Node))
      Used.insert(Lookup->getName().getAsString());
  };
  for (const Clause &C : At.Clauses) {
    walk(C.Argument.Source, AddNamed);
    for (const Item &I : C.Items)
      walk(I.Whole.Source, AddNamed);
  }
  walk(At.Body, [&](const Stmt &Node, const Stmt *Parent) {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    if (!Ref || !Ref->getDecl()->getParentFunctionOrMethod())
      AddNamed(Node, Parent);
  });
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

bool Names::isTaken(StringRef Name) const {
  const Program &In = File.In;
  IdentifierInfo &Identifier = In.context().Idents.get(Name);
  if (Used.contains(Name) || Identifier.hadMacroDefinition())
    return true;
  const SourceLocation Here = In.sources().getExpansionLoc(At.location());
  for (const FunctionDecl *F = At.Function; F; F = outerFunction(*F))
    if (F->hasBody() && File.Vars.of(*F).visible(Name, Here))
      return true;
  for (const DeclContext *Scope = At.Function; Scope;
       Scope = Scope->getParent()) {
    const TemplateParameterList *Parameters =
        cast<Decl>(Scope)->getDescribedTemplateParams();
    if (hasMember(*Scope, &Identifier) ||
        (Parameters && llvm::any_of(*Parameters, [&](const NamedDecl *P) {
           return P->getIdentifier() == &Identifier;
         })))
      return true;
  }
  return false;
}

std::string Names::lasting(const Twine &Wanted) {
  std::string Name = Wanted.str();
  for (unsigned Number = 2;
       isTaken(Name) || File.Vars.of(*At.Function).declares(Name) ||
       !File.claimName(Name, At);
       ++Number)
    Name = (Wanted + Twine(Number)).str();
  Used.insert(Name);
  return Name;
}

std::string Names::brief(ArrayRef<StringRef> Choices) const {
  for (const StringRef Choice : Choices)
    if (!isTaken(Choice))
      return Choice.str();
  std::string Name = Choices.back().str();
  while (isTaken(Name))
    Name += Name.ends_with("_") ? "x" : "_";
  return Name;
}

} // namespace rowmap
