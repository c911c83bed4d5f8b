//===- Statement.cpp - A statement that new code goes next to -------------===//

#include "rules/edit/Statement.h"
#include "rules/model/PreprocessorLines.h"
#include "rules/model/SourceText.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {

static bool isTaken(StringRef Name, const Stmt &User, const UseIndex &Index) {
  const ASTContext &Context = Index.program().context();
  const auto Known = Context.Idents.find(Name);
  if (Known == Context.Idents.end())
    return false;
  bool IsTaken = Known->second->hadMacroDefinition();
  auto Compare = [&](const Decl *Other) {
    const auto *Named = dyn_cast<NamedDecl>(Other);
    IsTaken |= Named && Named->getIdentifier() == Known->second;
  };
  const FunctionDecl &Function = *Index.function(User);
  llvm::for_each(Function.parameters(), Compare);
  // A local is in the way only if its block encloses the new code.
  for (const Stmt *Outer = &User; Outer; Outer = Index.parent(*Outer))
    for (const Stmt *Child : children(*Outer))
      if (const auto *Declarations = dyn_cast<DeclStmt>(Child))
        llvm::for_each(Declarations->decls(), Compare);
  walk(&User, [&](const Stmt &Node, const Stmt *) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(&Node))
      Compare(Use->getDecl());
    if (const auto *Use = dyn_cast<MemberExpr>(&Node))
      Compare(Use->getMemberDecl());
  });
  for (const DeclContext *Scope = Function.getParent(); Scope;
       Scope = Scope->getParent())
    IsTaken |=
        Scope->isLookupContext() && !Scope->lookup(Known->second).empty();
  // C keeps no table of its globals, and a lambda sees the locals around it.
  for (const DeclContext *Scope = Function.getParent(); Scope;
       Scope = Scope->getParent())
    if (Scope->isFunctionOrMethod() || !Context.getLangOpts().CPlusPlus)
      llvm::for_each(Scope->decls(), Compare);
  return IsTaken;
}

std::string freshName(const Twine &Wanted, ArrayRef<const Stmt *> Users,
                      const UseIndex &Index) {
  std::string Name = Wanted.str();
  auto IsTaken = [&](const Stmt *User) { return isTaken(Name, *User, Index); };
  for (unsigned Number = 2; llvm::any_of(Users, IsTaken); ++Number)
    Name = (Wanted + Twine(Number)).str();
  return Name;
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
  Code Opening, Closing;
  Opening.line("{");
  Closing.line("}");
  Edit Open = Place.before(Opening), Close = Place.after(Closing);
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

Expected<Statement> Statement::around(const Stmt &Inner,
                                      const UseIndex &Index) {
  const SourceManager &Sources = Index.program().sources();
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
  Expected<Layout> First = Layout::of(*Node, Parent, Index.program());
  if (!First)
    return First.takeError();
  Statement Result(*Node, *First, *First);
  if (First->needsBraces())
    Result.Braces =
        bracesFor(*First, endOfHead(Parent, *Node), Index.program().context());
  // A macro that ends in a brace leaves its semicolon as the next statement.
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Parent);
      Block && InOneMacro(*Node) && !isa<Expr>(Node)) {
    const auto *Next = std::next(llvm::find(Block->body(), Node));
    if (Next != Block->body_end() && isa<NullStmt>(*Next))
      if (auto Last = llvm::expectedToOptional(
              Layout::of(**Next, Parent, Index.program())))
        Result.Last = *Last;
  }
  return Result;
}

Expected<Statement> Statement::alone(const Stmt &Inner, const UseIndex &Index) {
  Expected<Statement> Place = around(Inner, Index);
  if (!Place)
    return Place;
  const ASTContext &Context = Index.program().context();
  const auto Range =
      CharSourceRange::getCharRange(Place->begin(), Place->end());
  const Stmt &Whole = Place->node();
  const auto *Loop = dyn_cast<ForStmt>(Index.parent(Whole));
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
  Code Whole = Lines;
  if (First.needsBraces() && !isBlock(Lines)) {
    Whole = Code();
    Whole.open();
    Whole.append(Lines);
    Whole.close();
  }
  Edit Made = First.replace(Whole);
  Made.End = Last.end();
  return {{std::move(Made)}};
}

} // namespace rowmap
