//===- ContainerSections.cpp - Sections on vectors ------------------------===//

#include "rules/model/parse/ContainerSections.h"
#include "rules/model/SourceText.h"
#include "rules/model/parse/PragmaTokens.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/Lookup.h"

using namespace clang;

namespace rowmap {

/// The type of \p Path, such as `a.b->c`, where the parser now is; null if that
/// doesn't show yet.
static QualType typeOf(ArrayRef<Token> Path, Preprocessor &PP) {
  // The parser registers itself as this handler.
  const auto &Reader = *static_cast<Parser *>(PP.getCodeCompletionHandler());
  Sema &Actions = Reader.getActions();
  QualType Type;
  for (const Token &Next : Path) {
    if (Next.isNot(tok::identifier))
      continue;
    LookupResult Found(Actions, Next.getIdentifierInfo(), Next.getLocation(),
                       Sema::LookupOrdinaryName);
    Found.suppressDiagnostics();
    if (Type.isNull())
      Actions.LookupName(Found, Reader.getCurScope());
    else if (CXXRecordDecl *Class =
                 Type->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
             Class && Class->isCompleteDefinition())
      Actions.LookupQualifiedName(Found, Class);
    const auto *Named = Found.getAsSingle<ValueDecl>();
    if (!Named)
      return {};
    Type = Named->getType().getNonReferenceType();
  }
  return Type;
}

static bool isVector(QualType Type) {
  if (Type.isNull() || !Type->isDependentType())
    return !Type.isNull() && !vectorElement(Type).isNull();
  const auto *Instance = Type->getAs<TemplateSpecializationType>();
  const TemplateDecl *Template =
      Instance ? Instance->getTemplateName().getAsTemplateDecl() : nullptr;
  return Template && Template->isInStdNamespace() &&
         Template->getName() == "vector";
}

/// The index just past the brackets that start at \p First, or \p First if none
/// of them is a section.
static size_t endOfSections(ArrayRef<Token> Tokens, size_t First) {
  bool HasSection = false;
  size_t End = First;
  while (End < Tokens.size() && Tokens[End].is(tok::l_square)) {
    const LengthSpan Span = scanBrackets(Tokens, End);
    if (!Span.Close || (Span.Begin && Span.End != Span.Close) ||
        !Tokens[End].getLocation().isFileID())
      return First;
    HasSection |= Span.Begin != 0;
    End = Span.Close + 1;
  }
  return HasSection ? End : First;
}

void hideSubscripts(std::vector<Token> &Tokens, Preprocessor &PP) {
  if (!PP.getLangOpts().CPlusPlus || !PP.getCodeCompletionHandler())
    return;
  constexpr StringRef Clauses[] = {"map",    "to",      "from",   "copy",
                                   "copyin", "copyout", "create", "present",
                                   "delete", "device",  "self",   "host"};
  bool InDataClause = false;
  size_t Path = 0;
  for (size_t I = 1, Depth = 0; I < Tokens.size(); ++I) {
    const Token &Next = Tokens[I];
    if (Next.is(tok::l_paren) && Depth++ == 0)
      InDataClause = llvm::is_contained(Clauses, nameOf(Tokens[I - 1]));
    Depth -= Next.is(tok::r_paren);
    if (Next.is(tok::l_square) && InDataClause && Path)
      if (const size_t End = endOfSections(Tokens, I);
          End != I &&
          isVector(typeOf(ArrayRef(Tokens).slice(Path, I - Path), PP))) {
        Tokens.erase(Tokens.begin() + I, Tokens.begin() + End);
        --I;
        continue;
      }
    if (Depth == 1 && Next.isOneOf(tok::l_paren, tok::comma, tok::colon))
      Path = I + 1;
    else if (!Next.isOneOf(tok::identifier, tok::kw_this, tok::period,
                           tok::arrow))
      Path = 0;
  }
}

void restoreSubscripts(Item &Named, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  if (Named.Range.isInvalid())
    return;
  std::vector<Token> Tokens;
  int Depth = 0;
  for (SourceLocation At = Named.Whole.Source->getEndLoc();
       const auto Next =
           Lexer::findNextToken(At, Sources, Context.getLangOpts());
       At = Next->getLocation()) {
    if (Next->is(tok::eof) || (!Depth && Next->isNot(tok::l_square)))
      break;
    Depth += Next->is(tok::l_square) - Next->is(tok::r_square);
    Tokens.push_back(*Next);
  }
  if (Tokens.empty() || endOfSections(Tokens, 0) != Tokens.size())
    return;
  const auto Text = [&](size_t Begin, size_t End) {
    return Operand{nullptr, spell(CharSourceRange::getCharRange(
                                      Tokens[Begin].getLocation(),
                                      Tokens[End].getLocation()),
                                  Context)};
  };
  for (size_t Open = 0; Open < Tokens.size();) {
    const LengthSpan Span = scanBrackets(Tokens, Open);
    Named.Subscripts.push_back(
        Span.Begin ? Dimension{Text(Open + 1, Span.Begin - 1),
                               Text(Span.Begin, Span.End)}
                   : Dimension{Text(Open + 1, Span.Close), {nullptr, "1"}});
    Open = Span.Close + 1;
  }
  Named.Range.setEnd(Tokens.back().getEndLoc());
  Named.Whole.Text = spell(Named.Range, Context);
}

} // namespace rowmap
