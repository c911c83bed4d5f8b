//===- Layout.cpp - Where new lines go, and how they look -----------------===//

#include "rules/edit/Layout.h"
#include "rules/model/SourceText.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace rowmap {

static constexpr StringRef Blanks = " \t";

void Code::open(const Twine &Head) {
  const std::string Text = Head.str();
  line(Text.empty() ? "{" : Text + " {");
  ++Depth;
}

void Code::close() {
  --Depth;
  line("}");
}

void Code::nest(const Twine &Head, const Twine &Body) {
  line(Head);
  line(Body, 1);
}

void Code::append(const Code &Other, unsigned Deeper) {
  for (const Line &Next : Other.Lines)
    line(Next.Text, Deeper + Next.Depth);
}

StringRef newlineAt(StringRef Text, size_t Offset) {
  size_t Break = Text.find_first_of("\r\n", Offset);
  if (Break == StringRef::npos)
    Break = Text.find_first_of("\r\n");
  if (Break == StringRef::npos || Text[Break] == '\n')
    return "\n";
  return Text.substr(Break).starts_with("\r\n") ? "\r\n" : "\r";
}

std::optional<size_t> restOfLine(StringRef Text) {
  StringRef Rest = Text.ltrim(Blanks);
  while (Rest.starts_with("/*"))
    Rest = Rest.drop_front(2).split("*/").second.ltrim(Blanks);
  if (Rest.starts_with("//"))
    for (bool Continues = true; Continues;) {
      const StringRef Line = Rest.take_front(Rest.find_first_of("\r\n"));
      Rest = Rest.drop_front(Line.size());
      Continues = Line.ends_with("\\") &&
                  (Rest.consume_front("\r\n") || Rest.consume_front("\n"));
    }
  if (!Rest.empty() && Rest.front() != '\r' && Rest.front() != '\n')
    return std::nullopt;
  return Text.size() - Rest.size();
}

static StringRef lastLine(StringRef Text) {
  return Text.substr(Text.find_last_of("\r\n") + 1);
}

StringRef indentOfLine(SourceLocation Loc, const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Loc);
  const StringRef Line =
      lastLine(Sources.getBufferData(File).take_front(Offset));
  return Line.take_front(Line.find_first_not_of(Blanks));
}

namespace {

bool isPragma(const Stmt &Node) {
  return isa<OMPExecutableDirective, OpenACCConstructStmt>(Node);
}

/// The innermost statement that \p Node ends with.
const Stmt &lastStatement(const Stmt &Node) {
  const Stmt *Last = &Node;
  while (isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt,
             SwitchCase, LabelStmt, AttributedStmt, OMPCanonicalLoop>(Last) ||
         isPragma(*Last)) {
    const SmallVector<const Stmt *, 4> Parts = children(*Last);
    if (Parts.empty())
      break;
    Last = isa<OMPCanonicalLoop>(Last) ? Parts.front() : Parts.back();
  }
  return *Last;
}

/// Whether the macro that \p Token comes from ends with it and a semicolon.
bool endsMacroWithSemicolon(SourceLocation Token, const SourceManager &Sources,
                            const LangOptions &Language) {
  while (Sources.isMacroArgExpansion(Token))
    Token = Sources.getImmediateExpansionRange(Token).getEnd();
  const auto Next =
      Lexer::findNextToken(Sources.getSpellingLoc(Token), Sources, Language);
  if (!Next || Next->isNot(tok::semi))
    return false;
  const auto Length = Next->getLocation().getRawEncoding() -
                      Sources.getSpellingLoc(Token).getRawEncoding();
  const SourceLocation Semicolon = Token.getLocWithOffset(int(Length));
  return Sources.getFileID(Semicolon) == Sources.getFileID(Token) &&
         Lexer::isAtEndOfMacroExpansion(Semicolon, Sources, Language);
}

/// Just past the last token of \p Node; invalid if that is inside a macro.
SourceLocation endOfStatement(const Stmt &Node, const Program &In) {
  const SourceManager &Sources = In.sources();
  const LangOptions &Language = In.context().getLangOpts();
  const Stmt &Last = lastStatement(Node);
  if (const Directive *Standalone = In.directive(&Last))
    return Standalone->Range.getEnd();
  SourceLocation Token = Last.getEndLoc();
  if (isPragma(Last))
    return Token.isFileID() ? Token : SourceLocation();

  if (!isa<CompoundStmt, NullStmt, DeclStmt, CXXTryStmt>(Last)) {
    const auto Next = Lexer::findNextToken(Token, Sources, Language);
    if (Next && Next->is(tok::semi))
      return Next->getEndLoc();
    if (Token.isFileID() || !endsMacroWithSemicolon(Token, Sources, Language))
      return {};
    Token = Sources.getExpansionRange(Token).getEnd();
  }
  return Lexer::getLocForEndOfToken(Token, 0, Sources, Language);
}

/// The first statement at or under \p Node that is no directive, or null.
const Stmt *underDirectives(const Stmt &Node) {
  const Stmt *Inner = &Node;
  while (isPragma(*Inner) && !children(*Inner).empty())
    Inner = children(*Inner).front();
  return isPragma(*Inner) ? nullptr : Inner;
}

/// A statement of code near \p Node, whose indentation new code should have.
const Stmt *indentationModel(const Stmt &Node, const Stmt *Parent,
                             const SourceManager &Sources) {
  // Some indent a statement under its directive, so its neighbours say more.
  const Stmt *Own = underDirectives(Node);
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Parent);
  if (!Block || Own == &Node)
    return Own;
  const ArrayRef<const Stmt *> Siblings(Block->body_begin(), Block->size());
  const size_t At =
      llvm::partition_point(Siblings,
                            [&](const Stmt *S) {
                              return isBefore(S->getBeginLoc(),
                                              Node.getBeginLoc(), Sources);
                            }) -
      Siblings.begin();
  // Code that is indented beyond the previous construct's loop looks a part of
  // it.
  const Stmt *Previous = At ? underDirectives(*Siblings[At - 1]) : nullptr;
  const auto OrPrevious = [&](const Stmt *Model) {
    return Model && Previous && isPragma(*Siblings[At - 1]) &&
                   indentOfLine(Previous->getBeginLoc(), Sources).size() <
                       indentOfLine(Model->getBeginLoc(), Sources).size()
               ? Previous
               : Model;
  };
  constexpr size_t Reach = 16;
  for (size_t Distance = 1; Distance <= Reach; ++Distance)
    for (const size_t I : {At - Distance, At + Distance})
      if (I < Siblings.size() && !isPragma(*Siblings[I]) &&
          !isa<SwitchCase, LabelStmt>(Siblings[I]))
        return OrPrevious(Siblings[I]);
  return OrPrevious(Own);
}

/// How much further the first line after a `{` is indented than that line.
std::optional<StringRef> findIndentStep(StringRef Text) {
  constexpr size_t Reach = 1 << 14;
  std::optional<StringRef> Outer;
  bool Continues = false;
  for (Text = Text.take_front(Reach); !Text.empty();) {
    const StringRef Line = Text.take_front(Text.find_first_of("\r\n"));
    Text = Text.substr(Line.size() + 1);
    const StringRef Content = Line.trim();
    if (Content.empty() || std::exchange(Continues, Content.ends_with("\\")) ||
        Content.starts_with("#"))
      continue;
    const StringRef Indent = Line.take_front(Line.find_first_not_of(Blanks));
    if (Outer && Indent.size() > Outer->size() && !Content.ends_with(":"))
      return Indent.drop_front(Outer->size());
    Outer = Content.ends_with("{") ? std::optional(Indent) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace

/// How much of the end of \p Text is pragmas for the loop that follows, such as
/// `GCC ivdep`, which Clang passes over.
static size_t lengthOfHints(StringRef Text) {
  static const llvm::Regex Pragma("^[ \t]*#[ \t]*pragma[ \t]+([A-Za-z_]+)");
  size_t Length = 0;
  for (SmallVector<StringRef, 2> Words;;) {
    const StringRef Line = lastLine(Text.drop_back(Length).rtrim());
    if (!Pragma.match(Line, &Words) || Words[1] == "omp" || Words[1] == "acc")
      return Length;
    Length = Text.end() - Line.ltrim().begin();
  }
}

Expected<Layout> Layout::of(const Stmt &Node, const Stmt *Parent,
                            const Program &In) {
  const SourceManager &Sources = In.sources();
  const LangOptions &Language = In.context().getLangOpts();
  Layout Result;
  Result.Begin = Node.getBeginLoc();
  if (Result.Begin.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(Node.getBeginLoc(), Sources, Language,
                                        &Result.Begin))
    Result.Begin = {};
  Result.End = endOfStatement(Node, In);
  if (Result.Begin.isInvalid() || Result.End.isInvalid() ||
      !Sources.isWrittenInSameFile(Result.Begin, Result.End))
    return refuse(Node.getBeginLoc(),
                  "the statement starts or ends inside a macro or another file",
                  "put braces around the statement, and run rowmap again");

  const auto [File, Offset] = Sources.getDecomposedLoc(Result.Begin);
  const StringRef Text = Sources.getBufferData(File);
  Result.Preceding = Text.take_front(Offset);
  Result.Following = Text.drop_front(Sources.getFileOffset(Result.End));
  Result.Newline = newlineAt(Text, Offset);
  std::optional<StringRef> Step;
  if (Parent &&
      Sources.isWrittenInSameFile(Parent->getBeginLoc(), Result.Begin)) {
    const StringRef Above =
        Text.take_front(Sources.getFileOffset(Parent->getBeginLoc()));
    // A brace that ends a continued line shows no step.
    if (lastLine(Above).count('(') == lastLine(Above).count(')'))
      Step = findIndentStep(
          Text.drop_front(Above.size() - lastLine(Above).size()));
  }
  Result.IndentStep = Step ? *Step : findIndentStep(Text).value_or("  ");
  Result.HasLineComments = Language.CPlusPlus || Language.C99;
  Result.NeedsBraces = !isa_and_nonnull<CompoundStmt>(Parent);

  const StringRef Own = indentOfLine(Result.Begin, Sources);
  if (const Stmt *Model = indentationModel(Node, Parent, Sources))
    Result.Indent = indentOfLine(Model->getBeginLoc(), Sources);
  else if (!Own.empty() || !Parent)
    Result.Indent = Own;
  else
    Result.Indent =
        indentOfLine(Parent->getEndLoc(), Sources).str() + Result.IndentStep;
  Result.IndentsPragmas = isPragma(Node) && !Own.empty();
  for (const Directive *D = In.directive(&Node); D; D = D->Enclosing)
    ++Result.Nesting;
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node)) {
    const size_t Hints = lengthOfHints(Result.Preceding);
    Result.Begin = Result.Begin.getLocWithOffset(-int(Hints));
    Result.Preceding = Result.Preceding.drop_back(Hints);
  }
  return Result;
}

std::string Layout::print(const Code &Lines) const {
  return print(Lines, Indent, Newline);
}

std::string Layout::print(const Code &Lines, StringRef Outer,
                          StringRef Ending) const {
  std::string Text;
  llvm::ListSeparator Separator(Ending);
  for (const Code::Line &Next : Lines.lines()) {
    StringRef Content = Next.Text;
    Text += Separator;
    if (!Content.starts_with("#") ||
        (IndentsPragmas && Content.starts_with("#pragma"))) {
      Text += Outer;
      for (unsigned I = 0; I < Next.Depth; ++I)
        Text += IndentStep;
    }
    if (!HasLineComments && Content.consume_front("//"))
      Text += ("/*" + Content + " */").str();
    else
      Text += Content;
  }
  return Text;
}

Edit Layout::before(const Code &Lines) const {
  const StringRef Lead = lastLine(Preceding);
  if (Lead.ltrim(Blanks).empty()) {
    const SourceLocation At = Begin.getLocWithOffset(-int(Lead.size()));
    return {At, At, print(Lines) + Newline, Nesting};
  }
  return {Begin, Begin, Newline + print(Lines) + Newline + Indent, Nesting};
}

Edit Layout::after(const Code &Lines) const {
  // The insertion goes before the line's ending, so that it never meets one
  // before the next statement.
  const std::optional<size_t> Rest = restOfLine(Following);
  const SourceLocation At = End.getLocWithOffset(int(Rest.value_or(0)));
  return {At, At, Newline + print(Lines) + (Rest ? "" : Newline + Indent),
          -Nesting};
}

Edit Layout::replace(const Code &Lines) const {
  Edit Result = before(Lines);
  Result.End = End;
  Result.Text = StringRef(Result.Text).rtrim().str();
  return Result;
}

} // namespace rowmap
