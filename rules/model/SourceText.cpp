//===- SourceText.cpp - The user's spelling -------------------------------===//

#include "rules/model/SourceText.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {

CharSourceRange fileRange(SourceRange Tokens, const ASTContext &Context) {
  if (Tokens.isInvalid())
    return {};
  const SourceManager &Sources = Context.getSourceManager();
  const CharSourceRange Range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Tokens), Sources, Context.getLangOpts());
  if (Range.isInvalid() || Sources.isWrittenInScratchSpace(Range.getBegin()))
    return {};
  return Range;
}

static Lexer rawLexerAt(SourceLocation Begin, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const auto [File, Offset] = Sources.getDecomposedLoc(Begin);
  const StringRef Text = Sources.getBufferData(File);
  return Lexer(Sources.getLocForStartOfFile(File), Context.getLangOpts(),
               Text.begin(), Text.begin() + Offset, Text.end());
}

static std::vector<Token> lex(CharSourceRange Range, bool WithComments,
                              const ASTContext &Context) {
  std::vector<Token> Tokens;
  if (Range.isInvalid())
    return Tokens;
  Lexer Raw = rawLexerAt(Range.getBegin(), Context);
  Raw.SetCommentRetentionState(WithComments);
  for (Token Next;;) {
    Raw.LexFromRawLexer(Next);
    if (Next.is(tok::eof) || !(Next.getLocation() < Range.getEnd()))
      return Tokens;
    Tokens.push_back(Next);
  }
}

std::vector<Token> rawTokens(CharSourceRange Range, const ASTContext &Context) {
  return lex(Range, /*WithComments=*/false, Context);
}

std::vector<std::string> commentsIn(CharSourceRange Range,
                                    const ASTContext &Context) {
  std::vector<std::string> Comments;
  for (const Token &Next : lex(Range, /*WithComments=*/true, Context))
    if (Next.is(tok::comment))
      Comments.push_back(spell(Next, Context));
  return Comments;
}

std::string spell(ArrayRef<Token> Tokens, const ASTContext &Context) {
  std::string Text;
  for (const Token &Next : Tokens) {
    if (!Text.empty() && (Next.hasLeadingSpace() || Next.isAtStartOfLine()))
      Text += ' ';
    Text += Lexer::getSpelling(Next, Context.getSourceManager(),
                               Context.getLangOpts());
  }
  return Text;
}

std::string spell(CharSourceRange Range, const ASTContext &Context) {
  return spell(rawTokens(Range, Context), Context);
}

bool isBefore(SourceLocation A, SourceLocation B,
              const SourceManager &Sources) {
  A = Sources.getExpansionLoc(A);
  B = Sources.getExpansionLoc(B);
  const auto RootOf = [&](SourceLocation At) {
    FileID File = Sources.getFileID(At);
    while (Sources.getIncludeLoc(File).isValid())
      File = Sources.getFileID(Sources.getIncludeLoc(File));
    return File;
  };
  // Clang can't order two main files, which linked units have.
  const FileID First = RootOf(A), Second = RootOf(B);
  if (First != Second && Sources.getFileEntryForID(First) &&
      Sources.getFileEntryForID(Second))
    return A < B;
  return Sources.isBeforeInTranslationUnit(A, B);
}

std::vector<PreprocessorLine> preprocessorLines(CharSourceRange Range,
                                                const ASTContext &Context) {
  std::vector<PreprocessorLine> Lines;
  bool InLine = false, SawCode = false;
  for (const Token &Next : rawTokens(Range, Context)) {
    if (Next.isAtStartOfLine()) {
      InLine = Next.is(tok::hash);
      if (InLine) {
        Lines.push_back({"", Next.getLocation(), {}, SawCode});
        continue;
      }
    }
    if (!InLine)
      SawCode = true;
    else if (Lines.back().Name.empty())
      Lines.back().Name = spell(Next, Context);
    else
      Lines.back().Rest.push_back(Next);
  }
  return Lines;
}

std::vector<PreprocessorLine> preprocessorLines(FileID File,
                                                const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  return preprocessorLines(
      CharSourceRange::getCharRange(Sources.getLocForStartOfFile(File),
                                    Sources.getLocForEndOfFile(File)),
      Context);
}

CharSourceRange preprocessorLineAt(SourceLocation Begin,
                                   const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  if (!Begin.isFileID() || *Sources.getCharacterData(Begin) != '#')
    return {};
  Lexer Raw = rawLexerAt(Begin, Context);
  Token Next;
  Raw.LexFromRawLexer(Next);
  SourceLocation End;
  do {
    End = Next.getEndLoc();
    Raw.LexFromRawLexer(Next);
  } while (Next.isNot(tok::eof) && !Next.isAtStartOfLine());
  return CharSourceRange::getCharRange(Begin, End);
}

} // namespace rowmap
