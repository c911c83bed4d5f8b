//===- Statement.cpp - A statement that new code goes next to -------------===//

#include "rules/edit/Statement.h"
#include "rules/edit/Names.h"
#include "rules/model/SourceText.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {

const FunctionDecl &Statement::function() const {
  return *File->get<UseIndex>().function(*Node);
}

std::string Statement::localName(const Twine &Wanted) const {
  return Namer(Node, *File).local(Wanted.str());
}

std::string editedText(CharSourceRange Range, std::vector<Edit> Edits,
                       const SourceManager &Sources) {
  llvm::sort(Edits,
             [](const Edit &A, const Edit &B) { return A.Begin < B.Begin; });
  std::string Text;
  const char *Done = Sources.getCharacterData(Range.getBegin());
  for (const Edit &Next : Edits) {
    Text.append(Done, Sources.getCharacterData(Next.Begin)).append(Next.Text);
    Done = Sources.getCharacterData(Next.End);
  }
  return Text.append(Done, Sources.getCharacterData(Range.getEnd()));
}

bool hasJumps(const Stmt &Node, const UseIndex &Index) {
  bool Found = false;
  walk(Index.function(Node)->getBody(), [&](const Stmt &Next, const Stmt *) {
    Found |= isa<LabelStmt, SwitchStmt>(Next);
  });
  return Found;
}

/// The token of \p Parent just before its body \p Node, if that is known.
static SourceLocation endOfHead(const Stmt *Parent, const Stmt &Node) {
  if (const auto *If = dyn_cast_or_null<IfStmt>(Parent))
    return If->getElse() == &Node ? If->getElseLoc() : If->getRParenLoc();
  if (const auto *Loop = dyn_cast_or_null<ForStmt>(Parent))
    return Loop->getRParenLoc();
  if (const auto *Loop = dyn_cast_or_null<WhileStmt>(Parent))
    return Loop->getRParenLoc();
  return {};
}

/// The braces that make a block of the statement at \p Place, whose owner's
/// head ends with the token \p Head.
static SmallVector<Edit, 2> bracesFor(const Layout &Place, SourceLocation Head,
                                      const ASTContext &Context) {
  constexpr int Outermost = 100;
  Edit Open = Place.before(Code("{")), Close = Place.after(Code("}"));
  Open.Order = -Outermost;
  Close.Order = Outermost;
  const SourceManager &Sources = Context.getSourceManager();
  if (Head.isInvalid() || !Head.isFileID())
    return {Open, Close};
  Open.Begin = Open.End =
      Lexer::getLocForEndOfToken(Head, 0, Sources, Context.getLangOpts());
  Open.Text = " {";
  const size_t Line = Close.Text.find_first_not_of("\r\n");
  Close.Text.replace(Line, Close.Text.find('}') - Line,
                     Lexer::getIndentationForLine(Head, Sources).str());
  return {Open, Close};
}

Expected<Statement> Statement::around(const Stmt &Inner, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  const SourceManager &Sources = File.program().sources();
  auto InOneMacro = [&](const Stmt &Node) {
    return Node.getBeginLoc().isMacroID() && Node.getEndLoc().isMacroID() &&
           Sources.getExpansionLoc(Node.getBeginLoc()) ==
               Sources.getExpansionLoc(Node.getEndLoc());
  };
  const Stmt *Node = &Inner;
  for (const Stmt *Parent; (Parent = Index.parent(*Node)); Node = Parent) {
    const auto *If = dyn_cast<IfStmt>(Parent);
    if (!isa<Expr, DeclStmt, ReturnStmt>(Parent) && !InOneMacro(*Parent) &&
        !(If && If->getCond() == Node))
      break;
  }

  const Stmt *Parent = Index.parent(*Node);
  Expected<Layout> First = Layout::of(*Node, Parent, File.program());
  if (!First)
    return First.takeError();
  Statement Result(*Node, *First, File);
  if (First->needsBraces())
    Result.Braces =
        bracesFor(*First, endOfHead(Parent, *Node), File.program().context());
  // A macro that ends in a brace leaves its semicolon as the next statement.
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Parent);
      Block && InOneMacro(*Node) && !isa<Expr>(Node)) {
    const auto *Next = std::next(llvm::find(Block->body(), Node));
    if (Next != Block->body_end() && isa<NullStmt>(*Next))
      if (auto Last = llvm::expectedToOptional(
              Layout::of(**Next, Parent, File.program())))
        Result.Last = *Last;
  }
  return Result;
}

Expected<Statement> Statement::alone(const Stmt &Inner, Unit &File) {
  Expected<Statement> Place = around(Inner, File);
  if (!Place)
    return Place;
  const ASTContext &Context = File.program().context();
  const auto Range =
      CharSourceRange::getCharRange(Place->begin(), Place->end());
  const Stmt &Whole = Place->node();
  const auto *Loop = dyn_cast<ForStmt>(File.get<UseIndex>().parent(Whole));
  if (isa<DeclStmt, ReturnStmt>(Whole) || (Loop && Loop->getBody() != &Whole) ||
      (!isa<Expr>(Whole) && !Whole.getBeginLoc().isMacroID()) ||
      !StringRef(spell(Range, Context)).ends_with(";") ||
      !preprocessorLines(Range, Context).empty())
    return refuse(Inner.getBeginLoc(),
                  "this call is a part of a larger statement",
                  "give it a statement of its own, and run rowmap again");
  return Place;
}

Fix Statement::between(const Code &Before, const Code &After) const {
  Fix Result{{First.before(Before)}};
  if (!After.empty())
    Result.Edits.push_back(Last.after(After));
  // Edits of their own, so that two fixes of one statement share them.
  llvm::append_range(Result.Edits, Braces);
  return Result;
}

/// Whether \p Lines are one block.
static bool isBlock(const Code &Lines) {
  return Lines.lines().front().Text == "{" &&
         llvm::count_if(Lines.lines(), [](const Code::Line &Next) {
           return Next.Depth == 0;
         }) == 2;
}

Fix Statement::replace(const Code &Lines) const {
  Code Block("{");
  Block.append(Lines, 1);
  Block.line("}");
  Edit Made = First.replace(isInBlock() || isBlock(Lines) ? Lines : Block);
  Made.End = Last.end();
  return {{std::move(Made)}};
}

} // namespace rowmap
