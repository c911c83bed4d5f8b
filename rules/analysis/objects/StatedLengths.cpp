//===- StatedLengths.cpp - Lengths that the user has written down ---------===//

#include "rules/analysis/objects/StatedLengths.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/model/SourceText.h"
#include "rules/model/parse/PragmaTokens.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"

using namespace clang;

namespace rowmap {

constexpr StringRef Marker = "rowmap:";

namespace {

/// Writes the user's expressions about one struct for code outside it.
struct Translator {
  const RecordDecl &Record;
  StringRef Prefix;
  /// In a mapper, the name of the struct; otherwise members stand alone.
  StringRef Self = "";

  std::string translate(ArrayRef<Token> Tokens, StatedLength &Into) const;
  SmallVector<StatedLength, 1> readBrackets(ArrayRef<Token> Tokens) const;
};

} // namespace

std::string Translator::translate(ArrayRef<Token> Tokens,
                                  StatedLength &Into) const {
  std::string Text;
  for (size_t I = 0; I < Tokens.size(); ++I) {
    const std::string Word = spell(Tokens[I], Record.getASTContext());
    if (I && Tokens[I - 1].getEndLoc() != Tokens[I].getLocation())
      Text += ' ';
    const bool IsName =
        Tokens[I].is(tok::raw_identifier) &&
        !(I && Tokens[I - 1].isOneOf(tok::period, tok::arrow, tok::coloncolon));
    if (IsName && Word == Self && I + 1 < Tokens.size() &&
        Tokens[I + 1].is(tok::period)) {
      Text += Prefix;
      ++I;
      continue;
    }
    const auto IsMember = [&](const FieldDecl *Field) {
      return Field->getName() == Word;
    };
    if (IsName && Self.empty() &&
        (llvm::any_of(allFields(Record), IsMember) ||
         !Record.lookup(&Record.getASTContext().Idents.get(Word)).empty()))
      Text += Prefix;
    else if (IsName)
      Into.Others.push_back(Word);
    Text += Word;
  }
  return Text;
}

/// Reads the sections that \p Tokens start with.
SmallVector<StatedLength, 1>
Translator::readBrackets(ArrayRef<Token> Tokens) const {
  SmallVector<StatedLength, 1> Levels;
  for (size_t Open = 0;
       Open < Tokens.size() && Tokens[Open].is(tok::l_square);) {
    const LengthSpan Span = scanBrackets(Tokens, Open);
    if (!Span.Close || !Span.Begin || Span.Begin == Span.End)
      return {};
    StatedLength &Level = Levels.emplace_back();
    Level.Lower =
        translate(Tokens.slice(Open + 1, Span.Begin - Open - 2), Level);
    Level.Length =
        translate(Tokens.slice(Span.Begin, Span.End - Span.Begin), Level);
    Open = Span.Close + 1;
  }
  return Levels;
}

static SmallVector<StatedLength, 1> fromComment(const FieldDecl &Field,
                                                const Translator &Writer) {
  const ASTContext &Context = Field.getASTContext();
  const CharSourceRange Body =
      fileRange(Field.getParent()->getSourceRange(), Context);
  const StringRef Text = Lexer::getSourceText(Body, Context.getSourceManager(),
                                              Context.getLangOpts());
  for (size_t At = Text.find(Marker); At != StringRef::npos;
       At = Text.find(Marker, At + 1)) {
    const StringRef Line =
        Text.slice(At, Text.find_first_of("\r\n", At)).split("*/").first;
    const SourceLocation Begin = Body.getBegin().getLocWithOffset(int(At));
    const std::vector<Token> Tokens =
        rawTokens(CharSourceRange::getCharRange(
                      Begin, Begin.getLocWithOffset(int(Line.size()))),
                  Context);
    for (size_t I = 1; I < Tokens.size(); ++I)
      if (Tokens[I - 1].isOneOf(tok::colon, tok::comma) &&
          spell(Tokens[I], Context) == Field.getName())
        if (auto Levels =
                Writer.readBrackets(ArrayRef(Tokens).drop_front(I + 1));
            !Levels.empty())
          return Levels;
  }
  return {};
}

SmallVector<StatedLength, 1>
statedLengths(const FieldDecl &Field, StringRef Prefix, const DataFlow &Flow) {
  const ASTContext &Context = Field.getASTContext();
  Translator Writer{*Field.getParent(), Prefix};
  if (auto Levels = fromComment(Field, Writer); !Levels.empty())
    return Levels;
  if (const FieldDecl *Count = Field.findCountedByField())
    return {{"0", (Prefix + Count->getName()).str()}};
  for (const OMPDeclareMapperDecl *Mapper : Flow.mappers())
    for (const Item &Named : itemsOf(*Mapper))
      if (namedBy(Named.Base.Source) == &Field && Named.Range.isValid() &&
          isa<DeclRefExpr>(cast<MemberExpr>(Named.Base.Source)
                               ->getBase()
                               ->IgnoreParenImpCasts())) {
        Writer.Self =
            cast<DeclRefExpr>(Mapper->getMapperVarRef())->getDecl()->getName();
        const std::vector<Token> Tokens = rawTokens(Named.Range, Context);
        return Writer.readBrackets(ArrayRef(Tokens).drop_until(
            [](const Token &T) { return T.is(tok::l_square); }));
      }
  return {};
}

std::string lineThatStates(const FieldDecl &Field, unsigned Levels) {
  const LangOptions &Language = Field.getASTContext().getLangOpts();
  std::string Text = (Marker + " " + Field.getName()).str();
  for (unsigned I = 0; I < Levels; ++I)
    Text += I + 1 < Levels ? "[0:COUNT]" : "[0:LENGTH]";
  return Language.CPlusPlus || Language.C99 ? "// " + Text
                                            : "/* " + Text + " */";
}

} // namespace rowmap
