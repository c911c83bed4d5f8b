//===- Spelling.cpp - Types and casts in the file's language --------------===//

#include "rules/edit/Spelling.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/analysis/tables/TableOrigins.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace rowmap {

bool isInTemplate(const FunctionDecl &Function) {
  for (const FunctionDecl *F = &Function; F; F = outerFunction(*F))
    if (F->isDependentContext() || F->isTemplateInstantiation())
      return true;
  return false;
}

Language languageAt(const Directive &D) {
  const ASTContext &Context = D.Function->getASTContext();
  const LangOptions &Options = Context.getLangOpts();
  const bool MayBeC =
      Context.getSourceManager().getFilename(D.location()).ends_with(".h") &&
      D.Function->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
      !isInTemplate(*D.Function);
  const bool IsCxx = Options.CPlusPlus && !MayBeC;
  return {!Options.CPlusPlus && !Options.C99, IsCxx,
          IsCxx && Options.CPlusPlus11};
}

/// Whether the text that declares \p Variable is free of macros.
static bool isDeclaredPlainly(const DeclaratorDecl &Variable,
                              const ASTContext &Context) {
  const SourceLocation Begin = Variable.getBeginLoc();
  if (Begin.isMacroID() || Variable.getLocation().isMacroID())
    return false;
  return llvm::none_of(
      rawTokens(CharSourceRange::getCharRange(Begin, Variable.getLocation()),
                Context),
      [&](const Token &Next) {
        return Next.is(tok::raw_identifier) &&
               Context.Idents.get(Next.getRawIdentifier()).hadMacroDefinition();
      });
}

/// What \p Type ends in, if only stars and brackets lead there.
static const Type *leafOf(QualType Type) {
  for (;;) {
    const clang::Type *Next = Type.getTypePtr();
    if (const auto *Decayed = dyn_cast<DecayedType>(Next))
      Type = Decayed->getDecayedType();
    else if (isa<PointerType, ReferenceType>(Next))
      Type = Next->getPointeeType();
    else if (const auto *Array = dyn_cast<ArrayType>(Next))
      Type = Array->getElementType();
    else
      return Next;
  }
}

static bool canBeWrittenOut(QualType Element, const Expr &Table,
                            const Directive &D,
                            const FunctionVariables &Locals) {
  const auto *Variable =
      dyn_cast_or_null<DeclaratorDecl>(pathOf(&Table).holder());
  if (!Variable || isInTemplate(*D.Function) ||
      !isDeclaredPlainly(*Variable, D.Function->getASTContext()))
    return false;
  const Type *Leaf = leafOf(Variable->getType());
  while (isa<PointerType>(Element.getTypePtr()))
    Element = Element->getPointeeType();
  if (Element.getTypePtr() != Leaf)
    return false;
  if (isa<BuiltinType>(Leaf))
    return true;
  const NamedDecl *Name = nullptr;
  if (const auto *Alias = dyn_cast<TypedefType>(Leaf))
    Name = Alias->getDecl();
  else if (const auto *Tag = dyn_cast<TagType>(Leaf))
    Name = Tag->getDecl();
  return !languageAt(D).IsCxx && Name && Name->getIdentifier() &&
         !Locals.declares(Name->getName());
}

std::string pointerType(QualType Element, const Expr &Table, const Directive &D,
                        const FunctionVariables &Locals) {
  const ASTContext &Context = D.Function->getASTContext();
  if (canBeWrittenOut(Element, Table, D, Locals))
    return Context.getPointerType(Element).getAsString(
        Context.getPrintingPolicy());
  return languageAt(D).IsCxx11 ? "auto *" : "";
}

std::string declarePointer(StringRef PointerType, StringRef Name,
                           StringRef Like) {
  if (PointerType.empty())
    return "__typeof__(&" + asOperand(Like) + "[0]) " + Name.str();
  return (PointerType + Name).str();
}

bool mentions(StringRef Text, StringRef Name) {
  const auto InWord = [&](size_t At) {
    return At < Text.size() && isAsciiIdentifierContinue(Text[At]);
  };
  for (size_t At = Text.find(Name); At != StringRef::npos;
       At = Text.find(Name, At + 1))
    if (!InWord(At - 1) && !InWord(At + Name.size()))
      return true;
  return false;
}

} // namespace rowmap
